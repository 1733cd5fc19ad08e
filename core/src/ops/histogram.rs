//! Histograms over even bins, with the exact edges of `numpy.histogram`.

use super::axis::{self, Axis};
use super::segments::{self, Segments};
use super::shader::{Shader, THREADS, bucket, fits_on_chip, full_grid, narrow};
use super::{CellList, MAX_ITEMS};
use crate::{DType, Error, Number, Policy, Region, Result, Schedule, Scratch};

static HISTOGRAM: &str = include_str!("histogram.wgsl");
static SLICED: &str = include_str!("histogram_sliced.wgsl");
static GLOBAL: &str = include_str!("histogram_global.wgsl");
static WEIGHTS: &str = include_str!("histogram_weights.wgsl");

/// Each slice reads all samples again. Past this many, global atomics cost less.
const MAX_SLICES: u64 = 8;

/// Even bins, closed on the left; the last is closed on both sides.
///
/// Edge `i` is `low + i * ((high - low) / count)` in `f64`, the last is `high`, and all are rounded to
/// the sample type if that is a float.
#[derive(Debug, Clone, Copy)]
pub struct Bins<'a> {
    /// The number of bins.
    pub count: u64,
    /// The left edge of the first bin.
    pub low: f64,
    /// The right edge of the last bin.
    pub high: f64,
    /// The samples that count are those from `axis.first` to `axis.last`. For integers that range may be
    /// empty, and the axis leaves out bins at the end that no integer of the type reaches.
    pub axis: Axis,
    /// For each interval of the axis the least sample not below its left edge, and then `axis.last`.
    pub edges: Region<'a>,
}

impl<'a> Bins<'a> {
    /// Checks the bins, and gives their axis and edges.
    pub fn make_edges<T: Number>(count: u64, low: f64, high: f64) -> Result<(Axis, Vec<T>)> {
        const NAME: &str = "bins";
        let exact = axis::even_edges(NAME, low, high, count)?;
        if T::DTYPE.is_float() {
            let edges: Vec<T> = exact.map(T::from_f64).collect();
            axis::check_increasing(NAME, "edge", T::DTYPE, edges.iter().map(|&edge| edge.to_f64()))?;
            return Ok((Axis::measure(&edges), edges));
        }
        axis::check_increasing(NAME, "edge", DType::F64, exact.clone())?;
        let (first, last) = (T::from_f64(low.ceil()), T::from_f64(high.floor()));
        if first.to_f64() > high || last.to_f64() < low {
            let edges = vec![T::from_f64(1.0), T::from_f64(0.0)];
            return Ok((Axis::measure(&edges), edges));
        }
        let reached = exact.take(count as usize).take_while(|&edge| edge <= last.to_f64());
        let edges: Vec<T> = reached.map(|edge| T::from_f64(edge.ceil())).chain([last]).collect();
        Ok((Axis::measure(&edges), edges))
    }

    fn shader(&self, entry: &'static str, counting: &'static str, samples: Region<'a>) -> Shader<'a> {
        Shader::new(self.axis.dtype, entry, &[axis::WGSL, HISTOGRAM, counting])
            .bind("bin_axis", self.axis.uniform(0, false))
            .bind("edges", self.edges)
            .bind("samples", samples)
    }
}

/// Counts the samples in each bin. NaN and samples outside the bins are dropped.
#[derive(Debug, Clone, Copy)]
pub struct Histogram<'a> {
    /// The bins.
    pub bins: Bins<'a>,
    /// The samples, few enough for 32-bit counts.
    pub samples: Region<'a>,
    /// A `u32` for each bin.
    pub output: Region<'a>,
}

impl<'a> Histogram<'a> {
    /// The number of samples.
    pub fn count(&self) -> u64 {
        self.samples.count(self.bins.axis.dtype.bytes())
    }

    pub(super) fn validate(&self, schedule: &Schedule<'a>) -> Result<()> {
        schedule.check_dtype(self.bins.axis.dtype)?;
        Error::check_limit(schedule.operation(), "samples", self.count(), MAX_ITEMS)?;
        schedule.check_len("output", self.output, 4, self.bins.count)
    }

    /// Appends the portable body.
    pub fn portable(self, schedule: &mut Schedule<'a>) -> Result<()> {
        let (samples, bins) = (self.count(), self.bins.count);
        let tiles = samples.div_ceil(4 * THREADS);
        // The fewest slices that fit, each in a bucket or else in all of on-chip memory.
        let most = schedule.planner().on_chip_limit() / 16 * 4;
        let slices = bins.div_ceil(most.max(1));
        let slice_bins = bins.div_ceil(slices);
        let capacity = bucket(slice_bins).min(most);
        let unsliced = match schedule.policy() {
            Policy::Global => Some("the policy asks for global memory"),
            _ if slices > MAX_SLICES || !fits_on_chip(schedule, &[4 * slice_bins]) => {
                Some("the bins would take too many on-chip slices")
            }
            Policy::Auto if samples < bins => Some("there are fewer samples than bins"),
            _ => None,
        };
        schedule.zero(self.output);
        let (shader, slices, slice_bins, groups) = match unsliced {
            None => {
                schedule.describe(if slices == 1 {
                    "each group counts on chip, and adds its counts to the result once"
                } else {
                    "neighbouring groups read the same samples, and each counts one slice of the bins on chip"
                });
                // A group counts at least as many samples as it has bins to add up.
                let readers =
                    (full_grid(schedule, 4 * capacity) / slices).min(samples / slice_bins).max(1).min(tiles);
                let shader =
                    self.bins.shader("histogram", SLICED, self.samples).set("CAPACITY", capacity as u32);
                (shader, slices, slice_bins, readers * slices)
            }
            Some(because) => {
                schedule.describe("threads count with atomics in global memory");
                let shader = self.bins.shader("histogram", GLOBAL, self.samples);
                (
                    shader.in_place(Scratch::array("counts", DType::U32, bins), because),
                    1,
                    bins,
                    tiles.min(full_grid(schedule, 0)),
                )
            }
        };
        shader
            .sizes("work", [samples, slices, slice_bins].map(|size| size as u32))
            .bind("counts", self.output)
            .launch(schedule, groups)
    }
}

/// Sums the weights of the samples in each bin.
#[derive(Debug, Clone, Copy)]
pub struct WeightedHistogram<'a> {
    /// The bins.
    pub bins: Bins<'a>,
    /// The samples.
    pub samples: Region<'a>,
    /// The float type of the weights and of the sums.
    pub dtype: DType,
    /// One weight for each sample.
    pub weights: Region<'a>,
    /// One sum for each bin.
    pub output: Region<'a>,
}

impl<'a> WeightedHistogram<'a> {
    /// The number of samples.
    pub fn count(&self) -> u64 {
        self.samples.count(self.bins.axis.dtype.bytes())
    }

    pub(super) fn validate(&self, schedule: &Schedule<'a>) -> Result<()> {
        schedule.check_dtype(self.bins.axis.dtype)?;
        schedule.check_dtype(self.dtype)?;
        Error::check_limit(schedule.operation(), "samples", self.count(), MAX_ITEMS - self.bins.count)?;
        schedule.check_len("weights", self.weights, self.dtype.bytes(), self.count())?;
        schedule.check_len("output", self.output, self.dtype.bytes(), self.bins.count)
    }

    /// Appends the portable body. WGSL has no float atomics, and sums in a fixed order repeat exactly.
    pub fn portable(self, schedule: &mut Schedule<'a>) -> Result<()> {
        schedule.describe("samples are sorted by bin, and each bin's weights are summed in order");
        let (samples, bins) = (self.count(), self.bins.count);
        let [found, order, offsets] = [samples, samples, bins + 1].map(|len| schedule.temporary(4 * len));
        let find =
            self.bins.shader("find_bins", GLOBAL, self.samples).sizes("work", [narrow(schedule, samples)?]);
        find.bind("bins", found).launch_over(schedule, samples, THREADS)?;
        schedule.add(CellList { cells: found, cell_count: bins, offsets, order })?;
        Segments { offsets, rows: bins, most_entries: samples, accumulator_bytes: self.dtype.bytes() }
            .schedule(schedule, |entry| {
                let shader = Shader::new(self.dtype, entry, &[segments::WGSL, WEIGHTS]);
                shader.bind("order", order).bind("weights", self.weights).bind("sums", self.output)
            })
    }
}
