//! Histograms over even bins.

use onchip_core::ops::Histogram;
use onchip_core::{Arg, DType, Result, Schedule, Scratch};

use super::axis;
use super::kernel::{Kernel, on_chip_room};
use super::tuning::{self, Counters, HISTOGRAM_LOADS, MOST_THREADS};

const FILES: &[&str] = &[axis::SOURCE, include_str!("histogram.cu")];

pub(super) fn histogram<'a>(operation: Histogram<'a>, schedule: &mut Schedule<'a>) -> Result<()> {
    let Histogram { bins, samples, output } = operation;
    let intervals = u64::from(bins.axis.intervals);
    let on_chip = on_chip_room(schedule).and_then(|room| {
        tuning::counters(schedule.limits(), room, intervals)
            .ok_or("the bins would take too many on-chip slices")
    });
    let kernel = Kernel::new("histogram", FILES, bins.axis.dtype, MOST_THREADS);
    let (kernel, counters) = match on_chip {
        Ok(counters) => (kernel.scratch(Scratch::array("counters", DType::U32, counters.words())), counters),
        Err(because) => (
            kernel.in_place(Scratch::array("counts", DType::U32, bins.count), because),
            Counters { bits: 0, slices: 1, slice_bins: intervals },
        ),
    };
    schedule.describe(match counters {
        Counters { bits: 0, .. } => "threads count with atomics in global memory",
        Counters { bits: 32, .. } => "each group counts on chip, and adds its counts to the result once",
        Counters { slices: 1, .. } => "each group counts on chip in 16 bits, and carries what overflows to the result",
        _ => "neighbouring groups read the same samples, and each counts one slice of the bins on chip in 16 bits",
    });

    let step = (bins.high - bins.low) / bins.count as f64;
    let kernel = kernel
        .define("COUNTER_BITS", counters.bits)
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
