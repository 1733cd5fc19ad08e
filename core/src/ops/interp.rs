//! Table lookups: at given points, and over an image by radius.

use super::shader::{THREADS, narrow};
use super::{Table, Windows};
use crate::{Arg, Error, Region, Result, Schedule};

static INTERP: &str = include_str!("interp.wgsl");

/// The queries in a tile.
const TILE: u64 = 8 * THREADS;
/// The width and height of a tile of an image.
const IMAGE_TILE: [u64; 2] = [128, 64];

/// Interpolates a table at each query, as `numpy.interp` does.
#[derive(Debug, Clone, Copy)]
pub struct Interp<'a> {
    /// The table.
    pub table: Table<'a>,
    /// Where to interpolate.
    pub queries: Region<'a>,
    /// One value for each query.
    pub output: Region<'a>,
}

impl<'a> Interp<'a> {
    /// The number of queries.
    pub fn count(&self) -> u64 {
        self.queries.count(self.table.axis.dtype.bytes())
    }

    pub(super) fn validate(&self, schedule: &Schedule<'a>) -> Result<()> {
        schedule.check_dtype(self.table.axis.dtype)?;
        schedule.check_len("output", self.output, self.table.axis.dtype.bytes(), self.count())
    }

    /// Appends the portable body.
    pub fn portable(self, schedule: &mut Schedule<'a>) -> Result<()> {
        let count = narrow(schedule, self.count())?;
        let wanted = self.table.wants_windows(schedule);
        let windows = if wanted { Windows::make(schedule, &self.table, self.count())? } else { None };
        let work = (self.count(), self.count().div_ceil(TILE));
        let (shader, groups) = self.table.shader(schedule, "interp", INTERP, work, windows);
        shader
            .sizes("count", [count])
            .bind("queries", self.queries)
            .bind("output", self.output)
            .launch(schedule, groups)
    }
}

/// Fills a row-major image from a table indexed by each pixel's distance from a centre.
#[derive(Debug, Clone, Copy)]
pub struct Radial<'a> {
    /// The table.
    pub table: Table<'a>,
    /// The number of columns.
    pub width: u64,
    /// The number of rows.
    pub height: u64,
    /// The centre as (column, row). It is finite, and may lie outside the image.
    pub center: [f64; 2],
    /// The length of a pixel's side, in the unit of the knots. It is positive and finite.
    pub pixel_size: f64,
    /// The image.
    pub output: Region<'a>,
}

/// Refuses an image or a centre beyond what `f32` arithmetic handles.
pub(super) fn check_image(operation: &'static str, width: u64, height: u64, center: [f64; 2]) -> Result<()> {
    Error::check_limit(operation, "pixels along one side", width.max(height), 1 << f32::MANTISSA_DIGITS)?;
    if center.iter().all(|at| at.abs() <= 1e18) {
        return Ok(());
    }
    Err(Error::invalid(operation, format!("the centre {center:?} is not within 1e18 pixels of the image")))
}

impl<'a> Radial<'a> {
    pub(super) fn validate(&self, schedule: &Schedule<'a>) -> Result<()> {
        let (operation, dtype) = (schedule.operation(), self.table.axis.dtype);
        schedule.check_dtype(dtype)?;
        check_image(operation, self.width, self.height, self.center)?;
        let size = if dtype.bytes() == 4 { f64::from(self.pixel_size as f32) } else { self.pixel_size };
        if !(size > 0.0 && size.is_finite()) {
            return Err(Error::invalid(
                operation,
                format!("the pixel size {} is not positive and finite in {dtype}", self.pixel_size),
            ));
        }
        schedule.check_len("output", self.output, dtype.bytes(), self.width * self.height)
    }

    /// Appends the portable body.
    pub fn portable(self, schedule: &mut Schedule<'a>) -> Result<()> {
        let pixels = narrow(schedule, self.width * self.height)?;
        let across = self.width.div_ceil(IMAGE_TILE[0]);
        let tiles = across * self.height.div_ceil(IMAGE_TILE[1]);
        let (shader, groups) = self.table.shader(schedule, "radial", INTERP, (pixels.into(), tiles), None);
        let packed = self.width.is_multiple_of(4)
            && self.output.offset().is_multiple_of(4 * self.table.axis.dtype.bytes());
        let [x, y] = self.center;
        let geometry = [x.round(), y.round(), x - x.round(), y - y.round(), self.pixel_size];
        shader
            .sizes("image", [self.width, self.height, across, tiles, packed.into()].map(|size| size as u32))
            .bind("geometry", Arg::numbers(self.table.axis.dtype, &geometry))
            .bind(if packed { "packs" } else { "output" }, self.output)
            .launch(schedule, groups)
    }
}
