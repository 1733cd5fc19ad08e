//! Setting every element to one value.

use super::shader::{Shader, THREADS};
use crate::{Arg, DType, Error, Region, Result, Schedule};

static FILL: &str = include_str!("fill.wgsl");

const MAX_ELEMENT_BYTES: usize = 64;

/// Sets every element of an array to one value.
#[derive(Debug, Clone, Copy)]
pub struct Fill<'a> {
    value: [u8; MAX_ELEMENT_BYTES],
    element_bytes: usize,
    /// The array.
    pub output: Region<'a>,
}

impl<'a> Fill<'a> {
    /// A fill with an element of these bytes: up to 16 whole words.
    pub fn new(element: &[u8], output: Region<'a>) -> Self {
        let value = std::array::from_fn(|i| element.get(i).copied().unwrap_or(0));
        Self { value, element_bytes: element.len(), output }
    }

    /// The bytes of one element.
    pub fn element(&self) -> &[u8] {
        &self.value[..self.element_bytes.min(MAX_ELEMENT_BYTES)]
    }

    pub(super) fn validate(&self, schedule: &Schedule<'a>) -> Result<()> {
        schedule.check_words(self.element_bytes as u64)?;
        Error::check_limit(
            schedule.operation(),
            "bytes in an element",
            self.element_bytes as u64,
            MAX_ELEMENT_BYTES as u64,
        )
    }

    /// Appends the portable body.
    pub fn portable(self, schedule: &mut Schedule<'a>) -> Result<()> {
        schedule.describe("a thread for each few words; no scratch");
        if self.value == [0; MAX_ELEMENT_BYTES] {
            schedule.zero(self.output);
            return Ok(());
        }
        // Pieces of whole elements, so that neither 32-bit indices nor the binding size limits a fill.
        let element = self.element_bytes as u64;
        let piece_bytes = (schedule.limits().binding_bytes / 2).min(1 << 32).max(element) / element * element;
        (0..self.output.bytes().div_ceil(piece_bytes)).try_for_each(|i| {
            let piece = self.output.slice(i * piece_bytes, piece_bytes);
            Shader::new(DType::U32, "fill", &[FILL])
                .sizes("sizes", [piece.count(4) as u32, element as u32 / 4])
                .bind("pattern", Arg::value(self.value))
                .bind("output", piece)
                .launch_over(schedule, piece.count(4), 8 * THREADS)
        })
    }
}
