//! Scaled sums, products and quotients of vectors.

use std::ops::{Mul, Neg};

use onchip_core::Region;
use onchip_core::ops::{self, Combination};

use super::InPlace;
use super::call::{Call, finishers};
use crate::{Buffer, Device, Float, Result, Slice, SliceMut};

/// A number from the host, a scalar on the device, or the ratio of two such scalars.
///
/// A `T` converts into it, and so does a buffer or slice of one element, such as the result of a reduction.
/// It can be negated, and multiplied by a `T`. A coefficient of 0 never reads its operand.
#[derive(Debug, Clone, Copy)]
pub struct Coefficient<'a, T> {
    factor: f64,
    numerator: Option<Slice<'a, T>>,
    denominator: Option<Slice<'a, T>>,
    guarded: bool,
}

impl<'a, T: Float> Coefficient<'a, T> {
    /// The ratio of two scalars on the device. 0 / 0 is 0.
    pub fn ratio(numerator: impl Into<Slice<'a, T>>, denominator: impl Into<Slice<'a, T>>) -> Self {
        Self { denominator: Some(denominator.into()), ..numerator.into().into() }
    }

    /// Makes the coefficient 0 unless it is finite and its denominator positive.
    pub(crate) fn guarded(self) -> Self {
        Self { guarded: true, ..self }
    }

    fn resident(&self, call: Call<'_>) -> Result<ops::Coefficient<'a>> {
        let [numerator, denominator] =
            [self.numerator, self.denominator].map(|part| call.optional("coefficient", part));
        Ok(ops::Coefficient {
            factor: self.factor,
            numerator: numerator?,
            denominator: denominator?,
            guarded: self.guarded,
        })
    }
}

impl<T: Float> From<T> for Coefficient<'_, T> {
    fn from(value: T) -> Self {
        Self { factor: value.into(), numerator: None, denominator: None, guarded: false }
    }
}

impl<'a, T: Float> From<Slice<'a, T>> for Coefficient<'a, T> {
    fn from(scalar: Slice<'a, T>) -> Self {
        Self { factor: 1.0, numerator: Some(scalar), denominator: None, guarded: false }
    }
}

impl<'a, T: Float> From<&'a Buffer<T>> for Coefficient<'a, T> {
    fn from(scalar: &'a Buffer<T>) -> Self {
        Slice::from(scalar).into()
    }
}

impl<T: Float> Neg for Coefficient<'_, T> {
    type Output = Self;

    fn neg(self) -> Self {
        Self { factor: -self.factor, ..self }
    }
}

impl<T: Float> Mul<T> for Coefficient<'_, T> {
    type Output = Self;

    fn mul(self, factor: T) -> Self {
        Self { factor: self.factor * factor.into(), ..self }
    }
}

/// `output = alpha * (x * y) + beta * output`, or the same with `x / y`, element by element.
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
        let [alpha, beta] = [1.0, 0.0].map(T::from_f64).map(Coefficient::from);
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

    finishers!(T, zeroed if |operation: &Self| operation.beta.factor != 0.0);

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
    ) -> InPlace<'a> {
        let x = x.into();
        InPlace::new(self.call("axpby"), |call| {
            let sum = Elementwise::new(call, Combination::First, x, x).alpha(alpha).beta(beta);
            call.schedule(sum.operation(call.output("y", y)?)?)
        })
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
