//! Why an array is where it is.

use std::fmt;

/// Why the planner put an array in its space. It prints as a sentence.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// The array fits in the on-chip memory that every group gets.
    Fits,
    /// The array fits once the kernel opts in to more on-chip memory.
    #[non_exhaustive]
    OptIn {
        /// What a group gets without opting in.
        default_bytes: u64,
    },
    /// The array is pinned to its space.
    Pinned,
    /// The policy chose the space.
    Policy,
    /// The array alone is larger than on-chip memory.
    #[non_exhaustive]
    TooLarge {
        /// The on-chip bytes that a group has for arrays.
        available: u64,
    },
    /// Arrays that go first leave too little.
    #[non_exhaustive]
    Displaced {
        /// The on-chip bytes that the other arrays leave.
        left: u64,
    },
    /// The array fits, but is seldom used and would leave a multiprocessor few threads.
    #[non_exhaustive]
    Occupancy {
        /// The threads that would be resident with the array on chip.
        threads: u32,
    },
    /// A built-in operation works on the caller's buffer in place, and stages no copy of it.
    #[non_exhaustive]
    InPlace {
        /// Why it does.
        because: &'static str,
    },
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fits => write!(f, "fits"),
            Self::OptIn { default_bytes } => write!(f, "fits by opting in above {default_bytes} bytes"),
            Self::Pinned => write!(f, "pinned"),
            Self::Policy => write!(f, "the policy asks for it"),
            Self::TooLarge { available } => write!(f, "larger than the {available} bytes on chip"),
            Self::Displaced { left } => {
                write!(f, "only {left} bytes are left after arrays of higher priority or declared earlier")
            }
            Self::Occupancy { threads } => {
                write!(f, "seldom used, and on chip it would leave a multiprocessor only {threads} threads")
            }
            Self::InPlace { because } => write!(f, "used in place: {because}"),
        }
    }
}
