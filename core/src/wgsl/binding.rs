//! The buffers that a kernel takes, and how their bytes are laid out.

use naga::{AddressSpace, ArraySize, GlobalVariable, Handle, Module, Scalar, StorageAccess, Type, TypeInner};

use super::SourceFile;
use super::layout::{scratch_layout, type_name};
use crate::DType;

/// What a kernel may do with a binding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Access {
    /// `var<uniform>`
    Uniform,
    /// `var<storage, read>`
    Read,
    /// `var<storage, read_write>`
    ReadWrite,
}

/// Where the scalars of a type lie.
#[derive(Debug, Clone, PartialEq, Eq)]
enum Shape {
    Scalar(DType),
    /// Vectors, matrices and arrays. A runtime-sized array has no count.
    Repeat {
        element: Box<Shape>,
        stride: u64,
        count: Option<u64>,
    },
    Members(Vec<(u64, Shape)>),
}

impl Shape {
    fn of(module: &Module, ty: Handle<Type>) -> Self {
        let scalar = |scalar: Scalar| {
            Self::Scalar(match scalar {
                Scalar::F32 => DType::F32,
                Scalar::F64 => DType::F64,
                Scalar::I32 => DType::I32,
                _ => DType::U32,
            })
        };
        let repeat = |element, stride: u64, count| Self::Repeat { element: Box::new(element), stride, count };
        let vector = |len: u64, of: Scalar| repeat(scalar(of), of.width.into(), Some(len));
        match module.types[ty].inner {
            TypeInner::Scalar(of) | TypeInner::Atomic(of) => scalar(of),
            TypeInner::Vector { size, scalar } => vector(size as u64, scalar),
            TypeInner::Matrix { columns, rows, scalar } => {
                repeat(vector(rows as u64, scalar), scratch_layout(module, ty).align, Some(columns as u64))
            }
            TypeInner::Array { base, size, stride } => {
                let count = if let ArraySize::Constant(len) = size { Some(len.get().into()) } else { None };
                repeat(Self::of(module, base), stride.into(), count)
            }
            TypeInner::Struct { ref members, .. } => Self::Members(
                members.iter().map(|member| (member.offset.into(), Self::of(module, member.ty))).collect(),
            ),
            _ => Self::Members(Vec::new()),
        }
    }

    /// The offset and stride of the runtime-sized array at the end, if there is one.
    fn tail(&self) -> Option<(u64, u64)> {
        match self {
            Self::Repeat { stride, count: None, .. } => Some((0, *stride)),
            Self::Members(members) => members.last().and_then(|(at, last)| Some((*at, last.tail()?.1))),
            _ => None,
        }
    }

    fn dtype(&self) -> Option<DType> {
        match self {
            Self::Scalar(dtype) => Some(*dtype),
            Self::Repeat { element, .. } => element.dtype(),
            Self::Members(members) => {
                members.iter().map(|(_, member)| member.dtype()).reduce(|a, b| a.filter(|_| a == b)).flatten()
            }
        }
    }

    fn scalars(&self, at: u64) -> Box<dyn Iterator<Item = (u64, DType)> + '_> {
        match self {
            Self::Scalar(dtype) => Box::new(std::iter::once((at, *dtype))),
            Self::Repeat { element, stride, count } => {
                let offsets = (0..count.unwrap_or(u32::MAX.into())).map(move |i| at + i * stride);
                match **element {
                    Self::Scalar(dtype) => Box::new(offsets.map(move |at| (at, dtype))),
                    _ => Box::new(offsets.flat_map(move |at| element.scalars(at))),
                }
            }
            Self::Members(members) => {
                Box::new(members.iter().flat_map(move |(offset, m)| m.scalars(at + offset)))
            }
        }
    }
}

/// A uniform or storage variable of a [`Kernel`](super::Kernel).
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Binding {
    name: String,
    type_name: String,
    line: u32,
    array_len: Option<u64>,
    access: Access,
    shape: Shape,
    min_bytes: u64,
    align: u64,
    variable: Handle<GlobalVariable>,
}

impl Binding {
    pub(super) fn of(module: &Module, variable: Handle<GlobalVariable>, file: &SourceFile) -> Option<Self> {
        let global = &module.global_variables[variable];
        let access = match global.space {
            AddressSpace::Uniform => Access::Uniform,
            AddressSpace::Storage { access } if access.contains(StorageAccess::STORE) => Access::ReadWrite,
            AddressSpace::Storage { .. } => Access::Read,
            _ => return None,
        };
        let layout = scratch_layout(module, global.ty);
        Some(Self {
            name: global.name.clone().unwrap_or_default(),
            type_name: type_name(module, global.ty),
            line: file.line(module.global_variables.get_span(variable)).unwrap_or(1),
            array_len: match module.types[global.ty].inner {
                TypeInner::Array { size: ArraySize::Constant(len), .. } => Some(len.get().into()),
                _ => None,
            },
            access,
            shape: Shape::of(module, global.ty),
            min_bytes: layout.bytes,
            align: layout.align,
            variable,
        })
    }

    /// The variable's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The variable's type, as WGSL spells it.
    pub fn type_name(&self) -> &str {
        &self.type_name
    }

    /// The line, from 1, on which the variable is declared.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// The length of the type, if it is an array of fixed size.
    pub fn array_len(&self) -> Option<u64> {
        self.array_len
    }

    /// What the kernel may do with it.
    pub fn access(&self) -> Access {
        self.access
    }

    /// The type of its scalars, if they all have the same.
    pub fn dtype(&self) -> Option<DType> {
        self.shape.dtype()
    }

    /// The size of the type. A runtime-sized array counts one element.
    pub fn min_bytes(&self) -> u64 {
        self.min_bytes
    }

    /// The distance between the elements of the runtime-sized array that the type is or ends in.
    pub fn stride(&self) -> Option<u64> {
        self.shape.tail().map(|(_, stride)| stride)
    }

    /// The size of the type when its runtime-sized array, if it has one, has `len` elements.
    pub fn bytes_for(&self, len: u64) -> u64 {
        self.shape.tail().map_or(self.min_bytes, |(at, stride)| at.saturating_add(len.saturating_mul(stride)))
    }

    /// The byte offset and type of each scalar, in member order, for packing and unpacking values.
    ///
    /// It goes on through as many elements as a runtime-sized array can have: take what you need.
    pub fn scalars(&self) -> impl Iterator<Item = (u64, DType)> + '_ {
        self.shape.scalars(0)
    }
}

#[doc(hidden)]
impl Binding {
    pub fn variable(&self) -> Handle<GlobalVariable> {
        self.variable
    }

    pub fn align(&self) -> u64 {
        self.align
    }

    /// Whether the type is itself a runtime-sized array.
    pub fn is_array(&self) -> bool {
        matches!(self.shape, Shape::Repeat { count: None, .. })
    }
}
