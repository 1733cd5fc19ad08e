//! Scratch of any size, in any space.

use onchip::{BackendKind, DType, Device, Kernel, Number, Policy, Space};

use super::in_waves;
use crate::cases::{Case, Scope};
use crate::compare::{assert_refused, assert_same};
use crate::rig::{Outcome, Rig};

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("starts_at_zero", Scope::Kernel, starts_at_zero),
        Case::new("any_length", Scope::Kernel, any_length),
        Case::new("pins", Scope::Device, pins),
        Case::new("heads::u32", Scope::Device, heads::<u32>).only(&[BackendKind::Cuda]),
        Case::new("heads::f64", Scope::Device, heads::<f64>).only(&[BackendKind::Cuda]),
        Case::new("around_the_limit", Scope::Device, around_the_limit).heavy(),
        Case::new("four_mebibytes", Scope::Device, four_mebibytes).heavy(),
        Case::new("warm_launches_only_launch", Scope::Kernel, warm_launches_only_launch),
    ]
}

fn starts_at_zero(rig: &Rig) -> Outcome {
    let kernel = shader!("zeroed").build()?;
    // A GPU hands on-chip memory from group to group only once it has more groups than it can hold.
    let groups = if rig.device.info().is_gpu && !rig.small { 20_000 } else { 11 };
    let device = in_waves(rig, &kernel, groups as u64 / 4)?;
    for launch in 0..2 {
        let mut output = rig.poisoned(groups * 32)?;
        device.launch(&kernel, groups as u32).output("output", output.output()).run()?;
        assert_same(&output.read()?, &vec![0u32; groups * 32], &format!("launch {launch}"));
    }
    Ok(())
}

/// Runs `rows.wgsl`, and checks its sums.
fn check_rows(rig: &Rig, device: &Device, kernel: &Kernel, groups: usize) -> Outcome {
    let len = kernel.scratch()[0].dimensions().product::<u64>() as u32;
    let seeds = rig.random(groups, |rng| rng.u32(..1 << 31));
    let sum = |seed: u32, thread: u32| {
        let term = |i: u32| ((seed + i) ^ (len - 1 - i)).wrapping_mul(i + 1);
        (thread..len).step_by(64).map(term).fold(0, u32::wrapping_add)
    };
    let expected: Vec<_> = seeds.iter().flat_map(|&seed| (0..64).map(move |t| sum(seed, t))).collect();
    let (input, mut output) = (rig.guarded(&seeds)?, rig.poisoned(expected.len())?);
    device
        .launch(kernel, groups as u32)
        .input("input", input.input())
        .output("output", output.output())
        .run()?;
    assert_same(&output.read()?, &expected, &format!("two arrays of {len}"));
    Ok(())
}

fn spaces(device: &Device, kernel: &Kernel) -> Outcome<Vec<Space>> {
    Ok(device.planner().plan_kernel(kernel)?.arrays().iter().map(|array| array.space()).collect())
}

fn any_length(rig: &Rig) -> Outcome {
    for len in rig.sizes(&[65], &[1, 1999]) {
        let kernel = shader!("rows").set("LEN", len).build()?;
        check_rows(rig, &in_waves(rig, &kernel, 2)?, &kernel, 5)?;
    }
    Ok(())
}

fn pins(rig: &Rig) -> Outcome {
    use Space::{Global, OnChip};
    let rows = || shader!("rows").set("LEN", 100);
    let room_for_one = rig.device.with_on_chip_limit(500);
    for (device, builder, expected) in [
        (&rig.device, rows().pin("ramp", Global), [Global, OnChip]),
        (&rig.device.with_policy(Policy::Global), rows().pin("ramp", OnChip), [OnChip, Global]),
        (&room_for_one, rows().priority("ramp", 1), [OnChip, Global]),
        (&room_for_one, rows().priority("mirror", 1), [Global, OnChip]),
    ] {
        let kernel = builder.build()?;
        assert_eq!(spaces(device, &kernel)?, expected);
        check_rows(rig, device, &kernel, 3)?;
    }
    let both = rows().pin("ramp", OnChip).pin("mirror", OnChip).build()?;
    assert_refused(room_for_one.launch(&both, 1).run(), &["must be on chip", "800", "500"]);
    Ok(())
}

/// An array that is a little too large keeps its head on chip, and each length of head is a variant of its own.
fn heads<T: Number>(rig: &Rig) -> Outcome {
    const LEN: usize = 1500;
    let enable = if T::DTYPE == DType::F64 { "enable wgpu_f64;" } else { "" };
    let source = format!("{enable} alias T = {};{}", T::DTYPE, include_str!("kernels/head.wgsl"));
    let kernel = Kernel::wgsl(source).pin("before", Space::Global).pin("after", Space::Global).build()?;
    let result = |(group, i): (usize, usize)| {
        let row = |i: usize| 2.0 * (group + i) as f64;
        T::of_f64(3.0 * row(i) + row(LEN - 1 - i) + row(1) + 2.0 * row(LEN - 1))
    };
    let expected: Vec<T> = (0..5 * LEN).map(|at| result((at / LEN, at % LEN))).collect();
    for head_len in [1100, 1492] {
        let head_bytes = head_len * T::DTYPE.bytes();
        let device = rig.device.with_on_chip_limit(16 + head_bytes).with_spill_limit(24 << 10);
        let plan = device.planner().plan_kernel(&kernel)?;
        assert_eq!(plan.arrays()[1].head_bytes(), head_bytes, "{plan}");
        let mut output = rig.poisoned(expected.len())?;
        device.launch(&kernel, 5).output("output", output.output()).run()?;
        assert_same(&output.read()?, &expected, &format!("a head of {head_len}"));
    }
    Ok(())
}

/// The most that the device advertises runs on chip, and one element more spills one array.
fn around_the_limit(rig: &Rig) -> Outcome {
    let most = (rig.device.planner().on_chip_limit() / 8) as u32;
    for (len, spilled) in [(most, 0), (most + 1, 1)] {
        let kernel = shader!("rows").set("LEN", len).build()?;
        let spaces = spaces(&rig.device, &kernel)?;
        assert_eq!(spaces.iter().filter(|&&space| space == Space::Global).count(), spilled, "at {len}");
        check_rows(rig, &rig.device, &kernel, 3)?;
    }
    Ok(())
}

fn four_mebibytes(rig: &Rig) -> Outcome {
    let kernel = shader!("rows").set("LEN", 1 << 19).build()?;
    let device = rig.device.with_on_chip_limit(1 << 20).with_spill_limit(8 << 20);
    let plan = device.planner().plan_kernel(&kernel)?;
    assert_eq!((plan.global_bytes_per_group(), plan.groups_per_wave()), (4 << 20, 2));
    check_rows(rig, &device, &kernel, 5)
}

fn warm_launches_only_launch(rig: &Rig) -> Outcome {
    // Counters belong to a device, and other cases are using this one.
    let rig = &Rig::new(&Device::open(rig.backend(), 0)?, rig.placing, rig.small, "warm");
    let kernel = shader!("census").entry("with_scratch").build()?;
    let device = in_waves(rig, &kernel, 3)?;
    let mut output = device.zeros::<u32>(8)?;
    let mut launch = |groups: u32| device.launch(&kernel, groups).output("output", &mut output).run();
    launch(8)?;
    let cold = device.stats();
    launch(8)?;
    launch(4)?;
    let warm = device.stats();
    assert_eq!(
        (warm.allocations, warm.compilations, warm.waits, warm.launches),
        (cold.allocations, cold.compilations, cold.waits, cold.launches + 2)
    );
    assert_eq!(output.to_vec()?, [3, 6, 9, 12, 10, 12, 14, 16]);
    Ok(())
}
