//! Copying by a kernel, for backends whose own copy is slower than their memory.

use super::shader::{Shader, THREADS};
use crate::{DType, Region, Result, Schedule};

static COPY: &str = include_str!("copy.wgsl");

/// Appends a copy between regions of the same number of whole words, in different allocations.
pub fn copy_words<'a>(input: Region<'a>, output: Region<'a>, schedule: &mut Schedule<'a>) -> Result<()> {
    schedule.describe("a thread for each few words; no scratch");
    // Pieces, so that neither 32-bit indices nor the binding size limits a copy.
    let piece_bytes = (schedule.limits().binding_bytes / 8 * 4).clamp(4, 1 << 32);
    (0..input.bytes().div_ceil(piece_bytes)).try_for_each(|i| {
        let [input, output] = [input, output].map(|region| region.slice(i * piece_bytes, piece_bytes));
        let shader = Shader::new(DType::U32, "copy", &[COPY]).bind("input", input).bind("output", output);
        shader.launch_over(schedule, input.count(4), 4 * THREADS)
    })
}
