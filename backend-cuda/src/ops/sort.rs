//! Row sorts.

use onchip_core::ops::{Parts, Sort};
use onchip_core::{DType, ElementType, Region, Result, Schedule, Scratch};

use super::kernel::{Kernel, PTX, on_chip_room};
use super::radix::{MOST_DIGIT_BITS, Pairs, RANKS, Radix, digit_counts};
use super::tuning::{self, MERGE_ITEMS, MOST_THREADS, SortRuns, THREADS};

const FILES: &[&str] = &[PTX, RANKS, include_str!("sort.cu")];

pub(super) fn sort<'a>(operation: Sort<'a>, schedule: &mut Schedule<'a>) -> Result<()> {
    let Sort { dtype, input, indices, output, .. } = operation;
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
    match runs {
        Ok(runs) => by_merges(operation, schedule, runs),
        // A radix pass gives each row whole tiles.
        Err(_) if columns < tuning::radix_tile(schedule.limits(), dtype.bytes()).len() / 2 => {
            operation.portable(schedule)
        }
        Err(because) => by_radix(operation, schedule, because),
    }
}

/// Where `output` is sorted into. If it is for indices, the elements go to `elements`.
fn destination<'a>(elements: Option<Region<'a>>, output: Region<'a>) -> Pairs<'a> {
    elements.map_or(Pairs::without_indices(output), |elements| Pairs { elements, indices: output })
}

/// The rows to sort at once, if each needs `workspace` bytes.
fn batch_rows(operation: Sort<'_>, schedule: &Schedule<'_>, workspace: u64) -> u64 {
    let rows = tuning::sort_batch(operation.rows, operation.columns(), operation.dtype.bytes());
    rows.min(Parts::most_rows(schedule, operation.input, workspace))
}

fn by_merges<'a>(operation: Sort<'a>, schedule: &mut Schedule<'a>, runs: SortRuns) -> Result<()> {
    schedule.describe("groups sort runs of each row in scratch, which are then merged in pairs");
    let (Sort { dtype, indices, .. }, columns) = (operation, operation.columns());
    let element_bytes = if indices { 2 * dtype.bytes() + 4 } else { dtype.bytes() };
    let row_splits = 2 * columns.div_ceil(MERGE_TILE) + (1 << runs.merges);
    let rows = batch_rows(operation, schedule, element_bytes * columns + 4 * row_splits);
    let elements = indices.then(|| schedule.temporary(rows * columns * dtype.bytes()));
    let spare = Pairs::temporary(schedule, dtype, rows * columns, indices);
    let splits = schedule.temporary(4 * rows * row_splits);
    operation.batches(rows).try_for_each(|Sort { input, output, .. }| {
        Rows { dtype, columns, input }.merge_sort(
            schedule,
            runs,
            [destination(elements, output), spare],
            splits,
        )
    })
}

fn by_radix<'a>(operation: Sort<'a>, schedule: &mut Schedule<'a>, because: &'static str) -> Result<()> {
    let (Sort { dtype, indices, .. }, columns) = (operation, operation.columns());
    let workspace = |len| {
        u64::from(indices) * len * dtype.bytes()
            + Radix::workspace(schedule.limits(), dtype, len, None, indices)
    };
    let len = Parts::most_len(schedule, operation.input, columns, workspace);
    let rows = batch_rows(operation, schedule, workspace(columns));
    let in_parts = len < columns;
    schedule.describe(Sort::radix_method(in_parts));
    let elements = indices.then(|| schedule.temporary(rows * len * dtype.bytes()));
    let mut radix = Radix::new(schedule, dtype, (rows * len, len), None, indices);
    radix.in_place = Some((columns, because));
    operation.batches(rows).try_for_each(|batch| {
        if !in_parts {
            let sorted = destination(elements, batch.output);
            return radix.sort(schedule, Pairs::without_indices(batch.input), sorted, !indices);
        }
        schedule.scope(|schedule| {
            let parts = Parts::find(schedule, dtype, batch.input, None, len)?;
            parts.starts().try_for_each(|first| {
                let sorted = destination(elements, batch.output_from(first, len));
                radix.sort_part(schedule, (&parts, first), sorted, !indices)
            })
        })
    })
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
