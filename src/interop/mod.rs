//! Sharing queues and buffers with the GPU crates that your program already uses.
//!
//! Each module is named for the version of the crate that it works with, and re-exports that crate.
//! No other part of the API mentions those crates' types.

#[cfg(feature = "cuda")]
pub mod cudarc_0_19;
#[cfg(feature = "ndarray")]
pub mod ndarray_0_17;
#[cfg(feature = "opencl")]
pub mod ocl_0_19;
#[cfg(feature = "wgpu")]
pub mod wgpu_31;
