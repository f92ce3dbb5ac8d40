//! What followed each recent context, in bounded memory.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::table::Table;

/// The tokens that make up each context, by how far back they stand.
const SHAPES: [&[usize]; 10] = [
    &[1],
    &[1, 2],
    &[1, 2, 3],
    &[1, 2, 3, 4],
    &[1, 2, 3, 4, 5, 6],
    &[2],
    &[3],
    &[1, 3],
    &[2, 3],
    &[4],
];

/// After those come contexts that see through runs of one token: the last token with the length of
/// its run, the last two distinct tokens, the last three, and the second last alone.
pub(super) const CONTEXTS: usize = SHAPES.len() + 4;

/// How much a successor's two counts keep at each visit to their context.
const FADING: [f32; 2] = [0.75, 0.99];

const SUCCESSORS: usize = 12;

/// The successors of one context.
#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    pub totals: [f32; 2],
    used: usize,
    successors: [(u32, [f32; 2]); SUCCESSORS],
}

impl Row {
    pub fn successors(&self) -> &[(u32, [f32; 2])] {
        &self.successors[..self.used]
    }

    fn count(&mut self, token: u32) {
        let fade = |counts: [f32; 2]| [0, 1].map(|rate| flush(counts[rate] * FADING[rate]));
        self.totals = fade(self.totals).map(|total| total + 1.0);
        let successors = &mut self.successors[..self.used];
        successors.iter_mut().for_each(|successor| successor.1 = fade(successor.1));
        let slot =
            successors.iter().position(|successor| successor.0 == token).unwrap_or_else(|| {
                self.used = (self.used + 1).min(SUCCESSORS);
                let strength =
                    |&slot: &usize| ordered_float::OrderedFloat(self.successors[slot].1[1]);
                let weakest = (0..self.used).rev().min_by_key(strength).unwrap_or(0);
                self.successors[weakest] = (token, [0.0; 2]);
                weakest
            });
        self.successors[slot].1 = self.successors[slot].1.map(|count| count + 1.0);
    }
}

/// Rounds a tiny count to zero, before it becomes subnormal and slows every sum that it is in.
fn flush(count: f32) -> f32 {
    if count < 1e-6 { 0.0 } else { count }
}

#[derive(Clone, Default)]
pub(super) struct Contexts {
    /// The latest tokens, newest first, and the same without immediate repeats.
    latest: [u32; 6],
    distinct: [u32; 3],
    run: u32,
    /// The hash of each context as it now stands.
    keys: [u64; CONTEXTS],
    rows: Table<Row>,
}

impl Contexts {
    pub fn push(&mut self, token: u32) {
        for key in self.keys {
            self.rows.entry(key).count(token);
        }
        if token == self.latest[0] {
            self.run = self.run.saturating_add(1);
        } else {
            (self.run, self.distinct) = (1, [token, self.distinct[0], self.distinct[1]]);
        }
        self.latest.rotate_right(1);
        self.latest[0] = token;
        let loops = [&[token, self.run], &self.distinct[..2], &self.distinct, &self.distinct[1..2]];
        for (context, key) in self.keys.iter_mut().enumerate() {
            let chain = |key, token| FxBuildHasher.hash_one((key, token));
            *key = match SHAPES.get(context) {
                Some(shape) => {
                    shape.iter().map(|back| self.latest[back - 1]).fold(seed(context), chain)
                }
                None => loops[context - SHAPES.len()].iter().copied().fold(seed(context), chain),
            };
        }
    }

    /// The row of each current context that has been seen before.
    pub fn rows(&self) -> impl Iterator<Item = (usize, &Row)> {
        let row = |(context, &key)| Some((context, self.rows.get(key)?));
        self.keys.iter().enumerate().filter_map(row)
    }
}

fn seed(context: usize) -> u64 {
    FxBuildHasher.hash_one(context + 1)
}
