//! The results that WGSL allows for an `f32` expression, after the accuracy tables of its specification.
//!
//! A built-in whose accuracy is "inherited from" an expression is judged by that expression on intervals.

use std::ops::{Add, Div, Mul, Neg, RangeInclusive, Sub};

/// All numbers from `lo` to `hi`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Interval {
    lo: f64,
    hi: f64,
}

macro_rules! from_exact {
    ($($ty:ty),*) => {$(
        impl From<$ty> for Interval {
            fn from(value: $ty) -> Self {
                Self { lo: value.into(), hi: value.into() }
            }
        }
    )*};
}
from_exact!(f32, f64, u32, i32, bool);

/// One number, with no error.
pub fn exact(value: impl Into<f64>) -> Interval {
    value.into().into()
}

impl Interval {
    /// Any result will do: the operands are outside the domain.
    pub const ANY: Self = Self { lo: f64::NEG_INFINITY, hi: f64::INFINITY };

    pub fn allows(self, value: f64) -> bool {
        self == Self::ANY || self.range().contains(&value)
    }

    pub fn range(self) -> RangeInclusive<f64> {
        self.lo..=self.hi
    }

    /// The least interval that holds both.
    pub fn or(self, other: Self) -> Self {
        Self { lo: self.lo.min(other.lo), hi: self.hi.max(other.hi) }
    }

    /// Widened by an absolute error.
    pub fn within(self, error: f64) -> Self {
        Self { lo: self.lo - error, hi: self.hi + error }
    }

    /// Widened by `count` units in the last place of an `f32`.
    pub fn ulps(self, count: f64) -> Self {
        let magnitude = self.magnitude() as f32;
        if !magnitude.is_finite() {
            return Self::ANY;
        }
        self.within(count * f64::from(magnitude.next_up() - magnitude))
    }

    fn magnitude(self) -> f64 {
        self.lo.abs().max(self.hi.abs())
    }

    /// The image under a monotonic function.
    pub fn map(self, function: impl Fn(f64) -> f64) -> Self {
        let (a, b) = (function(self.lo), function(self.hi));
        if a.is_finite() && b.is_finite() { exact(a).or(exact(b)) } else { Self::ANY }
    }

    pub fn exp(self) -> Self {
        self.map(f64::exp).ulps(3.0 + 2.0 * self.magnitude())
    }

    pub fn exp2(self) -> Self {
        self.map(f64::exp2).ulps(3.0 + 2.0 * self.magnitude())
    }

    /// `log` or `log2`.
    pub fn log(self, function: fn(f64) -> f64) -> Self {
        let result = self.map(function);
        if self.hi >= 0.5 && self.lo <= 2.0 { result.within(2f64.powi(-21)) } else { result.ulps(3.0) }
    }

    pub fn inverse_sqrt(self) -> Self {
        self.map(|x| x.sqrt().recip()).ulps(2.0)
    }

    pub fn sqrt(self) -> Self {
        exact(1) / self.inverse_sqrt()
    }
}

impl Neg for Interval {
    type Output = Self;

    fn neg(self) -> Self {
        Self { lo: -self.hi, hi: -self.lo }
    }
}

// WGSL fixes no rounding mode, so "correctly rounded" means either neighbour.
impl Add for Interval {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { lo: self.lo + other.lo, hi: self.hi + other.hi }.ulps(1.0)
    }
}

impl Sub for Interval {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { lo: self.lo - other.hi, hi: self.hi - other.lo }.ulps(1.0)
    }
}

impl Mul for Interval {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        self.map(|x| x * other.lo).or(self.map(|x| x * other.hi)).ulps(1.0)
    }
}

impl Div for Interval {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        if other.range().contains(&0.0) {
            return Self::ANY;
        }
        self.map(|x| x / other.lo).or(self.map(|x| x / other.hi)).ulps(2.5)
    }
}
