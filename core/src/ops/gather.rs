//! Moving elements by index.

use super::shader::{Shader, THREADS, narrow};
use crate::{DType, Error, Region, Result, Schedule};

static GATHER: &str = include_str!("gather.wgsl");

/// The arguments of a gather or a scatter.
#[derive(Debug, Clone, Copy)]
pub struct Indexed<'a> {
    /// The size of an element: a whole number of 4-byte words.
    pub element_bytes: u64,
    /// The indices, as `u32`. One that is out of range is skipped; so is a negative `i32`.
    pub indices: Region<'a>,
    /// The elements to move.
    pub input: Region<'a>,
    /// Where they go. Elements that get nothing are left as they were.
    pub output: Region<'a>,
    /// A `u32` to which the number of skipped indices is added.
    pub skipped: Option<Region<'a>>,
}

impl<'a> Indexed<'a> {
    /// Checks that `paired` has an element for each index, and that the indices can cover `indexed`.
    fn validate(
        &self,
        schedule: &Schedule<'a>,
        name: &'static str,
        paired: Region<'a>,
        indexed: Region<'a>,
    ) -> Result<()> {
        schedule.check_words(self.element_bytes)?;
        // So that a negative index is never in range.
        Error::check_limit(
            schedule.operation(),
            "elements to index",
            indexed.count(self.element_bytes),
            1 << 31,
        )?;
        narrow(schedule, paired.count(4).max(indexed.count(4)))?;
        self.skipped.map_or(Ok(()), |skipped| schedule.check_len("counter", skipped, 4, 1))?;
        schedule.check_len(name, paired, self.element_bytes, self.indices.count(4))
    }

    fn shader(&self, entry: &'static str, indexed: Region<'a>) -> Shader<'a> {
        let sizes = [self.indices.count(4), self.element_bytes / 4, indexed.count(self.element_bytes)];
        Shader::new(DType::U32, entry, &[GATHER])
            .sizes("sizes", sizes.map(|size| size as u32))
            .bind("indices", self.indices)
            .bind("input", self.input)
            .bind("output", self.output)
            .bind("skipped", self.skipped.unwrap_or(Region::NONE))
    }
}

/// `output[i] = input[indices[i]]`
#[derive(Debug, Clone, Copy)]
pub struct Gather<'a>(pub Indexed<'a>);

impl<'a> Gather<'a> {
    pub(super) fn validate(&self, schedule: &Schedule<'a>) -> Result<()> {
        self.0.validate(schedule, "output", self.0.output, self.0.input)
    }

    /// Appends the portable body.
    pub fn portable(self, schedule: &mut Schedule<'a>) -> Result<()> {
        schedule.describe("a thread for each word; no scratch");
        self.0.shader("gather", self.0.input).launch_over(schedule, self.0.output.count(4), THREADS)
    }
}

/// `output[indices[i]] = input[i]`. Among equal indices the last element wins, whole.
#[derive(Debug, Clone, Copy)]
pub struct Scatter<'a>(pub Indexed<'a>);

impl<'a> Scatter<'a> {
    pub(super) fn validate(&self, schedule: &Schedule<'a>) -> Result<()> {
        self.0.validate(schedule, "input", self.0.input, self.0.output)
    }

    /// Appends the portable body.
    pub fn portable(self, schedule: &mut Schedule<'a>) -> Result<()> {
        schedule.describe(
            "the last element for each index is found, and a thread moves each of its words; no scratch",
        );
        let Indexed { element_bytes, indices, input, output, .. } = self.0;
        let winners = schedule.temporary(4 * output.count(element_bytes));
        schedule.zero(winners);
        let shader = |entry| self.0.shader(entry, output).bind("winners", winners);
        shader("pick_winners").launch_over(schedule, indices.count(4), THREADS)?;
        shader("scatter").launch_over(schedule, input.count(4), THREADS)
    }
}
