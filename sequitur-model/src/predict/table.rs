//! A hash table for a live stream: it forgets what goes unused, and never stops for long to grow.

use rustc_hash::FxHashMap;

/// Each grows and forgets by itself, so the most work at once is that for one of them.
const SHARDS: usize = 128;

/// An entry is forgotten if it goes unused while one to two times this many in its shard are used.
const GENERATION: usize = 896;

#[derive(Clone, Default)]
struct Shard<V> {
    young: FxHashMap<u64, V>,
    old: FxHashMap<u64, V>,
}

/// Its keys are hashes.
#[derive(Clone)]
pub(super) struct Table<V>(Vec<Shard<V>>);

impl<V: Copy + Default> Default for Table<V> {
    fn default() -> Self {
        Self(vec![Shard::default(); SHARDS])
    }
}

impl<V: Copy + Default> Table<V> {
    pub fn get(&self, key: u64) -> Option<&V> {
        let Shard { young, old } = &self.0[key as usize % SHARDS];
        young.get(&key).or_else(|| old.get(&key))
    }

    /// The value for a key, which is the default if it is new or forgotten.
    pub fn entry(&mut self, key: u64) -> &mut V {
        let Shard { young, old } = &mut self.0[key as usize % SHARDS];
        if young.len() == GENERATION {
            std::mem::swap(young, old);
            young.clear();
        }
        young.entry(key).or_insert_with(|| old.get(&key).copied().unwrap_or_default())
    }
}
