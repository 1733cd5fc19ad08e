//! Which bin or cell a value is in.

use onchip_core::ops::{Bins, CellAxis, Histogram, NO_CELL, PointsToCells, WeightedHistogram};
use onchip_core::{Float, Number, Result};
use rayon::prelude::*;

use super::sums::Running;
use super::{GRAIN, Run, count_skipped, read, with_float, with_number, write};

/// The bin of a sample, straight from the definition of the edges.
fn bin_finder<T: Number>(bins: &Bins<'_>) -> impl Fn(T) -> Option<usize> + Sync + use<T> {
    let Bins { low, high, .. } = *bins;
    let count = bins.count as usize;
    let step = (high - low) / count as f64;
    let rounded = |edge: f64| if T::DTYPE.is_float() { T::of_f64(edge).as_f64() } else { edge };
    let edge = move |i: usize| rounded(low + i as f64 * step);
    let inside = rounded(low)..=rounded(high);
    move |sample| {
        let x: f64 = sample.as_f64();
        inside.contains(&x).then(|| {
            let mut bin = (((x - low) / step) as usize).min(count - 1);
            while x < edge(bin) {
                bin -= 1;
            }
            while bin + 1 < count && x >= edge(bin + 1) {
                bin += 1;
            }
            bin
        })
    }
}

impl Run for Histogram<'_> {
    fn run(&self) -> Result<()> {
        with_number!(self.bins.axis.dtype, histogram(self))
    }
}

fn histogram<T: Number>(op: &Histogram<'_>) -> Result<()> {
    let (samples, mut counts) = (read::<T>(op.samples)?, write::<u32>(op.output)?);
    let (bins, bin_of) = (counts.len(), bin_finder::<T>(&op.bins));
    let share = samples.len().div_ceil(rayon::current_num_threads()).max(GRAIN).max(bins);
    let count_share = |samples: &[T]| {
        let mut counts = vec![0u32; bins];
        samples.iter().filter_map(|&x| bin_of(x)).for_each(|bin| counts[bin] += 1);
        counts
    };
    let shares: Vec<_> = samples.par_chunks(share).map(count_share).collect();
    counts
        .iter_mut()
        .enumerate()
        .for_each(|(bin, count)| *count = shares.iter().map(|share| share[bin]).sum());
    Ok(())
}

impl Run for WeightedHistogram<'_> {
    fn run(&self) -> Result<()> {
        let bins = with_number!(self.bins.axis.dtype, find_bins(self))?;
        with_float!(self.dtype, sum_weights(self, &bins))
    }
}

fn find_bins<T: Number>(op: &WeightedHistogram<'_>) -> Result<Vec<Option<u32>>> {
    let bin_of = bin_finder::<T>(&op.bins);
    Ok(read::<T>(op.samples)?
        .par_iter()
        .with_min_len(GRAIN)
        .map(|&x| bin_of(x).map(|bin| bin as u32))
        .collect())
}

fn sum_weights<W: Float>(op: &WeightedHistogram<'_>, bins: &[Option<u32>]) -> Result<()> {
    let mut sums = vec![Running::default(); op.bins.count as usize];
    for (bin, &weight) in bins.iter().zip(read::<W>(op.weights)?.iter()) {
        bin.iter().for_each(|&bin| sums[bin as usize].add(weight.into()));
    }
    write::<W>(op.output)?.iter_mut().zip(sums).for_each(|(output, sum)| *output = W::of_f64(sum.total()));
    Ok(())
}

impl Run for PointsToCells<'_> {
    fn run(&self) -> Result<()> {
        with_float!(self.axes[0].axis.dtype, points_to_cells(self))
    }
}

fn points_to_cells<T: Float>(op: &PointsToCells<'_>) -> Result<()> {
    let (faces, points, mut cells) = (read::<T>(op.faces)?, read::<T>(op.points)?, write::<u32>(op.output)?);
    let faces = &*faces;
    let cell_of = |point: &[T]| {
        op.axes.iter().zip(point).rev().try_fold(0, |cell, (along, &x)| {
            Some(cell * along.axis.intervals + cell_along(along, &faces[along.base as usize..], x.into())?)
        })
    };
    let pairs = cells.par_iter_mut().zip(points.par_chunks(op.components as usize)).with_min_len(GRAIN);
    pairs.for_each(|(cell, point)| *cell = cell_of(point).unwrap_or(NO_CELL));
    count_skipped(op.skipped, cells.iter().filter(|&&cell| cell == NO_CELL).count())
}

fn cell_along<T: Float>(along: &CellAxis, faces: &[T], mut x: f64) -> Option<u32> {
    let (first, last) = (along.axis.first, along.axis.last);
    let round = |x: f64| T::of_f64(x).into();
    if along.periodic && !(first..last).contains(&x) {
        let period = round(last - first);
        let rest = round(x - first) % period;
        x = round(first + if rest < 0.0 { round(rest + period) } else { rest });
    }
    let inner_faces = &faces[1..along.axis.intervals as usize];
    (!x.is_nan()).then(|| inner_faces.partition_point(|&face| face.into() <= x) as u32)
}
