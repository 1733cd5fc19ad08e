//! Items that claim a slot in each cell within a radius of their own.

use super::cell_list::check_counts;
use super::shader::{Shader, THREADS};
use super::{CellList, Fill, MAX_ITEMS};
use crate::{DType, Error, Region, Result, Schedule};

static SLOTS: &str = include_str!("slots.wgsl");

/// An item of a batch needs under this much workspace.
const ITEM_BYTES: u64 = 20;
/// However low the spill limit is, a batch has a fifth of the items, or this many.
const AMPLE_BATCH: u64 = 1 << 22;

/// What a slot holds if no item took it.
pub const EMPTY_SLOT: u32 = u32::MAX;

/// Lists in each cell, in ascending order, the lowest items whose own cell is within `radius` of it.
///
/// An item claims a cell once, even if wrapping reaches it twice. One whose own cell is off the grid
/// claims nothing.
#[derive(Debug, Clone, Copy)]
pub struct Slots<'a> {
    /// The own cell of each item, as a `u32`.
    pub cells: Region<'a>,
    /// The number of cells.
    pub cell_count: u64,
    /// The slots in each cell.
    pub capacity: u64,
    /// How far an item reaches to each side.
    pub radius: u64,
    /// Whether the ends of the grid meet; otherwise claims off it are clipped.
    pub wrap: bool,
    /// `capacity` items for each cell, as `u32`, padded with [`EMPTY_SLOT`].
    pub slots: Region<'a>,
    /// The claims on each cell, dropped ones included, as `u32`.
    pub counts: Region<'a>,
    /// Two `u64`: the claims dropped, and the items off the grid.
    pub lost: Region<'a>,
}

impl<'a> Slots<'a> {
    /// The number of items.
    pub fn items(&self) -> u64 {
        self.cells.count(4)
    }

    /// An equivalent radius of at most `cell_count`, and a wrap under which no item reaches every cell.
    pub fn reach(&self) -> (u64, bool) {
        match self.radius.min(self.cell_count) {
            radius if self.wrap && 2 * radius + 1 >= self.cell_count => (self.cell_count, false),
            radius => (radius, self.wrap),
        }
    }

    pub(super) fn validate(&self, schedule: &Schedule<'a>) -> Result<()> {
        let slots = self.cell_count.saturating_mul(self.capacity);
        check_counts(schedule.operation(), self.items(), self.cell_count)?;
        Error::check_limit(schedule.operation(), "slots", slots.max(self.capacity), MAX_ITEMS)?;
        schedule.check_len("items", self.slots, 4, slots)?;
        schedule.check_len("counts", self.counts, 4, self.cell_count)?;
        schedule.check_len("lost", self.lost, 16, 1)
    }

    /// Appends the portable body.
    pub fn portable(self, schedule: &mut Schedule<'a>) -> Result<()> {
        // Each batch visits every cell, so it has at least as many items.
        let least = self.items().div_ceil(5).min(AMPLE_BATCH).max(self.cell_count).max(1);
        let batches = self.items().div_ceil((schedule.planner().spill_limit / ITEM_BYTES).max(least)).max(1);
        schedule.describe(if batches > 1 {
            "to bound the workspace, batches of the items are sorted by cell and take their slots in turn"
        } else {
            "items are sorted by cell; each finds its slots by counting the lower items in reach"
        });
        schedule.add(Fill::new(bytemuck::bytes_of(&EMPTY_SLOT), self.slots))?;
        schedule.zero(self.lost);
        let batch = self.items().div_ceil(batches).max(1);
        let mut starts = (0..self.items().max(1)).step_by(batch as usize);
        starts.try_for_each(|first| schedule.scope(|schedule| self.claim(schedule, first, batch)))
    }

    /// Gives slots to up to `len` items from `first`. The items before them have theirs.
    fn claim(self, schedule: &mut Schedule<'a>, first: u64, len: u64) -> Result<()> {
        let (cells, cell_count) = (self.cells.slice(4 * first, 4 * len), self.cell_count);
        let (offsets, order) = (schedule.temporary(4 * (cell_count + 1)), schedule.temporary(cells.bytes()));
        schedule.add(CellList { cells, cell_count, offsets, order })?;

        let (items, (radius, wrap)) = (cells.count(4), self.reach());
        let grid = [first, items, cell_count, self.capacity, radius, wrap.into()].map(|size| size as u32);
        let shader = |entry| {
            let shader = Shader::new(DType::U32, entry, &[SLOTS]).sizes("grid", grid);
            shader.bind("offsets", offsets).bind("counts", self.counts)
        };
        let claim = shader("claim_slots").bind("cells", cells).bind("order", order).bind("slots", self.slots);
        claim.launch_over(schedule, items, THREADS)?;
        shader("count_claims").bind("lost", self.lost).launch_over(schedule, cell_count.max(1), THREADS)
    }
}
