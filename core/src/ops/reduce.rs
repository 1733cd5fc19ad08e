//! Reductions of a whole array or of each row.

use super::fold::{self, Fold};
use super::shader::Shader;
use crate::{DType, Error, Region, Result, Schedule};

static SUM: &str = include_str!("reduce_sum.wgsl");
static EXTREME: &str = include_str!("reduce_extreme.wgsl");
static NORM: &str = include_str!("reduce_norm.wgsl");

/// What a row is reduced to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reduction {
    /// The sum; 64 bits wide for integers.
    Sum,
    /// The sum of products with a second array; 64 bits wide and wrapping for integers.
    Dot,
    /// The least value, with -0 below +0; the type's `NAN` if there is any NaN.
    Min,
    /// The greatest value, likewise.
    Max,
    /// The column, as a `u64`, of the first NaN or else of the first least value.
    ArgMin,
    /// The column, as a `u64`, of the first NaN or else of the first greatest value.
    ArgMax,
    /// The sum of magnitudes, of floats.
    Norm1,
    /// The Euclidean norm, of floats. It overflows or underflows only if the norm itself does.
    Norm2,
    /// The greatest magnitude, of floats; 0 for an empty row.
    NormMax,
}

impl Reduction {
    /// The size of one result.
    pub fn output_bytes(self, dtype: DType) -> u64 {
        match self {
            Self::Sum | Self::Dot => dtype.sum_bytes(),
            Self::ArgMin | Self::ArgMax => 8,
            _ => dtype.bytes(),
        }
    }
}

/// Reduces each row of a packed matrix to one value. A whole array is one row.
#[derive(Debug, Clone, Copy)]
pub struct Reduce<'a> {
    /// What to reduce to.
    pub kind: Reduction,
    /// The type of the input.
    pub dtype: DType,
    /// The rows, one after another.
    pub input: Region<'a>,
    /// The second array of a dot product.
    pub other: Region<'a>,
    /// The number of rows, which may be 0.
    pub rows: u64,
    /// One result for each row.
    pub output: Region<'a>,
}

impl<'a> Reduce<'a> {
    /// The length of each row, which may be 0 except for a minimum, a maximum or the index of one.
    pub fn columns(&self) -> u64 {
        self.input.count(self.dtype.bytes()).checked_div(self.rows).unwrap_or(0)
    }

    pub(super) fn validate(&self, schedule: &Schedule<'a>) -> Result<()> {
        use Reduction::{ArgMax, ArgMin, Dot, Max, Min};
        let len = self.input.count(self.dtype.bytes());
        schedule.check_dtype(self.dtype)?;
        schedule.check_rows(len, self.rows)?;
        if self.kind == Dot {
            schedule.check_len("y", self.other, self.dtype.bytes(), len)?;
        }
        if matches!(self.kind, Min | Max | ArgMin | ArgMax) && len == 0 && self.rows > 0 {
            return Err(Error::invalid(
                schedule.operation(),
                "an empty input has no least or greatest value",
            ));
        }
        schedule.check_len("output", self.output, self.kind.output_bytes(self.dtype), self.rows)
    }

    /// Appends the portable body.
    pub fn portable(self, schedule: &mut Schedule<'a>) -> Result<()> {
        use Reduction::{ArgMax, ArgMin, Dot, Max, Min, Norm1, Norm2, NormMax, Sum};
        let Self { kind, dtype, rows, output, .. } = self;
        let columns = self.columns();
        if columns == 0 {
            schedule.zero(output);
            return Ok(());
        }
        schedule.describe("a team of threads folds each part of a row through a tree in scratch");
        let shader = || {
            let fold = |file| Shader::new(dtype, "fold", &[fold::WGSL, file]).bind("input", self.input);
            match kind {
                Sum | Dot | Norm1 => fold(SUM)
                    .set("DOT", kind == Dot)
                    .sizes("absolute", [(kind == Norm1).into()])
                    .bind("other", self.other)
                    .bind("output", output),
                Norm2 => fold(NORM).bind("output", output),
                Min | Max | ArgMin | ArgMax | NormMax => {
                    let index = matches!(kind, ArgMin | ArgMax);
                    fold(EXTREME)
                        .sizes(
                            "wanted",
                            [!matches!(kind, Min | ArgMin), kind == NormMax, index].map(u32::from),
                        )
                        .bind(if index { "indices" } else { "values" }, output)
                }
            }
        };
        let accumulator_bytes = match kind {
            Sum | Dot | Norm1 => dtype.sum_bytes(),
            Norm2 => 4 * dtype.bytes(),
            _ => 2 * dtype.bytes(),
        };
        Fold { rows, columns, row_stride: columns, column_stride: 1, accumulator_bytes }
            .schedule(schedule, shader)
    }
}
