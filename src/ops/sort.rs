//! Sorting.

use std::marker::PhantomData;

use bytemuck::Pod;
use onchip_core::{Region, ops};

use super::call::{Call, finishers};
use crate::{Device, Number, Result, Slice};

/// A sort of an array or of each row, which gives elements of type `R`.
///
/// The order is that of `numpy.argsort(kind="stable")`: ascending, with NaN last, -0 equal to +0, and equal
/// elements as they came. A row may have any width: one that does not fit on chip only changes the plan.
#[derive(Debug)]
#[must_use = "an operation does nothing until `run` or `run_into` is called"]
pub struct Sort<'a, T, R> {
    call: Call<'a>,
    input: Slice<'a, T>,
    rows: usize,
    indices: bool,
    result: PhantomData<R>,
}

impl<T: Number, R: Pod> Sort<'_, T, R> {
    /// Takes the input as `rows` rows of equal length, and sorts each.
    pub fn rows(self, rows: usize) -> Self {
        Self { rows, ..self }
    }

    finishers!(R);

    fn output_len(&self) -> usize {
        self.input.len()
    }

    fn operation<'s>(&'s self, output: Region<'s>) -> Result<ops::Sort<'s>> {
        let input = self.call.input("x", self.input)?;
        Ok(ops::Sort { dtype: T::DTYPE, input, rows: self.rows as u64, indices: self.indices, output })
    }
}

impl Device {
    /// The elements in order.
    ///
    /// ```
    /// let device = onchip::Device::best()?;
    /// let x = device.upload(&[3, 1, 2, 9, 8, 7])?;
    /// assert_eq!(device.sort(&x).rows(2).run()?.to_vec()?, [1, 2, 3, 7, 8, 9]);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn sort<'a, T: Number>(&'a self, x: impl Into<Slice<'a, T>>) -> Sort<'a, T, T> {
        Sort { call: self.call("sort"), input: x.into(), rows: 1, indices: false, result: PhantomData }
    }

    /// The indices that put the elements in order, from the start of `x` or of their row.
    ///
    /// ```
    /// let device = onchip::Device::best()?;
    /// let x = device.upload(&[3.0, f32::NAN, -0.0, 0.0, 3.0, f32::NEG_INFINITY])?;
    /// assert_eq!(device.argsort(&x).run()?.to_vec()?, [5, 2, 3, 0, 4, 1]);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn argsort<'a, T: Number>(&'a self, x: impl Into<Slice<'a, T>>) -> Sort<'a, T, u32> {
        Sort { call: self.call("argsort"), input: x.into(), rows: 1, indices: true, result: PhantomData }
    }
}
