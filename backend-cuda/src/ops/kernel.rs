//! Launches the CUDA C++ of a built-in.

use std::hash::{Hash, Hasher};
use std::sync::LazyLock;
use std::{fmt, ptr};

use onchip_core::native::NativeKernel;
use onchip_core::{Arg, DType, ElementType, Error, Memo, Policy, Region, Result, Schedule, Scratch};
use smallvec::SmallVec;

use super::tuning::{Teams, WARP};
use crate::native::WAVE_BYTES;

const COMMON: &str = include_str!("common.cuh");
pub(super) const PTX: &str = include_str!("ptx.cuh");
pub(super) const TEAMS: &str = include_str!("teams.cuh");

/// A string that is known by its address, which is cheaper to hash and compare than its text.
///
/// Equal text at two addresses costs a second entry in [`KERNELS`], but no second compilation.
#[derive(Debug, Clone, Copy, Eq)]
struct Literal(&'static str);

impl PartialEq for Literal {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0)
    }
}

impl Hash for Literal {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.as_ptr().hash(state);
    }
}

/// The value of a macro.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Value {
    Number(u64),
    Name(Literal),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Name(name) => name.0.fmt(f),
        }
    }
}

type Macros = Vec<(Literal, Value)>;

/// Kernels by entry point and macros, so that a warm call neither builds nor hashes any source.
static KERNELS: LazyLock<Memo<(Literal, Macros), NativeKernel>> = LazyLock::new(|| Memo::new(512));

/// One launch of a built-in's kernel. It is boxed because every method moves it.
#[must_use]
pub(super) struct Kernel<'a>(Box<Draft<'a>>);

struct Draft<'a> {
    entry: &'static str,
    files: &'static [&'static str],
    macros: Macros,
    threads: u64,
    scratch: Vec<Scratch>,
    in_place: Vec<(Scratch, &'static str)>,
    args: Vec<Arg<'a>>,
}

impl<'a> Kernel<'a> {
    /// The kernel `entry` of `files`, which see `dtype` as `T`, `threads` as `THREADS`, and a macro that is
    /// `entry` in capitals. No two kernels may have the same entry.
    pub fn new(entry: &'static str, files: &'static [&'static str], dtype: DType, threads: u64) -> Self {
        let element = match dtype {
            DType::F32 => "float",
            DType::F64 => "double",
            DType::I32 => "int",
            _ => "unsigned",
        };
        let (macros, scratch, args) = (Vec::with_capacity(12), Vec::new(), Vec::with_capacity(12));
        let kernel =
            Self(Box::new(Draft { entry, files, macros, threads, scratch, in_place: Vec::new(), args }));
        kernel.define_name("T", element).define("THREADS", threads)
    }

    /// Defines a macro. Each value compiles a kernel, so it must not follow a length.
    pub fn define(mut self, name: &'static str, value: impl Into<u64>) -> Self {
        self.0.macros.push((Literal(name), Value::Number(value.into())));
        self
    }

    pub fn define_name(mut self, name: &'static str, value: &'static str) -> Self {
        self.0.macros.push((Literal(name), Value::Name(Literal(value))));
        self
    }

    /// Launches groups of fewer than `THREADS` threads.
    pub fn with_threads(mut self, threads: u64) -> Self {
        self.0.threads = threads;
        self
    }

    pub fn scratch(mut self, array: Scratch) -> Self {
        self.0.scratch.push(array);
        self
    }

    /// Says in the plan that a buffer which could have been staged is used in place.
    pub fn in_place(mut self, buffer: Scratch, because: &'static str) -> Self {
        self.0.in_place.push((buffer, because));
        self
    }

    /// Passes pointers.
    pub fn regions<const N: usize>(mut self, regions: [Region<'a>; N]) -> Self {
        self.0.args.extend(regions.into_iter().map(Arg::Memory));
        self
    }

    /// Passes a number, or a struct of numbers with no padding.
    pub fn value(self, value: impl bytemuck::NoUninit) -> Self {
        self.arg(Arg::value(value))
    }

    /// Passes a struct that is made of these values, with no padding.
    pub fn members<const N: usize>(self, members: [Arg<'_>; N]) -> Self {
        let mut all = SmallVec::new();
        for member in &members {
            if let Arg::Value(bytes) = member {
                all.extend_from_slice(bytes);
            }
        }
        self.arg(Arg::Value(all))
    }

    pub fn arg(mut self, arg: Arg<'a>) -> Self {
        self.0.args.push(arg);
        self
    }

    /// Launches a kernel that ends in `gather` of `teams.cuh`, with the scratch and last arguments for that.
    ///
    /// # Safety
    /// As [`Kernel::launch`].
    pub unsafe fn launch_teams(
        self,
        schedule: &mut Schedule<'a>,
        teams: Teams,
        state_bytes: u64,
    ) -> Result<()> {
        let state = ElementType::new("State", state_bytes, state_bytes.min(8));
        let parts =
            if teams.groups > 1 { schedule.temporary(teams.grid() * state_bytes) } else { Region::NONE };
        let partials = Scratch::array("partials", state, self.0.threads / WARP);
        let kernel = self.scratch(partials).value(teams).regions([parts, schedule.tickets()]);
        // SAFETY: the caller vouches for the rest. Teams of several groups are no more than the tickets.
        unsafe { kernel.launch(schedule, teams.grid()) }
    }

    /// # Safety
    /// The arguments must be the kernel's, and must keep `groups` groups within their memory and scratch.
    pub unsafe fn launch(self, schedule: &mut Schedule<'a>, groups: u64) -> Result<()> {
        Error::check_limit(schedule.operation(), "groups", groups, i32::MAX as u64)?;
        let Draft { entry, files, mut macros, threads, scratch, in_place, args } = *self.0;
        let planner = schedule.planner().with_threads(threads as u32);
        let mut plan = planner.plan(&scratch)?;
        if plan.spills() {
            plan = planner.with_static_bytes(WAVE_BYTES).plan(&scratch)?;
        }
        macros.push((Literal("SPILLS"), Value::Number(plan.spills().into())));
        for (buffer, because) in in_place {
            plan.note_in_place(buffer, because)?;
        }
        let kernel = KERNELS.get_or_make((Literal(entry), macros.clone()), || {
            let kernel = NativeKernel::cuda([&[COMMON], files].concat().join("\n"), entry);
            let kernel = kernel.named(format!("onchip/{entry}.cu")).define(entry.to_uppercase(), 1);
            Ok(macros.iter().fold(kernel, |kernel, &(name, value)| kernel.define(name.0, value)))
        })?;
        // SAFETY: the caller vouches for the launch.
        unsafe { schedule.launch_native(kernel, plan, [groups as u32, 1, 1], [threads as u32, 1, 1], args) }
    }
}

/// The on-chip bytes that a group may have under the schedule's policy, or why it has none.
pub(super) fn on_chip_room(schedule: &Schedule<'_>) -> Result<u64, &'static str> {
    match schedule.policy() {
        Policy::Global => Err("the policy asks for global memory"),
        _ => Ok(schedule.planner().on_chip_limit()),
    }
}
