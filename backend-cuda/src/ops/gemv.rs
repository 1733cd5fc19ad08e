//! Dense matrix-vector products and residuals.

use onchip_core::ops::{Gemv, Update};
use onchip_core::{Arg, Result, Schedule};

use super::kernel::{Kernel, TEAMS};
use super::tuning::{self, GEMV_ROWS, PACK_BYTES, THREADS};

const FILES: &[&str] = &[TEAMS, include_str!("gemv.cu")];

pub(super) fn gemv<'a>(operation: Gemv<'a>, schedule: &mut Schedule<'a>) -> Result<()> {
    let Gemv { a, rows, columns, leading, transposed, update } = operation;
    let Update { dtype, alpha, x, beta, b, y } = update;
    if transposed || rows == 0 || operation.terms() == 0 {
        return operation.portable(schedule);
    }
    let row_bytes = columns * dtype.bytes();
    let aligned = (a.offset() | x.offset() | leading.wrapping_mul(dtype.bytes())).is_multiple_of(PACK_BYTES);
    let teams = tuning::gemv(schedule.limits(), rows, row_bytes);

    schedule.describe(teams.method());
    let kernel = Kernel::new("gemv", FILES, dtype, THREADS)
        .define("ROWS", GEMV_ROWS)
        .regions([y, a, x, b.unwrap_or(y)])
        .arg(Arg::number(dtype, alpha))
        .arg(Arg::number(dtype, beta))
        .value(u32::from(beta != 0.0))
        .value([rows, columns, leading])
        .value(if aligned { row_bytes / PACK_BYTES } else { 0 });
    // SAFETY: the checks gave the matrix its rows, `x` a value for each column, and `b` and `y` one for each row.
    unsafe { kernel.launch_teams(schedule, teams, GEMV_ROWS * dtype.bytes()) }
}
