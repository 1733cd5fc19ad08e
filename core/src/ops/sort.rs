//! Sorting each row, of any width.

use super::radix::{Pairs, Radix};
use super::shader::{Shader, THREADS, fits_on_chip};
use super::{MAX_ITEMS, Parts};
use crate::{DType, Error, Policy, Region, Result, Schedule, Scratch};

static SORT: &str = include_str!("sort.wgsl");

/// Up to this width, comparing every pair takes less time than a network.
const MAX_COUNTED_WIDTH: u64 = 48;
/// A network's work for each element grows with the width, and a radix sort's does not.
const MAX_NETWORK_WIDTH: u64 = 4096;
/// Narrow rows share a group, so that each thread has work.
const MIN_CAPACITY: u64 = 4 * THREADS;
/// Wide rows are sorted in batches of this many elements, which bounds the workspace.
const BATCH: u64 = 1 << 24;

/// Sorts each row of a packed matrix: stably, ascending, with NaN last and -0 equal to +0.
#[derive(Debug, Clone, Copy)]
pub struct Sort<'a> {
    /// The type of the input.
    pub dtype: DType,
    /// The rows, one after another.
    pub input: Region<'a>,
    /// The number of rows, which may be 0.
    pub rows: u64,
    /// Whether the output is each element's column in the input, as a `u32`, and not the element.
    pub indices: bool,
    /// The sorted rows.
    pub output: Region<'a>,
}

impl<'a> Sort<'a> {
    /// The length of each row.
    pub fn columns(&self) -> u64 {
        self.input.count(self.dtype.bytes()).checked_div(self.rows).unwrap_or(0)
    }

    fn output_bytes(&self) -> u64 {
        if self.indices { 4 } else { self.dtype.bytes() }
    }

    pub(super) fn validate(&self, schedule: &Schedule<'a>) -> Result<()> {
        let len = self.input.count(self.dtype.bytes());
        schedule.check_dtype(self.dtype)?;
        schedule.check_rows(len, self.rows)?;
        Error::check_limit(schedule.operation(), "elements", len, MAX_ITEMS)?;
        schedule.check_len("output", self.output, self.output_bytes(), len)
    }

    /// Appends the portable body.
    pub fn portable(self, schedule: &mut Schedule<'a>) -> Result<()> {
        if self.columns() == 0 {
            return Ok(());
        }
        let width = self.columns().next_power_of_two();
        let capacity = width.max(MIN_CAPACITY);
        let because = match schedule.policy() {
            _ if self.columns() <= MAX_COUNTED_WIDTH => return self.by_counting(schedule),
            // A network in spilled scratch is still the better way for narrow rows.
            _ if width <= MIN_CAPACITY => return self.by_network(schedule, width, capacity),
            Policy::Global => "the policy asks for global memory",
            _ if !fits_on_chip(schedule, &[capacity * self.dtype.bytes(), capacity * 4]) => {
                "a row does not fit on chip"
            }
            Policy::Auto if width > MAX_NETWORK_WIDTH => {
                "at this width a radix sort does less work than a network"
            }
            _ => return self.by_network(schedule, width, capacity),
        };
        self.by_radix(schedule, because)
    }

    fn shader(&self, entry: &'static str, sizes: [u32; 3]) -> Shader<'a> {
        let rows = [self.rows as u32, self.columns() as u32, sizes[0], sizes[1], sizes[2]];
        Shader::new(self.dtype, entry, &[SORT]).sizes("rows", rows).bind("input", self.input)
    }

    fn in_scratch(&self, entry: &'static str, width: u64, capacity: u64) -> Shader<'a> {
        self.shader(entry, [width.ilog2(), 0, 0])
            .set("CAPACITY", capacity as u32)
            .set("INDICES", self.indices)
            .bind(if self.indices { "indices" } else { "values" }, self.output)
    }

    fn by_counting(self, schedule: &mut Schedule<'a>) -> Result<()> {
        schedule.describe("a group stages whole rows, and each element counts those that go before it");
        let shader = self.in_scratch("count_places", self.columns(), MIN_CAPACITY);
        shader.launch_over(schedule, self.rows, MIN_CAPACITY / self.columns())
    }

    fn by_network(self, schedule: &mut Schedule<'a>, width: u64, capacity: u64) -> Result<()> {
        schedule.describe("a group sorts whole rows in scratch with a bitonic network");
        self.in_scratch("sort_rows", width, capacity).launch_over(schedule, self.rows, capacity / width)
    }

    fn by_radix(self, schedule: &mut Schedule<'a>, because: &'static str) -> Result<()> {
        let (dtype, columns) = (self.dtype, self.columns());
        let workspace =
            |len| (if self.indices { 4 } else { 8 }) * len + Radix::workspace(schedule, len, u32::MAX);
        let part_len = Parts::most_len(schedule, self.input, columns, workspace);
        let most_rows = Parts::most_rows(schedule, self.input, workspace(columns)).min(self.rows);
        let in_parts = part_len < columns;
        schedule.describe(Self::radix_method(in_parts));
        // A batch of half a binding can be bound wherever it starts.
        let batch = BATCH.min(schedule.limits().binding_bytes / 2 / dtype.bytes());
        let batch_rows = (batch / columns).clamp(1, most_rows);
        let radix = Radix::new(schedule, batch_rows, part_len, u32::MAX)?;
        let all_keys = schedule.temporary(4 * batch_rows * part_len);
        let all_order = (!self.indices).then(|| schedule.temporary(all_keys.bytes()));

        // Fills `output` from the rows of `batch`: from all their elements, or from those that the order lists.
        let sort = |schedule: &mut Schedule<'a>, batch: Self, output: Region<'a>, listed: bool| {
            let len = output.count(self.output_bytes());
            let (keys, order) = (all_keys.slice(0, 4 * len), all_order.unwrap_or(output));
            let shader = |entry, word| batch.shader(entry, [0, word, len as u32]).bind("order", order);
            for word in 0..dtype.bytes() as u32 / 4 {
                let ordered = listed || word > 0;
                shader(if ordered { "make_ordered_keys" } else { "make_keys" }, word)
                    .bind("words", keys)
                    .in_place(Scratch::array("row", dtype, columns), because)
                    .launch_over(schedule, len, THREADS)?;
                radix.sort(schedule, keys, ordered.then_some(order), Pairs { keys, values: order })?;
            }
            if self.indices {
                return Ok(());
            }
            shader("gather_rows", 0).bind("values", output).launch_over(schedule, len, THREADS)
        };
        for batch in self.batches(batch_rows) {
            if !in_parts {
                sort(schedule, batch, batch.output, false)?;
                continue;
            }
            schedule.scope(|schedule| {
                let parts = Parts::find(schedule, dtype, batch.input, None, part_len)?;
                parts.starts().try_for_each(|first| {
                    let output = batch.output_from(first, part_len);
                    parts.take(schedule, first, Region::NONE, all_order.unwrap_or(output))?;
                    sort(schedule, batch, output, true)
                })
            })?;
        }
        Ok(())
    }

    /// How a radix sort goes, for a plan.
    pub fn radix_method(in_parts: bool) -> &'static str {
        if in_parts {
            "to bound the workspace, ranges of a row's values are picked out and radix sorted one after another"
        } else {
            "a radix sort moves the rows through global memory, a tile for each group"
        }
    }

    /// The same sort, of up to `most_rows` rows at a time.
    pub fn batches(self, most_rows: u64) -> impl Iterator<Item = Self> {
        let (columns, bytes) = (self.columns(), self.dtype.bytes());
        (0..self.rows).step_by(most_rows.max(1) as usize).map(move |first| Self {
            rows: most_rows.min(self.rows - first),
            input: self.input.slice(first * columns * bytes, most_rows * columns * bytes),
            output: self.output_from(first * columns, most_rows * columns),
            ..self
        })
    }

    /// Up to `len` elements of the output, from element `first`.
    pub fn output_from(&self, first: u64, len: u64) -> Region<'a> {
        self.output.slice(first * self.output_bytes(), len * self.output_bytes())
    }
}
