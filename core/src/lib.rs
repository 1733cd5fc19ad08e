//! The planner, engine, operations and WGSL front end behind [`onchip`](https://docs.rs/onchip).
//!
//! Depend on `onchip`, not on this crate: only what `onchip` re-exports is a stable interface.
//!
//! Backends move bytes, compile and launch; this crate makes every decision.
//!
//! 1. An [operation](ops) checks its arguments and appends steps to a [`Schedule`]. That is a pure
//!    function of the device's [`Limits`] and the shapes, so it also answers "what would you do?".
//! 2. Each kernel in the schedule carries a [`Plan`] that places its scratch arrays.
//! 3. The [`Engine`] compiles and allocates all that the schedule needs, and only then enqueues it on
//!    a [`Backend`]. A call that is refused has therefore written nothing.

pub mod backend;
mod dtype;
pub mod emit;
mod engine;
mod error;
mod limits;
mod memo;
mod memory;
pub mod native;
pub mod ops;
mod outline;
mod plan;
mod schedule;
pub mod wgsl;

pub use backend::{Backend, BackendKind, DeviceInfo};
pub use dtype::{DType, Float, IndexType, Number};
pub use engine::{Engine, Stats};
pub use error::{Error, Result};
pub use limits::Limits;
pub use memo::Memo;
pub use memory::{Allocation, Region};
pub use outline::{Outline, Pass};
pub use plan::{ElementType, Placement, Plan, Planner, Policy, Reason, Scratch, Space};
pub use schedule::{Arg, Schedule, Settings};
