//! Launches the WGSL of a built-in.
//!
//! WGSL has neither generics nor includes. A kernel is therefore the prelude for its element type,
//! which defines `T`, followed by the files that the operation names.

use std::mem;
use std::sync::LazyLock;

use smallvec::SmallVec;

use crate::wgsl::Kernel;
use crate::{Arg, DType, Error, Memo, Region, Result, Schedule, Scratch};

/// The threads of every group: the most that WebGPU guarantees. It is `THREADS` in the prelude.
pub(super) const THREADS: u64 = 256;

/// The most items that 32-bit indices cover, with room for a kernel to step past the last.
pub const MAX_ITEMS: u64 = (1 << 32) - (1 << 24);

fn prelude(dtype: DType) -> [&'static str; 4] {
    let [common, narrow] = [include_str!("prelude/common.wgsl"), include_str!("prelude/narrow_key.wgsl")];
    let [float, integer] = [include_str!("prelude/float.wgsl"), include_str!("prelude/integer.wgsl")];
    match dtype {
        DType::F32 => [include_str!("prelude/f32.wgsl"), narrow, float, common],
        DType::F64 => [include_str!("prelude/f64.wgsl"), "", float, common],
        DType::U32 => [include_str!("prelude/u32.wgsl"), narrow, integer, common],
        DType::I32 => [include_str!("prelude/i32.wgsl"), narrow, integer, common],
    }
}

/// What tells one kernel from another. Files are known by their address.
type Key = (DType, &'static str, SmallVec<[usize; 5]>, SmallVec<[(&'static str, u32); 6]>);

static KERNELS: LazyLock<Memo<Key, Kernel>> = LazyLock::new(|| Memo::new(512));

/// One launch of a built-in's kernel. It is boxed because every method moves it.
#[must_use]
pub(super) struct Shader<'a>(Box<Draft<'a>>);

struct Draft<'a> {
    dtype: DType,
    entry: &'static str,
    files: SmallVec<[&'static str; 5]>,
    overrides: SmallVec<[(&'static str, u32); 6]>,
    args: Vec<(&'static str, Arg<'a>)>,
    in_place: Vec<(Scratch, &'static str)>,
}

impl<'a> Shader<'a> {
    pub fn new(dtype: DType, entry: &'static str, files: &[&'static str]) -> Self {
        let (args, in_place) = (Vec::with_capacity(10), Vec::new());
        Self(Box::new(Draft {
            dtype,
            entry,
            files: files.into(),
            overrides: SmallVec::new(),
            args,
            in_place,
        }))
    }

    /// Sets an override. Each value compiles a kernel, so sizes must be bucketed.
    pub fn set(mut self, name: &'static str, value: impl Into<u32>) -> Self {
        self.0.overrides.push((name, value.into()));
        self
    }

    /// Gives a binding its argument. One that the kernel names only in a dead branch needs none.
    pub fn bind(mut self, name: &'static str, arg: impl Into<Arg<'a>>) -> Self {
        self.0.args.push((name, arg.into()));
        self
    }

    /// Binds a struct of `u32` members.
    pub fn sizes<const N: usize>(self, name: &'static str, sizes: [u32; N]) -> Self {
        self.bind(name, Arg::value(sizes))
    }

    /// Says in the plan that a buffer which could have been staged is used in place.
    pub fn in_place(mut self, buffer: Scratch, because: &'static str) -> Self {
        self.0.in_place.push((buffer, because));
        self
    }

    /// Launches one group for each `tile` items, or part of them.
    pub fn launch_over(self, schedule: &mut Schedule<'a>, items: u64, tile: u64) -> Result<()> {
        self.launch(schedule, items.div_ceil(tile))
    }

    pub fn launch(mut self, schedule: &mut Schedule<'a>, groups: u64) -> Result<()> {
        if groups == 0 {
            return Ok(());
        }
        let kernel = self.0.kernel()?;
        let mut plan = schedule.planner().plan_kernel(&kernel)?;
        self.0.in_place.into_iter().try_for_each(|(buffer, because)| plan.note_in_place(buffer, because))?;
        let mut args = Vec::with_capacity(kernel.bindings().len());
        for binding in kernel.bindings() {
            let given = self.0.args.iter_mut().find(|(name, _)| *name == binding.name());
            let none = Region::NONE.into();
            args.push(if let Some((_, arg)) = given { mem::replace(arg, none) } else { none });
        }
        let groups = narrow(schedule, groups)?;
        schedule.launch(kernel, plan, [groups, 1, 1], args)
    }
}

impl Draft<'_> {
    fn kernel(&self) -> Result<Kernel> {
        let addresses = self.files.iter().map(|file| file.as_ptr() as usize).collect();
        KERNELS.get_or_make((self.dtype, self.entry, addresses, self.overrides.clone()), || {
            let source = [&prelude(self.dtype), &*self.files].concat().join("\n");
            let builder =
                Kernel::wgsl(source).named(format!("onchip/{}.wgsl", self.entry)).entry(self.entry).builtin();
            self.overrides.iter().fold(builder, |builder, &(name, value)| builder.set(name, value)).build()
        })
    }
}

/// A count as WGSL takes it.
pub(super) fn narrow(schedule: &Schedule<'_>, count: u64) -> Result<u32> {
    Error::check_limit(schedule.operation(), "elements", count, MAX_ITEMS)?;
    Ok(count as u32)
}

/// Whether arrays of these sizes go on chip together, under the schedule's policy.
pub(super) fn fits_on_chip(schedule: &Schedule<'_>, arrays: &[u64]) -> bool {
    let granule = schedule.limits().on_chip_granule.max(1);
    let bytes: u64 = arrays.iter().map(|bytes| bytes.next_multiple_of(granule)).sum();
    schedule.policy() != crate::Policy::Global && bytes <= schedule.planner().on_chip_limit()
}

/// Rounds a length up to a power of two or one and a half times one, so that few kernels serve all.
pub(super) fn bucket(len: u64) -> u64 {
    let power = len.max(64).next_power_of_two();
    if len > 64 && len <= power / 4 * 3 { power / 4 * 3 } else { power }
}

/// The groups that fill the device once, when each has `threads` threads and takes `on_chip_bytes`.
pub(super) fn full_grid(schedule: &Schedule<'_>, threads: u64, on_chip_bytes: u64) -> u64 {
    let limits = schedule.limits();
    u64::from(limits.multiprocessors.max(1))
        * u64::from(limits.resident_groups(threads as u32, on_chip_bytes))
}

/// The threads of a group that shares much scratch. On a small GPU, a kernel may not get all that the device allows.
pub(super) fn large_group(schedule: &Schedule<'_>) -> u64 {
    let limits = schedule.limits();
    if limits.threads_per_group >= 1024 && limits.threads_per_multiprocessor > 1024 { 1024 } else { THREADS }
}
