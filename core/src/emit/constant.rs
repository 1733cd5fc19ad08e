//! Literals and constant expressions.

use naga::{Arena, Expression, Handle, Literal, Scalar, Span, Type, TypeInner};

use super::Writer;
use super::code::{Code, Rank, list};
use super::types::Shape;
use crate::wgsl::scratch_layout;

/// The largest constant that is spelled out. Constants made of constants grow exponentially.
const MAX_CONSTANT_BYTES: u64 = 1 << 20;

pub(super) fn literal(literal: Literal) -> Code {
    let (text, integer) = match literal {
        Literal::F32(value) => (format!("{value:?}f"), None),
        Literal::F64(value) | Literal::AbstractFloat(value) => (format!("{value:?}"), None),
        Literal::U32(value) => return Code::uint(value),
        Literal::I32(i32::MIN) => ("(-2147483647 - 1)".into(), Some(i32::MIN.into())),
        Literal::I32(value) => (value.to_string(), Some(value.into())),
        Literal::Bool(value) => (value.to_string(), None),
        // The front end refuses the other types.
        _ => ("0".into(), None),
    };
    let rank = if text.starts_with('-') { Rank::Prefix } else { Rank::Postfix };
    Code::new(text, rank).known(integer)
}

/// A small whole number, as a literal of any scalar type.
pub(super) fn number(value: u8, scalar: Scalar) -> Code {
    literal(Literal::new(value, scalar).unwrap_or(Literal::I32(value.into())))
}

impl Writer<'_> {
    pub(super) fn zero(&mut self, ty: Handle<Type>) -> Code {
        match self.module.types[ty].inner {
            TypeInner::Scalar(scalar) => number(0, scalar),
            _ => self.dialect.compound(&self.type_name(ty), "{0}"),
        }
    }

    /// The value of a constant expression. An array becomes a table at file scope, so that indexing it
    /// does not copy it to each thread's stack.
    pub(super) fn constant(&mut self, arena: &Arena<Expression>, handle: Handle<Expression>) -> Code {
        let module = self.module;
        match arena[handle] {
            Expression::Literal(value) => literal(value),
            Expression::Constant(named) => {
                self.constant(&module.global_expressions, module.constants[named].init)
            }
            Expression::ZeroValue(ty) => self.zero(ty),
            Expression::Splat { size, value } => {
                let scalar = self.constant_scalar(arena, value);
                let value = self.constant(arena, value);
                self.splat(Shape::vector(size as usize, scalar), value)
            }
            Expression::Compose { ty, .. } if scratch_layout(module, ty).bytes > MAX_CONSTANT_BYTES => {
                self.refuse(arena.get_span(handle), "constants of more than 1 MiB")
            }
            Expression::Compose { ty, .. } => {
                let (name, initializer) = (self.type_name(ty), self.constant_initializer(arena, handle));
                match module.types[ty].inner {
                    TypeInner::Array { .. } => self.table(&name, &initializer),
                    _ => self.dialect.compound(&name, &initializer),
                }
            }
            _ => self.refuse(arena.get_span(handle), "this constant expression"),
        }
    }

    fn table(&mut self, ty: &str, initializer: &str) -> Code {
        let next = self.tables.len();
        let name =
            format!("onchip_table_{}", self.tables.entry(format!("{ty}{initializer}")).or_insert(next));
        if self.defined.insert(name.clone()) {
            let storage = self.dialect.pick("static __device__ const", "__constant");
            self.helpers += &format!("{storage} {ty} {name} = {initializer};\n\n");
        }
        Code::atom(name)
    }

    fn constant_scalar(&self, arena: &Arena<Expression>, handle: Handle<Expression>) -> Scalar {
        let of_type = |ty: Handle<Type>| self.module.types[ty].inner.scalar();
        let scalar = match arena[handle] {
            Expression::Literal(value) => Some(value.scalar()),
            Expression::Constant(named) => of_type(self.module.constants[named].ty),
            Expression::ZeroValue(ty) => of_type(ty),
            _ => None,
        };
        scalar.unwrap_or(Scalar::U32)
    }

    /// A constant expression as literals and braces alone.
    fn constant_initializer(&mut self, arena: &Arena<Expression>, handle: Handle<Expression>) -> String {
        let module = self.module;
        match arena[handle] {
            Expression::Literal(value) => literal(value).text,
            Expression::Constant(named) => {
                self.constant_initializer(&module.global_expressions, module.constants[named].init)
            }
            Expression::ZeroValue(ty) => match module.types[ty].inner {
                TypeInner::Scalar(scalar) => number(0, scalar).text,
                TypeInner::Vector { size, scalar } => {
                    format!("{{{}}}", list(vec![number(0, scalar); size as usize]))
                }
                _ => "{0}".into(),
            },
            Expression::Splat { size, value } => {
                format!("{{{}}}", list(vec![self.constant_initializer(arena, value); size as usize]))
            }
            Expression::Compose { ty, ref components } => {
                let parts: Vec<_> =
                    components.iter().map(|&part| self.constant_initializer(arena, part)).collect();
                match module.types[ty].inner {
                    // A vector may be made of shorter ones.
                    TypeInner::Vector { .. } => format!("{{{}}}", list(parts).replace(['{', '}'], "")),
                    _ => self.initializer(ty, parts),
                }
            }
            _ => self.refuse(Span::UNDEFINED, "this constant expression").text,
        }
    }
}
