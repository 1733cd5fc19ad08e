//! The items of each cell.

use super::radix::{Pairs, Radix};
use super::shader::{Shader, THREADS};
use super::{MAX_ITEMS, Parts};
use crate::{DType, Error, Region, Result, Schedule};

static CELL_LIST: &str = include_str!("cell_list.wgsl");

/// The most cells: few enough that a cell and twice a radius add up within an `i32`.
pub(super) const MAX_CELLS: u64 = 1 << 29;

/// Sorts items by their cell, stably. Items whose cell is off the grid come last, in their order.
#[derive(Debug, Clone, Copy)]
pub struct CellList<'a> {
    /// The cell of each item, as a `u32`.
    pub cells: Region<'a>,
    /// The number of cells.
    pub cell_count: u64,
    /// A `u32` for each cell, where its items start in `order`, and one where those off the grid start.
    pub offsets: Region<'a>,
    /// The items, as `u32`.
    pub order: Region<'a>,
}

/// Refuses more items or cells than 32-bit indices cover.
pub(super) fn check_counts(operation: &'static str, items: u64, cells: u64) -> Result<()> {
    Error::check_limit(operation, "items", items, MAX_ITEMS)?;
    Error::check_limit(operation, "cells", cells, MAX_CELLS)
}

impl<'a> CellList<'a> {
    /// The number of items.
    pub fn items(&self) -> u64 {
        self.cells.count(4)
    }

    pub(super) fn validate(&self, schedule: &Schedule<'a>) -> Result<()> {
        check_counts(schedule.operation(), self.items(), self.cell_count)?;
        schedule.check_len("offsets", self.offsets, 4, self.cell_count + 1)?;
        schedule.check_len("order", self.order, 4, self.items())
    }

    /// Appends the portable body.
    pub fn portable(self, schedule: &mut Schedule<'a>) -> Result<()> {
        let (items, cells) = (self.items(), self.cell_count as u32);
        if items == 0 {
            schedule.zero(self.offsets);
            return Ok(());
        }
        let len = Parts::most_len(schedule, self.cells, items, |len| {
            // A part needs somewhere to start from, even for a single pass.
            4 * len + Radix::workspace(schedule, len, if len < items { u32::MAX } else { cells })
        });
        schedule.describe(Self::method(len < items));
        let (keys, mut radix) = (schedule.temporary(4 * len), Radix::new(schedule, 1, len, cells)?);
        if len == items {
            radix.sort(schedule, self.cells, None, Pairs { keys, values: self.order })?;
            return self.find_offsets(schedule, 0, keys);
        }
        let parts = Parts::find(schedule, DType::U32, self.cells, Some(cells), len)?;
        for first in parts.starts() {
            let values = self.order.slice(4 * first, 4 * len);
            let sorted = Pairs { keys: keys.slice(0, values.bytes()), values };
            let part = radix.entrance(schedule, sorted);
            parts.take(schedule, first, part.keys, part.values)?;
            radix.sort(schedule, part.keys.slice(0, values.bytes()), Some(part.values), sorted)?;
            self.find_offsets(schedule, first, sorted.keys)?;
        }
        Ok(())
    }

    /// How the list is made, for a plan.
    pub fn method(in_parts: bool) -> &'static str {
        if in_parts {
            "to bound the workspace, ranges of the cells are picked out and radix sorted one after another"
        } else {
            "a stable radix sort of the items by cell, then a search for each cell's start"
        }
    }

    fn find_offsets(self, schedule: &mut Schedule<'a>, first: u64, sorted_cells: Region<'a>) -> Result<()> {
        Shader::new(DType::U32, "find_offsets", &[CELL_LIST])
            .sizes("sizes", [first, sorted_cells.count(4), self.cell_count].map(|size| size as u32))
            .bind("sorted_cells", sorted_cells)
            .bind("offsets", self.offsets)
            .launch_over(schedule, self.cell_count + 1, THREADS)
    }
}
