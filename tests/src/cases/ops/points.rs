use onchip::Float;

use super::{Case, epsilon, noise, of, widened};
use crate::compare::{assert_close, assert_refused, assert_same};
use crate::rig::{Guarded, Outcome, Rig};

pub fn cases() -> Vec<Vec<Case>> {
    vec![typed!(transform: f32 f64), typed!(interleave_and_back: f32 f64)]
}

fn counts(rig: &Rig) -> Vec<usize> {
    rig.sizes(&[0, 1, 255, 257, 1025], &[512, 4096, 70_001])
}

fn random_points<T: Float>(rig: &Rig, count: usize) -> Vec<[T; 3]> {
    noise::<T>(rig, 3 * count).as_chunks().0.to_vec()
}

fn transform<T: Float>(rig: &Rig) -> Outcome {
    let identity = [0, 1, 2].map(|row| [0, 1, 2, 3].map(|column| T::of_f64(f64::from(row == column))));
    let six = of::<T>(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    let flat = rig.guarded(&six)?;
    assert_same(
        computed!(rig, 2, rig.device.transform(identity, flat.input().cast()?)).as_flattened(),
        &six,
        "identity",
    );

    for count in counts(rig) {
        let (points, entries) = (random_points::<T>(rig, count), noise::<T>(rig, 12));
        let matrix = [0, 1, 2].map(|row| [0, 1, 2, 3].map(|column| entries[4 * row + column]));
        let apply = |point: &[T; 3]| {
            matrix.map(|row| (0..3).map(|i| row[i].into() * point[i].into()).sum::<f64>() + row[3].into())
        };
        let expected: Vec<f64> = points.iter().flat_map(apply).collect();
        for start in [0, 1] {
            let mut input = Guarded::new(&rig.device, &points, start)?;
            let found = repeatable!(rig, count, |device| device.transform(matrix, input.input()));
            assert_close(
                &widened(found.as_flattened()),
                &expected,
                |_| 8.0 * epsilon::<T>(),
                &format!("{count} points"),
            );
            rig.device.transform_in_place(matrix, input.output()).run()?;
            assert_same(&input.read()?, &found, "in place");
        }
    }
    Ok(())
}

fn interleave_and_back<T: Float>(rig: &Rig) -> Outcome {
    for count in counts(rig) {
        let points = random_points::<T>(rig, count);
        let input = rig.guarded(&points)?;
        let (mut x, mut y, mut z) = (rig.poisoned(count)?, rig.poisoned(count)?, rig.poisoned(count)?);
        rig.assert_placed(&rig.device.deinterleave(input.input()).plan()?);
        rig.device.deinterleave(input.input()).run_into(x.output(), y.output(), z.output())?;
        for (axis, plane) in [&x, &y, &z].into_iter().enumerate() {
            assert_same(
                &plane.read()?,
                &points.iter().map(|point| point[axis]).collect::<Vec<_>>(),
                "component",
            );
        }
        assert_same(
            &computed!(rig, count, rig.device.interleave(x.input(), y.input(), z.input())),
            &points,
            "points",
        );
        if count > 0 {
            assert_refused(
                rig.device.interleave(x.input(), y.input(), z.input().slice(1..)?).run(),
                &["`z`"],
            );
        }
    }
    Ok(())
}
