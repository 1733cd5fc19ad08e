//! axpby, and element-wise products and quotients.

use super::shader::{Shader, THREADS, narrow};
use crate::{Arg, DType, Region, Result, Schedule};

static ELEMENTWISE: &str = include_str!("elementwise.wgsl");

/// `factor * (numerator / denominator)`, where a missing part is 1. It is 0 if the factor is, and for 0 / 0.
#[derive(Debug, Clone, Copy)]
pub struct Coefficient<'a> {
    /// The part that the host knows.
    pub factor: f64,
    /// One element on the device.
    pub numerator: Option<Region<'a>>,
    /// One element on the device.
    pub denominator: Option<Region<'a>>,
    /// Whether it is also 0 unless it is finite and its denominator positive. That lets a solver run on
    /// past a breakdown, which it only learns of later, without spoiling its vectors.
    pub guarded: bool,
}

impl Coefficient<'_> {
    fn flags(&self) -> u32 {
        u32::from(self.numerator.is_some())
            | u32::from(self.denominator.is_some()) << 1
            | u32::from(self.guarded) << 2
    }
}

/// How the two inputs of an [`Elementwise`] combine.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Combination {
    /// `x`
    First,
    /// `x * other`
    Product,
    /// `x / other`
    Quotient,
}

/// `y = alpha * combination(x, other) + beta * y`. A coefficient of 0 never reads its operand.
#[derive(Debug, Clone, Copy)]
pub struct Elementwise<'a> {
    /// A float type.
    pub dtype: DType,
    /// How `x` and `other` combine.
    pub combination: Combination,
    /// The coefficient of the combination.
    pub alpha: Coefficient<'a>,
    /// The first input.
    pub x: Region<'a>,
    /// The second input; `x` again for [`Combination::First`].
    pub other: Region<'a>,
    /// The coefficient of `y`.
    pub beta: Coefficient<'a>,
    /// The result.
    pub y: Region<'a>,
}

impl<'a> Elementwise<'a> {
    /// The number of elements.
    pub fn count(&self) -> u64 {
        self.x.count(self.dtype.bytes())
    }

    fn scalars(&self) -> [(&'static str, Option<Region<'a>>); 4] {
        [
            ("alpha_numerator", self.alpha.numerator),
            ("alpha_denominator", self.alpha.denominator),
            ("beta_numerator", self.beta.numerator),
            ("beta_denominator", self.beta.denominator),
        ]
    }

    pub(super) fn validate(&self, schedule: &Schedule<'a>) -> Result<()> {
        let bytes = self.dtype.bytes();
        schedule.check_dtype(self.dtype)?;
        let mut scalars = self.scalars().into_iter().filter_map(|(_, scalar)| scalar);
        scalars.try_for_each(|scalar| schedule.check_len("coefficient", scalar, bytes, 1))?;
        schedule.check_len("y", self.other, bytes, self.count())?;
        schedule.check_len("output", self.y, bytes, self.count())
    }

    /// Appends the portable body.
    pub fn portable(self, schedule: &mut Schedule<'a>) -> Result<()> {
        schedule.describe("a thread for each few elements; no scratch");
        let shader = Shader::new(self.dtype, "elementwise", &[ELEMENTWISE])
            .set("COMBINATION", self.combination as u32)
            .sizes("work", [narrow(schedule, self.count())?, self.alpha.flags(), self.beta.flags()])
            .bind("factors", Arg::numbers(self.dtype, &[self.alpha.factor, self.beta.factor]))
            .bind("x", self.x)
            .bind("other", self.other)
            .bind("y", self.y);
        // The kernel loads a missing scalar and discards it, so any memory will do.
        let shader = self
            .scalars()
            .into_iter()
            .fold(shader, |shader, (name, scalar)| shader.bind(name, scalar.unwrap_or(self.x)));
        shader.launch_over(schedule, self.count(), 4 * THREADS)
    }
}
