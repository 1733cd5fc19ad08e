//! Histograms.

use std::ops::RangeInclusive;

use onchip_core::Region;
use onchip_core::ops::{self, Axis};

use super::call::{Call, finishers};
use crate::{Buffer, Device, Float, Number, Result, Slice};

/// Up to 2²⁶ even bins for samples of type `T`, on a device.
///
/// The edges are those of `numpy.histogram`: edge `i` is `low + i * ((high - low) / count)` in `f64`, the
/// last is `high`, and all are rounded to `T` if that is a float. A bin is closed on the left, and the last
/// on both sides.
#[derive(Debug)]
pub struct Bins<T> {
    count: usize,
    range: RangeInclusive<f64>,
    axis: Axis,
    edges: Buffer<T>,
}

impl<T: Number> Bins<T> {
    /// The most bins.
    pub const MAX_COUNT: usize = ops::MAX_INTERVALS as usize;

    /// `count` bins over `range`.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid), naming the edge, unless the edges are finite and increase.
    pub fn new(device: &Device, count: usize, range: RangeInclusive<f64>) -> Result<Self> {
        device.schedule("bins").check_dtype(T::DTYPE)?;
        let (axis, edges) = ops::Bins::make_edges::<T>(count as u64, *range.start(), *range.end())?;
        Ok(Self { count, range, axis, edges: device.upload(&edges)? })
    }

    /// The number of bins.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The range from the first edge to the last.
    pub fn range(&self) -> RangeInclusive<f64> {
        self.range.clone()
    }
}

/// The number of samples in each bin. See [`Device::histogram`].
#[derive(Debug)]
#[must_use = "an operation does nothing until `run` or `run_into` is called"]
pub struct Histogram<'a, T> {
    call: Call<'a>,
    bins: &'a Bins<T>,
    samples: Slice<'a, T>,
}

impl<'a, T: Number> Histogram<'a, T> {
    /// Sums a weight for each sample, in place of counting.
    ///
    /// ```
    /// use onchip::ops::Bins;
    ///
    /// let device = onchip::Device::best()?;
    /// let (samples, weights) = (device.upload(&[0, 1, 1])?, device.upload(&[0.5f32, 2.0, 3.0])?);
    /// let bins = Bins::new(&device, 2, 0.0..=2.0)?;
    /// assert_eq!(device.histogram(&bins, &samples).weights(&weights).run()?.to_vec()?, [0.5, 5.0]);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn weights<W: Float>(self, weights: impl Into<Slice<'a, W>>) -> WeightedHistogram<'a, T, W> {
        WeightedHistogram { call: self.call, unweighted: self, weights: weights.into() }
    }

    finishers!(u32);

    fn output_len(&self) -> usize {
        self.bins.count
    }

    fn operation<'s>(&'s self, output: Region<'s>) -> Result<ops::Histogram<'s>> {
        let Bins { count, ref range, axis, ref edges } = *self.bins;
        let edges = self.call.input("bins", edges)?;
        let bins = ops::Bins { count: count as u64, low: *range.start(), high: *range.end(), axis, edges };
        Ok(ops::Histogram { bins, samples: self.call.input("samples", self.samples)?, output })
    }
}

/// The sum of the samples' weights in each bin. See [`Histogram::weights`].
///
/// The sums keep the tolerance of any other. Their last bits are not promised to repeat.
#[derive(Debug)]
#[must_use = "an operation does nothing until `run` or `run_into` is called"]
pub struct WeightedHistogram<'a, T, W> {
    call: Call<'a>,
    unweighted: Histogram<'a, T>,
    weights: Slice<'a, W>,
}

impl<T: Number, W: Float> WeightedHistogram<'_, T, W> {
    finishers!(W);

    fn output_len(&self) -> usize {
        self.unweighted.output_len()
    }

    fn operation<'s>(&'s self, output: Region<'s>) -> Result<ops::WeightedHistogram<'s>> {
        let ops::Histogram { bins, samples, .. } = self.unweighted.operation(output)?;
        Ok(ops::WeightedHistogram {
            bins,
            samples,
            dtype: W::DTYPE,
            weights: self.call.input("weights", self.weights)?,
            output,
        })
    }
}

impl Device {
    /// Counts the samples in each bin, exactly as `numpy.histogram` does with an explicit range.
    ///
    /// NaN and samples outside the bins are dropped. Counts have 32 bits, so there are at most
    /// 2³² − 2²⁴ samples.
    ///
    /// With too many bins to count on chip, the portable version is slow if many samples fall in a few.
    ///
    /// ```
    /// use onchip::ops::Bins;
    ///
    /// let device = onchip::Device::best()?;
    /// let samples = device.upload(&[f32::NAN, 0.25, 2.0, 0.0, 7.0])?;
    /// let bins = Bins::new(&device, 4, 0.0..=2.0)?;
    /// assert_eq!(device.histogram(&bins, &samples).run()?.to_vec()?, [2, 0, 0, 1]);
    /// # Ok::<(), onchip::Error>(())
    /// ```
    pub fn histogram<'a, T: Number>(
        &'a self,
        bins: &'a Bins<T>,
        samples: impl Into<Slice<'a, T>>,
    ) -> Histogram<'a, T> {
        Histogram { call: self.call("histogram"), bins, samples: samples.into() }
    }
}
