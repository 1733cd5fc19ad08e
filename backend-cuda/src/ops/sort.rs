//! Row sorts.

use onchip_core::ops::Sort;
use onchip_core::{DType, ElementType, Region, Result, Schedule, Scratch};

use super::kernel::{Kernel, PTX, on_chip_room};
use super::radix::{MOST_DIGIT_BITS, Pairs, RANKS, Radix, digit_counts};
use super::tuning::{self, MERGE_ITEMS, MOST_THREADS, SortRuns, THREADS};

const FILES: &[&str] = &[PTX, RANKS, include_str!("sort.cu")];

pub(super) fn sort<'a>(operation: Sort<'a>, schedule: &mut Schedule<'a>) -> Result<()> {
    let Sort { dtype, input, rows, indices, output } = operation;
    let columns = operation.columns();
    if columns < tuning::LEAST_RADIX_COLUMNS {
        return operation.portable(schedule);
    }
    let runs = on_chip_room(schedule).and_then(|room| {
        tuning::sort_runs(room, columns, dtype.bytes()).ok_or("a row would make too many on-chip runs")
    });
    if let Ok(runs @ SortRuns { merges: 0, .. }) = runs {
        schedule.describe("a group sorts a whole row in scratch, one digit at a time");
        let [elements, indices] = if indices { [Region::NONE, output] } else { [output, Region::NONE] };
        return Rows { dtype, columns, input }.sort_runs(schedule, runs, Pairs { elements, indices });
    }

    // A radix pass gives each row whole tiles.
    if runs.is_err() && columns < tuning::radix_tile(schedule.limits(), dtype.bytes()).len() / 2 {
        return operation.portable(schedule);
    }
    let batch = tuning::sort_batch(rows, columns, dtype.bytes()) * columns;
    let elements = indices.then(|| schedule.temporary(batch * dtype.bytes()));
    let mut batches = (0..rows * columns).step_by(batch as usize).map(|first| {
        let part = |region: Region<'a>, bytes: u64| region.slice(first * bytes, batch * bytes);
        let sorted = match elements {
            Some(elements) => Pairs { elements, indices: part(output, 4) },
            None => Pairs { elements: part(output, dtype.bytes()), indices: Region::NONE },
        };
        (part(input, dtype.bytes()), sorted)
    });
    match runs {
        Ok(runs) => {
            schedule.describe("groups sort runs of each row in scratch, which are then merged in pairs");
            let spare = Pairs::temporary(schedule, dtype, batch, indices);
            let splits = schedule
                .temporary(4 * batch / columns * (2 * columns.div_ceil(MERGE_TILE) + (1 << runs.merges)));
            batches.try_for_each(|(input, sorted)| {
                Rows { dtype, columns, input }.merge_sort(schedule, runs, [sorted, spare], splits)
            })
        }
        Err(because) => {
            schedule.describe("a radix sort moves the rows through global memory, a tile for each group");
            let mut radix = Radix::new(schedule, dtype, (batch, columns), None, indices);
            radix.in_place = Some(because);
            batches.try_for_each(|(input, sorted)| radix.sort(schedule, input, sorted, !indices))
        }
    }
}

const MERGE_TILE: u64 = MERGE_ITEMS * THREADS;

/// Rows of elements.
#[derive(Clone, Copy)]
struct Rows<'a> {
    dtype: DType,
    columns: u64,
    input: Region<'a>,
}

impl<'a> Rows<'a> {
    /// A kernel over runs of `len` that fills those arrays of `to` that are not empty, and the number of runs.
    fn kernel(
        self,
        entry: &'static str,
        [threads, items]: [u64; 2],
        len: u64,
        to: Pairs<'a>,
    ) -> (Kernel<'a>, u64) {
        let per_row = self.columns.div_ceil(len);
        let kernel = Kernel::new(entry, FILES, self.dtype, threads)
            .define("ITEMS", items)
            .define("DIGIT_BITS", MOST_DIGIT_BITS)
            .define("WRITES_ELEMENTS", to.elements.bytes() > 0)
            .define("WRITES_INDICES", to.indices.bytes() > 0)
            .value([self.columns, len, per_row].map(|size| size as u32))
            .regions([self.input]);
        (kernel, self.input.count(self.columns * self.dtype.bytes()) * per_row)
    }

    fn sort_runs(self, schedule: &mut Schedule<'a>, runs: SortRuns, to: Pairs<'a>) -> Result<()> {
        let SortRuns { len, threads, items, .. } = runs;
        let key = ElementType::new("Bits", self.dtype.bytes(), self.dtype.bytes());
        let (kernel, groups) = self.kernel("sort_runs", [MOST_THREADS, items], len, to);
        let kernel = kernel
            .with_threads(threads)
            .scratch(digit_counts(threads, MOST_DIGIT_BITS))
            .scratch(Scratch::array("order", ElementType::U16, threads * items))
            .scratch(Scratch::array("keys", key, threads * items))
            .regions([to.elements, to.indices]);
        // SAFETY: each array of `to` that is written has a place for each element, and the scratch holds a run.
        unsafe { kernel.launch(schedule, groups) }
    }

    /// Sorts into the first of `arrays`, whose elements are only workspace if it has indices.
    fn merge_sort(
        self,
        schedule: &mut Schedule<'a>,
        runs: SortRuns,
        arrays: [Pairs<'a>; 2],
        splits: Region<'a>,
    ) -> Result<()> {
        // The two sets of arrays take turns, so that the last merge writes the result.
        let after = |merges: u32| arrays[(runs.merges - merges) as usize % 2];
        self.sort_runs(schedule, runs, after(0))?;
        for merges in 1..=runs.merges {
            let (from, mut to, len) = (after(merges - 1), after(merges), runs.len << merges);
            if merges == runs.merges && to.indices.bytes() > 0 {
                to.elements = Region::NONE;
            }
            let halves = Self { input: from.elements.slice(0, self.input.bytes()), ..self };
            let (split, merged) = halves.kernel("split_merges", [THREADS, MERGE_ITEMS], len, from);
            let tiles = merged * len.div_ceil(MERGE_TILE);
            // SAFETY: `splits` has a word for each tile of any merge.
            unsafe { split.regions([splits]).value(tiles as u32).launch(schedule, tiles.div_ceil(THREADS)) }?;

            let staged_indices = if to.indices.bytes() > 0 { MERGE_TILE } else { 0 };
            let merge = (halves.kernel("merge_runs", [THREADS, MERGE_ITEMS], len, to).0)
                .scratch(Scratch::array("elements", self.dtype, MERGE_TILE))
                .scratch(Scratch::array("sources", ElementType::U16, MERGE_TILE))
                .scratch(Scratch::array("staged_indices", DType::U32, staged_indices))
                .regions([splits, from.indices, to.elements, to.indices]);
            // SAFETY: the halves are sorted, so `splits` cut them into parts that fill each tile exactly.
            unsafe { merge.launch(schedule, tiles) }?;
        }
        Ok(())
    }
}
