//! Arrays in device memory.

use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;

use bytemuck::Pod;
use onchip_core::Allocation;

use crate::dispatch::Dispatch;
use crate::{Device, Error, Result, Slice, SliceMut};

/// An array in a device's memory.
///
/// Calls take `&Buffer` as an input and `&mut Buffer` as an output, or a [`Slice`] or [`SliceMut`] of one.
/// A buffer may be dropped while enqueued work still uses it.
///
/// ```
/// let device = onchip::Device::best()?;
/// let mut buffer = device.upload(&[1, 2, 3, 4])?;
/// buffer.slice_mut(1..3)?.write(&[20, 30])?;
/// assert_eq!(buffer.to_vec()?, [1, 20, 30, 4]);
/// # Ok::<(), onchip::Error>(())
/// ```
pub struct Buffer<T> {
    // Declared first, so that it is freed while its device is still open.
    pub(crate) allocation: Allocation,
    device: Device,
    element: PhantomData<T>,
}

impl Device {
    /// A buffer that holds a copy of `data`.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`]. wgpu moves whole 4-byte words only, and refuses other sizes.
    pub fn upload<T: Pod>(&self, data: &[T]) -> Result<Buffer<T>> {
        let mut buffer = self.uninitialized(data.len() as u64)?;
        buffer.write(data)?;
        Ok(buffer)
    }

    /// A buffer of `len` elements whose bytes are all zero.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`].
    pub fn zeros<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        let buffer = self.uninitialized(len as u64)?;
        let mut schedule = self.schedule("zeros");
        schedule.zero(buffer.allocation.region());
        self.execute(schedule)?;
        Ok(buffer)
    }

    /// A buffer with any contents, which the caller overwrites before handing it out.
    pub(crate) fn uninitialized<T: Pod>(&self, len: u64) -> Result<Buffer<T>> {
        if size_of::<T>() == 0 {
            return Err(Error::invalid("allocate", "a buffer's elements cannot have size zero"));
        }
        let bytes = len.saturating_mul(size_of::<T>() as u64);
        if bytes > isize::MAX as u64 {
            return Err(Error::out_of_memory(bytes));
        }
        Ok(Buffer::new(self.engine.alloc(bytes)?, self))
    }
}

impl<T> Buffer<T> {
    pub(crate) fn new(allocation: Allocation, device: &Device) -> Self {
        Self { allocation, device: device.clone(), element: PhantomData }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        Slice::from(self).len()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The device that holds the buffer.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// A range of elements, as an input. It may start at any element.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the range is not within the buffer.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Slice<'_, T>> {
        Slice::from(self).slice(range)
    }

    /// A range of elements, as an output. It may start at any element.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the range is not within the buffer.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<SliceMut<'_, T>> {
        self.slice(range).map(SliceMut)
    }
}

impl<T: Pod> Buffer<T> {
    /// The same memory as elements of another type, without a copy. [`Slice::cast`] only borrows it.
    ///
    /// ```
    /// let flat = onchip::Device::best()?.upload(&[1, 2, 3, 4, 5, 6])?;
    /// assert_eq!(flat.cast::<[i32; 3]>()?.to_vec()?, [[1, 2, 3], [4, 5, 6]]);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Invalid`] if the buffer is not a whole number of `U`. It is then dropped.
    pub fn cast<U: Pod>(self) -> Result<Buffer<U>> {
        Slice::from(&self).cast::<U>()?;
        Ok(Buffer { allocation: self.allocation, device: self.device, element: PhantomData })
    }

    /// Waits for enqueued work, and copies the elements to the host.
    ///
    /// # Errors
    /// [`Error::DeviceLost`] if any of that work faulted.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        Slice::from(self).to_vec()
    }

    /// As [`Buffer::to_vec`], into memory of the same length.
    ///
    /// # Errors
    /// [`Error::Shape`] if the lengths differ.
    pub fn read(&self, into: &mut [T]) -> Result<()> {
        Slice::from(self).read(into)
    }

    /// As [`Buffer::to_vec`], for a buffer of one element such as a sum.
    ///
    /// # Errors
    /// [`Error::Shape`] if the length is not 1.
    pub fn item(&self) -> Result<T> {
        Slice::from(self).item()
    }

    /// Overwrites the buffer with `data`, after all work enqueued so far.
    ///
    /// # Errors
    /// [`Error::Shape`] if the lengths differ.
    pub fn write(&mut self, data: &[T]) -> Result<()> {
        SliceMut::from(self).write(data)
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer").field("len", &self.len()).field("device", &self.device).finish()
    }
}
