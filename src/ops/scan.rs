//! Prefix sums.

use onchip_core::{Region, ops};

use super::call::{Call, finishers};
use crate::{Device, Number, Result, Slice};

/// The running sums of an array. Integers wrap; floats keep the tolerance of a sum at every element.
#[derive(Debug)]
#[must_use = "an operation does nothing until `run` or `run_into` is called"]
pub struct Scan<'a, T> {
    call: Call<'a>,
    input: Slice<'a, T>,
    inclusive: bool,
}

impl<T: Number> Scan<'_, T> {
    finishers!(T);

    fn output_len(&self) -> usize {
        self.input.len()
    }

    fn operation<'s>(&'s self, output: Region<'s>) -> Result<ops::Scan<'s>> {
        Ok(ops::Scan {
            dtype: T::DTYPE,
            inclusive: self.inclusive,
            input: self.call.input("x", self.input)?,
            output,
        })
    }
}

impl Device {
    /// For each element, the sum of those up to and including it.
    ///
    /// ```
    /// let device = onchip::Device::best()?;
    /// let x = device.upload(&[3, 1, 4])?;
    /// assert_eq!(device.inclusive_scan(&x).run()?.to_vec()?, [3, 4, 8]);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn inclusive_scan<'a, T: Number>(&'a self, x: impl Into<Slice<'a, T>>) -> Scan<'a, T> {
        Scan { call: self.call("inclusive_scan"), input: x.into(), inclusive: true }
    }

    /// For each element, the sum of those before it.
    ///
    /// ```
    /// let device = onchip::Device::best()?;
    /// let x = device.upload(&[3, 1, 4])?;
    /// assert_eq!(device.exclusive_scan(&x).run()?.to_vec()?, [0, 3, 4]);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn exclusive_scan<'a, T: Number>(&'a self, x: impl Into<Slice<'a, T>>) -> Scan<'a, T> {
        Scan { call: self.call("exclusive_scan"), input: x.into(), inclusive: false }
    }
}
