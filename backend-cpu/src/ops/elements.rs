//! Operations on one element or point at a time.

use onchip_core::ops::{
    Coefficient, Combination, Deinterleave, Elementwise, Fill, Gather, Indexed, Interleave, Scatter,
    Transform,
};
use onchip_core::{Float, Region, Result};
use rayon::prelude::*;

use super::{GRAIN, Run, count_skipped, read, with_float, write};

impl Run for Transform<'_> {
    fn run(&self) -> Result<()> {
        with_float!(self.dtype, transform(self))
    }
}

fn transform<T: Float>(op: &Transform<'_>) -> Result<()> {
    let input = op.input.map(read::<[T; 3]>).transpose()?;
    let (input, matrix) = (input.as_deref(), op.matrix);
    write::<[T; 3]>(op.output)?.par_iter_mut().enumerate().with_min_len(GRAIN).for_each(|(i, point)| {
        let [x, y, z]: [f64; 3] = input.map_or(*point, |input| input[i]).map(T::into);
        *point = matrix.map(|row| T::of_f64(row[0] * x + row[1] * y + row[2] * z + row[3]));
    });
    Ok(())
}

impl Run for Interleave<'_> {
    fn run(&self) -> Result<()> {
        with_float!(self.dtype, interleave(self))
    }
}

fn interleave<T: Float>(op: &Interleave<'_>) -> Result<()> {
    let ([x, y, z], mut points) = (op.planes.map(read::<T>), write::<[T; 3]>(op.output)?);
    let (x, y, z) = (x?, y?, z?);
    (&mut *points, &*x, &*y, &*z)
        .into_par_iter()
        .with_min_len(GRAIN)
        .for_each(|(point, x, y, z)| *point = [*x, *y, *z]);
    Ok(())
}

impl Run for Deinterleave<'_> {
    fn run(&self) -> Result<()> {
        with_float!(self.dtype, deinterleave(self))
    }
}

fn deinterleave<T: Float>(op: &Deinterleave<'_>) -> Result<()> {
    let ([x, y, z], points) = (op.planes.map(write::<T>), read::<[T; 3]>(op.input)?);
    let (mut x, mut y, mut z) = (x?, y?, z?);
    (&*points, &mut *x, &mut *y, &mut *z)
        .into_par_iter()
        .with_min_len(GRAIN)
        .for_each(|(point, x, y, z)| [*x, *y, *z] = *point);
    Ok(())
}

impl Run for Fill<'_> {
    fn run(&self) -> Result<()> {
        let element = self.element();
        let mut output = write::<u8>(self.output)?;
        output
            .par_chunks_mut(element.len())
            .with_min_len(GRAIN)
            .for_each(|output| output.copy_from_slice(element));
        Ok(())
    }
}

/// Counts the indices that are not within `indexed`.
fn count_out_of_range(op: &Indexed<'_>, indices: &[u32], indexed: Region<'_>) -> Result<()> {
    let limit = indexed.count(op.element_bytes);
    count_skipped(op.skipped, indices.iter().filter(|&&index| u64::from(index) >= limit).count())
}

impl Run for Gather<'_> {
    fn run(&self) -> Result<()> {
        let (op, size) = (&self.0, self.0.element_bytes as usize);
        let (indices, input, mut output) =
            (read::<u32>(op.indices)?, &*read::<u8>(op.input)?, write::<u8>(op.output)?);
        output.par_chunks_mut(size).zip(&*indices).with_min_len(GRAIN).for_each(|(output, &index)| {
            input
                .chunks(size)
                .nth(index as usize)
                .into_iter()
                .for_each(|element| output.copy_from_slice(element));
        });
        count_out_of_range(op, &indices, op.input)
    }
}

impl Run for Scatter<'_> {
    fn run(&self) -> Result<()> {
        let (op, size) = (&self.0, self.0.element_bytes as usize);
        let (indices, input, mut output) =
            (read::<u32>(op.indices)?, read::<u8>(op.input)?, write::<u8>(op.output)?);
        for (element, &index) in input.chunks(size).zip(&*indices) {
            output
                .chunks_mut(size)
                .nth(index as usize)
                .into_iter()
                .for_each(|output| output.copy_from_slice(element));
        }
        count_out_of_range(op, &indices, op.output)
    }
}

impl Run for Elementwise<'_> {
    fn run(&self) -> Result<()> {
        with_float!(self.dtype, elementwise(self))
    }
}

pub(super) fn evaluate<T: Float>(coefficient: &Coefficient<'_>) -> Result<f64> {
    let part = |part: Option<Region<'_>>| part.map_or(Ok(1.0), |scalar| Ok(read::<T>(scalar)?[0].into()));
    let (numerator, denominator): (f64, f64) = (part(coefficient.numerator)?, part(coefficient.denominator)?);
    let value: f64 = T::of_f64(coefficient.factor * (numerator / denominator)).into();
    let zero = coefficient.factor == 0.0
        || (numerator == 0.0 && denominator == 0.0)
        || (coefficient.guarded && !(denominator > 0.0 && value.is_finite()));
    Ok(if zero { 0.0 } else { value })
}

fn elementwise<T: Float>(op: &Elementwise<'_>) -> Result<()> {
    let (alpha, beta) = (evaluate::<T>(&op.alpha)?, evaluate::<T>(&op.beta)?);
    let (x, other, mut y) = (read::<T>(op.x)?, read::<T>(op.other)?, write::<T>(op.y)?);
    let combination = op.combination;
    (&mut *y, &*x, &*other).into_par_iter().with_min_len(GRAIN).for_each(|(y, &x, &other)| {
        let combined: f64 = match combination {
            Combination::First => x.into(),
            Combination::Product => x.into() * other.into(),
            Combination::Quotient => x.into() / other.into(),
        };
        *y = T::of_f64(match (alpha == 0.0, beta == 0.0) {
            (true, true) => 0.0,
            (true, false) => beta * (*y).into(),
            (false, true) => alpha * combined,
            (false, false) => alpha * combined + beta * (*y).into(),
        });
    });
    Ok(())
}
