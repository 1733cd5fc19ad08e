//! The CPU backend of [`onchip`](https://docs.rs/onchip). Depend on `onchip`, not on this crate.
//!
//! It is the oracle: its operations are plain rayon code that shares no logic with the kernels that it
//! judges. Users' WGSL kernels are compiled to a compact program and interpreted, and the [`check`]er
//! watches that interpreter.

mod backend;
pub mod check;
mod compile;
mod interpret;
mod memory;
mod ops;
mod program;
mod shape;

pub use backend::{Cpu, devices};
