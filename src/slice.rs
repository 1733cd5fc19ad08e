//! Borrowed ranges of a buffer.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};

use bytemuck::Pod;
use onchip_core::Region;

use crate::dispatch::Dispatch;
use crate::{Buffer, Device, Error, Result};

/// A range of a [`Buffer`], as an input. `&Buffer` converts into it.
pub struct Slice<'a, T> {
    pub(crate) region: Region<'a>,
    pub(crate) device: &'a Device,
    element: PhantomData<&'a [T]>,
}

/// A range of a [`Buffer`], as an output. `&mut Buffer` converts into it.
pub struct SliceMut<'a, T>(pub(crate) Slice<'a, T>);

impl<'a, T> Slice<'a, T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.region.count(size_of::<T>() as u64) as usize
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A range of this slice.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the range is not within the slice.
    pub fn slice(self, range: impl RangeBounds<usize>) -> Result<Self> {
        let len = self.len();
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => len,
        };
        if start > end || end > len {
            return Err(Error::invalid(
                "slice",
                format!("the range {start}..{end} is not within {len} elements"),
            ));
        }
        let bytes = |elements: usize| (elements * size_of::<T>()) as u64;
        Ok(Self { region: self.region.slice(bytes(start), bytes(end - start)), ..self })
    }
}

impl<'a, T: Pod> Slice<'a, T> {
    /// The same bytes as elements of another type, such as `[f32; 3]` as `f32`.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the slice is not aligned for `U`, or is not a whole number of them.
    pub fn cast<U: Pod>(self) -> Result<Slice<'a, U>> {
        let Self { region, device, .. } = self;
        let (size, align) = (size_of::<U>() as u64, align_of::<U>() as u64);
        if size == 0 || !region.bytes().is_multiple_of(size) || !region.offset().is_multiple_of(align) {
            let (bytes, offset, ty) = (region.bytes(), region.offset(), std::any::type_name::<U>());
            return Err(Error::invalid(
                "cast",
                format!("{bytes} bytes at offset {offset} are not an array of {ty}"),
            ));
        }
        Ok(Slice { region, device, element: PhantomData })
    }

    /// As [`Buffer::to_vec`].
    ///
    /// # Errors
    /// [`Error::DeviceLost`] if any enqueued work faulted.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut data = bytemuck::try_zeroed_vec(self.len()).map_err(|()| {
            Error::invalid("read", format!("the host has no room for {} bytes", self.region.bytes()))
        })?;
        self.read(&mut data)?;
        Ok(data)
    }

    /// As [`Buffer::read`].
    ///
    /// # Errors
    /// [`Error::Shape`] if the lengths differ.
    pub fn read(&self, into: &mut [T]) -> Result<()> {
        Error::check_len("read", "into", into.len() as u64, self.len() as u64)?;
        self.device.engine.read(self.region, bytemuck::cast_slice_mut(into))
    }

    /// As [`Buffer::item`].
    ///
    /// # Errors
    /// [`Error::Shape`] if the length is not 1.
    pub fn item(&self) -> Result<T> {
        Error::check_len("item", "buffer", self.len() as u64, 1)?;
        let mut item = T::zeroed();
        self.read(std::slice::from_mut(&mut item))?;
        Ok(item)
    }
}

impl<'a, T> SliceMut<'a, T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A range of this slice.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the range is not within the slice.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<SliceMut<'_, T>> {
        self.0.slice(range).map(SliceMut)
    }
}

impl<'a, T: Pod> SliceMut<'a, T> {
    /// As [`Slice::cast`].
    ///
    /// # Errors
    /// [`Error::Invalid`] if the slice is not aligned for `U`, or is not a whole number of them.
    pub fn cast<U: Pod>(self) -> Result<SliceMut<'a, U>> {
        self.0.cast().map(SliceMut)
    }

    /// As [`Buffer::to_vec`].
    ///
    /// # Errors
    /// [`Error::DeviceLost`] if any enqueued work faulted.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.0.to_vec()
    }

    /// As [`Buffer::write`].
    ///
    /// # Errors
    /// [`Error::Shape`] if the lengths differ.
    pub fn write(&mut self, data: &[T]) -> Result<()> {
        Error::check_len("write", "data", data.len() as u64, self.len() as u64)?;
        self.0.device.engine.write(self.0.region, bytemuck::cast_slice(data))
    }
}

impl<T> Clone for Slice<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Slice<'_, T> {}

impl<'a, T> From<&'a Buffer<T>> for Slice<'a, T> {
    fn from(buffer: &'a Buffer<T>) -> Self {
        Self { region: buffer.allocation.region(), device: buffer.device(), element: PhantomData }
    }
}

impl<'a, T> From<&'a SliceMut<'_, T>> for Slice<'a, T> {
    fn from(slice: &'a SliceMut<'_, T>) -> Self {
        slice.0
    }
}

impl<'a, T> From<&'a mut Buffer<T>> for SliceMut<'a, T> {
    fn from(buffer: &'a mut Buffer<T>) -> Self {
        Self(Slice::from(&*buffer))
    }
}

impl<'a, T> From<&'a mut SliceMut<'_, T>> for SliceMut<'a, T> {
    fn from(slice: &'a mut SliceMut<'_, T>) -> Self {
        Self(slice.0)
    }
}

impl<T> fmt::Debug for Slice<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Slice").field("len", &self.len()).field("device", self.device).finish()
    }
}

impl<T> fmt::Debug for SliceMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SliceMut").field(&self.0).finish()
    }
}
