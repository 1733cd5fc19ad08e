//! Cell lists.

use onchip_core::ops::{CellList, Parts};
use onchip_core::{DType, Region, Result, Schedule};

use super::kernel::Kernel;
use super::radix::{Pairs, Radix};
use super::tuning::{self, THREADS};

const FILES: &[&str] = &[include_str!("cell_list.cu")];

pub(super) fn cell_list<'a>(operation: CellList<'a>, schedule: &mut Schedule<'a>) -> Result<()> {
    let CellList { cells, cell_count, order, .. } = operation;
    let items = operation.items();
    if items == 0 {
        return operation.portable(schedule);
    }
    let max_key = Some(cell_count as u32);
    let len = Parts::most_len(schedule, cells, items, |len| {
        // A part needs somewhere to start from, even for a single pass.
        4 * len + Radix::workspace(schedule.limits(), DType::U32, len, max_key.filter(|_| len == items), true)
    });
    schedule.describe(CellList::method(len < items));
    let elements = schedule.temporary(4 * len);
    let mut radix = Radix::new(schedule, DType::U32, (len, len), max_key, true);
    if len == items {
        radix.sort(schedule, Pairs::without_indices(cells), Pairs { elements, indices: order }, true)?;
        return find_offsets(operation, schedule, 0, elements);
    }
    let parts = Parts::find(schedule, DType::U32, cells, max_key, len)?;
    parts.starts().try_for_each(|first| {
        let indices = order.slice(4 * first, 4 * len);
        radix.sort_part(schedule, (&parts, first), Pairs { elements, indices }, true)?;
        find_offsets(operation, schedule, first, elements.slice(0, indices.bytes()))
    })
}

fn find_offsets<'a>(
    CellList { cell_count, offsets, .. }: CellList<'a>,
    schedule: &mut Schedule<'a>,
    first: u64,
    sorted: Region<'a>,
) -> Result<()> {
    let lanes = tuning::search_lanes(schedule.limits(), cell_count + 1);
    let kernel = Kernel::new("find_offsets", FILES, DType::U32, THREADS)
        .define("LANES", lanes)
        .regions([offsets, sorted])
        .value(first as u32)
        .value(sorted.count(4) as u32)
        .value(cell_count as u32);
    // SAFETY: the checks gave `offsets` one more than the cells, and bounded the counts to 32 bits.
    unsafe { kernel.launch(schedule, (cell_count + 1).div_ceil(THREADS / lanes)) }
}
