//! Prefix sums of integers.

use onchip_core::ops::Scan;
use onchip_core::{DType, Result, Schedule, Scratch};

use super::kernel::{Kernel, PTX};
use super::tuning::{self, PACK_BYTES, SCAN_LOADS, THREADS, WARP};

const FILES: &[&str] = &[PTX, include_str!("scan.cu")];

pub(super) fn scan<'a>(operation: Scan<'a>, schedule: &mut Schedule<'a>) -> Result<()> {
    let Scan { dtype, inclusive, input, output } = operation;
    // How far a group looks back varies between runs, and with it would the rounding of floats.
    if dtype.is_float() || operation.count() == 0 {
        return operation.portable(schedule);
    }
    schedule
        .describe("each group scans a tile in registers, and looks back for the sum of the tiles before it");
    let tiles = input.bytes().div_ceil(THREADS * SCAN_LOADS * PACK_BYTES);
    let status = schedule.temporary(8 * (tiles + 1));
    schedule.zero(status);
    // Signed sums wrap to the same bits as unsigned ones.
    let kernel = Kernel::new("scan_tiles", FILES, DType::U32, THREADS)
        .define("LOADS_IN_FLIGHT", SCAN_LOADS)
        .scratch(Scratch::array("partials", DType::U32, THREADS / WARP))
        .scratch(Scratch::value("notice", DType::U32))
        .regions([output, input, status])
        .value(operation.count())
        .value(u32::from(inclusive))
        .value(tuning::scan_ahead(schedule.limits()) as u32);
    // SAFETY: the checks gave the output the input's length, and there is a status for each tile.
    unsafe { kernel.launch(schedule, tiles) }
}
