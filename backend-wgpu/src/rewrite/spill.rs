//! Spilled variables: members of the group's slice of a storage array.

use naga::{
    AddressSpace, ArraySize, GlobalVariable, Handle, MemoryDecorations, Module, StorageAccess, Type,
    TypeInner,
};
use onchip_core::wgsl::Kernel;
use onchip_core::{Plan, Result, Space};

use super::bools::stored_type;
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
}
