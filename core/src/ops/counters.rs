//! How a histogram's bins are kept in scratch.

use crate::{Policy, Schedule};

/// Counters for the bins of a histogram, which neighbouring groups may share out in slices.
///
/// A counter of under 32 bits wraps. The thread that makes it wrap adds what was lost to the bin's carry
/// slot, or to the result if another bin has claimed that slot.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Counters {
    /// The width of a counter.
    pub bits: u64,
    /// The number of slices.
    pub slices: u64,
    /// The bins in each slice but the last, which may have fewer.
    pub slice_bins: u64,
    /// The number of carry slots, which have two words each.
    pub carry_slots: u64,
}

impl Counters {
    /// Narrower counters would wrap too often to save any global atomics.
    const NARROW_WIDTHS: [u64; 3] = [16, 8, 4];
    /// With fewer samples for each bin, clearing and adding up the counters costs more than they save.
    const LEAST_SAMPLES_PER_BIN: u64 = 4;

    /// The counters for `samples` samples in `bins` bins, or why they should be counted in place.
    ///
    /// Each slice reads every sample again. Past `most_slices`, a global atomic for each sample costs less.
    pub fn choose(
        schedule: &Schedule<'_>,
        bins: u64,
        samples: u64,
        most_slices: u64,
    ) -> Result<Self, &'static str> {
        match schedule.policy() {
            Policy::Global => Err("the policy asks for global memory"),
            Policy::Auto if samples < Self::LEAST_SAMPLES_PER_BIN * bins => {
                Err("too few samples to repay counters for each group")
            }
            _ => Self::within(schedule.planner().on_chip_limit(), bins)
                .filter(|counters| counters.slices <= most_slices)
                .ok_or("the bins would take too many on-chip slices"),
        }
    }

    /// The widest counters that make one slice in `room` bytes, or else the fewest slices.
    fn within(room: u64, bins: u64) -> Option<Self> {
        // WebGPU counts each array in whole granules of 16 bytes.
        let bits_beside = |carry_slots: u64| room.saturating_sub(8 * carry_slots) / 16 * 128;
        if 32 * bins <= bits_beside(2) {
            return Some(Self { bits: 32, slices: 1, slice_bins: bins, carry_slots: 2 });
        }
        let carry_slots = 1 << (room / 64).clamp(2, 1024).ilog2();
        let room_bits = bits_beside(carry_slots);
        let narrowest = Self::NARROW_WIDTHS[Self::NARROW_WIDTHS.len() - 1];
        let slices = bins.div_ceil(Some(room_bits / narrowest).filter(|&most| most > 0)?);
        let slice_bins = bins.div_ceil(slices);
        let bits = Self::NARROW_WIDTHS.into_iter().find(|bits| slice_bins * bits <= room_bits)?;
        Some(Self { bits, slices, slice_bins, carry_slots })
    }

    /// The words of counters in one group.
    pub fn words(self) -> u64 {
        (self.slice_bins * self.bits).div_ceil(32)
    }

    /// The mean count at which few counters wrap, if samples are spread at random.
    pub(super) fn easy_count(self) -> u64 {
        3 << (self.bits - 3)
    }

    /// How groups count, for a plan.
    pub fn method(self) -> &'static str {
        match self {
            Self { slices: 2.., .. } => {
                "neighbouring groups read the same samples, and each counts one slice of the bins in narrow \
                 counters on chip"
            }
            Self { bits: 32, .. } => "each group counts on chip, and adds its counts to the result once",
            _ => "each group counts in narrow counters on chip, and carries what overflows to the result",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Counters;
    use crate::Limits;

    #[test]
    fn slices_fit_on_chip_and_cover_the_bins() {
        let sizes = |most| (1..most).flat_map(|bits| [(1 << bits) - 1, 1 << bits, (1 << bits) + 1]);
        for (room, bins) in sizes(19).flat_map(|room| sizes(27).map(move |bins| (room, bins))) {
            match Counters::within(room, bins) {
                Some(kept) => assert!(
                    4 * kept.words() + 8 * kept.carry_slots <= room && kept.slices * kept.slice_bins >= bins
                ),
                None => assert!(room < 32),
            }
        }
    }

    #[test]
    fn smaller_devices_narrow_and_slice_sooner() {
        let devices = [Limits::WEBGPU, Limits::T4, Limits::RTX_4090, Limits::A100, Limits::H100];
        let kept = |bins| {
            devices.map(|limits| Counters::within(limits.on_chip_bytes, bins).map(|it| (it.slices, it.bits)))
        };
        assert_eq!(kept(50_000), [(2, 4), (1, 8), (1, 8), (1, 16), (1, 32)].map(Some));
        assert_eq!(kept(400_000), [(14, 4), (4, 4), (3, 4), (2, 4), (1, 4)].map(Some));
    }
}
