//! Table lookups: at given points, and over an image by radius.

use onchip_core::ops::{Interp, Radial, Table};
use onchip_core::{Arg, DType, Policy, Region, Result, Schedule, Scratch};

use super::axis;
use super::kernel::{Kernel, PTX, on_chip_room};
use super::tuning::{self, INTERP_LOADS, MOST_THREADS, PACK_BYTES, RADIAL_RUN, THREADS, WARP};

const FILES: &[&str] = &[PTX, axis::SOURCE, include_str!("interp.cu")];

/// Distances between knots for which the fast `f32` division is accurate, with room to spare.
const FAST_DIVISORS: std::ops::Range<f64> = 1e-30..1e30;

pub(super) fn interp<'a>(operation: Interp<'a>, schedule: &mut Schedule<'a>) -> Result<()> {
    let count = operation.count();
    let per_thread = INTERP_LOADS * PACK_BYTES / operation.table.axis.dtype.bytes();
    let table = operation.table;
    let room = on_chip_room(schedule).unwrap_or(u64::MAX);
    let paired =
        table.step.is_some() && tuning::repays_pairing(schedule.limits(), room, table.values.bytes(), count);
    let pairs = paired.then(|| pair_entries(schedule, &table)).transpose()?;
    let (kernel, groups) = look_up(schedule, "interp", &table, pairs, count, per_thread);
    let kernel =
        kernel.define("LOADS_IN_FLIGHT", INTERP_LOADS).regions([operation.output, operation.queries]);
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
    let (kernel, groups) = look_up(schedule, "radial", &table, None, runs * RADIAL_RUN, RADIAL_RUN / WARP);
    let geometry = [x.round(), y.round(), x - x.round(), y - y.round(), pixel_size];
    let kernel =
        kernel.define("RUN", RADIAL_RUN).regions([output]).arg(Arg::numbers(table.axis.dtype, &geometry));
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

/// A kernel with its table, staged or in place, and its groups for `lookups` lookups. A table with `pairs`
/// must be too large to stage.
fn look_up<'a>(
    schedule: &mut Schedule<'a>,
    entry: &'static str,
    table: &Table<'a>,
    pairs: Option<Region<'a>>,
    lookups: u64,
    per_thread: u64,
) -> (Kernel<'a>, u64) {
    let (dtype, entries) = (table.axis.dtype, table.entries());
    let step = table.step.filter(|step| entries > 1 && (dtype == DType::F64 || FAST_DIVISORS.contains(step)));
    let arrays = [("staged_values", "values"), ("staged_knots", "knots")];
    let arrays = &arrays[..if step.is_some() { 1 } else { 2 }];

    let bytes = arrays.len() as u64 * (entries * dtype.bytes()).next_multiple_of(PACK_BYTES);
    let staged = tuning::lookups(schedule.limits(), lookups, per_thread, bytes);
    let unstaged = match on_chip_room(schedule) {
        Err(because) => Some(because),
        Ok(room) if bytes > room => Some("the table does not fit on chip"),
        Ok(_) if schedule.policy() == Policy::Auto && !tuning::repays_staging(lookups, entries, staged) => {
            Some("too few lookups to repay a copy for each group")
        }
        Ok(_) => None,
    };
    let (grid, method) = match unstaged {
        None => (staged, "each group stages the table on chip, then looks up many values"),
        Some(_) => (
            tuning::lookups(schedule.limits(), lookups, per_thread, 0),
            "threads read the table where it lies",
        ),
    };
    schedule.describe(method);

    let kernel = Kernel::new(entry, FILES, dtype, MOST_THREADS).with_threads(grid.threads);
    let kernel = arrays.iter().fold(kernel, |kernel, &(copy, buffer)| match unstaged {
        None => kernel.scratch(Scratch::array(copy, dtype, entries).aligned(PACK_BYTES)),
        Some(because) => kernel.in_place(Scratch::array(buffer, dtype, entries), because),
    });
    let settings =
        [step.unwrap_or(0.0), table.outside.unwrap_or(0.0), f64::from(u8::from(table.outside.is_some()))];
    let kernel = kernel.define("STAGED", unstaged.is_none()).define("EVEN", step.is_some());
    let kernel = kernel.define("PAIRED", pairs.is_some()).axis(&table.axis);
    (
        kernel.arg(Arg::numbers(dtype, &settings)).regions([table.knots, pairs.unwrap_or(table.values)]),
        grid.groups,
    )
}
