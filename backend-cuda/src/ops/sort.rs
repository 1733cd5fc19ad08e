//! Row sorts and cell lists, which share a stable radix sort.

use onchip_core::ops::{CellList, Scan, Sort};
use onchip_core::{DType, ElementType, Region, Result, Schedule, Scratch};

use super::kernel::{Kernel, PTX, on_chip_room};
use super::tuning::{self, MOST_THREADS, PACK_BYTES, RadixTile, SORT_BATCH, SORT_ITEMS, THREADS, WARP};

const FILES: &[&str] = &[PTX, include_str!("radix.cuh"), include_str!("sort.cu")];

const MOST_DIGIT_BITS: u32 = 8;
/// Each lane of a warp needs a word of counters.
const LEAST_DIGIT_BITS: u32 = 6;

fn kernel<'a>(entry: &'static str, dtype: DType, threads: u64, items: u64, digit_bits: u32) -> Kernel<'a> {
    Kernel::new(entry, FILES, dtype, threads).define("ITEMS", items).define("DIGIT_BITS", digit_bits)
}

/// The scratch of `struct Counters`.
fn digit_counts(threads: u64, digit_bits: u32) -> Scratch {
    Scratch::array("digit_counts", ElementType::U16, threads / WARP).by(1 << digit_bits).aligned(PACK_BYTES)
}

pub(super) fn sort<'a>(operation: Sort<'a>, schedule: &mut Schedule<'a>) -> Result<()> {
    let Sort { dtype, input, rows, indices, output } = operation;
    let columns = operation.columns();
    if columns < tuning::LEAST_RADIX_COLUMNS {
        return operation.portable(schedule);
    }
    let in_scratch = on_chip_room(schedule).and_then(|_| {
        let (threads, items) = tuning::sort_group(columns).ok_or("a row is more than one group's threads can hold")?;
        let (len, key) = (threads * items, ElementType::new("Bits", dtype.bytes(), dtype.bytes()));
        let scratch = [
            digit_counts(threads, MOST_DIGIT_BITS),
            Scratch::array("order", ElementType::U16, len),
            Scratch::array("keys", key, len),
        ];
        let fits = schedule.planner().plan(&scratch).is_ok_and(|plan| !plan.spills());
        fits.then_some((threads, items, scratch)).ok_or("a row does not fit on chip")
    });
    let (threads, items, scratch) = match in_scratch {
        Ok(group) => group,
        Err(because) => return sort_wide_rows(operation, schedule, because),
    };
    schedule.describe("a group sorts a whole row in scratch, one digit at a time");
    let kernel = kernel("sort_rows", dtype, MOST_THREADS, items, MOST_DIGIT_BITS).define("INDICES", indices);
    let kernel = scratch.into_iter().fold(kernel, Kernel::scratch);
    let kernel = kernel.with_threads(threads).regions([output, input]).value(columns as u32);
    // SAFETY: the checks gave the output a place for each element, and the scratch holds a row.
    unsafe { kernel.launch(schedule, rows) }
}

fn sort_wide_rows<'a>(operation: Sort<'a>, schedule: &mut Schedule<'a>, because: &'static str) -> Result<()> {
    schedule.describe("a radix sort moves the rows through global memory, a tile for each group");
    let Sort { dtype, input, rows, indices, output } = operation;
    let columns = operation.columns();
    let batch = (SORT_BATCH / columns).clamp(1, rows) * columns;
    let mut radix = Radix::new(schedule, dtype, (batch, columns), None, indices);
    radix.in_place = Some(because);
    let elements = indices.then(|| schedule.temporary(batch * dtype.bytes()));
    (0..rows * columns).step_by(batch as usize).try_for_each(|first| {
        let part = |region: Region<'a>, bytes: u64| region.slice(first * bytes, batch * bytes);
        let sorted = match elements {
            Some(elements) => Pairs { elements, indices: part(output, 4) },
            None => Pairs { elements: part(output, dtype.bytes()), indices: Region::NONE },
        };
        radix.sort(schedule, part(input, dtype.bytes()), sorted, !indices)
    })
}

pub(super) fn cell_list<'a>(operation: CellList<'a>, schedule: &mut Schedule<'a>) -> Result<()> {
    let CellList { cells, cell_count, offsets, order } = operation;
    let items = operation.items();
    if items == 0 {
        return operation.portable(schedule);
    }
    schedule.describe("a stable radix sort of the items by cell, then a search for each cell's start");
    let sorted = Pairs { elements: schedule.temporary(cells.bytes()), indices: order };
    let radix = Radix::new(schedule, DType::U32, (items, items), Some(cell_count as u32), true);
    radix.sort(schedule, cells, sorted, true)?;
    let kernel = kernel("find_offsets", DType::U32, THREADS, SORT_ITEMS, MOST_DIGIT_BITS).regions([offsets, sorted.elements]);
    // SAFETY: the checks gave `offsets` one more than the cells, and bounded both counts to 32 bits.
    unsafe {
        kernel
            .value(items as u32)
            .value(cell_count as u32)
            .launch(schedule, (cell_count + 1).div_ceil(THREADS))
    }
}

/// Elements, and the column that each came from.
#[derive(Clone, Copy)]
struct Pairs<'a> {
    elements: Region<'a>,
    indices: Region<'a>,
}

/// A sort through global memory, and its temporaries.
struct Radix<'a> {
    dtype: DType,
    columns: u64,
    max_key: u32,
    passes: u32,
    digit_bits: u32,
    tile: RadixTile,
    with_indices: bool,
    /// Why rows are not sorted in scratch, for the plan.
    in_place: Option<&'static str>,
    spare: Pairs<'a>,
    counts: Region<'a>,
    starts: Region<'a>,
}

impl<'a> Radix<'a> {
    /// For up to `len` elements, fewer than 2^32, in rows of `columns`. Those above `max_key` sort as equal to it.
    fn new(
        schedule: &mut Schedule<'a>,
        dtype: DType,
        (len, columns): (u64, u64),
        max_key: Option<u32>,
        with_indices: bool,
    ) -> Self {
        let key_bits = max_key.map_or(8 * dtype.bytes() as u32, |key| key.max(1).ilog2() + 1);
        let passes = key_bits.div_ceil(MOST_DIGIT_BITS);
        let digit_bits = key_bits.div_ceil(passes).max(LEAST_DIGIT_BITS);
        let tile = tuning::radix_tile(schedule.limits(), dtype.bytes());
        let tiles = len / columns * columns.div_ceil(tile.len());
        let mut spare =
            |bytes, used| if used && passes > 1 { schedule.temporary(len * bytes) } else { Region::NONE };
        let spare = Pairs { elements: spare(dtype.bytes(), true), indices: spare(4, with_indices) };
        let [counts, starts] =
            [(); 2].map(|()| schedule.temporary((4 * tiles) << digit_bits));
        let max_key = max_key.unwrap_or(u32::MAX);
        Self { dtype, columns, max_key, passes, digit_bits, tile, with_indices, in_place: None, spare, counts, starts }
    }

    /// Sorts each row of `input` into `sorted`, whose elements are only workspace unless they are `wanted`.
    fn sort(
        &self,
        schedule: &mut Schedule<'a>,
        input: Region<'a>,
        sorted: Pairs<'a>,
        wanted: bool,
    ) -> Result<()> {
        let Self { dtype, columns, passes, digit_bits, tile, .. } = *self;
        let rows = [columns as u32, columns.div_ceil(tile.len()) as u32];
        let tiles = input.count(columns * dtype.bytes()) * columns.div_ceil(tile.len());
        let [counts, starts] = [self.counts, self.starts].map(|region| region.slice(0, (4 * tiles) << digit_bits));
        let mut from = Pairs { elements: input, indices: Region::NONE };
        for pass in 0..passes {
            // The two sets of arrays take turns, so that the last pass writes the result.
            let to = if (passes - pass) % 2 == 1 { sorted } else { self.spare };
            let digit = [pass * digit_bits, self.max_key];
            let over_tiles =
                |entry| kernel(entry, dtype, tile.threads, tile.items, digit_bits).value(rows).value(digit).regions([from.elements]);

            let mut count = over_tiles("count_digits").scratch(Scratch::array("tally", DType::U32, 1 << digit_bits));
            if let Some(because) = self.in_place {
                count = count.in_place(Scratch::array("row", dtype, columns), because);
            }
            // SAFETY: each tile is within `from`, and has a count for each digit.
            unsafe { count.regions([counts]).launch(schedule, tiles) }?;
            schedule.add(Scan { dtype: DType::U32, inclusive: false, input: counts, output: starts })?;

            let kernel = over_tiles("move_digits")
                .scratch(digit_counts(tile.threads, digit_bits))
                .scratch(Scratch::array("shifts", DType::U32, 1 << digit_bits))
                .scratch(Scratch::array("elements", dtype, tile.len()))
                .scratch(Scratch::array("staged_indices", DType::U32, u64::from(self.with_indices) * tile.len()))
                .define("TILES", tile.resident)
                .define("WRITES_ELEMENTS", wanted || pass + 1 < passes)
                .define("READS_INDICES", self.with_indices && pass > 0)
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
