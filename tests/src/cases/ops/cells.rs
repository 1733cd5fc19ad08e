use onchip::ops::{CellGrid, CellList};
use onchip::{Device, Float, IndexType, Number};

use super::{Case, INF, NAN, is_in_parts, neighbour, of};
use crate::compare::{assert_refused, assert_same};
use crate::rig::{Outcome, Rig};

pub fn cases() -> Vec<Vec<Case>> {
    vec![
        typed!(faces_and_outliers: f32 f64),
        typed!(grids_agree_with_the_oracle: f32 f64),
        typed!(cell_lists: u32 i32),
        typed!(cell_lists_in_parts: u32),
    ]
}

const NONE: u32 = CellList::NO_CELL;

fn faces_and_outliers<T: Float>(rig: &Rig) -> Outcome {
    let mut xs =
        of::<T>(&[0.0, -0.0, 1.0, 3.5, 4.0, 4.5, -0.5, -4.0, -1.0, 4e6 + 2.5, -4e6 - 2.5, NAN, INF, -INF]);
    xs.extend(
        [(1.0, -1), (4.0, -1), (4.0, 1), (0.0, -1)].map(|(face, step)| neighbour(T::of_f64(face), step)),
    );
    let points = rig.guarded(&xs.iter().map(|&x| [x]).collect::<Vec<_>>())?;
    let clamped = [0, 0, 1, 3, 3, 3, 0, 0, 0, 3, 0, NONE, 3, 0, 0, 3, 3, 0];
    let wrapped = [0, 0, 1, 3, 0, 0, 3, 0, 3, 2, 1, NONE, NONE, NONE, 0, 3, 0, 3];
    for (periodic, expected, skipped) in [(false, clamped, 1), (true, wrapped, 3)] {
        let grid = CellGrid::<T, 1>::new(&rig.device, [0.0], [4.0], [4])?.periodic([periodic]);
        let mut counter = rig.guarded(&[10])?;
        let cells = computed!(
            rig,
            xs.len(),
            rig.device.points_to_cells(&grid, points.input()).count_skipped(counter.output())
        );
        assert_eq!((cells, counter.read()?), (expected.to_vec(), vec![10 + skipped]), "periodic {periodic}");
    }

    let cube = CellGrid::<T, 3>::new(&rig.device, [0.0; 3], [1.0; 3], [2, 3, 5])?;
    let corners = rig.guarded(
        of::<T>(&[0.9, 0.1, 0.1, 7.0, 0.1, 0.5, 0.1, 7.0, 0.9, 0.9, 0.9, NAN, 0.1, 0.1, NAN, 7.0])
            .as_chunks::<4>()
            .0,
    )?;
    assert_eq!(computed!(rig, 4, rig.device.points_to_cells(&cube, corners.input())), [1, 2, 29, NONE]);
    assert_refused(
        rig.device.points_to_cells(&cube, points.input()).run(),
        &["1 components", "3 dimensions"],
    );
    assert_refused(
        CellGrid::<T, 2>::new(&rig.device, [0.0; 2], [1.0, 0.0], [2, 2]),
        &["not finite and increasing"],
    );
    assert_refused(CellGrid::<T, 2>::new(&rig.device, [0.0; 2], [1.0; 2], [1 << 15; 2]), &["past the limit"]);
    Ok(())
}

fn check_grid<T: Float, const D: usize>(
    rig: &Rig,
    lower: [f64; D],
    upper: [f64; D],
    cells: [usize; D],
    periodic: [bool; D],
) -> Outcome {
    let points = rig.random(if rig.small { 1000 } else { 20_000 }, |rng| -> [T; D] {
        std::array::from_fn(|axis| {
            let (count, side) = (cells[axis] as i64, upper[axis] - lower[axis]);
            match rng.u8(..3) {
                0 => neighbour(
                    T::of_f64(lower[axis] + rng.i64(-count..=2 * count) as f64 * (side / count as f64)),
                    rng.i32(-1..=1),
                ),
                1 => T::of_f64(lower[axis] + (rng.f64() - 0.5) * side * 1e4),
                _ => T::of_f64(lower[axis] + rng.f64() * side),
            }
        })
    });
    let grid = |device| CellGrid::new(device, lower, upper, cells).map(|grid| grid.periodic(periodic));
    let expected =
        rig.oracle.points_to_cells(&grid(&rig.oracle)?, &rig.oracle.upload(&points)?).run()?.to_vec()?;
    let (grid, input) = (grid(&rig.device)?, rig.guarded(&points)?);
    assert_same(
        &computed!(rig, points.len(), rig.device.points_to_cells(&grid, input.input())),
        &expected,
        &format!("{cells:?}"),
    );
    assert!(expected.iter().all(|&cell| (cell as usize) < grid.count()));
    Ok(())
}

fn grids_agree_with_the_oracle<T: Float>(rig: &Rig) -> Outcome {
    check_grid::<T, 1>(rig, [1000.1], [1010.0], [777], [true])?;
    check_grid::<T, 2>(rig, [-1.0, 0.3], [1.0, 9.9], [49, 1], [false, true])?;
    check_grid::<T, 3>(rig, [-7.7, 0.0, -1e-3], [-0.1, 51.3, 1e-3], [13, 43, 10], [true, true, false])
}

fn cell_lists<I: IndexType + Number>(rig: &Rig) -> Outcome {
    let more = [(4096, 256), (40_000, 4096), (30_001, 1 << 20)];
    let sizes = rig.sizes(&[(0, 5), (9, 0), (1, 1), (4097, 255), (5000, 300), (700, 70_000)], &more);
    sizes.into_iter().try_for_each(|size| check_list::<I>(rig, &rig.device, size))
}

/// Cells that take one, two and three passes, and the fewest items that can be cut.
fn cell_lists_in_parts<I: IndexType + Number>(rig: &Rig) -> Outcome {
    let device = rig.device.with_spill_limit(0);
    for (items, count) in rig.sizes(&[(2, 3), (7001, 300)], &[(9, 0), (6656, 200), (20_003, 70_000)]) {
        let outline = device.cell_list(&device.zeros::<I>(items)?, count).plan()?;
        assert!(is_in_parts(&outline), "{outline}");
        check_list::<I>(rig, &device, (items, count))?;
    }
    Ok(())
}

fn check_list<I: IndexType + Number>(rig: &Rig, device: &Device, (items, count): (usize, usize)) -> Outcome {
    let spread = rig.random(items, |rng| if rng.u8(..) < 9 { rng.u32(..) } else { rng.u32(..=count as u32) });
    for cells in [spread, vec![count as u32 / 2; items]] {
        let mut order: Vec<u32> = (0..items as u32).collect();
        order.sort_by_key(|&item| cells[item as usize].min(count as u32));
        let offsets: Vec<u32> = (0..=count as u32)
            .map(|cell| order.partition_point(|&item| cells[item as usize] < cell) as u32)
            .collect();

        let input = rig.guarded(bytemuck::cast_slice::<u32, I>(&cells))?;
        let (mut found_offsets, mut found_order) = (rig.poisoned(count + 1)?, rig.poisoned(items)?);
        rig.assert_placed(&device.cell_list(input.input(), count).plan()?);
        device.cell_list(input.input(), count).run_into(found_offsets.output(), found_order.output())?;
        assert_same(&found_offsets.read()?, &offsets, &format!("offsets of {items} items in {count} cells"));
        assert_same(&found_order.read()?, &order, &format!("order of {items} items in {count} cells"));
    }
    Ok(())
}
