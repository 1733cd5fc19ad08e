//! Spilled variables: members of the group's slice of a storage array, with each `bool` kept as a `u32`.

use naga::{
    AddressSpace, ArraySize, Expression, GlobalVariable, Handle, MemoryDecorations, Module, Scalar,
    StorageAccess, Type, TypeInner,
};
use onchip_core::wgsl::{Kernel, contains_bool, scratch_layout};
use onchip_core::{Plan, Result, Space};

use super::builder::{Builder, Value};
use super::{Target, add_global, add_type, member, refuse};

pub(super) struct Spill {
    /// The array of slices.
    slices: Handle<GlobalVariable>,
    /// A private variable with the index of this group's slice.
    pub slot: Handle<GlobalVariable>,
    /// For each member of a slice, the variable that it replaces and the type that it is stored as.
    members: Vec<(Handle<GlobalVariable>, Handle<Type>)>,
}

impl Spill {
    /// Declares the slices, if the plan spills.
    pub fn declare(
        module: &mut Module,
        kernel: &Kernel,
        plan: &Plan,
        target: Target,
        binding: u32,
        u32: Handle<Type>,
    ) -> Result<Option<Self>> {
        let planned = plan.arrays().iter().map(|array| array.scratch());
        if !planned.take(kernel.scratch().len()).eq(kernel.scratch()) {
            return Err(refuse(kernel, "the plan was made for other arrays"));
        }
        let mut spilled: Vec<_> = kernel.scratch_variables().iter().copied().zip(plan.arrays()).collect();
        spilled.retain(|(_, array)| array.space() == Space::Global);
        spilled.sort_by_key(|(_, array)| array.offset());
        if spilled.is_empty() {
            return Ok(None);
        }
        let stride = i32::try_from(plan.slice_stride())
            .map_err(|_| refuse(kernel, "one group spills 2 GiB or more"))?
            .unsigned_abs();

        let (mut fields, mut members) = (Vec::new(), Vec::new());
        for (variable, array) in spilled {
            let ty = stored_type(module, module.global_variables[variable].ty);
            fields.push(member(array.name(), ty, array.offset() as u32));
            members.push((variable, ty));
        }
        let base =
            add_type(module, Some("Slice".into()), TypeInner::Struct { members: fields, span: stride });
        let ty = add_type(module, None, TypeInner::Array { base, size: ArraySize::Dynamic, stride });
        let space = AddressSpace::Storage { access: StorageAccess::LOAD | StorageAccess::STORE };
        let slices = add_global(module, "spill", ty, space, Some(binding));
        // Vulkan promises that a barrier shows one thread's writes to another only in coherent memory.
        module.global_variables[slices].memory_decorations.set(MemoryDecorations::COHERENT, target.coherent);
        Ok(Some(Self { slices, slot: add_global(module, "slot", u32, AddressSpace::Private, None), members }))
    }

    pub fn holds(&self, variable: Handle<GlobalVariable>) -> bool {
        self.members.iter().any(|&(held, _)| held == variable)
    }
}

/// The type with `u32` for `bool`, laid out as the planner counted it.
fn stored_type(module: &mut Module, ty: Handle<Type>) -> Handle<Type> {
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
    add_type(module, name.map(|name| format!("Spilled{name}")), inner)
}

impl Builder<'_> {
    /// A pointer to a variable's place in this group's slice, and its type there, if it is spilled.
    pub fn spilled(&mut self, variable: Handle<GlobalVariable>) -> Option<(Value, Handle<Type>)> {
        let spill = self.context.spill.as_ref()?;
        let index = spill.members.iter().position(|&(held, _)| held == variable)?;
        let (slices, slot) = (self.global(spill.slices), self.global(spill.slot));
        let slot = self.load(slot);
        let slice = self.element(slices, slot);
        Some((self.member(slice, index as u32), spill.members[index].1))
    }

    /// Loads spilled memory that the kernel knows as `inner`, whose handle is `ty` if it has one.
    pub fn load_spilled(&mut self, pointer: Value, inner: &TypeInner, ty: Option<Handle<Type>>) -> Value {
        let module = self.context.module;
        let part = |builder: &mut Self, pointer, ty| {
            builder.load_spilled(pointer, &module.types[ty].inner, Some(ty))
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

    /// The inverse of [`Builder::load_spilled`].
    pub fn store_spilled(
        &mut self,
        pointer: Value,
        value: Value,
        inner: &TypeInner,
        ty: Option<Handle<Type>>,
    ) {
        let module = self.context.module;
        let part = |builder: &mut Self, to, from, ty| {
            builder.store_spilled(to, from, &module.types[ty].inner, Some(ty))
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
