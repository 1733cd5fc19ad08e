//! The reference version of each built-in operation.

use onchip_core::ops::Kernels;

/// Runs each operation as rayon code.
pub(crate) struct Oracle;

impl Kernels for Oracle {}
