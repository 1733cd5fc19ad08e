//! The paths of the tuned kernels that only particular shapes, alignments and data reach.

use std::fmt::Debug;

use bytemuck::Pod;
use onchip::ops::{Bins, Dense, Table};
use onchip::{BackendKind, Buffer, Device, Number, Outline, Policy};

use super::{Case, Scope};
use crate::compare::{assert_close, assert_same};
use crate::rig::{Guarded, Outcome, Rig};

pub fn cases() -> Vec<Case> {
    let case = |name: &str, run: fn(&Rig) -> Outcome| {
        Case::new(format!("paths::{name}"), Scope::Device, run).only(&[BackendKind::Cuda])
    };
    vec![
        case("every_team_at_every_alignment", every_team_at_every_alignment),
        case("even_tables_in_large_groups", even_tables_in_large_groups),
        case("large_tables_give_the_same_bits", large_tables_give_the_same_bits),
        case("sliced_bins_keep_their_edges", sliced_bins_keep_their_edges),
        case("narrow_counters_carry", narrow_counters_carry).heavy(),
        case("rows_around_a_groups_reach", rows_around_a_groups_reach).heavy(),
        case("many_tiles_at_once", many_tiles_at_once).needs_gpu(),
    ]
}

#[track_caller]
fn assert_method(outline: &Outline, words: &str) {
    assert!(outline.method().contains(words), "expected {words:?} in: {outline}");
}

/// Asserts that `call` gives the same bits on the device as on the oracle.
#[track_caller]
fn assert_agrees<T: Pod + Debug>(
    rig: &Rig,
    what: &str,
    call: impl Fn(&Device) -> Outcome<Buffer<T>>,
) -> Outcome {
    assert_same(&call(&rig.device)?.to_vec()?, &call(&rig.oracle)?.to_vec()?, what);
    Ok(())
}

/// Small whole numbers, whose sums are exact in any order and whose extremes tie.
fn every_team_at_every_alignment(rig: &Rig) -> Outcome {
    let shapes = [
        (70, 16, "lanes"),
        (9, 100, "lanes"),
        (3, 1027, "lanes"),
        (2, 4100, "a group"),
        (5, 16_388, "several"),
    ];
    for ((rows, columns, team), (start, other_start)) in
        shapes.into_iter().flat_map(|shape| [(0, 0), (1, 1), (3, 0)].map(|starts| (shape, starts)))
    {
        let [a, b] = [(); 2].map(|()| rig.random(rows * columns, |rng| f32::from(rng.i8(-9..=9))));
        let on = |device: &Device| -> Outcome<_> {
            Ok((Guarded::new(device, &a, start)?, Guarded::new(device, &b, other_start)?))
        };
        let what = format!("{rows} x {columns} from elements {start} and {other_start}");
        if start == 0 && columns % 4 == 0 {
            assert_method(&rig.device.sum(on(&rig.device)?.0.input()).rows(rows).plan()?, team);
        }
        assert_agrees(rig, &what, |device| Ok(device.argmax(on(device)?.0.input()).rows(rows).run()?))?;
        assert_agrees(rig, &what, |device| {
            let (a, b) = on(device)?;
            Ok(device.dot(a.input(), b.input()).rows(rows).run()?)
        })?;
        assert_agrees(rig, &what, |device| {
            let (a, b) = on(device)?;
            let matrix = Dense::with_leading_dimension(a.input(), rows, columns - 1, columns)?;
            Ok(device.residual(matrix, b.input().slice(..columns - 1)?, b.input().slice(..rows)?).run()?)
        })?;
    }
    Ok(())
}

fn even_tables_in_large_groups(rig: &Rig) -> Outcome {
    // The table fills on-chip memory, and its knots are far enough from 0 for their rounding to show.
    let entries = rig.device.info().limits.on_chip_bytes as usize / 4;
    let values = rig.random(entries, |rng| rng.f32());
    let table = |device| Table::even(device, 100.0f32, 0.001, &values);
    let (ours, oracle) = (table(&rig.device)?, table(&rig.oracle)?);
    let knots = ours.knots().to_vec()?;
    let mut queries = rig.random(9001, |rng| 99.0 + rng.f32() * (knots[entries - 1] - 98.0));
    queries.extend(knots.iter().step_by(97).flat_map(|knot| [knot.next_down(), *knot, knot.next_up()]));
    let expected = rig.oracle.interp(&oracle, &rig.oracle.upload(&queries)?).run()?.to_vec()?;

    let in_place = rig
        .device
        .with_policy(Policy::Global)
        .interp(&ours, &rig.device.upload(&queries)?)
        .run()?
        .to_vec()?;
    assert_close(&in_place, &expected, |_| 1e-6, "read in place");
    let staging = rig.device.with_policy(Policy::OnChip);
    for (from, to) in [(0, 0), (1, 1), (2, 0)] {
        let input = Guarded::new(&staging, &queries, from)?;
        let mut output = Guarded::new(&staging, &vec![f32::NAN; queries.len()], to)?;
        let interp = staging.interp(&ours, input.input());
        assert_method(&interp.plan()?, "stages");
        interp.run_into(output.output())?;
        assert_same(&output.read()?, &in_place, "staged");
    }
    Ok(())
}

fn large_tables_give_the_same_bits(rig: &Rig) -> Outcome {
    let mut values = rig.random(301, |rng| rng.f32());
    values[7] = f32::INFINITY;
    let uneven: Vec<f32> = (1..=301).map(|i| (i * i) as f32 / 1000.0).collect();
    for (table, room, method) in [
        (Table::even(&rig.device, 1.0, 0.3, &values)?, 64, "beside the next"),
        (Table::new(&rig.device, &uneven, &values)?, 64, "window"),
        (Table::new(&rig.device, &uneven, &values)?, 2000, "stages the knots"),
    ] {
        let queries = [rig.random(5000, |rng| 93.0 * rng.f32()), table.knots().to_vec()?].concat();
        let (queries, cramped) = (rig.device.upload(&queries)?, rig.device.with_on_chip_limit(room));
        assert_method(&cramped.interp(&table, &queries).plan()?, method);
        let in_place = rig.device.with_policy(Policy::Global).interp(&table, &queries).run()?.to_vec()?;
        assert_same(&cramped.interp(&table, &queries).run()?.to_vec()?, &in_place, method);
    }
    Ok(())
}

/// Compares a histogram in 64 bytes of on-chip memory, which hold 96 of the narrowest counters, with the oracle's.
fn in_narrow_counters<T: Number>(rig: &Rig, samples: &[T], count: usize, low: f64, high: f64) -> Outcome {
    assert_agrees(rig, &format!("{count} bins"), |device| {
        let (bins, samples) = (Bins::new(device, count, low..=high)?, device.upload(samples)?);
        if device.info().backend == BackendKind::Cpu {
            return Ok(device.histogram(&bins, &samples).run()?);
        }
        let cramped = device.with_on_chip_limit(64).with_policy(Policy::OnChip);
        assert_method(&cramped.histogram(&bins, &samples).plan()?, "narrow counters");
        Ok(cramped.histogram(&bins, &samples).run()?)
    })
}

fn sliced_bins_keep_their_edges(rig: &Rig) -> Outcome {
    for count in [17, 33, 127, 400] {
        let edges = (0..=count).map(|i| (0.3 + f64::from(i) * (6.8 / f64::from(count))) as f32);
        let mut samples: Vec<f32> = edges.flat_map(|edge| [edge.next_down(), edge, edge.next_up()]).collect();
        samples.extend([f32::NAN, f32::INFINITY, f32::MIN, 1e7, -1e7, 0.0]);
        samples.extend(rig.random(3000, |rng| 8.0 * rng.f32()));
        in_narrow_counters(rig, &samples, count as usize, 0.3, 7.1)?;
    }
    Ok(())
}

fn narrow_counters_carry(rig: &Rig) -> Outcome {
    // Enough for each group to wrap both halves of a word twice. No pack starts and ends in one bin, so
    // none of these is taken for a peak.
    let len = 300_000 * rig.device.info().limits.multiprocessors as usize;
    for pattern in [[2u32, 3, 2, 3], [3, 2, 3, 2], [30, 30, 30, 0], [7; 4]] {
        let samples: Vec<u32> = pattern.into_iter().cycle().take(len).collect();
        in_narrow_counters(rig, &samples, 31, 0.0, 31.0)?;
    }
    Ok(())
}

fn sorts_agree(rig: &Rig, rows: usize, columns: usize) -> Outcome {
    let values = rig.random(rows * columns, |rng| f32::from_bits(rng.u32(..) & 0xff81_0101));
    let what = format!("{rows} x {columns}");
    assert_agrees(rig, &what, |device| Ok(device.sort(&device.upload(&values)?).rows(rows).run()?))?;
    assert_agrees(rig, &what, |device| Ok(device.argsort(&device.upload(&values)?).rows(rows).run()?))
}

fn rows_around_a_groups_reach(rig: &Rig) -> Outcome {
    [64, 65, 512, 513, 4096, 4097, 16_384, 16_385]
        .into_iter()
        .try_for_each(|columns| sorts_agree(rig, 2, columns))
}

/// Look-back over tiles that run at the same time, and a sort in several batches.
fn many_tiles_at_once(rig: &Rig) -> Outcome {
    let numbers = rig.random((1 << 25) + 5, |rng| rng.u32(..));
    assert_agrees(rig, "scan", |device| Ok(device.exclusive_scan(&device.upload(&numbers)?).run()?))?;
    sorts_agree(rig, 7, 3_000_001)
}
