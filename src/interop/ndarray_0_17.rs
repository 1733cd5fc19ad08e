//! Working with [`ndarray`] 0.17: uploading arrays and views, and downloading arrays.
//!
//! On the device an array is flat and row-major, which is the order that the operations take.

pub use ndarray;
use ndarray::{Array, ArrayRef, Dimension, IntoDimension};

use crate::{Buffer, Device, Error, Pod, Result, Slice};

/// The most that is gathered on the host at a time from a view that is not row-major.
const GATHER_BYTES: usize = 4 << 20;

/// A buffer with the elements of an array or a view, in row-major order whatever its strides.
///
/// ```
/// use onchip::interop::ndarray_0_17::ndarray::{array, s};
/// use onchip::interop::ndarray_0_17::upload;
///
/// let device = onchip::Device::best()?;
/// let matrix = array![[1, 2, 3], [4, 5, 6]];
/// assert_eq!(upload(&device, &matrix)?.to_vec()?, [1, 2, 3, 4, 5, 6]);
/// assert_eq!(upload(&device, &matrix.t())?.to_vec()?, [1, 4, 2, 5, 3, 6]);
/// assert_eq!(upload(&device, &matrix.slice(s![.., ..;-2]))?.to_vec()?, [3, 1, 6, 4]);
/// # Ok::<(), onchip::Error>(())
/// ```
///
/// # Errors
/// As [`Device::upload`].
pub fn upload<T: Pod, D: Dimension>(device: &Device, array: &ArrayRef<T, D>) -> Result<Buffer<T>> {
    if let Some(row_major) = array.as_slice() {
        return device.upload(row_major);
    }
    let mut buffer = device.uninitialized(array.len() as u64)?;
    // Four elements are a whole number of words, whatever their size.
    let at_a_time = GATHER_BYTES.div_ceil(size_of::<T>()).next_multiple_of(4);
    let (mut elements, mut gathered) = (array.iter(), Vec::new());
    for start in (0..array.len()).step_by(at_a_time) {
        gathered.clear();
        gathered.extend(elements.by_ref().take(at_a_time));
        buffer.slice_mut(start..start + gathered.len())?.write(&gathered)?;
    }
    Ok(buffer)
}

/// Waits for enqueued work, and copies a buffer or a slice to a row-major array of this shape.
///
/// ```
/// use onchip::interop::ndarray_0_17::download;
/// use onchip::interop::ndarray_0_17::ndarray::array;
///
/// let buffer = onchip::Device::best()?.upload(&[1, 2, 3, 4, 5, 6])?;
/// assert_eq!(download(&buffer, (2, 3))?, array![[1, 2, 3], [4, 5, 6]]);
/// assert_eq!(download(buffer.slice(4..)?, 2)?, array![5, 6]);
/// assert!(download(&buffer, (2, 2)).is_err());
/// # Ok::<(), onchip::Error>(())
/// ```
///
/// # Errors
/// [`Error::Shape`] if the shape has another number of elements, and the errors of [`Buffer::to_vec`].
pub fn download<'a, T: Pod, S: IntoDimension>(
    buffer: impl Into<Slice<'a, T>>,
    shape: S,
) -> Result<Array<T, S::Dim>> {
    let (buffer, shape) = (buffer.into(), shape.into_dimension());
    let expected = shape.size_checked().map_or(u64::MAX, |len| len as u64);
    Error::check_len("download", "buffer", buffer.len() as u64, expected)?;
    Array::from_shape_vec(shape, buffer.to_vec()?)
        .map_err(|error| Error::invalid("download", error.to_string()))
}
