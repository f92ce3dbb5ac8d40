//! Where each digram occurs.

use rustc_hash::FxHashMap;

use super::arena::{NodeId, Value};

/// Two adjacent symbols.
pub type Digram = (Value, Value);

#[derive(Clone, Default)]
pub struct Digrams(FxHashMap<(u32, u32), NodeId>);

impl Digrams {
    /// The node on record for this digram, which is `node` if there was none.
    pub fn find_or_insert(&mut self, (left, right): Digram, node: NodeId) -> NodeId {
        *self.0.entry((left.0, right.0)).or_insert(node)
    }

    /// Drops the record of this digram, if it is of `node`.
    pub fn remove(&mut self, (left, right): Digram, node: NodeId) {
        if self.0.get(&(left.0, right.0)) == Some(&node) {
            self.0.remove(&(left.0, right.0));
        }
    }
}
