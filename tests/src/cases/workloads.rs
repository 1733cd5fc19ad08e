//! The benchmark's workloads, small.

use onchip::BackendKind;

use super::{Case, Scope};
use crate::rig::{Outcome, Rig};
use crate::workloads::{self, Scale};

const SCALE: Scale = Scale(16_384);

pub fn cases() -> Vec<Case> {
    let gpus = &[BackendKind::Cuda, BackendKind::OpenCl, BackendKind::Wgpu];
    vec![
        Case::new("workloads::agree_with_the_oracle", Scope::Device, agree_with_the_oracle)
            .only(gpus)
            .heavy(),
    ]
}

fn agree_with_the_oracle(rig: &Rig) -> Outcome {
    for workload in workloads::headline() {
        let problem = (workload.problem)(SCALE);
        let found = (problem.solve)(&problem, &rig.device, &mut |call| call())?;
        problem
            .check
            .ours(&found, &problem.expected()?)
            .map_err(|error| format!("{}: {error}", workload.id))?;
    }
    Ok(())
}
