//! The CPU backend of [`onchip`](https://docs.rs/onchip). Depend on `onchip`, not on this crate.
//!
//! It is the oracle: its operations are plain rayon code that shares no logic with the kernels that it
//! judges.

mod backend;
mod memory;
mod ops;

pub use backend::{Cpu, devices};
