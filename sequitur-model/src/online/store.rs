//! The grammar with its indexes, and the smallest edits to them, which can be undone.

use super::arena::Arena;
use super::digrams::Digrams;
use super::pairs::Pairs;
use super::uses::Uses;
use super::value::{Digram, NodeId, Value};

#[derive(Clone, Copy)]
enum Edit {
    Inserted(NodeId),
    Removed { before: NodeId, value: Value },
    Moved { from: NodeId, first: NodeId, last: NodeId },
    NewRule(NodeId),
    FreedRule,
    Recorded(Digram, NodeId),
    Forgot(Digram, NodeId),
}

#[derive(Clone)]
pub struct Store {
    pub arena: Arena,
    digrams: Digrams,
    pub pairs: Pairs,
    /// Only generous parsing needs these often enough to keep them.
    uses: Option<Uses>,
    journal: Vec<Edit>,
    on_trial: bool,
}

impl Store {
    pub fn new(lists_uses: bool) -> Self {
        Self {
            arena: Arena::new(),
            digrams: Digrams::new(),
            pairs: Pairs::new(),
            uses: lists_uses.then(Uses::default),
            journal: Vec::new(),
            on_trial: false,
        }
    }

    /// The nodes that name a rule. Without the lists, this searches the whole arena.
    pub fn uses(&self, rule: NodeId) -> impl Iterator<Item = NodeId> {
        let mut listed = self.uses.as_ref().map(|uses| uses.of(rule));
        let mut nodes = 0..self.arena.extent();
        std::iter::from_fn(move || match &mut listed {
            Some(listed) => listed.next(),
            None => nodes.find(|&node| self.arena.value(node) == Value::rule(rule)),
        })
    }

    /// The node on record for a digram.
    #[inline]
    pub fn find(&self, digram: Digram) -> Option<NodeId> {
        self.digrams.find(digram, |node| self.arena.digram(node) == Some(digram))
    }

    #[inline]
    pub fn record(&mut self, digram: Digram, node: NodeId) {
        self.digrams.insert(digram, node);
        self.note(Edit::Recorded(digram, node));
    }

    #[inline]
    pub fn forget(&mut self, digram: Digram, node: NodeId) {
        if self.digrams.remove(digram, node) {
            self.note(Edit::Forgot(digram, node));
        }
    }

    #[inline]
    pub fn insert_after(&mut self, before: NodeId, value: Value) -> NodeId {
        let node = self.arena.insert_after(before, value);
        if let Some(uses) = &mut self.uses {
            if let Some(rule) = value.as_rule() {
                uses.add(rule, node);
            }
            self.note(Edit::Inserted(node));
        }
        node
    }

    #[inline]
    pub fn remove(&mut self, node: NodeId) {
        if let Some(uses) = &mut self.uses {
            let value = self.arena.value(node);
            if value.as_rule().is_some() {
                uses.remove(node);
            }
            self.note(Edit::Removed { before: self.arena.prev(node), value });
        }
        self.arena.remove(node);
    }

    pub fn move_after(&mut self, before: NodeId, first: NodeId, last: NodeId) {
        self.note(Edit::Moved { from: self.arena.prev(first), first, last });
        self.arena.move_after(before, first, last);
    }

    pub fn new_rule(&mut self) -> NodeId {
        let rule = self.arena.new_rule();
        if let Some(uses) = &mut self.uses {
            uses.reset(rule);
        }
        self.note(Edit::NewRule(rule));
        rule
    }

    pub fn free_rule(&mut self, rule: NodeId) {
        self.arena.free_rule(rule);
        self.note(Edit::FreedRule);
    }

    /// Makes the edits from here on undoable, and keeps any before. It needs the lists of uses.
    pub fn checkpoint(&mut self) {
        self.journal.clear();
        self.on_trial = true;
    }

    /// Undoes the edits since the last checkpoint, and ends the trial.
    pub fn roll_back(&mut self) {
        self.on_trial = false;
        while let Some(edit) = self.journal.pop() {
            match edit {
                Edit::Inserted(node) => self.remove(node),
                Edit::Removed { before, value } => _ = self.insert_after(before, value),
                Edit::Moved { from, first, last } => self.move_after(from, first, last),
                Edit::NewRule(rule) => self.free_rule(rule),
                Edit::FreedRule => _ = self.new_rule(),
                Edit::Recorded(digram, node) => self.forget(digram, node),
                Edit::Forgot(digram, node) => self.record(digram, node),
            }
        }
    }

    #[inline]
    fn note(&mut self, edit: Edit) {
        if self.on_trial {
            self.journal.push(edit);
        }
    }
}
