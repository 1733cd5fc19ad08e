//! Write a GPU kernel as if on-chip memory had no limit.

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
pub use bytemuck::{self, Pod};
pub use device::Device;
pub use extent::Extent;
pub use launch::Launch;
pub use native::NativeLaunch;
pub use onchip_core::native::NativeKernel;
pub use onchip_core::wgsl::{Access, Binding, Kernel, KernelBuilder};
pub use onchip_core::{
    BackendKind, DType, DeviceInfo, ElementType, Error, Float, Index, Limits, Number, Outline, Pass,
    Placement, Plan, Planner, Policy, Reason, Result, Scratch, Space, Stats,
};
pub use slice::{Slice, SliceMut};
