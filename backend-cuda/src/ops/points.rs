//! Packed three-component points: affine maps, and conversion to and from one array for each component.

use onchip_core::ops::{Deinterleave, Interleave, Transform};
use onchip_core::{Arg, DType, ElementType, Result, Schedule, Scratch};

use super::kernel::Kernel;
use super::tuning::{self, PACK_BYTES, POINT_TILE_BYTES, THREADS};

const FILES: &[&str] = &[include_str!("points.cu")];

/// A kernel with its tile and its first argument, and its groups.
fn over_points<'a>(
    schedule: &mut Schedule<'a>,
    entry: &'static str,
    dtype: DType,
    points: u64,
) -> (Kernel<'a>, u64) {
    schedule.describe("each group stages a tile of points, so that every global access coalesces");
    let point = ElementType::new("Point", 3 * dtype.bytes(), dtype.bytes());
    let len = POINT_TILE_BYTES / point.bytes();
    let tile = Scratch::array("tile", point, len).aligned(PACK_BYTES);
    let kernel = Kernel::new(entry, FILES, dtype, THREADS).define("TILE", len).scratch(tile);
    (kernel.define("TILES", tuning::point_tiles(schedule.limits())).value(points), points.div_ceil(len))
}

pub(super) fn transform<'a>(operation: Transform<'a>, schedule: &mut Schedule<'a>) -> Result<()> {
    let Transform { dtype, matrix, input, output } = operation;
    let (kernel, groups) = over_points(schedule, "transform", dtype, operation.points());
    let kernel =
        kernel.regions([output, input.unwrap_or(output)]).arg(Arg::numbers(dtype, matrix.as_flattened()));
    // SAFETY: the checks gave the input and the output the same number of points.
    unsafe { kernel.launch(schedule, groups) }
}

pub(super) fn interleave<'a>(operation: Interleave<'a>, schedule: &mut Schedule<'a>) -> Result<()> {
    let (kernel, groups) = over_points(schedule, "interleave", operation.dtype, operation.points());
    // SAFETY: the checks gave each plane a value for each point.
    unsafe { kernel.regions([operation.output]).regions(operation.planes).launch(schedule, groups) }
}

pub(super) fn deinterleave<'a>(operation: Deinterleave<'a>, schedule: &mut Schedule<'a>) -> Result<()> {
    let (kernel, groups) = over_points(schedule, "deinterleave", operation.dtype, operation.points());
    // SAFETY: as in `interleave`.
    unsafe { kernel.regions([operation.input]).regions(operation.planes).launch(schedule, groups) }
}
