//! The OpenCL backend of [`onchip`](https://docs.rs/onchip). Depend on `onchip`, not on this crate.
//!
//! - It needs OpenCL 1.2 and nothing later. A device is one in-order queue.
//! - WGSL goes through the C emitter, and users' OpenCL C gains parameters for its scratch (`native`).
//! - A kernel gets each buffer whole, with a byte offset beside it, because sub-buffers cannot start at
//!   any element.
//! - ocl finds devices and makes queues. Everything else goes through its raw bindings, since its wrappers
//!   panic when a release fails, which is what happens after a fault.

mod backend;
mod discovery;
mod handle;
mod kernel;
mod native;
mod program;
mod queue;

pub use backend::{Memory, OpenCl};
pub use discovery::devices;
pub use ocl;
use onchip_core::{BackendKind, Error};
pub use program::Program;

fn unavailable(reason: impl ToString) -> Error {
    Error::unavailable(BackendKind::OpenCl, reason.to_string())
}

fn refused(reason: impl ToString) -> Error {
    Error::driver(BackendKind::OpenCl, reason.to_string())
}
