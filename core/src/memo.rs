//! A bounded cache.

use std::hash::Hash;
use std::num::NonZeroUsize;

use lru::LruCache;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

use crate::Result;

/// Remembers the values most recently asked for.
#[derive(Debug)]
pub struct Memo<K: Hash + Eq, V>(Mutex<LruCache<K, V, FxBuildHasher>>);

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    /// A cache of at most `capacity` values.
    pub fn new(capacity: usize) -> Self {
        let capacity = NonZeroUsize::new(capacity).unwrap_or(NonZeroUsize::MIN);
        Self(Mutex::new(LruCache::with_hasher(capacity, FxBuildHasher)))
    }

    /// The value for `key`. `make` runs unlocked, so that a slow compilation holds up no other thread.
    pub fn get_or_make(&self, key: K, make: impl FnOnce() -> Result<V>) -> Result<V> {
        if let Some(value) = self.0.lock().get(&key) {
            return Ok(value.clone());
        }
        let value = make()?;
        let displaced = self.0.lock().push(key, value.clone());
        // Unlocked too, since dropping a program may wait for the device.
        drop(displaced);
        Ok(value)
    }

    /// The number of values held.
    pub fn count(&self) -> usize {
        self.0.lock().len()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, LazyLock};

    use super::*;

    static MEMO: LazyLock<Memo<u32, Arc<Witness>>> = LazyLock::new(|| Memo::new(1));
    static LOCKED_AT_DROP: Mutex<Vec<bool>> = Mutex::new(Vec::new());

    struct Witness;

    impl Drop for Witness {
        fn drop(&mut self) {
            LOCKED_AT_DROP.lock().push(MEMO.0.is_locked());
        }
    }

    #[test]
    fn replaced_and_evicted_values_are_dropped_unlocked() {
        let make = || Ok(Arc::new(Witness));
        let overtaken = || MEMO.get_or_make(0, make).and_then(|_| make());
        MEMO.get_or_make(0, overtaken).unwrap();
        MEMO.get_or_make(1, make).unwrap();
        assert_eq!(*LOCKED_AT_DROP.lock(), [false, false]);
    }
}
