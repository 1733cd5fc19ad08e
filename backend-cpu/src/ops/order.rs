//! Operations that put items in order: sorts, cell lists and slots.

use std::cmp::Ordering;

use onchip_core::ops::{CellList, EMPTY_SLOT, Slots, Sort};
use onchip_core::{Number, Result};
use rayon::prelude::*;

use super::{GRAIN, Run, read, with_number, write};

impl Run for Sort<'_> {
    fn run(&self) -> Result<()> {
        with_number!(self.dtype, sort(self))
    }
}

fn nan_last<T: Number>(a: T, b: T) -> Ordering {
    a.partial_cmp(&b).unwrap_or_else(|| a.as_f64().is_nan().cmp(&b.as_f64().is_nan()))
}

fn sort<T: Number>(op: &Sort<'_>) -> Result<()> {
    let (input, columns) = (read::<T>(op.input)?, op.columns().max(1) as usize);
    if !op.indices {
        let mut output = write::<T>(op.output)?;
        output.copy_from_slice(&input);
        output.par_chunks_mut(columns).for_each(|row| row.par_sort_by(|&a, &b| nan_last(a, b)));
        return Ok(());
    }
    write::<u32>(op.output)?.par_chunks_mut(columns).zip(input.par_chunks(columns)).for_each(
        |(order, row)| {
            let mut pairs: Vec<(T, u32)> = row.iter().copied().zip(0..).collect();
            pairs.par_sort_by(|a, b| nan_last(a.0, b.0));
            order.iter_mut().zip(pairs).for_each(|(order, (_, column))| *order = column);
        },
    );
    Ok(())
}

impl Run for CellList<'_> {
    /// A counting sort.
    fn run(&self) -> Result<()> {
        let (cells, mut offsets, mut order) =
            (read::<u32>(self.cells)?, write::<u32>(self.offsets)?, write::<u32>(self.order)?);
        let bucket = |cell: u32| cell.min(self.cell_count as u32) as usize;
        offsets.fill(0);
        cells.iter().for_each(|&cell| offsets[bucket(cell)] += 1);
        // Each offset moves to its cell's end, and back to its start as the cell fills from the back.
        (1..offsets.len()).for_each(|cell| offsets[cell] += offsets[cell - 1]);
        for (item, &cell) in cells.iter().enumerate().rev() {
            offsets[bucket(cell)] -= 1;
            order[offsets[bucket(cell)] as usize] = item as u32;
        }
        Ok(())
    }
}

impl Run for Slots<'_> {
    /// Each core owns a band of cells, and lets the items claim slots there one after another.
    fn run(&self) -> Result<()> {
        let (cells, mut slots, mut counts) =
            (read::<u32>(self.cells)?, write::<u32>(self.slots)?, write::<u32>(self.counts)?);
        let (cells, capacity) = (&*cells, self.capacity as usize);
        let (grid, radius) = (self.cell_count as i64, self.radius.min(self.cell_count) as i64);
        slots.fill(EMPTY_SLOT);
        counts.fill(0);

        let band_len = counts.len().div_ceil(rayon::current_num_threads()).max(GRAIN / 16);
        let band_slots =
            slots.chunks_mut((band_len * capacity).max(1)).chain(std::iter::repeat_with(|| &mut [][..]));
        let bands: Vec<_> = counts.chunks_mut(band_len).zip(band_slots).collect();
        bands.into_par_iter().enumerate().for_each(|(band, (counts, slots))| {
            let first = (band * band_len) as i64;
            for (item, own) in
                cells.iter().map(|&own| i64::from(own)).enumerate().filter(|&(_, own)| own < grid)
            {
                let (low, high) = (own - radius, own + radius);
                // A wrapping item reaches no cell twice.
                let (high, turns) =
                    if self.wrap { (high.min(low + grid - 1), -1..=1) } else { (high, 0..=0) };
                for shift in turns.map(|turn| turn * grid - first) {
                    for cell in (low + shift).max(0)..(high + shift + 1).min(counts.len() as i64) {
                        let count = &mut counts[cell as usize];
                        if (*count as usize) < capacity {
                            slots[cell as usize * capacity + *count as usize] = item as u32;
                        }
                        *count += 1;
                    }
                }
            }
        });

        let dropped = counts.iter().map(|&count| u64::from(count).saturating_sub(self.capacity)).sum();
        let off_grid = cells.iter().filter(|&&own| i64::from(own) >= grid).count() as u64;
        write::<u64>(self.lost)?.copy_from_slice(&[dropped, off_grid]);
        Ok(())
    }
}
