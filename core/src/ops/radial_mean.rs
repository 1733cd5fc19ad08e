//! The mean of an image over each ring around a centre.

use super::MAX_ITEMS;
use super::axis::MAX_INTERVALS;
use super::interp::check_image;
use super::segments::{self, Segments};
use super::shader::Shader;
use crate::{DType, Error, Region, Result, Schedule};

static RADIAL_MEAN: &str = include_str!("radial_mean.wgsl");

/// Rings of equal width over a row-major image.
#[derive(Debug, Clone, Copy)]
pub struct RingGeometry<'a> {
    /// The number of columns.
    pub width: u64,
    /// The number of rows.
    pub height: u64,
    /// The centre as (column, row).
    pub center: [f64; 2],
    /// The width of a ring in pixels.
    pub ring_width: f64,
    /// The number of rings; by default enough for every pixel.
    pub rings: Option<u64>,
    /// The pixels to leave out.
    pub mask: Option<&'a [bool]>,
}

impl RingGeometry<'_> {
    /// The offsets of the rings, and the pixels in order of their rings.
    ///
    /// The host decides membership once, in `f64`, so that it is the same on every device.
    pub fn sort_pixels(&self) -> Result<(Vec<u32>, Vec<u32>)> {
        const NAME: &str = "rings";
        let Self { width, height, center: [x, y], ring_width, .. } = *self;
        check_image(NAME, width, height, self.center)?;
        Error::check_limit(NAME, "pixels", width * height, MAX_ITEMS - MAX_INTERVALS)?;
        self.mask.map_or(Ok(()), |mask| Error::check_len(NAME, "mask", mask.len() as u64, width * height))?;
        if !(ring_width > 0.0 && ring_width.is_finite()) {
            return Err(Error::invalid(
                NAME,
                format!("the ring width {ring_width} is not positive and finite"),
            ));
        }
        let ring_at = |row: u64, column: u64| ((column as f64 - x).hypot(row as f64 - y) / ring_width) as u64;
        let rings = self.rings.unwrap_or_else(|| match (height.checked_sub(1), width.checked_sub(1)) {
            (Some(row), Some(column)) => ring_at(0, 0)
                .max(ring_at(0, column))
                .max(ring_at(row, 0))
                .max(ring_at(row, column))
                .saturating_add(1),
            _ => 0,
        });
        Error::check_limit(NAME, "rings", rings, MAX_INTERVALS)?;

        let members = || {
            let kept =
                (0..width * height).filter(|&pixel| self.mask.is_none_or(|mask| !mask[pixel as usize]));
            let placed = kept.map(|pixel| (ring_at(pixel / width, pixel % width), pixel as u32));
            placed.filter(|&(ring, _)| ring < rings).map(|(ring, pixel)| (ring as usize, pixel))
        };
        let mut pixels: Vec<u32> = bytemuck::try_zeroed_vec((width * height) as usize).map_err(|()| {
            Error::invalid(NAME, format!("the host has no room for {width} x {height} pixels"))
        })?;
        let mut offsets = vec![0u32; rings as usize + 1];
        members().for_each(|(ring, _)| offsets[ring + 1] += 1);
        (0..rings as usize).for_each(|ring| offsets[ring + 1] += offsets[ring]);
        let mut next = offsets.clone();
        for (ring, pixel) in members() {
            pixels[next[ring] as usize] = pixel;
            next[ring] += 1;
        }
        pixels.truncate(offsets[rings as usize] as usize);
        Ok((offsets, pixels))
    }
}

/// The weighted mean and the number of the pixels in each ring.
///
/// Pixels that are NaN, or whose weight is 0 or NaN, are left out. A ring without pixels has mean NaN.
#[derive(Debug, Clone, Copy)]
pub struct RadialMean<'a> {
    /// A float type.
    pub dtype: DType,
    /// The offsets from [`RingGeometry::sort_pixels`].
    pub offsets: Region<'a>,
    /// The pixels from [`RingGeometry::sort_pixels`].
    pub pixels: Region<'a>,
    /// The size of the image that the rings were made for.
    pub image_len: u64,
    /// The image.
    pub image: Region<'a>,
    /// One weight for each pixel.
    pub weights: Option<Region<'a>>,
    /// One mean for each ring.
    pub means: Region<'a>,
    /// A `u32` for each ring.
    pub counts: Region<'a>,
}

impl<'a> RadialMean<'a> {
    /// The number of rings.
    pub fn rings(&self) -> u64 {
        self.offsets.count(4).saturating_sub(1)
    }

    pub(super) fn validate(&self, schedule: &Schedule<'a>) -> Result<()> {
        let bytes = self.dtype.bytes();
        schedule.check_dtype(self.dtype)?;
        schedule.check_len("image", self.image, bytes, self.image_len)?;
        self.weights
            .map_or(Ok(()), |weights| schedule.check_len("weights", weights, bytes, self.image_len))?;
        schedule.check_len("means", self.means, bytes, self.rings())?;
        schedule.check_len("counts", self.counts, 4, self.rings())
    }

    /// Appends the portable body.
    pub fn portable(self, schedule: &mut Schedule<'a>) -> Result<()> {
        schedule.describe("each group stages an equal share of the pixels, in order of their rings");
        let (rows, most_entries, accumulator_bytes) =
            (self.rings(), self.pixels.count(4), 3 * self.dtype.bytes());
        Segments {
            offsets: self.offsets,
            rows,
            rows_before: None,
            most_entries,
            longest_row: most_entries,
            accumulator_bytes,
        }
        .schedule(schedule, |entry| {
            Shader::new(self.dtype, entry, &[segments::WGSL, RADIAL_MEAN])
                .set("WEIGHTED", self.weights.is_some())
                .bind("pixels", self.pixels)
                .bind("image", self.image)
                .bind("weights", self.weights.unwrap_or(Region::NONE))
                .bind("means", self.means)
                .bind("counts", self.counts)
        })
    }
}
