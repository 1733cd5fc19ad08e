//! Arrays in host memory.

use std::str::FromStr;

use onchip::{Number, Pod};

use crate::error::{Error, Result, fail};
use crate::output::Cell;

/// The most elements in an array whose size comes from a flag or a header, with no data behind it.
pub const MAX_ELEMENTS: usize = 1 << 28;

/// A type that files are read as.
pub trait Element: Number + Into<f64> + FromStr + Cell {
    /// The same value, or for `f32` the nearest, if this type has one.
    fn fit(value: f64) -> Option<Self>;
}

impl Element for f64 {
    fn fit(value: f64) -> Option<Self> {
        Some(value)
    }
}

impl Element for f32 {
    fn fit(value: f64) -> Option<Self> {
        Some(value as f32).filter(|narrow| narrow.is_finite() == value.is_finite())
    }
}

impl Element for u32 {
    fn fit(value: f64) -> Option<Self> {
        Some(value as u32).filter(|&whole| f64::from(whole) == value)
    }
}

impl Element for i32 {
    fn fit(value: f64) -> Option<Self> {
        Some(value as i32).filter(|&whole| f64::from(whole) == value)
    }
}

/// Evaluates `$body` with `$T` naming the Rust type of a [`DType`](onchip::DType).
macro_rules! with_type {
    ($dtype:expr, $T:ident => $body:expr) => {
        $crate::array::with_type!($dtype, $T => $body, F32 f32, U32 u32, I32 i32)
    };
    ($dtype:expr, $T:ident => $body:expr, $($variant:ident $ty:ty),*) => {
        match $dtype {
            $(onchip::DType::$variant => {
                type $T = $ty;
                $body
            })*
            _ => {
                type $T = f64;
                $body
            }
        }
    };
}
pub(crate) use with_type;

/// As [`with_type`], for `f32` and `f64`.
macro_rules! with_float {
    ($dtype:expr, $T:ident => $body:expr) => {
        $crate::array::with_type!($dtype, $T => $body, F32 f32)
    };
}
pub(crate) use with_float;

/// Values in row-major order.
#[derive(Debug, Clone, PartialEq)]
pub struct Array<T> {
    /// The file that it was read from, for messages.
    pub name: String,
    pub shape: Vec<usize>,
    pub values: Vec<T>,
    /// For a text table, the row and the line at which each run of consecutive lines starts.
    pub line_runs: Vec<(usize, usize)>,
}

impl<T> Array<T> {
    pub fn new(shape: impl Into<Vec<usize>>, values: Vec<T>) -> Self {
        Self { name: String::new(), shape: shape.into(), values, line_runs: Vec::new() }
    }

    /// The rows and columns as they are printed: a vector is one column, and all dimensions but the last
    /// count as rows.
    pub fn table(&self) -> (usize, usize) {
        match self.shape.split_last() {
            Some((&columns, outer)) if !outer.is_empty() => (outer.iter().product(), columns),
            _ => (self.values.len(), 1),
        }
    }

    /// The shape, for a message.
    pub fn describe(&self) -> String {
        let (rows, columns) = self.table();
        format!("{rows} x {columns}")
    }

    /// Refuses anything but one row or one column.
    pub fn into_vector(self) -> Result<Self> {
        match self.table() {
            (1, _) | (_, 1) => Ok(self),
            _ => fail!("{}: expected one row or one column, but it is {}", self.name, self.describe()),
        }
    }

    /// The least and the greatest finite value, if there is one.
    pub fn finite_range(&self) -> Option<[f64; 2]>
    where
        T: Cell,
    {
        let finite = self.values.iter().map(|value| value.level()).filter(|level| level.is_finite());
        finite.map(|level| [level; 2]).reduce(|[low, high], [level, _]| [low.min(level), high.max(level)])
    }

    /// Where a row came from, for a message.
    pub fn locate(&self, row: usize) -> String {
        match self.line_runs.iter().rfind(|(first, _)| *first <= row) {
            Some((first, line)) => format!("line {}", line + row - first),
            None => format!("row {}", row + 1),
        }
    }
}

/// Makes room for `more` elements. Lack of memory is an error, where `Vec` would end the process.
pub fn reserve<T>(values: &mut Vec<T>, more: usize) -> Result<()> {
    values.try_reserve(more).or_else(|_| values.try_reserve_exact(more)).map_err(|_| {
        let bytes = (values.len() as u128 + more as u128) * size_of::<T>() as u128;
        Error::new(format_args!("out of memory: could not allocate {bytes} bytes"))
    })
}

/// `len` zeros.
pub fn zeros<T: Pod>(len: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len).map_err(|()| {
        Error::new(format_args!("out of memory: could not allocate {len} x {} bytes", size_of::<T>()))
    })
}

/// The size of a `rows` x `columns` array, if that is within [`MAX_ELEMENTS`].
pub fn checked_size(what: &str, rows: usize, columns: usize) -> Result<usize> {
    match rows.checked_mul(columns) {
        Some(size) if size.max(rows).max(columns) <= MAX_ELEMENTS => Ok(size),
        _ => fail!("{what} of {rows} x {columns} is past the limit of {MAX_ELEMENTS} elements"),
    }
}
