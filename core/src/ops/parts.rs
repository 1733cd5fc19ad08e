//! A long row cut into parts that are sorted one after another, which bounds the workspace of a sort.
//!
//! A part is the elements that end up in one range of the result, so sorted parts need no merging.

use super::Scan;
use super::radix::GROUP_SUMS;
use super::shader::{Shader, THREADS, full_grid};
use crate::{Arg, DType, Region, Result, Schedule};

static PARTS: &str = include_str!("parts.wgsl");

/// No sort needs five times its input.
const MOST_PARTS: u64 = 5;
const TILE: u64 = 13 * THREADS;
const DIGIT_BITS: u32 = 8;

/// The cuts between the parts of one row.
#[derive(Debug, Clone, Copy)]
pub struct Parts<'a> {
    dtype: DType,
    input: Region<'a>,
    max_key: u32,
    /// The elements in each part but the last, which may have fewer.
    len: u64,
    cuts: Region<'a>,
    /// For each cut, the elements below its key and those equal to it, summed over the tiles.
    sums: Region<'a>,
}

impl<'a> Parts<'a> {
    /// The workspace that a sort may have: one copy of its `input` and the spill limit.
    fn allowance(schedule: &Schedule<'_>, input: Region<'_>) -> u64 {
        // An eighth of the limit is left for the scans, and for the rounding of each allocation.
        input.bytes().saturating_add(schedule.planner().spill_limit / 8 * 7)
    }

    /// How many whole rows of `input` may be sorted at once, if each needs `workspace` bytes.
    pub fn most_rows(schedule: &Schedule<'_>, input: Region<'_>, workspace: u64) -> u64 {
        (Self::allowance(schedule, input) / workspace.max(1)).max(1)
    }

    /// How many of a row's `columns` to sort at once, if `len` of them need `workspace(len)` bytes.
    pub fn most_len(
        schedule: &Schedule<'_>,
        input: Region<'_>,
        columns: u64,
        workspace: impl Fn(u64) -> u64,
    ) -> u64 {
        let allowed = Self::allowance(schedule, input);
        let cutting = |parts: u64| 16 * (parts - 1) * columns.div_ceil(TILE);
        let fits = |&parts: &u64| workspace(columns.div_ceil(parts)) + cutting(parts) <= allowed;
        columns.div_ceil((1..MOST_PARTS).find(fits).unwrap_or(MOST_PARTS))
    }

    /// Finds the cuts that make parts of `len` elements, which [`Parts::most_len`] gave and is not all of them.
    ///
    /// Integers above `max_key` sort as equal to it.
    pub fn find(
        schedule: &mut Schedule<'a>,
        dtype: DType,
        input: Region<'a>,
        max_key: Option<u32>,
        len: u64,
    ) -> Result<Self> {
        let key_bits = max_key.map_or(8 * dtype.bytes() as u32, |key| key.max(1).ilog2() + 1);
        let max_key = max_key.unwrap_or(u32::MAX);
        let mut parts = Self { dtype, input, max_key, len, cuts: Region::NONE, sums: Region::NONE };
        let (cuts, tiles) = (parts.cut_count(), parts.tiles());
        parts.cuts = schedule.temporary(2 * dtype.bytes() * (MOST_PARTS - 1));
        parts.sums = schedule.temporary(8 * cuts * tiles);
        let (digits, counts) =
            (schedule.temporary((4 * cuts) << DIGIT_BITS), schedule.temporary(8 * cuts * tiles));
        schedule.zero(parts.cuts);
        schedule.zero(digits);

        let mut known = 0;
        for shift in (0..key_bits).step_by(DIGIT_BITS as usize).rev() {
            let mask = ((1u64 << DIGIT_BITS) - 1) << shift;
            let masks = [known, mask].map(|mask| Arg::bytes(&mask.to_le_bytes()[..dtype.bytes() as usize]));
            let digit = masks.into_iter().fold(Arg::bytes(&[]), Arg::then).and(&[shift / 32, shift % 32]);
            let shader = |entry| parts.shader(entry, 0).bind("digit", digit.clone()).bind("digits", digits);
            shader("count_candidates").launch(schedule, tiles.min(4 * full_grid(schedule, THREADS, 0)))?;
            shader("narrow_cuts").launch(schedule, 1)?;
            known |= mask;
        }
        parts.shader("count_tiles", 0).bind("counts", counts).launch(schedule, tiles)?;
        schedule.add(Scan { dtype: DType::U32, inclusive: false, input: counts, output: parts.sums })?;
        Ok(parts)
    }

    /// The rank at which each part starts.
    pub fn starts(&self) -> impl Iterator<Item = u64> + use<> {
        (0..self.columns()).step_by(self.len as usize)
    }

    /// The length of the part that starts at rank `first`.
    pub fn len_from(&self, first: u64) -> u64 {
        self.len.min(self.columns() - first)
    }

    /// Copies out the elements of that part and their columns, in the order of the row. Either region may be empty.
    pub fn take(
        &self,
        schedule: &mut Schedule<'a>,
        first: u64,
        elements: Region<'a>,
        columns: Region<'a>,
    ) -> Result<()> {
        self.shader("take_part", first / self.len)
            .set("WRITES_ELEMENTS", elements.bytes() > 0)
            .set("WRITES_COLUMNS", columns.bytes() > 0)
            .bind("tile_sums", self.sums)
            .bind("part_elements", elements)
            .bind("part_columns", columns)
            .launch(schedule, self.tiles())
    }

    fn columns(&self) -> u64 {
        self.input.count(self.dtype.bytes())
    }

    fn cut_count(&self) -> u64 {
        self.columns().div_ceil(self.len) - 1
    }

    fn tiles(&self) -> u64 {
        self.columns().div_ceil(TILE)
    }

    fn shader(&self, entry: &'static str, part: u64) -> Shader<'a> {
        let row = [self.columns(), self.tiles(), self.max_key.into(), self.len, part].map(|size| size as u32);
        Shader::new(self.dtype, entry, &[GROUP_SUMS, PARTS])
            .set("CUTS", self.cut_count() as u32)
            .sizes("row", row)
            .bind("input", self.input)
            .bind("cuts", self.cuts)
    }
}
