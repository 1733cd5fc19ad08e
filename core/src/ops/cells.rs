//! The cell of each point in a regular grid.

use super::axis::{self, Axis};
use super::cell_list::MAX_CELLS;
use super::shader::{Shader, THREADS, narrow};
use crate::{Arg, Error, Float, Region, Result, Schedule};

static CELLS: &str = include_str!("cells.wgsl");

/// The cell of a point that has none: one with a NaN coordinate, or an infinite one on a periodic axis.
pub const NO_CELL: u32 = u32::MAX;

/// One axis of a grid of cells, whose faces lie where a histogram's edges would.
///
/// A coordinate `x` outside a periodic axis stands for `first + r`, where `r` is the exact remainder of
/// `x - first` by `last - first`, plus that length if it is negative; each step rounds to the type. A
/// coordinate outside any other axis is in the nearest cell.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CellAxis {
    /// The summary of the faces.
    pub axis: Axis,
    /// The index of the first face among those of all axes.
    pub base: u32,
    /// Whether coordinates wrap.
    pub periodic: bool,
}

impl CellAxis {
    /// Checks a box from `lower` to `upper`, and gives its axes, none periodic, and all their faces.
    pub fn make<T: Float>(lower: &[f64], upper: &[f64], cells: &[usize]) -> Result<(Vec<Self>, Vec<T>)> {
        const NAME: &str = "cell grid";
        if !(1..=3).contains(&cells.len()) {
            return Err(Error::invalid(NAME, format!("a grid has 1 to 3 dimensions, not {}", cells.len())));
        }
        let total = cells.iter().fold(1u64, |total, &along| total.saturating_mul(along as u64));
        Error::check_limit(NAME, "cells", total, MAX_CELLS)?;
        let (mut axes, mut faces) = (Vec::new(), Vec::<T>::new());
        for ((&low, &high), &count) in lower.iter().zip(upper).zip(cells) {
            let base = faces.len();
            faces.extend(axis::even_edges(NAME, low, high, count as u64)?.map(T::of_f64));
            axis::check_increasing(NAME, "face", T::DTYPE, faces[base..].iter().map(|&face| face.into()))?;
            let axis = Axis::measure(&faces[base..]);
            axis::check_span(NAME, &axis)?;
            axes.push(Self { axis, base: base as u32, periodic: false });
        }
        Ok((axes, faces))
    }
}

/// Gives each point the cell `x + nx * (y + ny * z)`, or [`NO_CELL`].
#[derive(Debug, Clone, Copy)]
pub struct PointsToCells<'a> {
    /// The axes from [`CellAxis::make`].
    pub axes: &'a [CellAxis],
    /// The faces from [`CellAxis::make`].
    pub faces: Region<'a>,
    /// The scalars in each point, of which the first are its coordinates.
    pub components: u64,
    /// The points.
    pub points: Region<'a>,
    /// A `u32` for each point.
    pub output: Region<'a>,
    /// A `u32` to which the number of points without a cell is added.
    pub skipped: Option<Region<'a>>,
}

impl<'a> PointsToCells<'a> {
    /// The number of points.
    pub fn count(&self) -> u64 {
        self.points.count(self.components * self.axes[0].axis.dtype.bytes())
    }

    pub(super) fn validate(&self, schedule: &Schedule<'a>) -> Result<()> {
        let (components, dimensions) = (self.components, self.axes.len() as u64);
        if components < dimensions {
            let reason =
                format!("the points have {components} components, but the grid has {dimensions} dimensions");
            return Err(Error::invalid(schedule.operation(), reason));
        }
        schedule.check_dtype(self.axes[0].axis.dtype)?;
        narrow(schedule, self.count() * components)?;
        self.skipped.map_or(Ok(()), |skipped| schedule.check_len("counter", skipped, 4, 1))?;
        schedule.check_len("output", self.output, 4, self.count())
    }

    /// Appends the portable body.
    pub fn portable(self, schedule: &mut Schedule<'a>) -> Result<()> {
        schedule.describe("a thread for each point; no scratch");
        let three =
            self.axes.iter().cycle().take(3).map(|along| along.axis.uniform(along.base, along.periodic));
        let sizes = [self.count() as u32, self.axes.len() as u32, self.components as u32];
        let grid = three.fold(Arg::bytes(&[]), Arg::then).and(&sizes);
        Shader::new(self.axes[0].axis.dtype, "points_to_cells", &[axis::WGSL, CELLS])
            .bind("grid", grid)
            .bind("edges", self.faces)
            .bind("points", self.points)
            .bind("cells", self.output)
            .bind("skipped", self.skipped.unwrap_or(Region::NONE))
            .launch_over(schedule, self.count(), THREADS)
    }
}
