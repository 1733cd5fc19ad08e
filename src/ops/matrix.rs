//! Dense and sparse matrices.

use onchip_core::ops::{Gemv, HostCsr};

use crate::{Buffer, Device, Float, Result, Slice};

/// A view of a buffer as a row-major matrix.
#[derive(Debug)]
pub struct Dense<'a, T> {
    pub(crate) data: Slice<'a, T>,
    /// The rows and columns as stored.
    pub(crate) stored: [usize; 2],
    pub(crate) leading: usize,
    pub(crate) transposed: bool,
}

impl<'a, T: Float> Dense<'a, T> {
    /// A matrix whose rows follow one another, and fill `data`.
    ///
    /// # Errors
    /// [`Error::Shape`](crate::Error::Shape) if `data` has another length.
    pub fn new(data: impl Into<Slice<'a, T>>, rows: usize, columns: usize) -> Result<Self> {
        let data = data.into();
        crate::Error::check_len("dense", "matrix", data.len() as u64, rows.saturating_mul(columns) as u64)?;
        Self::with_leading_dimension(data, rows, columns, columns)
    }

    /// A matrix whose rows start `leading` elements apart, such as a block of a larger one.
    ///
    /// # Errors
    /// If `leading` is less than `columns`, or `data` ends before the last row does.
    pub fn with_leading_dimension(
        data: impl Into<Slice<'a, T>>,
        rows: usize,
        columns: usize,
        leading: usize,
    ) -> Result<Self> {
        let data = data.into();
        Gemv::check_matrix("dense", data.len() as u64, rows as u64, columns as u64, leading as u64)?;
        Ok(Self { data, stored: [rows, columns], leading, transposed: false })
    }

    /// The transpose, as a view of the same memory.
    #[must_use]
    pub fn transposed(self) -> Self {
        Self { transposed: !self.transposed, ..self }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.stored[usize::from(self.transposed)]
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.stored[usize::from(!self.transposed)]
    }
}

/// A sparse matrix in compressed rows, on a device. It is checked once, when it is built, and
/// split into the tiles that its products use.
///
/// ```
/// use onchip::ops::Csr;
///
/// let device = onchip::Device::best()?;
/// let a = Csr::from_triplets(&device, 2, 3, [(1, 2, 5.0f32), (0, 0, 1.0), (0, 0, 1.0)])?;
/// assert_eq!(a.entries(), 2);
/// assert_eq!(device.spmv(&a, &device.upload(&[1.0; 3])?).run()?.to_vec()?, [2.0, 5.0]);
/// # Ok::<(), onchip::Error>(())
/// ```
#[derive(Debug)]
pub struct Csr<T> {
    pub(super) offsets: Buffer<u32>,
    pub(super) indices: Buffer<u32>,
    pub(super) values: Buffer<T>,
    /// With 0 where no entry is stored.
    pub(crate) diagonal: Buffer<T>,
    pub(super) longest_row: u64,
    pub(super) tile_rows: Buffer<u32>,
    columns: usize,
}

impl<T: Float> Csr<T> {
    /// A matrix whose row `r` has the entries from `offsets[r]` up to `offsets[r + 1]`, each with its
    /// column in `indices` and its value in `values`.
    ///
    /// A row's entries may come in any order, and those in one column add up.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid), naming the row, for bad offsets or columns.
    pub fn new(
        device: &Device,
        rows: usize,
        columns: usize,
        offsets: &[u32],
        indices: &[u32],
        values: &[T],
    ) -> Result<Self> {
        Self::upload(device, [rows, columns], &HostCsr::new([rows, columns], offsets, indices, values)?)
    }

    /// A matrix from (row, column, value) triplets in any order. Those at one position add up.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid), naming the triplet, for one outside the matrix.
    pub fn from_triplets(
        device: &Device,
        rows: usize,
        columns: usize,
        triplets: impl IntoIterator<Item = (u32, u32, T)>,
    ) -> Result<Self> {
        Self::upload(
            device,
            [rows, columns],
            &HostCsr::from_triplets([rows, columns], triplets.into_iter().collect())?,
        )
    }

    fn upload(device: &Device, [rows, columns]: [usize; 2], host: &HostCsr<'_, T>) -> Result<Self> {
        device.schedule("csr").check_dtype(T::DTYPE)?;
        Ok(Self {
            offsets: device.upload(&host.offsets)?,
            indices: device.upload(&host.columns)?,
            values: device.upload(&host.values)?,
            diagonal: device.upload(&host.diagonal(rows.min(columns)))?,
            longest_row: host.longest_row(),
            tile_rows: device.upload(&host.tile_rows())?,
            columns,
        })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The number of stored entries.
    pub fn entries(&self) -> usize {
        self.values.len()
    }
}

/// A dense or a sparse matrix. [`Dense`] and `&`[`Csr`] convert into it.
#[derive(Debug)]
pub struct Matrix<'a, T>(pub(super) Storage<'a, T>);

#[derive(Debug)]
pub(super) enum Storage<'a, T> {
    Dense(Dense<'a, T>),
    Sparse(&'a Csr<T>),
}

impl<'a, T> From<Dense<'a, T>> for Matrix<'a, T> {
    fn from(matrix: Dense<'a, T>) -> Self {
        Self(Storage::Dense(matrix))
    }
}

impl<'a, T> From<&'a Csr<T>> for Matrix<'a, T> {
    fn from(matrix: &'a Csr<T>) -> Self {
        Self(Storage::Sparse(matrix))
    }
}

impl<T> Clone for Dense<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Dense<'_, T> {}
