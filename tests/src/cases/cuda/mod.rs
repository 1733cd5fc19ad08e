//! CUDA C++ kernels, the tuned built-ins, and sharing a stream with cudarc.

mod errors;
mod header;
#[cfg(feature = "cuda")]
mod interop;
mod scratch;
mod tuned;

use onchip::{BackendKind, ElementType, NativeLaunch, Plan, Scratch, Space};

use super::{Case, Scope};
use crate::rig::{Outcome, Placing, Rig};

pub fn cases() -> Vec<Case> {
    let cases = [
        scratch::cases(),
        header::cases(),
        errors::cases(),
        tuned::cases(),
        #[cfg(feature = "cuda")]
        interop::cases(),
    ];
    cases.concat()
}

fn case(name: &str, scope: Scope, run: fn(&Rig) -> Outcome) -> Case {
    Case::new(format!("native::{name}"), scope, run).only(&[BackendKind::Cuda])
}

fn floats(name: &'static str, len: u32) -> Scratch {
    Scratch::array(name, ElementType::F32, len.into())
}

fn words(name: &'static str, len: u32) -> Scratch {
    Scratch::array(name, ElementType::U32, len.into())
}

fn spaces(plan: &Plan) -> Vec<Space> {
    plan.arrays().iter().map(|array| array.space()).collect()
}

/// Runs a launch whose arrays all fit the default on-chip memory, and asserts that they are where `rig`
/// wants them.
///
/// # Safety
/// As [`NativeLaunch::run`].
unsafe fn run_placed(rig: &Rig, launch: NativeLaunch<'_>) -> Outcome {
    let plan = launch.plan()?;
    let bytes: u64 = plan.arrays().iter().map(|array| array.bytes()).sum();
    match rig.placing {
        Placing::OnChip => assert!(!plan.spills(), "{plan}"),
        Placing::Mixed => assert_eq!(plan.spills(), bytes + plan.static_bytes() > Rig::MIXED_LIMIT, "{plan}"),
        Placing::Global => assert!(!spaces(&plan).contains(&Space::OnChip), "{plan}"),
    }
    // SAFETY: the caller vouches for the launch.
    Ok(unsafe { launch.run() }?)
}
