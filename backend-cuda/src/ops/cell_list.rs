//! Cell lists.

use onchip_core::ops::CellList;
use onchip_core::{DType, Result, Schedule};

use super::kernel::Kernel;
use super::radix::{Pairs, Radix};
use super::tuning::{self, THREADS};

const FILES: &[&str] = &[include_str!("cell_list.cu")];

pub(super) fn cell_list<'a>(operation: CellList<'a>, schedule: &mut Schedule<'a>) -> Result<()> {
    let CellList { cells, cell_count, offsets, order } = operation;
    let items = operation.items();
    if items == 0 {
        return operation.portable(schedule);
    }
    schedule.describe("a stable radix sort of the items by cell, then a search for each cell's start");
    let sorted = Pairs { elements: schedule.temporary(cells.bytes()), indices: order };
    let radix = Radix::new(schedule, DType::U32, (items, items), Some(cell_count as u32), true);
    radix.sort(schedule, cells, sorted, true)?;
    let lanes = tuning::search_lanes(schedule.limits(), cell_count + 1);
    let kernel = Kernel::new("find_offsets", FILES, DType::U32, THREADS)
        .define("LANES", lanes)
        .regions([offsets, sorted.elements]);
    // SAFETY: the checks gave `offsets` one more than the cells, and bounded both counts to 32 bits.
    unsafe {
        kernel
            .value(items as u32)
            .value(cell_count as u32)
            .launch(schedule, (cell_count + 1).div_ceil(THREADS / lanes))
    }
}
