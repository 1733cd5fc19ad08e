//! Jacobi's iteration: `x += (b - A x) / diagonal`.

use super::system::System;
use super::{Convergence, Stop};
use crate::{Float, Result};

/// A residual this many times its least so far will not come back.
const DIVERGED: f64 = 1e8;

pub(super) fn solve<T: Float>(mut system: System<'_, '_, T>) -> Result<Convergence> {
    let mut residual = system.true_residual()?;
    if let Some(stop) = system.verdict(residual) {
        return Ok(system.end(residual, stop));
    }
    let Some(inverse) = system.inverse_diagonal()? else {
        return Ok(system.end(residual, Stop::ZeroDiagonal));
    };
    let device = system.device;
    let (unscale, one) = (T::of_f64(1.0 / system.scale), T::of_f64(1.0));
    // A diverging batch may overflow, so `x` is kept as it was at the last check.
    let mut checked = device.zeros(system.x.len())?;
    let mut least = residual;
    loop {
        device.copy(&system.x, &mut checked).run()?;
        let batch = system.batch();
        for i in 0..batch {
            if i > 0 {
                system.refresh_residual()?;
            }
            device.multiply(&inverse, &system.residual).alpha(unscale).beta(one).run_into(&mut system.x)?;
        }
        let reached = system.true_residual()?;
        if reached.is_nan() || reached > DIVERGED * least {
            device.copy(&checked, &mut system.x).run()?;
            return Ok(system.end(residual, Stop::Diverged));
        }
        (residual, least) = (reached, least.min(reached));
        system.iterations += batch;
        (system.options.progress)(system.iterations, residual);
        if let Some(stop) = system.verdict(residual) {
            return Ok(system.end(residual, stop));
        }
    }
}
