//! Where each digram occurs.
//!
//! The time goes on waiting for main memory, so the table is built to avoid it:
//! - It holds hashes and nodes only, a bucket to a cache line. The digrams are in the arena.
//! - Most look-ups fail. A Bloom filter for each bucket, all small enough to stay in the cache,
//!   answers those.
//! - A new entry waits in a short queue while its bucket loads. Many are removed before then.

use super::value::{Digram, NodeId};
use crate::memory::{prefetch, roomy_vec};

const SLOTS: usize = 7;
/// The mean number of entries in a bucket at which the table doubles.
const MAX_LOAD: usize = 5;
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
        let bits = self.hashes.iter().zip([1, 2, 4, 8, 16, 32, 64, 128]);
        bits.fold(0, |all, (&other, bit)| all | if other == hash { bit } else { 0 })
    }

    #[inline]
    fn slot_of(&self, hash: u32, is_it: impl Fn(NodeId) -> bool) -> Option<usize> {
        let mut matches = self.matches(hash);
        while matches != 0 {
            let slot = matches.trailing_zeros() as usize;
            if is_it(self.nodes[slot]) {
                return Some(slot);
            }
            matches &= matches - 1;
        }
        None
    }
}

/// Never [`EMPTY`].
#[inline]
pub fn hash((left, right): Digram) -> u32 {
    let key = u64::from(left.0) << 32 | u64::from(right.0);
    let product = u128::from(key ^ 0x243F_6A88_85A3_08D3) * 0x9E37_79B9_7F4A_7C15;
    ((product >> 64) as u32 ^ (product >> 32) as u32) | 1
}

/// The two bits that a hash sets in a filter, or none for [`EMPTY`].
#[inline]
fn filter_bits(hash: u32) -> u32 {
    (hash & 1) << (hash >> 1 & 31) | (hash & 1) << (hash >> 6 & 31)
}

#[derive(Clone)]
pub struct Digrams {
    buckets: Vec<Bucket>,
    filters: Vec<u32>,
    placed: usize,
    queue: Bucket,
    oldest_in_queue: usize,
}

impl Digrams {
    pub fn new() -> Self {
        Self {
            buckets: vec![Bucket::default(); 4],
            filters: vec![0; 4],
            placed: 0,
            queue: Bucket::default(),
            oldest_in_queue: 0,
        }
    }

    /// The node on record for a digram. `is_it` tells that node from others of the same hash.
    #[inline]
    pub fn find(&self, digram: Digram, is_it: impl Fn(NodeId) -> bool) -> Option<NodeId> {
        let hash = hash(digram);
        if let Some(slot) = self.queue.slot_of(hash, &is_it) {
            return Some(self.queue.nodes[slot]);
        }
        if !self.may_have(hash) {
            return None;
        }
        self.locate(hash, is_it).map(|(bucket, slot)| self.buckets[bucket].nodes[slot])
    }

    /// Records a digram that is not on record.
    #[inline]
    pub fn insert(&mut self, digram: Digram, node: NodeId) {
        let (hash, slot) = (hash(digram), self.oldest_in_queue);
        prefetch(&self.buckets, self.home(hash));
        self.oldest_in_queue = (slot + 1) % SLOTS;
        let old_hash = std::mem::replace(&mut self.queue.hashes[slot], hash);
        let old_node = std::mem::replace(&mut self.queue.nodes[slot], node);
        if old_hash != EMPTY {
            self.place(old_hash, old_node);
            self.placed += 1;
            if self.placed == self.buckets.len() * MAX_LOAD {
                self.double();
            }
        }
    }

    /// Drops the record of a digram if it is of `node`, and says whether it was.
    #[inline]
    pub fn remove(&mut self, digram: Digram, node: NodeId) -> bool {
        let hash = hash(digram);
        if let Some(slot) = self.queue.slot_of(hash, |other| other == node) {
            self.queue.hashes[slot] = EMPTY;
            return true;
        }
        let Some((index, slot)) = self.locate(hash, |other| other == node) else { return false };
        self.placed -= 1;
        let bucket = &mut self.buckets[index];
        bucket.hashes[slot] = EMPTY;
        // A filter also covers the entries that spilled from its bucket, which are not at hand.
        if bucket.spilled == 0 {
            self.filters[index] = bucket.hashes.iter().fold(0, |all, &it| all | filter_bits(it));
        }
        let mut passed = self.home(hash);
        while passed != index {
            self.buckets[passed].spilled -= 1;
            passed = self.after(passed);
        }
        true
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
    fn may_have(&self, hash: u32) -> bool {
        filter_bits(hash) & !self.filters[self.home(hash)] == 0
    }

    #[inline]
    fn locate(&self, hash: u32, is_it: impl Fn(NodeId) -> bool) -> Option<(usize, usize)> {
        let home = self.home(hash);
        let mut index = home;
        loop {
            let bucket = &self.buckets[index];
            if let Some(slot) = bucket.slot_of(hash, &is_it) {
                return Some((index, slot));
            }
            index = self.after(index);
            if bucket.spilled == 0 || index == home {
                return None;
            }
        }
    }

    #[inline]
    fn place(&mut self, hash: u32, node: NodeId) {
        let mut index = self.home(hash);
        self.filters[index] |= filter_bits(hash);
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

    #[cold]
    fn double(&mut self) {
        let count = self.buckets.len() * 2;
        let old = std::mem::replace(&mut self.buckets, roomy_vec(count));
        self.buckets.resize(count, Bucket::default());
        self.filters = roomy_vec(count);
        self.filters.resize(count, 0);
        for bucket in &old {
            for (&hash, &node) in bucket.hashes.iter().zip(&bucket.nodes) {
                if hash != EMPTY {
                    self.place(hash, node);
                }
            }
        }
    }
}
