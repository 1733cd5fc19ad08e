//! The items of each cell.

use super::MAX_ITEMS;
use super::radix::{Pairs, Radix};
use super::shader::{Shader, THREADS};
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
        schedule.describe("a stable radix sort of the items by cell, then a search for each cell's start");
        let sorted = Pairs { keys: schedule.temporary(4 * items), values: self.order };
        Radix::new(schedule, 1, items, cells)?.sort(schedule, self.cells, None, sorted)?;
        Shader::new(DType::U32, "find_offsets", &[CELL_LIST])
            .sizes("sizes", [items as u32, cells])
            .bind("sorted_cells", sorted.keys)
            .bind("offsets", self.offsets)
            .launch_over(schedule, self.cell_count + 1, THREADS)
    }
}
