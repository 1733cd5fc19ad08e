//! C types with the layout of WGSL's.
//!
//! A `bool` is a `uint` that is 0 or 1. A `vec3` is three scalars and no more, since another member may
//! follow it; in arrays and matrices it is wrapped in padding. All other padding is spelled out too.

use std::fmt;
use std::rc::Rc;

use naga::proc::TypeResolution;
use naga::{ArraySize, Handle, Module, Scalar, ScalarKind, Type, TypeInner};

use super::Writer;
use super::code::{Code, list};
use super::names::Names;
use crate::wgsl::{contains_bool, scratch_layout};

/// The widest load of any device.
const MAX_ALIGN: u64 = 16;

pub(super) const SCALARS: [Scalar; 5] = [Scalar::F32, Scalar::F64, Scalar::I32, Scalar::U32, Scalar::BOOL];

/// A scalar, a vector or a matrix. It prints as the prefix of its helpers' names.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Shape {
    pub scalar: Scalar,
    /// 1 for a scalar.
    pub rows: usize,
    /// 1 for a scalar or a vector.
    pub columns: usize,
}

impl Shape {
    pub const fn vector(rows: usize, scalar: Scalar) -> Self {
        Self { scalar, rows, columns: 1 }
    }

    pub fn of(ty: &TypeInner) -> Option<Self> {
        match *ty {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => Some(scalar.into()),
            TypeInner::Vector { size, scalar } => Some(Self::vector(size as usize, scalar)),
            TypeInner::Matrix { columns, rows, scalar } => {
                Some(Self { scalar, rows: rows as usize, columns: columns as usize })
            }
            _ => None,
        }
    }

    /// The scalar or vector that prints as `name`.
    pub fn named(name: &str) -> Option<Self> {
        let mut all =
            SCALARS.into_iter().flat_map(|scalar| (1..=4).map(move |rows| Self::vector(rows, scalar)));
        all.find(|shape| shape.to_string() == name)
    }

    pub fn with_scalar(self, scalar: Scalar) -> Self {
        Self { scalar, ..self }
    }

    pub fn column(self) -> Self {
        Self { columns: 1, ..self }
    }

    /// Whether arrays and matrices hold this in a wrapper with padding.
    pub fn is_padded(self) -> bool {
        (self.rows, self.columns) == (3, 1)
    }

    fn align(self) -> u64 {
        self.rows.next_power_of_two() as u64 * u64::from(self.scalar.width.max(4))
    }
}

impl From<Scalar> for Shape {
    fn from(scalar: Scalar) -> Self {
        Self::vector(1, scalar)
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, letter) = match self.scalar {
            Scalar::F32 => ("f32", 'f'),
            Scalar::F64 => ("f64", 'd'),
            Scalar::I32 => ("i32", 'i'),
            Scalar::BOOL => ("bool", 'b'),
            _ => ("u32", 'u'),
        };
        match (self.columns, self.rows) {
            (1, 1) => f.write_str(name),
            (1, rows) => write!(f, "vec{rows}{letter}"),
            (columns, rows) => write!(f, "mat{columns}x{rows}{letter}"),
        }
    }
}

/// A WGSL struct, less any runtime-sized array at its end.
#[derive(Debug, Clone)]
pub(super) struct Struct {
    name: String,
    pub fields: Rc<[Field]>,
}

#[derive(Debug)]
pub(super) struct Field {
    pub name: String,
    pub ty: Handle<Type>,
    /// The bytes of padding after it.
    pub padding: u64,
}

/// Names and lays out each of the module's types that is a struct.
pub(super) fn name_structs(module: &Module) -> (Rc<Names>, Vec<Option<Struct>>) {
    let mut names = Names::default();
    let mut name = |ty: &Type| {
        let name = ty.name.as_deref().unwrap_or_default();
        // The libraries have lower-case names at file scope.
        let is_capital = name.starts_with(|c: char| c.is_ascii_uppercase());
        names.claim(&if is_capital { name.into() } else { format!("wgsl_{}", name.trim_start_matches('_')) })
    };
    let types = module.types.iter();
    let struct_names: Vec<_> =
        types.map(|(_, ty)| matches!(ty.inner, TypeInner::Struct { .. }).then(|| name(ty))).collect();
    let names = Rc::new(names);
    let structs = module.types.iter().zip(struct_names);
    let structs =
        structs.map(|((ty, _), name)| Some(Struct { name: name?, fields: fields(module, ty, &names) }));
    let structs = structs.collect();
    (names, structs)
}

fn fields(module: &Module, ty: Handle<Type>, types: &Rc<Names>) -> Rc<[Field]> {
    let TypeInner::Struct { members, .. } = &module.types[ty].inner else { return Rc::default() };
    let (mut names, packed) = (Names::within(types), contains_bool(module, ty));
    let (mut fields, mut end) = (Vec::<Field>::new(), 0u64);
    for member in members {
        if is_runtime_sized(&module.types[member.ty].inner) {
            return fields.into();
        }
        let layout = scratch_layout(module, member.ty);
        let offset = if packed { end.next_multiple_of(layout.align) } else { member.offset.into() };
        fields.last_mut().into_iter().for_each(|before| before.padding = offset - end);
        fields.push(Field {
            name: names.claim(member.name.as_deref().unwrap_or("")),
            ty: member.ty,
            padding: 0,
        });
        end = offset + layout.bytes;
    }
    fields.last_mut().into_iter().for_each(|last| last.padding = scratch_layout(module, ty).bytes - end);
    fields.into()
}

pub(super) fn is_runtime_sized(ty: &TypeInner) -> bool {
    matches!(ty, TypeInner::Array { size: ArraySize::Dynamic, .. })
}

/// The initializer of an array or a matrix.
pub(super) fn elements_initializer(
    elements: impl IntoIterator<Item = impl fmt::Display>,
    padded: bool,
) -> String {
    let wrap = |element| if padded { format!("{{{element}}}") } else { format!("{element}") };
    format!("{{{{{}}}}}", list(elements.into_iter().map(wrap)))
}

impl Writer<'_> {
    /// Writes `typedef struct { members } name;` unless that has been done, and gives the name.
    fn typedef(&mut self, name: String, align: u64, members: impl FnOnce(&mut Self) -> String) -> String {
        if self.defined.insert(name.clone()) {
            let members = members(self);
            let aligned =
                if align > 4 { self.dialect.aligned(align.min(MAX_ALIGN)) + " " } else { String::new() };
            self.types += &format!("typedef struct {aligned}{{{members}}} {name};\n");
        }
        name
    }

    pub(super) fn shape_name(&mut self, shape: Shape) -> String {
        match (shape.columns, shape.rows, shape.scalar.kind) {
            (1, 1, ScalarKind::Float) => if shape.scalar.width == 8 { "double" } else { "float" }.into(),
            (1, 1, ScalarKind::Sint) => "int".into(),
            (1, 1, ScalarKind::Bool) => {
                if self.defined.insert("boolean".into()) {
                    self.types += "typedef uint boolean;\n";
                }
                "boolean".into()
            }
            (1, 1, _) => "uint".into(),
            (1, rows, _) => self.typedef(shape.to_string(), if rows == 3 { 0 } else { shape.align() }, |w| {
                format!(" {} {}; ", w.shape_name(shape.scalar.into()), list(&["x", "y", "z", "w"][..rows]))
            }),
            (columns, ..) => self.typedef(shape.to_string(), 0, |w| {
                format!(" {} at[{columns}]; ", w.padded_name(shape.column()))
            }),
        }
    }

    fn padded_name(&mut self, shape: Shape) -> String {
        let name = self.shape_name(shape);
        if !shape.is_padded() {
            return name;
        }
        self.typedef(format!("{name}_padded"), shape.align(), |w| {
            format!(" {name} v; {} padding; ", w.shape_name(shape.scalar.into()))
        })
    }

    /// The type in which an array holds elements of type `ty`.
    pub(super) fn element_name(&mut self, ty: Handle<Type>) -> String {
        match Shape::of(&self.module.types[ty].inner) {
            Some(shape) => self.padded_name(shape),
            None => self.type_name(ty),
        }
    }

    pub(super) fn is_padded(&self, element: Handle<Type>) -> bool {
        Shape::of(&self.module.types[element].inner).is_some_and(Shape::is_padded)
    }

    pub(super) fn fields(&self, ty: Handle<Type>) -> Rc<[Field]> {
        self.structs[ty.index()].as_ref().map(|found| found.fields.clone()).unwrap_or_default()
    }

    pub(super) fn type_name(&mut self, ty: Handle<Type>) -> String {
        let Some(Struct { name, fields }) = self.structs[ty.index()].clone() else {
            return self.inner_name(&self.module.types[ty].inner);
        };
        if self.defined.contains(&name) {
            return name;
        }
        self.typedef(name, scratch_layout(self.module, ty).align, |w| {
            let mut text = String::from("\n");
            for (i, field) in fields.iter().enumerate() {
                text += &format!("    {} {};\n", w.type_name(field.ty), field.name);
                if field.padding > 0 {
                    text += &format!("    uint onchip_padding_{i}[{}];\n", field.padding / 4);
                }
            }
            text
        })
    }

    pub(super) fn resolved_name(&mut self, ty: &TypeResolution) -> String {
        match ty {
            TypeResolution::Handle(ty) => self.type_name(*ty),
            TypeResolution::Value(inner) => self.inner_name(inner),
        }
    }

    fn inner_name(&mut self, ty: &TypeInner) -> String {
        match *ty {
            TypeInner::Array { base, size: ArraySize::Constant(len), .. } => {
                let element = self.element_name(base);
                self.typedef(format!("array_{element}_{len}"), 0, |_| format!(" {element} at[{len}]; "))
            }
            // Parameters point only into a thread's own memory.
            TypeInner::Pointer { base, .. } => self.type_name(base) + "*",
            _ => match Shape::of(ty) {
                Some(shape) => self.shape_name(shape),
                None => self.refuse(naga::Span::UNDEFINED, "a value of this type").text,
            },
        }
    }

    /// The initializer of an array, a matrix or a struct, from those of its parts.
    pub(super) fn initializer(&self, ty: Handle<Type>, parts: Vec<String>) -> String {
        match self.module.types[ty].inner {
            TypeInner::Array { base, .. } => elements_initializer(parts, self.is_padded(base)),
            TypeInner::Matrix { rows, .. } => elements_initializer(parts, rows as usize == 3),
            _ => {
                let padded =
                    |(part, field): (String, &Field)| if field.padding > 0 { part + ", {0}" } else { part };
                format!("{{{}}}", list(parts.into_iter().zip(&*self.fields(ty)).map(padded)))
            }
        }
    }

    /// An array, a matrix or a struct from its parts.
    pub(super) fn compose(&mut self, ty: Handle<Type>, parts: Vec<Code>) -> Code {
        let initializer = self.initializer(ty, parts.into_iter().map(|part| part.text).collect());
        self.dialect.compound(&self.type_name(ty), &initializer)
    }

    /// A vector from its components, or a matrix from its columns.
    pub(super) fn build(&mut self, shape: Shape, parts: Vec<Code>) -> Code {
        let initializer = match shape.columns {
            1 => format!("{{{}}}", list(parts)),
            _ => elements_initializer(parts, shape.column().is_padded()),
        };
        self.dialect.compound(&self.shape_name(shape), &initializer)
    }
}
