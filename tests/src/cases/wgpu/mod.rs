//! What is particular to wgpu.

use super::Case;

pub fn cases() -> Vec<Case> {
    Vec::new()
}
