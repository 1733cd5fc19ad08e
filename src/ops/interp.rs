//! Tables, and looking them up at points or by radius.

use onchip_core::Region;
use onchip_core::ops::{self, Axis};

use super::call::{Call, finishers};
use crate::{Buffer, Device, Float, Result, Slice, SliceMut};

/// A function given by its values at up to 2²⁶ knots, and linear between them, on a device.
///
/// The knots are checked once, when the table is built. The values may be anything, and may change.
#[derive(Debug)]
pub struct Table<T> {
    axis: Axis,
    step: Option<f64>,
    knots: Buffer<T>,
    values: Buffer<T>,
}

impl<T: Float> Table<T> {
    /// A table with `values[i]` at `knots[i]`.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid), naming the index, unless the knots are finite and increase.
    pub fn new(device: &Device, knots: &[T], values: &[T]) -> Result<Self> {
        Self::upload(device, knots, values, None)
    }

    /// A table with `values[i]` at `first + i * step`, rounded once.
    ///
    /// # Errors
    /// As [`Table::new`].
    pub fn even(device: &Device, first: T, step: T, values: &[T]) -> Result<Self> {
        let knots: Vec<T> = (0..values.len()).map(|i| ops::Table::even_knot(first, step, i)).collect();
        Self::upload(device, &knots, values, Some(step))
    }

    fn upload(device: &Device, knots: &[T], values: &[T], step: Option<T>) -> Result<Self> {
        device.schedule("table").check_dtype(T::DTYPE)?;
        let (axis, step) = ops::Table::check_knots(knots, values.len(), step)?;
        Ok(Self { axis, step, knots: device.upload(knots)?, values: device.upload(values)? })
    }

    /// The knots.
    pub fn knots(&self) -> Slice<'_, T> {
        (&self.knots).into()
    }

    /// The values.
    pub fn values(&self) -> Slice<'_, T> {
        (&self.values).into()
    }

    /// The values, to be written from the host or as the output of another call.
    pub fn values_mut(&mut self) -> SliceMut<'_, T> {
        (&mut self.values).into()
    }

    fn resident(&self, call: Call<'_>, outside: Option<T>) -> Result<ops::Table<'_>> {
        let (knots, values) = (call.input("table", &self.knots)?, call.input("table", &self.values)?);
        Ok(ops::Table { axis: self.axis, step: self.step, knots, values, outside: outside.map(T::into) })
    }
}

/// A table's value at each query. See [`Device::interp`].
#[derive(Debug)]
#[must_use = "an operation does nothing until `run` or `run_into` is called"]
pub struct Interp<'a, T> {
    call: Call<'a>,
    table: &'a Table<T>,
    queries: Slice<'a, T>,
    outside: Option<T>,
}

impl<T: Float> Interp<'_, T> {
    /// Gives `value` outside the knots, where the default is the nearest entry.
    pub fn outside(self, value: T) -> Self {
        Self { outside: Some(value), ..self }
    }

    finishers!(T);

    fn output_len(&self) -> usize {
        self.queries.len()
    }

    fn operation<'s>(&'s self, output: Region<'s>) -> Result<ops::Interp<'s>> {
        let table = self.table.resident(self.call, self.outside)?;
        Ok(ops::Interp { table, queries: self.call.input("queries", self.queries)?, output })
    }
}

/// An image filled from a table by radius. See [`Device::radial`].
#[derive(Debug)]
#[must_use = "an operation does nothing until `run` or `run_into` is called"]
pub struct Radial<'a, T> {
    call: Call<'a>,
    table: &'a Table<T>,
    width: usize,
    height: usize,
    center: [f64; 2],
    pixel_size: f64,
    outside: Option<T>,
}

impl<T: Float> Radial<'_, T> {
    /// Sets the centre to column `x` and row `y`. It may lie between pixels, or outside the image.
    ///
    /// The default is the middle, `(width - 1) / 2` and `(height - 1) / 2`.
    pub fn center(self, x: f64, y: f64) -> Self {
        Self { center: [x, y], ..self }
    }

    /// Sets the length of a pixel's side in the unit of the knots. The default is 1.
    pub fn pixel_size(self, pixel_size: f64) -> Self {
        Self { pixel_size, ..self }
    }

    /// Gives `value` outside the knots, where the default is the nearest entry.
    pub fn outside(self, value: T) -> Self {
        Self { outside: Some(value), ..self }
    }

    finishers!(T);

    fn output_len(&self) -> usize {
        self.width.saturating_mul(self.height)
    }

    fn operation<'s>(&'s self, output: Region<'s>) -> Result<ops::Radial<'s>> {
        let Self { center, pixel_size, .. } = *self;
        let table = self.table.resident(self.call, self.outside)?;
        Ok(ops::Radial {
            table,
            width: self.width as u64,
            height: self.height as u64,
            center,
            pixel_size,
            output,
        })
    }
}

/// The middle of an image, as (column, row).
pub(super) fn middle(width: usize, height: usize) -> [f64; 2] {
    [width, height].map(|side| (side as f64 - 1.0) / 2.0)
}

impl Device {
    /// Interpolates a table linearly at each query, as `numpy.interp` does.
    ///
    /// A query at a knot gives exactly that knot's value, and NaN gives NaN.
    ///
    /// ```
    /// use onchip::ops::Table;
    ///
    /// let device = onchip::Device::best()?;
    /// let table = Table::new(&device, &[0.0f32, 1.0, 5.0], &[10.0, 20.0, 60.0])?;
    /// let queries = device.upload(&[-1.0, 0.5, 3.0])?;
    /// assert_eq!(device.interp(&table, &queries).run()?.to_vec()?, [10.0, 15.0, 40.0]);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn interp<'a, T: Float>(
        &'a self,
        table: &'a Table<T>,
        queries: impl Into<Slice<'a, T>>,
    ) -> Interp<'a, T> {
        Interp { call: self.call("interp"), table, queries: queries.into(), outside: None }
    }

    /// Fills a row-major image: each pixel is the table's value at its distance from the centre.
    ///
    /// A side has at most 2²⁴ pixels.
    ///
    /// ```
    /// use onchip::ops::Table;
    ///
    /// let device = onchip::Device::best()?;
    /// let table = Table::even(&device, 0.0f32, 5.0, &[0.0, 1.0])?;
    /// let image = device.radial(&table, 5, 4).center(0.0, 0.0).run()?.to_vec()?;
    /// assert_eq!(image[3 * 5 + 4], 1.0);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn radial<'a, T: Float>(&'a self, table: &'a Table<T>, width: usize, height: usize) -> Radial<'a, T> {
        Radial {
            call: self.call("radial"),
            table,
            width,
            height,
            center: middle(width, height),
            pixel_size: 1.0,
            outside: None,
        }
    }
}
