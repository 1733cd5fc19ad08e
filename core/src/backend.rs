//! What a backend implements: move bytes, compile, launch.
//!
//! A backend has one in-order queue. Every method but [`Backend::read`], [`Backend::synchronize`] and
//! [`Backend::time`] enqueues and returns, and work runs in the order in which those calls returned.
//! The engine has checked every range, and never passes an empty one to a transfer.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use crate::native::NativeKernel;
use crate::ops::{Kernels, Portable};
use crate::wgsl::Kernel;
use crate::{Error, Limits, Plan, Result};

/// The API through which a device is driven.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BackendKind {
    /// NVIDIA's CUDA.
    Cuda,
    /// OpenCL.
    OpenCl,
    /// wgpu, over Vulkan, Metal or Direct3D 12.
    Wgpu,
    /// The host's cores.
    Cpu,
}

impl BackendKind {
    /// Every backend, whether or not this build has it.
    pub const ALL: &[Self] = &[Self::Cuda, Self::OpenCl, Self::Wgpu, Self::Cpu];

    /// `cuda`, `opencl`, `wgpu` or `cpu`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Cuda => "cuda",
            Self::OpenCl => "opencl",
            Self::Wgpu => "wgpu",
            Self::Cpu => "cpu",
        }
    }
}

impl fmt::Display for BackendKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for BackendKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.iter().copied().find(|kind| kind.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            Error::invalid("open", format!("unknown backend `{name}`; expected cuda, opencl, wgpu or cpu"))
        })
    }
}

/// A device's identity and limits.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The backend that drives it.
    pub backend: BackendKind,
    /// Its index among the devices of that backend, where GPUs come first.
    pub index: usize,
    /// The name that its driver gives.
    pub name: String,
    /// Whether it is a GPU, as opposed to a CPU or a software driver.
    pub is_gpu: bool,
    /// Its limits.
    pub limits: Limits,
}

impl DeviceInfo {
    #[doc(hidden)]
    pub fn new(backend: BackendKind, index: usize, name: String, is_gpu: bool, limits: Limits) -> Self {
        Self { backend, index, name, is_gpu, limits }
    }
}

impl fmt::Display for DeviceInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({} device {})", self.name, self.backend, self.index)
    }
}

/// A range of bytes in one of a backend's allocations.
#[derive(Debug)]
pub struct Span<'a, M> {
    /// The allocation.
    pub memory: &'a M,
    /// Where the range starts.
    pub offset: u64,
    /// How long it is.
    pub bytes: u64,
}

impl<M> Clone for Span<'_, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M> Copy for Span<'_, M> {}

/// One variant of a kernel, to be compiled.
#[derive(Debug, Clone, Copy)]
pub enum Source<'a> {
    /// A WGSL kernel. The first entries of `plan.arrays()` are `kernel.scratch()`, in order.
    Wgsl {
        /// The kernel.
        kernel: &'a Kernel,
        /// The spaces, and so the offsets, are compiled in. The wave size is not.
        plan: &'a Plan,
        /// For each of `kernel.bindings()`, whether launches give it as an [`Argument::Value`].
        /// Only uniform bindings of at most [`MAX_VALUE_BYTES`] are.
        by_value: &'a [bool],
    },
    /// A kernel in the backend's own language.
    Native {
        /// The kernel.
        kernel: &'a NativeKernel,
        /// Names, types, inner dimensions and spaces are compiled in. Lengths and offsets are not.
        plan: &'a Plan,
    },
}

/// The most bytes that the by-value bindings of one WGSL launch take together.
pub const MAX_VALUE_BYTES: u64 = 512;

/// One argument of a launch.
#[derive(Debug)]
pub enum Argument<'a, M> {
    /// Device memory. It may be empty for a native kernel, but never for a WGSL kernel.
    ///
    /// A WGSL binding is aligned for its type. Its offset is a multiple of
    /// [`Limits::binding_alignment`] or, if its type is a runtime-sized array, of the array's stride.
    Memory(Span<'a, M>),
    /// Bytes from the host. For a WGSL binding they have exactly the size of its type.
    Value(&'a [u8]),
}

/// The groups of one wave: those whose linear index in the grid is in `first..first + groups`.
///
/// The group at `first + i` uses spill slice `i`. A linear index is `x + grid.x * (y + grid.y * z)`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Wave {
    /// The linear index of the first group.
    pub first: u32,
    /// The number of groups.
    pub groups: u32,
}

/// One run of a kernel over a grid.
#[derive(Debug)]
pub struct Launch<'a, M> {
    /// Groups along x, y and z. Their product is positive and fits in a `u32`.
    pub grid: [u32; 3],
    /// Threads per group along x, y and z.
    pub threads: [u32; 3],
    /// The plan, with this launch's offsets and sizes.
    pub plan: &'a Plan,
    /// A slice of `plan.slice_stride()` bytes for each group of a wave, if the plan spills. It starts
    /// at offset 0 of its allocation, and holds whatever was there last.
    pub spill: Option<Span<'a, M>>,
    /// A native kernel's parameters in order, or a WGSL kernel's `bindings()` in order.
    pub arguments: &'a [Argument<'a, M>],
}

impl<M> Launch<'_, M> {
    /// The waves that cover the grid. Each must finish before the next begins.
    pub fn waves(&self) -> impl Iterator<Item = Wave> + use<M> {
        let (total, size) = (self.grid.iter().product::<u32>(), self.plan.groups_per_wave());
        (0..total).step_by(size as usize).map(move |first| Wave { first, groups: size.min(total - first) })
    }
}

/// A device and its queue.
pub trait Backend: Send + Sync + 'static {
    /// An allocation. It may be dropped while enqueued work still uses it.
    type Memory: Send + Sync + 'static;
    /// A compiled variant of a kernel. It may be dropped while enqueued work still uses it.
    type Program: Send + Sync + 'static;

    /// The backend's own versions of the built-in operations.
    const KERNELS: &'static dyn Kernels = &Portable;
    /// Whether a plan that spills needs [`Launch::spill`]. The interpreter has scratch of its own.
    const NEEDS_SPILL_MEMORY: bool = true;

    /// The device's identity and limits.
    fn info(&self) -> &DeviceInfo;

    /// Allocates `bytes` bytes, which may be none, aligned to 256 bytes and with any contents.
    fn alloc(&self, bytes: u64) -> Result<Self::Memory>;

    /// Copies from the host. `data` has `to.bytes` bytes and may be dropped as soon as this returns.
    fn write(&self, to: Span<'_, Self::Memory>, data: &[u8]) -> Result<()>;

    /// Waits for earlier work and copies to the host. `data` has `from.bytes` bytes.
    fn read(&self, from: Span<'_, Self::Memory>, data: &mut [u8]) -> Result<()>;

    /// Copies between two ranges of equal size in different allocations.
    fn copy(&self, from: Span<'_, Self::Memory>, to: Span<'_, Self::Memory>) -> Result<()>;

    /// Sets every byte of the range to zero.
    fn zero(&self, to: Span<'_, Self::Memory>) -> Result<()>;

    /// Compiles one variant of a kernel.
    fn compile(&self, source: Source<'_>) -> Result<Self::Program>;

    /// The on-chip bytes that a native program takes beside its planned arrays.
    fn static_bytes(&self, _program: &Self::Program) -> u64 {
        0
    }

    /// Enqueues every wave of a launch.
    ///
    /// # Safety
    /// The launch must match the source that `program` was compiled from. For a native program, the
    /// arguments must match its parameters, and it must stay within them and within its scratch arrays.
    unsafe fn launch(&self, program: &Self::Program, launch: &Launch<'_, Self::Memory>) -> Result<()>;

    /// Ends a call. Until then a backend may hold back its launches, copies and clears, to submit them together.
    fn flush(&self) -> Result<()> {
        Ok(())
    }

    /// Waits for all enqueued work.
    fn synchronize(&self) -> Result<()>;

    /// How long the device takes over what `work` enqueues. The default uses the host's clock.
    fn time(&self, work: &mut dyn FnMut() -> Result<()>) -> Result<Duration> {
        self.synchronize()?;
        let start = std::time::Instant::now();
        work()?;
        self.synchronize()?;
        Ok(start.elapsed())
    }
}
