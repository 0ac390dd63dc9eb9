//! A hash map whose clones share what neither has changed.

use std::collections::hash_map::Entry;
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

const SHARDS: usize = 1024;

/// A sharded copy-on-write map: a write to a clone copies one shard. A hash trie would copy less, but takes several
/// times the memory for entries of this size.
#[derive(Clone)]
pub struct SharedMap<K, V> {
    shards: Vec<Arc<FxHashMap<K, V>>>,
}

impl<K, V> Default for SharedMap<K, V> {
    fn default() -> Self {
        SharedMap { shards: std::iter::repeat_n(Arc::default(), SHARDS).collect() }
    }
}

impl<K: Copy + Eq + Hash, V: Clone> SharedMap<K, V> {
    pub fn get(&self, key: K) -> Option<&V> {
        self.shards[shard_of(key)].get(&key)
    }

    pub fn get_mut(&mut self, key: K) -> Option<&mut V> {
        self.own_shard(key).get_mut(&key)
    }

    pub fn entry(&mut self, key: K) -> Entry<'_, K, V> {
        self.own_shard(key).entry(key)
    }

    pub fn remove(&mut self, key: K) -> Option<V> {
        self.own_shard(key).remove(&key)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.shards.iter().flat_map(|shard| shard.iter())
    }

    fn own_shard(&mut self, key: K) -> &mut FxHashMap<K, V> {
        Arc::make_mut(&mut self.shards[shard_of(key)])
    }
}

impl<K: Copy + Eq + Hash, T: Clone> SharedMap<K, Vec<T>> {
    pub fn list(&self, key: K) -> &[T] {
        self.get(key).map_or(&[], Vec::as_slice)
    }

    pub fn push(&mut self, key: K, item: T) {
        self.entry(key).or_insert_with(|| Vec::with_capacity(1)).push(item);
    }

    pub fn remove_where(&mut self, key: K, is_gone: impl Fn(&T) -> bool) {
        if let Entry::Occupied(mut entry) = self.entry(key) {
            entry.get_mut().retain(|item| !is_gone(item));
            if entry.get().is_empty() {
                entry.remove();
            }
        }
    }
}

/// The shard of a key. It uses the middle bits of the hash, because the shard's own table uses the high and low bits.
fn shard_of(key: impl Hash) -> usize {
    (FxBuildHasher.hash_one(key) >> 32) as usize % SHARDS
}
