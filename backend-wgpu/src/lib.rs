//! The wgpu backend of [`onchip`](https://docs.rs/onchip): Vulkan, Metal and Direct3D 12.
//!
//! Depend on `onchip` with its `wgpu` feature, not on this crate.
//!
//! - A kernel reaches wgpu as a rewritten naga module, which [`emit_wgsl`] shows. Spills, waves,
//!   sub-ranges, zeroed scratch and clamped indices are all in that module, so they do not depend on what
//!   a driver happens to do.
//! - Each call is submitted before it returns, so it is ordered with whatever else shares the queue.
//! - wgpu panics on an error outside an error scope and says nothing once a device is lost. Every use of
//!   it therefore goes through one guard, which opens the scopes and looks for the loss.
//! - The device's error handler and loss callback are left alone, since the device may be the caller's.

mod adapters;
mod backend;
mod command;
mod kernels;
mod launch;
mod probe;
mod program;
mod queue;
mod rewrite;
mod timing;
mod transfer;

pub use adapters::devices;
pub use backend::Wgpu;
pub use program::Program;
pub use rewrite::emit_wgsl;
pub use wgpu;
