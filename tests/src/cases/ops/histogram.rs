use onchip::ops::Bins;
use onchip::{DType, Float, Number, Policy};

use super::{Case, INF, NAN, assert_sums, exact_sum, marked, neighbour, noise, of};
use crate::compare::{assert_refused, assert_same};
use crate::rig::{Outcome, Rig};

pub fn cases() -> Vec<Vec<Case>> {
    vec![
        typed!(literal_floats: f32 f64),
        typed!(literal_integers: i32),
        typed!(samples_at_the_edges: f32 f64 u32 i32),
        typed!(narrow_counters_wrap_and_carry: u32),
        typed!(ranges_beyond_the_type: f32 u32 i32),
        marked(typed!(many_bins: f32 u32), Case::heavy),
        typed!(weights: f32 f64),
        marked(typed!(weights_do_not_stall: f32), Case::heavy),
        marked(typed!(weights_in_several_batches: f32), Case::needs_gpu),
        typed!(bad_bins_are_refused: f32),
    ]
}

fn counts<T: Number>(rig: &Rig, samples: &[T], count: usize, low: f64, high: f64) -> Outcome<Vec<u32>> {
    let (bins, samples) = (Bins::new(&rig.device, count, low..=high)?, rig.guarded(samples)?);
    Ok(computed!(rig, count, rig.device.histogram(&bins, samples.input())))
}

/// The bins that hold anything.
fn occupied(counts: Vec<u32>) -> Vec<usize> {
    (0..counts.len()).filter(|&bin| counts[bin] > 0).collect()
}

fn edges<T: Number>(count: usize, low: f64, high: f64) -> Vec<f64> {
    let exact = (0..count).map(|i| low + i as f64 * ((high - low) / count as f64)).chain([high]);
    exact.map(|edge| if T::DTYPE.is_float() { T::of_f64(edge).as_f64() } else { edge }).collect()
}

fn bin_of(edges: &[f64], x: f64) -> Option<usize> {
    let last = edges.len() - 1;
    (edges[0]..=edges[last]).contains(&x).then(|| edges[1..last].partition_point(|&edge| edge <= x))
}

/// Counts samples on and next to the edges, between them, outside them, and in one crowded bin.
fn check<T: Number>(rig: &Rig, len: usize, count: usize, low: f64, high: f64) -> Outcome {
    let edges = edges::<T>(count, low, high);
    let samples = rig.random(len, |rng| match rng.u8(..4) {
        0 => neighbour(T::of_f64(edges[rng.usize(..=count)]), rng.i32(-1..=1)),
        1 => T::of_f64(edges[count / 3]),
        _ => T::of_f64(low + (rng.f64() * 1.2 - 0.1) * (high - low)),
    });
    let mut expected = vec![0; count];
    samples.iter().filter_map(|&x| bin_of(&edges, x.as_f64())).for_each(|bin| expected[bin] += 1);
    assert_same(
        &counts(rig, &samples, count, low, high)?,
        &expected,
        &format!("{count} bins on {low} to {high}"),
    );
    Ok(())
}

fn literal_floats<T: Float>(rig: &Rig) -> Outcome {
    assert_eq!(counts(rig, &of::<T>(&[NAN, 0.25, INF, -INF, 2.0, 0.0]), 4, 0.0, 2.0)?, [2, 0, 0, 1]);
    assert_eq!(counts(rig, &of::<T>(&[-0.0, -NAN]), 2, 0.0, 2.0)?, [1, 0]);
    assert_eq!(counts::<T>(rig, &[], 3, 0.0, 2.0)?, [0; 3]);
    assert_eq!(occupied(counts(rig, &of::<T>(&[23.0]), 43, 0.0, 43.0)?), [23]);
    assert_eq!(occupied(counts(rig, &of::<T>(&[1.0]), 49, 0.0, 1.0)?), [48]);
    Ok(())
}

fn literal_integers<T: Number>(rig: &Rig) -> Outcome {
    assert_eq!(
        counts(rig, &of::<T>(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 9.0, 10.0]), 4, 0.0, 10.0)?,
        [3, 2, 1, 2]
    );
    assert_eq!(occupied(counts(rig, &of::<T>(&[-2e9, 0.0, 2e9 - 1.0]), 8, -2e9, 2e9)?), [0, 4, 7]);
    Ok(())
}

fn samples_at_the_edges<T: Number>(rig: &Rig) -> Outcome {
    let len = if rig.small { 5001 } else { 40_003 };
    for count in rig.sizes(&[1, 256, 1000, 4999], &[7, 4096, 12_289]) {
        check::<T>(rig, len, count, 3.0, 7000.3)?;
    }
    check::<T>(rig, len, 100, -0.7, 0.9)?;
    // So far from zero that few values of the type lie between two edges.
    check::<T>(rig, len, 300, 1e6, 1e6 + 77.0)?;
    check::<T>(rig, 100, 70_001, 0.0, 4e9)
}

/// In 64 bytes, 4-bit counters wrap many times, carry into full neighbours, and contend for two carry slots.
fn narrow_counters_wrap_and_carry<T: Number>(rig: &Rig) -> Outcome {
    let device = rig.device.with_on_chip_limit(64).with_policy(Policy::OnChip);
    for count in [20, 45, 91, 250] {
        let bins = rig.random(20_000, |rng| if rng.bool() { rng.usize(..count) } else { rng.usize(7..9) });
        let mut expected = vec![0; count];
        bins.iter().for_each(|&bin| expected[bin] += 1);
        let samples: Vec<T> = bins.iter().map(|&bin| T::of_f64(bin as f64)).collect();
        let (bins, samples) = (Bins::new(&device, count, 0.0..=count as f64)?, device.upload(&samples)?);
        assert_eq!(device.histogram(&bins, &samples).run()?.to_vec()?, expected);
    }
    Ok(())
}

fn ranges_beyond_the_type<T: Number>(rig: &Rig) -> Outcome {
    let ranges = match T::DTYPE {
        DType::F32 => vec![(-3e38, 3e38), (0.0, 1e-40), (-1e-30, 1e-30)],
        _ => vec![
            (-1e10, 1e10),
            (-5e9, -3e9),
            (5e9, 6e9),
            (0.25, 0.75),
            (0.5, 1.5),
            (2e9, 9e9),
            (-2147483648.0, 4294967295.0),
        ],
    };
    ranges.into_iter().try_for_each(|(low, high)| check::<T>(rig, 2000, 37, low, high))
}

fn many_bins<T: Number>(rig: &Rig) -> Outcome {
    let all: Vec<T> = (0..1 << 20).map(|i| T::of_f64(i.into())).collect();
    assert_same(&counts(rig, &all, 1 << 20, 0.0, f64::from(1 << 20))?, &vec![1; 1 << 20], "one in each bin");
    [50_000, 123_457, 400_000].into_iter().try_for_each(|count| check::<T>(rig, 420_001, count, 0.0, 1e6))
}

fn weights<W: Float>(rig: &Rig) -> Outcome {
    for (len, count) in rig.sizes(&[(0, 3), (5001, 1), (5001, 300)], &[(30_000, 70_000)]) {
        let (samples, weights) = (noise::<f32>(rig, len), noise::<W>(rig, len));
        let (edges, mut members) = (edges::<f32>(count, -0.5, 0.9), vec![Vec::new(); count]);
        for (&x, &weight) in samples.iter().zip(&weights) {
            bin_of(&edges, x.as_f64()).into_iter().for_each(|bin| members[bin].push(weight.into()));
        }
        let (bins, samples, weights) =
            (Bins::new(&rig.device, count, -0.5..=0.9)?, rig.guarded(&samples)?, rig.guarded(&weights)?);
        let sums =
            computed!(rig, count, rig.device.histogram(&bins, samples.input()).weights(weights.input()));
        assert_sums(&sums, &members.into_iter().map(exact_sum).collect::<Vec<_>>(), &format!("{count} bins"));
    }
    Ok(())
}

fn weights_do_not_stall<W: Float>(rig: &Rig) -> Outcome {
    // Past 2^24 an `f32` no longer grows by 1.
    let mut weights = vec![1.0; 100_001];
    weights[0] = f64::from(1 << 24);
    let (samples, weights) = (rig.device.zeros::<u32>(weights.len())?, rig.guarded(&of::<W>(&weights))?);
    let bins = Bins::new(&rig.device, 1, 0.0..=1.0)?;
    let exact = f64::from(1 << 24) + 100_000.0;
    assert_sums(
        &computed!(rig, 1, rig.device.histogram(&bins, &samples).weights(weights.input())),
        &[(exact, exact)],
        "sum",
    );
    Ok(())
}

fn weights_in_several_batches<W: Float>(rig: &Rig) -> Outcome {
    // The halves of this length are cut a different number of times. Sums of small whole numbers are exact.
    let len = (1 << 25) + 1;
    let (samples, weights) = (rig.random(len, |rng| rng.u32(..1000)), rig.random(len, |rng| rng.u8(1..4)));
    let mut expected = vec![0.0; 1000];
    samples.iter().zip(&weights).for_each(|(&bin, &weight)| expected[bin as usize] += f64::from(weight));
    let weights: Vec<W> = weights.into_iter().map(|weight| W::of_f64(weight.into())).collect();
    let (bins, samples, weights) =
        (Bins::new(&rig.device, 1000, 0.0..=1000.0)?, rig.guarded(&samples)?, rig.guarded(&weights)?);
    let call = || rig.device.histogram(&bins, samples.input()).weights(weights.input());
    assert_same(&computed!(rig, 1000, call()), &of(&expected), "sums");
    let outline = call().plan()?;
    assert!(
        rig.device.planner().policy() != Policy::Auto || outline.workspace_bytes() <= 256 << 20,
        "{outline}"
    );
    Ok(())
}

fn bad_bins_are_refused<T: Float>(rig: &Rig) -> Outcome {
    let bins = |count, low: f64, high: f64| Bins::<T>::new(&rig.device, count, low..=high);
    assert_refused(bins(0, 0.0, 1.0), &["at least one"]);
    assert_refused(bins((1 << 26) + 1, 0.0, 1.0), &["67108865", "67108864"]);
    assert_refused(bins(4, 1.0, 1.0), &["not finite and increasing"]);
    assert_refused(bins(4, 0.0, NAN), &["not finite and increasing"]);
    assert_refused(bins(100, 1e8, 1e8 + 1.0), &["must increase in f32", "edge 1"]);
    Ok(())
}
