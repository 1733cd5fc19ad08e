//! `onchip residual` and `onchip solve`

use std::path::PathBuf;

use onchip::ops::{self, Csr, Dense};
use onchip::solve::{Convergence, Operator, Stop};
use onchip::{Buffer, DType, Device, Float};

use super::Outcome;
use crate::args::parse;
use crate::array::{Array, Element, with_float, zeros};
use crate::context::{Context, download, upload};
use crate::error::{Result, count, fail};
use crate::input::{Input, Matrix};

/// The most rows that `solve` makes vectors for on a header's word alone.
const UNBACKED_ROWS: usize = 1 << 20;

#[derive(Debug, clap::Args)]
pub struct Residual {
    /// The matrix: a dense table, or a Matrix Market file, which stays sparse
    a: PathBuf,
    /// A value for each column
    x: PathBuf,
    /// A value for each row
    b: PathBuf,
}

impl Residual {
    pub fn run(self, context: &mut Context) -> Result<()> {
        let [a, x, b] = [context.open(&self.a)?, context.open(&self.x)?, context.open(&self.b)?];
        with_float!(context.float_dtype(&a, &[&x, &b])?, T => Self::typed::<T>([a, x, b], context))
    }

    fn typed<T: Element + Float>([a, x, b]: [Input; 3], context: &mut Context) -> Result<()> {
        let (output, device) = (context.output(None)?, context.device()?);
        let name = a.name().to_owned();
        let a = context.read_matrix::<T>(a)?;
        let (rows, columns) = a.table();
        let x = upload(&device, fitting(context.read(x)?, &name, columns, "column")?)?;
        let b = upload(&device, fitting(context.read(b)?, &name, rows, "row")?)?;
        let a = Resident::upload(&device, a)?;
        let residual = device.residual(a.view()?, &x, &b);
        let residual = context.compute(&device, residual.plan(), || residual.run())?;
        context.write(&output, &download([rows], &residual)?)
    }
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Method {
    /// Conjugate gradients, for a symmetric positive definite matrix
    Cg,
    /// Jacobi's iteration, for a diagonally dominant matrix
    Jacobi,
}

#[derive(Debug, clap::Args)]
pub struct Solve {
    /// The square matrix: a dense table, or a Matrix Market file, which stays sparse
    a: PathBuf,
    /// A value for each row [default: ones]
    b: Option<PathBuf>,
    /// The solver
    #[arg(long, default_value = "cg")]
    method: Method,
    /// Precondition CG with the diagonal
    #[arg(long)]
    precondition: bool,
    /// The true relative residual to reach
    #[arg(long, value_name = "T", default_value = "1e-8", value_parser = parse::not_negative, allow_hyphen_values = true)]
    tol: f64,
    /// The iteration limit [default: 10 times the rows]
    #[arg(long, value_name = "N")]
    max_iterations: Option<usize>,
}

impl Solve {
    pub fn run(self, context: &mut Context) -> Result<Outcome> {
        let a = context.open(&self.a)?;
        let b = self.b.as_deref().map(|path| context.open(path)).transpose()?;
        let dtype = context.float_dtype(&a, b.as_ref().as_slice())?;
        with_float!(dtype, T => self.typed::<T>(a, b, dtype, context))
    }

    fn typed<T: Element + Float>(
        self,
        a: Input,
        b: Option<Input>,
        dtype: DType,
        context: &mut Context,
    ) -> Result<Outcome> {
        let (output, device) = (context.output(None)?, context.device()?);
        let name = a.name().to_owned();
        let a = context.read_matrix::<T>(a)?;
        let (rows, columns) = a.table();
        if rows != columns {
            fail!("{name}: expected a square matrix, but it is {rows} x {columns}");
        }
        let b = match b {
            Some(b) => fitting(context.read(b)?, &name, rows, "row")?,
            None => {
                if let Matrix::Sparse(sparse) = &a
                    && rows > sparse.entries.len().max(UNBACKED_ROWS)
                {
                    let entries = sparse.entries.len();
                    fail!(
                        "{name}: the matrix is singular: it has {rows} rows, and entries for at most {entries}"
                    );
                }
                let mut ones = zeros(rows)?;
                ones.fill(T::of_f64(1.0));
                ones
            }
        };
        let (b, a) = (upload(&device, b)?, Resident::upload(&device, a)?);
        // The product is the step of an iteration that has a plan worth showing.
        let plan = device.residual(a.view()?, &b, &b).plan();
        let (x, convergence) = context.compute(&device, plan, || match &a {
            Resident::Dense(data, _) => self.iterate(Dense::new(data, rows, rows)?, &b, context),
            Resident::Sparse(csr) => self.iterate(csr.as_ref(), &b, context),
        })?;
        context.write(&output, &download([rows], &x)?)?;
        if !convergence.converged() {
            return Ok(Outcome::Finding(format!(
                "{name}: did not converge to {:e}: {convergence}{}",
                self.tol,
                self.advice(convergence.stop, dtype)
            )));
        }
        context.notes.push(convergence.to_string());
        Ok(Outcome::Success)
    }

    /// The flags that may help a solve that did not converge.
    fn advice(&self, stop: Stop, dtype: DType) -> &'static str {
        let narrow = dtype == DType::F32;
        match stop {
            Stop::Stalled if narrow => "; in f32, raise `--tol`, or give `--dtype f64`",
            Stop::Stalled => "; raise `--tol`",
            Stop::IterationLimit if narrow => "; raise `--max-iterations` or `--tol`, or give `--dtype f64`",
            Stop::IterationLimit => "; raise `--max-iterations` or `--tol`",
            _ => "",
        }
    }

    fn iterate<T: Float>(
        &self,
        a: impl Operator<T>,
        b: &Buffer<T>,
        context: &Context,
    ) -> onchip::Result<(Buffer<T>, Convergence)> {
        let solve = match self.method {
            Method::Cg => b.device().cg(a, b).preconditioned(self.precondition),
            Method::Jacobi => b.device().jacobi(a, b),
        };
        let (limit, tolerance) = (self.max_iterations.unwrap_or(b.len().saturating_mul(10)), self.tol);
        let show = |done, residual: f64| {
            context.progress.set(format!(
                "iteration {done} of at most {limit}: residual {residual:.1e}, to reach {tolerance:e}"
            ));
        };
        solve.tolerance(tolerance).max_iterations(limit).on_progress(show).run()
    }
}

/// The values of a vector, which must have one for each of the `len` rows or columns of `matrix`.
fn fitting<T>(vector: Array<T>, matrix: &str, len: usize, side: &str) -> Result<Vec<T>> {
    let Array { name, values, .. } = vector.into_vector()?;
    if values.len() != len {
        fail!("{name}: it has {}, but {matrix} has {}", count(values.len(), "value"), count(len, side));
    }
    Ok(values)
}

/// A matrix on the device.
enum Resident<T> {
    Dense(Buffer<T>, (usize, usize)),
    Sparse(Box<Csr<T>>),
}

impl<T: Element + Float> Resident<T> {
    fn upload(device: &Device, matrix: Matrix<T>) -> Result<Self> {
        let (rows, columns) = matrix.table();
        Ok(match matrix {
            Matrix::Dense(array) => Self::Dense(upload(device, array.values)?, (rows, columns)),
            Matrix::Sparse(sparse) => {
                Self::Sparse(Box::new(Csr::from_triplets(device, rows, columns, sparse.entries)?))
            }
        })
    }

    fn view(&self) -> Result<ops::Matrix<'_, T>> {
        Ok(match self {
            Self::Dense(data, (rows, columns)) => Dense::new(data, *rows, *columns)?.into(),
            Self::Sparse(csr) => csr.as_ref().into(),
        })
    }
}
