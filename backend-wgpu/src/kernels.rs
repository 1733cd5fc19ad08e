//! Where wgpu departs from the portable bodies.

use onchip_core::ops::{Kernels, Portable, copy_words};
use onchip_core::{Region, Result, Schedule};

/// Below this a copy is over too soon to repay a pipeline.
const LEAST_KERNEL_BYTES: u64 = 64 << 10;

pub(crate) struct Own;

impl Kernels for Own {
    /// NVIDIA's Vulkan driver copies buffers at under a third of the rate of a kernel.
    fn copy<'a>(&self, input: Region<'a>, output: Region<'a>, schedule: &mut Schedule<'a>) -> Result<()> {
        let whole_words = (input.offset() | output.offset() | input.bytes()).is_multiple_of(4);
        if whole_words && input.bytes() >= LEAST_KERNEL_BYTES {
            return copy_words(input, output, schedule);
        }
        Portable.copy(input, output, schedule)
    }
}
