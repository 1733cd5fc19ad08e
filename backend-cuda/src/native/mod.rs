//! Gives a CUDA C++ kernel its scratch arrays.
//!
//! The entry point gains parameters after its own: the offset of each array and then, if the plan
//! spills, the spill memory, the slice stride, the wave's first group and the grid. Its body gains a
//! pointer to each array, whose space the compiler can see.

use std::fmt::Write;

use onchip_core::native::{Dialect, NativeKernel, check_declaration, declared_arrays};
use onchip_core::{Placement, Plan, Result, Space};

const HEADER: &str = include_str!("onchip.cuh");
const WAVES: &str = include_str!("waves.cuh");

/// The most on-chip bytes that `waves.cuh` takes.
pub(crate) const WAVE_BYTES: u64 = 24;

const WAVE_PARAMETERS: &str =
    "unsigned char* onchip_spill, unsigned long long onchip_stride, unsigned onchip_first, uint3 onchip_grid";
const ENTER_WAVE: &str =
    "onchip_spill = onchip_enter_wave(onchip_spill, onchip_stride, onchip_first, onchip_grid);";

/// The whole source of one variant of a kernel.
pub(crate) fn source(kernel: &NativeKernel, plan: &Plan) -> Result<String> {
    let (mut parameters, mut prologue) = (Vec::new(), Vec::new());
    if plan.spills() {
        prologue.push(ENTER_WAVE.into());
    }
    for (i, array) in declared_arrays(plan).enumerate() {
        parameters.push(format!("unsigned onchip_offset_{i}"));
        prologue.push(check_element(array));
        prologue.push(declare(array, plan, "onchip_spill", &format!("onchip_offset_{i}")));
    }
    let mut ahead = format!("#line 1 \"onchip.cuh\"\n{HEADER}{}\n", dynamic_block(plan));
    if plan.spills() {
        parameters.push(WAVE_PARAMETERS.into());
        ahead.push_str(WAVES);
    }
    Ok(ahead + &kernel.instrument(&parameters.join(", "), &prologue.join(" "))?)
}

/// CUDA C++ statements that declare a plan's arrays, with its offsets, at the top of a kernel.
///
/// If the plan spills they need a parameter `unsigned char* spill`, and a flat grid of one wave.
pub fn declarations(plan: &Plan) -> Result<String> {
    let mut text = dynamic_block(plan) + "\n";
    let slice = format!("spill + blockIdx.x * {}ull", plan.slice_stride());
    for array in declared_arrays(plan) {
        check_declaration(array.scratch())?;
        let declaration = declare(array, plan, &slice, &array.offset().to_string());
        // Writing to a string cannot fail.
        let _ = writeln!(text, "{}\n{declaration}", check_element(array));
    }
    Ok(text)
}

/// The block is aligned as the planner assumes, so that the padding after the kernel's own arrays agrees.
fn dynamic_block(plan: &Plan) -> String {
    let on_chip = declared_arrays(plan).filter(|array| array.space() == Space::OnChip);
    let align = on_chip.map(|array| array.scratch().align()).max().unwrap_or(1);
    format!("extern __shared__ __align__({align}) unsigned char onchip_dynamic[];")
}

fn check_element(array: &Placement) -> String {
    let (name, element) = (array.name(), array.scratch().element());
    let (ty, bytes, align) = (Dialect::Cuda.type_name(element), element.bytes(), array.scratch().align());
    format!(
        "static_assert(sizeof({ty}) == {bytes} && alignof({ty}) <= {align}, \
         \"scratch array {name} is planned with elements of {bytes} bytes, aligned to {align}\");"
    )
}

/// Declares a pointer to the array's first element or row, or a reference to a single value.
fn declare(array: &Placement, plan: &Plan, slice: &str, offset: &str) -> String {
    let scratch = array.scratch();
    let mut address = match array.space() {
        Space::Global if plan.spills() => format!("{slice} + {offset}"),
        // An empty array in a plan without spill memory may point anywhere.
        _ => format!("onchip_dynamic + {offset}"),
    };
    if scratch.align() > scratch.element().align() && (plan.spills() || array.space() == Space::OnChip) {
        address = format!("__builtin_assume_aligned({address}, {})", scratch.align());
    }
    let (name, ty) = (array.name(), Dialect::Cuda.type_name(scratch.element()));
    let inner: String = scratch.dimensions().skip(1).map(|len| format!("[{len}]")).collect();
    match scratch.dimensions().count() {
        0 => format!("auto& {name} = *reinterpret_cast<{ty}*>({address});"),
        1 => format!("auto* const {name} = reinterpret_cast<{ty}*>({address});"),
        _ => format!("auto* const {name} = reinterpret_cast<{ty}(*){inner}>({address});"),
    }
}
