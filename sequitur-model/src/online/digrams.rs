//! Where each digram occurs.
//!
//! The time goes on cache misses, so a look-up reads one cache line. The table holds hashes and
//! nodes only: the digrams themselves are in the arena.

use super::memory::{prefetch, roomy_vec};
use super::value::{Digram, NodeId};

const SLOTS: usize = 7;
/// The mean number of entries in a bucket at which the table doubles.
const MAX_LOAD: usize = 4;
const EMPTY: u32 = 0;

#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
struct Bucket {
    /// The last is always empty, and lets all be compared at once.
    hashes: [u32; SLOTS + 1],
    nodes: [NodeId; SLOTS],
    /// How many entries found this bucket full and lie further on.
    spilled: u32,
}

impl Bucket {
    /// A bit for each slot that has this hash.
    #[inline]
    fn matches(&self, hash: u32) -> u32 {
        let mut bits = 0;
        for (slot, &other) in self.hashes.iter().enumerate() {
            bits |= u32::from(other == hash) << slot;
        }
        bits & ((1 << SLOTS) - 1)
    }
}

#[derive(Clone)]
pub struct Digrams {
    buckets: Vec<Bucket>,
    entries: usize,
}

/// Never [`EMPTY`].
#[inline]
pub fn hash((left, right): Digram) -> u32 {
    let key = u64::from(left.0) << 32 | u64::from(right.0);
    let product = u128::from(key ^ 0x243F_6A88_85A3_08D3) * 0x9E37_79B9_7F4A_7C15;
    ((product >> 64) as u32 ^ (product >> 32) as u32) | 1
}

impl Digrams {
    pub fn new() -> Self {
        Self { buckets: vec![Bucket::default(); 4], entries: 0 }
    }

    /// The high bits choose, so that doubling reads and writes in order.
    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.buckets.len() as u64) >> 32) as usize
    }

    #[inline]
    fn after(&self, bucket: usize) -> usize {
        (bucket + 1) & (self.buckets.len() - 1)
    }

    #[inline]
    pub fn prefetch(&self, digram: Digram) {
        prefetch(&self.buckets[self.home(hash(digram))]);
    }

    #[inline]
    fn locate(&self, hash: u32, is_it: impl Fn(NodeId) -> bool) -> Option<(usize, usize)> {
        let home = self.home(hash);
        let mut index = home;
        loop {
            let bucket = &self.buckets[index];
            let mut matches = bucket.matches(hash);
            while matches != 0 {
                let slot = matches.trailing_zeros() as usize;
                if is_it(bucket.nodes[slot]) {
                    return Some((index, slot));
                }
                matches &= matches - 1;
            }
            if bucket.spilled == 0 {
                return None;
            }
            index = self.after(index);
            if index == home {
                return None;
            }
        }
    }

    /// The node on record for a digram. `is_it` tells that node from others of the same hash.
    #[inline]
    pub fn find(&self, digram: Digram, is_it: impl Fn(NodeId) -> bool) -> Option<NodeId> {
        self.locate(hash(digram), is_it).map(|(bucket, slot)| self.buckets[bucket].nodes[slot])
    }

    /// Records a digram that is not on record.
    #[inline]
    pub fn insert(&mut self, digram: Digram, node: NodeId) {
        if self.entries == self.buckets.len() * MAX_LOAD {
            self.double();
        }
        self.entries += 1;
        self.place(hash(digram), node);
    }

    #[inline]
    fn place(&mut self, hash: u32, node: NodeId) {
        let mut index = self.home(hash);
        loop {
            let bucket = &mut self.buckets[index];
            let slot = bucket.matches(EMPTY).trailing_zeros() as usize;
            if slot < SLOTS {
                (bucket.hashes[slot], bucket.nodes[slot]) = (hash, node);
                return;
            }
            bucket.spilled += 1;
            index = self.after(index);
        }
    }

    /// Drops the record of a digram if it is of `node`, and says whether it was.
    #[inline]
    pub fn remove(&mut self, digram: Digram, node: NodeId) -> bool {
        let hash = hash(digram);
        let Some((bucket, slot)) = self.locate(hash, |other| other == node) else { return false };
        self.buckets[bucket].hashes[slot] = EMPTY;
        self.entries -= 1;
        let mut passed = self.home(hash);
        while passed != bucket {
            self.buckets[passed].spilled -= 1;
            passed = self.after(passed);
        }
        true
    }

    #[cold]
    fn double(&mut self) {
        let count = self.buckets.len() * 2;
        let old = std::mem::replace(&mut self.buckets, roomy_vec(count));
        self.buckets.resize(count, Bucket::default());
        for bucket in &old {
            for (&hash, &node) in bucket.hashes.iter().zip(&bucket.nodes) {
                if hash != EMPTY {
                    self.place(hash, node);
                }
            }
        }
    }
}
