//! Matrix-vector products.

use std::ops::Range;

use onchip_core::ops::{Gemv, PlainProduct, Product, Spmv, Update};
use onchip_core::{Float, Result};
use rayon::prelude::*;

use super::elements::evaluate;
use super::sums::{pairwise, sum_pairs};
use super::{GRAIN, Run, read, with_float, write};

/// Sets `y[row]` from `product(row)`, which takes about `work` steps.
fn update<T: Float>(update: &Update<'_>, work: usize, product: impl Fn(usize) -> f64 + Sync) -> Result<()> {
    let Update { alpha, beta, .. } = *update;
    let b = update.b.map(read::<T>).transpose()?;
    let b = b.as_deref();
    write::<T>(update.y)?.par_iter_mut().enumerate().with_min_len(GRAIN.div_ceil(work.max(1))).for_each(
        |(row, y)| {
            let scaled = if alpha == 0.0 { 0.0 } else { alpha * product(row) };
            *y =
                T::of_f64(if beta == 0.0 { scaled } else { scaled + beta * b.map_or(*y, |b| b[row]).into() });
        },
    );
    Ok(())
}

impl Run for Product<'_> {
    fn run(&self) -> Result<()> {
        with_float!(self.plain.update().dtype, product(self))
    }
}

fn product<T: Float>(op: &Product<'_>) -> Result<()> {
    let (alpha, beta) = (evaluate::<T>(&op.alpha)?, evaluate::<T>(&op.beta)?);
    match op.plain.with_update(Update { alpha, beta, ..op.plain.update() }) {
        PlainProduct::Dense(dense) => dense.run(),
        PlainProduct::Sparse(sparse) => sparse.run(),
    }
}

impl Run for Gemv<'_> {
    fn run(&self) -> Result<()> {
        with_float!(self.update.dtype, gemv(self))
    }
}

fn gemv<T: Float>(op: &Gemv<'_>) -> Result<()> {
    let (a, x) = (read::<T>(op.a)?, read::<T>(op.update.x)?);
    let (a, x, columns) = (&*a, &*x, op.columns as usize);
    let row = |row: usize| if columns == 0 { &[] } else { &a[row * op.leading as usize..][..columns] };
    if !op.transposed {
        return update::<T>(&op.update, columns, |i| sum_pairs(row(i), x, |a, x| a.into() * x.into()));
    }
    let add = |mut sums: Vec<f64>, more: Vec<f64>| {
        sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
        sums
    };
    // Each core sums a band of columns down the rows, 32 rows at a time for accuracy.
    let band = |band: Range<usize>| {
        let few_rows = |rows: Range<usize>| {
            let mut sums = vec![0.0; band.len()];
            for i in rows {
                sums.iter_mut()
                    .zip(&row(i)[band.clone()])
                    .for_each(|(sum, &a)| *sum += a.into() * x[i].into());
            }
            sums
        };
        let leaf = |rows: Range<usize>| {
            rows.clone()
                .step_by(32)
                .map(|first| few_rows(first..rows.end.min(first + 32)))
                .fold(vec![0.0; band.len()], add)
        };
        pairwise(0..op.terms() as usize, &leaf, &add)
    };
    let bands = (0..columns.div_ceil(1024)).into_par_iter().map(|i| i * 1024..columns.min((i + 1) * 1024));
    let sums: Vec<f64> = bands.flat_map_iter(band).collect();
    update::<T>(&op.update, 1, |column| sums[column])
}

impl Run for Spmv<'_> {
    fn run(&self) -> Result<()> {
        with_float!(self.update.dtype, spmv(self))
    }
}

fn spmv<T: Float>(op: &Spmv<'_>) -> Result<()> {
    let (offsets, columns) = (read::<u32>(op.offsets)?, read::<u32>(op.columns)?);
    let (values, x) = (read::<T>(op.values)?, read::<T>(op.update.x)?);
    let (offsets, columns, values, x) = (&*offsets, &*columns, &*values, &*x);
    update::<T>(&op.update, values.len() / offsets.len(), |row| {
        let entries = offsets[row] as usize..offsets[row + 1] as usize;
        sum_pairs(&values[entries.clone()], &columns[entries], |value, column| {
            value.into() * x[column as usize].into()
        })
    })
}
