use onchip::ops::Slots;
use onchip::{IndexType, Number};

use super::{Case, of};
use crate::compare::{assert_refused, assert_same};
use crate::rig::{Outcome, Rig};

pub fn cases() -> Vec<Vec<Case>> {
    vec![typed!(literal: i32), typed!(clipped_and_wrapped: u32), typed!(in_batches: u32)]
}

const NONE: u32 = Slots::EMPTY;

/// The number of cells, the capacity, the radius, and whether to wrap.
type Grid = (usize, usize, usize, bool);

/// The slots, the counts, and the numbers of dropped claims and of items off the grid.
fn claim<I: IndexType>(
    rig: &Rig,
    cells: &[I],
    (count, capacity, radius, wrap): Grid,
) -> Outcome<(Vec<u32>, Vec<u32>, [u64; 2])> {
    let cells = rig.guarded(cells)?;
    let call = rig.device.slots(cells.input(), count, capacity).radius(radius).wrap(wrap);
    let (mut items, mut counts, mut lost) =
        (rig.poisoned(count * capacity)?, rig.poisoned(count)?, rig.poisoned(1)?);
    rig.assert_placed(&call.plan()?);
    call.run_into(items.output(), counts.output(), lost.output())?;
    let lost = lost.read()?[0];
    Ok((items.read()?, counts.read()?, [lost.dropped, lost.off_grid]))
}

fn literal<I: IndexType + Number>(rig: &Rig) -> Outcome {
    let cells = of::<I>(&[1.0, 1.0, 3.0, 1.0]);
    let full = (vec![NONE, NONE, 0, 1, NONE, NONE, 2, NONE], vec![0, 3, 0, 1], [1, 0]);
    assert_eq!(claim(rig, &cells, (4, 2, 0, false))?, full);
    let near = [[0, 1, 3, NONE], [0, 1, 3, NONE], [0, 1, 2, 3], [2, NONE, NONE, NONE]].concat();
    assert_eq!(claim(rig, &cells, (4, 4, 1, false))?, (near, vec![3, 3, 4, 1], [0, 0]));
    let outside = (vec![1, 1], vec![1, 1], [0, 2]);
    assert_eq!(claim(rig, &of::<I>(&[-1.0, 0.0, 2.0]), (2, 1, 5, true))?, outside);
    assert_refused(
        rig.device.slots(&rig.device.upload(&cells)?, 1 << 20, 1 << 20).run(),
        &["slots", "past the limit"],
    );
    Ok(())
}

fn clipped_and_wrapped<I: IndexType + Number>(rig: &Rig) -> Outcome {
    let small = [
        (0, 3, 2, 1),
        (5, 0, 2, 1),
        (50, 1, 64, 3),
        (300, 7, 0, 1),
        (200, 7, 300, 3),
        (200, 8, 20, 3),
        (90, 9, 99, usize::MAX),
        (5000, 1300, 24, 3),
    ];
    check::<I>(rig, &rig.sizes(&small, &[(30_000, 5000, 64, 3), (9000, 40, 5000, 0), (2000, 600, 33, 40)]))
}

/// Some cells fill in the first batch, some in the second, and some never.
fn in_batches<I: IndexType + Number>(rig: &Rig) -> Outcome {
    let mut rig = Rig::new(&rig.device, rig.placing, rig.small, "batches");
    rig.device = rig.device.with_spill_limit(0);
    let outline = rig.device.slots(&rig.device.zeros::<I>(4201)?, 500, 21).plan()?;
    let batches = outline.passes().iter().filter(|pass| pass.kernel() == "claim_slots").count();
    assert!(outline.passes().is_empty() || batches == 5, "{outline}");
    check::<I>(&rig, &[(4201, 500, 21, 1)])
}

/// Each shape is the items, the cells, the capacity and the radius.
fn check<I: IndexType + Number>(rig: &Rig, shapes: &[(usize, usize, usize, usize)]) -> Outcome {
    for &(items, count, capacity, radius) in shapes {
        let cells =
            rig.random(
                items,
                |rng| if rng.u8(..) < 40 { count as u32 / 2 } else { rng.u32(..count as u32 + 2) },
            );
        for wrap in [false, true] {
            let mut claims = vec![Vec::new(); count];
            let reach = radius.min(count) as i64;
            for (item, &own) in cells.iter().enumerate().filter(|&(_, &own)| (own as usize) < count) {
                for cell in i64::from(own) - reach..=i64::from(own) + reach {
                    let cell = if wrap { cell.rem_euclid(count as i64) } else { cell };
                    let list =
                        claims.get_mut(cell as usize).filter(|list| list.last() != Some(&(item as u32)));
                    list.into_iter().for_each(|list| list.push(item as u32));
                }
            }
            let slots = |list: &Vec<u32>| {
                (0..capacity).map(|slot| list.get(slot).copied().unwrap_or(NONE)).collect::<Vec<_>>()
            };
            let dropped = claims.iter().map(|list| list.len().saturating_sub(capacity) as u64).sum();
            let off_grid = cells.iter().filter(|&&own| own as usize >= count).count() as u64;

            let what = format!("{items} items, {count} cells of {capacity}, radius {radius}, wrap {wrap}");
            let found = claim(rig, bytemuck::cast_slice::<u32, I>(&cells), (count, capacity, radius, wrap))?;
            assert_same(&found.0, &claims.iter().flat_map(slots).collect::<Vec<_>>(), &what);
            assert_same(&found.1, &claims.iter().map(|list| list.len() as u32).collect::<Vec<_>>(), &what);
            assert_eq!(found.2, [dropped, off_grid], "{what}");
        }
    }
    Ok(())
}
