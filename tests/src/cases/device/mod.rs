//! Buffers, errors and resources.

use super::Case;

pub fn cases() -> Vec<Case> {
    Vec::new()
}
