use onchip::{Float, Number};

use super::{Case, assert_sums, marked, noise, widened};
use crate::compare::assert_same;
use crate::rig::{Outcome, Rig};

pub fn cases() -> Vec<Vec<Case>> {
    vec![
        typed!(integers_wrap: u32 i32),
        typed!(floats: f32 f64),
        marked(typed!(three_levels: u32), Case::heavy),
    ]
}

fn lengths(rig: &Rig) -> Vec<usize> {
    rig.sizes(
        &[0, 1, 257, 2047, 2048, 2049, 9001],
        &[7, 8, 9, 256, 4095, 4096, 4097, 8191, 8192, 8193, 16_385, 200_003],
    )
}

fn check_integers<T: Number>(rig: &Rig, len: usize) -> Outcome {
    let x = noise::<T>(rig, len);
    let mut sums = vec![0u32];
    bytemuck::cast_slice(&x).iter().for_each(|&x| sums.push(sums[sums.len() - 1].wrapping_add(x)));
    let (input, sums) = (rig.guarded(&x)?, bytemuck::cast_slice::<u32, T>(&sums));
    assert_same(
        &computed!(rig, len, rig.device.inclusive_scan(input.input())),
        &sums[1..],
        &format!("inclusive, {len}"),
    );
    assert_same(
        &computed!(rig, len, rig.device.exclusive_scan(input.input())),
        &sums[..len],
        &format!("exclusive, {len}"),
    );
    Ok(())
}

fn integers_wrap<T: Number>(rig: &Rig) -> Outcome {
    lengths(rig).into_iter().try_for_each(|len| check_integers::<T>(rig, len))
}

fn three_levels<T: Number>(rig: &Rig) -> Outcome {
    check_integers::<T>(rig, 2048 * 2048 + 1)
}

fn floats<T: Float>(rig: &Rig) -> Outcome {
    for len in lengths(rig) {
        let mut x = noise::<T>(rig, len);
        // An exclusive sum found by subtraction would lose all that comes before this.
        x.iter_mut().rev().take(1).for_each(|last| *last = T::of_f64(1e30));
        let mut exact = vec![(0.0, 0.0)];
        let mut lost = 0.0;
        for term in widened(&x) {
            let (sum, magnitude): (f64, f64) = exact[exact.len() - 1];
            let next = sum + (term - lost);
            lost = (next - sum) - (term - lost);
            exact.push((next, magnitude + term.abs()));
        }
        let input = rig.guarded(&x)?;
        assert_sums(
            &repeatable!(rig, len, |device| device.inclusive_scan(input.input())),
            &exact[1..],
            &format!("inclusive, {len}"),
        );
        assert_sums(
            &computed!(rig, len, rig.device.exclusive_scan(input.input())),
            &exact[..len],
            &format!("exclusive, {len}"),
        );
    }
    Ok(())
}
