use onchip::Float;
use onchip::ops::{Coefficient, Csr, Dense};

use super::{Case, INF, NAN, assert_sums, assert_values, exact_sum, marked, noise, of, widened};
use crate::compare::assert_refused;
use crate::rig::{Outcome, Rig};

pub fn cases() -> Vec<Vec<Case>> {
    vec![
        typed!(dense: f32 f64),
        typed!(zero_coefficients_read_nothing: f32 f64),
        typed!(coefficients_on_the_device: f32 f64),
        typed!(sparse: f32 f64),
        marked(typed!(one_very_long_row: f32), Case::heavy),
        typed!(bad_matrices_are_refused: f32),
    ]
}

fn dense<T: Float>(rig: &Rig) -> Outcome {
    let more = [(257, 1023), (4100, 64), (3, 70_001), (20_000, 3), (64, 4096)];
    for (rows, columns) in
        rig.sizes(&[(1, 1), (33, 17), (5, 0), (0, 4), (300, 8), (2, 16_500), (4200, 65)], &more)
    {
        for (padding, transposed) in [(0, false), (3, false), (0, true), (1, true)] {
            let leading = columns + padding;
            // NaN between the rows shows a read there.
            let mut a = noise::<T>(rig, rows * leading);
            a.chunks_mut(leading.max(1)).for_each(|row| row[columns..].fill(T::of_f64(NAN)));
            a.truncate((rows * leading).saturating_sub(padding));
            let (outputs, inputs) = if transposed { (columns, rows) } else { (rows, columns) };
            let (x, b) = (noise::<T>(rig, inputs), noise::<T>(rig, outputs));
            let (on_a, on_x, mut on_b) = (rig.guarded(&a)?, rig.guarded(&x)?, rig.guarded(&b)?);
            let matrix = Dense::with_leading_dimension(on_a.input(), rows, columns, leading)?;
            let matrix = if transposed { matrix.transposed() } else { matrix };

            let (a, x, b) = (widened(&a), widened(&x), widened(&b));
            let entry = |i: usize, j: usize| if transposed { a[j * leading + i] } else { a[i * leading + j] };
            let exact = |alpha: f64, beta: f64| -> Vec<_> {
                (0..outputs)
                    .map(|i| exact_sum((0..inputs).map(|j| alpha * entry(i, j) * x[j]).chain([beta * b[i]])))
                    .collect()
            };
            let what = format!("{rows} x {columns}, leading {leading}, transposed {transposed}");
            let residual =
                repeatable!(rig, outputs, |device| device.residual(matrix, on_x.input(), on_b.input()));
            assert_sums(&residual, &exact(-1.0, 1.0), &what);
            let product = rig.device.gemv(matrix, on_x.input()).alpha(T::of_f64(0.5)).beta(T::of_f64(-3.0));
            product.run_into(on_b.output())?;
            assert_sums(&on_b.read()?, &exact(0.5, -3.0), &what);
        }
    }
    Ok(())
}

fn zero_coefficients_read_nothing<T: Float>(rig: &Rig) -> Outcome {
    let (device, [zero, two]) = (&rig.device, [0.0, 2.0].map(T::of_f64));
    for (rows, columns) in [(2, 2), (33, 17)] {
        let identity: Vec<f64> = (0..rows * columns).map(|i| f64::from(i / columns == i % columns)).collect();
        let x: Vec<f64> = (0..columns).map(|i| i as f64 + 3.0).collect();
        let expected: Vec<f64> = (0..rows).map(|i| x.get(i).copied().unwrap_or(0.0)).collect();
        let (a, x) = (rig.guarded(&of::<T>(&identity))?, rig.guarded(&of::<T>(&x))?);
        let dense = Dense::new(a.input(), rows, columns)?;
        let sparse =
            Csr::from_triplets(device, rows, columns, (0..columns as u32).map(|i| (i, i, T::of_f64(1.0))))?;
        for product in [device.gemv(dense, x.input()), device.spmv(&sparse, x.input())] {
            let mut y = rig.guarded(&of::<T>(&[NAN, INF].repeat(rows)[..rows]))?;
            product.run_into(y.output())?;
            assert_values(&y.read()?, &expected, "beta = 0");
        }
        let nan = rig.guarded(&of::<T>(&vec![NAN; columns]))?;
        for product in [device.gemv(dense, nan.input()), device.spmv(&sparse, nan.input())] {
            let mut y = rig.guarded(&vec![two; rows])?;
            product.alpha(zero).beta(two).run_into(y.output())?;
            assert_values(&y.read()?, &vec![4.0; rows], "alpha = 0");
        }
    }
    Ok(())
}

fn coefficients_on_the_device<T: Float>(rig: &Rig) -> Outcome {
    let (device, scalars) = (&rig.device, rig.guarded(&of::<T>(&[3.0, -4.0, 0.0]))?);
    let scalar = |i| scalars.input().slice(i..=i);
    let (three, minus_four, zero) = (scalar(0)?, scalar(1)?, scalar(2)?);
    let (data, x) =
        (rig.guarded(&of::<T>(&[1.0, 2.0, 0.0, 3.0, 4.0, 0.0]))?, rig.guarded(&of::<T>(&[1.0, 10.0]))?);
    let dense = Dense::new(data.input(), 3, 2)?;
    let sparse = Csr::new(device, 3, 2, &[0, 2, 3, 4], &[0, 1, 1, 0], &of::<T>(&[1.0, 2.0, 3.0, 4.0]))?;
    let (sound, spoilt) = (of::<T>(&[1.0, 2.0, 3.0]), of::<T>(&[NAN, INF, NAN]));
    let nan = rig.guarded(&spoilt[..2])?;
    let two = Coefficient::from(T::of_f64(2.0));
    // `A * x` is [21, 30, 4].
    let cases: [(Coefficient<'_, T>, _, Coefficient<'_, T>, _, _); 4] = [
        (three.into(), &x, two, &sound, [65.0, 94.0, 18.0]),
        (two, &x, -Coefficient::ratio(three, minus_four), &sound, [42.75, 61.5, 10.25]),
        (three.into(), &x, zero.into(), &spoilt, [63.0, 90.0, 12.0]),
        (Coefficient::ratio(zero, zero), &nan, minus_four.into(), &sound, [-4.0, -8.0, -12.0]),
    ];
    for (alpha, x, beta, b, expected) in cases {
        for product in [device.gemv(dense, x.input()), device.spmv(&sparse, x.input())] {
            let mut y = rig.guarded(b)?;
            product.alpha(alpha).beta(beta).run_into(y.output())?;
            assert_values(&y.read()?, &expected, "product");
        }
        let b = rig.guarded(b)?;
        let residual = device.residual(dense, x.input(), b.input()).alpha(alpha).beta(beta);
        assert_values(&computed!(rig, 3, residual), &expected, "residual");
    }
    assert_values(
        &device.spmv(&sparse, x.input()).beta(three).run()?.to_vec()?,
        &[21.0, 30.0, 4.0],
        "a new output",
    );
    assert!(
        device.gemv(Dense::new(data.input().slice(..0)?, 0, 2)?, x.input()).alpha(three).run()?.is_empty()
    );
    assert_refused(
        device.gemv(dense, x.input()).alpha(x.input()).run(),
        &["gemv", "`coefficient` has 2 elements"],
    );
    Ok(())
}

fn check_sparse<T: Float>(rig: &Rig, lengths: &[usize], what: &str) -> Outcome {
    let (rows, columns) = (lengths.len(), 97);
    let ends = lengths.iter().scan(0, |end, &len| Some(*end + len as u32).inspect(|&next| *end = next));
    let offsets: Vec<u32> = std::iter::once(0).chain(ends).collect();
    let indices = rig.random(offsets[rows] as usize, |rng| rng.u32(..columns as u32));
    let (values, x, b) = (noise::<T>(rig, indices.len()), noise::<T>(rig, columns), noise::<T>(rig, rows));
    let a = Csr::new(&rig.device, rows, columns, &offsets, &indices, &values)?;
    let (on_x, mut on_b) = (rig.guarded(&x)?, rig.guarded(&b)?);
    let exact = |alpha: f64, beta: f64| -> Vec<_> {
        let term = |i: u32| alpha * values[i as usize].into() * x[indices[i as usize] as usize].into();
        (0..rows)
            .map(|row| exact_sum((offsets[row]..offsets[row + 1]).map(term).chain([beta * b[row].into()])))
            .collect()
    };
    assert_sums(&repeatable!(rig, rows, |device| device.spmv(&a, on_x.input())), &exact(1.0, 0.0), what);
    assert_sums(
        &computed!(rig, rows, rig.device.residual(&a, on_x.input(), on_b.input())),
        &exact(-1.0, 1.0),
        what,
    );
    rig.device.spmv(&a, on_x.input()).alpha(T::of_f64(2.0)).beta(T::of_f64(0.25)).run_into(on_b.output())?;
    assert_sums(&on_b.read()?, &exact(2.0, 0.25), what);
    Ok(())
}

fn sparse<T: Float>(rig: &Rig) -> Outcome {
    check_sparse::<T>(rig, &[], "no rows")?;
    check_sparse::<T>(rig, &[0; 2500], "no entries")?;
    check_sparse::<T>(rig, &[5; 700], "even rows")?;
    for longest in [1, 9, 27, 256] {
        let lengths = rig.random(70, |rng| if rng.bool() { longest } else { rng.usize(..=longest) });
        check_sparse::<T>(rig, &lengths, &format!("rows of up to {longest}"))?;
    }
    check_sparse::<T>(rig, &[1023, 1023, 1024, 1022, 0, 2048, 1], "rows that end with a tile")?;
    let mostly_empty = rig.random(3000, |rng| if rng.u8(..) < 8 { rng.usize(..60) } else { 0 });
    check_sparse::<T>(rig, &mostly_empty, "mostly empty rows")?;
    let mut skewed =
        rig.random(if rig.small { 500 } else { 9000 }, |rng| (2.0 / rng.f64().max(1e-3)) as usize);
    skewed[123] = skewed.iter().sum();
    check_sparse::<T>(rig, &skewed, "one row with half the entries")
}

fn one_very_long_row<T: Float>(rig: &Rig) -> Outcome {
    check_sparse::<T>(rig, &[3, 2_200_000, 0, 7], "a row across thousands of tiles")
}

fn bad_matrices_are_refused<T: Float>(rig: &Rig) -> Outcome {
    let (device, values) = (&rig.device, of::<T>(&[1.0, 2.0, 3.0]));
    let csr = |offsets: &[u32], indices: &[u32]| Csr::new(device, 3, 4, offsets, indices, &values);
    assert_refused(csr(&[0, 2, 1, 3], &[0, 1, 2]), &["row 1", "2 to 1"]);
    assert_refused(csr(&[0, 1, 9, 3], &[0, 1, 2]), &["row 1", "1 to 9"]);
    assert_refused(csr(&[1, 1, 2, 3], &[0, 1, 2]), &["row 0"]);
    assert_refused(csr(&[0, 1, 2, 2], &[0, 1, 2]), &["row 2", "3 entries"]);
    assert_refused(csr(&[0, 1, 2, 3], &[0, 1, 4]), &["row 2", "column 4"]);
    assert_refused(csr(&[0, 1, 2, 3], &[0, 1]), &["`indices` has 2 elements, expected 3"]);
    assert_refused(csr(&[0, 3], &[0, 1, 2]), &["`offsets` has 2 elements, expected 4"]);
    assert_refused(
        Csr::from_triplets(device, 2, 2, [(0, 0, values[0]), (2, 0, values[0])]),
        &["triplet 1", "row 2"],
    );

    let (data, mut y) = (device.upload(&values)?, device.upload(&values)?);
    assert_refused(Dense::new(&data, 2, 2), &["3 elements, expected 4"]);
    assert_refused(Dense::with_leading_dimension(&data, 1, 3, 2), &["leading dimension 2"]);
    assert_refused(
        device.gemv(Dense::new(&data, 3, 1)?, &data).run_into(&mut y),
        &["gemv", "`x` has 3 elements, expected 1"],
    );
    assert_eq!(y.to_vec()?, values);
    Ok(())
}
