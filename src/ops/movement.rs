//! Filling, copying, and moving elements by index.

use bytemuck::Pod;
use onchip_core::{Region, ops};

use super::InPlace;
use super::call::{Call, finishers};
use crate::{Device, Index, Outline, Result, Slice, SliceMut};

/// Elements picked by index. See [`Device::gather`].
#[derive(Debug)]
#[must_use = "an operation does nothing until `run` or `run_into` is called"]
pub struct Gather<'a, T, I> {
    call: Call<'a>,
    input: Slice<'a, T>,
    indices: Slice<'a, I>,
    skipped: Option<Slice<'a, u32>>,
}

impl<'a, T: Pod, I: Index> Gather<'a, T, I> {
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
    arguments: Gather<'a, T, I>,
    output: Slice<'a, T>,
}

impl<'a, T: Pod, I: Index> Scatter<'a, T, I> {
    /// Adds the number of indices out of range to `counter`, a buffer of one element.
    pub fn count_skipped(self, counter: impl Into<SliceMut<'a, u32>>) -> Self {
        Self { arguments: self.arguments.count_skipped(counter), ..self }
    }

    /// Enqueues the operation.
    ///
    /// # Errors
    /// An input without one element for each index, or a size past a limit.
    pub fn run(self) -> Result<()> {
        self.arguments.call.run(self.operation()?)
    }

    /// How the operation would run.
    ///
    /// # Errors
    /// As [`Scatter::run`].
    pub fn plan(&self) -> Result<Outline> {
        self.arguments.call.plan(self.operation()?)
    }

    fn operation(&self) -> Result<ops::Scatter<'_>> {
        let output = self.arguments.call.input("output", self.output)?;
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
    pub fn gather<'a, T: Pod, I: Index>(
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
    pub fn scatter<'a, T: Pod, I: Index>(
        &'a self,
        input: impl Into<Slice<'a, T>>,
        indices: impl Into<Slice<'a, I>>,
        output: impl Into<SliceMut<'a, T>>,
    ) -> Scatter<'a, T, I> {
        Scatter {
            arguments: Gather { call: self.call("scatter"), ..self.gather(input, indices) },
            output: output.into().0,
        }
    }

    /// Sets every element to `value`, which has up to 16 4-byte words.
    ///
    /// ```
    /// let device = onchip::Device::best()?;
    /// let mut x = device.zeros(3)?;
    /// device.fill(7, x.slice_mut(1..)?).run()?;
    /// assert_eq!(x.to_vec()?, [0, 7, 7]);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn fill<'a, T: Pod>(&'a self, value: T, output: impl Into<SliceMut<'a, T>>) -> InPlace<'a> {
        InPlace::new(self.call("fill"), |call| {
            call.schedule(ops::Fill::new(bytemuck::bytes_of(&value), call.output("output", output)?))
        })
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
    ) -> InPlace<'a> {
        InPlace::new(self.call("copy"), |call| {
            let (input, output, bytes) =
                (call.input("input", input)?, call.output("output", output)?, size_of::<T>() as u64);
            let mut schedule = self.schedule("copy");
            schedule.check_len("output", output, bytes, input.count(bytes))?;
            schedule.describe("the backend's own copy; no scratch");
            schedule.copy(input, output);
            Ok(schedule)
        })
    }
}
