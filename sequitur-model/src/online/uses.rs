//! Where each rule is used.

use std::iter;

use super::value::{NodeId, START};
use crate::memory::roomy_vec;

#[derive(Clone, Copy, Default)]
struct Links {
    newer: NodeId,
    older: NodeId,
}

/// For each rule, a list of its uses that starts at its guard and ends at [`START`], indexed like
/// the arena.
#[derive(Clone, Default)]
pub struct Uses(Vec<Links>);

impl Uses {
    /// The newest use comes first.
    pub fn of(&self, rule: NodeId) -> impl Iterator<Item = NodeId> {
        let older = |&node: &NodeId| Some(self.0[node as usize].older).filter(|&it| it != START);
        iter::successors(older(&rule), older)
    }

    /// Readies a node that has just been allocated.
    #[inline]
    pub fn reset(&mut self, node: NodeId) {
        if node as usize >= self.0.len() {
            self.make_room(node as usize + 1);
        }
        self.0[node as usize] = Links::default();
    }

    #[inline]
    pub fn add(&mut self, rule: NodeId, node: NodeId) {
        self.reset(node);
        self.link(node, self.0[rule as usize].older);
        self.link(rule, node);
    }

    #[inline]
    pub fn remove(&mut self, node: NodeId) {
        let Links { newer, older } = self.0[node as usize];
        self.link(newer, older);
    }

    #[inline]
    fn link(&mut self, newer: NodeId, older: NodeId) {
        self.0[newer as usize].older = older;
        self.0[older as usize].newer = newer;
    }

    #[cold]
    fn make_room(&mut self, needed: usize) {
        let length = needed + needed / 16;
        if length > self.0.capacity() {
            let mut links = roomy_vec(length * 4);
            links.append(&mut self.0);
            self.0 = links;
        }
        self.0.resize(length, Links::default());
    }
}
