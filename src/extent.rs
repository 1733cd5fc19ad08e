//! Sizes in one to three dimensions.

use crate::{Error, Result};

/// The size of a grid in groups, or of a group in threads: from `n`, `[x, y]` or `[x, y, z]`.
///
/// The sides may be `usize`, `u32`, `u64` or `i32`. A launch refuses one that is negative or past 2³² − 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Extent([i128; 3]);

impl Extent {
    /// The sides as a backend takes them. `what` names what they count.
    pub(crate) fn sides(self, operation: &'static str, what: &'static str) -> Result<[u32; 3]> {
        for side in self.0 {
            let negative = |_| Error::invalid(operation, format!("there cannot be {side} {what}"));
            Error::check_limit(operation, what, u64::try_from(side).map_err(negative)?, u32::MAX.into())?;
        }
        Ok(self.0.map(|side| side as u32))
    }
}

macro_rules! extents {
    ($($ty:ty),*) => {$(
        impl From<$ty> for Extent {
            fn from(x: $ty) -> Self {
                [x, 1, 1].into()
            }
        }

        impl From<[$ty; 2]> for Extent {
            fn from([x, y]: [$ty; 2]) -> Self {
                [x, y, 1].into()
            }
        }

        impl From<[$ty; 3]> for Extent {
            fn from(sides: [$ty; 3]) -> Self {
                Self(sides.map(|side| side as i128))
            }
        }
    )*};
}

// `i32` is the type of a bare literal.
extents!(usize, u32, u64, i32);
