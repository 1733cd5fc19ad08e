//! The built-in operations.
//!
//! Each is a plain struct of regions and numbers, in a file with its checks and its portable body. The
//! body schedules WGSL through the same path as users' kernels, and a backend may replace it.

use crate::{Result, Schedule};

/// A built-in operation.
pub trait Operation<'a> {
    /// Refuses arguments that do not fit together, before any backend sees them.
    fn check(&self, schedule: &Schedule<'a>) -> Result<()>;

    /// Appends the version that `kernels` has.
    fn dispatch(self, kernels: &dyn Kernels, schedule: &mut Schedule<'a>) -> Result<()>;
}

/// A backend's versions of the built-in operations.
pub trait Kernels: Sync {}

/// The portable WGSL body of every operation.
#[derive(Debug)]
pub struct Portable;

impl Kernels for Portable {}
