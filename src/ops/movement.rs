//! Moving elements by index.

use bytemuck::Pod;
use onchip_core::{Region, ops};

use super::call::{Call, finishers};
use crate::{Device, IndexType, Result, Slice, SliceMut};

/// Elements picked by index. See [`Device::gather`].
#[derive(Debug)]
#[must_use = "an operation does nothing until `run` or `run_into` is called"]
pub struct Gather<'a, T, I> {
    call: Call<'a>,
    input: Slice<'a, T>,
    indices: Slice<'a, I>,
    skipped: Option<Slice<'a, u32>>,
}

impl<'a, T: Pod, I: IndexType> Gather<'a, T, I> {
    /// Adds the number of indices out of range to `counter`, a buffer of one element.
    pub fn count_skipped(self, counter: impl Into<SliceMut<'a, u32>>) -> Self {
        Self { skipped: Some(counter.into().0), ..self }
    }

    finishers!(T, zeroed if |_| true);

    fn output_len(&self) -> usize {
        self.indices.len()
    }

    fn operation<'s>(&'s self, output: Region<'s>) -> Result<ops::Gather<'s>> {
        Ok(ops::Gather(ops::Indexed {
            element_bytes: size_of::<T>() as u64,
            indices: self.call.input("indices", self.indices)?,
            input: self.call.input("input", self.input)?,
            output,
            skipped: self.call.optional("counter", self.skipped)?,
        }))
    }
}

/// Elements put in place by index. See [`Device::scatter`].
#[derive(Debug)]
#[must_use = "an operation does nothing until `run` is called"]
pub struct Scatter<'a, T, I> {
    call: Call<'a>,
    arguments: Gather<'a, T, I>,
    output: SliceMut<'a, T>,
}

impl<'a, T: Pod, I: IndexType> Scatter<'a, T, I> {
    /// Adds the number of indices out of range to `counter`, a buffer of one element.
    pub fn count_skipped(self, counter: impl Into<SliceMut<'a, u32>>) -> Self {
        Self { arguments: self.arguments.count_skipped(counter), ..self }
    }

    finishers!(in place);

    fn operation(&self) -> Result<ops::Scatter<'_>> {
        let output = self.call.input("output", &self.output)?;
        Ok(ops::Scatter(self.arguments.operation(output)?.0))
    }
}

impl Device {
    /// `output[i] = input[indices[i]]`, for elements of any number of 4-byte words.
    ///
    /// An index out of range is skipped: its element of the output stays as it was, or is zero in a new one.
    ///
    /// ```
    /// let device = onchip::Device::best()?;
    /// let (input, indices) = (device.upload(&[10, 20, 30])?, device.upload(&[2, 7, 0])?);
    /// let mut skipped = device.zeros(1)?;
    /// let picked = device.gather(&input, &indices).count_skipped(&mut skipped).run()?;
    /// assert_eq!((picked.to_vec()?, skipped.item()?), (vec![30, 0, 10], 1));
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn gather<'a, T: Pod, I: IndexType>(
        &'a self,
        input: impl Into<Slice<'a, T>>,
        indices: impl Into<Slice<'a, I>>,
    ) -> Gather<'a, T, I> {
        Gather { call: self.call("gather"), input: input.into(), indices: indices.into(), skipped: None }
    }

    /// `output[indices[i]] = input[i]`, for elements of any number of 4-byte words.
    ///
    /// An index out of range is skipped. Among equal indices the last element wins, whole.
    ///
    /// ```
    /// let device = onchip::Device::best()?;
    /// let (input, indices) = (device.upload(&[10, 20])?, device.upload(&[2, 0])?);
    /// let mut output = device.zeros(3)?;
    /// device.scatter(&input, &indices, &mut output).run()?;
    /// assert_eq!(output.to_vec()?, [20, 0, 10]);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn scatter<'a, T: Pod, I: IndexType>(
        &'a self,
        input: impl Into<Slice<'a, T>>,
        indices: impl Into<Slice<'a, I>>,
        output: impl Into<SliceMut<'a, T>>,
    ) -> Scatter<'a, T, I> {
        let call = self.call("scatter");
        Scatter { call, arguments: Gather { call, ..self.gather(input, indices) }, output: output.into() }
    }
}
