//! A model's own Metropolis-Hastings proposals.

use crate::Random;

/// A proposed value.
#[derive(Clone, Debug, PartialEq)]
pub struct Move<V> {
    /// The value to move to.
    pub value: V,
    /// ln q(current | value) − ln q(value | current), plus the log Jacobian of a deterministic map.
    pub log_ratio: f64,
}

impl<V> Move<V> {
    /// A move that is as likely as its reverse.
    pub fn symmetric(value: V) -> Self {
        Self { value, log_ratio: 0.0 }
    }
}

/// Proposes a new value from the current one. Closures of that shape are proposals.
///
/// ```
/// use ppl_core::{Distribution, Move, Random, distributions::Normal};
///
/// let mirror = |&x: &f64, _: &mut Random| Some(Move::symmetric(-x));
/// let prior = Normal::new(0.0, 3.0).with_proposal(mirror);
/// ```
pub trait Proposal<V> {
    /// A move from `current`, or `None` to stay.
    fn propose(&self, current: &V, random: &mut Random) -> Option<Move<V>>;

    /// Uses `other` with probability `share`, and this proposal otherwise.
    fn or<P: Proposal<V>>(self, other: P, share: f64) -> Either<Self, P>
    where
        Self: Sized,
    {
        Either { usual: self, other, share }
    }
}

impl<V, F: Fn(&V, &mut Random) -> Option<Move<V>>> Proposal<V> for F {
    fn propose(&self, current: &V, random: &mut Random) -> Option<Move<V>> {
        self(current, random)
    }
}

/// A mixture of two proposals; see [`Proposal::or`].
#[derive(Clone, Copy, Debug)]
pub struct Either<A, B> {
    usual: A,
    other: B,
    share: f64,
}

impl<V, A: Proposal<V>, B: Proposal<V>> Proposal<V> for Either<A, B> {
    fn propose(&self, current: &V, random: &mut Random) -> Option<Move<V>> {
        if random.flip(self.share) {
            self.other.propose(current, random)
        } else {
            self.usual.propose(current, random)
        }
    }
}

/// A small change to a large value, made in place and scored without running the model.
pub trait LocalMove<V> {
    /// What it takes to reverse a change.
    type Undo;

    /// Changes `value` at random, or returns `None` and leaves it as it was.
    fn apply(&self, value: &mut V, random: &mut Random) -> Option<Change<Self::Undo>>;

    /// Reverses the last change.
    fn undo(&self, value: &mut V, undo: Self::Undo);
}

/// What a [`LocalMove`] did.
#[derive(Clone, Debug)]
pub struct Change<U> {
    /// ln s(new) − ln s(old), for one fixed score s: at best the posterior density of the value.
    pub log_gain: f64,
    /// ln q(old | new) − ln q(new | old).
    pub log_ratio: f64,
    /// How to reverse it.
    pub undo: U,
}

/// Many local moves as one proposal, for a value too large to copy and score for each.
///
/// Each local move is accepted or undone by the Metropolis-Hastings rule for its own score s. The
/// sweep is then reversible for s, so its ratio is s(old) / s(new), and the engine's test corrects
/// for any difference between s and the model (Liu's surrogate transition method). Where they
/// agree, every sweep is accepted.
///
/// Reversibility needs the moves to be alike: pick the place to change at random, not in turn.
#[derive(Clone, Copy, Debug)]
pub struct Sweep<M> {
    local: M,
    moves: usize,
}

impl<M> Sweep<M> {
    /// A proposal that tries `local` `moves` times. `moves` must not depend on the value.
    pub fn new(local: M, moves: usize) -> Self {
        Self { local, moves }
    }
}

impl<V: Clone, M: LocalMove<V>> Proposal<V> for Sweep<M> {
    fn propose(&self, current: &V, random: &mut Random) -> Option<Move<V>> {
        let mut value = current.clone();
        let mut log_ratio = 0.0;
        for _ in 0..self.moves {
            let Some(change) = self.local.apply(&mut value, random) else { continue };
            if random.accept(change.log_gain + change.log_ratio) {
                log_ratio -= change.log_gain;
            } else {
                self.local.undo(&mut value, change.undo);
            }
        }
        Some(Move { value, log_ratio })
    }
}
