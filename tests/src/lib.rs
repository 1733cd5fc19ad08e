//! The case catalogue of onchip, and what runs it on each device.

pub mod cases;
pub mod compare;
pub mod conformance;
pub mod rig;
