//! Rules as circular, doubly linked lists in one array.
//!
//! Each list runs through a guard node, whose index names the rule and whose value counts the
//! rule's uses.

pub type NodeId = u32;

/// The start rule's guard.
pub const START: NodeId = 0;

/// What a node holds: two bits of kind, and a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value(pub u32);

impl Value {
    const RULE: u32 = 1 << 30;
    const GUARD: u32 = 2 << 30;
    const NUMBER: u32 = Self::RULE - 1;
    /// Stands between separate sequences, and is part of no digram.
    pub const BOUNDARY: Self = Self(u32::MAX - 1);
    const FREE: Self = Self(u32::MAX);

    pub fn token(index: usize) -> Self {
        Self(index as u32)
    }

    pub fn rule(guard: NodeId) -> Self {
        Self(Self::RULE | guard)
    }

    pub fn index(self) -> usize {
        (self.0 & Self::NUMBER) as usize
    }

    pub fn is_symbol(self) -> bool {
        self.0 < Self::GUARD
    }

    pub fn as_rule(self) -> Option<NodeId> {
        (self.0 & !Self::NUMBER == Self::RULE).then_some(self.0 & Self::NUMBER)
    }

    pub fn is_guard(self) -> bool {
        self.0 & !Self::NUMBER == Self::GUARD
    }
}

#[derive(Clone, Copy)]
struct Node {
    value: Value,
    prev: NodeId,
    next: NodeId,
}

#[derive(Clone)]
pub struct Arena {
    nodes: Vec<Node>,
    free: Vec<NodeId>,
    rules: usize,
    boundaries: usize,
}

impl Arena {
    pub fn new() -> Self {
        let mut arena = Self { nodes: Vec::new(), free: Vec::new(), rules: 0, boundaries: 0 };
        arena.new_rule();
        arena
    }

    pub fn capacity(&self) -> usize {
        self.nodes.len()
    }

    pub fn rule_count(&self) -> usize {
        self.rules
    }

    pub fn size(&self) -> usize {
        self.nodes.len() - self.free.len() - self.rules - self.boundaries
    }

    pub fn value(&self, node: NodeId) -> Value {
        self.nodes[node as usize].value
    }

    pub fn prev(&self, node: NodeId) -> NodeId {
        self.nodes[node as usize].prev
    }

    pub fn next(&self, node: NodeId) -> NodeId {
        self.nodes[node as usize].next
    }

    pub fn uses(&self, rule: NodeId) -> usize {
        self.value(rule).index()
    }

    pub fn body(&self, rule: NodeId) -> Body<'_> {
        Body { arena: self, ends: Some((rule, rule)) }
    }

    pub fn link(&mut self, left: NodeId, right: NodeId) {
        self.nodes[left as usize].next = right;
        self.nodes[right as usize].prev = left;
    }

    pub fn new_rule(&mut self) -> NodeId {
        let guard = self.allocate(Value(Value::GUARD));
        self.link(guard, guard);
        self.rules += 1;
        guard
    }

    /// Frees the guard of a rule whose symbols have gone elsewhere.
    pub fn free_rule(&mut self, rule: NodeId) {
        self.rules -= 1;
        self.release(rule);
    }

    pub fn insert_after(&mut self, left: NodeId, value: Value) -> NodeId {
        let (node, right) = (self.allocate(value), self.next(left));
        self.link(left, node);
        self.link(node, right);
        self.boundaries += usize::from(value == Value::BOUNDARY);
        self.count_use(value, 1);
        node
    }

    pub fn remove(&mut self, node: NodeId) {
        self.link(self.prev(node), self.next(node));
        self.count_use(self.value(node), -1);
        self.release(node);
    }

    pub fn set(&mut self, node: NodeId, value: Value) {
        self.count_use(self.value(node), -1);
        self.count_use(value, 1);
        self.nodes[node as usize].value = value;
    }

    fn count_use(&mut self, value: Value, change: i32) {
        if let Some(rule) = value.as_rule() {
            let guard = &mut self.nodes[rule as usize].value;
            guard.0 = guard.0.wrapping_add_signed(change);
        }
    }

    fn allocate(&mut self, value: Value) -> NodeId {
        if let Some(node) = self.free.pop() {
            self.nodes[node as usize].value = value;
            return node;
        }
        assert!(self.nodes.len() < Value::NUMBER as usize, "the grammar outgrew 2^30 symbols");
        self.nodes.push(Node { value, prev: START, next: START });
        (self.nodes.len() - 1) as NodeId
    }

    fn release(&mut self, node: NodeId) {
        self.nodes[node as usize].value = Value::FREE;
        self.free.push(node);
    }
}

/// The values of a rule, from either end.
pub struct Body<'a> {
    arena: &'a Arena,
    /// The nodes just outside what is left.
    ends: Option<(NodeId, NodeId)>,
}

impl Iterator for Body<'_> {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        let (front, back) = self.ends?;
        let node = self.arena.next(front);
        self.ends = (node != back).then_some((node, back));
        self.ends.map(|_| self.arena.value(node))
    }
}

impl DoubleEndedIterator for Body<'_> {
    fn next_back(&mut self) -> Option<Value> {
        let (front, back) = self.ends?;
        let node = self.arena.prev(back);
        self.ends = (node != front).then_some((front, node));
        self.ends.map(|_| self.arena.value(node))
    }
}
