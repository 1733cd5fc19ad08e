use onchip_core::ops::Table;

use super::*;

const CARDS: [Limits; 4] = [Limits::T4, Limits::A100, Limits::RTX_4090, Limits::H100];

/// Sizes around each power of two, up to `most`.
fn sizes(most: u64) -> impl Iterator<Item = u64> + Clone {
    (1..40).flat_map(|bits| [(1 << bits) - 1, 1 << bits, (1 << bits) + 1]).filter(move |&size| size <= most)
}

/// Rows and columns of matrices that fit in the largest cards.
fn shapes() -> impl Iterator<Item = (u64, u64)> {
    sizes(1 << 34).flat_map(|rows| sizes((1 << 34) / rows).map(move |columns| (rows, columns)))
}

#[test]
fn teams_are_what_the_kernels_assume() {
    for (limits, (rows, columns)) in
        CARDS.iter().flat_map(|limits| shapes().map(move |shape| (limits, shape)))
    {
        let packed = |arrays, bytes| reduce(limits, rows, columns, arrays, bytes);
        for teams in
            [packed(1, None), packed(1, Some(4)), packed(2, Some(8)), gemv(limits, rows, 4 * columns)]
        {
            let (lanes, groups) = (u64::from(teams.lanes), u64::from(teams.groups));
            assert!(
                lanes == THREADS || (lanes.is_power_of_two() && lanes <= WARP && groups == 1),
                "{teams:?}"
            );
            assert!(groups == 1 || teams.jobs * 4 <= Schedule::TICKET_BYTES, "{teams:?}");
            assert!(teams.grid() * THREADS >= teams.jobs * lanes * groups, "{teams:?}");
            assert!(teams.grid() <= i32::MAX as u64, "{teams:?}");
            assert!(lanes * groups * 4 * REDUCE_LOADS <= u32::MAX.into(), "{teams:?}");
        }
    }
}

#[test]
fn large_matrices_fill_the_device_whatever_their_shape() {
    for (limits, rows) in CARDS.iter().flat_map(|limits| sizes(1 << 28).map(move |rows| (limits, rows))) {
        let columns = (1 << 28) / rows;
        let resident = multiprocessors(limits) * u64::from(limits.resident_groups(THREADS as u32, 0));
        for teams in [reduce(limits, rows, columns, 1, Some(4)), gemv(limits, rows, 4 * columns)] {
            assert!(teams.grid() >= 2 * resident, "{rows} x {columns}: {teams:?}");
        }
    }
}

#[test]
fn chains_of_additions_stay_short() {
    for (limits, len) in CARDS.iter().flat_map(|limits| sizes(1 << 34).map(move |len| (limits, len))) {
        let teams = reduce(limits, 1, len, 1, Some(8));
        let turns = len / (2 * REDUCE_LOADS * u64::from(teams.lanes) * u64::from(teams.groups));
        let merges = u64::from(teams.groups) / THREADS + 32;
        assert!((turns + merges) as f64 * f64::EPSILON / 2.0 < 1e-13, "{len}: {teams:?}");
    }
}

#[test]
fn lookups_keep_a_thousand_threads_on_each_multiprocessor() {
    for limits in &CARDS {
        for bytes in sizes(limits.on_chip_bytes) {
            let grid = lookups(limits, 1 << 28, 8, bytes);
            let resident = u64::from(limits.resident_groups(grid.threads as u32, bytes));
            assert!(resident * grid.threads >= MOST_THREADS, "{bytes}: {grid:?}");
            assert!(grid.groups.is_multiple_of(multiprocessors(limits)), "{bytes}: {grid:?}");
            assert!(repays_staging(1 << 28, bytes / 4, grid), "{bytes}: {grid:?}");
        }
        assert_eq!([0, 1].map(|count| lookups(limits, count, 8, 4000).groups), [0, 1]);
    }
}

#[test]
fn only_crowded_knots_fill_the_chip() {
    for room in CARDS.iter().map(|limits| limits.on_chip_bytes) {
        let windowed = |knot: fn(f32) -> f32| {
            [room / 2, room, room + 4].map(|bytes| {
                let knots: Vec<f32> = (0..bytes / 4).map(|i| knot(i as f32)).collect();
                let (axis, _) = Table::check_knots(&knots, knots.len(), None).unwrap();
                prefers_windows(room, bytes, &axis)
            })
        };
        assert_eq!(windowed(|i| i + 9.0 * (i / 10.0).sin()), [false, true, true]);
        assert_eq!(windowed(|i| i * i), [false, false, true]);
    }
}

#[test]
fn all_slices_of_a_histogram_run_at_once() {
    for (limits, slices) in CARDS.iter().flat_map(|limits| (1..=8).map(move |slices| (limits, slices))) {
        let groups = histogram_groups(limits, 1 << 30, slices);
        assert!(groups.is_multiple_of(slices) && (1..=multiprocessors(limits)).contains(&groups));
    }
}

#[test]
fn sorting_groups_hold_their_runs() {
    for (limits, bytes) in CARDS.iter().flat_map(|limits| [(limits, 4), (limits, 8)]) {
        for columns in sizes(1 << 28) {
            let Some(runs) = sort_runs(limits.on_chip_bytes, columns, bytes) else {
                assert!(columns > 1 << 17, "{columns}");
                continue;
            };
            assert!(runs.threads.is_multiple_of(WARP) && runs.items <= SORT_ITEMS, "{runs:?}");
            assert!(runs.len << runs.merges >= columns, "{columns}: {runs:?}");
            // The kernel keeps an index in 14 bits.
            assert!((runs.len..=1 << 14).contains(&(runs.threads * runs.items)), "{runs:?}");
        }
    }
}
