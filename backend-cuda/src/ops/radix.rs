//! A stable radix sort through global memory, for cell lists and the widest rows.

use onchip_core::ops::{Parts, Scan};
use onchip_core::{DType, ElementType, Limits, Region, Result, Schedule, Scratch};

use super::kernel::{Kernel, PTX};
use super::tuning::{self, PACK_BYTES, RadixTile, WARP};

pub(super) const RANKS: &str = include_str!("radix.cuh");
const FILES: &[&str] = &[PTX, RANKS, include_str!("radix.cu")];

pub(super) const MOST_DIGIT_BITS: u32 = 8;
/// Each lane of a warp needs a word of counters.
const LEAST_DIGIT_BITS: u32 = 6;

/// The scratch of `struct Counters`.
pub(super) fn digit_counts(threads: u64, digit_bits: u32) -> Scratch {
    Scratch::array("digit_counts", ElementType::U16, threads / WARP).by(1 << digit_bits).aligned(PACK_BYTES)
}

/// Elements, and the column that each came from.
#[derive(Clone, Copy)]
pub(super) struct Pairs<'a> {
    pub elements: Region<'a>,
    pub indices: Region<'a>,
}

impl<'a> Pairs<'a> {
    pub fn without_indices(elements: Region<'a>) -> Self {
        Self { elements, indices: Region::NONE }
    }

    pub fn temporary(schedule: &mut Schedule<'a>, dtype: DType, len: u64, with_indices: bool) -> Self {
        let mut array = |bytes| if bytes > 0 { schedule.temporary(bytes) } else { Region::NONE };
        Self { elements: array(len * dtype.bytes()), indices: array(if with_indices { 4 * len } else { 0 }) }
    }
}

/// The passes of a sort, and the bits that each sorts by.
fn digits(dtype: DType, max_key: Option<u32>) -> (u32, u32) {
    let key_bits = max_key.map_or(8 * dtype.bytes() as u32, |key| key.max(1).ilog2() + 1);
    let passes = key_bits.div_ceil(MOST_DIGIT_BITS);
    (passes, key_bits.div_ceil(passes).max(LEAST_DIGIT_BITS))
}

/// A sort through global memory, and its temporaries.
pub(super) struct Radix<'a> {
    dtype: DType,
    columns: u64,
    max_key: u32,
    passes: u32,
    digit_bits: u32,
    tile: RadixTile,
    with_indices: bool,
    /// The width of the rows and why they are not sorted in scratch, for the plan.
    pub in_place: Option<(u64, &'static str)>,
    spare: Pairs<'a>,
    counts: Region<'a>,
    starts: Region<'a>,
}

impl<'a> Radix<'a> {
    /// The bytes of temporaries for one row.
    pub fn workspace(
        limits: &Limits,
        dtype: DType,
        columns: u64,
        max_key: Option<u32>,
        with_indices: bool,
    ) -> u64 {
        let (passes, digit_bits) = digits(dtype, max_key);
        let tiles = columns.div_ceil(tuning::radix_tile(limits, dtype.bytes()).len());
        let spare = if passes > 1 { dtype.bytes() + 4 * u64::from(with_indices) } else { 0 };
        ((8 * tiles) << digit_bits) + spare * columns
    }

    /// For up to `len` elements, fewer than 2^32, in rows of `columns`. Those above `max_key` sort as equal to it.
    pub fn new(
        schedule: &mut Schedule<'a>,
        dtype: DType,
        (len, columns): (u64, u64),
        max_key: Option<u32>,
        with_indices: bool,
    ) -> Self {
        let (passes, digit_bits) = digits(dtype, max_key);
        let tile = tuning::radix_tile(schedule.limits(), dtype.bytes());
        let tiles = len / columns * columns.div_ceil(tile.len());
        let spare = Pairs::temporary(schedule, dtype, if passes > 1 { len } else { 0 }, with_indices);
        let [counts, starts] = [(); 2].map(|()| schedule.temporary((4 * tiles) << digit_bits));
        let max_key = max_key.unwrap_or(u32::MAX);
        Self {
            dtype,
            columns,
            max_key,
            passes,
            digit_bits,
            tile,
            with_indices,
            in_place: None,
            spare,
            counts,
            starts,
        }
    }

    /// Sorts the part of a row that starts at rank `first`, as [`Radix::sort`] does.
    pub fn sort_part(
        &mut self,
        schedule: &mut Schedule<'a>,
        (parts, first): (&Parts<'a>, u64),
        sorted: Pairs<'a>,
        wanted: bool,
    ) -> Result<()> {
        if self.spare.elements.bytes() == 0 {
            self.spare = Pairs::temporary(schedule, self.dtype, self.columns, self.with_indices);
        }
        let mut part = if self.passes.is_multiple_of(2) { sorted } else { self.spare };
        part.elements = part.elements.slice(0, parts.len_from(first) * self.dtype.bytes());
        parts.take(schedule, first, part.elements, part.indices)?;
        self.sort(schedule, part, sorted, wanted)
    }

    /// Sorts each row of `from` into `sorted`, whose elements are only workspace unless they are `wanted`.
    ///
    /// A single row may be short. If `from` has no indices, each element's is its column.
    pub fn sort(
        &self,
        schedule: &mut Schedule<'a>,
        mut from: Pairs<'a>,
        sorted: Pairs<'a>,
        wanted: bool,
    ) -> Result<()> {
        let Self { dtype, passes, digit_bits, tile, .. } = *self;
        let columns = self.columns.min(from.elements.count(dtype.bytes()));
        let rows = [columns as u32, columns.div_ceil(tile.len()) as u32];
        let tiles = from.elements.count(columns * dtype.bytes()) * columns.div_ceil(tile.len());
        let [counts, starts] =
            [self.counts, self.starts].map(|region| region.slice(0, (4 * tiles) << digit_bits));
        for pass in 0..passes {
            // The two sets of arrays take turns, so that the last pass writes the result.
            let to = if (passes - pass) % 2 == 1 { sorted } else { self.spare };
            let digit = [pass * digit_bits, self.max_key];
            let over_tiles = |entry| {
                Kernel::new(entry, FILES, dtype, tile.threads)
                    .define("ITEMS", tile.items)
                    .define("DIGIT_BITS", digit_bits)
                    .value(rows)
                    .value(digit)
                    .regions([from.elements])
            };

            let mut count =
                over_tiles("count_digits").scratch(Scratch::array("tally", DType::U32, 1 << digit_bits));
            if let Some((columns, because)) = self.in_place {
                count = count.in_place(Scratch::array("row", dtype, columns), because);
            }
            // SAFETY: each tile is within `from`, and has a count for each digit.
            unsafe { count.regions([counts]).launch(schedule, tiles) }?;
            schedule.add(Scan { dtype: DType::U32, inclusive: false, input: counts, output: starts })?;

            let kernel = over_tiles("move_digits")
                .scratch(digit_counts(tile.threads, digit_bits))
                .scratch(Scratch::array("shifts", DType::U32, 1 << digit_bits))
                .scratch(Scratch::array("elements", dtype, tile.len()))
                .scratch(Scratch::array(
                    "staged_indices",
                    DType::U32,
                    u64::from(self.with_indices) * tile.len(),
                ))
                .define("TILES", tile.resident)
                .define("WRITES_ELEMENTS", wanted || pass + 1 < passes)
                .define("READS_INDICES", from.indices.bytes() > 0)
                .define("WRITES_INDICES", self.with_indices)
                .regions([starts, from.indices, to.elements, to.indices]);
            // SAFETY: `starts` are the sums of this digit's counts, so each element goes to a place of its own
            // in its row. The kernel touches only the arrays that its macros name.
            unsafe { kernel.launch(schedule, tiles) }?;
            from = to;
        }
        Ok(())
    }
}
