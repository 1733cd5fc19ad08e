//! How many spilled groups run at once.

use std::fmt;

use super::{Planner, Scratch};
use crate::{Error, Limits, Result};

/// The most global memory that the scratch of one group may take.
const MAX_SLICE_BYTES: u64 = 1 << 30;

/// The size of the waves in which a grid runs, and why.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Waves {
    pub groups: u32,
    /// The distance between the spill slices of two groups.
    pub slice_stride: u64,
    pub bound: Bound,
}

/// What keeps a wave from being larger.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Bound {
    Device,
    L2,
    SpillLimit,
    OneSlice,
}

/// How many slices of `bytes` stay in L2. A quarter of it is left to the kernel's inputs and outputs.
pub(super) fn slices_in_l2(limits: &Limits, bytes: u64) -> u64 {
    limits.l2_bytes / 4 * 3 / Scratch::MAX_ALIGN / bytes.div_ceil(Scratch::MAX_ALIGN).max(1)
}

impl Waves {
    /// Unless the slices are `much_used`, keeping them in L2 is not worth running fewer groups. Of their
    /// `slice_bytes`, `head_bytes` are on chip instead.
    pub fn choose(
        planner: &Planner,
        slice_bytes: u64,
        head_bytes: u64,
        much_used: bool,
        resident_groups: u32,
    ) -> Result<Self> {
        let limits = &planner.limits;
        let most = u64::from(limits.groups_per_wave.max(1));
        if slice_bytes == 0 {
            return Ok(Self { groups: most as u32, slice_stride: 0, bound: Bound::Device });
        }
        let slice_stride =
            slice_bytes.checked_next_multiple_of(Scratch::MAX_ALIGN).ok_or_else(super::too_large)?;
        Error::check_limit(
            "plan",
            "bytes of spilled scratch per group",
            slice_stride,
            MAX_SLICE_BYTES.min(limits.binding_bytes),
        )?;
        let multiprocessors = u64::from(limits.multiprocessors.max(1));
        let full = multiprocessors * u64::from(resident_groups);
        // A wave that ends in a partial round leaves multiprocessors idle.
        let whole_rounds =
            |groups: u64, round: u64| if groups >= round { groups - groups % round } else { groups };

        let by_memory = planner.spill_limit.min(limits.binding_bytes) / slice_stride;
        let by_l2 = slices_in_l2(limits, slice_bytes - head_bytes);
        // Slices that stay in L2 are worth running fewer groups, so long as each multiprocessor stays busy.
        let busy = multiprocessors
            * u64::from(limits.busy_threads().div_ceil(planner.threads.max(1)).min(resident_groups).max(1));
        let (groups, bound) = if much_used && (busy..=by_memory).contains(&by_l2) {
            (whole_rounds(by_l2, if by_l2 >= full { full } else { multiprocessors }), Bound::L2)
        } else {
            (whole_rounds(by_memory, full), Bound::SpillLimit)
        };
        let bound = match groups {
            0 => Bound::OneSlice,
            _ if groups > most => Bound::Device,
            _ => bound,
        };
        Ok(Self { groups: groups.clamp(1, most) as u32, slice_stride, bound })
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Device => "the most that the device launches at once",
            Self::L2 => "so that their slices stay in L2",
            Self::OneSlice => "since one slice alone is past the spill limit",
            Self::SpillLimit => "to stay within the spill limit",
        })
    }
}
