//! Filling and copying.

use bytemuck::Pod;
use onchip_core::ops::{self, Kernels, Operation};
use onchip_core::{Region, Schedule};

use super::call::{Call, finishers};
use crate::{Device, Result, Slice, SliceMut};

/// One value in every element. See [`Device::fill`].
#[derive(Debug)]
#[must_use = "an operation does nothing until `run` is called"]
pub struct Fill<'a, T> {
    call: Call<'a>,
    value: T,
    output: SliceMut<'a, T>,
}

impl<T: Pod> Fill<'_, T> {
    finishers!(in place);

    fn operation(&self) -> Result<ops::Fill<'_>> {
        Ok(ops::Fill::new(bytemuck::bytes_of(&self.value), self.call.input("output", &self.output)?))
    }
}

/// A copy within a device. See [`Device::copy`].
#[derive(Debug)]
#[must_use = "an operation does nothing until `run` is called"]
pub struct CopySlice<'a, T> {
    call: Call<'a>,
    input: Slice<'a, T>,
    output: SliceMut<'a, T>,
}

impl<T: Pod> CopySlice<'_, T> {
    finishers!(in place);

    fn operation(&self) -> Result<Transfer<'_>> {
        let (input, output) =
            (self.call.input("input", self.input)?, self.call.input("output", &self.output)?);
        Ok(Transfer { element_bytes: size_of::<T>() as u64, input, output })
    }
}

struct Transfer<'a> {
    element_bytes: u64,
    input: Region<'a>,
    output: Region<'a>,
}

impl<'a> Operation<'a> for Transfer<'a> {
    fn check(&self, schedule: &Schedule<'a>) -> Result<()> {
        schedule.check_len("output", self.output, self.element_bytes, self.input.count(self.element_bytes))
    }

    fn dispatch(self, kernels: &dyn Kernels, schedule: &mut Schedule<'a>) -> Result<()> {
        kernels.copy(self.input, self.output, schedule)
    }
}

impl Device {
    /// Sets every element to `value`, which has up to 16 4-byte words.
    ///
    /// ```
    /// let device = onchip::Device::best()?;
    /// let mut x = device.zeros(3)?;
    /// device.fill(7, x.slice_mut(1..)?).run()?;
    /// assert_eq!(x.to_vec()?, [0, 7, 7]);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn fill<'a, T: Pod>(&'a self, value: T, output: impl Into<SliceMut<'a, T>>) -> Fill<'a, T> {
        Fill { call: self.call("fill"), value, output: output.into() }
    }

    /// Copies between two ranges of equal length on this device.
    ///
    /// ```
    /// let device = onchip::Device::best()?;
    /// let (input, mut output) = (device.upload(&[1, 2, 3])?, device.zeros(2)?);
    /// device.copy(input.slice(1..)?, &mut output).run()?;
    /// assert_eq!(output.to_vec()?, [2, 3]);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn copy<'a, T: Pod>(
        &'a self,
        input: impl Into<Slice<'a, T>>,
        output: impl Into<SliceMut<'a, T>>,
    ) -> CopySlice<'a, T> {
        CopySlice { call: self.call("copy"), input: input.into(), output: output.into() }
    }
}
