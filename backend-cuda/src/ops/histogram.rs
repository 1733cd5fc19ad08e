//! Histograms over even bins.

use onchip_core::ops::{Counters, Histogram};
use onchip_core::{Arg, DType, Result, Schedule, Scratch};

use super::axis;
use super::kernel::Kernel;
use super::tuning::{self, HISTOGRAM_LOADS, MOST_THREADS};

const FILES: &[&str] = &[axis::SOURCE, include_str!("histogram.cu")];

pub(super) fn histogram<'a>(operation: Histogram<'a>, schedule: &mut Schedule<'a>) -> Result<()> {
    let Histogram { bins, samples, output } = operation;
    let intervals = u64::from(bins.axis.intervals);
    let kernel = Kernel::new("histogram", FILES, bins.axis.dtype, MOST_THREADS);
    let (kernel, counters) =
        match Counters::choose(schedule, intervals, operation.count(), tuning::MOST_SLICES) {
            Ok(counters) => {
                schedule.describe(counters.method());
                let kernel = kernel.scratch(Scratch::array("counters", DType::U32, counters.words()));
                (kernel.scratch(Scratch::array("carries", DType::U32, counters.carry_slots).by(2)), counters)
            }
            Err(because) => {
                schedule.describe("threads count with atomics in global memory");
                let kernel = kernel.in_place(Scratch::array("counts", DType::U32, bins.count), because);
                (kernel, Counters { bits: 0, slices: 1, slice_bins: intervals, carry_slots: 1 })
            }
        };

    let step = (bins.high - bins.low) / bins.count as f64;
    let kernel = kernel
        .define("COUNTER_BITS", counters.bits)
        .define("CARRY_SLOTS", counters.carry_slots)
        .define("LOADS_IN_FLIGHT", HISTOGRAM_LOADS)
        .regions([output, samples])
        .value(operation.count())
        .axis(&bins.axis)
        .members([
            Arg::value([bins.low, step]),
            Arg::value([counters.slices as u32, counters.slice_bins as u32]),
        ]);
    let groups = tuning::histogram_groups(schedule.limits(), samples.bytes(), counters.slices);
    schedule.zero(output);
    // SAFETY: the checks gave the output a count for each bin, and the axis has no more intervals than that.
    unsafe { kernel.launch(schedule, groups) }
}
