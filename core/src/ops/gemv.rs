//! Dense matrix-vector products and residuals.

use super::fold::{self, Fold};
use super::shader::Shader;
use crate::{Arg, DType, Error, Region, Result, Schedule};

static GEMV: &str = include_str!("gemv.wgsl");
pub(super) static UPDATE: &str = include_str!("update.wgsl");

/// The vectors and coefficients of `y = alpha * A * x + beta * b`, for any kind of matrix `A`.
#[derive(Debug, Clone, Copy)]
pub struct Update<'a> {
    /// A float type.
    pub dtype: DType,
    /// If it is 0, neither the matrix nor `x` is read.
    pub alpha: f64,
    /// The vector that is multiplied.
    pub x: Region<'a>,
    /// If it is 0, neither `b` nor `y` is read.
    pub beta: f64,
    /// The vector that is added, if it is not `y` itself.
    pub b: Option<Region<'a>>,
    /// The result.
    pub y: Region<'a>,
}

impl<'a> Update<'a> {
    pub(super) fn validate(&self, schedule: &Schedule<'a>, rows: u64, columns: u64) -> Result<()> {
        let bytes = self.dtype.bytes();
        schedule.check_dtype(self.dtype)?;
        schedule.check_len("x", self.x, bytes, columns)?;
        self.b.map_or(Ok(()), |b| schedule.check_len("b", b, bytes, rows))?;
        schedule.check_len("output", self.y, bytes, rows)
    }

    pub(super) fn bind(&self, shader: Shader<'a>) -> Shader<'a> {
        let addend: u32 = match self.b {
            _ if self.beta == 0.0 => 0,
            None => 1,
            Some(_) => 2,
        };
        shader
            .bind("coefficients", Arg::numbers(self.dtype, &[self.alpha, self.beta]).and(&[addend]))
            .bind("x", self.x)
            .bind("b", self.b.unwrap_or(Region::NONE))
            .bind("y", self.y)
    }

    /// The update by a matrix that is not to be read.
    pub(super) fn without_matrix(self, schedule: &mut Schedule<'a>) -> Result<()> {
        let rows = self.y.count(self.dtype.bytes());
        Gemv { a: Region::NONE, rows, columns: 0, leading: 0, transposed: false, update: self }
            .portable(schedule)
    }
}

/// A product of a dense row-major matrix, or of its transpose, and a vector.
#[derive(Debug, Clone, Copy)]
pub struct Gemv<'a> {
    /// The matrix. It reaches at least to the last element of the last row.
    pub a: Region<'a>,
    /// The rows as stored.
    pub rows: u64,
    /// The columns as stored.
    pub columns: u64,
    /// The distance between two rows, at least `columns`.
    pub leading: u64,
    /// Whether to multiply by the transpose.
    pub transposed: bool,
    /// The vectors and coefficients.
    pub update: Update<'a>,
}

impl<'a> Gemv<'a> {
    /// The lengths of `y` and of `x`.
    pub fn lengths(&self) -> (u64, u64) {
        if self.transposed { (self.columns, self.rows) } else { (self.rows, self.columns) }
    }

    /// The number of terms in each element of `y`: none if alpha is 0.
    pub fn terms(&self) -> u64 {
        if self.update.alpha == 0.0 { 0 } else { self.lengths().1 }
    }

    /// Refuses a matrix that `len` elements do not hold.
    pub fn check_matrix(
        operation: &'static str,
        len: u64,
        rows: u64,
        columns: u64,
        leading: u64,
    ) -> Result<()> {
        if leading < columns {
            return Err(Error::invalid(
                operation,
                format!("the leading dimension {leading} is under {columns} columns"),
            ));
        }
        let needed = if rows.min(columns) == 0 {
            0
        } else {
            (rows - 1).saturating_mul(leading).saturating_add(columns)
        };
        Error::check_len(operation, "matrix", len, needed.max(len))
    }

    pub(super) fn validate(&self, schedule: &Schedule<'a>) -> Result<()> {
        let len = self.a.count(self.update.dtype.bytes());
        Self::check_matrix(schedule.operation(), len, self.rows, self.columns, self.leading)?;
        let (outputs, inputs) = self.lengths();
        self.update.validate(schedule, outputs, inputs)
    }

    /// Appends the portable body.
    pub fn portable(self, schedule: &mut Schedule<'a>) -> Result<()> {
        schedule.describe("a team of threads sums each part of a row through a tree in scratch");
        let dtype = self.update.dtype;
        let (row_stride, column_stride) = if self.transposed { (1, self.leading) } else { (self.leading, 1) };
        let (rows, columns) = (self.lengths().0, self.terms());
        let shader =
            || self.update.bind(Shader::new(dtype, "fold", &[fold::WGSL, UPDATE, GEMV])).bind("a", self.a);
        Fold { rows, columns, row_stride, column_stride, accumulator_bytes: dtype.bytes() }
            .schedule(schedule, shader)
    }
}
