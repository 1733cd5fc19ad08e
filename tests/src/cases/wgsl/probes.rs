//! Shaders that state their own right answers, for the rules of the language that need no large data.
//!
//! A probe is a function `probe` that calls `show`. Comments that start with `//=` list the values that
//! each thread must show, in order. Any binding that a probe declares holds the floats 0, 1, 2, ... 239.

use onchip::Kernel;

use super::in_waves;
use crate::cases::{Case, Scope};
use crate::rig::{Outcome, Rig};

macro_rules! probe {
    ($name:literal, $scope:ident) => {
        Case::new($name, Scope::$scope, |rig| {
            run(rig, $name, include_str!(concat!("probes/", $name, ".wgsl")))
        })
    };
}

pub fn cases() -> Vec<Case> {
    vec![
        probe!("control_flow", Device),
        probe!("evaluation_order", Device),
        probe!("values", Device),
        probe!("pointers", Device),
        probe!("layout", Device),
        probe!("scratch_types", Kernel),
        probe!("scratch_bools", Kernel),
        probe!("barriers", Kernel),
        probe!("atomics", Kernel),
        probe!("f64", Kernel).needs_f64(),
    ]
}

fn run(rig: &Rig, name: &str, source: &str) -> Outcome {
    let mut expected: Vec<(usize, i32)> = Vec::new();
    for (line, text) in (1..).zip(source.lines()) {
        for value in text.split_once("//=").into_iter().flat_map(|(_, values)| values.split(',')) {
            expected.push((line, value.trim().parse()?));
        }
    }
    assert!(!expected.is_empty(), "{name}.wgsl states no answers");
    let kernel = Kernel::wgsl([source, include_str!("probes/harness.wgsl")].concat())
        .named(format!("{name}.wgsl"))
        .set("SHOWN", expected.len())
        .build()?;

    let (groups, threads) = (3, kernel.threads()[0] as usize);
    let ramp = rig.guarded(&(0..240u8).map(f32::from).collect::<Vec<_>>())?;
    let mut shown = rig.poisoned::<i32>(groups * threads * expected.len())?;
    let device = in_waves(rig, &kernel, 2)?;
    let launch = device.launch(&kernel, groups as u32).value("zero", 0).output("shown", shown.output());
    let own =
        kernel.bindings().iter().map(|binding| binding.name()).filter(|n| !["zero", "shown"].contains(n));
    own.fold(launch, |launch, name| launch.input(name, ramp.input())).run()?;

    for (id, found) in shown.read()?.chunks(expected.len()).enumerate() {
        let wrong = found.iter().zip(&expected).filter(|(found, (_, expected))| *found != expected);
        let faults: String = wrong
            .map(|(found, (line, expected))| format!("\n{name}.wgsl:{line}: {found}, expected {expected}"))
            .collect();
        assert!(faults.is_empty(), "in thread {} of group {}:{faults}", id % threads, id / threads);
    }
    Ok(())
}
