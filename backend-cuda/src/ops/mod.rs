//! The tuned versions of the built-in operations.

use onchip_core::ops::Kernels;

/// CUDA's versions of the built-in operations.
pub struct Tuned;

impl Kernels for Tuned {}
