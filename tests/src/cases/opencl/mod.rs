//! OpenCL C kernels, and sharing a queue with ocl.

mod faults;
mod header;
#[cfg(feature = "opencl")]
mod interop;
mod native;

use onchip::{BackendKind, Device, NativeKernel, NativeLaunch, Plan, Space};

use super::Case;
use crate::rig::{Outcome, Placing, Rig};

pub fn cases() -> Vec<Case> {
    let cases = [
        native::cases(),
        header::cases(),
        faults::cases(),
        #[cfg(feature = "opencl")]
        interop::cases(),
    ];
    let for_opencl =
        |case: Case| Case { name: format!("opencl::{}", case.name), ..case.only(&[BackendKind::OpenCl]) };
    cases.concat().into_iter().map(for_opencl).collect()
}

/// The rig's device with a queue and counters of its own.
fn reopened(rig: &Rig) -> onchip::Result<Device> {
    Device::open(BackendKind::OpenCl, rig.device.info().index)
}

fn kernel(source: &'static str, entry: &'static str) -> NativeKernel {
    NativeKernel::opencl(source, entry).named(format!("{entry}.cl"))
}

/// Runs one of this module's kernels, and asserts that its scratch is placed as the rig intends.
#[track_caller]
fn run(rig: &Rig, launch: NativeLaunch<'_>) -> Outcome<Plan> {
    let plan = launch.plan()?;
    let bytes: u64 = plan.arrays().iter().map(|array| array.bytes()).sum();
    match rig.placing {
        Placing::Global => {
            assert!(plan.arrays().iter().all(|array| array.space() == Space::Global), "{plan}")
        }
        _ => assert_eq!(
            plan.spills(),
            bytes + plan.static_bytes() > rig.device.planner().on_chip_limit(),
            "{plan}"
        ),
    }
    // SAFETY: each case gives its kernel the parameters and the sizes that the kernel's comment asks for.
    unsafe { launch.run() }?;
    Ok(plan)
}
