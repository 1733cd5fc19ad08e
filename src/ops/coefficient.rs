//! Coefficients from the host or on the device.

use std::ops::{Mul, Neg};

use onchip_core::ops;

use super::call::Call;
use crate::{Buffer, Float, Result, Slice};

/// A number from the host, a scalar on the device, or the ratio of two such scalars.
///
/// A `T` converts into it, and so does a buffer or slice of one element, such as the result of a reduction.
/// It can be negated, and multiplied by a `T`. A coefficient of 0 drops its operand, even one that holds NaN.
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

    /// Whether the host knows it to be 0.
    pub(super) fn is_zero(&self) -> bool {
        self.factor == 0.0
    }

    pub(super) fn resident(&self, call: Call<'_>) -> Result<ops::Coefficient<'a>> {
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
        Self { factor: T::of_f64(self.factor * factor.into()).into(), ..self }
    }
}
