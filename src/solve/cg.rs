//! Conjugate gradients.
//!
//! Step lengths are ratios of scalars on the device, so a batch of iterations is enqueued without a wait.
//! Each iteration records its scalars, and the host reads them once for the batch. A step is guarded: after
//! a breakdown or exact convergence it has length 0, and `x` stays as it was.

use super::system::{System, dot};
use super::{Convergence, Stop};
use crate::ops::Coefficient;
use crate::{Buffer, Float, Result};

/// The vectors and scalars of the recurrence.
struct Recurrence<T> {
    direction: Buffer<T>,
    /// `A * direction`, and then the preconditioned residual.
    work: Buffer<T>,
    inverse_diagonal: Option<Buffer<T>>,
    /// `r·z` before each iteration of a batch, each followed by that iteration's `p·Ap`; `r·z` after the
    /// batch; and `r·r` after the batch.
    scalars: Buffer<T>,
}

pub(super) fn solve<T: Float>(mut system: System<'_, '_, T>) -> Result<Convergence> {
    let mut residual = system.true_residual()?;
    if let Some(stop) = system.verdict(residual) {
        return Ok(system.end(residual, stop));
    }
    let inverse_diagonal = if system.options.preconditioned { system.inverse_diagonal()? } else { None };
    if system.options.preconditioned && inverse_diagonal.is_none() {
        return Ok(system.end(residual, Stop::ZeroDiagonal));
    }
    let (device, len) = (system.device, system.residual.len());
    let scalars = device.zeros(2 * system.options.check_every + 2)?;
    let mut recurrence =
        Recurrence { direction: device.zeros(len)?, work: device.zeros(len)?, inverse_diagonal, scalars };

    // The recurrence's residual drifts from the true one. Where they disagree, start again from the true one.
    loop {
        let breakdown = recurrence.run(&mut system)?;
        let before = std::mem::replace(&mut residual, system.true_residual()?);
        let stalled = (residual > 0.9 * before).then_some(Stop::Stalled);
        let stop = match system.verdict(residual) {
            Some(Stop::Converged) => Some(Stop::Converged),
            verdict => breakdown.or(verdict).or(stalled),
        };
        if let Some(stop) = stop {
            return Ok(system.end(residual, stop));
        }
    }
}

impl<T: Float> Recurrence<T> {
    /// Iterates from the system's residual until it seems small enough, or the limit or a breakdown comes.
    fn run(&mut self, system: &mut System<'_, '_, T>) -> Result<Option<Stop>> {
        // Far below the type's precision the recurrence only underflows, and says nothing about the matrix.
        let epsilon = if size_of::<T>() == 4 { f32::EPSILON.into() } else { f64::EPSILON };
        let mut first_rz = None;
        loop {
            let batch = system.batch();
            self.turn(system, 0, first_rz.is_none())?;
            (0..batch).try_for_each(|i| self.iterate(system, 2 * i))?;
            let last = self.scalars.slice_mut(2 * batch + 1..2 * batch + 2)?;
            dot(system.device, system.a, &system.residual, &system.residual, last)?;

            let scalars: Vec<f64> =
                self.scalars.slice(..2 * batch + 2)?.to_vec()?.into_iter().map(T::into).collect();
            let negligible = first_rz.get_or_insert(scalars[0]).abs() * (epsilon / 16.0).powi(2);
            for &[rz, curvature] in &scalars.as_chunks().0[..batch] {
                match (rz, curvature) {
                    _ if !rz.is_finite() || !curvature.is_finite() => return Ok(Some(Stop::NotFinite)),
                    _ if rz.abs() < negligible => return Ok(None),
                    _ if rz <= 0.0 || curvature <= 0.0 => return Ok(Some(Stop::Indefinite)),
                    _ => system.iterations += 1,
                }
            }
            let residual = system.relative(scalars[2 * batch + 1]);
            (system.options.progress)(system.iterations, residual);
            if system.verdict(residual).is_some() {
                return Ok(None);
            }
        }
    }

    /// Records `r·z` at `at`. On a restart the direction becomes `z`; within a batch it turns towards `z`.
    fn turn(&mut self, system: &mut System<'_, '_, T>, at: usize, restart: bool) -> Result<()> {
        let (device, r) = (system.device, &system.residual);
        let z = match &self.inverse_diagonal {
            Some(inverse) => device.multiply(inverse, r).run_into(&mut self.work).map(|()| &self.work)?,
            None => r,
        };
        dot(device, system.a, r, z, self.scalars.slice_mut(at..=at)?)?;
        if restart {
            device.copy(z, &mut self.direction).run()?;
        } else if at > 0 {
            let beta = Coefficient::ratio(self.scalars.slice(at..=at)?, self.scalars.slice(at - 2..=at - 2)?);
            device.axpby(T::of_f64(1.0), z, beta.guarded(), &mut self.direction).run()?;
        }
        Ok(())
    }

    /// One iteration, whose `r·z` is at `at`.
    fn iterate(&mut self, system: &mut System<'_, '_, T>, at: usize) -> Result<()> {
        let (device, one) = (system.device, T::of_f64(1.0));
        system.a.apply(device, (&self.direction).into(), (&mut self.work).into())?;
        dot(device, system.a, &self.direction, &self.work, self.scalars.slice_mut(at + 1..=at + 1)?)?;
        let step =
            Coefficient::ratio(self.scalars.slice(at..=at)?, self.scalars.slice(at + 1..=at + 1)?).guarded();
        device.axpby(step * T::of_f64(1.0 / system.scale), &self.direction, one, &mut system.x).run()?;
        device.axpby(-step, &self.work, one, &mut system.residual).run()?;
        self.turn(system, at + 2, false)
    }
}
