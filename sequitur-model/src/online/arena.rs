//! Rules as circular, doubly linked lists in one array.
//!
//! Each list runs through a guard node, whose index names the rule and whose value counts the
//! rule's uses. Freed nodes are reused last in, first out, so undoing a removal restores its index.

use super::value::{Digram, NodeId, START, Side, Value};
use crate::memory::roomy_vec;

#[derive(Clone, Copy)]
struct Node {
    value: Value,
    prev: NodeId,
    next: NodeId,
}

#[derive(Clone)]
pub struct Arena {
    nodes: Vec<Node>,
    /// The first free node, which links to the next. [`START`] ends the list.
    free: NodeId,
    rules: usize,
    symbols: usize,
}

impl Arena {
    pub fn new() -> Self {
        let mut arena = Self { nodes: Vec::new(), free: START, rules: 0, symbols: 0 };
        arena.new_rule();
        arena
    }

    /// One more than the largest node index.
    pub fn extent(&self) -> NodeId {
        self.nodes.len() as NodeId
    }

    pub fn rule_count(&self) -> usize {
        self.rules
    }

    pub fn size(&self) -> usize {
        self.symbols
    }

    #[inline]
    pub fn value(&self, node: NodeId) -> Value {
        self.nodes[node as usize].value
    }

    #[inline]
    pub fn prev(&self, node: NodeId) -> NodeId {
        self.nodes[node as usize].prev
    }

    #[inline]
    pub fn next(&self, node: NodeId) -> NodeId {
        self.nodes[node as usize].next
    }

    /// A node's neighbour. For a guard, the left one is the rule's last symbol.
    #[inline]
    pub fn beside(&self, node: NodeId, side: Side) -> NodeId {
        match side {
            Side::Left => self.prev(node),
            Side::Right => self.next(node),
        }
    }

    /// The digram that starts at `node`, if one does.
    #[inline]
    pub fn digram(&self, node: NodeId) -> Option<Digram> {
        let (left, right) = (self.value(node), self.value(self.next(node)));
        (left.is_symbol() && right.is_symbol()).then_some((left, right))
    }

    /// The rule whose whole right-hand side is the digram at `node`.
    #[inline]
    pub fn rule_of(&self, node: NodeId) -> Option<NodeId> {
        let before = self.prev(node);
        (before == self.next(self.next(node)) && before != START).then_some(before)
    }

    #[inline]
    pub fn use_count(&self, rule: NodeId) -> usize {
        self.value(rule).number()
    }

    /// The rule that `value` names, if it has at most this many uses.
    #[inline]
    pub fn rare_rule(&self, value: Value, most_uses: usize) -> Option<NodeId> {
        value.as_rule().filter(|&rule| self.use_count(rule) <= most_uses)
    }

    pub fn body(&self, rule: NodeId) -> impl Iterator<Item = Value> {
        let next = move |&node: &NodeId| Some(self.next(node)).filter(|&next| next != rule);
        std::iter::successors(next(&rule), next).map(|node| self.value(node))
    }

    pub fn new_rule(&mut self) -> NodeId {
        let guard = self.allocate(Value::GUARD);
        self.link(guard, guard);
        self.rules += 1;
        guard
    }

    /// Frees a rule that has neither symbols nor uses.
    pub fn free_rule(&mut self, rule: NodeId) {
        self.rules -= 1;
        self.release(rule);
    }

    #[inline]
    pub fn insert_after(&mut self, before: NodeId, value: Value) -> NodeId {
        let (node, after) = (self.allocate(value), self.next(before));
        self.link(before, node);
        self.link(node, after);
        self.count(value, 1);
        node
    }

    #[inline]
    pub fn remove(&mut self, node: NodeId) {
        self.link(self.prev(node), self.next(node));
        self.count(self.value(node), -1);
        self.release(node);
    }

    /// Moves the nodes from `first` to `last` out of their rule, to follow `before`.
    pub fn move_after(&mut self, before: NodeId, first: NodeId, last: NodeId) {
        self.link(self.prev(first), self.next(last));
        self.link(last, self.next(before));
        self.link(before, first);
    }

    #[inline]
    fn link(&mut self, left: NodeId, right: NodeId) {
        self.nodes[left as usize].next = right;
        self.nodes[right as usize].prev = left;
    }

    #[inline]
    fn count(&mut self, value: Value, change: i8) {
        if value.is_symbol() {
            self.symbols = self.symbols.wrapping_add_signed(change.into());
        }
        if let Some(rule) = value.as_rule() {
            let guard = &mut self.nodes[rule as usize].value;
            guard.0 = guard.0.wrapping_add_signed(change.into());
        }
    }

    #[inline]
    fn allocate(&mut self, value: Value) -> NodeId {
        let node = self.free;
        if node != START {
            self.free = self.next(node);
            self.nodes[node as usize].value = value;
            return node;
        }
        if self.nodes.len() == self.nodes.capacity() {
            self.make_room();
        }
        self.nodes.push(Node { value, prev: START, next: START });
        self.extent() - 1
    }

    #[cold]
    fn make_room(&mut self) {
        let limit = Value::NUMBER as usize;
        assert!(self.nodes.len() < limit, "the grammar outgrew 2^30 symbols");
        let mut nodes = roomy_vec((self.nodes.len() * 4).clamp(16, limit));
        nodes.append(&mut self.nodes);
        self.nodes = nodes;
    }

    #[inline]
    fn release(&mut self, node: NodeId) {
        self.nodes[node as usize] = Node { value: Value::FREE, prev: START, next: self.free };
        self.free = node;
    }
}
