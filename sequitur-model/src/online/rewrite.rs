//! Restores digram uniqueness and rule utility.
//!
//! Every edit forgets the digrams that it breaks, and lists the digrams and rules that it may have
//! spoiled. The lists are then worked off, so nothing recurses.

use super::arena::Arena;
use super::store::Store;
use super::value::{Digram, NodeId, START, Side, Value};

#[derive(Clone)]
pub struct Rewriter {
    pub store: Store,
    /// Nodes that may start a repeated digram. Checking is harmless, so they may since have been
    /// freed or reused.
    unchecked: Vec<NodeId>,
    /// Rules that may be down to one use or one symbol. The same holds.
    doubtful: Vec<NodeId>,
    /// The start rule's last digram is known to be unique, but is not on record yet: the next
    /// token will most likely break it.
    last_is_unrecorded: bool,
}

impl Rewriter {
    pub fn new(store: Store) -> Self {
        Self { store, unchecked: Vec::new(), doubtful: Vec::new(), last_is_unrecorded: false }
    }

    #[inline]
    pub fn arena(&self) -> &Arena {
        &self.store.arena
    }

    /// Appends to the start rule.
    pub fn push(&mut self, mut value: Value) {
        // The common case first: the value completes a rule, which may complete another in turn.
        let (last, repeats) = loop {
            let last = self.arena().prev(START);
            let digram = (self.arena().value(last), value);
            let rule = if let Some(rule) = self.store.pairs.get(digram) {
                rule
            } else {
                let Some(other) = self.store.find(digram) else { break (last, false) };
                let Some(rule) = self.arena().rule_of(other) else { break (last, true) };
                self.store.pairs.insert(digram, rule, self.store.arena.rule_count());
                rule
            };
            if self.arena().rare_rule(digram.0, 2).is_some() {
                // Losing this use would leave that rule with only one.
                break (last, true);
            }
            value = Value::rule(rule);
            if !std::mem::take(&mut self.last_is_unrecorded) {
                self.forget(self.arena().prev(last));
            }
            self.store.remove(last);
        };
        self.record_last();
        self.store.insert_after(last, value);
        if repeats || !self.unchecked.is_empty() {
            self.unchecked.push(last);
            self.settle();
        } else {
            self.last_is_unrecorded = true;
        }
    }

    /// Completes the record, which every edit but `push` relies on.
    #[inline]
    pub fn record_last(&mut self) {
        if std::mem::take(&mut self.last_is_unrecorded) {
            let node = self.arena().prev(self.arena().prev(START));
            if let Some(digram) = self.arena().digram(node) {
                self.store.record(digram, node);
            }
        }
    }

    pub fn settle(&mut self) {
        loop {
            if let Some(rule) = self.doubtful.pop() {
                self.dissolve_if_useless(rule);
            } else if let Some(node) = self.unchecked.pop() {
                self.check(node);
            } else {
                return;
            }
        }
    }

    /// Returns to the store's checkpoint, from any state.
    pub fn roll_back(&mut self) {
        self.unchecked.clear();
        self.doubtful.clear();
        self.store.roll_back();
    }

    fn check(&mut self, node: NodeId) {
        let Some(digram) = self.arena().digram(node) else { return };
        let Some(mut other) = self.store.find(digram) else {
            return self.store.record(digram, node);
        };
        if other == node {
            return;
        }
        // Overlapping digrams are no repeat, but the run may go on beyond the one on record.
        if other == self.arena().prev(node) {
            other = self.arena().prev(other);
        } else if other == self.arena().next(node) {
            other = self.arena().next(other);
        }
        if self.arena().digram(other) == Some(digram) {
            self.merge(node, other, digram);
        }
    }

    fn merge(&mut self, new: NodeId, old: NodeId, (left, right): Digram) {
        let rule = if let Some(rule) = self.arena().rule_of(old) {
            self.substitute(new, rule);
            rule
        } else if let Some(rule) = self.arena().rule_of(new) {
            self.substitute(old, rule);
            self.unchecked.push(new);
            rule
        } else if let Some(rule) = self.arena().rare_rule(left, 2) {
            // A new rule would take both uses of this one, and come to the same.
            return self.lengthen(rule, &[new, old], Side::Right);
        } else {
            let rule = self.store.new_rule();
            let first = self.store.insert_after(rule, left);
            self.store.insert_after(first, right);
            self.substitute(new, rule);
            self.substitute(old, rule);
            self.unchecked.push(first);
            rule
        };
        self.inline_if_only_use(self.arena().next(rule));
        self.inline_if_only_use(self.arena().prev(rule));
    }

    /// Moves the symbol that stands beside every use of a rule into the rule.
    pub fn lengthen(&mut self, rule: NodeId, uses: &[NodeId], side: Side) {
        let value = self.arena().value(self.arena().beside(uses[0], side));
        for &node in uses {
            let before = self.cut(self.arena().beside(node, side));
            self.unchecked.push(before);
            self.doubt_if_alone(node);
        }
        self.uncache(rule);
        let before = if side == Side::Left { rule } else { self.arena().prev(rule) };
        let node = self.store.insert_after(before, value);
        self.unchecked.push(if side == Side::Left { node } else { before });
        self.inline_if_only_use(node);
    }

    /// Replaces one use of a rule by a copy of its right-hand side.
    pub fn unfold(&mut self, node: NodeId, rule: NodeId) {
        if self.arena().use_count(rule) == 1 {
            return self.inline_if_only_use(node);
        }
        let mut copy = self.cut(node);
        self.unchecked.push(copy);
        let mut original = self.arena().next(rule);
        while original != rule {
            copy = self.store.insert_after(copy, self.arena().value(original));
            self.unchecked.push(copy);
            original = self.arena().next(original);
        }
        self.doubtful.push(rule);
    }

    fn substitute(&mut self, node: NodeId, rule: NodeId) {
        let (before, second) = (self.arena().prev(node), self.arena().next(node));
        if before == self.arena().next(second) {
            self.uncache(before);
        }
        self.forget(before);
        self.forget(node);
        self.forget(second);
        self.store.remove(second);
        self.store.remove(node);
        let node = self.store.insert_after(before, Value::rule(rule));
        self.unchecked.extend([node, before]);
        self.doubt_if_alone(node);
    }

    fn inline_if_only_use(&mut self, node: NodeId) {
        let Some(rule) = self.arena().rare_rule(self.arena().value(node), 1) else { return };
        let (first, last) = (self.arena().next(rule), self.arena().prev(rule));
        self.uncache(rule);
        let before = self.cut(node);
        self.store.move_after(before, first, last);
        self.store.free_rule(rule);
        self.unchecked.extend([last, before]);
    }

    fn doubt_if_alone(&mut self, node: NodeId) {
        let before = self.arena().prev(node);
        if before == self.arena().next(node) && before != START {
            self.doubtful.push(before);
        }
    }

    fn dissolve_if_useless(&mut self, rule: NodeId) {
        let arena = self.arena();
        let is_rule = arena.value(rule).is_guard();
        if is_rule && (arena.use_count(rule) == 1 || arena.next(rule) == arena.prev(rule)) {
            for node in self.store.uses(rule).collect::<Vec<_>>() {
                self.unfold(node, rule);
            }
        }
    }

    /// Removes a node and the digrams on both sides of it, and gives the node before.
    fn cut(&mut self, node: NodeId) -> NodeId {
        let before = self.arena().prev(node);
        for start in [before, node] {
            if let Some(digram) = self.arena().digram(start) {
                self.store.pairs.remove(digram);
            }
            self.forget(start);
        }
        self.store.remove(node);
        before
    }

    /// Must come before a rule of two symbols changes.
    fn uncache(&mut self, rule: NodeId) {
        if let Some(body) = self.arena().digram(self.arena().next(rule)) {
            self.store.pairs.remove(body);
        }
    }

    #[inline]
    fn forget(&mut self, node: NodeId) {
        let Some(digram) = self.arena().digram(node) else { return };
        self.store.forget(digram, node);
        if digram.0 == digram.1 {
            // In a run of three, this record also stood for the digram that overlaps it.
            self.unchecked.extend([self.arena().prev(node), self.arena().next(node)]);
        }
    }
}
