//! Write a GPU kernel as if on-chip memory had no limit.
//!
//! Declare a kernel's scratch arrays once. onchip puts each on chip when it fits and in global memory when
//! it does not, compiles the matching variant with the matching barriers, and says why. It runs on CUDA,
//! OpenCL, wgpu and the CPU.
//!
//! ```
//! let device = onchip::Device::best()?;
//! let x = device.upload(&[3.0f32, 1.0, 4.0])?;
//! assert_eq!(device.sum(&x).run()?.item()?, 8.0);
//! # Ok::<(), onchip::Error>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Open a device and move data | [`Device`], [`Buffer`] |
//! | Run a WGSL kernel on any backend | [`Kernel`], [`Device::launch`] |
//! | Run CUDA C++ or OpenCL C | [`NativeKernel`], [`Device::launch_native`] |
//! | See or steer the placement | [`Plan`], [`Planner`], [`Policy`] |
//! | Use the built-in operations | [`ops`], [`solve`] |
//! | Find races without a GPU | [`check`] |
//! | Share your own queue and buffers | [`interop`] |
//!
//! The features `cuda` (default), `wgpu` and `opencl` each add a backend, and `ndarray` adds conversions.
//! The CPU backend is always there.
//!
//! # Compatibility
//!
//! Later releases stay source-compatible with all that is documented here. They may add variants and fields
//! where a type is `#[non_exhaustive]`, and types to [`Number`], [`Float`] and [`IndexType`]. They may change
//! the wording of messages, the placements that [`Policy::Auto`] chooses, and the methods of built-in
//! operations. Hidden items, and the crates that this one is built from, are not a stable interface.

mod buffer;
pub mod check;
mod device;
mod dispatch;
pub mod emit;
mod extent;
pub mod interop;
mod launch;
mod native;
mod open;
pub mod ops;
mod slice;
pub mod solve;

pub use buffer::Buffer;
/// The crate behind [`Pod`]. To derive through it, add `#[bytemuck(crate = "onchip::bytemuck")]`.
pub use bytemuck;
#[doc(no_inline)]
pub use bytemuck::Pod;
pub use device::Device;
pub use extent::Extent;
pub use launch::Launch;
pub use native::NativeLaunch;
pub use onchip_core::native::NativeKernel;
pub use onchip_core::wgsl::{Access, Binding, Kernel, KernelBuilder, OverrideValue};
pub use onchip_core::{
    BackendKind, DType, DeviceInfo, ElementType, Error, Float, IndexType, Limits, Number, Outline, Pass,
    Placement, Plan, Planner, Policy, Reason, Result, Scratch, Space, Stats,
};
pub use slice::{Slice, SliceMut};

// Handles move between threads, and are shared by them.
const _: () = {
    const fn shared<T: Send + Sync>() {}
    shared::<(
        Device,
        Buffer<f32>,
        SliceMut<'_, f32>,
        Kernel,
        NativeKernel,
        Plan,
        Outline,
        Error,
        check::Checker,
    )>();
};

/// Compiles and runs the Rust in the manual.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../README.md")]
    struct Readme;
    #[doc = include_str!("../docs/checker.md")]
    struct Checker;
    #[doc = include_str!("../docs/native-kernels.md")]
    struct NativeKernels;
    #[doc = include_str!("../docs/operations.md")]
    struct Operations;
    #[doc = include_str!("../docs/plans.md")]
    struct Plans;
    #[doc = include_str!("../docs/wgsl-kernels.md")]
    struct WgslKernels;
}
