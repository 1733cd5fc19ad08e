//! Sparse matrices in compressed rows, and their products with vectors.

use std::borrow::Cow;

use super::gemv::UPDATE;
use super::segments::{self, Segments};
use super::shader::{Shader, THREADS};
use super::{MAX_ITEMS, Update};
use crate::{Error, Float, Region, Result, Schedule};

static SPMV: &str = include_str!("spmv.wgsl");

const NAME: &str = "csr";

/// A CSR matrix on the host that has passed its checks.
#[derive(Debug)]
pub struct HostCsr<'a, T: Float> {
    /// Where each row's entries start, and where the last row's end.
    pub offsets: Cow<'a, [u32]>,
    /// The column of each entry.
    pub columns: Cow<'a, [u32]>,
    /// The value of each entry.
    pub values: Cow<'a, [T]>,
}

fn check_size(rows: usize, columns: usize, entries: usize) -> Result<()> {
    Error::check_limit(NAME, "columns", columns as u64, MAX_ITEMS)?;
    Error::check_limit(NAME, "rows and entries", (rows as u64).saturating_add(entries as u64), MAX_ITEMS)
}

impl<'a, T: Float> HostCsr<'a, T> {
    /// Checks raw arrays. A row's entries may come in any order, and repeated columns add up.
    pub fn new(
        [rows, width]: [usize; 2],
        offsets: &'a [u32],
        columns: &'a [u32],
        values: &'a [T],
    ) -> Result<Self> {
        let entries = values.len();
        check_size(rows, width, entries)?;
        Error::check_len(NAME, "offsets", offsets.len() as u64, rows as u64 + 1)?;
        Error::check_len(NAME, "indices", columns.len() as u64, entries as u64)?;
        let invalid = |row: usize, why: String| Err(Error::invalid(NAME, format!("row {row} {why}")));
        if offsets[0] != 0 {
            return invalid(0, format!("starts at offset {}, not at 0", offsets[0]));
        }
        for (row, ends) in offsets.windows(2).enumerate() {
            let Some(within) = columns.get(ends[0] as usize..ends[1] as usize) else {
                return invalid(
                    row,
                    format!(
                        "has offsets {} to {}, which are not a range of {entries} entries",
                        ends[0], ends[1]
                    ),
                );
            };
            if let Some(column) = within.iter().find(|&&column| column as usize >= width) {
                return invalid(
                    row,
                    format!("has an entry in column {column}, but there are {width} columns"),
                );
            }
        }
        if offsets[rows] as usize != entries {
            return invalid(
                rows.saturating_sub(1),
                format!("ends at offset {}, but there are {entries} entries", offsets[rows]),
            );
        }
        Ok(Self { offsets: offsets.into(), columns: columns.into(), values: values.into() })
    }

    /// Sorts (row, column, value) triplets into rows, and adds up those at one position in their order.
    pub fn from_triplets([rows, width]: [usize; 2], mut triplets: Vec<(u32, u32, T)>) -> Result<Self> {
        check_size(rows, width, triplets.len())?;
        let outside = |(_, (row, column, _)): &(usize, &(u32, u32, T))| {
            *row as usize >= rows || *column as usize >= width
        };
        if let Some((i, (row, column, _))) = triplets.iter().enumerate().find(outside) {
            return Err(Error::invalid(
                NAME,
                format!("triplet {i} is at row {row}, column {column}, outside {rows} x {width}"),
            ));
        }
        triplets.sort_by_key(|&(row, column, _)| (row, column));
        let mut offsets: Vec<u32> = bytemuck::try_zeroed_vec(rows + 1)
            .map_err(|()| Error::invalid(NAME, format!("the host has no room for {rows} rows")))?;
        let (mut columns, mut values) = (Vec::new(), Vec::new());
        for same in triplets.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            offsets[same[0].0 as usize + 1] += 1;
            columns.push(same[0].1);
            values.push(T::of_f64(same.iter().map(|&(_, _, value)| value.into()).sum()));
        }
        (0..rows).for_each(|row| offsets[row + 1] += offsets[row]);
        Ok(Self { offsets: offsets.into(), columns: columns.into(), values: values.into() })
    }

    /// The most entries in one row.
    pub fn longest_row(&self) -> u64 {
        self.offsets.windows(2).map(|ends| ends[1] - ends[0]).max().unwrap_or(0).into()
    }

    /// Where the groups of a product start, so that no product has to search for it.
    pub fn tile_rows(&self) -> Vec<u32> {
        segments::rows_before(&self.offsets)
    }

    /// The first `len` entries of the diagonal.
    pub fn diagonal(&self, len: usize) -> Vec<T> {
        let entry = |(row, ends): (usize, &[u32])| {
            let on_diagonal =
                (ends[0] as usize..ends[1] as usize).filter(|&i| self.columns[i] as usize == row);
            T::of_f64(on_diagonal.fold(0.0, |sum, i| sum + self.values[i].into()))
        };
        self.offsets.windows(2).take(len).enumerate().map(entry).collect()
    }
}

/// A product of a CSR matrix, whose arrays were checked as a [`HostCsr`], and a vector.
#[derive(Debug, Clone, Copy)]
pub struct Spmv<'a> {
    /// A `u32` for each row and one for the end.
    pub offsets: Region<'a>,
    /// The column of each entry, as a `u32`.
    pub columns: Region<'a>,
    /// The value of each entry.
    pub values: Region<'a>,
    /// The number of columns.
    pub width: u64,
    /// The most entries in one row.
    pub longest_row: u64,
    /// What [`HostCsr::tile_rows`] gives.
    pub tile_rows: Region<'a>,
    /// The vectors and coefficients.
    pub update: Update<'a>,
}

impl<'a> Spmv<'a> {
    /// The number of rows.
    pub fn rows(&self) -> u64 {
        self.offsets.count(4).saturating_sub(1)
    }

    /// The number of entries.
    pub fn entries(&self) -> u64 {
        self.columns.count(4)
    }

    pub(super) fn validate(&self, schedule: &Schedule<'a>) -> Result<()> {
        self.update.validate(schedule, self.rows(), self.width)
    }

    /// Appends the portable body.
    pub fn portable(self, schedule: &mut Schedule<'a>) -> Result<()> {
        let Self { offsets, update, .. } = self;
        if update.alpha == 0.0 {
            return update.without_matrix(schedule);
        }
        let shader = |entry| {
            let shader = update.bind(Shader::new(update.dtype, entry, &[segments::WGSL, UPDATE, SPMV]));
            shader.bind("columns", self.columns).bind("values", self.values)
        };
        let (rows, most_entries) = (self.rows(), self.entries());
        if let Some((lanes, turns)) = self.teams() {
            schedule.describe("the rows have about the same length, and a few threads sum each");
            let shader = shader("sum_short_rows").set("LANES", lanes as u32).set("TURNS", turns as u32);
            let shader = shader.sizes("line", [rows as u32]).bind("offsets", offsets);
            return shader.launch_over(schedule, rows, THREADS / lanes);
        }
        schedule
            .describe("each group stages an equal share of the entries and rows, whatever the rows' lengths");
        Segments {
            offsets,
            rows,
            rows_before: Some(self.tile_rows),
            most_entries,
            longest_row: self.longest_row,
            accumulator_bytes: update.dtype.bytes(),
        }
        .schedule(schedule, shader)
    }

    /// The threads of a row and the entries of each, if treating every row as the longest wastes little.
    fn teams(&self) -> Option<(u64, u64)> {
        const MOST_LANES: u64 = 32;
        const MOST_TURNS: u64 = 8;
        let lanes = self.longest_row.div_ceil(MOST_TURNS).next_power_of_two();
        let even = self.rows() * self.longest_row <= 3 * (self.entries() + self.rows());
        (even && lanes <= MOST_LANES).then(|| (lanes, self.longest_row.div_ceil(lanes).max(1)))
    }
}
