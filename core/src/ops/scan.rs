//! Prefix sums.

use super::shader::{Shader, THREADS, narrow};
use crate::{DType, Region, Result, Schedule};

static SCAN: &str = include_str!("scan.wgsl");

const TILE: u64 = 8 * THREADS;

/// The sum of the elements before each, or up to and including it. Integers wrap.
#[derive(Debug, Clone, Copy)]
pub struct Scan<'a> {
    /// The type of the input and of the sums.
    pub dtype: DType,
    /// Whether each sum includes its own element.
    pub inclusive: bool,
    /// The elements.
    pub input: Region<'a>,
    /// The sums.
    pub output: Region<'a>,
}

impl<'a> Scan<'a> {
    /// The number of elements.
    pub fn count(&self) -> u64 {
        self.input.count(self.dtype.bytes())
    }

    pub(super) fn validate(&self, schedule: &Schedule<'a>) -> Result<()> {
        schedule.check_dtype(self.dtype)?;
        schedule.check_len("output", self.output, self.dtype.bytes(), self.count())
    }

    /// Appends the portable body. No group waits for another, which WGSL could not promise to end.
    pub fn portable(self, schedule: &mut Schedule<'a>) -> Result<()> {
        schedule
            .describe("the totals of the tiles are scanned first; then each group scans its tile in scratch");
        let count = narrow(schedule, self.count())?;
        let tiles = self.count().div_ceil(TILE);
        let shader = |entry| {
            Shader::new(self.dtype, entry, &[SCAN])
                .sizes("work", [count, self.inclusive.into()])
                .bind("input", self.input)
        };
        let mut before_tile = Region::NONE;
        if tiles > 1 {
            let totals = schedule.temporary(tiles * self.dtype.bytes());
            before_tile = schedule.temporary(totals.bytes());
            shader("total_tiles").bind("output", totals).launch(schedule, tiles)?;
            Self { inclusive: false, input: totals, output: before_tile, ..self }.portable(schedule)?;
        }
        shader("scan_tiles")
            .bind("before_tile", before_tile)
            .bind("output", self.output)
            .launch(schedule, tiles)
    }
}
