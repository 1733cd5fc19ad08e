use onchip::ops::Table;
use onchip::{Float, Policy, Space};

use super::{Case, INF, NAN, assert_values, epsilon, marked, neighbour, noise, of, widened};
use crate::compare::{assert_close, assert_refused, assert_same};
use crate::rig::{Outcome, Rig};

pub fn cases() -> Vec<Vec<Case>> {
    vec![
        typed!(special_values: f32 f64),
        typed!(even_and_uneven_knots: f32 f64),
        typed!(crowded_knots: f32 f64),
        marked(typed!(large_tables: f32 f64), Case::heavy),
        typed!(a_table_is_staged_or_read_in_place: f32),
        typed!(bad_knots_are_refused: f32),
    ]
}

fn special_values<T: Float>(rig: &Rig) -> Outcome {
    let (device, [zero, one]) = (&rig.device, [0.0, 1.0].map(T::of_f64));
    let table = Table::even(device, zero, one, &of(&[5.0, 7.0, INF, 1.0]))?;
    let queries = rig.guarded(&of(&[0.0, 1.0, 1.5, 2.0, 3.0, 2.5, -0.0, NAN, -1.0, INF, -INF, 0.5]))?;
    let clamped = [5.0, 7.0, INF, INF, 1.0, INF, 5.0, NAN, 5.0, 1.0, 5.0, 6.0];
    assert_values(&computed!(rig, 12, device.interp(&table, queries.input())), &clamped, "clamped");
    let filled = [5.0, 7.0, INF, INF, 1.0, INF, 5.0, NAN, -9.0, -9.0, -9.0, 6.0];
    assert_values(
        &computed!(rig, 12, device.interp(&table, queries.input()).outside(T::of_f64(-9.0))),
        &filled,
        "filled",
    );
    assert!(computed!(rig, 0, device.interp(&table, queries.input().slice(..0)?)).is_empty());

    let zeros = of::<T>(&[-0.0, 1.0, -0.0, -1.0]);
    let table = Table::even(device, zero, one, &zeros)?;
    assert_same(&computed!(rig, 4, device.interp(&table, table.knots())), &zeros, "the sign of zero");

    // The difference of two entries may overflow where the value between them does not.
    let most = if size_of::<T>() == 4 { f32::MAX.into() } else { f64::MAX };
    let table = Table::even(device, zero, one, &of(&[most, -most, -INF, -INF, INF, NAN, 2.0]))?;
    let queries = rig.guarded(&of(&[0.5, 2.5, 3.5, 4.0, 5.5, 6.0]))?;
    assert_values(
        &computed!(rig, 6, device.interp(&table, queries.input())),
        &[0.0, -INF, NAN, INF, NAN, 2.0],
        "extremes",
    );
    Ok(())
}

/// Looks up random points, every knot, and the values next to knots, in both placements.
fn check<T: Float>(rig: &Rig, table: &Table<T>, what: &str) -> Outcome {
    let (knots, values) = (table.knots().to_vec()?, table.values().to_vec()?);
    let (xs, ys, last) = (widened(&knots), widened(&values), knots.len() - 1);
    let queries = rig.random(if rig.small { 4500 } else { 20_001 }, |rng| match rng.u8(..4) {
        0 => neighbour(knots[rng.usize(..=last)], rng.i32(-1..=1)),
        _ => T::of_f64(xs[0] + (rng.f64() * 1.2 - 0.1) * (xs[last] - xs[0] + 1.0)),
    });
    let exact = |&x: &f64| match xs.partition_point(|&knot| knot <= x) {
        0 => ys[0],
        i if i > last => ys[last],
        i => ys[i - 1] + (ys[i] - ys[i - 1]) / (xs[i] - xs[i - 1]) * (x - xs[i - 1]),
    };
    let expected: Vec<f64> = widened(&queries).iter().map(exact).collect();
    let input = rig.guarded(&queries)?;
    let found = repeatable!(rig, queries.len(), |device| device.interp(table, input.input()));
    assert_close(&widened(&found), &expected, |_| 16.0 * epsilon::<T>(), what);
    assert_same(&computed!(rig, knots.len(), rig.device.interp(table, table.knots())), &values, what);
    Ok(())
}

fn check_entries<T: Float>(rig: &Rig, entries: usize) -> Outcome {
    let values = noise::<T>(rig, entries);
    let even = Table::even(&rig.device, T::of_f64(-3.3), T::of_f64(0.017), &values)?;
    check(rig, &even, &format!("{entries} even knots"))?;
    let gaps = rig.random(entries, |rng| 0.5 + rng.f64().powi(8) * 9.0);
    let knots: Vec<f64> = gaps.iter().scan(-40.0, |at, gap| Some(std::mem::replace(at, *at + gap))).collect();
    check(rig, &Table::new(&rig.device, &of(&knots), &values)?, &format!("{entries} uneven knots"))
}

fn even_and_uneven_knots<T: Float>(rig: &Rig) -> Outcome {
    rig.sizes(&[1, 2, 257], &[1000]).into_iter().try_for_each(|entries| check_entries::<T>(rig, entries))
}

fn crowded_knots<T: Float>(rig: &Rig) -> Outcome {
    let rising: Vec<f64> = (0..400).map(|i| 1.1f64.powi(i)).collect();
    let falling: Vec<f64> = rising.iter().rev().map(|knot| -knot).collect();
    for (knots, end) in [(rising, "first"), (falling, "last")] {
        let table = Table::<T>::new(&rig.device, &of(&knots), &noise(rig, knots.len()))?;
        check(rig, &table, &format!("knots crowded at the {end}"))?;
    }
    Ok(())
}

fn large_tables<T: Float>(rig: &Rig) -> Outcome {
    [20_000, 56_000, 1_000_000].into_iter().try_for_each(|entries| check_entries::<T>(rig, entries))
}

fn a_table_is_staged_or_read_in_place<T: Float>(rig: &Rig) -> Outcome {
    let queries = rig.guarded(&noise::<T>(rig, 1000))?;
    let on_chip = rig.device.with_policy(Policy::OnChip);
    let too_many = on_chip.planner().on_chip_limit() as usize / size_of::<T>() + 1;
    for (entries, space) in [(50, Space::OnChip), (too_many, Space::Global)] {
        let table = Table::even(&rig.device, T::of_f64(-1.0), T::of_f64(0.5), &noise(rig, entries))?;
        let outline = on_chip.interp(&table, queries.input()).plan()?;
        let has_scratch = !outline.passes().is_empty();
        assert_eq!(outline.arrays().any(|array| array.space() == space), has_scratch, "{outline}");
        assert!(has_scratch || outline.method().contains("no scratch"), "{outline}");
        assert_eq!(outline.workspace_bytes(), 0, "a table is never spilled:\n{outline}");
    }
    Ok(())
}

fn bad_knots_are_refused<T: Float>(rig: &Rig) -> Outcome {
    let table = |knots: &[f64], len| Table::<T>::new(&rig.device, &of(knots), &of(&vec![0.0; len]));
    assert_refused(table(&[0.0, 1.0, 1.0, 2.0], 4), &["must increase", "knot 2"]);
    assert_refused(table(&[0.0, NAN], 2), &["knot 1", "finite"]);
    assert_refused(table(&[-3e38, 3e38], 2), &["overflows"]);
    assert_refused(table(&[0.0, 1.0], 3), &["2 elements, expected 3"]);
    assert_refused(table(&[], 0), &["at least one entry"]);
    Ok(())
}
