//! Whole kernels, in the styles that compute shaders are commonly written in.

use super::{apply, in_waves};
use crate::cases::{Case, Scope};
use crate::compare::{assert_close, assert_same};
use crate::rig::{Outcome, Rig};

pub fn cases() -> Vec<Case> {
    vec![
        Case::new("scan", Scope::Kernel, scan),
        Case::new("bitonic_sort", Scope::Kernel, |rig| {
            bitonic_sort(rig, if rig.small { 70 } else { 1000 }, 4)
        }),
        Case::new("wide_bitonic_sort", Scope::Device, |rig| bitonic_sort(rig, 8193, 2)).heavy(),
        Case::new("radix_sort", Scope::Kernel, radix_sort),
        Case::new("softmax", Scope::Kernel, softmax),
        Case::new("matmul", Scope::Kernel, matmul),
        Case::new("binning", Scope::Kernel, binning),
    ]
}

fn scan(rig: &Rig) -> Outcome {
    let input = rig.random(4 * 256 + 77, |rng| rng.u32(..));
    let before = |sum: &mut u32, &x: &u32| Some(std::mem::replace(sum, sum.wrapping_add(x)));
    let expected: Vec<_> = input.chunks(256).flat_map(|tile| tile.iter().scan(0, before)).collect();
    assert_same(&apply(rig, &shader!("scan").build()?, 5, &input, input.len())?, &expected, "sums");
    Ok(())
}

fn bitonic_sort(rig: &Rig, width: u32, rows: u32) -> Outcome {
    let keys = rig.random((rows * width) as usize, |rng| f32::from(rng.i8(..)) / 2.0);
    let order = |row: &[f32]| {
        let mut order: Vec<u32> = (0..width).collect();
        order.sort_by(|&a, &b| row[a as usize].total_cmp(&row[b as usize]));
        order
    };
    let expected: Vec<_> = keys.chunks(width as usize).flat_map(order).collect();
    let kernel = shader!("bitonic").set("WIDTH", width).build()?;
    assert_same(&apply(rig, &kernel, rows, &keys, keys.len())?, &expected, "order");
    Ok(())
}

fn radix_sort(rig: &Rig) -> Outcome {
    let mut keys = rig.random(4 * 128, |rng| rng.u32(..) >> rng.u32(..32));
    let found = apply(rig, &shader!("radix").build()?, 4, &keys, keys.len())?;
    keys.chunks_mut(128).for_each(<[u32]>::sort_unstable);
    assert_same(&found, &keys, "keys");
    Ok(())
}

fn softmax(rig: &Rig) -> Outcome {
    const WIDTH: usize = 4 * 83;
    // The exponential of these overflows unless the maximum is taken off first.
    let logits = rig.random(5 * WIDTH, |rng| 100.0 + 8.0 * rng.f32());
    let shares = |row: &[f32]| {
        let total: f64 = row.iter().map(|&x| f64::from(x).exp()).sum();
        row.iter().map(|&x| (f64::from(x).exp() / total) as f32).collect::<Vec<_>>()
    };
    let expected: Vec<_> = logits.chunks(WIDTH).flat_map(shares).collect();
    let kernel = shader!("softmax").set("QUADS", WIDTH as u32 / 4).build()?;
    let found = apply(rig, &kernel, 5, &logits, logits.len())?;
    // Two exponentials of up to 19 ULP, a dozen additions and a division.
    assert_close(&found, &expected, |i| f64::from(expected[i] * 54.0 * f32::EPSILON), "shares");
    Ok(())
}

fn matmul(rig: &Rig) -> Outcome {
    let kernel = shader!("matmul").build()?;
    let device = in_waves(rig, &kernel, 3)?;
    for shape in rig.sizes(&[[17u32, 19, 18]], &[[1, 1, 1], [50, 70, 33]]) {
        let [rows, inner, columns] = shape.map(|side| side as usize);
        // Sums of products of small integers are exact.
        let [a, b] = [rows, columns].map(|side| rig.random(side * inner, |rng| f32::from(rng.i8(..))));
        let entry =
            |i: usize| (0..inner).map(|k| a[i / columns * inner + k] * b[k * columns + i % columns]).sum();
        let expected: Vec<f32> = (0..rows * columns).map(entry).collect();
        let (a, b, mut c) = (rig.guarded(&a)?, rig.guarded(&b)?, rig.poisoned(expected.len())?);
        let launch = device.launch(&kernel, [shape[2].div_ceil(16), shape[0].div_ceil(16)]);
        launch
            .value("shape", shape)
            .input("a", a.input())
            .input("b", b.input())
            .output("c", c.output())
            .run()?;
        assert_close(&c.read()?, &expected, |_| 0.0, &format!("{shape:?}"));
    }
    Ok(())
}

fn binning(rig: &Rig) -> Outcome {
    let boxes = rig.random(250, |rng| {
        let [x, y] = [(); 2].map(|()| 11.0 * rng.f32() - 2.0);
        [x, y, x + 0.1 + 3.0 * rng.f32(), y + 0.1 + 3.0 * rng.f32()]
    });
    let kernel = shader!("binning").build()?;
    let (input, mut tiles) = (rig.guarded(&boxes)?, rig.guarded(&vec![0u32; 64 * 256])?);
    let device = in_waves(rig, &kernel, 3)?;
    device.launch(&kernel, 4).input("boxes", input.input()).output("tiles", tiles.output()).run()?;
    for (tile, words) in (0u8..).zip(tiles.read()?.chunks_mut(256)) {
        let (x, y) = (f32::from(tile % 8), f32::from(tile / 8));
        let touches = |b: &[f32; 4]| b[0] < x + 1.0 && b[1] < y + 1.0 && b[2] > x && b[3] > y;
        let expected: Vec<u32> = (0..).zip(&boxes).filter(|(_, b)| touches(b)).map(|(i, _)| i).collect();
        assert_eq!(words[0] as usize, expected.len(), "the length of tile {tile}");
        let listed = &mut words[1..=expected.len()];
        listed.sort_unstable();
        assert_same(listed, &expected, &format!("tile {tile}"));
    }
    Ok(())
}
