//! The CPU backend of [`onchip`](https://docs.rs/onchip). Depend on `onchip`, not on this crate.
//!
//! It is the oracle: its operations are plain rayon code that shares no logic with the kernels that it
//! judges.

mod backend;
mod compile;
mod interpret;
mod memory;
mod ops;
mod program;
mod shape;

pub use backend::{Cpu, devices};
