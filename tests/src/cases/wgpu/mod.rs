//! What is particular to wgpu.

#[cfg(feature = "wgpu")]
mod faults;
#[cfg(feature = "wgpu")]
mod interop;
#[cfg(feature = "wgpu")]
mod limits;
#[cfg(feature = "wgpu")]
mod own;

use super::Case;

#[cfg(feature = "wgpu")]
pub fn cases() -> Vec<Case> {
    let cases = [interop::cases(), faults::cases(), limits::cases()].concat();
    let for_wgpu =
        |case: Case| Case { name: format!("wgpu::{}", case.name), ..case.only(&[onchip::BackendKind::Wgpu]) };
    cases.into_iter().map(for_wgpu).collect()
}

#[cfg(not(feature = "wgpu"))]
pub fn cases() -> Vec<Case> {
    Vec::new()
}
