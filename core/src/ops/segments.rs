//! The passes that sum rows of uneven length. SpMV, weighted histograms and radial means share them.

use super::shader::{Shader, THREADS, narrow};
use crate::{Region, Result, Schedule};

pub(super) static WGSL: &str = include_str!("segments.wgsl");

/// The entries and row ends that one thread takes.
const ITEMS: u64 = 8;

/// For each tile, and for the end, the number of rows that end before it.
pub(super) fn rows_before(offsets: &[u32]) -> Vec<u32> {
    let (mut before, tile) = (vec![0], ITEMS * THREADS);
    let mut line = 0;
    for (row, &end) in (0..).zip(&offsets[1..]) {
        line = u64::from(end) + u64::from(row) + 1;
        before.resize(((line - 1) / tile + 1) as usize, row);
    }
    before.resize(line.div_ceil(tile) as usize + 1, offsets.len() as u32 - 1);
    before
}

/// Rows given by the offsets of their entries.
pub(super) struct Segments<'a> {
    /// A `u32` for each row and one for the end, from 0.
    pub offsets: Region<'a>,
    pub rows: u64,
    /// What [`rows_before`] gives, if the host knew the offsets.
    pub rows_before: Option<Region<'a>>,
    /// At least the last offset, which the host need not know.
    pub most_entries: u64,
    /// At least the most entries in one row.
    pub longest_row: u64,
    /// The size of the WGSL type `Acc` in an array.
    pub accumulator_bytes: u64,
}

impl<'a> Segments<'a> {
    /// Appends the passes. `shader` makes the operation's kernel with the given entry point.
    pub fn schedule(
        self,
        schedule: &mut Schedule<'a>,
        shader: impl Fn(&'static str) -> Shader<'a>,
    ) -> Result<()> {
        if self.rows == 0 {
            return Ok(());
        }
        let tiles = u64::from(narrow(schedule, self.rows + self.most_entries)?).div_ceil(ITEMS * THREADS);
        let rows_before = self.rows_before.unwrap_or_else(|| schedule.temporary(4 * (tiles + 1)));
        let shares = schedule.temporary(2 * tiles * self.accumulator_bytes);
        let pass = |entry| {
            shader(entry)
                .sizes("line", [self.rows as u32, tiles as u32])
                .bind("offsets", self.offsets)
                .bind("rows_before", rows_before)
                .bind("shares", shares)
        };
        if self.rows_before.is_none() {
            pass("split_rows").launch_over(schedule, tiles + 1, THREADS)?;
        }
        pass("sum_tiles").launch(schedule, tiles)?;
        // The threads that finish a row which crosses tiles.
        let team = if self.longest_row <= 64 * ITEMS * THREADS { 4 } else { 32 };
        pass("join_tiles").set("TEAM", team as u32).launch_over(schedule, tiles, THREADS / team)
    }
}
