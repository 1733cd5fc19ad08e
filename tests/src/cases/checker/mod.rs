//! The WGSL checker, and the interpreter under it.

mod interpreter;

use super::Case;

pub fn cases() -> Vec<Case> {
    interpreter::cases()
}
