use onchip::{Device, Float, Number};

use super::{Case, INF, NAN, is_in_parts, marked, noise, of};
use crate::compare::{assert_refused, assert_same};
use crate::rig::{Outcome, Placing, Rig};

pub fn cases() -> Vec<Vec<Case>> {
    vec![
        typed!(special_values: f32 f64),
        typed!(rows_of_any_width: f32 f64 u32 i32),
        typed!(rows_in_parts: f32 f64 i32),
        marked(typed!(wide_rows: f32), Case::heavy),
        marked(typed!(past_the_workspace: f32 f64), Case::needs_gpu),
        marked(typed!(several_batches: f32), Case::needs_gpu),
    ]
}

fn special_values<T: Float>(rig: &Rig) -> Outcome {
    let values = [3.0, NAN, -0.0, 0.0, 3.0, -INF];
    let x = rig.guarded(&of::<T>(&values))?;
    assert_eq!(computed!(rig, 6, rig.device.argsort(x.input())), [5, 2, 3, 0, 4, 1]);
    assert_same(
        &computed!(rig, 6, rig.device.sort(x.input())),
        &of(&[-INF, -0.0, 0.0, 3.0, 3.0, NAN]),
        "values",
    );
    assert!(computed!(rig, 0, rig.device.sort(x.input().slice(..0)?).rows(3)).is_empty());
    assert_refused(rig.device.sort(x.input()).rows(4).run(), &["6 elements", "4 rows"]);
    Ok(())
}

fn check<T: Number>(rig: &Rig, rows: usize, columns: usize) -> Outcome {
    check_on::<T>(rig, &rig.device, (rows, columns), 1 + columns / 3)
}

/// Sorts rows that are drawn from `distinct` random values and some special ones.
fn check_on<T: Number>(
    rig: &Rig,
    device: &Device,
    (rows, columns): (usize, usize),
    distinct: usize,
) -> Outcome {
    // Many ties, which show an unstable sort, and the values that keys get wrong.
    let values = [noise::<T>(rig, distinct), of(&[NAN, -NAN, 0.0, -0.0, INF, -INF, 1e-42, -1e-42])].concat();
    let x = rig.random(rows * columns, |rng| values[rng.usize(..values.len())]);
    let order = |row: &[T]| {
        let key = |&i: &u32| (row[i as usize].as_f64().is_nan(), row[i as usize]);
        let mut order: Vec<u32> = (0..columns as u32).collect();
        order.sort_by(|a, b| key(a).partial_cmp(&key(b)).unwrap_or(std::cmp::Ordering::Equal));
        order
    };
    let indices: Vec<u32> = x.chunks(columns).flat_map(order).collect();
    let sorted: Vec<T> =
        indices.iter().enumerate().map(|(at, &i)| x[at - at % columns + i as usize]).collect();
    let (input, what) = (rig.guarded(&x)?, format!("{rows} x {columns}"));
    assert_same(&computed!(rig, x.len(), device.argsort(input.input()).rows(rows)), &indices, &what);
    assert_same(&computed!(rig, x.len(), device.sort(input.input()).rows(rows)), &sorted, &what);
    Ok(())
}

fn rows_of_any_width<T: Number>(rig: &Rig) -> Outcome {
    let shapes = rig.sizes(
        &[(1100, 1), (300, 3), (50, 31), (20, 49), (11, 100), (1, 1025), (2, 8193)],
        &[(40, 48), (3, 1024), (2, 2048)],
    );
    shapes.into_iter().try_for_each(|(rows, columns)| check::<T>(rig, rows, columns))
}

/// With few distinct values, several cuts fall among equal elements.
fn rows_in_parts<T: Number>(rig: &Rig) -> Outcome {
    let (device, columns) = (rig.device.with_spill_limit(0), 7001);
    for (rows, distinct) in rig.sizes(&[(1, 9000)], &[(1, 0), (2, 3)]) {
        let outline = device.argsort(&device.zeros::<T>(rows * columns)?).rows(rows).plan()?;
        // With any room on chip, CUDA merges rows this short. A copy of two rows may be enough to sort one.
        assert!(rig.placing != Placing::Global || rows > 1 || is_in_parts(&outline), "{outline}");
        check_on::<T>(rig, &device, (rows, columns), distinct)?;
    }
    Ok(())
}

fn past_the_workspace<T: Number>(rig: &Rig) -> Outcome {
    check_on::<T>(rig, &rig.device.with_spill_limit(4 << 20), (1, 5_000_001), 1 << 20)
}

fn wide_rows<T: Number>(rig: &Rig) -> Outcome {
    [(2, 4096), (3, 8192), (2, 32_000), (2, 128_256)]
        .into_iter()
        .try_for_each(|(rows, columns)| check::<T>(rig, rows, columns))
}

fn several_batches<T: Number>(rig: &Rig) -> Outcome {
    check::<T>(rig, 141, 128_256)
}
