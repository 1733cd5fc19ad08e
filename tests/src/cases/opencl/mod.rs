//! OpenCL C kernels, and sharing a queue with ocl.

use super::Case;

pub fn cases() -> Vec<Case> {
    Vec::new()
}
