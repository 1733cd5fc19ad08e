//! Scaled sums, products and quotients of vectors.

use onchip_core::Region;
use onchip_core::ops::{self, Combination};

use super::Coefficient;
use super::call::{Call, finishers};
use crate::{Device, Float, Result, Slice, SliceMut};

/// A scaled sum of two vectors. See [`Device::axpby`].
#[derive(Debug)]
#[must_use = "an operation does nothing until `run` is called"]
pub struct Axpby<'a, T> {
    call: Call<'a>,
    alpha: Coefficient<'a, T>,
    x: Slice<'a, T>,
    beta: Coefficient<'a, T>,
    y: SliceMut<'a, T>,
}

impl<T: Float> Axpby<'_, T> {
    finishers!(in place);

    fn operation(&self) -> Result<ops::Elementwise<'_>> {
        let Self { call, alpha, x, beta, .. } = *self;
        let sum = Elementwise { call, combination: Combination::First, x, y: x, alpha, beta };
        sum.operation(call.input("y", &self.y)?)
    }
}

/// `output = alpha * (x * y) + beta * output`, or the same with `x / y`, element by element. See
/// [`Device::multiply`] and [`Device::divide`].
#[derive(Debug)]
#[must_use = "an operation does nothing until `run` or `run_into` is called"]
pub struct Elementwise<'a, T> {
    call: Call<'a>,
    combination: Combination,
    x: Slice<'a, T>,
    y: Slice<'a, T>,
    alpha: Coefficient<'a, T>,
    beta: Coefficient<'a, T>,
}

impl<'a, T: Float> Elementwise<'a, T> {
    fn new(call: Call<'a>, combination: Combination, x: Slice<'a, T>, y: Slice<'a, T>) -> Self {
        let [alpha, beta] = [1.0, 0.0].map(T::of_f64).map(Coefficient::from);
        Self { call, combination, x, y, alpha, beta }
    }

    /// Sets the coefficient of the product or quotient. The default is 1.
    pub fn alpha(self, alpha: impl Into<Coefficient<'a, T>>) -> Self {
        Self { alpha: alpha.into(), ..self }
    }

    /// Sets the coefficient of the output's present contents. The default is 0.
    pub fn beta(self, beta: impl Into<Coefficient<'a, T>>) -> Self {
        Self { beta: beta.into(), ..self }
    }

    finishers!(T, zeroed if |operation: &Self| !operation.beta.is_zero());

    fn output_len(&self) -> usize {
        self.x.len()
    }

    fn operation<'s>(&self, output: Region<'s>) -> Result<ops::Elementwise<'s>>
    where
        'a: 's,
    {
        Ok(ops::Elementwise {
            dtype: T::DTYPE,
            combination: self.combination,
            alpha: self.alpha.resident(self.call)?,
            x: self.call.input("x", self.x)?,
            other: self.call.input("y", self.y)?,
            beta: self.beta.resident(self.call)?,
            y: output,
        })
    }
}

impl Device {
    /// `y = alpha * x + beta * y`. The coefficients may be on the device, so that a loop never reads back.
    ///
    /// ```
    /// use onchip::ops::Coefficient;
    ///
    /// let device = onchip::Device::best()?;
    /// let (x, mut y) = (device.upload(&[1.0f32, 1.0])?, device.upload(&[1.0, 3.0])?);
    /// // Remove from `y` its component along `x`.
    /// let (xy, xx) = (device.dot(&x, &y).run()?, device.dot(&x, &x).run()?);
    /// device.axpby(-Coefficient::ratio(&xy, &xx), &x, 1.0, &mut y).run()?;
    /// assert_eq!(y.to_vec()?, [-1.0, 1.0]);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn axpby<'a, T: Float>(
        &'a self,
        alpha: impl Into<Coefficient<'a, T>>,
        x: impl Into<Slice<'a, T>>,
        beta: impl Into<Coefficient<'a, T>>,
        y: impl Into<SliceMut<'a, T>>,
    ) -> Axpby<'a, T> {
        Axpby { call: self.call("axpby"), alpha: alpha.into(), x: x.into(), beta: beta.into(), y: y.into() }
    }

    /// `x[i] * y[i]`
    ///
    /// ```
    /// let device = onchip::Device::best()?;
    /// let (x, y) = (device.upload(&[1.0f32, 2.0])?, device.upload(&[3.0, 4.0])?);
    /// assert_eq!(device.multiply(&x, &y).run()?.to_vec()?, [3.0, 8.0]);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn multiply<'a, T: Float>(
        &'a self,
        x: impl Into<Slice<'a, T>>,
        y: impl Into<Slice<'a, T>>,
    ) -> Elementwise<'a, T> {
        Elementwise::new(self.call("multiply"), Combination::Product, x.into(), y.into())
    }

    /// `x[i] / y[i]`
    ///
    /// ```
    /// let device = onchip::Device::best()?;
    /// let (x, y) = (device.upload(&[1.0f32, 2.0])?, device.upload(&[2.0, 8.0])?);
    /// assert_eq!(device.divide(&x, &y).alpha(4.0).run()?.to_vec()?, [2.0, 1.0]);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn divide<'a, T: Float>(
        &'a self,
        x: impl Into<Slice<'a, T>>,
        y: impl Into<Slice<'a, T>>,
    ) -> Elementwise<'a, T> {
        Elementwise::new(self.call("divide"), Combination::Quotient, x.into(), y.into())
    }
}
