//! A cache of the rules that have two symbols.
//!
//! Most tokens just complete such a rule, and mostly a common one. Packed together here, those
//! stay in the processor's cache, which they cannot when spread among all the digrams.

use super::digrams::hash;
use super::value::{Digram, NodeId, START, Value};

const MAX_SLOTS: usize = 1 << 16;
const VACANT: (Digram, NodeId) = ((Value::FREE, Value::FREE), START);

#[derive(Clone)]
pub struct Pairs(Vec<(Digram, NodeId)>);

impl Pairs {
    pub fn new() -> Self {
        Self(vec![VACANT; 16])
    }

    #[inline]
    fn slot(&self, digram: Digram) -> usize {
        (hash(digram) as usize >> 1) & (self.0.len() - 1)
    }

    #[inline]
    pub fn get(&self, digram: Digram) -> Option<NodeId> {
        let (body, rule) = self.0[self.slot(digram)];
        (body == digram).then_some(rule)
    }

    #[inline]
    pub fn insert(&mut self, digram: Digram, rule: NodeId, rule_count: usize) {
        if self.0.len() < MAX_SLOTS.min(rule_count * 2) {
            self.0 = vec![VACANT; self.0.len() * 4];
        }
        let slot = self.slot(digram);
        self.0[slot] = (digram, rule);
    }

    #[inline]
    pub fn remove(&mut self, digram: Digram) {
        let slot = self.slot(digram);
        if self.0[slot].0 == digram {
            self.0[slot] = VACANT;
        }
    }
}
