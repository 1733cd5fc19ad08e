use std::fmt::Debug;

use bytemuck::Pod;
use onchip::ops::Coefficient;
use onchip::{Float, Number};

use super::{Case, INF, NAN, assert_values, epsilon, noise, of, widened};
use crate::compare::{assert_close, assert_refused, assert_same};
use crate::rig::{Outcome, Rig};

pub fn cases() -> Vec<Vec<Case>> {
    vec![
        typed!(gather_and_scatter: f32 f64),
        typed!(bad_and_repeated_indices: i32),
        typed!(fill_and_copy: f32 f64),
        typed!(scaled_sums_products_and_quotients: f32 f64),
        typed!(zero_coefficients_read_nothing: f32 f64),
    ]
}

fn permute<E: Pod + Debug>(rig: &Rig, elements: &[E]) -> Outcome {
    let mut order: Vec<u32> = (0..elements.len() as u32).collect();
    rig.rng().shuffle(&mut order);
    let (input, indices) = (rig.guarded(elements)?, rig.guarded(&order)?);
    let gathered = computed!(rig, order.len(), rig.device.gather(input.input(), indices.input()));
    assert_same(&gathered, &order.iter().map(|&i| elements[i as usize]).collect::<Vec<_>>(), "gathered");
    let mut restored = rig.poisoned(order.len())?;
    rig.device.scatter(rig.guarded(&gathered)?.input(), indices.input(), restored.output()).run()?;
    assert_same(&restored.read()?, elements, "scattered back");
    Ok(())
}

fn gather_and_scatter<T: Number>(rig: &Rig) -> Outcome {
    for len in rig.sizes(&[0, 1, 257], &[10_001]) {
        permute(rig, &noise::<T>(rig, len))?;
        permute(rig, noise::<T>(rig, 3 * len).as_chunks::<3>().0)?;
    }
    Ok(())
}

fn bad_and_repeated_indices<T: Number>(rig: &Rig) -> Outcome {
    let element = |i: i32| [T::of_f64(i.into()); 3];
    let (input, indices) = (rig.guarded(&[1, 2, 3].map(element))?, rig.guarded(&[2, -1, 3, 0])?);
    let (mut output, mut skipped) = (rig.guarded(&[element(9); 4])?, rig.guarded(&[5])?);
    rig.device
        .gather(input.input(), indices.input())
        .count_skipped(skipped.output())
        .run_into(output.output())?;
    assert_eq!((output.read()?, skipped.read()?), ([3, 9, 9, 1].map(element).to_vec(), vec![7]));
    assert_eq!(
        rig.device.gather(input.input().slice(..0)?, indices.input()).run()?.to_vec()?,
        [element(0); 4]
    );

    let many = rig.guarded(&(0..3000).map(element).collect::<Vec<_>>())?;
    let targets = rig.guarded(&(0..3000).map(|i| [0, 2, 4, i32::MIN][i % 4]).collect::<Vec<_>>())?;
    rig.device
        .scatter(many.input(), targets.input(), output.output())
        .count_skipped(skipped.output())
        .run()?;
    assert_eq!((output.read()?, skipped.read()?), ([2996, 9, 2997, 1].map(element).to_vec(), vec![1507]));
    assert_refused(
        rig.device.scatter(many.input(), indices.input(), output.output()).run(),
        &["scatter", "3000 elements, expected 4"],
    );
    Ok(())
}

fn fill_and_copy<T: Number>(rig: &Rig) -> Outcome {
    for len in rig.sizes(&[0, 1, 2049, 16_387], &[100_000]) {
        let (mut scalars, mut triples) = (rig.poisoned(len)?, rig.poisoned(len)?);
        for value in [[1.5, -2.0, 0.0], [0.0; 3]].map(|value| value.map(T::of_f64)) {
            rig.device.fill(value[0], scalars.output()).run()?;
            rig.device.fill(value, triples.output()).run()?;
            assert_same(&scalars.read()?, &vec![value[0]; len], "scalars");
            assert_same(&triples.read()?, &vec![value; len], "triples");
        }
        let data = noise::<T>(rig, len);
        rig.device.copy(rig.guarded(&data)?.input(), scalars.output()).run()?;
        assert_same(&scalars.read()?, &data, "copy");
    }
    let (widest, mut output): ([u32; 16], _) = (std::array::from_fn(|i| i as u32), rig.poisoned(40)?);
    rig.device.fill(widest, output.output()).run()?;
    assert_same(&output.read()?, &[widest; 40], "16 words");
    assert_refused(rig.device.fill([1u32; 32], &mut rig.device.zeros(1)?).run(), &["128 bytes", "64"]);
    assert_refused(
        rig.device.copy(&rig.device.zeros::<T>(2)?, &mut rig.device.zeros(3)?).run(),
        &["3 elements, expected 2"],
    );
    Ok(())
}

fn scaled_sums_products_and_quotients<T: Float>(rig: &Rig) -> Outcome {
    let (device, scalars) = (&rig.device, rig.guarded(&of::<T>(&[3.0, -4.0]))?);
    let (three, minus_four) = (scalars.input().slice(..1)?, scalars.input().slice(1..)?);
    for len in rig.sizes(&[0, 1, 1025], &[50_001]) {
        let (x, z) = (noise::<T>(rig, len), noise::<T>(rig, len));
        let y = rig.random(len, |rng| T::of_f64(1.0 + rng.f64()));
        let (on_x, on_y) = (rig.guarded(&x)?, rig.guarded(&y)?);
        let check = |found: Vec<T>, expected: fn(f64, f64, f64) -> f64, what| {
            let expected: Vec<f64> =
                (0..len).map(|i| expected(x[i].into(), y[i].into(), z[i].into())).collect();
            assert_close(&widened(&found), &expected, |_| 16.0 * epsilon::<T>(), what);
        };
        check(computed!(rig, len, device.multiply(on_x.input(), on_y.input())), |x, y, _| x * y, "product");
        let mut output = rig.guarded(&z)?;
        device
            .divide(on_x.input(), on_y.input())
            .alpha(three)
            .beta(T::of_f64(0.5))
            .run_into(output.output())?;
        check(output.read()?, |x, y, z| 3.0 * x / y + 0.5 * z, "quotient");
        let mut output = rig.guarded(&z)?;
        device
            .axpby(
                Coefficient::ratio(three, minus_four) * T::of_f64(2.0),
                on_x.input(),
                -Coefficient::from(three),
                output.output(),
            )
            .run()?;
        check(output.read()?, |x, _, z| -1.5 * x - 3.0 * z, "axpby");
    }
    let mut y = device.zeros::<T>(2)?;
    assert_refused(
        device.axpby(scalars.input(), scalars.input(), three, &mut y).run(),
        &["`coefficient` has 2 elements"],
    );
    Ok(())
}

fn zero_coefficients_read_nothing<T: Float>(rig: &Rig) -> Outcome {
    let (zero, two) = (rig.guarded(&of::<T>(&[0.0]))?, T::of_f64(2.0));
    let (sound, spoilt) = (of::<T>(&[1.0, -3.0]), of::<T>(&[NAN, INF]));
    for nothing in
        [Coefficient::from(T::zeroed()), zero.input().into(), Coefficient::ratio(zero.input(), zero.input())]
    {
        for (alpha, x, beta, y, expected) in [
            (Coefficient::from(two), &sound, nothing, &spoilt, [2.0, -6.0]),
            (nothing, &spoilt, Coefficient::from(two), &sound, [2.0, -6.0]),
            (nothing, &spoilt, nothing, &spoilt, [0.0, 0.0]),
        ] {
            let mut y = rig.guarded(y)?;
            rig.device.axpby(alpha, rig.guarded(x)?.input(), beta, y.output()).run()?;
            assert_values(&y.read()?, &expected, "axpby");
        }
    }
    Ok(())
}
