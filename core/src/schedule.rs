//! The steps of one call, decided before any of them runs.

use smallvec::SmallVec;

use crate::backend::{MAX_VALUE_BYTES, Source};
use crate::memory::Origin;
use crate::native::NativeKernel;
use crate::ops::{Kernels, Operation, Portable};
use crate::wgsl::{Access, Binding, Kernel};
use crate::{DType, Error, Limits, Outline, Pass, Plan, Planner, Policy, Region, Result};

/// How a device handle plans and runs calls.
#[derive(Debug, Clone, Copy)]
pub struct Settings {
    /// The device's limits, and the policy.
    pub planner: Planner,
    /// Run the portable WGSL body of each built-in, even where the backend has its own.
    pub portable: bool,
    /// Fill temporaries and spill memory with a pattern first, so that tests see a read of stale memory.
    pub poison: bool,
}

impl Settings {
    /// The defaults for a device with these limits.
    pub fn new(limits: Limits) -> Self {
        Self { planner: Planner::new(limits), portable: false, poison: false }
    }
}

/// One argument of a kernel.
#[derive(Debug, Clone)]
pub enum Arg<'a> {
    /// Device memory.
    Memory(Region<'a>),
    /// Bytes from the host.
    Value(SmallVec<[u8; 64]>),
}

impl Arg<'_> {
    /// A plain value.
    pub fn value<T: bytemuck::NoUninit>(value: T) -> Self {
        Self::bytes(bytemuck::bytes_of(&value))
    }

    /// A value given as bytes.
    pub fn bytes(bytes: &[u8]) -> Self {
        Self::Value(SmallVec::from_slice(bytes))
    }

    /// A number, rounded to `dtype`.
    pub fn number(dtype: DType, value: f64) -> Self {
        Self::numbers(dtype, &[value])
    }

    /// Numbers one after another, each rounded to `dtype`.
    pub fn numbers(dtype: DType, values: &[f64]) -> Self {
        let mut bytes = SmallVec::new();
        values.iter().for_each(|&value| dtype.append(value, &mut bytes));
        Self::Value(bytes)
    }

    /// This value followed by another, as the next members of a struct.
    pub(crate) fn then(mut self, next: Self) -> Self {
        if let (Self::Value(bytes), Self::Value(next)) = (&mut self, next) {
            bytes.extend_from_slice(&next);
        }
        self
    }

    /// This value followed by `u32` members.
    pub(crate) fn and(self, words: &[u32]) -> Self {
        self.then(Self::bytes(bytemuck::cast_slice(words)))
    }
}

impl<'a> From<Region<'a>> for Arg<'a> {
    fn from(region: Region<'a>) -> Self {
        Self::Memory(region)
    }
}

pub(crate) enum Program {
    Wgsl(Kernel),
    Native(NativeKernel),
}

pub(crate) struct Dispatch<'a> {
    pub program: Program,
    pub plan: Plan,
    pub grid: [u32; 3],
    pub threads: [u32; 3],
    pub args: Vec<Arg<'a>>,
}

pub(crate) enum Step<'a> {
    Dispatch(Dispatch<'a>),
    Zero(Region<'a>),
    Copy { from: Region<'a>, to: Region<'a> },
    Write { to: Region<'a>, data: Vec<u8> },
    Host(Box<dyn FnOnce() -> Result<()> + 'a>),
}

/// The steps and temporaries of one call. Building it touches no device.
pub struct Schedule<'a> {
    pub(crate) settings: Settings,
    kernels: &'static dyn Kernels,
    /// The name of the outermost operation, for errors.
    operation: &'static str,
    method: Option<&'static str>,
    pub(crate) steps: Vec<Step<'a>>,
    pub(crate) temporaries: SmallVec<[u64; 4]>,
    /// How many of the temporaries are in use. The rest belonged to operations that have ended.
    live_temporaries: usize,
    /// Launches run one after another, so they share the spill memory of the neediest.
    pub(crate) spill_bytes: u64,
    pub(crate) uses_tickets: bool,
}

impl<'a> Schedule<'a> {
    /// The size of [`Schedule::tickets`].
    pub const TICKET_BYTES: u64 = 64 << 10;

    /// An empty schedule for the call named `operation`, on a backend with these versions of the built-ins.
    pub fn new(operation: &'static str, settings: Settings, kernels: &'static dyn Kernels) -> Self {
        Self {
            settings,
            kernels: if settings.portable { &Portable } else { kernels },
            operation,
            method: None,
            steps: Vec::new(),
            temporaries: SmallVec::new(),
            live_temporaries: 0,
            spill_bytes: 0,
            uses_tickets: false,
        }
    }

    /// The name of the call, for errors.
    pub fn operation(&self) -> &'static str {
        self.operation
    }

    /// The device's limits.
    pub fn limits(&self) -> &Limits {
        self.settings.planner.limits()
    }

    /// The policy that the caller chose.
    pub fn policy(&self) -> Policy {
        self.settings.planner.policy()
    }

    /// The planner for a built-in's kernels, which take the nearest placement to a forced one.
    pub fn planner(&self) -> Planner {
        let planner = self.settings.planner;
        if planner.policy() == Policy::OnChip { planner.with_policy(Policy::Auto) } else { planner }
    }

    /// Checks a built-in operation and appends the backend's version of it.
    pub fn add(&mut self, operation: impl Operation<'a>) -> Result<()> {
        operation.check(self)?;
        self.scope(|schedule| operation.dispatch(schedule.kernels, schedule))
    }

    /// Appends steps whose temporaries end with them.
    pub fn scope(&mut self, steps: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let live = self.live_temporaries;
        steps(self)?;
        self.live_temporaries = live;
        Ok(())
    }

    /// Says in a few words how the call works. The first description, the outermost operation's, stands.
    pub fn describe(&mut self, method: &'static str) {
        self.method.get_or_insert(method);
    }

    /// Memory that starts with any contents. It lasts to the end of the operation or scope, or else of the call.
    pub fn temporary(&mut self, bytes: u64) -> Region<'a> {
        let index = self.live_temporaries;
        match self.temporaries.get_mut(index) {
            Some(size) => *size = bytes.max(*size),
            None => self.temporaries.push(bytes),
        }
        self.live_temporaries += 1;
        Region::whole(Origin::Temporary(index), bytes)
    }

    /// The spill memory of a finished schedule, apart from all its temporaries.
    pub(crate) fn spill_memory(&mut self) -> Region<'a> {
        self.live_temporaries = self.temporaries.len();
        self.temporary(self.spill_bytes)
    }

    /// Counters that are zero when a kernel starts, and that it must leave zero.
    ///
    /// With them the last group to finish can tell that it is the last, which saves a second launch.
    pub fn tickets(&mut self) -> Region<'a> {
        self.uses_tickets = true;
        Region::whole(Origin::Tickets, Self::TICKET_BYTES)
    }

    /// Sets the region to zero.
    pub fn zero(&mut self, region: Region<'a>) {
        if region.bytes() > 0 {
            self.steps.push(Step::Zero(region));
        }
    }

    /// Copies the bytes that both regions have. They must lie in different allocations.
    pub fn copy(&mut self, from: Region<'a>, to: Region<'a>) {
        let bytes = from.bytes().min(to.bytes());
        if bytes > 0 {
            self.steps.push(Step::Copy { from: from.slice(0, bytes), to: to.slice(0, bytes) });
        }
    }

    /// Runs code on the host, when the schedule runs.
    pub fn host(&mut self, work: impl FnOnce() -> Result<()> + 'a) {
        self.steps.push(Step::Host(Box::new(work)));
    }

    /// Launches a WGSL kernel, with one argument for each of its bindings.
    ///
    /// An argument shorter than its binding's type is padded with zeros, and an empty region stands for
    /// a binding that the kernel will not touch.
    pub fn launch(
        &mut self,
        kernel: Kernel,
        plan: Plan,
        grid: [u32; 3],
        mut args: Vec<Arg<'a>>,
    ) -> Result<()> {
        Error::check_len(self.operation, "arguments", args.len() as u64, kernel.bindings().len() as u64)?;
        if kernel.uses_f64() {
            self.check_dtype(DType::F64)?;
        }
        let mut value_bytes = 0;
        let mut staged = Vec::new();
        for (binding, arg) in kernel.bindings().iter().zip(&mut args) {
            match arg {
                Arg::Value(data) => {
                    let bytes = binding.min_bytes().max(data.len() as u64);
                    data.resize(bytes as usize, 0);
                    if binding.access() == Access::Uniform && value_bytes + bytes <= MAX_VALUE_BYTES {
                        data.truncate(binding.min_bytes() as usize);
                        value_bytes += bytes;
                    } else {
                        let to = self.temporary(bytes);
                        self.steps.push(Step::Write { to, data: data.to_vec() });
                        *arg = to.into();
                    }
                }
                Arg::Memory(region) if !self.can_bind(binding, *region) => {
                    let copy = self.temporary(binding.min_bytes().max(region.bytes()));
                    self.copy(*region, copy);
                    if binding.access() == Access::ReadWrite {
                        staged.push((copy, *region));
                    }
                    *region = copy;
                }
                Arg::Memory(_) => {}
            }
            if let Arg::Memory(region) = arg {
                // WGSL indexes with 32 bits.
                let reach = binding.bytes_for(u32::MAX.into()).min(self.limits().binding_bytes);
                let bytes = if binding.stride().is_some() { region.bytes() } else { binding.min_bytes() };
                Error::check_limit(self.operation, "bytes in one binding", bytes, reach)?;
                *region = region.slice(0, bytes);
            }
        }
        let threads = kernel.threads();
        self.dispatch(Dispatch { program: Program::Wgsl(kernel), plan, grid, threads, args })?;
        staged.into_iter().for_each(|(copy, region)| self.copy(copy, region));
        Ok(())
    }

    fn can_bind(&self, binding: &Binding, region: Region<'_>) -> bool {
        let aligned = |to: u64| region.offset().is_multiple_of(to.max(1));
        let at_element = binding.is_array() && binding.stride().is_some_and(aligned);
        region.bytes() >= binding.min_bytes()
            && aligned(binding.align())
            && (at_element || aligned(self.limits().binding_alignment))
    }

    /// Launches a native kernel. An empty region without memory is passed as a pointer to nothing.
    ///
    /// # Safety
    /// The arguments must match the kernel's parameters, and the kernel must stay within them and within
    /// the plan's arrays.
    pub unsafe fn launch_native(
        &mut self,
        kernel: NativeKernel,
        plan: Plan,
        grid: [u32; 3],
        threads: [u32; 3],
        mut args: Vec<Arg<'a>>,
    ) -> Result<()> {
        for arg in &mut args {
            if matches!(arg, Arg::Memory(region) if region.bytes() == 0 && matches!(region.origin, Origin::Unallocated))
            {
                *arg = self.tickets().slice(0, 0).into();
            }
        }
        self.dispatch(Dispatch { program: Program::Native(kernel), plan, grid, threads, args })
    }

    fn dispatch(&mut self, dispatch: Dispatch<'a>) -> Result<()> {
        let operation = self.operation;
        let (groups, threads) = (volume(dispatch.grid), volume(dispatch.threads));
        if threads == 0 {
            return Err(Error::invalid(operation, "a group needs at least one thread"));
        }
        Error::check_limit(operation, "groups", groups, u32::MAX.into())?;
        if groups > 0 {
            self.spill_bytes = self.spill_bytes.max(dispatch.plan.spill_bytes(groups));
            self.steps.push(Step::Dispatch(dispatch));
        }
        Ok(())
    }

    /// Refuses `f64` on a device without it.
    pub fn check_dtype(&self, dtype: DType) -> Result<()> {
        if dtype == DType::F64 && !self.limits().f64 {
            return Err(Error::Unsupported { operation: self.operation, feature: "f64".into() });
        }
        Ok(())
    }

    /// Refuses an argument that does not have `expected` elements of `element_bytes` bytes.
    pub fn check_len(
        &self,
        argument: &'static str,
        region: Region<'_>,
        element_bytes: u64,
        expected: u64,
    ) -> Result<()> {
        Error::check_len(self.operation, argument, region.count(element_bytes), expected)
    }

    /// Refuses `len` elements that do not make `rows` rows of equal length.
    pub(crate) fn check_rows(&self, len: u64, rows: u64) -> Result<()> {
        if len.is_multiple_of(rows) {
            return Ok(());
        }
        Err(Error::invalid(self.operation, format!("{len} elements do not make {rows} rows of equal length")))
    }

    /// Refuses elements that are not a whole number of 4-byte words.
    pub(crate) fn check_words(&self, element_bytes: u64) -> Result<()> {
        if element_bytes > 0 && element_bytes.is_multiple_of(4) {
            return Ok(());
        }
        Err(Error::invalid(
            self.operation,
            format!("elements of {element_bytes} bytes are not whole 4-byte words"),
        ))
    }

    pub(crate) fn dispatches(&self) -> impl Iterator<Item = &Dispatch<'a>> {
        self.steps
            .iter()
            .filter_map(|step| if let Step::Dispatch(dispatch) = step { Some(dispatch) } else { None })
    }

    /// Calls `visit` with each kernel variant that the schedule would compile.
    pub fn for_each_source(&self, mut visit: impl FnMut(Source<'_>)) {
        self.dispatches().for_each(|dispatch| dispatch.with_source(&mut visit));
    }

    /// The schedule, for people to read.
    pub fn outline(&self) -> Outline {
        let pass = |dispatch: &Dispatch<'_>| Pass {
            kernel: match &dispatch.program {
                Program::Wgsl(kernel) => kernel.entry().into(),
                Program::Native(kernel) => kernel.entry().into(),
            },
            groups: volume(dispatch.grid),
            threads: volume(dispatch.threads) as u32,
            plan: dispatch.plan.clone(),
        };
        Outline {
            method: self.method.unwrap_or("nothing to compute"),
            passes: self.dispatches().map(pass).collect(),
            workspace_bytes: self
                .temporaries
                .iter()
                .fold(self.spill_bytes, |sum, &bytes| sum.saturating_add(bytes)),
        }
    }
}

impl Dispatch<'_> {
    pub fn with_source<R>(&self, visit: impl FnOnce(Source<'_>) -> R) -> R {
        match &self.program {
            Program::Native(kernel) => visit(Source::Native { kernel, plan: &self.plan }),
            Program::Wgsl(kernel) => {
                let by_value: SmallVec<[bool; 16]> =
                    self.args.iter().map(|arg| matches!(arg, Arg::Value(_))).collect();
                visit(Source::Wgsl { kernel, plan: &self.plan, by_value: &by_value })
            }
        }
    }
}

fn volume(extent: [u32; 3]) -> u64 {
    extent.iter().fold(1u64, |volume, &side| volume.saturating_mul(side.into()))
}
