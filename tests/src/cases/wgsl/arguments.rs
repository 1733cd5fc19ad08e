//! Arguments, overrides and entry points.

use bytemuck::{Pod, Zeroable};

use super::apply;
use crate::cases::{Case, Scope};
use crate::compare::assert_same;
use crate::rig::{Guarded, Outcome, Rig};

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("by_value_and_by_buffer", Scope::Device, by_value_and_by_buffer),
        Case::new("ranges_start_anywhere", Scope::Device, ranges_start_anywhere),
        Case::new("vec3_stores_twelve_bytes", Scope::Device, vec3_stores_twelve_bytes),
        Case::new("overrides", Scope::Kernel, overrides),
    ]
}

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Params {
    scale: f32,
    count: u32,
    offset: [i32; 2],
    bias: [f32; 4],
}

fn by_value_and_by_buffer(rig: &Rig) -> Outcome {
    let kernel = shader!("arguments").entry("small").build()?;
    let (weights, shift) = ([0.5f32, 1.5, 2.5], [-7, 8, 9]);
    let params = |count| Params { scale: 0.25, count, offset: [3, -4], bias: [5.0, 6.0, 7.0, 0.0] };
    // All launches are enqueued before any result is read: each must keep its own values.
    let mut outputs = Vec::new();
    for count in 0..3 {
        let mut results = rig.poisoned::<f32>(8)?;
        let launch = rig.device.launch(&kernel, 1).output("results", results.output());
        launch.value("params", params(count)).value("weights", weights).value("shift", shift).run()?;
        outputs.push((count, results));

        let mut results = rig.poisoned::<f32>(8)?;
        let buffers = (rig.guarded(&[params(count)])?, rig.guarded(&weights)?, rig.guarded(&shift)?);
        let launch = rig.device.launch(&kernel, 1).output("results", results.output());
        let launch = launch.input("shift", buffers.2.input()).input("weights", buffers.1.input());
        launch.input("params", buffers.0.input()).run()?;
        outputs.push((count, results));
    }
    for (count, results) in outputs {
        let expected = [0.25, count as f32, -4.0, 5.0, 7.0, weights[count as usize], -7.0, 9.0];
        assert_same(&results.read()?, &expected, "results");
    }
    Ok(())
}

/// A range of words need not be aligned for the vectors that the shader makes of them.
fn ranges_start_anywhere(rig: &Rig) -> Outcome {
    const LEN: usize = 11;
    let kernel = shader!("arguments").entry("ranges").build()?;
    for start in rig.sizes(&[0, 1, 2], &[3, 4, 63, 64, 65, 1001]) {
        let data = rig.random(4 * LEN, |rng| rng.u32(..1000));
        let input = Guarded::new(&rig.device, &data, start)?;
        let mut sums = Guarded::new(&rig.device, &[5u32; 2 * LEN], start)?;
        // Two inputs may overlap.
        let launch = rig.device.launch(&kernel, 2).input("words", input.input().slice(1..LEN + 3)?);
        launch.input("quads", input.input()).output("sums", sums.output()).run()?;
        let sum = |i: usize| data[1 + i] + (0..4).map(|k| data[4 * i + k] * (k as u32 + 1)).sum::<u32>();
        let expected: Vec<_> = (0..LEN).flat_map(|i| [5 + sum(i), 5 + 101 * LEN as u32 + 2]).collect();
        assert_same(&sums.read()?, &expected, &format!("from word {start}"));
    }
    Ok(())
}

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Particle {
    position: [f32; 3],
    id: u32,
    velocity: [f32; 4],
}

fn vec3_stores_twelve_bytes(rig: &Rig) -> Outcome {
    let kernel = shader!("arguments").entry("stores").build()?;
    let at = |position, id| Particle { position, id, velocity: [10.0, 20.0, 30.0, 99.0] };
    let mut particles = rig.guarded(&[5, 6, 7].map(|id| at([1.0, 2.0, 3.0], id)))?;
    let mut bases = rig.poisoned::<[f32; 4]>(9)?;
    let launch = rig.device.launch(&kernel, 3);
    launch.output("particles", particles.output()).output("bases", bases.output()).run()?;
    assert_same(&particles.read()?, &[5, 6, 7].map(|id| at([11.0, 22.0, 33.0], id)), "particles");
    let columns: Vec<_> = bases.read()?.into_iter().map(|[x, y, z, _]| [x, y, z]).collect();
    let expected = [5.0, 6.0, 7.0].map(|id| [[11.0, 22.0, 33.0], [10.0, -1.0, 30.0], [id; 3]]);
    assert_same(&columns, expected.as_flattened(), "bases");
    Ok(())
}

/// Each setting of one source is a kernel of its own.
fn overrides(rig: &Rig) -> Outcome {
    let input = [1.0f32, 2.0, 3.0, 4.0];
    let source = || shader!("overrides").set("WIDTH", 3);
    for (builder, expected) in [
        (source(), &[-3.0f32, -1.5, 0.0][..]),
        (source().set("7", -0.5).set("MIRROR", true), &[0.0, 0.5, 1.0]),
        (source().set("WIDTH", 4).set("GAIN", 2).set("OFFSET", 5), &[12.0, 14.0, 16.0, 18.0]),
    ] {
        assert_eq!(apply::<_, f32>(rig, &builder.build()?, 1, &input, expected.len())?, expected);
    }
    Ok(())
}
