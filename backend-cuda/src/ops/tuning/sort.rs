//! The shapes of sorts and cell lists.

use onchip_core::Limits;

use super::{MOST_THREADS, THREADS, WARP, multiprocessors};

/// The most elements that a thread ranks in a run. Each takes a register.
pub(super) const SORT_ITEMS: u64 = 16;
/// For narrower rows, clearing and scanning each warp's 256 counters costs more than a sorting network.
pub const LEAST_RADIX_COLUMNS: u64 = 65;
/// Elements that a thread merges.
pub const MERGE_ITEMS: u64 = 9;

/// The part of a radix pass that one group takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RadixTile {
    pub threads: u64,
    /// The elements of each thread.
    pub items: u64,
    /// The groups that a multiprocessor should hold. Where few fit, each thread may have more registers.
    pub resident: u64,
}

impl RadixTile {
    pub fn len(self) -> u64 {
        self.threads * self.items
    }
}

pub fn radix_tile(limits: &Limits, element_bytes: u64) -> RadixTile {
    // Large tiles write long runs of each digit. Any more elements would not leave registers for two groups.
    let (threads, items) = (2 * THREADS, 64 / element_bytes);
    let by_scratch = limits.resident_groups(threads as u32, (element_bytes + 6) * items * threads);
    RadixTile { threads, items, resident: by_scratch.min(2).into() }
}

/// The threads that share each of `searches` searches: several, if one each would leave the device idle.
pub fn search_lanes(limits: &Limits, searches: u64) -> u64 {
    if searches <= multiprocessors(limits) * THREADS / 2 { 8 } else { 1 }
}

/// How a row is cut into runs that one group each sorts in scratch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SortRuns {
    pub len: u64,
    /// The rounds of merging that make one run of them.
    pub merges: u32,
    pub threads: u64,
    /// The elements of each thread.
    pub items: u64,
}

/// The longest runs that fit in `room` bytes, unless merging them would cost more than a radix sort.
pub fn sort_runs(room: u64, columns: u64, element_bytes: u64) -> Option<SortRuns> {
    // Runs and this many merges take about as long as a radix pass for each byte.
    let most_merges = element_bytes as u32;
    (0..=most_merges).find_map(|merges| {
        let len = columns.div_ceil(1 << merges);
        // The fewest threads, since every warp adds counters to clear and to scan.
        let threads = len.div_ceil(SORT_ITEMS).next_multiple_of(WARP);
        // Each number of elements compiles a kernel, so it is even.
        let items = len.div_ceil(threads).next_multiple_of(2);
        let bytes = threads * items * (element_bytes + 2) + threads / WARP * 512;
        (threads <= MOST_THREADS && bytes <= room).then_some(SortRuns { len, merges, threads, items })
    })
}

/// How many wide rows are sorted together. Two copies of them and one of their indices take up to 192 MiB.
pub fn sort_batch(rows: u64, columns: u64, element_bytes: u64) -> u64 {
    let most = ((64 << 20) / element_bytes / columns).clamp(1, rows);
    rows.div_ceil(rows.div_ceil(most))
}
