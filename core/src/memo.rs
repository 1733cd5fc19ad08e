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
        self.0.lock().put(key, value.clone());
        Ok(value)
    }

    /// The number of values held.
    pub fn count(&self) -> usize {
        self.0.lock().len()
    }
}
