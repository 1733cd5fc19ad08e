//! CUDA C++ kernels, and sharing a stream with cudarc.

use super::Case;

pub fn cases() -> Vec<Case> {
    Vec::new()
}
