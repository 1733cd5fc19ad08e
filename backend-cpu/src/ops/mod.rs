//! The reference version of each built-in operation.
//!
//! These judge the kernels, so they are written from the contracts, in the plainest way that uses every
//! core. Floats are computed in `f64` and rounded once.

mod binning;
mod elements;
mod lookup;
mod order;
mod products;
mod reduce;
mod sums;

use bytemuck::Pod;
use onchip_core::ops::{self, Kernels};
use onchip_core::{Region, Result, Schedule};

use crate::memory::{self, Ref, RefMut};

/// The least work that is worth handing to another core.
const GRAIN: usize = 1 << 14;

/// Runs each operation as rayon code.
pub(crate) struct Oracle;

/// An operation that the host can carry out.
trait Run {
    fn run(&self) -> Result<()>;
}

macro_rules! implement_kernels {
    ($($method:ident: $operation:ident,)*) => {
        impl Kernels for Oracle {$(
            fn $method<'a>(&self, operation: ops::$operation<'a>, schedule: &mut Schedule<'a>) -> Result<()> {
                schedule.describe("reference code on the CPU's cores, which has no scratch");
                schedule.host(move || operation.run());
                Ok(())
            }
        )*}
    };
}

onchip_core::with_operations!(implement_kernels);

/// Calls a generic function with the float type that `dtype` names.
macro_rules! with_float {
    ($dtype:expr, $function:ident($($argument:expr),*)) => {
        match $dtype {
            onchip_core::DType::F64 => $function::<f64>($($argument),*),
            _ => $function::<f32>($($argument),*),
        }
    };
}

/// Calls a generic function with the type that `dtype` names.
macro_rules! with_number {
    ($dtype:expr, $function:ident($($argument:expr),*)) => {
        match $dtype {
            onchip_core::DType::U32 => $function::<u32>($($argument),*),
            onchip_core::DType::I32 => $function::<i32>($($argument),*),
            float => $crate::ops::with_float!(float, $function($($argument),*)),
        }
    };
}

use {with_float, with_number};

fn read<T: Pod>(region: Region<'_>) -> Result<Ref<'_, T>> {
    memory::read(region.span()?)
}

fn write<T: Pod>(region: Region<'_>) -> Result<RefMut<'_, T>> {
    memory::write(region.span()?)
}

/// Adds to the caller's counter of skipped elements, if there is one.
fn count_skipped(counter: Option<Region<'_>>, skipped: usize) -> Result<()> {
    if let Some(counter) = counter {
        write::<u32>(counter)?.iter_mut().for_each(|count| *count = count.wrapping_add(skipped as u32));
    }
    Ok(())
}
