//! The case catalogue of onchip, and what runs it on each device.

pub mod cases;
pub mod compare;
pub mod conformance;
pub mod rig;
#[allow(missing_docs, reason = "the crate is not published, and most jobs are named for their operation")]
pub mod workloads;
