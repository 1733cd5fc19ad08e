//! Named scratch in every placement.

use onchip::Space::{Global, OnChip};
use onchip::{BackendKind, Device, ElementType, NativeKernel, Plan, Policy, Reason, Scratch};

use super::{Case, Scope, case, floats, run_placed, spaces, words};
use crate::compare::assert_same;
use crate::rig::{Outcome, Rig};

pub fn cases() -> Vec<Case> {
    vec![
        case("one_source_takes_every_placement", Scope::Device, one_source_takes_every_placement),
        case("only_placement_recompiles", Scope::Device, only_placement_recompiles),
        case("waves_keep_block_and_grid", Scope::Device, waves_keep_block_and_grid),
        case("advertised_maximum_runs", Scope::Device, advertised_maximum_runs),
        case("own_shared_memory_is_counted", Scope::Device, own_shared_memory_is_counted),
        case("spill_memory_is_bounded", Scope::Device, spill_memory_is_bounded).needs_gpu(),
        case("devices_and_threads_do_not_mix", Scope::Device, devices_and_threads_do_not_mix),
        case("shapes_and_types", Scope::Kernel, shapes_and_types),
    ]
}

fn kernel(entry: &'static str) -> NativeKernel {
    NativeKernel::cuda(include_str!("scratch.cu"), entry).define(entry.to_uppercase(), 1)
}

/// Runs the sweep kernel and checks it. Its products are by powers of two, so fusing changes no bit.
fn sweep(device: &Device, rows: u32, columns: u32) -> Outcome<Plan> {
    const PASSES: u32 = 4;
    let mut expected: Vec<f32> =
        (0..rows * columns).map(|i| (i.wrapping_mul(2_654_435_761) >> 20) as f32).collect();
    let mut data = device.upload(&expected)?;
    let kernel = kernel("sweep");
    let launch =
        device.launch_native(&kernel, rows, 96).scratch(floats("a", columns)).scratch(floats("b", columns));
    let launch = launch.output(&mut data).value(columns).value(PASSES);
    let plan = launch.plan()?;
    // SAFETY: each group stays within its row, and within `columns` elements of each array.
    unsafe { launch.run() }?;

    for row in expected.chunks_mut(columns as usize) {
        for _ in 0..PASSES {
            let from = row.to_vec();
            for (i, to) in row.iter_mut().enumerate() {
                *to = 0.25 * (from[i.saturating_sub(1)] + from[(i + 1).min(from.len() - 1)]) + 0.5 * from[i];
            }
        }
    }
    assert_same(&data.to_vec()?, &expected, &format!("{columns} columns"));
    Ok(plan)
}

fn one_source_takes_every_placement(rig: &Rig) -> Outcome {
    let limits = rig.device.info().limits;
    let (default, most) = (limits.on_chip_default_bytes as u32 / 4, limits.on_chip_bytes as u32 / 4);

    let plan = sweep(&rig.device, 3, default / 2)?;
    assert!(plan.arrays().iter().all(|array| array.reason() == Reason::Fits), "{plan}");
    let plan = sweep(&rig.device, 3, most / 2)?;
    assert_eq!(spaces(&plan), [OnChip, OnChip]);
    assert_eq!(matches!(plan.arrays()[1].reason(), Reason::OptIn { .. }), most > default, "{plan}");
    assert_eq!(spaces(&sweep(&rig.device, 3, most / 2 + 1)?), [OnChip, Global]);
    assert_eq!(spaces(&sweep(&rig.device, 3, most + 1)?), [Global, Global]);
    Ok(())
}

fn only_placement_recompiles(_: &Rig) -> Outcome {
    // A device of its own, whose counters no other case moves.
    let device = Device::open(BackendKind::Cuda, 0)?;
    for (policy, variants) in [(Policy::Auto, 1), (Policy::Global, 2)] {
        for columns in [1, 100, 1001] {
            sweep(&device.with_policy(policy), 2, columns)?;
            assert_eq!(device.stats().compilations, variants, "{policy}, {columns} columns");
        }
    }
    Ok(())
}

fn waves_keep_block_and_grid(rig: &Rig) -> Outcome {
    let (kernel, grid) = (kernel("whereabouts"), [5u32, 3, 4]);
    let expected: Vec<u32> = (0..60).flat_map(|i| [i % 5, i / 5 % 3, i / 15, 5, 3, 4]).collect();
    let in_waves = rig.device.with_policy(Policy::Global).with_spill_limit(7 * 256);
    for (device, spills) in [(&rig.device, false), (&in_waves, true)] {
        let mut out = rig.poisoned::<u32>(expected.len())?;
        let launch =
            device.launch_native(&kernel, grid, [1, 2, 3]).scratch(words("notes", 6)).output(out.output());
        let plan = launch.plan()?;
        assert_eq!((plan.groups_per_wave() <= 7, plan.static_bytes() > 0), (spills, spills), "{plan}");
        // SAFETY: each of the 60 groups writes 6 words.
        unsafe { launch.run() }?;
        assert_same(&out.read()?, &expected, "indices and sizes");
    }
    Ok(())
}

/// Runs the kernel that fills `len` words of scratch and `own` words of its own, and checks it.
fn fill(device: &Device, groups: u32, len: u32, own: u32) -> Outcome<Plan> {
    let kernel = kernel("fill").define("OWN_WORDS", own);
    let mut sums = device.zeros::<u32>(groups as usize)?;
    let launch =
        device.launch_native(&kernel, groups, 256).scratch(words("big", len)).output(&mut sums).value(len);
    let plan = launch.plan()?;
    // SAFETY: each group adds to its own sum, and stays within `len` words of scratch.
    unsafe { launch.run() }?;
    let base = (0..len).chain(0..own).fold(0, u32::wrapping_add);
    let expected: Vec<_> = (0..groups).map(|group| base.wrapping_add(group.wrapping_mul(len))).collect();
    assert_same(&sums.to_vec()?, &expected, "sums");
    Ok(plan)
}

fn advertised_maximum_runs(rig: &Rig) -> Outcome {
    let bytes = rig.device.info().limits.on_chip_bytes;
    assert_eq!(fill(&rig.device, 2, bytes as u32 / 4, 0)?.on_chip_bytes(), bytes);
    assert_eq!(spaces(&fill(&rig.device, 2, bytes as u32 / 4 + 1, 0)?), [Global]);
    assert_eq!(spaces(&fill(&rig.device.with_policy(Policy::Global), 2, 0, 0)?), [Global]);
    Ok(())
}

fn own_shared_memory_is_counted(rig: &Rig) -> Outcome {
    let room = rig.device.info().limits.on_chip_bytes as u32 / 4 - 1000;
    let plan = fill(&rig.device, 2, room, 1000)?;
    assert_eq!((plan.static_bytes(), spaces(&plan)), (4000, vec![OnChip]));
    assert_eq!(spaces(&fill(&rig.device, 2, room + 1, 1000)?), [Global]);
    Ok(())
}

fn spill_memory_is_bounded(_: &Rig) -> Outcome {
    let device = Device::open(BackendKind::Cuda, 0)?;
    let plan = fill(&device, 100_000, (512 << 10) / 4, 0)?;
    assert_eq!(plan.global_bytes_per_group(), 512 << 10);
    let held = device.stats().pooled_bytes;
    assert!((plan.spill_bytes(100_000)..=256 << 20).contains(&held), "{held} bytes of spill memory");
    Ok(())
}

fn devices_and_threads_do_not_mix(rig: &Rig) -> Outcome {
    let last = Device::list(BackendKind::Cuda)?.len() - 1;
    let devices = [rig.device.clone(), Device::open(BackendKind::Cuda, last)?];
    let devices = devices.map(|device| device.with_policy(Policy::Global).with_spill_limit(4096));
    devices.iter().try_for_each(|device| sweep(device, 1, 1).map(drop))?;
    std::thread::scope(|scope| {
        let work = |thread: u32| {
            let devices = &devices;
            scope
                .spawn(move || devices.iter().try_for_each(|device| sweep(device, 9, 200 + thread).map(drop)))
        };
        let threads: Vec<_> = (0..8).map(work).collect();
        threads.into_iter().try_for_each(|thread| thread.join().expect("a thread's sweep is wrong"))
    })
}

fn shapes_and_types(rig: &Rig) -> Outcome {
    let values: Vec<f32> = (0..400).map(|i| i as f32).collect();
    let (input, mut out) = (rig.guarded(&values)?, rig.poisoned::<f32>(400)?);
    let kernel = kernel("shapes");
    let launch = rig
        .device
        .launch_native(&kernel, 1, [20, 20])
        .scratch(Scratch::array("bytes", ElementType::U8, 21))
        .scratch(Scratch::value("offset", "float3".parse::<ElementType>()?))
        .scratch(Scratch::array("pairs", ElementType::new("Pair", 16, 8), 20))
        .scratch(floats("tile", 20).by(21))
        .scratch(floats("wide", 20).aligned(16));
    // SAFETY: the kernel touches 400 elements of each buffer, and 20 elements or rows of each array.
    unsafe { run_placed(rig, launch.output(out.output()).input(input.input())) }?;
    let expected = (0..400).map(|i| (i % 20 * 20 + i / 20 + i / 20 % 4 + 301) as f32 + 2.5 * (i / 20) as f32);
    assert_same(&out.read()?, &expected.collect::<Vec<_>>(), "the transposed tile");
    Ok(())
}
