//! The CUDA backend of [`onchip`](https://docs.rs/onchip). Depend on `onchip`, not on this crate.
//!
//! - The driver and NVRTC are loaded at run time, so building needs no CUDA toolkit. cudarc panics on a
//!   missing library or function, so both are looked for before the first call.
//! - A device is one stream. Memory is allocated and freed in stream order, from a pool of its own.
//! - Every kernel is compiled by NVRTC, once for each placement of its scratch: users' CUDA C++, WGSL
//!   through the C emitter, and the tuned built-ins, which take the same path as users' CUDA C++.

mod backend;
mod compiler;
mod driver;
mod memory;
mod native;
mod ops;
mod program;
mod ptx;
mod queue;

pub use backend::Cuda;
pub use compiler::{Compiler, Image};
pub use cudarc;
pub use driver::devices;
pub use memory::Memory;
pub use native::declarations;
pub use program::Program;

use onchip_core::{BackendKind, Error};

fn unavailable(reason: impl Into<String>) -> Error {
    Error::unavailable(BackendKind::Cuda, reason)
}

fn refused(reason: impl Into<String>) -> Error {
    Error::driver(BackendKind::Cuda, reason)
}
