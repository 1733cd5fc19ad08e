//! Source code from a plan, made without a device.
//!
//! [`source`] gives what a WGSL kernel becomes on each backend. That text is for reading: its names, and the
//! parameters of its kernel, may change between releases.
//!
//! ```
//! use onchip::emit::{self, Target};
//! use onchip::{Kernel, Limits, Planner};
//!
//! let kernel = Kernel::wgsl(
//!     "@group(0) @binding(0) var<storage, read_write> data: array<f32>;
//!      var<workgroup> row: array<f32, 100000>;
//!
//!      @compute @workgroup_size(64)
//!      fn main(@builtin(local_invocation_index) i: u32) {
//!          row[i] = data[i];
//!          workgroupBarrier();
//!          data[i] = row[63 - i];
//!      }",
//! )
//! .build()?;
//! let plan = Planner::new(Limits::H100).plan_kernel(&kernel)?;
//! // The row spills, so the barrier also orders global memory.
//! assert!(emit::source(&kernel, &plan, Target::OpenCl)?.contains("CLK_GLOBAL_MEM_FENCE"));
//! # Ok::<(), onchip::Error>(())
//! ```

use std::fmt;
use std::str::FromStr;

use onchip_core::backend::MAX_VALUE_BYTES;
use onchip_core::emit::{check_plan, translate};
use onchip_core::native::Dialect;

use crate::{Access, Binding, Error, Kernel, Plan, Result};

/// A language that a kernel is translated to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// CUDA C++.
    Cuda,
    /// OpenCL C 1.2.
    OpenCl,
    /// WGSL whose spilled variables are in a storage buffer, as wgpu runs it. It needs the `wgpu` feature.
    Wgsl,
}

impl Target {
    /// Every target.
    pub const ALL: &[Self] = &[Self::Cuda, Self::OpenCl, Self::Wgsl];

    /// `cuda`, `opencl` or `wgsl`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Cuda => "cuda",
            Self::OpenCl => "opencl",
            Self::Wgsl => "wgsl",
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let target = Self::ALL.iter().find(|target| target.name().eq_ignore_ascii_case(name));
        let unknown =
            || Error::invalid("emit", format!("unknown target `{name}`; expected cuda, opencl or wgsl"));
        target.copied().ok_or_else(unknown)
    }
}

/// The source of `kernel` with its scratch where `plan` puts it.
///
/// In CUDA and OpenCL, small uniforms are parameters, as when they are bound with
/// [`Launch::value`](crate::Launch::value).
///
/// # Errors
/// [`Error::Invalid`] if the plan is another kernel's, and [`Error::Unavailable`] for [`Target::Wgsl`]
/// without the `wgpu` feature.
pub fn source(kernel: &Kernel, plan: &Plan, target: Target) -> Result<String> {
    check_plan(kernel, plan)?;
    let dialect = match target {
        Target::Cuda => Dialect::Cuda,
        Target::OpenCl => Dialect::OpenCl,
        #[cfg(feature = "wgpu")]
        Target::Wgsl => return onchip_wgpu::emit_wgsl(kernel, plan),
        #[cfg(not(feature = "wgpu"))]
        Target::Wgsl => {
            let reason = "onchip was built without the `wgpu` feature, which emitting WGSL needs";
            return Err(Error::unavailable(crate::BackendKind::Wgpu, reason));
        }
    };
    let mut room = MAX_VALUE_BYTES;
    let by_value = |binding: &Binding| {
        let left = room.checked_sub(binding.min_bytes()).filter(|_| binding.access() == Access::Uniform);
        left.map(|left| room = left).is_some()
    };
    let by_value: Vec<_> = kernel.bindings().iter().map(by_value).collect();
    Ok(translate(kernel, plan, &by_value, dialect)?.source)
}

/// CUDA C++ statements that declare a plan's arrays, for a kernel that you compile and launch yourself.
///
/// Put them at the top of the kernel's body, and launch it with [`Plan::on_chip_bytes`] of dynamic shared
/// memory. If the plan [spills](Plan::spills), give the kernel a parameter `unsigned char* spill` that
/// points to [`Plan::spill_bytes`] bytes, and launch flat grids of at most [`Plan::groups_per_wave`] groups,
/// one after another. This needs the `cuda` feature, but no device.
///
/// ```
/// use onchip::emit::cuda_declarations;
/// use onchip::{ElementType, Limits, Planner, Scratch};
///
/// let row = |name| Scratch::array(name, ElementType::F32, 32_768);
/// let plan = Planner::new(Limits::H100).plan(&[row("a"), row("b")])?;
/// let text = cuda_declarations(&plan)?;
/// assert!(text.contains("a = reinterpret_cast<float*>(onchip_dynamic + 0);"));
/// assert!(text.contains("b = reinterpret_cast<float*>(spill + blockIdx.x * 131072ull + 0);"));
/// assert_eq!((plan.on_chip_bytes(), plan.groups_per_wave()), (131_072, 264));
/// # Ok::<(), onchip::Error>(())
/// ```
///
/// # Errors
/// [`Error::Invalid`] if an array's name or type is not a C++ name.
#[cfg(feature = "cuda")]
pub fn cuda_declarations(plan: &Plan) -> Result<String> {
    onchip_cuda::declarations(plan)
}
