use onchip::{Float, Number};

use super::{Case, INF, NAN, assert_sums, assert_values, epsilon, exact_sum, marked, noise, of, widened};
use crate::compare::{assert_close, assert_refused, assert_same};
use crate::rig::{Guarded, Outcome, Rig};

pub fn cases() -> Vec<Vec<Case>> {
    vec![
        typed!(float_sums: f32 f64),
        typed!(integer_sums: u32 i32),
        typed!(extremes: f32 f64 u32 i32),
        typed!(special_values: f32 f64),
        typed!(norms_do_not_overflow: f32 f64),
        typed!(empty_and_partial_input: f32),
        marked(typed!(long_sums_do_not_stall: f32), Case::heavy),
    ]
}

/// Rows and columns around the teams, tiles and passes of each kernel.
fn shapes(rig: &Rig) -> Vec<(usize, usize)> {
    let more = [
        (1, 255),
        (1, 257),
        (1, 16_383),
        (1, 16_384),
        (1, 300_007),
        (3000, 16),
        (77, 100),
        (9, 1024),
        (3, 50_000),
    ];
    rig.sizes(&[(1, 1), (300, 1), (130, 3), (5, 33), (2, 1500), (1, 16_385), (2, 17_001)], &more)
}

fn float_sums<T: Float>(rig: &Rig) -> Outcome {
    for (rows, columns) in shapes(rig) {
        let (x, y) = (noise::<T>(rig, rows * columns), noise::<T>(rig, rows * columns));
        let (a, b, what) = (rig.guarded(&x)?, rig.guarded(&y)?, format!("{rows} x {columns}"));
        let (x, y) = (widened(&x), widened(&y));
        let exact = |term: &dyn Fn(usize) -> f64| -> Vec<_> {
            (0..rows).map(|row| exact_sum((row * columns..(row + 1) * columns).map(term))).collect()
        };
        assert_sums(
            &repeatable!(rig, rows, |device| device.sum(a.input()).rows(rows)),
            &exact(&|i| x[i]),
            &what,
        );
        let dots = repeatable!(rig, rows, |device| device.dot(a.input(), b.input()).rows(rows));
        assert_sums(&dots, &exact(&|i| x[i] * y[i]), &what);
        assert_sums(
            &computed!(rig, rows, rig.device.norm_l1(a.input()).rows(rows)),
            &exact(&|i| x[i].abs()),
            &what,
        );
        let norms: Vec<_> = exact(&|i| x[i] * x[i]).iter().map(|(sum, _)| (sum.sqrt(), sum.sqrt())).collect();
        assert_sums(&computed!(rig, rows, rig.device.norm_l2(a.input()).rows(rows)), &norms, &what);
        let greatest: Vec<_> =
            x.chunks(columns).map(|row| row.iter().fold(0.0, |most, x| x.abs().max(most))).collect();
        assert_values(&computed!(rig, rows, rig.device.norm_max(a.input()).rows(rows)), &greatest, &what);
    }
    Ok(())
}

fn integer_sums<T: Number + Into<i64>>(rig: &Rig) -> Outcome {
    for (rows, columns) in shapes(rig) {
        let (x, y) = (noise::<T>(rig, rows * columns), noise::<T>(rig, rows * columns));
        let (a, b, what) = (rig.guarded(&x)?, rig.guarded(&y)?, format!("{rows} x {columns}"));
        let exact = |term: fn(i64, i64) -> i64| -> Vec<i64> {
            let row = |(x, y): (&[T], &[T])| {
                x.iter().zip(y).map(|(&x, &y)| term(x.into(), y.into())).fold(0, i64::wrapping_add)
            };
            x.chunks(columns).zip(y.chunks(columns)).map(row).collect()
        };
        let sums = computed!(rig, rows, rig.device.sum(a.input()).rows(rows));
        assert_same(bytemuck::cast_slice(&sums), &exact(|x, _| x), &what);
        let dots = computed!(rig, rows, rig.device.dot(a.input(), b.input()).rows(rows));
        assert_same(bytemuck::cast_slice(&dots), &exact(i64::wrapping_mul), &what);
    }
    Ok(())
}

fn extremes<T: Number>(rig: &Rig) -> Outcome {
    for (rows, columns) in shapes(rig) {
        // Few distinct values, so that there are ties.
        let values = noise::<T>(rig, 1 + columns / 4);
        let x = rig.random(rows * columns, |rng| values[rng.usize(..values.len())]);
        let (a, what) = (rig.guarded(&x)?, format!("{rows} x {columns}"));
        let first = |wins: fn(&T, &T) -> bool| -> (Vec<u64>, Vec<T>) {
            let best =
                |row: &[T]| (0..columns).fold(0, |best, i| if wins(&row[i], &row[best]) { i } else { best });
            x.chunks(columns).map(|row| (best(row) as u64, row[best(row)])).unzip()
        };
        let (least, greatest) = (first(T::lt), first(T::gt));
        assert_same(&computed!(rig, rows, rig.device.argmin(a.input()).rows(rows)), &least.0, &what);
        assert_same(&computed!(rig, rows, rig.device.min(a.input()).rows(rows)), &least.1, &what);
        assert_same(&computed!(rig, rows, rig.device.argmax(a.input()).rows(rows)), &greatest.0, &what);
        assert_same(&computed!(rig, rows, rig.device.max(a.input()).rows(rows)), &greatest.1, &what);
    }
    // The ends of the type's range must not be taken for "nothing yet".
    for end in [-INF, INF] {
        let a = rig.guarded(&of::<T>(&[end; 3]))?;
        assert_values(&computed!(rig, 1, rig.device.min(a.input())), &[end], "min");
        assert_values(&computed!(rig, 1, rig.device.max(a.input())), &[end], "max");
        assert_eq!(computed!(rig, 1, rig.device.argmin(a.input())), [0]);
        assert_eq!(computed!(rig, 1, rig.device.argmax(a.input())), [0]);
    }
    Ok(())
}

fn special_values<T: Float>(rig: &Rig) -> Outcome {
    let device = &rig.device;
    let mut long = vec![1.0; 20_000];
    (long[300], long[17_000], long[19_999]) = (-INF, -NAN, NAN);
    let tiny = if size_of::<T>() == 4 { 1e-44 } else { 1e-320 };
    // The values, then min, argmin, max and argmax.
    let rows: [(&[f64], f64, u64, f64, u64); 7] = [
        (&[-INF], -INF, 0, -INF, 0),
        (&[2.0, NAN, 5.0], NAN, 1, NAN, 1),
        (&[4.0, 9.0, 1.0, 9.0], 1.0, 2, 9.0, 1),
        (&[0.0, -0.0, 0.0], -0.0, 1, 0.0, 0),
        (&[-0.0, 0.0, -0.0], -0.0, 0, 0.0, 1),
        (&[0.0, tiny, -tiny], -tiny, 2, tiny, 1),
        (&long, NAN, 17_000, NAN, 17_000),
    ];
    for (values, min, argmin, max, argmax) in rows {
        let x = rig.guarded(&of::<T>(values))?;
        assert_same(&computed!(rig, 1, device.min(x.input())), &of(&[min]), "min");
        assert_same(&computed!(rig, 1, device.max(x.input())), &of(&[max]), "max");
        assert_eq!(computed!(rig, 1, device.argmin(x.input())), [argmin]);
        assert_eq!(computed!(rig, 1, device.argmax(x.input())), [argmax]);
    }
    let x = rig.guarded(&of::<T>(&[1.0, NAN, INF, 1.0, INF, -INF, INF, NAN]))?;
    assert_values(&computed!(rig, 4, device.sum(x.input()).rows(4)), &[NAN, INF, NAN, NAN], "sum");
    for norm in [device.norm_l1(x.input()), device.norm_l2(x.input()), device.norm_max(x.input())] {
        assert_values(&computed!(rig, 4, norm.rows(4)), &[NAN, INF, INF, NAN], "norm");
    }
    Ok(())
}

fn norms_do_not_overflow<T: Float>(rig: &Rig) -> Outcome {
    let exponents = if size_of::<T>() == 4 { [-120, -42, 0, 38, 120] } else { [-1000, -402, 0, 398, 1000] };
    let scales = exponents.map(|exponent| 2f64.powi(exponent));
    let x = rig.guarded(&of::<T>(
        scales.map(|scale| [3.0 * scale, -12.0 * scale, 4.0 * scale, 0.0]).as_flattened(),
    ))?;
    let norms = computed!(rig, 5, rig.device.norm_l2(x.input()).rows(5));
    assert_close(
        &widened(&norms),
        &scales.map(|scale| 13.0 * scale),
        |i| 13.0 * scales[i] * 8.0 * epsilon::<T>(),
        "norm",
    );
    Ok(())
}

fn empty_and_partial_input<T: Float>(rig: &Rig) -> Outcome {
    let (device, nothing) = (&rig.device, rig.guarded::<T>(&[])?);
    assert_values(&computed!(rig, 3, device.sum(nothing.input()).rows(3)), &[0.0; 3], "3 x 0");
    assert_values(&computed!(rig, 1, device.dot(nothing.input(), nothing.input())), &[0.0], "dot");
    assert_values(&computed!(rig, 1, device.norm_max(nothing.input())), &[0.0], "norm");
    assert!(computed!(rig, 0, device.min(nothing.input()).rows(0)).is_empty());
    assert_refused(device.min(nothing.input()).run(), &["min", "empty"]);
    assert_refused(device.argmax(nothing.input()).rows(3).run(), &["argmax", "empty"]);

    let digits = Guarded::new(device, &of::<T>(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0]), 0)?;
    for (start, sum) in [(1, 45.0), (2, 44.0), (3, 42.0)] {
        let part = digits.input().slice(start..)?;
        assert_values(&computed!(rig, 1, device.sum(part)), &[sum], "sum");
        assert_eq!(computed!(rig, 1, device.argmax(part)), [9 - start as u64]);
    }
    assert_refused(device.sum(digits.input()).rows(3).run(), &["10 elements", "3 rows"]);
    assert_refused(device.dot(digits.input(), nothing.input()).run(), &["dot", "0 elements, expected 10"]);
    Ok(())
}

fn long_sums_do_not_stall<T: Float>(rig: &Rig) -> Outcome {
    let (device, len) = (&rig.device, 30_000_000);
    let mut x = device.zeros(len)?;
    device.fill(T::of_f64(1.0), &mut x).run()?;
    assert_values(&computed!(rig, 1, device.sum(&x)), &[30_000_000.0], "ones");
    // Equal terms round the same way each time, which is the worst case for a chain of additions.
    let tenth = T::of_f64(0.1);
    device.fill(tenth, &mut x).run()?;
    let exact = tenth.into() * len as f64;
    assert_sums(&computed!(rig, 1, device.sum(&x)), &[(exact, exact)], "tenths");
    Ok(())
}
