//! The layout of WGSL types, in 32-bit words. It is the same in every address space.

use std::sync::Arc;

use naga::{ArraySize, Handle, Module, Scalar, Type, TypeInner};
use onchip_core::wgsl::{contains_bool, scratch_layout};

/// The words that a scalar takes. A `bool` takes one.
pub(crate) fn words_of(scalar: Scalar) -> u32 {
    u32::from(scalar.width).div_ceil(4)
}

/// A type and its layout.
#[derive(Debug, Clone)]
pub(crate) enum Shape {
    /// A scalar, if `len` is 1, or a vector.
    Numbers {
        scalar: Scalar,
        len: u32,
    },
    Atomic(Scalar),
    /// An array, or a matrix as an array of columns. A runtime-sized array has no `len`.
    Array {
        element: Arc<Shape>,
        stride: u32,
        len: Option<u32>,
    },
    Struct {
        members: Arc<[Member]>,
        words: u32,
    },
}

#[derive(Debug)]
pub(crate) struct Member {
    pub name: String,
    pub offset: u32,
    pub shape: Shape,
}

impl Shape {
    pub fn matrix(scalar: Scalar, columns: u32, rows: u32) -> Self {
        let stride = rows.next_power_of_two() * words_of(scalar);
        Self::Array { element: Arc::new(Self::Numbers { scalar, len: rows }), stride, len: Some(columns) }
    }

    /// The shape of each type of a module, by index. A pointer type has the shape of its target.
    pub fn of_types(module: &Module) -> Vec<Self> {
        let mut shapes = Vec::new();
        for (ty, _) in module.types.iter() {
            shapes.push(Self::of(module, ty, &shapes));
        }
        shapes
    }

    fn of(module: &Module, ty: Handle<Type>, earlier: &[Self]) -> Self {
        let words = |bytes: u64| (bytes / 4) as u32;
        match module.types[ty].inner {
            TypeInner::Scalar(scalar) => Self::Numbers { scalar, len: 1 },
            TypeInner::Vector { size, scalar } => Self::Numbers { scalar, len: size.into() },
            TypeInner::ValuePointer { size, scalar, .. } => {
                Self::Numbers { scalar, len: size.map_or(1, u32::from) }
            }
            TypeInner::Matrix { columns, rows, scalar } => Self::matrix(scalar, columns.into(), rows.into()),
            TypeInner::Atomic(scalar) => Self::Atomic(scalar),
            TypeInner::Pointer { base, .. } => earlier[base.index()].clone(),
            TypeInner::Array { base, size, stride } => Self::Array {
                element: Arc::new(earlier[base.index()].clone()),
                stride: words(scratch_layout(module, base).stride().max(stride.into())),
                len: if let ArraySize::Constant(len) = size { Some(len.get()) } else { None },
            },
            TypeInner::Struct { ref members, .. } => {
                // naga's offsets count a `bool` as one byte.
                let (repack, mut end) = (contains_bool(module, ty), 0u64);
                let members = members.iter().map(|member| {
                    let layout = scratch_layout(module, member.ty);
                    let offset =
                        if repack { end.next_multiple_of(layout.align) } else { member.offset.into() };
                    end = offset + layout.bytes;
                    let name = member.name.clone().unwrap_or_default();
                    Member { name, offset: words(offset), shape: earlier[member.ty.index()].clone() }
                });
                Self::Struct { members: members.collect(), words: words(scratch_layout(module, ty).bytes) }
            }
            // The front end refuses a kernel that uses any other type.
            _ => Self::Struct { members: Arc::new([]), words: 0 },
        }
    }

    /// The size, with padding. A runtime-sized array counts one element.
    pub fn words(&self) -> u32 {
        match *self {
            Self::Numbers { scalar, len } => len * words_of(scalar),
            Self::Atomic(_) => 1,
            Self::Array { stride, len, .. } => stride.saturating_mul(len.unwrap_or(1)),
            Self::Struct { words, .. } => words,
        }
    }

    /// The element, stride and length of something that can be indexed.
    pub fn elements(&self) -> Option<(Self, u32, Option<u32>)> {
        match *self {
            Self::Numbers { scalar, len } => {
                Some((Self::Numbers { scalar, len: 1 }, words_of(scalar), Some(len)))
            }
            Self::Array { ref element, stride, len } => Some((Self::clone(element), stride, len)),
            Self::Atomic(_) | Self::Struct { .. } => None,
        }
    }

    /// The offset and shape of a member, or of an element that is known to exist.
    pub fn part(&self, index: u32) -> Option<(u32, Self)> {
        if let Self::Struct { members, .. } = self {
            return members.get(index as usize).map(|member| (member.offset, member.shape.clone()));
        }
        let (element, stride, len) = self.elements()?;
        (index < len?).then(|| (index * stride, element))
    }

    /// Calls `visit` with the offset, from `start`, and the size of each scalar or vector: all but padding.
    pub fn for_each_field(&self, start: u32, visit: &mut impl FnMut(u32, u32)) {
        match self {
            Self::Numbers { .. } | Self::Atomic(_) => visit(start, self.words()),
            Self::Array { element, stride, len } => {
                (0..len.unwrap_or(0)).for_each(|i| element.for_each_field(start + i * stride, visit));
            }
            Self::Struct { members, .. } => {
                members.iter().for_each(|member| member.shape.for_each_field(start + member.offset, visit));
            }
        }
    }

    /// The indices and members that lead to the word at `offset`, such as `[3].position.y`.
    pub fn path_to(&self, offset: u32) -> String {
        match self {
            Self::Numbers { len: 1, .. } | Self::Atomic(_) => String::new(),
            Self::Numbers { scalar, .. } => {
                [".x", ".y", ".z", ".w"][(offset / words_of(*scalar)) as usize % 4].into()
            }
            Self::Array { element, stride, .. } => {
                format!("[{}]{}", offset / stride, element.path_to(offset % stride))
            }
            Self::Struct { members, .. } => members
                .iter()
                .rfind(|member| member.offset <= offset)
                .map(|member| format!(".{}{}", member.name, member.shape.path_to(offset - member.offset)))
                .unwrap_or_default(),
        }
    }
}
