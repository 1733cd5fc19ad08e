//! The planner, and the plans that it makes.

mod element;
mod planner;
mod reason;
mod scratch;
#[cfg(test)]
mod tests;
mod waves;

use std::fmt;

pub use element::ElementType;
pub use planner::{Planner, Policy};
pub use reason::Reason;
pub use scratch::{Scratch, Space};

use crate::{Error, Result};

fn too_large() -> Error {
    Error::invalid("plan", "the scratch arrays together are over 2^64 bytes")
}

/// Where one scratch array lives, and why.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Placement {
    scratch: Scratch,
    space: Space,
    offset: u64,
    bytes: u64,
    head_bytes: u64,
    reason: Reason,
}

impl Placement {
    pub(crate) fn global(scratch: Scratch, reason: Reason) -> Result<Self> {
        let bytes = scratch.checked_bytes()?;
        Ok(Self { scratch, space: Space::Global, offset: 0, bytes, head_bytes: 0, reason })
    }

    /// The array as it was declared.
    pub fn scratch(&self) -> &Scratch {
        &self.scratch
    }

    /// The array's name.
    pub fn name(&self) -> &str {
        self.scratch.name()
    }

    /// The array's space.
    pub fn space(&self) -> Space {
        self.space
    }

    /// The byte offset in the group's on-chip block, or in its slice of spill memory.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// The array's size, without padding.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// The bytes at the start of a spilled array that are kept on chip all the same, and 0 for any other array.
    ///
    /// At most one array has such a head. It ends the group's on-chip block. Offsets and slices still leave room
    /// for the whole array, so code that ignores the head is correct. The source that onchip emits closes that gap.
    pub fn head_bytes(&self) -> u64 {
        self.head_bytes
    }

    /// Why the array is in its space.
    pub fn reason(&self) -> Reason {
        self.reason
    }
}

/// The placement of a kernel's scratch arrays. It prints as a table.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Plan {
    arrays: Vec<Placement>,
    on_chip_bytes: u64,
    on_chip_limit: u64,
    static_bytes: u64,
    global_bytes_per_group: u64,
    resident_groups: u32,
    waves: waves::Waves,
}

impl Plan {
    /// The arrays, in order of declaration.
    pub fn arrays(&self) -> &[Placement] {
        &self.arrays
    }

    /// The array of this name.
    pub fn array(&self, name: &str) -> Option<&Placement> {
        self.arrays.iter().find(|array| array.name() == name)
    }

    /// The on-chip bytes that the arrays take, with padding: CUDA's dynamic shared memory size.
    pub fn on_chip_bytes(&self) -> u64 {
        self.on_chip_bytes
    }

    /// The on-chip bytes that the kernel declares by itself.
    pub fn static_bytes(&self) -> u64 {
        self.static_bytes
    }

    /// The global memory that the spilled arrays of one group take.
    pub fn global_bytes_per_group(&self) -> u64 {
        self.global_bytes_per_group
    }

    /// Whether any array needs spill memory.
    pub fn spills(&self) -> bool {
        self.global_bytes_per_group > 0
    }

    /// How many groups one multiprocessor holds at once, going by threads and on-chip memory.
    pub fn resident_groups(&self) -> u32 {
        self.resident_groups
    }

    /// The most groups that run in one wave. Each wave reuses the spill memory of the last.
    pub fn groups_per_wave(&self) -> u32 {
        self.waves.groups
    }

    /// The distance between the spill slices of two groups.
    pub fn slice_stride(&self) -> u64 {
        self.waves.slice_stride
    }

    /// The spill memory that a grid of `groups` groups needs.
    pub fn spill_bytes(&self, groups: u64) -> u64 {
        groups.min(self.waves.groups.into()) * self.waves.slice_stride
    }

    /// The bytes of a slice without the room for a head. Code that uses the head closes that gap, which is faster.
    pub(crate) fn packed_slice_bytes(&self) -> u64 {
        self.global_bytes_per_group - self.arrays.iter().map(Placement::head_bytes).sum::<u64>()
    }

    /// Where `array`, or the rest of it after its head, starts once that gap is closed.
    pub(crate) fn packed_offset(&self, array: &Placement) -> u64 {
        let before =
            self.arrays.iter().filter(|other| other.space == array.space && other.offset < array.offset);
        array.offset - before.map(Placement::head_bytes).sum::<u64>()
    }

    /// Lists a buffer that a built-in could have staged, and uses in place. It takes no spill memory.
    #[doc(hidden)]
    pub fn note_in_place(&mut self, buffer: Scratch, because: &'static str) -> Result<()> {
        self.arrays.push(Placement::global(buffer, Reason::InPlace { because })?);
        Ok(())
    }

    fn write_table(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header = ["array", "type", "space", "offset", "bytes", "reason"].map(String::from);
        let row = |array: &Placement| {
            let dimensions: String = array.scratch.dimensions().map(|len| format!("[{len}]")).collect();
            [
                array.name().escape_debug().to_string(),
                format!("{}{dimensions}", array.scratch.element()),
                array.space.to_string(),
                array.offset.to_string(),
                array.bytes.to_string(),
                match array.head_bytes {
                    0 => array.reason.to_string(),
                    bytes => format!("{}; its first {bytes} bytes stay on chip", array.reason),
                },
            ]
        };
        let rows: Vec<_> = std::iter::once(header).chain(self.arrays.iter().map(row)).collect();
        // The formatter cannot pad beyond 16 bits, and no terminal is that wide.
        let width =
            |column: usize| rows.iter().map(|row| row[column].chars().count().min(80)).max().unwrap_or(0);
        let [a, b, c, d, e] = [0, 1, 2, 3, 4].map(width);
        for [name, ty, space, offset, bytes, reason] in &rows {
            writeln!(f, "{name:a$}  {ty:b$}  {space:c$}  {offset:>d$}  {bytes:>e$}  {reason}")?;
        }
        Ok(())
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.arrays.is_empty() {
            return write!(f, "no scratch arrays");
        }
        self.write_table(f)?;
        write!(f, "on chip: {} of {} bytes", self.on_chip_bytes, self.on_chip_limit)?;
        if self.static_bytes > 0 {
            write!(f, ", beside {} of the kernel's own", self.static_bytes)?;
        }
        write!(f, "; resident groups per multiprocessor: {}", self.resident_groups)?;
        if self.spills() {
            let waves::Waves { groups, bound, .. } = self.waves;
            let bytes = self.global_bytes_per_group;
            write!(f, "\nglobal: {bytes} bytes per group; waves of up to {groups} groups, {bound}")?;
        }
        Ok(())
    }
}
