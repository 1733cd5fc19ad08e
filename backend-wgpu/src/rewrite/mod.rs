//! Rewrites a kernel's module for one plan.
//!
//! - Spilled variables become members of the group's slice of one storage array ([`spill`]).
//! - Scratch keeps [`bools`] as words.
//! - What changes from launch to launch arrives in one block of [`parameters`].
//! - The entry point first rebuilds its built-in values and zeroes its scratch ([`entry`]).
//! - Every function is copied with its indices clamped and its barriers widened ([`function`]).
//! - A pointer to part of a variable is passed as a copy ([`call`]).
//! - All buffers are in bind group 0. The kernel's are numbered in the order of [`Kernel::bindings`].

mod bools;
mod builder;
mod call;
mod entry;
mod function;
mod parameters;
mod spill;
#[cfg(test)]
mod tests;

use naga::compact::{KeepUnused, compact};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{
    AddressSpace, GlobalVariable, Handle, Module, ResourceBinding, Span, StorageAccess, Type, TypeInner,
};
use onchip_core::wgsl::{Access, Kernel, with_deep_stack};
use onchip_core::{Error, Plan, Result};
use parameters::Layout;
pub(crate) use parameters::Parameters;
use spill::Spill;

/// What a device offers that changes the module.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Target {
    /// The most bytes of immediates, or 0 without them.
    pub immediate_bytes: u32,
    /// The largest uniform buffer.
    pub uniform_bytes: u64,
    /// Whether buffers can be declared coherent.
    pub coherent: bool,
}

impl Target {
    /// What WebGPU guarantees.
    const PLAIN: Self = Self { immediate_bytes: 0, uniform_bytes: 64 << 10, coherent: false };
}

/// What a launch must give a rewritten module beside the kernel's own buffers.
#[derive(Debug)]
pub(crate) struct Interface {
    pub parameters: Layout,
    pub parameters_binding: u32,
    pub spill_binding: u32,
}

/// The new declarations, against which functions are rebuilt.
struct Context<'a> {
    kernel: &'a Kernel,
    /// The kernel's module with the declarations appended, so that the kernel's handles hold in it.
    module: &'a Module,
    layout: &'a Layout,
    parameters: Handle<GlobalVariable>,
    spill: Option<Spill>,
    widened: bools::Widened,
    stand_ins: call::StandIns,
    u32: Handle<Type>,
    vec3u: Handle<Type>,
}

impl Context<'_> {
    /// The position of a variable in [`Kernel::bindings`].
    fn binding_of(&self, variable: Handle<GlobalVariable>) -> Option<usize> {
        self.kernel.bindings().iter().position(|binding| binding.variable() == variable)
    }
}

/// The module that wgpu runs for `kernel` under `plan`, as WGSL. It needs no device.
///
/// This is the form for a device with no optional features, and with every uniform in a buffer.
///
/// # Errors
/// [`Error::Kernel`] if the plan is another kernel's, or if it spills more than one buffer can hold.
pub fn emit_wgsl(kernel: &Kernel, plan: &Plan) -> Result<String> {
    with_deep_stack(|| {
        let (module, _) = rewrite(kernel, plan, &vec![false; kernel.bindings().len()], Target::PLAIN)?;
        let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
        let info = info.map_err(|error| refuse(kernel, &format!("{:?}", error.as_inner())))?;
        naga::back::wgsl::write_string(&module, &info, naga::back::wgsl::WriterFlags::empty())
            .map_err(|error| refuse(kernel, &error.to_string()))
    })
}

pub(crate) fn rewrite(
    kernel: &Kernel,
    plan: &Plan,
    by_value: &[bool],
    target: Target,
) -> Result<(Module, Interface)> {
    let mut module = kernel.module().clone();
    for (index, binding) in kernel.bindings().iter().enumerate() {
        let global = &mut module.global_variables[binding.variable()];
        global.binding = Some(ResourceBinding { group: 0, binding: index as u32 });
        if binding.access() == Access::Uniform && binding.min_bytes() > target.uniform_bytes {
            global.space = AddressSpace::Storage { access: StorageAccess::LOAD };
        }
    }
    let parameters_binding = kernel.bindings().len() as u32;
    let spill_binding = parameters_binding + 1;

    let u32 = add_type(&mut module, None, TypeInner::Scalar(naga::Scalar::U32));
    let vec3u = add_type(&mut module, None, naga::Scalar::U32.to_inner_vector(naga::VectorSize::Tri));
    let (layout, ty) = Layout::declare(&mut module, kernel, by_value, target, [u32, vec3u]);
    let parameters = if layout.immediate {
        add_global(&mut module, "launch", ty, AddressSpace::Immediate, None)
    } else {
        add_global(&mut module, "launch", ty, AddressSpace::Uniform, Some(parameters_binding))
    };
    let spill = Spill::declare(&mut module, kernel, plan, target, spill_binding, u32)?;
    let widened = bools::declare_widened(&mut module, kernel);
    let stand_ins = call::declare_stand_ins(&mut module, kernel.module());

    let context = Context {
        kernel,
        module: &module,
        layout: &layout,
        parameters,
        spill,
        widened,
        stand_ins,
        u32,
        vec3u,
    };
    let helpers = kernel.module().functions.iter();
    let helpers =
        helpers.map(|(handle, old)| function::rebuild_helper(&context, old, &kernel.info()[handle]));
    let helpers = helpers.collect::<Result<Vec<_>>>()?;
    module.entry_points[0].function = entry::rebuild(&context)?;
    module.functions.iter_mut().zip(helpers).for_each(|((_, old), new)| *old = new);
    // This drops the variables that were replaced or are now passed by value.
    compact(&mut module, KeepUnused::No);
    Ok((module, Interface { parameters: layout, parameters_binding, spill_binding }))
}

fn refuse(kernel: &Kernel, why: &str) -> Error {
    kernel.file().error(Span::UNDEFINED, format!("cannot be rewritten for wgpu: {why}"))
}

fn add_type(module: &mut Module, name: Option<String>, inner: TypeInner) -> Handle<Type> {
    module.types.insert(Type { name, inner }, Span::UNDEFINED)
}

fn add_global(
    module: &mut Module,
    name: &str,
    ty: Handle<Type>,
    space: AddressSpace,
    binding: Option<u32>,
) -> Handle<GlobalVariable> {
    let binding = binding.map(|binding| ResourceBinding { group: 0, binding });
    let memory_decorations = naga::MemoryDecorations::empty();
    let global =
        GlobalVariable { name: Some(name.into()), space, binding, ty, init: None, memory_decorations };
    module.global_variables.append(global, Span::UNDEFINED)
}

fn member(name: &str, ty: Handle<Type>, offset: u32) -> naga::StructMember {
    naga::StructMember { name: Some(name.into()), ty, binding: None, offset }
}
