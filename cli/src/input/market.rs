//! The Matrix Market exchange format.

use super::number::{self, Notation};
use super::{Matrix, table_shape};
use crate::array::{Array, Element, MAX_ELEMENTS, checked_size, reserve, zeros};
use crate::error::{Error, Result, count, fail, quote};

/// A matrix as (row, column, value) triplets, with both triangles. Repeated positions add up.
pub struct Sparse<T> {
    pub rows: usize,
    pub columns: usize,
    pub entries: Vec<(u32, u32, T)>,
}

impl<T: Element> Sparse<T> {
    pub fn to_dense(&self) -> Result<Array<T>> {
        let mut values = zeros::<T>(checked_size("a dense copy", self.rows, self.columns)?)?;
        for &(row, column, value) in &self.entries {
            let cell = &mut values[row as usize * self.columns + column as usize];
            let so_far: f64 = (*cell).into();
            // Adding to zero would lose the sign of -0.
            let sum = if so_far == 0.0 { Some(value) } else { T::fit(so_far + value.into()) };
            let Some(sum) = sum else {
                fail!("the entries at ({}, {}) add up to more than {} holds", row + 1, column + 1, T::DTYPE);
            };
            *cell = sum;
        }
        Ok(Array::new(table_shape(self.rows, self.columns), values))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Field {
    Real,
    Integer,
    Pattern,
}

#[derive(Clone, Copy, PartialEq)]
enum Symmetry {
    General,
    Symmetric,
    Skew,
}

struct Banner {
    coordinate: bool,
    field: Field,
    symmetry: Symmetry,
}

/// The banner and its line, among the comments at the top.
fn find_banner(text: &str) -> Option<(&str, usize)> {
    const WORD: &str = "MatrixMarket";
    let mut comments = text.lines().map(str::trim).zip(1..).take_while(|(line, _)| is_skipped(line));
    comments.find_map(|(line, number)| {
        let (word, rest) = line.trim_start_matches(['%', ' ']).split_at_checked(WORD.len())?;
        word.eq_ignore_ascii_case(WORD).then_some((rest, number))
    })
}

pub fn has_banner(text: &str) -> bool {
    find_banner(text).is_some()
}

fn is_skipped(line: &str) -> bool {
    line.is_empty() || line.starts_with('%')
}

impl Banner {
    fn parse(banner: &str, line: usize) -> Result<Self> {
        let banner = banner.to_lowercase();
        let ["matrix", format, field, symmetry] = banner.split_whitespace().take(5).collect::<Vec<_>>()[..]
        else {
            fail!(at line, "expected `%%MatrixMarket matrix FORMAT FIELD SYMMETRY`");
        };
        let coordinate = match format {
            "coordinate" => true,
            "array" => false,
            _ => fail!(at line, "the format {} is not `coordinate` or `array`", quote(format)),
        };
        let field = match field {
            "real" | "double" => Field::Real,
            "integer" | "unsigned-integer" => Field::Integer,
            "pattern" if coordinate => Field::Pattern,
            _ => fail!(at line, "{} values are not supported in {format} format", quote(field)),
        };
        let symmetry = match symmetry {
            "general" => Symmetry::General,
            "symmetric" | "hermitian" => Symmetry::Symmetric,
            "skew-symmetric" => Symmetry::Skew,
            _ => fail!(at line, "{} is not `general`, `symmetric` or `skew-symmetric`", quote(symmetry)),
        };
        Ok(Self { coordinate, field, symmetry })
    }

    /// The rows, the columns and the number of entries that follow.
    fn sizes(&self, text: &str) -> Result<(usize, usize, usize)> {
        let sizes: Option<Vec<usize>> =
            text.split_whitespace().take(4).map(|size| size.parse().ok()).collect();
        let (rows, columns, listed) = match (sizes.as_deref(), self.coordinate) {
            (Some(&[rows, columns, entries]), true) => (rows, columns, Some(entries)),
            (Some(&[rows, columns]), false) => (rows, columns, None),
            (_, true) => fail!("expected the numbers of rows, columns and entries, found {}", quote(text)),
            (_, false) => fail!("expected the numbers of rows and columns, found {}", quote(text)),
        };
        if rows.max(columns) > MAX_ELEMENTS {
            fail!("{rows} x {columns} is past the limit of {MAX_ELEMENTS} rows or columns");
        }
        let stored = match self.symmetry {
            Symmetry::General => rows.saturating_mul(columns),
            _ if rows != columns => fail!("a matrix with symmetry is square, but this is {rows} x {columns}"),
            Symmetry::Symmetric => rows.saturating_mul(rows + 1) / 2,
            Symmetry::Skew => rows.saturating_mul(rows.saturating_sub(1)) / 2,
        };
        Ok((rows, columns, listed.unwrap_or(stored)))
    }

    fn value<T: Element>(&self, text: &str) -> Result<T> {
        let value: T = number::parse(text, Notation::PLAIN)?;
        if self.field == Field::Integer && value.into().fract() != 0.0 {
            fail!("{} is not an integer, as the banner says it is", quote(text));
        }
        Ok(value)
    }

    /// The value that an entry implies across the diagonal.
    fn mirror<T: Element>(&self, row: usize, column: usize, value: T) -> Result<Option<T>> {
        match self.symmetry {
            Symmetry::Skew if row == column && value.into() != 0.0 => {
                fail!("the diagonal of a skew-symmetric matrix is zero, but this entry is {value}")
            }
            _ if row == column => Ok(None),
            Symmetry::General => Ok(None),
            Symmetry::Symmetric => Ok(Some(value)),
            Symmetry::Skew => match T::fit(0.0 - value.into()) {
                None => fail!("the negative of {value} does not fit {}", T::DTYPE),
                negative => Ok(negative),
            },
        }
    }
}

pub fn read<T: Element>(text: &str) -> Result<Matrix<T>> {
    let (banner, line) = find_banner(text).unwrap_or(("", 1));
    let banner = Banner::parse(banner, line)?;
    let mut lines = text.lines().map(str::trim).zip(1..).filter(|(line, _)| !is_skipped(line));
    let Some((sizes, line)) = lines.next() else { fail!(at line, "no line of sizes follows the banner") };
    let (rows, columns, claimed) = banner.sizes(sizes).map_err(|error| Error::at(line, error))?;
    let held = lines.clone().count();
    if held != claimed {
        fail!(at line, "the header claims {claimed} entries, but the file holds {}", count(held, "line"));
    }
    if banner.coordinate {
        let mut matrix = Sparse { rows, columns, entries: Vec::new() };
        reserve(&mut matrix.entries, if banner.symmetry == Symmetry::General { held } else { 2 * held })?;
        let mut triangle = None;
        for (text, line) in lines {
            add_entry(&mut matrix, &banner, text, &mut triangle).map_err(|error| Error::at(line, error))?;
        }
        return Ok(Matrix::Sparse(matrix));
    }

    // An array goes down each column, from the diagonal if it has symmetry.
    let first_row = |column: usize| match banner.symmetry {
        Symmetry::General => 0,
        Symmetry::Symmetric => column,
        Symmetry::Skew => column + 1,
    };
    let positions = (0..columns).flat_map(|column| (first_row(column)..rows).map(move |row| (row, column)));
    let mut values = zeros(rows * columns)?;
    for ((text, line), (row, column)) in lines.zip(positions) {
        let at_line = |error| Error::at(line, error);
        let value = banner.value(text).map_err(at_line)?;
        values[row * columns + column] = value;
        if let Some(mirrored) = banner.mirror(row, column, value).map_err(at_line)? {
            values[column * columns + row] = mirrored;
        }
    }
    Ok(Matrix::Dense(Array::new(table_shape(rows, columns), values)))
}

/// `lower` says which triangle the entries so far were in.
fn add_entry<T: Element>(
    matrix: &mut Sparse<T>,
    banner: &Banner,
    text: &str,
    lower: &mut Option<bool>,
) -> Result<()> {
    let mut fields = text.split_whitespace();
    let (row, column, value) = match (std::array::from_fn(|_| fields.next()), banner.field) {
        ([Some(row), Some(column), None, None], Field::Pattern) => (row, column, "1"),
        (_, Field::Pattern) => fail!("expected a row and a column, found {}", quote(text)),
        ([Some(row), Some(column), Some(value), None], _) => (row, column, value),
        _ => fail!("expected a row, a column and a value, found {}", quote(text)),
    };
    let index = |text: &str, what: &str, len: usize| match text.parse::<usize>() {
        Ok(number) if (1..=len).contains(&number) => Ok(number - 1),
        _ => fail!("the {what} {} is not a whole number from 1 to {len}", quote(text)),
    };
    let (row, column) = (index(row, "row", matrix.rows)?, index(column, "column", matrix.columns)?);
    let value = banner.value(value)?;
    matrix.entries.push((row as u32, column as u32, value));
    if let Some(mirrored) = banner.mirror(row, column, value)? {
        if *lower.get_or_insert(row > column) != (row > column) {
            fail!(
                "a matrix with symmetry lists one triangle, but this has entries in both; is it `general`?"
            );
        }
        matrix.entries.push((column as u32, row as u32, mirrored));
    }
    Ok(())
}
