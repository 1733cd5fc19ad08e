//! Allocating buffers and moving their bytes.

use std::sync::mpsc;
use std::time::Duration;

use onchip_core::backend::Span;
use onchip_core::{Error, Result};
use parking_lot::Mutex;
use wgpu::{Buffer, BufferUsages};

use crate::command::Command;
use crate::queue::{Queue, driver};

/// Transfers go in pieces of this size, so that staging never doubles a large array.
const CHUNK_BYTES: usize = 16 << 20;
const WORD: u64 = wgpu::COPY_BUFFER_ALIGNMENT;

/// What our own buffers are good for. The last three are for callers who draw from them.
pub(crate) const USAGES: BufferUsages = BufferUsages::STORAGE
    .union(BufferUsages::UNIFORM)
    .union(BufferUsages::COPY_SRC)
    .union(BufferUsages::COPY_DST)
    .union(BufferUsages::VERTEX)
    .union(BufferUsages::INDEX)
    .union(BufferUsages::INDIRECT);

fn check_words(operation: &'static str, Span { offset, bytes, .. }: Span<'_, Buffer>) -> Result<()> {
    if offset.is_multiple_of(WORD) && bytes.is_multiple_of(WORD) {
        return Ok(());
    }
    let reason = format!("wgpu moves whole 4-byte words only, not {bytes} bytes at offset {offset}");
    Err(Error::invalid(operation, reason))
}

impl Queue {
    /// A buffer of at least `bytes` bytes, and at least one word.
    pub fn alloc(&self, bytes: u64, usage: BufferUsages) -> Result<Buffer> {
        let create = || {
            self.guard(bytes, || {
                let size = bytes.max(1).checked_next_multiple_of(WORD);
                let size = size.filter(|&size| size <= self.limits.max_buffer_size);
                let size = size.ok_or(Error::out_of_memory(bytes))?;
                let descriptor =
                    wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
                Ok(self.device.create_buffer(&descriptor))
            })
        };
        match create() {
            // A dropped buffer keeps its memory until the work that uses it is seen to be done.
            Err(Error::OutOfMemory { .. }) => self.wait().and_then(|()| create()),
            first => first,
        }
    }

    pub fn write(&self, to: Span<'_, Buffer>, data: &[u8]) -> Result<()> {
        check_words("write", to)?;
        data.chunks(CHUNK_BYTES).zip((to.offset..).step_by(CHUNK_BYTES)).try_for_each(|(chunk, offset)| {
            self.submit(chunk.len() as u64, |_| self.raw.write_buffer(to.memory, offset, chunk))
        })
    }

    pub fn copy(&self, from: Span<'_, Buffer>, to: Span<'_, Buffer>) -> Result<()> {
        check_words("copy", from).and(check_words("copy", to))?;
        self.hold(Command::Copy {
            from: from.memory.clone(),
            from_offset: from.offset,
            to: to.memory.clone(),
            to_offset: to.offset,
            bytes: from.bytes,
        })
    }

    pub fn zero(&self, to: Span<'_, Buffer>) -> Result<()> {
        check_words("zero", to)?;
        self.hold(Command::Zero { to: to.memory.clone(), offset: to.offset, bytes: to.bytes })
    }
}

/// Downloads through a mappable buffer, which it keeps for the next time.
#[derive(Default)]
pub(crate) struct Reader(Mutex<Option<Buffer>>);

impl Reader {
    pub fn read(&self, queue: &Queue, from: Span<'_, Buffer>, data: &mut [u8]) -> Result<()> {
        check_words("read", from)?;
        let needed = data.len().min(CHUNK_BYTES).next_power_of_two() as u64;
        let kept = self.0.lock().take().filter(|kept| kept.size() >= needed);
        let fresh = || queue.alloc(needed, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let staging = kept.map_or_else(fresh, Ok)?;
        for (chunk, offset) in data.chunks_mut(CHUNK_BYTES).zip((from.offset..).step_by(CHUNK_BYTES)) {
            let bytes = chunk.len() as u64;
            queue.copy(Span { offset, bytes, ..from }, Span { memory: &staging, offset: 0, bytes })?;
            queue.flush()?;
            read_mapped(queue, &staging, chunk)?;
        }
        *self.0.lock() = Some(staging);
        Ok(())
    }
}

/// Waits for the start of a mappable buffer, and copies it to `data`.
fn read_mapped(queue: &Queue, staging: &Buffer, data: &mut [u8]) -> Result<()> {
    let range = ..data.len() as u64;
    queue.guard(0, || {
        let (sender, receiver) = mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, range, move |mapped| _ = sender.send(mapped));
        // Another thread's wait may be the one that runs the callback, a moment after ours returns.
        let mapped = loop {
            queue.wait()?;
            match receiver.recv_timeout(Duration::from_millis(10)) {
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                answer => break answer.unwrap_or(Err(wgpu::BufferAsyncError)),
            }
        };
        mapped.map_err(|error| driver(error.to_string()))?;
        data.copy_from_slice(&staging.get_mapped_range(range).map_err(|error| driver(error.to_string()))?);
        staging.unmap();
        Ok(())
    })
}
