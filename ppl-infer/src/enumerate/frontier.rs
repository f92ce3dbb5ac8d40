//! The branches that are still to explore, in the order of a strategy.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use ordered_float::OrderedFloat;
use ppl_core::Value;

use crate::contract::key::keywords;

/// The order in which an enumeration visits executions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// The fastest, in the least memory.
    DepthFirst,
    /// Those with the fewest choices first.
    BreadthFirst,
    /// Those with the highest probability so far first.
    LikelyFirst,
}

keywords!(Strategy {
    "depth-first" => Self::DepthFirst,
    "breadth-first" => Self::BreadthFirst,
    "likely-first" => Self::LikelyFirst,
});

/// A way to go on from a choice that has been reached.
pub(super) struct Branch {
    /// The number of choices before that one.
    pub depth: usize,
    pub next: Next,
    /// The log prior mass of all executions in the branch.
    pub log_prior: f64,
    /// That, plus the log weight so far.
    pub log_score: f64,
}

pub(super) enum Next {
    Value(Value),
    /// Boxed, since it is rare and branches are moved often.
    Rest(Box<Rest>),
}

/// The outcomes of a choice from some index on. A large support is listed a part at a time.
#[derive(Clone, Copy, Default)]
pub(super) struct Rest {
    pub first: u64,
    /// The probability of the earlier outcomes.
    pub listed: f64,
    /// The log prior of the choices before this one.
    pub log_prior_before: f64,
}

pub(super) struct Frontier {
    strategy: Strategy,
    /// Depth-first branches, each from a prefix of the current path. Any new branch starts here.
    pub stack: Vec<Branch>,
    queue: BinaryHeap<Queued>,
    /// The paths that queued branches start from, as values with their parents.
    tree: Vec<(Option<usize>, Value)>,
    tip: Option<usize>,
    pushed: u64,
}

struct Queued {
    rank: (OrderedFloat<f64>, Reverse<u64>),
    parent: Option<usize>,
    branch: Branch,
}

impl Frontier {
    pub fn new(strategy: Strategy) -> Self {
        let (queue, tree) = Default::default();
        let root =
            Branch { depth: 0, next: Next::Rest(Box::default()), log_prior: 0.0, log_score: 0.0 };
        Self { strategy, stack: vec![root], queue, tree, tip: None, pushed: 0 }
    }

    #[inline]
    pub fn is_depth_first(&self) -> bool {
        self.strategy == Strategy::DepthFirst
    }

    /// Puts the branches of the current path's next choice, from `first` on the stack, in order.
    #[inline]
    pub fn arrange(&mut self, first: usize) {
        if self.is_depth_first() {
            return self.stack[first..].reverse();
        }
        for branch in self.stack.split_off(first) {
            self.enqueue(branch, self.tip);
        }
    }

    fn enqueue(&mut self, branch: Branch, parent: Option<usize>) {
        let priority = match (self.strategy, &branch.next) {
            (Strategy::BreadthFirst, Next::Value(_)) => -(branch.depth as f64),
            // Later outcomes count as deeper, or an endless support would hide all below it.
            (Strategy::BreadthFirst, Next::Rest(rest)) => {
                -(branch.depth as f64 + (rest.first as f64).sqrt())
            }
            _ => branch.log_score,
        };
        self.pushed += 1;
        self.queue.push(Queued { rank: (priority.into(), Reverse(self.pushed)), parent, branch });
    }

    /// Lengthens the current path.
    #[inline]
    pub fn descend(&mut self, value: &Value) {
        if !self.is_depth_first() {
            self.tree.push((self.tip, value.clone()));
            self.tip = Some(self.tree.len() - 1);
        }
    }

    /// Brings the next branch in order to the top of the stack.
    #[inline(always)]
    pub fn raise_next(&mut self) {
        if !self.is_depth_first()
            && let Some(Queued { parent, branch, .. }) = self.queue.pop()
        {
            self.tip = parent;
            self.stack.push(branch);
        }
    }

    /// Turns `path` into the choices before the branch that was raised last.
    #[inline(always)]
    pub fn rewind(&self, path: &mut Vec<Value>, depth: usize) {
        if self.is_depth_first() { path.truncate(depth) } else { self.rebuild(path) }
    }

    fn rebuild(&self, path: &mut Vec<Value>) {
        let nodes = std::iter::successors(self.tip, |&node| self.tree[node].0);
        path.clear();
        path.extend(nodes.map(|node| self.tree[node].1.clone()));
        path.reverse();
    }

    /// Carries a depth-first search on as a likely-first one.
    pub fn switch_to_likely_first(&mut self, path: &[Value]) {
        self.strategy = Strategy::LikelyFirst;
        for value in path {
            self.descend(value);
        }
        for branch in std::mem::take(&mut self.stack) {
            let parent = branch.depth.checked_sub(1);
            self.enqueue(branch, parent);
        }
    }

    pub fn open(&self) -> impl Iterator<Item = &Branch> {
        self.stack.iter().chain(self.queue.iter().map(|queued| &queued.branch))
    }

    /// Whether an ordered search has taken all the memory that it may: about 400 MB.
    #[inline]
    pub fn is_full(&self) -> bool {
        4 * self.queue.len() + self.tree.len() > 16_000_000
    }
}

impl Ord for Queued {
    fn cmp(&self, other: &Self) -> Ordering {
        self.rank.cmp(&other.rank)
    }
}

impl PartialOrd for Queued {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Queued {
    fn eq(&self, other: &Self) -> bool {
        self.rank == other.rank
    }
}

impl Eq for Queued {}
