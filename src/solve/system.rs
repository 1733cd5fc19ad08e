//! The system being solved, and the steps that both methods take.

use super::{Convergence, Operator, Options, Stop};
use crate::{Buffer, Device, Float, Result, Slice, SliceMut};

pub(super) struct System<'a, 'o, T> {
    pub device: &'a Device,
    pub a: &'a mut dyn Operator<T>,
    b: Slice<'a, T>,
    pub x: SliceMut<'a, T>,
    pub options: Options<'o>,
    /// `scale * (b - A x)`. The scale is a power of two that brings `b` near 1, so that squares neither
    /// overflow nor underflow.
    pub residual: Buffer<T>,
    pub scale: f64,
    /// The squared norm of `scale * b`.
    b_squared: f64,
    max_iterations: usize,
    pub iterations: usize,
    scalar: Buffer<T>,
}

impl<'a, 'o, T: Float> System<'a, 'o, T> {
    /// Measures `b`. There is no system to solve if it is zero.
    pub fn new(
        device: &'a Device,
        a: &'a mut dyn Operator<T>,
        b: Slice<'a, T>,
        x: SliceMut<'a, T>,
        options: Options<'o>,
    ) -> Result<Option<Self>> {
        let mut sums = device.upload(&[T::zeroed(), T::of_f64(b.len() as f64)])?;
        device.norm_l1(b).run_into(sums.slice_mut(..1)?)?;
        a.all_reduce(device, (&mut sums).into())?;
        let sums = sums.to_vec()?;
        let (magnitude, unknowns): (f64, f64) = (sums[0].into(), sums[1].into());
        if magnitude == 0.0 {
            return Ok(None);
        }
        let widest = if size_of::<T>() == 4 { 120.0 } else { 1000.0 };
        let scale = 2f64.powi((unknowns.sqrt().log2() - magnitude.log2()).clamp(-widest, widest) as i32);
        let max_iterations = options.max_iterations.unwrap_or((10.0 * unknowns) as usize);
        let (residual, scalar) = (device.zeros(b.len())?, device.zeros(1)?);
        let mut system = Self {
            device,
            a,
            b,
            x,
            options,
            residual,
            scale,
            b_squared: 1.0,
            max_iterations,
            iterations: 0,
            scalar,
        };
        device.axpby(T::of_f64(scale), b, T::zeroed(), &mut system.residual).run()?;
        system.b_squared = system.residual_squared()?;
        Ok(Some(system))
    }

    /// Enqueues `residual = scale * (b - A x)`.
    pub fn refresh_residual(&mut self) -> Result<()> {
        self.a.apply(self.device, self.x.0, (&mut self.residual).into())?;
        self.device.axpby(T::of_f64(self.scale), self.b, T::of_f64(-self.scale), &mut self.residual).run()
    }

    /// Computes the residual afresh, and reads back its relative norm.
    pub fn true_residual(&mut self) -> Result<f64> {
        self.refresh_residual()?;
        let squared = self.residual_squared()?;
        Ok(self.relative(squared))
    }

    fn residual_squared(&mut self) -> Result<f64> {
        dot(self.device, self.a, &self.residual, &self.residual, (&mut self.scalar).into())?;
        Ok(self.scalar.item()?.into())
    }

    /// The relative norm of a residual, from its squared norm.
    pub fn relative(&self, squared: f64) -> f64 {
        (squared / self.b_squared).sqrt()
    }

    /// The reciprocals of the diagonal, unless one of them is not finite.
    pub fn inverse_diagonal(&mut self) -> Result<Option<Buffer<T>>> {
        let device = self.device;
        let (mut diagonal, mut ones) = (device.zeros(self.b.len())?, device.zeros(self.b.len())?);
        self.a.diagonal(device, (&mut diagonal).into())?;
        device.fill(T::of_f64(1.0), &mut ones).run()?;
        let inverse = device.divide(&ones, &diagonal).run()?;
        device.norm_max(&inverse).run_into(&mut self.scalar)?;
        self.a.all_reduce(device, (&mut self.scalar).into())?;
        Ok(self.scalar.item()?.into().is_finite().then_some(inverse))
    }

    /// The iterations to make before the next check.
    pub fn batch(&self) -> usize {
        self.options.check_every.min(self.max_iterations - self.iterations)
    }

    /// Why to stop at this true residual, if any of the reasons that both methods share holds.
    pub fn verdict(&self, residual: f64) -> Option<Stop> {
        if residual <= self.options.tolerance {
            Some(Stop::Converged)
        } else if !residual.is_finite() {
            Some(Stop::NotFinite)
        } else {
            (self.batch() == 0).then_some(Stop::IterationLimit)
        }
    }

    pub fn end(&self, residual: f64, stop: Stop) -> Convergence {
        Convergence { iterations: self.iterations, residual, stop }
    }
}

/// Enqueues a dot product over all processes.
pub(super) fn dot<T: Float>(
    device: &Device,
    a: &mut dyn Operator<T>,
    x: &Buffer<T>,
    y: &Buffer<T>,
    mut output: SliceMut<'_, T>,
) -> Result<()> {
    device.dot(x, y).run_into(&mut output)?;
    a.all_reduce(device, output)
}
