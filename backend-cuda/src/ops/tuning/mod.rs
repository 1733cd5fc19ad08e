//! Every number that the tuned kernels take from the hardware: pure functions of limits and shapes.
//!
//! These kernels are bound by memory. Bandwidth times latency is about 2 MB on the fastest cards, so each
//! multiprocessor must keep some 32 KiB of loads in flight; the designs here aim at twice that.

mod sort;
#[cfg(test)]
mod tests;

use bytemuck::NoUninit;
use onchip_core::ops::Axis;
use onchip_core::{Limits, Schedule};
pub use sort::*;

pub const WARP: u64 = 32;
/// The most that a thread moves with one instruction.
pub const PACK_BYTES: u64 = 16;
/// Several groups of this size share a multiprocessor, so one's barrier leaves the others running.
pub const THREADS: u64 = 256;
/// For a group whose scratch leaves no room for a second. It also bounds a thread to 64 registers.
pub const MOST_THREADS: u64 = 1024;

/// Packs that a thread requests at once: 64 KiB a multiprocessor at half occupancy.
const REDUCE_LOADS: u64 = 4;
/// Rows that share a load of `x`. They are also a thread's loads in flight.
pub const GEMV_ROWS: u64 = 4;
/// As for a reduction, with one group on each multiprocessor.
pub const HISTOGRAM_LOADS: u64 = 4;
/// Half as many, since half of the traffic is stores.
pub const INTERP_LOADS: u64 = 2;
/// The slices of a histogram that take as long as global atomics.
pub const MOST_SLICES: u64 = 5;
/// Sixteen pixels a thread repay the division that finds a run's row.
pub const RADIAL_RUN: u64 = 16 * WARP;
/// Three packs a thread, and small enough that scratch never limits occupancy.
pub const POINT_TILE_BYTES: u64 = 3 * PACK_BYTES * THREADS;
/// A shorter unaligned row is read element by element: its head and tail would each cost a round trip.
pub const LEAST_SPLIT_BYTES: u64 = 4096;
/// A look-back passes 32 tiles in one round trip to L2, so tiles must be large for it to keep up.
pub const SCAN_LOADS: u64 = 8;

/// How many tiles ahead a group of a scan prefetches. What comes too early is pushed out of L2 again.
pub fn scan_ahead(limits: &Limits) -> u64 {
    multiprocessors(limits).min(limits.l2_bytes / 12 / (THREADS * SCAN_LOADS * PACK_BYTES))
}

fn multiprocessors(limits: &Limits) -> u64 {
    limits.multiprocessors.max(1).into()
}

/// The tiles of points on one multiprocessor. Each is loading for only part of its time; six leave a thread
/// 40 registers.
pub fn point_tiles(limits: &Limits) -> u64 {
    limits.resident_groups(THREADS as u32, POINT_TILE_BYTES).min(6).into()
}

/// How jobs are shared among threads: `struct Teams` of `teams.cuh`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, NoUninit)]
#[repr(C)]
pub struct Teams {
    pub jobs: u64,
    /// The threads of a team in one group: a power of two up to a warp, or the whole group.
    pub lanes: u32,
    /// The groups of a team.
    pub groups: u32,
}

impl Teams {
    /// Several rounds of groups whether 4, 6 or 8 are resident, so that the last round costs little.
    const GROUPS_PER_MULTIPROCESSOR: u64 = 24;
    /// Additions in one chain. With the merges after it, `f64` stays within 1e-13 whatever the data.
    const MOST_TURNS: u64 = 512;
    /// Keeps a team's stride within 32 bits.
    const MOST_GROUPS: u64 = 1 << 16;

    /// Teams for jobs of `loads` loads, where a thread has `per_turn` in flight and `least_turns` repay a
    /// group's barriers. `lanes` is the size of a team that is less than a group.
    fn choose(
        limits: &Limits,
        jobs: u64,
        loads: u64,
        (per_turn, least_turns): (u64, u64),
        lanes: u64,
    ) -> Self {
        let group_turn = THREADS * per_turn;
        let wanted = multiprocessors(limits) * Self::GROUPS_PER_MULTIPROCESSOR;
        // Where a warp for each job would make too few groups, half a turn is work enough for a group.
        let few = jobs < wanted * (THREADS / WARP) && 2 * loads > group_turn;
        if loads < 2 * least_turns * group_turn && !few {
            return Self { jobs, lanes: lanes.next_power_of_two().min(WARP) as u32, groups: 1 };
        }
        let to_fill = wanted.div_ceil(jobs.max(1));
        let groups = to_fill
            .min(loads / (least_turns * group_turn))
            .max(loads.div_ceil(Self::MOST_TURNS * group_turn));
        let most = if jobs <= Schedule::TICKET_BYTES / 4 { Self::MOST_GROUPS } else { 1 };
        Self { jobs, lanes: THREADS as u32, groups: groups.clamp(1, most) as u32 }
    }

    /// The groups to launch.
    pub fn grid(self) -> u64 {
        self.jobs.div_ceil(THREADS / u64::from(self.lanes)) * u64::from(self.groups)
    }

    pub fn method(self) -> &'static str {
        match self {
            Self { groups: 2.., .. } => {
                "several groups share each row, and the last to finish merges their parts"
            }
            Self { lanes: ..=32, .. } => "a few lanes of a warp share each row, and merge by shuffles",
            _ => "a group shares each row, and its warps merge through scratch",
        }
    }
}

/// The packs of each array that a thread of a reduction requests at once.
pub fn reduce_loads(arrays: u64) -> u64 {
    REDUCE_LOADS / arrays
}

/// Teams for rows of `arrays` arrays that are read in packs of elements of `packed` bytes, or else element by
/// element.
pub fn reduce(limits: &Limits, rows: u64, columns: u64, arrays: u64, packed: Option<u64>) -> Teams {
    let (loads, per_turn) = match packed {
        Some(bytes) => ((columns * bytes).div_ceil(PACK_BYTES), reduce_loads(arrays)),
        None => (columns, 2 * reduce_loads(arrays)),
    };
    // A short row takes one turn. L1 joins the parts of a sector that separate loads ask for.
    Teams::choose(limits, rows, loads, (per_turn, 1), loads.div_ceil(per_turn))
}

/// Teams for sets of [`GEMV_ROWS`] rows.
pub fn gemv(limits: &Limits, rows: u64, row_bytes: u64) -> Teams {
    let packs = row_bytes.div_ceil(PACK_BYTES);
    // Two turns halve the shuffles of one, but eight lanes' packs make a whole 128-byte line.
    let lanes = packs.div_ceil(2).max(packs.min(8));
    Teams::choose(limits, rows.div_ceil(GEMV_ROWS), packs, (1, 4), lanes)
}

/// The size of a launch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Grid {
    pub groups: u64,
    pub threads: u64,
}

/// The grid for lookups in a table, `per_thread` in a turn, where each group stages `staged_bytes`.
pub fn lookups(limits: &Limits, lookups: u64, per_thread: u64, staged_bytes: u64) -> Grid {
    let small_groups = MOST_THREADS / THREADS;
    let roomy = u64::from(limits.resident_groups(THREADS as u32, staged_bytes)) >= small_groups;
    let (threads, resident) = if roomy { (THREADS, small_groups) } else { (MOST_THREADS, 1) };
    let round = multiprocessors(limits) * resident;
    // Many short groups even out the multiprocessors. Each looks up 16 values for each word that it stages,
    // and runs for enough turns to overlap its loads with its work.
    let per_group = (4 * staged_bytes).max(4 * threads * per_thread);
    let groups = (lookups / per_group / round).max(1) * round;
    Grid { groups: groups.min(lookups.div_ceil(threads * per_thread)), threads }
}

/// A staged entry costs about as much as a lookup in place, and saves a fraction of one.
pub fn repays_staging(lookups: u64, entries: u64, grid: Grid) -> bool {
    lookups >= 4 * entries * grid.groups
}

/// Whether to copy a table at twice the size, so that no lookup reads two sectors. That pays where L1, which is
/// about `room` bytes, holds little of the table anyway, and L2 easily holds the copy.
pub fn repays_pairing(limits: &Limits, room: u64, table_bytes: u64, lookups: u64) -> bool {
    table_bytes / 12 > room && table_bytes <= limits.l2_bytes / 8 && lookups >= 4 * table_bytes
}

/// Whether lookups among uneven knots should go through windows, and not search the knots on chip. Staged knots take
/// from the L1 that would hold the values, but are still the better way where they crowd and windows miss them.
pub fn prefers_windows(room: u64, knot_bytes: u64, axis: &Axis) -> bool {
    let crowded = axis.margin > f64::from(axis.intervals / 8);
    knot_bytes.next_multiple_of(PACK_BYTES) > if crowded { room } else { room / 3 * 2 }
}

/// One group on each multiprocessor: every further group would add all its bins to the result again.
pub fn histogram_groups(limits: &Limits, sample_bytes: u64, slices: u64) -> u64 {
    let tiles = sample_bytes.div_ceil(MOST_THREADS * HISTOGRAM_LOADS * PACK_BYTES);
    (multiprocessors(limits) / slices).max(1).min(tiles) * slices
}
