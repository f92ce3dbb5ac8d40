//! A whole branch at once: whatever stands between two nodes becomes the arms of one choice.
//!
//! Arms that are each seen once, and spelled with tokens that others use too, never pay one by one.

use std::collections::BTreeMap;
use std::ops::Range;

use super::census::Census;
use super::{Network, Node};
use crate::structure::program::{Block, Item, choice_bits};

/// The most nodes in an arm.
const LONGEST_ARM: usize = 24;

impl Network {
    /// The first node after `opener` that is about as frequent, and so may close its branch.
    pub(super) fn closer(&self, census: &Census, opener: Node) -> Option<Node> {
        let positions = census.positions(opener);
        if positions.len() < 3 || census.edges_from(opener).len() < 2 {
            return None;
        }
        let closes = |&node: &Node| {
            census.positions(node).len().abs_diff(positions.len()) <= 1
                && positions.iter().filter(|&&at| !self.reach(at).contains(&node)).nth(1).is_none()
        };
        self.reach(positions[0]).iter().copied().find(closes)
    }

    /// The nodes after `position` that an arm could span, with the one that would close it.
    fn reach(&self, position: usize) -> &[Node] {
        let rest = &self.text[position + 1..];
        let is_open = |&&node: &&Node| node != self.text[position] && !self.is_boundary(node);
        &rest[..rest.iter().take(LONGEST_ARM + 1).take_while(is_open).count()]
    }

    /// Lists each `opener` with its arm in `stretches`, and returns their label with its hidden bits.
    pub(super) fn branch(
        &self,
        census: &Census,
        [opener, closer]: [Node; 2],
        stretches: &mut Vec<Range<usize>>,
    ) -> (Block, f64) {
        let mut arms = BTreeMap::<&[Node], u32>::new();
        for &at in census.positions(opener) {
            let reach = self.reach(at);
            if let Some(length) = reach.iter().position(|&node| node == closer) {
                stretches.push(at..at + 1 + length);
                *arms.entry(&reach[..length]).or_default() += 1;
            }
        }
        let spell = |arm: &&[Node]| arm.iter().map(|&node| self.call(node)).collect();
        let choice = Item::Choice(arms.keys().map(spell).collect());
        (vec![self.call(opener), choice], choice_bits(arms.into_values()))
    }
}
