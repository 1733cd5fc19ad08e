//! Passes an axis to `axis.cuh`.

use onchip_core::ops::Axis;
use onchip_core::{Arg, DType};

use super::kernel::Kernel;

pub(super) const SOURCE: &str = include_str!("axis.cuh");

/// The kernel rounds a position by adding 1.5 x 2^23, which `f32` does exactly only for those below 2^22.
const ROUNDED_BELOW: u32 = (1 << 22) - 1;

impl Kernel<'_> {
    /// Passes a `struct Axis`, and chooses how the kernel searches it.
    pub(super) fn axis(self, axis: &Axis) -> Self {
        let real = if axis.dtype == DType::F64 { DType::F64 } else { DType::F32 };
        let reach = (axis.margin + 1.0).min(axis.intervals.into()) as u32;
        let members = [
            Arg::numbers(axis.dtype, &[axis.first, axis.last]),
            Arg::numbers(real, &[axis.scale, axis.margin]),
            Arg::value([axis.intervals, reach]),
        ];
        self.define("NEARLY_EVEN", axis.margin < 0.5 && axis.intervals < ROUNDED_BELOW).members(members)
    }
}
