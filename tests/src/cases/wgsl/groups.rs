//! Groups and grids: built-in values, waves, and what threads share through buffers.

use super::{apply, in_waves};
use crate::cases::{Case, Scope};
use crate::compare::assert_same;
use crate::rig::{Outcome, Rig};

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("ids_across_waves", Scope::Kernel, ids_across_waves),
        Case::new("many_groups", Scope::Kernel, |rig| many_groups(rig, "with_scratch")).heavy(),
        Case::new("many_groups_without_scratch", Scope::Device, |rig| many_groups(rig, "without_scratch"))
            .heavy(),
        Case::new("empty_grids", Scope::Kernel, |rig| census(rig, "with_scratch", &[[0, 1, 1], [3, 0, 2]])),
        Case::new("divergence", Scope::Kernel, divergence),
        Case::new("storage_barrier", Scope::Device, storage_barrier),
        Case::new("storage_atomics", Scope::Device, storage_atomics),
    ]
}

/// The positions within `sides`, with x changing fastest.
fn positions([x, y, z]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..x * y * z).map(move |i| [i % x, i / x % y, i / x / y])
}

fn ids_across_waves(rig: &Rig) -> Outcome {
    for threads in rig.sizes(&[[3, 2, 4]], &[[1, 1, 1], [16, 16, 1]]) {
        let kernel = shader!("ids").set("X", threads[0]).set("Y", threads[1]).set("Z", threads[2]).build()?;
        // Waves of seven end in the middle of a row and of a layer.
        let device = in_waves(rig, &kernel, 7)?;
        for grid in rig.sizes(&[[3, 2, 3]], &[[1, 1, 1], [15, 1, 1], [1, 9, 1], [1, 1, 8], [5, 4, 1]]) {
            let record = |group: [u32; 3], local: [u32; 3]| {
                [local, [0, 1, 2].map(|axis| group[axis] * threads[axis] + local[axis]), group, grid]
            };
            let expected: Vec<_> = positions(grid)
                .flat_map(|group| positions(threads).map(move |local| record(group, local)))
                .collect();
            let mut output = rig.poisoned(expected.len())?;
            device.launch(&kernel, grid).output("output", output.output()).run()?;
            assert_same(&output.read()?, &expected, &format!("{grid:?} groups of {threads:?}"));
        }
    }
    Ok(())
}

/// Checks that each group of each grid runs exactly once.
fn census(rig: &Rig, entry: &str, grids: &[[u32; 3]]) -> Outcome {
    let kernel = shader!("census").entry(entry).build()?;
    let device = rig.device_for(&kernel)?;
    for &grid in grids {
        let expected: Vec<u32> = (1..=grid.iter().product()).chain([0]).collect();
        let mut output = rig.guarded(&vec![0u32; expected.len()])?;
        device.launch(&kernel, grid).output("output", output.output()).run()?;
        assert_same(&output.read()?, &expected, &format!("{grid:?} groups"));
    }
    Ok(())
}

/// wgpu stops at 65,535 groups along each axis, and CUDA along y and z.
fn many_groups(rig: &Rig, entry: &str) -> Outcome {
    census(rig, entry, &[[200_000, 1, 1], [65_536, 1, 1], [2, 66_000, 1], [1, 1, 66_000], [41, 42, 43]])
}

fn divergence(rig: &Rig) -> Outcome {
    let collatz = |start: u32| {
        let next = |&x: &u32| Some(if x % 2 == 0 { x / 2 } else { 3 * x + 1 });
        std::iter::successors(Some(start), next).take(100).position(|x| x == 1).unwrap_or(1000) as u32
    };
    let input = rig.random(4 * 96, |rng| rng.u32(1..5000));
    let mirrored = input.chunks(96).flat_map(|group| group.iter().rev()).map(|&start| collatz(start));
    let expected: Vec<_> = mirrored.map(|n| if n % 2 == 0 { n } else { n + collatz(n) }).collect();
    let found = apply(rig, &shader!("divergence").build()?, 4, &input, input.len())?;
    assert_same(&found, &expected, "steps");
    Ok(())
}

fn storage_barrier(rig: &Rig) -> Outcome {
    let mut expected = rig.random(3 * 128, |rng| rng.u32(..));
    let mut data = rig.guarded(&expected)?;
    let kernel = shader!("storage_barrier").build()?;
    rig.device.launch(&kernel, 3).value("turns", 37u32).output("data", data.output()).run()?;
    expected.chunks_mut(128).for_each(|part| part.rotate_left(37));
    assert_same(&data.read()?, &expected, "rotated");
    Ok(())
}

fn storage_atomics(rig: &Rig) -> Outcome {
    let values = rig.random(if rig.small { 130 } else { 3000 }, |rng| rng.u32(..));
    type Fold = fn(u32, u32) -> u32;
    let totals: [(u32, Fold); 11] = [
        (0, u32::wrapping_add),
        (0, u32::wrapping_sub),
        (0, |a, b| a.cast_signed().min(b.cast_signed()).cast_unsigned()),
        (0, |a, b| a.cast_signed().max(b.cast_signed()).cast_unsigned()),
        (u32::MAX, u32::min),
        (0, u32::max),
        (u32::MAX, |a, b| a & (b | 0xf0f0)),
        (0, |a, b| a | (b & 0xf0f0)),
        (0, |a, b| a ^ b),
        (1, |a, b| a.wrapping_mul(b | 1)),
        (0, |a, _| a + 1),
    ];
    let before = [totals.map(|(start, _)| start).into(), vec![41; values.len()]].concat();
    let folded = totals.map(|(start, fold)| values.iter().copied().fold(start, fold));
    let (input, mut output) = (rig.guarded(&values)?, rig.guarded(&before)?);
    let kernel = shader!("storage_atomics").build()?;
    let launch = rig.device.launch(&kernel, values.len().div_ceil(64));
    launch.input("input", input.input()).output("totals", output.output()).run()?;
    assert_same(&output.read()?, &[folded.into(), vec![42; values.len()]].concat(), "totals");
    Ok(())
}
