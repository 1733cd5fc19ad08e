//! The tuned versions of the built-in operations.
//!
//! Each is a Rust function that schedules CUDA C++, from the file of the same name, through the same path
//! as users' native kernels. Every number that depends on the hardware is in [`tuning`]. An operation or
//! a case that is not here runs its portable body.

mod axis;
mod cell_list;
mod gemv;
mod histogram;
mod interp;
mod kernel;
mod points;
mod radix;
mod reduce;
mod scan;
mod sort;
mod tuning;

use onchip_core::ops::{
    CellList, Deinterleave, Gemv, Histogram, Interleave, Interp, Kernels, Radial, Reduce, Scan, Sort,
    Transform,
};
use onchip_core::{Result, Schedule};

/// CUDA's versions of the built-in operations.
pub struct Tuned;

macro_rules! tuned {
    ($($module:ident::$method:ident($operation:ident),)*) => {
        impl Kernels for Tuned {$(
            fn $method<'a>(&self, operation: $operation<'a>, schedule: &mut Schedule<'a>) -> Result<()> {
                $module::$method(operation, schedule)
            }
        )*}
    };
}

tuned! {
    cell_list::cell_list(CellList),
    gemv::gemv(Gemv),
    histogram::histogram(Histogram),
    interp::interp(Interp),
    interp::radial(Radial),
    points::deinterleave(Deinterleave),
    points::interleave(Interleave),
    points::transform(Transform),
    reduce::reduce(Reduce),
    scan::scan(Scan),
    sort::sort(Sort),
}
