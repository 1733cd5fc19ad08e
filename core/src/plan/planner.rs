//! Places scratch arrays: a pure function of the arrays, the limits and the policy.

use std::cmp::Reverse;
use std::fmt;
use std::str::FromStr;

use smallvec::SmallVec;

use super::waves::{Waves, slices_in_l2};
use super::{Placement, Plan, Reason, Scratch, Space};
use crate::wgsl::Kernel;
use crate::{Error, Limits, Result};

/// Where scratch arrays without a pin should go.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Policy {
    /// On chip while they fit, in order of priority; the rest in global memory. A WGSL kernel's seldom used
    /// array also goes there if on chip it would leave too few threads resident, and one that is a little too
    /// large may keep its head on chip.
    #[default]
    Auto,
    /// On chip. An array of your own that does not fit is an error; a built-in does what it can.
    OnChip,
    /// In global memory.
    Global,
}

impl fmt::Display for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::OnChip => "on-chip",
            Self::Global => "global",
        })
    }
}

impl FromStr for Policy {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        [Self::Auto, Self::OnChip, Self::Global]
            .into_iter()
            .find(|policy| policy.to_string() == name)
            .ok_or_else(|| {
                Error::invalid("plan", format!("unknown policy `{name}`; expected auto, on-chip or global"))
            })
    }
}

/// Makes [`Plan`]s. It needs no device, only its [`Limits`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub struct Planner {
    pub(crate) limits: Limits,
    pub(crate) policy: Policy,
    pub(crate) on_chip_limit: u64,
    pub(crate) spill_limit: u64,
    pub(crate) threads: u32,
    pub(crate) static_bytes: u64,
}

impl Planner {
    /// The most arrays in one plan.
    pub const MAX_ARRAYS: usize = 1024;

    /// A planner for a device with these limits.
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            policy: Policy::Auto,
            on_chip_limit: u64::MAX,
            spill_limit: 256 << 20,
            threads: 256,
            static_bytes: 0,
        }
    }

    /// Plans for another device.
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Sets the policy.
    pub fn with_policy(self, policy: Policy) -> Self {
        Self { policy, ..self }
    }

    /// Lowers the on-chip memory of a group, which makes small arrays spill.
    pub fn with_on_chip_limit(self, bytes: u64) -> Self {
        Self { on_chip_limit: bytes, ..self }
    }

    /// Bounds the spill memory of all groups in flight (256 MiB by default). One group always runs.
    ///
    /// Sorts, cell lists and slots also size their workspace by it, and work in parts if it is too low.
    pub fn with_spill_limit(self, bytes: u64) -> Self {
        Self { spill_limit: bytes, ..self }
    }

    /// Sets the threads per group (256 by default), on which the number of resident groups depends.
    pub fn with_threads(self, threads: u32) -> Self {
        Self { threads, ..self }
    }

    /// Sets the on-chip bytes that the kernel declares by itself.
    pub fn with_static_bytes(self, bytes: u64) -> Self {
        Self { static_bytes: bytes, ..self }
    }

    /// The limits that it plans for.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// The policy.
    pub fn policy(&self) -> Policy {
        self.policy
    }

    /// The on-chip bytes that one group may have: the device's, or the lowered limit.
    pub fn on_chip_limit(&self) -> u64 {
        self.on_chip_limit.min(self.limits.on_chip_bytes)
    }

    /// Places the `var<workgroup>` variables of a WGSL kernel. One may get a [head](Placement::head_bytes).
    ///
    /// # Errors
    /// As [`Planner::plan`].
    pub fn plan_kernel(&self, kernel: &Kernel) -> Result<Plan> {
        self.with_threads(kernel.threads().iter().product()).arrange(kernel.scratch(), true)
    }

    /// Places the arrays.
    ///
    /// # Errors
    /// [`Error::DoesNotFit`] if a pin or [`Policy::OnChip`] cannot be met; [`Error::Limit`] for more
    /// threads, or more spilled scratch, than a group may have; and [`Error::Invalid`] for a repeated name, a
    /// bad alignment or a size that overflows.
    pub fn plan(&self, arrays: &[Scratch]) -> Result<Plan> {
        self.arrange(arrays, false)
    }

    /// Only code that is translated from WGSL can reach `heads`.
    fn arrange(&self, arrays: &[Scratch], heads: bool) -> Result<Plan> {
        Error::check_limit("plan", "scratch arrays", arrays.len() as u64, Self::MAX_ARRAYS as u64)?;
        Error::check_limit("plan", "static on-chip bytes", self.static_bytes, self.limits.on_chip_bytes)?;
        Error::check_limit(
            "plan",
            "threads per group",
            self.threads.into(),
            self.limits.threads_per_group.into(),
        )?;
        let mut layout = Layout::new(arrays, self.limits.on_chip_granule.max(1))?;

        // Offer on-chip memory to pinned arrays first, then by priority. The sort is stable.
        let mut order: Order = (0..arrays.len()).collect();
        order.sort_by_key(|&i| (arrays[i].pin().is_none(), Reverse(arrays[i].priority())));
        for &i in &order {
            layout.placements[i].reason = self.place(&mut layout, i)?;
        }

        let mut on_chip = layout.assign_offsets(Space::OnChip)?;
        let global = layout.assign_offsets(Space::Global)?;
        let head_of = |&i: &usize| Some((i, self.head_bytes(&layout.placements[i], on_chip, global)?));
        let mut head_bytes = 0;
        if heads && let Some((i, bytes)) = order.iter().find_map(head_of) {
            (layout.placements[i].head_bytes, head_bytes) = (bytes, bytes);
            on_chip = on_chip.with_head(bytes);
        }
        let resident_groups = self.limits.resident_groups(self.threads, self.footprint(on_chip));
        let much_used =
            layout.placements.iter().any(|array| array.space == Space::Global && !array.scratch.seldom_used);
        Ok(Plan {
            arrays: layout.placements,
            on_chip_bytes: on_chip.end,
            on_chip_limit: self.on_chip_limit(),
            static_bytes: self.static_bytes,
            global_bytes_per_group: global.end,
            resident_groups,
            waves: Waves::choose(self, global.end, head_bytes, much_used, resident_groups)?,
        })
    }

    /// Moves array `i` on chip if it may go there and fits, and says why it is where it ends up.
    fn place(&self, layout: &mut Layout, i: usize) -> Result<Reason> {
        let forced = match (layout.placements[i].scratch.pin(), self.policy) {
            (Some(Space::Global), _) => return Ok(Reason::Pinned),
            (None, Policy::Global) => return Ok(Reason::Policy),
            (Some(Space::OnChip), _) => Some(Reason::Pinned),
            (None, Policy::OnChip) => Some(Reason::Policy),
            (None, Policy::Auto) => None,
        };
        let available = self.on_chip_limit();
        let before = self.footprint(layout.assign_offsets(Space::OnChip)?);
        layout.placements[i].space = Space::OnChip;
        let wanted = layout.assign_offsets(Space::OnChip).map_or(u64::MAX, |extent| self.footprint(extent));
        if wanted <= available {
            if forced.is_none() && layout.placements[i].scratch.seldom_used {
                let resident = |bytes| self.limits.resident_groups(self.threads, bytes) * self.threads;
                let (without, with) = (resident(before), resident(wanted));
                if with < self.limits.busy_threads() && 2 * with <= without {
                    layout.placements[i].space = Space::Global;
                    return Ok(Reason::Occupancy { threads: with });
                }
            }
            let default_bytes = self.limits.on_chip_default_bytes;
            let unforced =
                if wanted > default_bytes { Reason::OptIn { default_bytes } } else { Reason::Fits };
            return Ok(forced.unwrap_or(unforced));
        }
        let placement = &mut layout.placements[i];
        if forced.is_some() {
            return Err(Error::DoesNotFit { array: placement.name().into(), wanted, available });
        }
        placement.space = Space::Global;
        Ok(if before == self.static_bytes || placement.bytes > available {
            Reason::TooLarge { available: available.saturating_sub(self.static_bytes) }
        } else {
            Reason::Displaced { left: available.saturating_sub(before) }
        })
    }

    /// How much of an array that did not fit is worth keeping in the room that the `on_chip` arrays leave.
    ///
    /// Without a head, one element too many would give up the whole chip. With one, each access tests its index,
    /// and a multiprocessor holds one group, which is too few to hide the latency of slices that miss L2.
    fn head_bytes(&self, array: &Placement, on_chip: Extent, global: Extent) -> Option<u64> {
        let (limits, available) = (&self.limits, self.on_chip_limit());
        let taken = self.footprint(on_chip.with_head(0));
        let bytes = available.saturating_sub(taken) / HEAD_ALIGN * HEAD_ALIGN;
        let did_not_fit = matches!(array.reason, Reason::TooLarge { .. } | Reason::Displaced { .. });
        // Where there is no opting in, on-chip memory is small beside the caches that serve a spilled array.
        let repays = limits.on_chip_bytes > limits.on_chip_default_bytes
            && self.threads >= 2 * limits.busy_threads()
            && bytes >= available / 4 * 3
            && (array.bytes / 3 * 2..array.bytes).contains(&bytes)
            && slices_in_l2(limits, global.end - bytes) >= limits.multiprocessors.into();
        (did_not_fit && array.scratch.divisible && !array.scratch.seldom_used && repays).then_some(bytes)
    }

    /// The on-chip bytes of a group: the kernel's own, padding up to the arrays, and the arrays.
    fn footprint(&self, arrays: Extent) -> u64 {
        let start = self.static_bytes.checked_next_multiple_of(arrays.align).unwrap_or(u64::MAX);
        start.saturating_add(arrays.end)
    }
}

/// A multiple of the size of any number.
const HEAD_ALIGN: u64 = 16;

type Order = SmallVec<[usize; 8]>;

/// The room that the arrays of one space take together.
#[derive(Clone, Copy)]
struct Extent {
    end: u64,
    align: u64,
}

impl Extent {
    fn with_head(self, bytes: u64) -> Self {
        Self { end: self.end.next_multiple_of(HEAD_ALIGN) + bytes, align: self.align.max(HEAD_ALIGN) }
    }
}

/// The placements so far.
struct Layout {
    placements: Vec<Placement>,
    /// The most strictly aligned arrays come first, which leaves no padding between plain arrays.
    by_alignment: Order,
    on_chip_granule: u64,
}

impl Layout {
    /// Starts with every array in global memory.
    fn new(arrays: &[Scratch], on_chip_granule: u64) -> Result<Self> {
        let mut placements = Vec::with_capacity(arrays.len());
        for (i, scratch) in arrays.iter().enumerate() {
            if arrays[..i].iter().any(|earlier| earlier.name() == scratch.name()) {
                return Err(Error::invalid(
                    "plan",
                    format!("two scratch arrays are named `{}`", scratch.name()),
                ));
            }
            placements.push(Placement::global(scratch.clone(), Reason::Policy)?);
        }
        let mut by_alignment: Order = (0..arrays.len()).collect();
        by_alignment.sort_by_key(|&i| Reverse(arrays[i].align()));
        Ok(Self { placements, by_alignment, on_chip_granule })
    }

    fn assign_offsets(&mut self, space: Space) -> Result<Extent> {
        let granule = if space == Space::OnChip { self.on_chip_granule } else { 1 };
        let mut extent = Extent { end: 0, align: 1 };
        for &i in &self.by_alignment {
            let placement = &mut self.placements[i];
            if placement.space != space {
                continue;
            }
            let align = placement.scratch.align();
            let offset = extent.end.checked_next_multiple_of(align);
            let end =
                offset.and_then(|at| at.checked_add(placement.bytes.checked_next_multiple_of(granule)?));
            let (offset, end) = offset.zip(end).ok_or_else(super::too_large)?;
            placement.offset = offset;
            extent = Extent { end, align: extent.align.max(align) };
        }
        Ok(extent)
    }
}
