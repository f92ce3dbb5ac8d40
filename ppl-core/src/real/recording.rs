//! The operations that one thread does on `Real`s, and the gradient of their result.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::sync::atomic::{self, AtomicU64};

use super::op::{Exact, Op};

/// An operation. Its operands are the indices of earlier ones.
#[derive(Clone, Copy, Debug)]
pub(super) enum Node {
    Input,
    Constant,
    Scale(u32, f64),
    Shift(u32, f64),
    Add(u32, u32),
    Sub(u32, u32),
    /// A function of one number has it as both operands.
    Apply(Op, u32, u32),
}

impl Node {
    #[inline]
    pub fn operands(self) -> [Option<u32>; 2] {
        match self {
            Self::Input | Self::Constant => [None, None],
            Self::Apply(op, x, _) if !op.is_binary() => [Some(x), None],
            Self::Scale(x, _) | Self::Shift(x, _) => [Some(x), None],
            Self::Add(x, y) | Self::Sub(x, y) | Self::Apply(_, x, y) => [Some(x), Some(y)],
        }
    }
}

/// A comparison, and how it came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Guard {
    pub left: u32,
    pub right: u32,
    pub order: Option<Ordering>,
}

/// Names a node of one recording among all that any thread has made. Zero is no node.
pub(super) type Tag = u64;

/// The low bits of a tag are an index. That many nodes take 6 GB.
const INDEX_BITS: u32 = 28;

/// What one run of a model did with its [`Real`](super::Real)s.
#[derive(Default)]
pub struct Recording {
    /// The tag of the first node, or zero if none is being recorded.
    base: Tag,
    pub(super) nodes: Vec<Node>,
    pub(super) values: Vec<f64>,
    pub(super) guards: Vec<Guard>,
    pub(super) inputs: Vec<u32>,
    /// The nodes whose `value()` was taken, and how many of them before the last effect.
    pub(super) escaped: Vec<u32>,
    pub(super) escaped_early: usize,
    /// Whether some step holds only at these very values.
    pub(super) is_local: bool,
    /// The value of the last choice, while it is open whether the model takes it as `Real`s.
    pub(super) offered: Vec<u32>,
    pub(super) compares_tags: bool,
    pub(super) overlooks: bool,
    adjoints: Vec<f64>,
}

thread_local! {
    static CURRENT: RefCell<Recording> = RefCell::default();
}

/// Calls `act` on this thread's recording.
#[inline]
pub(super) fn current<R>(act: impl FnOnce(&mut Recording) -> R) -> R {
    CURRENT.with_borrow_mut(act)
}

/// `left == right`, where two `Real`s of the current recording are equal only if they are one and
/// the same: equal values need not have equal derivatives.
pub fn identical<T: PartialEq + ?Sized>(left: &T, right: &T) -> bool {
    let before = current(|recording| std::mem::replace(&mut recording.compares_tags, true));
    let are_identical = left == right;
    current(|recording| recording.compares_tags = before);
    are_identical
}

impl Recording {
    /// Records what `body` does on this thread, in place of what this held before.
    pub fn record<R>(&mut self, body: impl FnOnce() -> R) -> R {
        /// Takes the recording back from the thread, also after a panic.
        struct Lent<'a>(&'a mut Recording);

        impl Drop for Lent<'_> {
            fn drop(&mut self) {
                current(|outer| std::mem::swap(outer, self.0));
            }
        }

        static COUNT: AtomicU64 = AtomicU64::new(0);
        let count = COUNT.fetch_add(1, atomic::Ordering::Relaxed);
        self.base = (count % (Tag::MAX >> INDEX_BITS) + 1) << INDEX_BITS;
        self.nodes.clear();
        self.values.clear();
        self.guards.clear();
        [&mut self.inputs, &mut self.escaped, &mut self.offered].into_iter().for_each(Vec::clear);
        (self.escaped_early, self.is_local, self.overlooks) = (0, false, false);
        current(|outer| std::mem::swap(outer, self));
        let _lent = Lent(self);
        body()
    }

    /// About how many multiplications it took to record; see [`Replay::work`](super::Replay::work).
    pub fn work(&self) -> usize {
        150 * self.nodes.len()
    }

    /// Whether this thread is recording.
    pub fn is_active() -> bool {
        current(|recording| recording.base != 0)
    }

    /// Says that a choice or a weight comes now, which any `value()` so far may have swayed.
    pub fn note_effect() {
        current(Self::settle);
    }

    /// Whether a [`Replay`](super::Replay) can stand for the model, if no value has
    /// [escaped](Self::escaped_inputs).
    pub fn is_replayable(&self) -> bool {
        !self.is_local
    }

    /// The inputs behind a number that the model took as an `f64`, before its last effect or else
    /// `at_all`. The gradient by those inputs may lack a part.
    pub fn escaped_inputs(&self, at_all: bool) -> Vec<usize> {
        let count = if at_all { self.escaped.len() } else { self.escaped_early };
        let escaped = self.escaped[..count].iter().chain(&self.offered);
        let Some(&last) = escaped.clone().max() else { return Vec::new() };
        let mut is_behind = vec![false; self.nodes.len()];
        escaped.for_each(|&node| is_behind[node as usize] = true);
        for index in (0..=last as usize).rev() {
            if is_behind[index] {
                let operands = self.nodes[index].operands().into_iter().flatten();
                operands.for_each(|operand| is_behind[operand as usize] = true);
            }
        }
        (0..self.inputs.len()).filter(|&input| is_behind[self.inputs[input] as usize]).collect()
    }

    /// Runs `body`, whose use of plain values the caller makes up for in another way.
    pub(crate) fn overlooking<R>(body: impl FnOnce() -> R) -> R {
        Self::heeding(false, body)
    }

    /// Runs `body`. Unless it `heeds` them, the plain values that it takes do not count as
    /// [escaped](Self::escaped_inputs).
    pub fn heeding<R>(heeds: bool, body: impl FnOnce() -> R) -> R {
        let before = current(|recording| std::mem::replace(&mut recording.overlooks, !heeds));
        let result = body();
        current(|recording| recording.overlooks = before);
        result
    }

    pub(super) fn settle(&mut self) {
        self.escaped.append(&mut self.offered);
        self.escaped_early = self.escaped.len();
    }

    /// The index of a node of this recording. Any other number is a constant here.
    #[inline]
    pub(super) fn index(&self, tag: Tag) -> Option<u32> {
        (tag != 0 && (tag ^ self.base) >> INDEX_BITS == 0).then_some((tag ^ self.base) as u32)
    }

    /// The node of a number, which is a new one for a constant.
    #[inline]
    pub(super) fn node_of(&mut self, value: f64, tag: Tag) -> u32 {
        self.index(tag).unwrap_or_else(|| self.push(Node::Constant, value))
    }

    #[inline]
    pub(super) fn tag(&self, index: u32) -> Tag {
        if self.base == 0 { 0 } else { self.base | Tag::from(index) }
    }

    #[inline]
    pub(super) fn push(&mut self, node: Node, value: f64) -> u32 {
        let index = self.nodes.len();
        if index >> INDEX_BITS != 0 {
            return self.overflow();
        }
        self.nodes.push(node);
        self.values.push(value);
        index as u32
    }

    /// Gives up, which leaves a gradient to finite differences.
    #[cold]
    fn overflow(&mut self) -> u32 {
        if self.escaped_early < self.inputs.len() || !self.is_local {
            self.escaped.extend(&self.inputs);
            self.settle();
        }
        self.is_local = true;
        0
    }

    /// The gradient of Σ weight × node, by each input.
    pub(super) fn sweep(&mut self, seeds: impl Iterator<Item = (Tag, f64)>, gradient: &mut [f64]) {
        let mut adjoints = std::mem::take(&mut self.adjoints);
        adjoints.clear();
        adjoints.resize(self.nodes.len(), 0.0);
        for (tag, weight) in seeds {
            self.index(tag).inspect(|&index| adjoints[index as usize] += weight);
        }
        for (index, &node) in self.nodes.iter().enumerate().rev() {
            let adjoint = adjoints[index];
            // What has no effect passes nothing on, even if its derivative is infinite.
            if adjoint == 0.0 {
                continue;
            }
            let mut pass = |to: u32, slope: f64| adjoints[to as usize] += slope * adjoint;
            match node {
                Node::Input | Node::Constant => {}
                Node::Scale(x, factor) => pass(x, factor),
                Node::Shift(x, _) => pass(x, 1.0),
                Node::Add(x, y) | Node::Sub(x, y) => {
                    pass(x, 1.0);
                    pass(y, if let Node::Add(..) = node { 1.0 } else { -1.0 });
                }
                Node::Apply(op, x, y) => {
                    let operands = (self.values[x as usize], self.values[y as usize]);
                    let [_, by_x, by_y] = op.evaluate::<Exact<true>>(operands.0, operands.1);
                    pass(x, by_x);
                    pass(y, by_y);
                }
            }
        }
        for (slope, &input) in gradient.iter_mut().zip(&self.inputs) {
            *slope = adjoints[input as usize];
        }
        self.adjoints = adjoints;
    }
}
