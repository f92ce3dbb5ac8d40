//! The branches that are still to explore, in the order of a strategy.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use ordered_float::OrderedFloat;
use ppl_core::Value;

use crate::config::Strategy;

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
    Rest(Rest),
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

impl Branch {
    pub const ROOT: Self = Self {
        depth: 0,
        next: Next::Rest(Rest { first: 0, listed: 0.0, log_prior_before: 0.0 }),
        log_prior: 0.0,
        log_score: 0.0,
    };
}

pub(super) struct Frontier {
    strategy: Strategy,
    /// Depth-first branches. Each starts from a prefix of the current path.
    stack: Vec<Branch>,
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
        let (stack, queue, tree) = Default::default();
        Self { strategy, stack, queue, tree, tip: None, pushed: 0 }
    }

    #[inline]
    pub fn is_depth_first(&self) -> bool {
        self.strategy == Strategy::DepthFirst
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.stack.is_empty() && self.queue.is_empty()
    }

    /// How many executions fit in a reasonable time and memory.
    #[inline]
    pub fn default_bound(&self, stores_draws: bool) -> u64 {
        match (self.is_depth_first(), stores_draws) {
            (true, true) => 1 << 25,
            (true, false) => 1 << 30,
            (false, _) => 1 << 20,
        }
    }

    /// Adds the branches of the current path's next choice, and empties the list.
    #[inline]
    pub fn extend(&mut self, branches: &mut Vec<Branch>) {
        if self.is_depth_first() {
            while let Some(branch) = branches.pop() {
                self.stack.push(branch);
            }
        } else {
            branches.drain(..).for_each(|branch| self.enqueue(branch, self.tip));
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

    #[inline]
    pub fn pop(&mut self) -> Option<Branch> {
        if self.is_depth_first() {
            return self.stack.pop();
        }
        let Queued { parent, branch, .. } = self.queue.pop()?;
        self.tip = parent;
        Some(branch)
    }

    /// Turns `path` into the choices before the branch that was popped last.
    #[inline]
    pub fn rewind(&self, path: &mut Vec<Value>, depth: usize) {
        if self.is_depth_first() {
            return path.truncate(depth);
        }
        let nodes = std::iter::successors(self.tip, |&node| self.tree[node].0);
        path.clear();
        path.extend(nodes.map(|node| self.tree[node].1.clone()));
        path.reverse();
    }

    /// Carries a depth-first search on as a likely-first one.
    pub fn switch_to_likely_first(&mut self, path: &[Value]) {
        self.strategy = Strategy::LikelyFirst;
        path.iter().for_each(|value| self.descend(value));
        for branch in std::mem::take(&mut self.stack) {
            let parent = branch.depth.checked_sub(1);
            self.enqueue(branch, parent);
        }
    }

    pub fn open(&self) -> impl Iterator<Item = &Branch> {
        self.stack.iter().chain(self.queue.iter().map(|queued| &queued.branch))
    }

    /// A bound on the log of the open branches' total score, where one is at hand.
    #[inline]
    pub fn open_score_bound(&self) -> Option<f64> {
        let best = self.queue.peek().filter(|_| self.strategy == Strategy::LikelyFirst)?;
        Some(best.branch.log_score + (self.queue.len() as f64).ln())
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
