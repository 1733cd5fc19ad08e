//! The built-in operations.
//!
//! Each is a plain struct of regions and numbers, in a file with its checks and its portable body. The
//! body schedules WGSL through the same path as users' kernels, and a backend may replace it.

mod axis;
mod cell_list;
mod cells;
mod copy;
mod counters;
mod elementwise;
mod fill;
mod fold;
mod gather;
mod gemv;
mod histogram;
mod interp;
mod parts;
mod points;
mod product;
mod radial_mean;
mod radix;
mod reduce;
mod scan;
mod segments;
mod shader;
mod slots;
mod sort;
mod spmv;
mod table;
mod windows;

pub use axis::{Axis, MAX_INTERVALS};
pub use cell_list::CellList;
pub use cells::{CellAxis, NO_CELL, PointsToCells};
pub use copy::copy_words;
pub use counters::Counters;
pub use elementwise::{Coefficient, Combination, Elementwise};
pub use fill::Fill;
pub use gather::{Gather, Indexed, Scatter};
pub use gemv::{Gemv, Update};
pub use histogram::{Bins, Histogram, WeightedHistogram};
pub use interp::{Interp, Radial};
pub use parts::Parts;
pub use points::{Deinterleave, Interleave, Transform};
pub use product::{PlainProduct, Product};
pub use radial_mean::{RadialMean, RingGeometry};
pub use reduce::{Reduce, Reduction};
pub use scan::Scan;
pub use shader::MAX_ITEMS;
pub use slots::{EMPTY_SLOT, Slots};
pub use sort::Sort;
pub use spmv::{HostCsr, Spmv};
pub use table::Table;
pub use windows::Windows;

use crate::{Region, Result, Schedule};

/// A built-in operation.
pub trait Operation<'a> {
    /// Refuses arguments that do not fit together, before any backend sees them.
    fn check(&self, schedule: &Schedule<'a>) -> Result<()>;

    /// Appends the version that `kernels` has.
    fn dispatch(self, kernels: &dyn Kernels, schedule: &mut Schedule<'a>) -> Result<()>;
}

/// Calls a macro with `method: Struct` for each operation. It is the one list of them.
#[macro_export]
macro_rules! with_operations {
    ($callback:ident) => {
        $callback! {
            cell_list: CellList,
            deinterleave: Deinterleave,
            elementwise: Elementwise,
            fill: Fill,
            gather: Gather,
            gemv: Gemv,
            histogram: Histogram,
            interleave: Interleave,
            interp: Interp,
            points_to_cells: PointsToCells,
            product: Product,
            radial: Radial,
            radial_mean: RadialMean,
            reduce: Reduce,
            scan: Scan,
            scatter: Scatter,
            slots: Slots,
            sort: Sort,
            spmv: Spmv,
            transform: Transform,
            weighted_histogram: WeightedHistogram,
        }
    };
}

macro_rules! define_kernels {
    ($($method:ident: $operation:ident,)*) => {
        /// A backend's versions of the built-in operations. Each defaults to the portable body.
        ///
        /// A method gets an operation that has passed its checks, and appends steps to the schedule. It
        /// has no device, only the schedule's limits and policy, so tuning is a pure function of those.
        pub trait Kernels: Sync {
            /// Schedules a copy between regions of equal size.
            fn copy<'a>(&self, input: Region<'a>, output: Region<'a>, schedule: &mut Schedule<'a>) -> Result<()> {
                schedule.describe("the backend's own copy; no scratch");
                schedule.copy(input, output);
                Ok(())
            }

            $(
                #[doc = concat!("Schedules a [`", stringify!($operation), "`].")]
                fn $method<'a>(&self, operation: $operation<'a>, schedule: &mut Schedule<'a>) -> Result<()> {
                    operation.portable(schedule)
                }
            )*
        }

        $(impl<'a> Operation<'a> for $operation<'a> {
            fn check(&self, schedule: &Schedule<'a>) -> Result<()> {
                self.validate(schedule)
            }

            fn dispatch(self, kernels: &dyn Kernels, schedule: &mut Schedule<'a>) -> Result<()> {
                kernels.$method(self, schedule)
            }
        })*
    };
}

with_operations!(define_kernels);

/// The portable WGSL body of every operation.
#[derive(Debug)]
pub struct Portable;

impl Kernels for Portable {}
