//! Runs each case on each device, in each placement, on each path.
//!
//! A trial is named `backend::path::placement::case`. These variables steer a run:
//!
//! - `ONCHIP_REQUIRE=cuda,opencl,wgpu`: a backend that is absent fails, where it would show as ignored.
//! - `ONCHIP_ONLY=opencl`: no other backend is opened or listed.
//! - `ONCHIP_SMALL=1`: the small cut, for sanitizers and simulators.

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use onchip::{BackendKind, Device};

use crate::cases::{self, Case, Scope};
use crate::rig::{Placing, Rig};

/// The backends that a variable lists.
fn listed(variable: &str) -> onchip::Result<Vec<BackendKind>> {
    let names = std::env::var(variable).unwrap_or_default();
    names.split(',').filter(|name| !name.is_empty()).map(str::parse).collect()
}

/// Runs the suite with this process's arguments.
pub fn main() -> ExitCode {
    let arguments = Arguments::from_args();
    match trials() {
        Ok(trials) => libtest_mimic::run(&arguments, trials).exit_code(),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn trials() -> onchip::Result<Vec<Trial>> {
    let (required, only) = (listed("ONCHIP_REQUIRE")?, listed("ONCHIP_ONLY")?);
    let small = std::env::var_os("ONCHIP_SMALL").is_some_and(|value| value != "0");
    let cases: Vec<_> = cases::all().into_iter().filter(|case| !(small && case.heavy)).collect();
    let mut trials = Vec::new();
    for &backend in BackendKind::ALL.iter().filter(|backend| only.is_empty() || only.contains(backend)) {
        match Device::open(backend, 0) {
            Ok(device) => {
                eprintln!("testing {}", device.info());
                let cases = cases.iter().filter(|case| case.backends.contains(&backend));
                trials.extend(cases.flat_map(|case| trials_of(case, &device, small)));
            }
            Err(error) => {
                eprintln!("{error}");
                let absent = Trial::test(format!("{backend}::open"), move || Err(error.into()));
                trials.push(absent.with_ignored_flag(!required.contains(&backend)));
            }
        }
    }
    Ok(trials)
}

/// The paths and placements that make a difference to a case on this backend.
fn configurations(scope: Scope, backend: BackendKind) -> Vec<(&'static str, Placing)> {
    use Placing::{Global, Mixed, OnChip};
    let each = |path| [OnChip, Mixed, Global].map(|placing| (path, placing)).to_vec();
    match (scope, backend) {
        (Scope::Device, _) => vec![("device", OnChip)],
        // The interpreter runs a kernel as written, wherever the plan would put its scratch.
        (Scope::Kernel, BackendKind::Cpu) => vec![("kernel", OnChip)],
        (Scope::Kernel, _) => each("kernel"),
        (Scope::Builtin, BackendKind::Cpu) => vec![("tuned", OnChip), ("portable", OnChip)],
        (Scope::Builtin, BackendKind::Cuda) => [each("tuned"), each("portable")].concat(),
        (Scope::Builtin, _) => each("portable"),
    }
}

fn trials_of(case: &Case, device: &Device, small: bool) -> Vec<Trial> {
    let info = device.info();
    let ignored = (case.needs_gpu && !info.is_gpu) || (case.needs_f64 && !info.limits.f64);
    let trial = |(path, placing)| {
        let placement = match placing {
            Placing::OnChip => "on-chip",
            Placing::Mixed => "mixed",
            Placing::Global => "global",
        };
        let device = if path == "portable" { device.with_portable_kernels() } else { device.clone() };
        let (name, run) = (case.name.clone(), case.run);
        Trial::test(format!("{}::{path}::{placement}::{name}", info.backend), move || {
            Ok(run(&Rig::new(&device, placing, small, &name))?)
        })
        .with_ignored_flag(ignored)
    };
    configurations(case.scope, info.backend).into_iter().map(trial).collect()
}
