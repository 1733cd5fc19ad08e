//! Host memory in the role of device memory.

use bytemuck::Pod;
use onchip_core::backend::Span;
use onchip_core::{Error, Result};
use parking_lot::{MappedRwLockReadGuard, MappedRwLockWriteGuard, RwLock, RwLockReadGuard, RwLockWriteGuard};

/// A borrowed range of an allocation.
pub(crate) type Ref<'a, T> = MappedRwLockReadGuard<'a, [T]>;
/// An exclusively borrowed range of an allocation.
pub(crate) type RefMut<'a, T> = MappedRwLockWriteGuard<'a, [T]>;

/// An allocation, aligned for every scalar type.
///
/// The public API's `&` and `&mut` already keep readers and writers apart. The lock is never waited
/// for: it only lets this crate rely on that without `unsafe`.
#[derive(Debug)]
pub struct Memory(RwLock<Vec<u64>>);

impl Memory {
    pub(crate) fn zeroed(bytes: u64) -> Result<Self> {
        let words =
            usize::try_from(bytes.div_ceil(8)).ok().and_then(|len| bytemuck::try_zeroed_vec(len).ok());
        words.map(|words| Self(RwLock::new(words))).ok_or(Error::out_of_memory(bytes))
    }
}

fn range(span: Span<'_, Memory>) -> std::ops::Range<usize> {
    span.offset as usize..(span.offset + span.bytes) as usize
}

fn unusable() -> Error {
    Error::invalid("run", "a buffer is misaligned, or is both read and written through two arguments")
}

/// The span as elements of `T`.
pub(crate) fn read<T: Pod>(span: Span<'_, Memory>) -> Result<Ref<'_, T>> {
    let words = span.memory.0.try_read().ok_or_else(unusable)?;
    RwLockReadGuard::try_map(words, |words| {
        bytemuck::try_cast_slice(bytemuck::cast_slice::<u64, u8>(words).get(range(span))?).ok()
    })
    .map_err(|_| unusable())
}

/// The span as elements of `T`, for writing.
pub(crate) fn write<T: Pod>(span: Span<'_, Memory>) -> Result<RefMut<'_, T>> {
    let words = span.memory.0.try_write().ok_or_else(unusable)?;
    RwLockWriteGuard::try_map(words, |words| {
        bytemuck::try_cast_slice_mut(bytemuck::cast_slice_mut::<u64, u8>(words).get_mut(range(span))?).ok()
    })
    .map_err(|_| unusable())
}
