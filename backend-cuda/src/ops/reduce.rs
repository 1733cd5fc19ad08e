//! Reductions of a whole array or of each row.

use onchip_core::ops::{Reduce, Reduction};
use onchip_core::{Result, Schedule};

use super::kernel::{Kernel, TEAMS};
use super::tuning::{self, PACK_BYTES, THREADS};

const FILES: &[&str] = &[TEAMS, include_str!("folds.cuh"), include_str!("reduce.cu")];

pub(super) fn reduce<'a>(operation: Reduce<'a>, schedule: &mut Schedule<'a>) -> Result<()> {
    let Reduce { kind, dtype, input, rows, output, .. } = operation;
    let columns = operation.columns();
    if columns == 0 {
        return operation.portable(schedule);
    }
    // The fold's name in `folds.cuh`, and the size of its `State`.
    let (fold, state_bytes) = match kind {
        Reduction::Sum => ("Sum", 8),
        Reduction::Dot => ("Dot", 8),
        Reduction::Norm1 => ("Norm1", 8),
        Reduction::Norm2 => ("Norm2", 24),
        Reduction::NormMax => ("NormMax", dtype.bytes()),
        Reduction::Min => ("Min", dtype.bytes()),
        Reduction::Max => ("Max", dtype.bytes()),
        Reduction::ArgMin => ("ArgMin", 16),
        Reduction::ArgMax => ("ArgMax", 16),
    };
    let (arrays, other) = if kind == Reduction::Dot { (2, operation.other) } else { (1, input) };
    let row_bytes = columns * dtype.bytes();
    let aligned = (input.offset() | row_bytes).is_multiple_of(PACK_BYTES);
    let packed = input.offset() % PACK_BYTES == other.offset() % PACK_BYTES
        && (aligned || row_bytes >= tuning::LEAST_SPLIT_BYTES);
    let teams = tuning::reduce(schedule.limits(), rows, columns, arrays, packed.then_some(dtype.bytes()));

    schedule.describe(teams.method());
    let kernel = Kernel::new("reduce_rows", FILES, dtype, THREADS)
        .define_name("KIND", fold)
        .define("LOADS_IN_FLIGHT", tuning::reduce_loads(arrays))
        .regions([output, input, other])
        .value(columns)
        .value(u32::from(packed));
    // SAFETY: the checks gave both inputs `rows` rows of `columns`, and the output a result for each.
    unsafe { kernel.launch_teams(schedule, teams, state_bytes) }
}
