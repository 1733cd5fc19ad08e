//! Counters of what a device has been asked to do.

use std::sync::atomic::{AtomicU64, Ordering};

/// What a device has done since it was opened, and what it holds now.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Allocations of device memory.
    pub allocations: u64,
    /// Kernel variants compiled.
    pub compilations: u64,
    /// Kernel launches, each counted once however many waves it took.
    pub launches: u64,
    /// Times that the host waited for the device: reads, `synchronize` and `time`.
    pub waits: u64,
    /// Bytes copied to the device.
    pub bytes_uploaded: u64,
    /// Bytes copied from the device.
    pub bytes_downloaded: u64,
    /// Device memory held now, by buffers and by the pool.
    pub live_bytes: u64,
    /// Device memory kept now for the temporaries of later calls.
    pub pooled_bytes: u64,
    /// Compiled variants kept now.
    pub cached_programs: u64,
}

#[derive(Debug, Default)]
pub(super) struct Counter(AtomicU64);

impl Counter {
    pub fn add(&self, amount: u64) {
        self.0.fetch_add(amount, Ordering::Relaxed);
    }

    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

#[derive(Debug, Default)]
pub(super) struct Counters {
    pub allocations: Counter,
    pub compilations: Counter,
    pub launches: Counter,
    pub waits: Counter,
    pub bytes_uploaded: Counter,
    pub bytes_downloaded: Counter,
}
