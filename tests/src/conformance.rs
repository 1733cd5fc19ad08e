//! Runs each case on each device, in each placement, on each path.
//!
//! A trial is named `backend::path::placement::case`. A built-in's path is `tuned` (the backend's own
//! version), `portable` (its WGSL body) or `checked` (that body under the checker).
//!
//! These variables steer a run:
//!
//! - `ONCHIP_REQUIRE=cuda,opencl,wgpu`: a backend that is absent fails, where it would show as ignored.
//! - `ONCHIP_ONLY=opencl`: no other backend is opened or listed.
//! - `ONCHIP_SMALL=1`: the small cut, for sanitizers and simulators.
//! - `ONCHIP_SHARD=2/4`: the second quarter of the trials, for tools that work one thread at a time.

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use onchip::check::Checker;
use onchip::{BackendKind, Device};

use crate::cases::{self, Case, Scope};
use crate::rig::{Outcome, Placing, Rig};

/// The backends that a variable lists.
fn listed(variable: &str) -> onchip::Result<Vec<BackendKind>> {
    let names = std::env::var(variable).unwrap_or_default();
    names.split(',').filter(|name| !name.is_empty()).map(str::parse).collect()
}

/// Which shard to run, from 1, and of how many.
fn shard() -> onchip::Result<(usize, usize)> {
    let text = std::env::var("ONCHIP_SHARD").unwrap_or_else(|_| "1/1".into());
    let numbers =
        text.split_once('/').and_then(|(shard, shards)| shard.parse().ok().zip(shards.parse().ok()));
    let valid = numbers.filter(|(shard, shards)| (1..=*shards).contains(shard));
    valid.ok_or_else(|| onchip::Error::other(format!("ONCHIP_SHARD is `{text}`, not such as 2/4")))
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
    let (shard, shards) = shard()?;
    let mut trials = Vec::new();
    for &backend in BackendKind::ALL.iter().filter(|backend| only.is_empty() || only.contains(backend)) {
        match Device::open(backend, 0) {
            Ok(device) => {
                eprintln!("testing {}", device.info());
                let cases = cases.iter().filter(|case| case.backends.contains(&backend));
                let mut own: Vec<_> = cases.flat_map(|case| trials_of(case, &device, small)).collect();
                // Neighbours share kernels, which a shard then compiles once.
                trials.extend(own.drain(own.len() * (shard - 1) / shards..own.len() * shard / shards));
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
fn configurations(case: &Case, backend: BackendKind) -> Vec<(&'static str, Placing)> {
    use Placing::{Global, Mixed, OnChip};
    let each = |path| [OnChip, Mixed, Global].map(|placing| (path, placing)).to_vec();
    match (case.scope, backend) {
        (Scope::Device, _) => vec![("device", OnChip)],
        // The interpreter runs a kernel as written, wherever the plan would put its scratch.
        (Scope::Kernel, BackendKind::Cpu) => vec![("kernel", OnChip)],
        (Scope::Kernel, _) => each("kernel"),
        (Scope::Builtin, BackendKind::Cpu) => {
            // The placement chooses among a built-in's algorithms, and each must be clean.
            let checked = if case.heavy { Vec::new() } else { each("checked") };
            [vec![("tuned", OnChip), ("portable", OnChip)], checked].concat()
        }
        (Scope::Builtin, BackendKind::Cuda) => [each("tuned"), each("portable")].concat(),
        (Scope::Builtin, _) => each("portable"),
    }
}

fn run(case: &Case, device: &Device, path: &str, placing: Placing, small: bool) -> Outcome {
    let run_on = |device: &Device, small| (case.run)(&Rig::new(device, placing, small, &case.name));
    match path {
        "portable" => run_on(&device.with_portable_kernels(), small),
        "checked" => {
            let checker = Checker::new();
            run_on(checker.device(), true).map(|()| checker.report().assert_clean())
        }
        _ => run_on(device, small),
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
        let (device, case) = (device.clone(), case.clone());
        Trial::test(format!("{}::{path}::{placement}::{}", info.backend, case.name), move || {
            Ok(run(&case, &device, path, placing, small)?)
        })
        .with_ignored_flag(ignored)
    };
    configurations(case, info.backend).into_iter().map(trial).collect()
}
