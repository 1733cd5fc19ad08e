//! Table lookups: at given points, and over an image by radius.

use onchip_core::ops::{Interp, Radial, Table, Windows};
use onchip_core::{Arg, DType, Policy, Region, Result, Schedule, Scratch};

use super::axis;
use super::kernel::{Kernel, PTX, on_chip_room};
use super::tuning::{self, Grid, INTERP_LOADS, MOST_THREADS, PACK_BYTES, RADIAL_RUN, THREADS, WARP};

const FILES: &[&str] = &[PTX, axis::SOURCE, include_str!("interp.cu")];

/// Distances between knots for which the fast `f32` division is accurate, with room to spare.
const FAST_DIVISORS: std::ops::Range<f64> = 1e-30..1e30;

pub(super) fn interp<'a>(operation: Interp<'a>, schedule: &mut Schedule<'a>) -> Result<()> {
    let (mut table, count) = (operation.table, operation.count());
    let (room, even) = (on_chip_room(schedule).unwrap_or(u64::MAX), fast_step(&table).is_some());
    let paired = even && tuning::repays_pairing(schedule.limits(), room, table.values.bytes(), count);
    if paired {
        table.values = pair_entries(schedule, &table)?;
    }
    let wanted = !even && tuning::prefers_windows(room, table.knots.bytes(), &table.axis);
    let windows = if wanted { Windows::make(schedule, &table, count)? } else { None };

    // Pairs of `f64` leave no registers for a second pack.
    let loads = if paired && table.axis.dtype == DType::F64 { 1 } else { INTERP_LOADS };
    let per_thread = loads * PACK_BYTES / table.axis.dtype.bytes();
    let (kernel, groups) =
        look_up(schedule, "interp", &table, paired || windows.is_some(), count, per_thread);
    let kernel = kernel.define("PAIRED", paired).define("WINDOWED", windows.is_some());
    let kernel = match windows {
        Some(windows) => kernel.arg(windows.parts()).regions([windows.entries]),
        // The kernel reads neither.
        None => kernel.arg(Arg::numbers(table.axis.dtype, &[0.0; 2])).regions([table.values]),
    };
    let kernel = kernel.define("LOADS_IN_FLIGHT", loads).regions([operation.output, operation.queries]);
    // SAFETY: the checks gave the output a value for each query.
    unsafe { kernel.value(count).launch(schedule, groups) }
}

pub(super) fn radial<'a>(operation: Radial<'a>, schedule: &mut Schedule<'a>) -> Result<()> {
    let Radial { table, width, height, center: [x, y], pixel_size, output } = operation;
    let aligned = (width | (output.offset() / table.axis.dtype.bytes())).is_multiple_of(WARP);
    let runs_per_row = (width + if aligned { 0 } else { WARP - 1 }).div_ceil(RADIAL_RUN);
    let runs = height * runs_per_row;
    if runs > i32::MAX as u64 {
        return operation.portable(schedule);
    }
    let (kernel, groups) = look_up(schedule, "radial", &table, false, runs * RADIAL_RUN, RADIAL_RUN / WARP);
    let geometry = [x.round(), y.round(), x - x.round(), y - y.round(), pixel_size];
    let kernel = kernel.define("PAIRED", false).define("WINDOWED", false).define("RUN", RADIAL_RUN);
    let kernel = kernel.regions([output]).arg(Arg::numbers(table.axis.dtype, &geometry));
    // SAFETY: the checks gave the output `height` rows of `width`, which is at most 2^24.
    unsafe {
        kernel.value(width as u32).value(runs_per_row as u32).value(runs as u32).launch(schedule, groups)
    }
}

/// A copy of a table's values, for `PAIRED`.
fn pair_entries<'a>(schedule: &mut Schedule<'a>, table: &Table<'a>) -> Result<Region<'a>> {
    schedule
        .describe("the table is copied with each entry beside the next, so that a lookup reads one sector");
    let (pairs, entries) = (schedule.temporary(2 * table.values.bytes()), table.entries());
    let kernel = Kernel::new("pair_entries", &[include_str!("pairs.cu")], table.axis.dtype, THREADS);
    let kernel = kernel.regions([pairs, table.values]).value(entries as u32);
    // SAFETY: `pairs` has two places for each entry.
    unsafe { kernel.launch(schedule, entries.div_ceil(THREADS)) }.map(|()| pairs)
}

/// The step of a table whose knots the kernel computes.
fn fast_step(table: &Table<'_>) -> Option<f64> {
    let suits = |step: &f64| table.axis.dtype == DType::F64 || FAST_DIVISORS.contains(step);
    table.step.filter(|step| table.entries() > 1 && suits(step))
}

/// A kernel with its table, staged or in place, and its groups for `lookups` lookups. A table that was `copied`
/// into pairs or windows is not staged.
fn look_up<'a>(
    schedule: &mut Schedule<'a>,
    entry: &'static str,
    table: &Table<'a>,
    copied: bool,
    lookups: u64,
    per_thread: u64,
) -> (Kernel<'a>, u64) {
    let (dtype, entries, step) = (table.axis.dtype, table.entries(), fast_step(table));
    // A lookup reads the knots most, unless it computes them.
    let arrays = &[("staged_knots", "knots"), ("staged_values", "values")][usize::from(step.is_some())..];
    let array_bytes = (entries * dtype.bytes()).next_multiple_of(PACK_BYTES);
    let room = on_chip_room(schedule).ok().filter(|_| !copied).unwrap_or(0);
    let fitting = (room / array_bytes).min(arrays.len() as u64);
    let grid = |staged: u64| tuning::lookups(schedule.limits(), lookups, per_thread, staged * array_bytes);
    let repaid = schedule.policy() != Policy::Auto || tuning::repays_staging(lookups, entries, grid(fitting));
    let (staged, because) = match on_chip_room(schedule) {
        Err(because) => (0, because),
        Ok(_) if fitting == 0 || repaid => (fitting as usize, "the table does not fit on chip"),
        Ok(_) => (0, "too few lookups to repay a copy for each group"),
    };
    let Grid { groups, threads } = grid(staged as u64);
    schedule.describe(match staged {
        0 => "threads read the table where it lies",
        _ if staged < arrays.len() => {
            "each group stages the knots on chip, and reads the values where they lie"
        }
        _ => "each group stages the table on chip, then looks up many values",
    });

    let mut kernel = Kernel::new(entry, FILES, dtype, MOST_THREADS).with_threads(threads);
    for &(copy, _) in &arrays[..staged] {
        kernel = kernel.scratch(Scratch::array(copy, dtype, entries).aligned(PACK_BYTES));
    }
    for &(_, buffer) in &arrays[staged..] {
        kernel = kernel.in_place(Scratch::array(buffer, dtype, entries), because);
    }
    let settings =
        [step.unwrap_or(0.0), table.outside.unwrap_or(0.0), f64::from(u8::from(table.outside.is_some()))];
    let kernel = kernel
        .define("EVEN", step.is_some())
        .define("STAGED_KNOTS", step.is_none() && staged > 0)
        .define("STAGED_VALUES", staged == arrays.len())
        .axis(&table.axis);
    (kernel.arg(Arg::numbers(dtype, &settings)).regions([table.knots, table.values]), groups)
}
