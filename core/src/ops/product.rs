//! Matrix-vector products whose coefficients may be on the device.

use super::{Coefficient, Combination, Elementwise, Gemv, Spmv, Update};
use crate::{Region, Result, Schedule};

/// A product whose coefficients are on the host.
#[derive(Debug, Clone, Copy)]
pub enum PlainProduct<'a> {
    /// By a dense matrix.
    Dense(Gemv<'a>),
    /// By a sparse matrix.
    Sparse(Spmv<'a>),
}

impl<'a> PlainProduct<'a> {
    /// The vectors and coefficients.
    pub fn update(&self) -> Update<'a> {
        match self {
            Self::Dense(Gemv { update, .. }) | Self::Sparse(Spmv { update, .. }) => *update,
        }
    }

    /// The same matrix with other vectors and coefficients.
    #[must_use]
    pub fn with_update(self, update: Update<'a>) -> Self {
        match self {
            Self::Dense(gemv) => Self::Dense(Gemv { update, ..gemv }),
            Self::Sparse(spmv) => Self::Sparse(Spmv { update, ..spmv }),
        }
    }

    fn add_to(self, schedule: &mut Schedule<'a>) -> Result<()> {
        match self {
            Self::Dense(gemv) => schedule.add(gemv),
            Self::Sparse(spmv) => schedule.add(spmv),
        }
    }
}

/// `y = alpha * A * x + beta * b`, with any coefficients.
#[derive(Debug, Clone, Copy)]
pub struct Product<'a> {
    /// The matrix and the vectors. Its coefficients are the factors of those below.
    pub plain: PlainProduct<'a>,
    /// The coefficient of `A * x`.
    pub alpha: Coefficient<'a>,
    /// The coefficient of `b`, or else of `y`.
    pub beta: Coefficient<'a>,
}

impl<'a> Product<'a> {
    pub(super) fn validate(&self, schedule: &Schedule<'a>) -> Result<()> {
        let bytes = self.plain.update().dtype.bytes();
        self.scalars().try_for_each(|scalar| schedule.check_len("coefficient", scalar, bytes, 1))?;
        match self.plain {
            PlainProduct::Dense(gemv) => gemv.validate(schedule),
            PlainProduct::Sparse(spmv) => spmv.validate(schedule),
        }
    }

    fn scalars(&self) -> impl Iterator<Item = Region<'a>> {
        [self.alpha, self.beta].into_iter().flat_map(|of| [of.numerator, of.denominator]).flatten()
    }

    /// Appends the portable body: the backend's own product, and an axpby for coefficients on the device.
    pub fn portable(self, schedule: &mut Schedule<'a>) -> Result<()> {
        if self.scalars().next().is_none() {
            return self.plain.add_to(schedule);
        }
        let update @ Update { dtype, b, y, .. } = self.plain.update();
        let product = schedule.temporary(y.bytes());
        self.plain
            .with_update(Update { alpha: 1.0, beta: 0.0, b: None, y: product, ..update })
            .add_to(schedule)?;

        let host = |factor| Coefficient { factor, numerator: None, denominator: None, guarded: false };
        let axpby = |alpha, x, beta| Elementwise {
            dtype,
            combination: Combination::First,
            alpha,
            x,
            other: x,
            beta,
            y,
        };
        let Some(b) = b else { return schedule.add(axpby(self.alpha, product, self.beta)) };
        schedule.add(axpby(self.beta, b, host(0.0)))?;
        schedule.add(axpby(self.alpha, product, host(1.0)))
    }
}
