//! Restores digram uniqueness and rule utility.
//!
//! Every edit forgets the digrams that it breaks and lists those that it makes as unchecked. The
//! list is then worked off, so nothing recurses.

use super::arena::{Arena, NodeId, START, Value};
use super::digrams::{Digram, Digrams};

#[derive(Clone)]
pub struct Rewriter {
    pub arena: Arena,
    digrams: Digrams,
    /// Checking a node is harmless, so these may since have been freed or reused.
    unchecked: Vec<NodeId>,
}

impl Rewriter {
    pub fn new() -> Self {
        Self { arena: Arena::new(), digrams: Digrams::default(), unchecked: Vec::new() }
    }

    pub fn push(&mut self, value: Value) {
        let last = self.arena.prev(START);
        self.arena.insert_after(last, value);
        self.check(last);
        while let Some(node) = self.unchecked.pop() {
            self.check(node);
        }
    }

    fn digram(&self, node: NodeId) -> Option<Digram> {
        let (left, right) = (self.arena.value(node), self.arena.value(self.arena.next(node)));
        (left.is_symbol() && right.is_symbol()).then_some((left, right))
    }

    fn check(&mut self, node: NodeId) {
        let Some(digram) = self.digram(node) else { return };
        let mut other = self.digrams.find_or_insert(digram, node);
        if other == node {
            return;
        }
        // Overlapping digrams are no repeat, but the run may go on beyond the one on record.
        if other == self.arena.prev(node) {
            other = self.arena.prev(other);
        } else if other == self.arena.next(node) {
            other = self.arena.next(other);
        }
        if self.digram(other) == Some(digram) {
            self.merge(node, other, digram);
        }
    }

    /// The rule whose whole right-hand side is the digram at `node`.
    fn rule_of(&self, node: NodeId) -> Option<NodeId> {
        let before = self.arena.prev(node);
        let after = self.arena.next(self.arena.next(node));
        (before == after && before != START && self.arena.value(before).is_guard())
            .then_some(before)
    }

    fn merge(&mut self, new: NodeId, old: NodeId, (left, right): Digram) {
        let rule = if let Some(rule) = self.rule_of(old) {
            self.substitute(new, rule);
            rule
        } else if let Some(rule) = self.rule_of(new) {
            self.substitute(old, rule);
            self.unchecked.push(new);
            rule
        } else {
            let rule = self.arena.new_rule();
            let first = self.arena.insert_after(rule, left);
            self.arena.insert_after(first, right);
            self.substitute(new, rule);
            self.substitute(old, rule);
            self.unchecked.push(first);
            rule
        };
        self.inline_if_only_use(self.arena.next(rule));
        self.inline_if_only_use(self.arena.prev(rule));
    }

    fn substitute(&mut self, node: NodeId, rule: NodeId) {
        let (before, second) = (self.arena.prev(node), self.arena.next(node));
        self.forget(before);
        self.forget(node);
        self.forget(second);
        self.arena.remove(second);
        self.arena.set(node, Value::rule(rule));
        self.unchecked.extend([node, before]);
    }

    fn inline_if_only_use(&mut self, node: NodeId) {
        let Some(rule) = self.arena.value(node).as_rule() else { return };
        if self.arena.uses(rule) > 1 {
            return;
        }
        let (before, after) = (self.arena.prev(node), self.arena.next(node));
        let (first, last) = (self.arena.next(rule), self.arena.prev(rule));
        self.forget(before);
        self.forget(node);
        self.arena.remove(node);
        self.arena.link(before, first);
        self.arena.link(last, after);
        self.arena.free_rule(rule);
        self.unchecked.extend([last, before]);
    }

    fn forget(&mut self, node: NodeId) {
        let Some(digram) = self.digram(node) else { return };
        self.digrams.remove(digram, node);
        if digram.0 == digram.1 {
            // In a run of three, this record also stood for the digram that overlaps it.
            self.unchecked.extend([self.arena.prev(node), self.arena.next(node)]);
        }
    }
}
