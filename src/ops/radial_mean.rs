//! The mean of an image over rings.

use onchip_core::Region;
use onchip_core::ops::{self, RingGeometry};

use super::call::{Call, unallocated};
use super::interp::middle;
use crate::{Buffer, Device, Float, Outline, Result, Slice, SliceMut};

/// Which pixels of an image are in which ring, on a device.
///
/// Pixel (row `r`, column `c`) is in ring `floor(hypot(c - x, r - y) / ring_width)`. The host decides that
/// once, in `f64`, and the result serves any number of images. It takes 4 bytes for each pixel.
#[derive(Debug)]
pub struct Rings {
    offsets: Buffer<u32>,
    pixels: Buffer<u32>,
    image_len: u64,
}

/// The choices that make [`Rings`].
#[derive(Debug, Clone)]
#[must_use]
pub struct RingsBuilder<'a>(RingGeometry<'a>);

impl Rings {
    /// Starts to build rings one pixel wide around the middle of a row-major image.
    pub fn over<'a>(width: usize, height: usize) -> RingsBuilder<'a> {
        let center = middle(width, height);
        RingsBuilder(RingGeometry {
            width: width as u64,
            height: height as u64,
            center,
            ring_width: 1.0,
            rings: None,
            mask: None,
        })
    }

    /// The number of rings.
    pub fn count(&self) -> usize {
        self.offsets.len() - 1
    }
}

impl<'a> RingsBuilder<'a> {
    /// Sets the centre to column `x` and row `y`. It may lie between pixels, or outside the image.
    pub fn center(self, x: f64, y: f64) -> Self {
        Self(RingGeometry { center: [x, y], ..self.0 })
    }

    /// Sets the width of each ring in pixels.
    pub fn ring_width(self, ring_width: f64) -> Self {
        Self(RingGeometry { ring_width, ..self.0 })
    }

    /// Sets the number of rings, up to 2²⁶. The default is enough for every pixel.
    pub fn count(self, rings: usize) -> Self {
        Self(RingGeometry { rings: Some(rings as u64), ..self.0 })
    }

    /// Leaves out each pixel for which `mask` is `true`.
    pub fn mask(self, mask: &'a [bool]) -> Self {
        Self(RingGeometry { mask: Some(mask), ..self.0 })
    }

    /// Sorts the pixels into rings, and uploads the result.
    ///
    /// # Errors
    /// A mask of another size, a centre or ring width that is not finite, or a size past a limit.
    pub fn build(self, device: &Device) -> Result<Rings> {
        let (offsets, pixels) = self.0.sort_pixels()?;
        Ok(Rings {
            offsets: device.upload(&offsets)?,
            pixels: device.upload(&pixels)?,
            image_len: self.0.width * self.0.height,
        })
    }
}

/// The result of [`Device::radial_mean`].
#[derive(Debug)]
#[non_exhaustive]
pub struct RingMeans<T> {
    /// The weighted mean of each ring; NaN for a ring without pixels.
    pub means: Buffer<T>,
    /// The number of pixels that went into each mean.
    pub counts: Buffer<u32>,
}

/// The mean of an image over each ring. See [`Device::radial_mean`].
#[derive(Debug)]
#[must_use = "an operation does nothing until `run` or `run_into` is called"]
pub struct RadialMean<'a, T> {
    call: Call<'a>,
    rings: &'a Rings,
    image: Slice<'a, T>,
    weights: Option<Slice<'a, T>>,
}

impl<'a, T: Float> RadialMean<'a, T> {
    /// Weighs each pixel. One of weight 0 or NaN is left out, so weights can also serve as a mask.
    pub fn weights(self, weights: impl Into<Slice<'a, T>>) -> Self {
        Self { weights: Some(weights.into()), ..self }
    }

    /// Enqueues the operation, and gives its results in new buffers.
    ///
    /// # Errors
    /// An image or weights of another size than the rings were made for.
    pub fn run(self) -> Result<RingMeans<T>> {
        self.call.check(self.unallocated()?)?;
        let len = self.rings.count();
        let mut result =
            RingMeans { means: self.call.allocate(len, false)?, counts: self.call.allocate(len, false)? };
        self.run_into(&mut result.means, &mut result.counts)?;
        Ok(result)
    }

    /// Enqueues the operation, with the fields of [`RingMeans`] going to these buffers.
    ///
    /// # Errors
    /// As [`RadialMean::run`], or an output without one element for each ring.
    pub fn run_into<'o>(
        self,
        means: impl Into<SliceMut<'o, T>>,
        counts: impl Into<SliceMut<'o, u32>>,
    ) -> Result<()> {
        self.call.run(self.operation(self.call.output("means", means)?, self.call.output("counts", counts)?)?)
    }

    /// How the operation would run, and where its scratch would go.
    ///
    /// # Errors
    /// As [`RadialMean::run`].
    pub fn plan(&self) -> Result<Outline> {
        self.call.plan(self.unallocated()?)
    }

    fn unallocated(&self) -> Result<ops::RadialMean<'_>> {
        self.operation(unallocated::<T>(self.rings.count()), unallocated::<u32>(self.rings.count()))
    }

    fn operation<'s>(&'s self, means: Region<'s>, counts: Region<'s>) -> Result<ops::RadialMean<'s>> {
        Ok(ops::RadialMean {
            dtype: T::DTYPE,
            offsets: self.call.input("rings", &self.rings.offsets)?,
            pixels: self.call.input("rings", &self.rings.pixels)?,
            image_len: self.rings.image_len,
            image: self.call.input("image", self.image)?,
            weights: self.call.optional("weights", self.weights)?,
            means,
            counts,
        })
    }
}

impl Device {
    /// The mean of an image over each ring, which undoes [`Device::radial`]. NaN pixels are left out.
    ///
    /// ```
    /// use onchip::ops::Rings;
    ///
    /// let device = onchip::Device::best()?;
    /// let image = device.upload(&[1.0f32, 1.0, 1.0, 3.0, 9.0, 3.0, 3.0, 1.0, 3.0])?;
    /// let rings = Rings::over(3, 3).build(&device)?;
    /// let profile = device.radial_mean(&rings, &image).run()?;
    /// assert_eq!((profile.means.to_vec()?, profile.counts.to_vec()?), (vec![9.0, 2.0], vec![1, 8]));
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn radial_mean<'a, T: Float>(
        &'a self,
        rings: &'a Rings,
        image: impl Into<Slice<'a, T>>,
    ) -> RadialMean<'a, T> {
        RadialMean { call: self.call("radial_mean"), rings, image: image.into(), weights: None }
    }
}
