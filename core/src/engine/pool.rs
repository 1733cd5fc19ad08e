//! Temporaries kept between calls.
//!
//! The queue runs in order, so a temporary may serve the next call as soon as this one is enqueued.

use parking_lot::Mutex;

use crate::Allocation;

/// The pool keeps this much, or the temporaries of the latest call if those are more.
const KEPT_BYTES: u64 = 512 << 20;
const KEPT_ALLOCATIONS: usize = 128;

/// Idle temporaries, the least recently used first.
#[derive(Debug, Default)]
pub(super) struct Pool(Mutex<Vec<Allocation>>);

impl Pool {
    /// The size to allocate for a request: rounded up by at most an eighth or 4 MiB, so that near sizes share.
    pub fn bucket(bytes: u64) -> u64 {
        let step = (1u64 << bytes.max(1).ilog2() >> 3).clamp(256, 4 << 20);
        bytes.max(1).checked_next_multiple_of(step).unwrap_or(bytes)
    }

    /// The smallest idle temporary that is large enough, unless a small call would thereby keep a huge
    /// one from being freed.
    pub fn take(&self, bytes: u64) -> Option<Allocation> {
        let mut idle = self.0.lock();
        let fitting = bytes..=Self::bucket(bytes).saturating_mul(2).max(KEPT_BYTES / 2);
        let candidates = idle.iter().enumerate().rev().filter(|(_, held)| fitting.contains(&held.bytes()));
        let (best, _) = candidates.min_by_key(|(_, held)| held.bytes())?;
        Some(idle.remove(best))
    }

    /// Takes back the temporaries of one call.
    pub fn give_back(&self, temporaries: impl IntoIterator<Item = Allocation>) {
        let mut idle = self.0.lock();
        let older = idle.len();
        idle.extend(temporaries);
        if idle.len() == older {
            return;
        }
        let mut bytes: u64 = idle.iter().map(Allocation::bytes).sum();
        let mut evicted = 0;
        while evicted < older && (bytes > KEPT_BYTES || idle.len() - evicted > KEPT_ALLOCATIONS) {
            bytes -= idle[evicted].bytes();
            evicted += 1;
        }
        idle.drain(..evicted);
    }

    /// Frees every idle temporary, and says whether there was any.
    pub fn clear(&self) -> bool {
        !std::mem::take(&mut *self.0.lock()).is_empty()
    }

    pub fn bytes(&self) -> u64 {
        self.0.lock().iter().map(Allocation::bytes).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::LiveBytes;

    fn give(pool: &Pool, sizes: &[u64]) {
        pool.give_back(sizes.iter().map(|&bytes| Allocation::new((), bytes, &LiveBytes::default())));
    }

    #[test]
    fn the_smallest_temporary_that_suffices_is_taken() {
        let pool = Pool::default();
        give(&pool, &[4096, 256, 1 << 20, 1 << 30]);
        let taken = [300, 300, 300].map(|bytes| pool.take(bytes).map(|temporary| temporary.bytes()));
        assert_eq!(taken, [Some(4096), Some(1 << 20), None]);
    }

    #[test]
    fn the_pool_is_bounded_but_keeps_the_latest_call() {
        let pool = Pool::default();
        (1..1000).for_each(|mib| give(&pool, &[(mib % 100) << 20]));
        assert!(pool.bytes() <= KEPT_BYTES);
        give(&pool, &[KEPT_BYTES, KEPT_BYTES]);
        assert_eq!(pool.bytes(), 2 * KEPT_BYTES);
        (0..1000).for_each(|_| give(&pool, &[256]));
        assert_eq!(pool.bytes(), 256 * KEPT_ALLOCATIONS as u64);
    }
}
