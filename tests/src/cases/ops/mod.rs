//! The built-in operations.

use super::Case;

pub fn cases() -> Vec<Case> {
    Vec::new()
}
