//! Device memory with its backend's type erased.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::backend::Span;
use crate::{Error, Result};

/// The bytes that an engine has allocated and not freed. Its address also identifies the engine.
pub(crate) type LiveBytes = Arc<AtomicU64>;

/// One allocation on one device.
#[derive(Debug)]
pub struct Allocation {
    memory: Box<dyn Any + Send + Sync>,
    bytes: u64,
    owner: LiveBytes,
}

impl Allocation {
    pub(crate) fn new(memory: impl Any + Send + Sync, bytes: u64, owner: &LiveBytes) -> Self {
        owner.fetch_add(bytes, Ordering::Relaxed);
        Self { memory: Box::new(memory), bytes, owner: owner.clone() }
    }

    /// The size in bytes.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// The whole allocation.
    pub fn region(&self) -> Region<'_> {
        Region { origin: Origin::Resident(self), offset: 0, bytes: self.bytes }
    }

    pub(crate) fn belongs_to(&self, owner: &LiveBytes) -> bool {
        Arc::ptr_eq(&self.owner, owner)
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        self.owner.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Origin<'a> {
    Resident(&'a Allocation),
    /// The schedule's temporary of this index.
    Temporary(usize),
    /// The engine's tickets.
    Tickets,
    Unallocated,
}

/// A range of bytes that a step of a schedule reads or writes.
#[derive(Debug, Clone, Copy)]
pub struct Region<'a> {
    pub(crate) origin: Origin<'a>,
    offset: u64,
    bytes: u64,
}

impl<'a> Region<'a> {
    /// No memory, for an argument that a kernel will not touch.
    pub const NONE: Self = Self::unallocated(0);

    /// Stands in for an output in a schedule that is only looked at, never run.
    pub const fn unallocated(bytes: u64) -> Self {
        Self::whole(Origin::Unallocated, bytes)
    }

    pub(crate) const fn whole(origin: Origin<'a>, bytes: u64) -> Self {
        Self { origin, offset: 0, bytes }
    }

    /// The offset from the start of the allocation, which is aligned to 256 bytes.
    pub fn offset(self) -> u64 {
        self.offset
    }

    /// The size in bytes.
    pub fn bytes(self) -> u64 {
        self.bytes
    }

    /// The number of whole elements of `element_bytes` bytes.
    pub fn count(self, element_bytes: u64) -> u64 {
        self.bytes.checked_div(element_bytes).unwrap_or(0)
    }

    /// The `bytes` bytes from `offset` on, cut short at the end of this region.
    #[must_use]
    pub fn slice(self, offset: u64, bytes: u64) -> Self {
        let offset = offset.min(self.bytes);
        Self { offset: self.offset + offset, bytes: bytes.min(self.bytes - offset), ..self }
    }

    /// The backend's own memory, for a region of a caller's buffer.
    pub fn span<M: 'static>(self) -> Result<Span<'a, M>> {
        match self.origin {
            Origin::Resident(allocation) => self.span_in(allocation),
            _ => Err(Error::invalid("run", "an argument has no memory behind it")),
        }
    }

    pub(crate) fn span_in<'b, M: 'static>(self, allocation: &'b Allocation) -> Result<Span<'b, M>> {
        let memory = allocation.memory.downcast_ref().ok_or_else(wrong_device)?;
        Ok(Span { memory, offset: self.offset, bytes: self.bytes })
    }
}

pub(crate) fn wrong_device() -> Error {
    Error::WrongDevice { operation: "run", argument: "buffer".into() }
}
