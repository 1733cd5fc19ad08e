//! The device header, in groups of any size and shape.

use std::fmt::Debug;

use bytemuck::Pod;
use onchip::{ElementType, NativeKernel, Scratch};

use super::{Case, Scope, case, run_placed, words};
use crate::compare::assert_same;
use crate::rig::{Outcome, Rig};

pub fn cases() -> Vec<Case> {
    vec![
        case("load_takes_any_length", Scope::Kernel, load_takes_any_length),
        case("reduce_and_scan_keep_order", Scope::Kernel, reduce_and_scan_keep_order),
        case("no_claim_is_lost", Scope::Kernel, no_claim_is_lost),
        case("float3_tiles", Scope::Kernel, float3_tiles),
    ]
}

const GROUP_SHAPES: [[u32; 3]; 8] =
    [[1, 1, 1], [31, 1, 1], [32, 1, 1], [33, 1, 1], [7, 5, 3], [16, 16, 1], [1023, 1, 1], [32, 4, 8]];

fn kernel(entry: &'static str) -> NativeKernel {
    NativeKernel::cuda(include_str!("header.cu"), entry).define(entry.to_uppercase(), 1)
}

fn look_up<T: Pod + Debug>(rig: &Rig, element: &ElementType, name: &str, values: &[T]) -> Outcome {
    let kernel = kernel("look_up").define("ELEMENT", name);
    for len in [0, 1, 257, values.len()] {
        let (input, mut out) = (rig.guarded(&values[..len])?, rig.poisoned::<T>(len)?);
        let table = Scratch::array("table", element.clone(), len as u64);
        let launch = rig.device.launch_native(&kernel, 1, [7, 5, 3]).scratch(table);
        // SAFETY: both buffers and the table have `len` elements.
        unsafe { run_placed(rig, launch.output(out.output()).input(input.input()).value(len as u32)) }?;
        assert_same(&out.read()?, &values[..len].iter().rev().copied().collect::<Vec<_>>(), name);
    }
    Ok(())
}

fn load_takes_any_length(rig: &Rig) -> Outcome {
    look_up(rig, &ElementType::F32, "float", &rig.random(1000, |rng| rng.f32()))?;
    look_up(rig, &ElementType::U8, "unsigned char", &rig.random(2001, |rng| rng.u8(..)))
}

fn reduce_and_scan_keep_order(rig: &Rig) -> Outcome {
    let then = |[a, b]: [u32; 2], [c, d]: [u32; 2]| [a.wrapping_mul(c), b.wrapping_mul(c).wrapping_add(d)];
    let kernel = kernel("combine");
    for shape in GROUP_SHAPES {
        let threads: u32 = shape.iter().product();
        let maps = rig.random(threads as usize, |rng| [rng.u32(..) | 1, rng.u32(..)]);
        let (input, mut out) = (rig.guarded(&maps)?, rig.poisoned::<[u32; 2]>(5 * maps.len())?);
        let warps = threads.div_ceil(32);
        let launch = rig.device.launch_native(&kernel, 1, shape).scratch(words("partials", warps));
        let launch = launch.scratch(Scratch::array("maps", ElementType::new("Map", 8, 4), warps.into()));
        // SAFETY: each thread reads one element and writes five, and the arrays have one for each warp.
        unsafe { run_placed(rig, launch.output(out.output()).input(input.input())) }?;

        let total = maps.iter().copied().fold([1, 0], then);
        let plain =
            maps.iter().fold([0u32; 2], |[sum, most], map| [sum.wrapping_add(map[1]), most.max(map[1])]);
        let mut running = [1, 0];
        let expected = maps.iter().flat_map(|&map| {
            let before = running;
            running = then(before, map);
            [before, running, total, total, plain]
        });
        assert_same(&out.read()?, &expected.collect::<Vec<_>>(), &format!("a group of {shape:?}"));
    }
    Ok(())
}

fn no_claim_is_lost(rig: &Rig) -> Outcome {
    let kernel = kernel("claim");
    for threads in [5u32, 128, 135, 1024] {
        let (mut slots, mut counts) = (rig.poisoned::<u32>(128)?, rig.poisoned::<u32>(16)?);
        let launch = rig.device.launch_native(&kernel, 1, threads);
        let launch = launch.scratch(words("counts", 16)).scratch(words("slots", 16).by(8));
        // SAFETY: the buffers have the sizes of the arrays.
        unsafe { run_placed(rig, launch.output(slots.output()).output(counts.output())) }?;
        for (cell, (slots, count)) in (0..).zip(slots.read()?.chunks(8).zip(counts.read()?)) {
            let claimants = || (cell..threads).step_by(16);
            assert_eq!(count as usize, claimants().count(), "cell {cell}");
            let (taken, free) = slots.split_at(count.min(8) as usize);
            assert_eq!(claimants().filter(|thread| taken.contains(thread)).count(), taken.len(), "{slots:?}");
            assert!(free.iter().all(|&slot| slot == u32::MAX), "{slots:?}");
        }
    }
    Ok(())
}

fn float3_tiles(rig: &Rig) -> Outcome {
    let kernel = kernel("rotate");
    for (len, threads) in [(1u32, 256u32), (255, 256), (257, 256), (1025, 256), (1025, 33)] {
        let points = rig.random(len as usize, |rng| [rng.f32(), rng.f32(), rng.f32()]);
        let (input, mut out) = (rig.guarded(&points)?, rig.poisoned::<[f32; 3]>(points.len())?);
        let tile = Scratch::array("tile", "float3".parse::<ElementType>()?, threads.into());
        let launch = rig.device.launch_native(&kernel, len.div_ceil(threads) + 1, threads).scratch(tile);
        // SAFETY: both buffers have `len` points, and the tile has one for each thread.
        unsafe { run_placed(rig, launch.output(out.output()).input(input.input()).value(len)) }?;
        assert_same(&out.read()?, &points.iter().map(|&[x, y, z]| [y, z, x]).collect::<Vec<_>>(), "points");
    }
    Ok(())
}
