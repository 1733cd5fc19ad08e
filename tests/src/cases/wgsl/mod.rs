//! Users' WGSL kernels. What each must give is worked out here, on the host, and not by any backend.

/// A builder for one of the shaders in `kernels/`.
macro_rules! shader {
    ($name:literal) => {
        onchip::Kernel::wgsl(include_str!(concat!("kernels/", $name, ".wgsl"))).named(concat!($name, ".wgsl"))
    };
}

mod algorithms;
mod arguments;
mod bounds;
mod errors;
mod floats;
mod generated;
mod groups;
mod integers;
mod interval;
mod names;
mod probes;
mod scratch;
mod sizes;
mod table;

use std::fmt::Debug;

use bytemuck::Pod;
use onchip::{Device, Extent, Kernel};

use super::Case;
use crate::rig::{Outcome, Rig};

pub fn cases() -> Vec<Case> {
    let modules = [
        ("integers", integers::cases()),
        ("floats", floats::cases()),
        ("probes", probes::cases()),
        ("arguments", arguments::cases()),
        ("groups", groups::cases()),
        ("scratch", scratch::cases()),
        ("bounds", bounds::cases()),
        ("names", names::cases()),
        ("sizes", sizes::cases()),
        ("errors", errors::cases()),
        ("algorithms", algorithms::cases()),
        ("generated", generated::cases()),
    ];
    let qualified = |(module, cases): (&'static str, Vec<Case>)| {
        cases.into_iter().map(move |case| Case { name: format!("wgsl::{module}::{}", case.name), ..case })
    };
    modules.into_iter().flat_map(qualified).collect()
}

/// The rig's device for `kernel`, with spill memory for at most `groups` groups at a time.
fn in_waves(rig: &Rig, kernel: &Kernel, groups: u64) -> Outcome<Device> {
    let device = rig.device_for(kernel)?;
    let plan = device.planner().plan_kernel(kernel)?;
    if !plan.spills() {
        return Ok(device);
    }
    let device = device.with_spill_limit(plan.slice_stride() * groups);
    assert!(u64::from(device.planner().plan_kernel(kernel)?.groups_per_wave()) <= groups);
    Ok(device)
}

/// Runs a kernel whose bindings are `input` and `output`, in waves of three groups if it spills.
fn apply<T: Pod + Debug, O: Pod + Debug>(
    rig: &Rig,
    kernel: &Kernel,
    grid: impl Into<Extent>,
    input: &[T],
    output_len: usize,
) -> Outcome<Vec<O>> {
    let (input, mut output) = (rig.guarded(input)?, rig.poisoned(output_len)?);
    let device = in_waves(rig, kernel, 3)?;
    device.launch(kernel, grid).input("input", input.input()).output("output", output.output()).run()?;
    output.read()
}
