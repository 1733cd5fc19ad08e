//! What the builders of all operations share.

use bytemuck::Pod;
use onchip_core::Region;
use onchip_core::ops::Operation;

use crate::{Buffer, Device, Outline, Result, Slice, SliceMut};

/// The device that a call is made on, and the name that its errors give.
#[derive(Debug, Clone, Copy)]
pub(super) struct Call<'a> {
    pub device: &'a Device,
    name: &'static str,
}

impl Device {
    pub(super) fn call(&self, name: &'static str) -> Call<'_> {
        Call { device: self, name }
    }
}

impl Call<'_> {
    /// The memory behind an input, if it is this device's.
    pub fn input<'s, T: 's>(&self, argument: &str, input: impl Into<Slice<'s, T>>) -> Result<Region<'s>> {
        self.device.region(self.name, argument, input.into())
    }

    pub fn output<'s, T: 's>(
        &self,
        argument: &str,
        output: impl Into<SliceMut<'s, T>>,
    ) -> Result<Region<'s>> {
        self.input(argument, output.into().0)
    }

    pub fn optional<'s, T>(&self, argument: &str, input: Option<Slice<'s, T>>) -> Result<Option<Region<'s>>> {
        input.map(|input| self.input(argument, input)).transpose()
    }

    /// Refuses bad arguments, which is a better error than the allocation that they would ask for.
    pub fn check<'s>(&self, operation: impl Operation<'s>) -> Result<()> {
        operation.check(&self.device.schedule(self.name))
    }

    pub fn run<'s>(&self, operation: impl Operation<'s>) -> Result<()> {
        let mut schedule = self.device.schedule(self.name);
        schedule.add(operation)?;
        self.device.execute(schedule)
    }

    pub fn plan<'s>(&self, operation: impl Operation<'s>) -> Result<Outline> {
        let mut schedule = self.device.schedule(self.name);
        schedule.add(operation)?;
        Ok(schedule.outline())
    }

    /// A new output: of zeros if the operation will read it or leave some of it alone.
    pub fn allocate<T: Pod>(&self, len: usize, zeroed: bool) -> Result<Buffer<T>> {
        if zeroed { self.device.zeros(len) } else { self.device.uninitialized(len as u64) }
    }
}

/// Stands in for an output of `len` elements when only the plan is wanted.
pub(super) fn unallocated<T>(len: usize) -> Region<'static> {
    Region::unallocated((len as u64).saturating_mul(size_of::<T>() as u64))
}

/// Writes `run`, `run_into` and `plan` for a builder with one output.
///
/// The builder has a field `call`, and the methods `output_len()` and `operation(output)`. One that works
/// `in place` already has its output: it needs only `operation()`, and gets no `run_into`.
macro_rules! finishers {
    (in place) => {
        /// Enqueues the operation.
        ///
        /// # Errors
        /// Arguments that do not fit together, or a size past a limit. The output is then untouched.
        pub fn run(self) -> $crate::Result<()> {
            self.call.run(self.operation()?)
        }

        /// How the operation would run, and where its scratch would go.
        ///
        /// # Errors
        /// Arguments that do not fit together, or a size past a limit.
        pub fn plan(&self) -> $crate::Result<$crate::Outline> {
            self.call.plan(self.operation()?)
        }
    };
    ($element:ty $(, zeroed if $zeroed:expr)?) => {
        /// Enqueues the operation, and gives its result in a new buffer.
        ///
        /// # Errors
        /// Arguments that do not fit together, a size past a limit, or no memory for the result.
        pub fn run(self) -> $crate::Result<$crate::Buffer<$element>> {
            self.call.check(self.operation(super::call::unallocated::<$element>(self.output_len()))?)?;
            let mut output = self.call.allocate(self.output_len(), false $(|| $zeroed(&self))?)?;
            self.run_into(&mut output)?;
            Ok(output)
        }

        /// Enqueues the operation, with its result going to `output`.
        ///
        /// # Errors
        /// Arguments that do not fit together, or a size past a limit. `output` is then untouched.
        pub fn run_into<'o>(self, output: impl Into<$crate::SliceMut<'o, $element>>) -> $crate::Result<()> {
            self.call.run(self.operation(self.call.output("output", output)?)?)
        }

        /// How the operation would run, and where its scratch would go.
        ///
        /// # Errors
        /// Arguments that do not fit together, or a size past a limit.
        pub fn plan(&self) -> $crate::Result<$crate::Outline> {
            self.call.plan(self.operation(super::call::unallocated::<$element>(self.output_len()))?)
        }
    };
}

pub(super) use finishers;
