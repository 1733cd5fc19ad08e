//! Sums, extremes and norms.

use std::marker::PhantomData;

use bytemuck::Pod;
use onchip_core::Region;
use onchip_core::ops::{self, Reduction};

use super::call::{Call, finishers};
use crate::{Device, Float, Number, Result, Slice};

/// A reduction of elements of type `T` to one value of type `R`, or to one for each row.
///
/// NaN propagates: a sum, an extreme or a norm of values with a NaN is NaN, and the index of an extreme is
/// that of the first NaN. The result stays on the device; [`Buffer::item`](crate::Buffer::item) reads it.
#[derive(Debug)]
#[must_use = "an operation does nothing until `run` or `run_into` is called"]
pub struct Reduce<'a, T, R> {
    call: Call<'a>,
    kind: Reduction,
    input: Slice<'a, T>,
    other: Option<Slice<'a, T>>,
    rows: usize,
    result: PhantomData<R>,
}

impl<T: Number, R: Pod> Reduce<'_, T, R> {
    /// Takes the input as `rows` rows of equal length, and reduces each.
    pub fn rows(self, rows: usize) -> Self {
        Self { rows, ..self }
    }

    finishers!(R);

    fn output_len(&self) -> usize {
        self.rows
    }

    fn operation<'s>(&'s self, output: Region<'s>) -> Result<ops::Reduce<'s>> {
        let input = self.call.input("x", self.input)?;
        let other = self.call.optional("y", self.other)?.unwrap_or(Region::NONE);
        Ok(ops::Reduce { kind: self.kind, dtype: T::DTYPE, input, other, rows: self.rows as u64, output })
    }
}

impl Device {
    fn reduce<'a, T, R>(
        &'a self,
        name: &'static str,
        kind: Reduction,
        input: Slice<'a, T>,
    ) -> Reduce<'a, T, R> {
        Reduce { call: self.call(name), kind, input, other: None, rows: 1, result: PhantomData }
    }

    /// The sum. That of integers is 64 bits wide, and that of nothing is 0.
    ///
    /// ```
    /// let device = onchip::Device::best()?;
    /// let x = device.upload(&[u32::MAX, 1])?;
    /// assert_eq!(device.sum(&x).run()?.item()?, 1 << 32);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn sum<'a, T: Number>(&'a self, x: impl Into<Slice<'a, T>>) -> Reduce<'a, T, T::Sum> {
        self.reduce("sum", Reduction::Sum, x.into())
    }

    /// The sum of `x[i] * y[i]`. For integers it is 64 bits wide, and wraps.
    ///
    /// ```
    /// let device = onchip::Device::best()?;
    /// let (x, y) = (device.upload(&[1.0f32, 2.0])?, device.upload(&[3.0, 4.0])?);
    /// assert_eq!(device.dot(&x, &y).run()?.item()?, 11.0);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn dot<'a, T: Number>(
        &'a self,
        x: impl Into<Slice<'a, T>>,
        y: impl Into<Slice<'a, T>>,
    ) -> Reduce<'a, T, T::Sum> {
        Reduce { other: Some(y.into()), ..self.reduce("dot", Reduction::Dot, x.into()) }
    }

    /// The least value, with -0 below +0. That of nothing is an error.
    ///
    /// ```
    /// let device = onchip::Device::best()?;
    /// let x = device.upload(&[4, -9, 1])?;
    /// assert_eq!(device.min(&x).run()?.item()?, -9);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn min<'a, T: Number>(&'a self, x: impl Into<Slice<'a, T>>) -> Reduce<'a, T, T> {
        self.reduce("min", Reduction::Min, x.into())
    }

    /// The greatest value, with +0 above -0. That of nothing is an error.
    ///
    /// ```
    /// let device = onchip::Device::best()?;
    /// let x = device.upload(&[2.0, f32::NAN, 5.0])?;
    /// assert!(device.max(&x).run()?.item()?.is_nan());
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn max<'a, T: Number>(&'a self, x: impl Into<Slice<'a, T>>) -> Reduce<'a, T, T> {
        self.reduce("max", Reduction::Max, x.into())
    }

    /// The index of the first [least](Device::min) value, from the start of `x` or of its row. It is a
    /// `u64`, since `x` may have more than 2³² elements.
    ///
    /// ```
    /// let device = onchip::Device::best()?;
    /// let x = device.upload(&[4, 9, 1, 9])?;
    /// assert_eq!(device.argmin(x.slice(1..)?).run()?.item()?, 1);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn argmin<'a, T: Number>(&'a self, x: impl Into<Slice<'a, T>>) -> Reduce<'a, T, u64> {
        self.reduce("argmin", Reduction::ArgMin, x.into())
    }

    /// The index of the first [greatest](Device::max) value, counted as in [`Device::argmin`].
    ///
    /// ```
    /// let device = onchip::Device::best()?;
    /// let x = device.upload(&[4, 9, 1, 9])?;
    /// assert_eq!(device.argmax(&x).run()?.item()?, 1);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn argmax<'a, T: Number>(&'a self, x: impl Into<Slice<'a, T>>) -> Reduce<'a, T, u64> {
        self.reduce("argmax", Reduction::ArgMax, x.into())
    }

    /// The sum of magnitudes.
    ///
    /// ```
    /// let device = onchip::Device::best()?;
    /// let x = device.upload(&[3.0f32, -4.0])?;
    /// assert_eq!(device.norm_l1(&x).run()?.item()?, 7.0);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn norm_l1<'a, T: Float>(&'a self, x: impl Into<Slice<'a, T>>) -> Reduce<'a, T, T> {
        self.reduce("norm_l1", Reduction::Norm1, x.into())
    }

    /// The Euclidean norm. It overflows or underflows only where the norm itself does.
    ///
    /// ```
    /// let device = onchip::Device::best()?;
    /// let x = device.upload(&[3e30f32, -4e30])?;
    /// assert!((device.norm_l2(&x).run()?.item()? / 5e30 - 1.0).abs() < 1e-6);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn norm_l2<'a, T: Float>(&'a self, x: impl Into<Slice<'a, T>>) -> Reduce<'a, T, T> {
        self.reduce("norm_l2", Reduction::Norm2, x.into())
    }

    /// The greatest magnitude. That of nothing is 0.
    ///
    /// ```
    /// let device = onchip::Device::best()?;
    /// let x = device.upload(&[3.0f32, -4.0])?;
    /// assert_eq!(device.norm_max(&x).run()?.item()?, 4.0);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn norm_max<'a, T: Float>(&'a self, x: impl Into<Slice<'a, T>>) -> Reduce<'a, T, T> {
        self.reduce("norm_max", Reduction::NormMax, x.into())
    }
}
