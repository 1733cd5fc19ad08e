//! Sizes in one to three dimensions.

/// The size of a grid in groups, or of a group in threads: from `n`, `[x, y]` or `[x, y, z]`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Extent(pub(crate) [u32; 3]);

impl From<u32> for Extent {
    fn from(x: u32) -> Self {
        Self([x, 1, 1])
    }
}

impl From<[u32; 2]> for Extent {
    fn from([x, y]: [u32; 2]) -> Self {
        Self([x, y, 1])
    }
}

impl From<[u32; 3]> for Extent {
    fn from(sides: [u32; 3]) -> Self {
        Self(sides)
    }
}

impl From<Extent> for [u32; 3] {
    fn from(extent: Extent) -> Self {
        extent.0
    }
}
