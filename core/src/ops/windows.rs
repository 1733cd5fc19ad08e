//! A copy of a large table in which nearly every lookup reads one sector, where a search would read many.

use super::Table;
use super::shader::THREADS;
use super::table::IN_PLACE;
use crate::{Arg, DType, Limits, Region, Result, Schedule};

pub(super) static WGSL: &str = include_str!("windows.wgsl");

/// With this many parts for each interval, few lookups miss their window even among knots placed at random.
const MOST_PARTS_PER_INTERVAL: u64 = 4;
/// Making a window costs a search, and so about as much as a lookup saves.
const LEAST_LOOKUPS_PER_PART: u64 = 4;
/// A table that needs more gets wider parts, and searches more often.
const MOST_BYTES: u64 = 128 << 20;

/// For each of some equal parts of a table's axis, the four knots from the interval that it starts in, and then
/// their four values. A value that lies beyond its part's window must be searched for.
#[derive(Debug, Clone, Copy)]
pub struct Windows<'a> {
    /// The windows.
    pub entries: Region<'a>,
    dtype: DType,
    count: u32,
    scale: f64,
}

impl<'a> Windows<'a> {
    /// Appends the pass that makes the windows of `table`, if `lookups` lookups repay it.
    pub fn make(schedule: &mut Schedule<'a>, table: &Table<'a>, lookups: u64) -> Result<Option<Self>> {
        let (dtype, intervals) = (table.axis.dtype, u64::from(table.axis.intervals));
        let count = count_parts(schedule.limits(), intervals, 8 * dtype.bytes());
        if lookups < LEAST_LOOKUPS_PER_PART * count || intervals < 3 || table.axis.scale == 0.0 {
            return Ok(None);
        }
        schedule.describe(
            "the table is copied into a window for each part of its axis, to spare lookups a search",
        );
        let entries = schedule.temporary(count * 8 * dtype.bytes());
        let windows = Self {
            entries,
            dtype,
            count: count as u32,
            scale: table.axis.scale * (count as f64 / intervals as f64),
        };
        let shader = table.kernel("make_windows", [IN_PLACE, WGSL, ""]).bind("parts", windows.parts());
        shader.bind("new_windows", entries).launch_over(schedule, count, THREADS).map(|()| Some(windows))
    }

    /// A struct of the parts in one unit of the axis, in the table's type, and their number.
    pub fn parts(&self) -> Arg<'static> {
        // An `f64` pads the struct by a word.
        Arg::number(self.dtype, self.scale).and(&[self.count, 0][..self.dtype.bytes() as usize / 4])
    }
}

/// One part for each interval, or more while their windows take a small share of L2.
fn count_parts(limits: &Limits, intervals: u64, window_bytes: u64) -> u64 {
    let cached = limits.l2_bytes / 4 / window_bytes;
    cached
        .clamp(intervals, MOST_PARTS_PER_INTERVAL * intervals)
        .min(MOST_BYTES.min(limits.binding_bytes) / window_bytes)
}
