//! Keeps each `bool` of scratch as a `u32`.
//!
//! A storage buffer cannot hold a `bool`, and NVIDIA's Vulkan driver loses writes to arrays of them on chip.

use naga::{AddressSpace, ArraySize, Expression, GlobalVariable, Handle, Module, Scalar, Type, TypeInner};
use onchip_core::wgsl::{Kernel, contains_bool, scratch_layout};

use super::builder::{Builder, Value};
use super::{add_global, add_type};

/// Each scratch variable that holds a `bool`, and the one that stands for it on chip.
pub(super) type Widened = Vec<[Handle<GlobalVariable>; 2]>;

pub(super) fn declare_widened(module: &mut Module, kernel: &Kernel) -> Widened {
    let widen = |&variable: &Handle<GlobalVariable>| {
        let GlobalVariable { name, ty, .. } = module.global_variables[variable].clone();
        let stored = Some(stored_type(module, ty)).filter(|&stored| stored != ty)?;
        Some([variable, add_global(module, &name.unwrap_or_default(), stored, AddressSpace::WorkGroup, None)])
    };
    kernel.scratch_variables().iter().filter_map(widen).collect()
}

/// The type with `u32` for `bool`, laid out as the planner counted it.
pub(super) fn stored_type(module: &mut Module, ty: Handle<Type>) -> Handle<Type> {
    if !contains_bool(module, ty) {
        return ty;
    }
    let Type { name, inner } = module.types[ty].clone();
    let inner = match inner {
        TypeInner::Array { base, size, .. } => {
            let stride = scratch_layout(module, base).stride() as u32;
            TypeInner::Array { base: stored_type(module, base), size, stride }
        }
        TypeInner::Struct { mut members, .. } => {
            let mut end = 0u64;
            for member in &mut members {
                let layout = scratch_layout(module, member.ty);
                let offset = end.next_multiple_of(layout.align);
                (member.ty, member.offset) = (stored_type(module, member.ty), offset as u32);
                end = offset + layout.bytes;
            }
            TypeInner::Struct { members, span: scratch_layout(module, ty).bytes as u32 }
        }
        TypeInner::Vector { size, .. } => Scalar::U32.to_inner_vector(size),
        _ => TypeInner::Scalar(Scalar::U32),
    };
    let name = name.filter(|_| matches!(inner, TypeInner::Struct { .. }));
    add_type(module, name.map(|name| format!("Stored{name}")), inner)
}

impl Builder<'_> {
    /// A pointer to where a variable is kept, and its type there.
    pub fn kept(&mut self, variable: Handle<GlobalVariable>) -> (Value, Handle<Type>) {
        self.spilled(variable).unwrap_or_else(|| {
            let widened = self.context.widened.iter().find(|[old, _]| *old == variable);
            let kept = widened.map_or(variable, |[_, new]| *new);
            (self.global(kept), self.context.module.global_variables[kept].ty)
        })
    }

    /// Loads scratch that the kernel knows as `inner`, whose handle is `ty` if it has one.
    pub fn load_scratch(&mut self, pointer: Value, inner: &TypeInner, ty: Option<Handle<Type>>) -> Value {
        let module = self.context.module;
        let part = |builder: &mut Self, pointer, ty| {
            builder.load_scratch(pointer, &module.types[ty].inner, Some(ty))
        };
        match (inner, ty.filter(|&ty| contains_bool(module, ty))) {
            (&TypeInner::Array { base, size: ArraySize::Constant(len), .. }, Some(ty)) => {
                let (array, start) = (self.local("loaded", ty), self.literal(0));
                self.count(start, len.get(), 1, |builder, i| {
                    let (from, to) = (builder.element(pointer, i), builder.element(array, i));
                    let element = part(builder, from, base);
                    builder.store(to, element);
                });
                self.load(array)
            }
            (TypeInner::Struct { members, .. }, Some(ty)) => {
                let members = members.iter().zip(0..).map(|(member, index)| {
                    let from = self.member(pointer, index);
                    part(self, from, member.ty)
                });
                let members: Vec<_> = members.collect();
                self.compose(ty, members)
            }
            _ => {
                let stored = self.load(pointer);
                self.convert_bool(stored, inner, Scalar::BOOL)
            }
        }
    }

    /// The inverse of [`Builder::load_scratch`].
    pub fn store_scratch(
        &mut self,
        pointer: Value,
        value: Value,
        inner: &TypeInner,
        ty: Option<Handle<Type>>,
    ) {
        let module = self.context.module;
        let part = |builder: &mut Self, to, from, ty| {
            builder.store_scratch(to, from, &module.types[ty].inner, Some(ty))
        };
        match (inner, ty.is_some_and(|ty| contains_bool(module, ty))) {
            (&TypeInner::Array { base, size: ArraySize::Constant(len), .. }, true) => {
                let start = self.literal(0);
                self.count(start, len.get(), 1, |builder, i| {
                    let (to, from) = (builder.element(pointer, i), builder.element(value, i));
                    part(builder, to, from, base);
                });
            }
            (TypeInner::Struct { members, .. }, true) => {
                for (member, index) in members.iter().zip(0..) {
                    let (to, from) = (self.member(pointer, index), self.member(value, index));
                    part(self, to, from, member.ty);
                }
            }
            _ => {
                let stored = self.convert_bool(value, inner, Scalar::U32);
                self.store(pointer, stored);
            }
        }
    }

    /// Converts a value that the kernel knows as `inner`, if that is a `bool` or a vector of them.
    fn convert_bool(&mut self, value: Value, inner: &TypeInner, target: Scalar) -> Value {
        if inner.scalar() == Some(Scalar::BOOL) {
            self.add(Expression::As { expr: value, target })
        } else {
            value
        }
    }
}
