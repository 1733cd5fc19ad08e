use onchip::Float;
use onchip::ops::{Rings, Table};

use super::{Case, NAN, epsilon, exact_sum, marked, noise, of, sum_tolerance, widened};
use crate::compare::{assert_close, assert_refused, assert_same};
use crate::rig::{Outcome, Rig};

pub fn cases() -> Vec<Vec<Case>> {
    vec![
        marked(typed!(pixels_past_radius_256: f32), Case::heavy),
        typed!(any_centre_and_pixel_size: f32 f64),
        typed!(masked_weighted_means: f32 f64),
        typed!(the_mean_recovers_the_table: f32),
    ]
}

/// The table `v[i] = i`, so that each pixel holds its radius.
fn ramp<T: Float>(rig: &Rig, entries: usize) -> onchip::Result<Table<T>> {
    let values: Vec<T> = (0..entries).map(|i| T::of_f64(i as f64)).collect();
    Table::even(&rig.device, T::of_f64(0.0), T::of_f64(1.0), &values)
}

fn pixels_past_radius_256<T: Float>(rig: &Rig) -> Outcome {
    let table = ramp::<T>(rig, 1000)?;
    let image = widened(&computed!(rig, 500 * 500, rig.device.radial(&table, 500, 500).center(0.0, 0.0)));
    let found = [(160, 199), (161, 200), (499, 499)].map(|(row, column)| image[row * 500 + column]);
    assert_close(&found, &[255.345, 256.751, 705.693], |_| 1e-3, "pixels");
    Ok(())
}

fn any_centre_and_pixel_size<T: Float>(rig: &Rig) -> Outcome {
    let table = ramp::<T>(rig, 100)?;
    let images = [
        (1, 1, 0.0, 0.0, 1.0),
        (37, 50, 17.25, 3.6, 2.5),
        (1030, 3, -20.5, 7.0, 0.09),
        (3, 401, 1.0, 400.1, 1.0),
        (132, 67, 40.0, 3.5, 0.7),
        (0, 9, 0.0, 0.0, 1.0),
    ];
    for (width, height, x, y, size) in rig.sizes(&images, &[(512, 130, 300.3, 64.0, 0.4)]) {
        let radius = |i: usize| ((i % width) as f64 - x).hypot((i / width) as f64 - y) * size;
        let expected: Vec<f64> = (0..width * height).map(|i| radius(i).min(99.0)).collect();
        let image = repeatable!(rig, width * height, |device| device
            .radial(&table, width, height)
            .center(x, y)
            .pixel_size(size));
        // A fresh buffer is aligned, which lets kernels write several pixels at once.
        let aligned =
            rig.device.radial(&table, width, height).center(x, y).pixel_size(size).run()?.to_vec()?;
        for image in [image, aligned] {
            let tolerance = |i: usize| 8.0 * epsilon::<T>() * expected[i].max(1.0);
            assert_close(&widened(&image), &expected, tolerance, &format!("{width} x {height}"));
        }
    }
    // The middle is the default centre, and a pixel exactly at the last knot is not outside.
    let short = ramp::<T>(rig, 6)?;
    let image = widened(&computed!(rig, 81, rig.device.radial(&short, 9, 9).outside(T::of_f64(-1.0))));
    assert_eq!([image[4 * 9 + 4], image[1], image[0]], [0.0, 5.0, -1.0]);
    assert_refused(rig.device.radial(&short, 9, 9).center(NAN, 0.0).run(), &["centre"]);
    assert_refused(rig.device.radial(&short, 9, 9).pixel_size(0.0).run(), &["pixel size"]);
    assert_refused(rig.device.radial(&short, usize::MAX, 2).run(), &["past the limit"]);
    Ok(())
}

fn masked_weighted_means<T: Float>(rig: &Rig) -> Outcome {
    for (width, height, x, y, ring_width) in
        rig.sizes(&[(61, 47, 30.0, 20.0, 1.0), (90, 40, -8.5, 3.25, 35.5)], &[(300, 200, 0.0, 0.0, 5.0)])
    {
        let len = width * height;
        let mask = rig.random(len, |rng| rng.u8(..) < 30);
        let mut image = noise::<T>(rig, len);
        image.iter_mut().step_by(11).for_each(|pixel| *pixel = T::of_f64(NAN));
        let weights = rig.random(len, |rng| T::of_f64(f64::from(rng.u8(..5)) / 4.0));
        let count = (400.0 / ring_width) as usize;
        let rings = Rings::over(width, height)
            .center(x, y)
            .ring_width(ring_width)
            .count(count)
            .mask(&mask)
            .build(&rig.device)?;
        let (on_image, on_weights) = (rig.guarded(&image)?, rig.guarded(&weights)?);

        for weighted in [false, true] {
            let (image, weights) =
                (widened(&image), if weighted { widened(&weights) } else { vec![1.0; len] });
            let mut members = vec![Vec::new(); count];
            for i in (0..len).filter(|&i| !mask[i] && !image[i].is_nan() && weights[i] != 0.0) {
                members[(((i % width) as f64 - x).hypot((i / width) as f64 - y) / ring_width) as usize]
                    .push(i);
            }
            let mean = |ring: &Vec<usize>| {
                exact_sum(ring.iter().map(|&i| weights[i] * image[i])).0
                    / exact_sum(ring.iter().map(|&i| weights[i])).0
            };

            let call = rig.device.radial_mean(&rings, on_image.input());
            let call = if weighted { call.weights(on_weights.input()) } else { call };
            let (mut means, mut counts) = (rig.poisoned::<T>(count)?, rig.poisoned(count)?);
            rig.assert_placed(&call.plan()?);
            call.run_into(means.output(), counts.output())?;
            assert_same(
                &counts.read()?,
                &members.iter().map(|ring| ring.len() as u32).collect::<Vec<_>>(),
                "counts",
            );
            assert_close(
                &widened(&means.read()?),
                &members.iter().map(mean).collect::<Vec<_>>(),
                |_| sum_tolerance::<T>(),
                "means",
            );
        }
        assert_refused(rig.device.radial_mean(&rings, on_image.input().slice(1..)?).run(), &["`image`"]);
    }
    Ok(())
}

fn the_mean_recovers_the_table<T: Float>(rig: &Rig) -> Outcome {
    let profile = |radius: f64| (radius / 20.0).cos();
    let values: Vec<f64> = (0..64).map(|i| profile(i.into())).collect();
    let table = Table::<T>::even(&rig.device, T::of_f64(0.0), T::of_f64(1.0), &of(&values))?;
    let image = rig.device.radial(&table, 80, 80).run()?;
    let rings = Rings::over(80, 80).build(&rig.device)?;
    assert_eq!(rings.count(), 56);
    let means = rig.device.radial_mean(&rings, &image).run()?.means.to_vec()?;
    // The profile changes by at most 1/20 over a ring, so by half of that from the ring's middle.
    let expected: Vec<f64> = (0..56).map(|ring| profile(f64::from(ring) + 0.5)).collect();
    assert_close(&widened(&means), &expected, |_| 0.025, "profile");
    Ok(())
}
