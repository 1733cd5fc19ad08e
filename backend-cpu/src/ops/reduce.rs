//! Reductions and prefix sums.

use std::cmp::Ordering;
use std::ops::Range;

use bytemuck::Pod;
use onchip_core::ops::{Reduce, Reduction, Scan};
use onchip_core::{Number, Result};
use rayon::prelude::*;

use super::sums::{Running, pairwise, sum_of, sum_pairs};
use super::{GRAIN, Run, read, with_float, with_number, write};

impl Run for Reduce<'_> {
    fn run(&self) -> Result<()> {
        with_number!(self.dtype, reduce(self))
    }
}

fn reduce<T: Number>(op: &Reduce<'_>) -> Result<()> {
    let x = read::<T>(op.input)?;
    let y = read::<T>(if op.kind == Reduction::Dot { op.other } else { op.input })?;
    let (x, y) = (&*x, &*y);
    let whole = |x: T| x.as_f64() as i64;
    let integers = |row: Range<usize>, term: fn(i64, i64) -> i64| {
        let leaf =
            |part: Range<usize>| part.fold(0i64, |sum, i| sum.wrapping_add(term(whole(x[i]), whole(y[i]))));
        pairwise(row, &leaf, &i64::wrapping_add)
    };
    let value = |row: &[T], wanted| match row[extreme(row, wanted)].as_f64() {
        nan if nan.is_nan() => T::of_f64(f64::NAN),
        value => T::of_f64(value),
    };
    match op.kind {
        Reduction::Sum if T::DTYPE.is_float() => each_row(op, |row| T::of_f64(sum_of(&x[row], |x| x))),
        Reduction::Dot if T::DTYPE.is_float() => {
            each_row(op, |row| T::of_f64(sum_pairs(&x[row.clone()], &y[row], |x, y| x.as_f64() * y.as_f64())))
        }
        Reduction::Sum => each_row(op, |row| integers(row, |x, _| x)),
        Reduction::Dot => each_row(op, |row| integers(row, i64::wrapping_mul)),
        Reduction::Min => each_row(op, |row| value(&x[row], Ordering::Less)),
        Reduction::Max => each_row(op, |row| value(&x[row], Ordering::Greater)),
        Reduction::ArgMin => each_row(op, |row| extreme(&x[row], Ordering::Less) as u64),
        Reduction::ArgMax => each_row(op, |row| extreme(&x[row], Ordering::Greater) as u64),
        Reduction::Norm1 => each_row(op, |row| T::of_f64(sum_of(&x[row], f64::abs))),
        Reduction::Norm2 => each_row(op, |row| T::of_f64(euclidean(&x[row]))),
        Reduction::NormMax => each_row(op, |row| T::of_f64(greatest_magnitude(&x[row]))),
    }
}

fn each_row<R: Pod + Send>(op: &Reduce<'_>, result: impl Fn(Range<usize>) -> R + Sync) -> Result<()> {
    let columns = op.columns() as usize;
    let mut output = write::<R>(op.output)?;
    let rows = output.par_iter_mut().enumerate().with_min_len(GRAIN.div_ceil(columns.max(1)));
    rows.for_each(|(row, output)| *output = result(row * columns..(row + 1) * columns));
    Ok(())
}

/// The index of the first NaN, or else of the first value that none compares to as `wanted`.
fn extreme<T: Number>(row: &[T], wanted: Ordering) -> usize {
    let better = |earlier: (usize, f64), later: (usize, f64)| {
        let replaces = !earlier.1.is_nan() && (later.1.is_nan() || later.1.total_cmp(&earlier.1) == wanted);
        if replaces { later } else { earlier }
    };
    let beats = |best: T, x: T| if wanted == Ordering::Less { best < x } else { best > x };
    let leaf = |part: Range<usize>| {
        let mut best = (part.start, row[part.start].as_f64());
        for (first, run) in part.clone().step_by(16).zip(row[part].chunks(16)) {
            // Plain comparisons, which need no branch, rule out most runs.
            if !run.iter().fold(true, |all, &x| all & beats(row[best.0], x)) {
                best = (first..).zip(run.iter().map(|x| x.as_f64())).fold(best, better);
            }
        }
        best
    };
    pairwise(0..row.len(), &leaf, &better).0
}

fn greatest_magnitude<T: Number>(row: &[T]) -> f64 {
    let greater = |a: f64, b: f64| if a.is_nan() || b.is_nan() { f64::NAN } else { a.max(b) };
    pairwise(
        0..row.len(),
        &|part| row[part].iter().fold(0.0, |most, &x| greater(most, x.as_f64().abs())),
        &greater,
    )
}

fn euclidean<T: Number>(row: &[T]) -> f64 {
    match greatest_magnitude(row) {
        scale if scale == 0.0 || !scale.is_finite() => scale,
        scale => scale * sum_of(row, |x| (x / scale).powi(2)).sqrt(),
    }
}

impl Run for Scan<'_> {
    fn run(&self) -> Result<()> {
        if self.dtype.is_float() { with_float!(self.dtype, scan_floats(self)) } else { scan_integers(self) }
    }
}

fn scan_floats<T: Number>(op: &Scan<'_>) -> Result<()> {
    let add = |mut sum: Running, x: f64| {
        sum.add(x);
        sum
    };
    let total = |chunk: &[T]| sum_of(chunk, |x| x);
    scan(op, total, add, |sum, x: T| add(sum, x.as_f64()), |sum| T::of_f64(sum.total()))
}

/// Wrapping sums have the same bits whether the integers are signed or not.
fn scan_integers(op: &Scan<'_>) -> Result<()> {
    let total = |chunk: &[u32]| chunk.iter().copied().fold(0, u32::wrapping_add);
    scan(op, total, u32::wrapping_add, u32::wrapping_add, |sum| sum)
}

/// Totals the chunks in parallel, runs through those totals, and then scans the chunks in parallel.
fn scan<T: Number, Total: Send, Sum: Copy + Default + Send>(
    op: &Scan<'_>,
    total: impl Fn(&[T]) -> Total + Send + Sync,
    add_total: impl Fn(Sum, Total) -> Sum,
    add: impl Fn(Sum, T) -> Sum + Sync,
    result: impl Fn(Sum) -> T + Sync,
) -> Result<()> {
    let (input, mut output) = (read::<T>(op.input)?, write::<T>(op.output)?);
    let totals: Vec<Total> = input.par_chunks(GRAIN).map(total).collect();
    let before = |sum: &mut Sum, total| Some(std::mem::replace(sum, add_total(*sum, total)));
    let starts: Vec<Sum> = totals.into_iter().scan(Sum::default(), before).collect();
    let inclusive = op.inclusive;
    (output.par_chunks_mut(GRAIN), input.par_chunks(GRAIN), starts).into_par_iter().for_each(
        |(output, input, mut sum)| {
            for (output, &x) in output.iter_mut().zip(input) {
                let next = add(sum, x);
                *output = result(if inclusive { next } else { sum });
                sum = next;
            }
        },
    );
    Ok(())
}
