//! Iterative solvers for `A x = b` that keep their vectors and scalars on the device.
//!
//! [`Device::cg`] and [`Device::jacobi`] take any [`Operator`]: a dense or a sparse matrix, or a kernel of
//! your own. The host reads back once every few iterations, to decide whether to stop.

mod cg;
mod jacobi;
mod operator;
mod system;

use std::fmt;

pub use operator::Operator;
use system::System;

use crate::{Buffer, DType, Device, Error, Float, Result, Slice, SliceMut};

/// Why a solver stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stop {
    /// The true residual is within the tolerance.
    Converged,
    /// The iteration limit was reached.
    IterationLimit,
    /// The true residual no longer falls: the tolerance is below what the type's precision allows.
    Stalled,
    /// CG met a direction along which the matrix or its diagonal is not positive.
    Indefinite,
    /// The diagonal has a zero, by which the method would divide.
    ZeroDiagonal,
    /// Jacobi's residual grows.
    Diverged,
    /// The matrix, the right-hand side or the first guess holds NaN or infinity, or their products overflow.
    NotFinite,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Converged => "converged",
            Self::IterationLimit => "reached the iteration limit",
            Self::Stalled => "stalled at the limit of the type's precision",
            Self::Indefinite => "found that the matrix is not positive definite",
            Self::ZeroDiagonal => "found a zero on the diagonal",
            Self::Diverged => "diverged",
            Self::NotFinite => "met NaN or infinity",
        })
    }
}

/// How a solve ended. Not converging is a result, not an [`Error`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
#[must_use = "the solver may not have converged"]
pub struct Convergence {
    /// The iterations that went into `x`.
    pub iterations: usize,
    /// The true relative residual of `x`: the norm of `b - A x`, computed afresh, over that of `b`.
    pub residual: f64,
    /// Why the solver stopped.
    pub stop: Stop,
}

impl Convergence {
    /// Whether the residual is within the tolerance.
    pub fn converged(&self) -> bool {
        self.stop == Stop::Converged
    }
}

impl fmt::Display for Convergence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} after {} iterations, with a relative residual of {:.3e}",
            self.stop, self.iterations, self.residual
        )
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Method {
    Cg,
    Jacobi,
}

/// The options of a solve.
struct Options<'a> {
    tolerance: f64,
    max_iterations: Option<usize>,
    check_every: usize,
    preconditioned: bool,
    progress: Box<dyn FnMut(usize, f64) + 'a>,
}

/// A solve of `A x = b`. See [`Device::cg`] and [`Device::jacobi`].
///
/// It allocates its work vectors when it starts, and nothing as it iterates.
#[must_use = "a solver does nothing until `run` or `run_into` is called"]
pub struct Solve<'a, T, A> {
    device: &'a Device,
    method: Method,
    a: A,
    b: Slice<'a, T>,
    options: Options<'a>,
}

impl<'a, T: Float, A: Operator<T>> Solve<'a, T, A> {
    /// The most iterations between two reads.
    const MAX_CHECK_EVERY: u64 = 1 << 16;

    /// Sets the true relative residual to reach: by default 10⁻⁸ for `f64` and 10⁻⁵ for `f32`.
    pub fn tolerance(mut self, tolerance: f64) -> Self {
        self.options.tolerance = tolerance;
        self
    }

    /// Sets the iteration limit: by default ten times the number of unknowns.
    pub fn max_iterations(mut self, iterations: usize) -> Self {
        self.options.max_iterations = Some(iterations);
        self
    }

    /// Sets the iterations between two reads of the residual: by default 16.
    pub fn check_every(mut self, iterations: usize) -> Self {
        self.options.check_every = iterations;
        self
    }

    /// Whether CG divides by the operator's diagonal, as a preconditioner. Jacobi always does.
    pub fn preconditioned(mut self, preconditioned: bool) -> Self {
        self.options.preconditioned = preconditioned;
        self
    }

    /// Calls `progress` at each read, with the iterations so far and the relative residual.
    pub fn on_progress(mut self, progress: impl FnMut(usize, f64) + 'a) -> Self {
        self.options.progress = Box::new(progress);
        self
    }

    /// Solves from a first guess of zero.
    ///
    /// # Errors
    /// As [`Solve::run_into`].
    pub fn run(self) -> Result<(Buffer<T>, Convergence)> {
        let mut x = self.device.zeros(self.b.len())?;
        let convergence = self.run_into(&mut x)?;
        Ok((x, convergence))
    }

    /// Solves from the first guess in `x`, and leaves the last sound iterate there, however it stops.
    ///
    /// # Errors
    /// Vectors that do not match the operator, an option out of range, or an error of the operator's.
    pub fn run_into<'o>(self, x: impl Into<SliceMut<'o, T>>) -> Result<Convergence> {
        let Self { device, method, a, b, options } = self;
        let name = if method == Method::Cg { "cg" } else { "jacobi" };
        let (x, [rows, columns]) = (x.into(), a.shape());
        if rows != columns {
            return Err(Error::invalid(
                name,
                format!("the operator is {rows} x {columns}, and must be square"),
            ));
        }
        for (argument, vector) in [("b", b), ("x", x.0)] {
            device.region(name, argument, vector)?;
            Error::check_len(name, argument, vector.len() as u64, rows as u64)?;
        }
        if !(options.tolerance >= 0.0 && options.tolerance.is_finite()) {
            return Err(Error::invalid(
                name,
                format!("the tolerance {} is negative or not finite", options.tolerance),
            ));
        }
        if options.check_every == 0 {
            return Err(Error::invalid(name, "there must be at least one iteration between two checks"));
        }
        Error::check_limit(
            name,
            "iterations between two checks",
            options.check_every as u64,
            Self::MAX_CHECK_EVERY,
        )?;

        let mut a = a;
        let Some(system) = System::new(device, &mut a, b, SliceMut(x.0), options)? else {
            device.fill(T::zeroed(), x).run()?;
            return Ok(Convergence { iterations: 0, residual: 0.0, stop: Stop::Converged });
        };
        match method {
            Method::Cg => cg::solve(system),
            Method::Jacobi => jacobi::solve(system),
        }
    }
}

impl<T, A> fmt::Debug for Solve<'_, T, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solve").field("method", &self.method).field("b", &self.b).finish_non_exhaustive()
    }
}

impl Device {
    fn solve<'a, T: Float, A>(&'a self, method: Method, a: A, b: Slice<'a, T>) -> Solve<'a, T, A> {
        let tolerance = if T::DTYPE == DType::F64 { 1e-8 } else { 1e-5 };
        let options = Options {
            tolerance,
            max_iterations: None,
            check_every: 16,
            preconditioned: false,
            progress: Box::new(|_, _| ()),
        };
        Solve { device: self, method, a, b, options }
    }

    /// Solves `A x = b` by conjugate gradients, for a symmetric positive definite `A`.
    ///
    /// ```
    /// use onchip::ops::Csr;
    ///
    /// let device = onchip::Device::best()?;
    /// let a = Csr::from_triplets(&device, 2, 2, [(0, 0, 4.0f32), (0, 1, 1.0), (1, 0, 1.0), (1, 1, 3.0)])?;
    /// let b = device.upload(&[6.0, 7.0])?;
    /// let (x, convergence) = device.cg(&a, &b).preconditioned(true).run()?;
    /// assert!(convergence.converged());
    /// assert!(x.to_vec()?.iter().zip([1.0, 2.0]).all(|(x, exact)| (x - exact).abs() < 1e-4));
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn cg<'a, T: Float, A: Operator<T>>(&'a self, a: A, b: impl Into<Slice<'a, T>>) -> Solve<'a, T, A> {
        self.solve(Method::Cg, a, b.into())
    }

    /// Solves `A x = b` by Jacobi's iteration, which converges if `A` is strictly diagonally dominant.
    ///
    /// ```
    /// use onchip::ops::Dense;
    ///
    /// let device = onchip::Device::best()?;
    /// let (a, b) = (device.upload(&[4.0f32, 1.0, -1.0, 3.0])?, device.upload(&[6.0, 5.0])?);
    /// let (x, convergence) = device.jacobi(Dense::new(&a, 2, 2)?, &b).run()?;
    /// assert!(convergence.converged());
    /// assert!(x.to_vec()?.iter().zip([1.0, 2.0]).all(|(x, exact)| (x - exact).abs() < 1e-4));
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn jacobi<'a, T: Float, A: Operator<T>>(
        &'a self,
        a: A,
        b: impl Into<Slice<'a, T>>,
    ) -> Solve<'a, T, A> {
        self.solve(Method::Jacobi, a, b.into())
    }
}
