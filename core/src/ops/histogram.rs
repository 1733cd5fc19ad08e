//! Histograms over even bins, with the exact edges of `numpy.histogram`.

use super::axis::{self, Axis};
use super::segments::{self, Segments};
use super::shader::{Shader, THREADS, bucket, fits_on_chip, full_grid, large_group, narrow};
use super::{CellList, Coefficient, Combination, Counters, Elementwise, MAX_ITEMS};
use crate::{DType, Error, Number, Region, Result, Schedule, Scratch};

static HISTOGRAM: &str = include_str!("histogram.wgsl");
static SLICED: &str = include_str!("histogram_sliced.wgsl");
static CARRIES: &str = include_str!("histogram_carries.wgsl");
static CROWDED: &str = include_str!("histogram_crowded.wgsl");
static GLOBAL: &str = include_str!("histogram_global.wgsl");
static WEIGHTS: &str = include_str!("histogram_weights.wgsl");

/// The slices that take as long as global atomics.
const MOST_SLICES: u64 = 3;
/// The samples that a thread reads at once.
const ITEMS: u64 = 8;
/// The bins that a group counts on chip, beside global atomics for the rest.
const CROWDED_SLOTS: u64 = 1024;
/// The most weighted samples that are sorted at once, unless the bins are more. It bounds the workspace.
const BATCH: u64 = 1 << 23;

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
            let edges: Vec<T> = exact.map(T::of_f64).collect();
            axis::check_increasing(NAME, "edge", T::DTYPE, edges.iter().map(|&edge| edge.as_f64()))?;
            return Ok((Axis::measure(&edges), edges));
        }
        axis::check_increasing(NAME, "edge", DType::F64, exact.clone())?;
        let (first, last) = (T::of_f64(low.ceil()), T::of_f64(high.floor()));
        if first.as_f64() > high || last.as_f64() < low {
            let edges = vec![T::of_f64(1.0), T::of_f64(0.0)];
            return Ok((Axis::measure(&edges), edges));
        }
        let reached = exact.take(count as usize).take_while(|&edge| edge <= last.as_f64());
        let edges: Vec<T> = reached.map(|edge| T::of_f64(edge.ceil())).chain([last]).collect();
        Ok((Axis::measure(&edges), edges))
    }

    fn shader(&self, entry: &'static str, counting: &'static str, samples: Region<'a>) -> Shader<'a> {
        Shader::new(self.axis.dtype, entry, &[axis::WGSL, HISTOGRAM, CARRIES, counting])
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
        let (samples, bins) = (self.count(), u64::from(self.bins.axis.intervals));
        let counters = Counters::choose(schedule, bins, samples, MOST_SLICES);
        let (shader, [slices, slice_bins], readers) = match counters {
            Ok(counters @ Counters { bits, slices, slice_bins, carry_slots }) => {
                schedule.describe(counters.method());
                let words = bucket(counters.words())
                    .min(schedule.planner().on_chip_limit() / 16 * 4 - 2 * carry_slots);
                let threads = large_group(schedule);
                // Each group adds all its bins to the result, so there are only as many rounds of them as keep
                // narrow counters from wrapping often.
                let round = (full_grid(schedule, threads, 4 * words) / slices).max(1);
                let rounds = samples.div_ceil(round * bins * counters.easy_count());
                let readers = (rounds * round).min(samples.div_ceil(slice_bins.max(ITEMS * threads)));
                let shader = self.bins.shader("histogram", SLICED, self.samples);
                let shader = shader.set("GROUP", threads as u32).set("WORDS", words as u32);
                (
                    shader.set("BITS", bits as u32).set("CARRY_SLOTS", carry_slots as u32),
                    [slices, slice_bins],
                    readers,
                )
            }
            Err(because) => {
                schedule.describe("threads count with atomics in global memory");
                let shader = if fits_on_chip(schedule, &[8 * CROWDED_SLOTS]) {
                    self.bins
                        .shader("histogram", CROWDED, self.samples)
                        .set("CARRY_SLOTS", CROWDED_SLOTS as u32)
                } else {
                    self.bins.shader("histogram", GLOBAL, self.samples)
                };
                let counts = Scratch::array("counts", DType::U32, self.bins.count);
                let readers = samples.div_ceil(ITEMS * THREADS).min(4 * full_grid(schedule, THREADS, 0));
                (shader.in_place(counts, because), [1, bins], readers)
            }
        };
        schedule.zero(self.output);
        shader
            .sizes("work", [samples, slices, slice_bins].map(|size| size as u32))
            .bind("counts", self.output)
            .launch(schedule, readers * slices)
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
        if samples > BATCH.max(bins) {
            return self.in_halves(schedule);
        }
        let [found, order, offsets] = [samples, samples, bins + 1].map(|len| schedule.temporary(4 * len));
        let find =
            self.bins.shader("find_bins", GLOBAL, self.samples).sizes("work", [narrow(schedule, samples)?]);
        find.bind("bins", found).launch_over(schedule, samples, THREADS)?;
        schedule.add(CellList { cells: found, cell_count: bins, offsets, order })?;
        Segments {
            offsets,
            rows: bins,
            rows_before: None,
            most_entries: samples,
            longest_row: samples,
            accumulator_bytes: self.dtype.bytes(),
        }
        .schedule(schedule, |entry| {
            let shader = Shader::new(self.dtype, entry, &[segments::WGSL, WEIGHTS]);
            shader.bind("order", order).bind("weights", self.weights).bind("sums", self.output)
        })
    }

    /// Adding the sums of halves, and not of one batch after another, keeps the chains of additions short.
    fn in_halves(self, schedule: &mut Schedule<'a>) -> Result<()> {
        let half = self.count().div_ceil(2);
        let later = schedule.temporary(self.output.bytes());
        for (first, output) in [(0, self.output), (half, later)] {
            let part =
                |region: Region<'a>, dtype: DType| region.slice(first * dtype.bytes(), half * dtype.bytes());
            let (samples, weights) =
                (part(self.samples, self.bins.axis.dtype), part(self.weights, self.dtype));
            schedule.add(Self { samples, weights, output, ..self })?;
        }
        let one = Coefficient { factor: 1.0, numerator: None, denominator: None, guarded: false };
        let (dtype, combination) = (self.dtype, Combination::First);
        schedule.add(Elementwise {
            dtype,
            combination,
            alpha: one,
            x: later,
            other: later,
            beta: one,
            y: self.output,
        })
    }
}
