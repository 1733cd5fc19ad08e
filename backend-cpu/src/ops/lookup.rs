//! Table lookups, and their inverse over an image.

use onchip_core::ops::{Interp, Radial, RadialMean, Table};
use onchip_core::{Float, Result};
use rayon::prelude::*;

use super::sums::Running;
use super::{GRAIN, Run, read, with_float, write};

/// Sets each output to the table's value at `query(index)`.
fn look_up<T: Float>(table: &Table<'_>, output: &mut [T], query: impl Fn(usize) -> T + Sync) -> Result<()> {
    let (knots, values) = (read::<T>(table.knots)?, read::<T>(table.values)?);
    let (knots, values, outside) = (&*knots, &*values, table.outside.map(T::of_f64));
    let interpolate = |x: T| match knots.partition_point(|&knot| knot <= x) {
        _ if x.into().is_nan() => x,
        0 => outside.unwrap_or(values[0]),
        after if knots[after - 1] == x => values[after - 1],
        after if after == knots.len() => outside.unwrap_or(values[after - 1]),
        after => {
            let [x, x0, x1, y0, y1]: [f64; 5] =
                [x, knots[after - 1], knots[after], values[after - 1], values[after]].map(T::into);
            let share = (x - x0) / (x1 - x0);
            T::of_f64(match y1 - y0 {
                rise if rise.is_finite() => y0 + share * rise,
                _ if y0.is_finite() && y1.is_finite() => y0 - share * y0 + share * y1,
                _ => y0 + y1,
            })
        }
    };
    output
        .par_iter_mut()
        .enumerate()
        .with_min_len(GRAIN)
        .for_each(|(i, output)| *output = interpolate(query(i)));
    Ok(())
}

impl Run for Interp<'_> {
    fn run(&self) -> Result<()> {
        with_float!(self.table.axis.dtype, interp(self))
    }
}

fn interp<T: Float>(op: &Interp<'_>) -> Result<()> {
    let queries = &*read::<T>(op.queries)?;
    look_up(&op.table, &mut write(op.output)?, |i| queries[i])
}

impl Run for Radial<'_> {
    fn run(&self) -> Result<()> {
        with_float!(self.table.axis.dtype, radial(self))
    }
}

fn radial<T: Float>(op: &Radial<'_>) -> Result<()> {
    let (width, [x, y]) = (op.width as usize, op.center);
    look_up(&op.table, &mut write(op.output)?, |pixel| {
        let (across, down) = ((pixel % width) as f64 - x, (pixel / width) as f64 - y);
        T::of_f64((across * across + down * down).sqrt() * op.pixel_size)
    })
}

impl Run for RadialMean<'_> {
    fn run(&self) -> Result<()> {
        with_float!(self.dtype, radial_mean(self))
    }
}

fn radial_mean<T: Float>(op: &RadialMean<'_>) -> Result<()> {
    let (offsets, pixels, image) = (read::<u32>(op.offsets)?, read::<u32>(op.pixels)?, read::<T>(op.image)?);
    let weights = op.weights.map(read::<T>).transpose()?;
    let (pixels, image, weights) = (&*pixels, &*image, weights.as_deref());
    let (mut means, mut counts) = (write::<T>(op.means)?, write::<u32>(op.counts)?);
    (offsets.par_windows(2), &mut *means, &mut *counts).into_par_iter().for_each(|(ends, mean, count)| {
        let (mut sum, mut total_weight) = (Running::default(), Running::default());
        *count = 0;
        for &pixel in &pixels[ends[0] as usize..ends[1] as usize] {
            let value: f64 = image[pixel as usize].into();
            let weight = weights.map_or(1.0, |weights| weights[pixel as usize].into());
            if !value.is_nan() && !weight.is_nan() && weight != 0.0 {
                sum.add(weight * value);
                total_weight.add(weight);
                *count += 1;
            }
        }
        *mean = T::of_f64(sum.total() / total_weight.total());
    });
    Ok(())
}
