//! The building blocks that every OpenCL C kernel sees.

use onchip::{ElementType, NativeKernel, Scratch};

use super::run;
use crate::cases::{Case, Scope};
use crate::compare::assert_same;
use crate::rig::{Outcome, Rig};

const GROUPS: usize = 3;

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("header::load_fill_and_store", Scope::Kernel, load_fill_and_store),
        Case::new("header::reduce_and_scan", Scope::Kernel, reduce_and_scan),
        Case::new("header::claim_slot", Scope::Kernel, claim_slot),
        Case::new("header::packed_tiles", Scope::Kernel, packed_tiles),
    ]
}

fn kernel(entry: &'static str) -> NativeKernel {
    super::kernel(include_str!("kernels/header.cl"), entry).define(format!("{entry}_part"), 1)
}

fn load_fill_and_store(rig: &Rig) -> Outcome {
    let kernel = kernel("look_up");
    for len in rig.sizes(&[1, 300], &[63, 64, 65, 1000]) {
        let table = rig.random(len, |rng| rng.u32(..1 << 30));
        let indices = rig.random(GROUPS * len, |rng| rng.u32(..len as u32));
        let (inputs, mut output) =
            ([rig.guarded(&table)?, rig.guarded(&indices)?], rig.poisoned::<u32>(indices.len())?);
        let launch = rig
            .device
            .launch_native(&kernel, GROUPS as u32, [8, 8])
            .scratch(Scratch::array("staged", ElementType::U32, len as u64))
            .scratch(Scratch::array("found", ElementType::U32, len as u64));
        run(
            rig,
            launch
                .input(inputs[0].input())
                .input(inputs[1].input())
                .output(output.output())
                .value(len as u32),
        )?;
        let expected: Vec<_> = indices.iter().map(|&i| table[i as usize] + 7).collect();
        assert_same(&output.read()?, &expected, &format!("a table of {len}"));
    }
    Ok(())
}

fn reduce_and_scan(rig: &Rig) -> Outcome {
    let kernel = kernel("combine");
    let then = |[a, b]: [u32; 2], [c, d]: [u32; 2]| [a.wrapping_mul(c), b.wrapping_mul(c).wrapping_add(d)];
    for threads in rig.sizes(&[[7, 5, 1]], &[[1, 1, 1], [256, 1, 1], [11, 7, 3]]) {
        let count = threads.iter().product::<u32>() as usize;
        let maps = rig.random(GROUPS * count, |rng| [rng.u32(..) | 1, rng.u32(..)]);
        let (input, mut output) = (rig.guarded(&maps)?, rig.poisoned::<[u32; 2]>(3 * maps.len())?);
        let launch = rig.device.launch_native(&kernel, GROUPS as u32, threads);
        let partials = Scratch::array("partials", "uint2".parse::<ElementType>()?, count as u64);
        run(rig, launch.scratch(partials).input(input.input()).output(output.output()))?;
        let of_group = |maps: &[[u32; 2]]| {
            let up_to = |end: usize| maps[..end].iter().copied().fold([1, 0], then);
            (1..=count).flat_map(|end| [up_to(count), up_to(count), up_to(end)]).collect::<Vec<_>>()
        };
        let expected: Vec<_> = maps.chunks(count).flat_map(of_group).collect();
        assert_same(&output.read()?, &expected, &format!("groups of {threads:?}"));
    }
    Ok(())
}

fn claim_slot(rig: &Rig) -> Outcome {
    // The first two cells get one claim more than they hold.
    let (kernel, threads, cells, capacity) = (kernel("claim"), 102, 5, 20);
    let (mut slots, mut claims) =
        (rig.poisoned::<i32>(GROUPS * threads)?, rig.poisoned::<u32>(GROUPS * cells)?);
    let launch = rig.device.launch_native(&kernel, GROUPS as u32, threads as u32).scratch(Scratch::array(
        "counts",
        ElementType::U32,
        400,
    ));
    run(rig, launch.output(slots.output()).output(claims.output()).value(cells as u32).value(capacity))?;
    assert_same(&claims.read()?, &[21, 21, 20, 20, 20].repeat(GROUPS), "claims");
    for group in slots.read()?.chunks(threads) {
        for cell in 0..cells {
            let mut taken: Vec<_> = group[cell..].iter().copied().step_by(cells).collect();
            taken.sort_unstable();
            assert_same(&taken, &(-i32::from(cell < 2)..capacity).collect::<Vec<_>>(), "the slots of a cell");
        }
    }
    Ok(())
}

fn packed_tiles(rig: &Rig) -> Outcome {
    let kernel = kernel("rotate_points");
    for len in rig.sizes(&[1, 257], &[255, 256, 1025]) {
        let points = rig.random(len, |rng| [rng.f32(), rng.f32(), rng.f32()]);
        let mut data = rig.guarded(&points)?;
        // One group has no points.
        let launch = rig.device.launch_native(&kernel, len.div_ceil(256) as u32 + 1, 256);
        let tile = Scratch::array("tile", "float3".parse::<ElementType>()?, 256);
        run(rig, launch.scratch(tile).output(data.output()).value(len as u32))?;
        let expected: Vec<_> = points.iter().map(|&[x, y, z]| [y, z, x]).collect();
        assert_same(&data.read()?, &expected, &format!("{len} points"));
    }
    Ok(())
}
