//! A record of how some scores were made, to be worked out again under other odds.

use std::cell::RefCell;
use std::hash::{Hash, Hasher};
use std::ops::{Mul, MulAssign};

use indexmap::IndexSet;
use ppl_infer::prelude::OrderedFloat;
use rustc_hash::FxBuildHasher;

use crate::learner::odds::{Chance, KINDS, Logs, Odds, Way};

#[derive(Clone, PartialEq, Eq, Hash)]
enum Op {
    /// A table and its ways.
    Choice(usize, Ways),
    Fixed(OrderedFloat<f32>),
    Product(u32, u32),
    Sum(u32, u32),
}

#[derive(Clone, PartialEq)]
struct Ways(Box<[Way]>);

impl Eq for Ways {}

impl Hash for Ways {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.iter().for_each(|(hit, open)| (hit.to_bits(), open.to_bits()).hash(state));
    }
}

thread_local! {
    /// Equal steps are recorded once, and the patterns of one task share most of theirs.
    static OPS: RefCell<IndexSet<Op, FxBuildHasher>> = RefCell::default();
}

/// A chance that records where it came from.
#[derive(Clone, Copy)]
pub(super) struct Taped(u32, Logs);

fn record(op: Op, logs: Logs) -> Taped {
    Taped(OPS.with_borrow_mut(|ops| ops.insert_full(op).0 as u32), logs)
}

impl Chance for Taped {
    fn choice(odds: &Odds, table: usize, ways: &[Way]) -> Self {
        record(Op::Choice(table, Ways(ways.into())), Logs::choice(odds, table, ways))
    }

    fn from_log(log: f32) -> Self {
        record(Op::Fixed(log.into()), Logs::from_log(log))
    }

    fn or(self, other: Self) -> Self {
        record(Op::Sum(self.0, other.0), self.1.or(other.1))
    }

    fn logs(self) -> Logs {
        self.1
    }
}

impl Mul for Taped {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        record(Op::Product(self.0, other.0), self.1 * other.1)
    }
}

impl MulAssign for Taped {
    fn mul_assign(&mut self, other: Self) {
        *self = *self * other;
    }
}

/// The steps behind some scores.
pub(super) struct Tape {
    steps: Vec<Op>,
    pub outputs: Vec<usize>,
}

impl Tape {
    /// Takes from this thread's record what `outputs` need, and clears it.
    pub fn cut(outputs: &[Taped]) -> Self {
        let ops = OPS.take();
        let mut is_needed = vec![false; ops.len()];
        outputs.iter().for_each(|output| is_needed[output.0 as usize] = true);
        for (at, op) in ops.iter().enumerate().rev() {
            if let (true, &(Op::Product(a, b) | Op::Sum(a, b))) = (is_needed[at], op) {
                (is_needed[a as usize], is_needed[b as usize]) = (true, true);
            }
        }
        let (mut places, mut steps) = (vec![0; ops.len()], Vec::new());
        for (at, op) in ops.into_iter().enumerate().filter(|it| is_needed[it.0]) {
            places[at] = steps.len() as u32;
            steps.push(match op {
                Op::Product(a, b) => Op::Product(places[a as usize], places[b as usize]),
                Op::Sum(a, b) => Op::Sum(places[a as usize], places[b as usize]),
                leaf => leaf,
            });
        }
        steps.shrink_to_fit();
        Self { steps, outputs: outputs.iter().map(|it| places[it.0 as usize] as usize).collect() }
    }

    pub fn values(&self, odds: &Odds) -> Vec<Logs> {
        let mut values: Vec<Logs> = Vec::with_capacity(self.steps.len());
        for step in &self.steps {
            values.push(match *step {
                Op::Choice(table, Ways(ref ways)) => Logs::choice(odds, table, ways),
                Op::Fixed(log) => Logs::from_log(log.0),
                Op::Product(a, b) => values[a as usize] * values[b as usize],
                Op::Sum(a, b) => values[a as usize].or(values[b as usize]),
            });
        }
        values
    }

    /// Adds to `gradient` that of a function of the outputs, by the log odds, given its `slopes`.
    pub fn differentiate(
        &self,
        odds: &Odds,
        values: &[Logs],
        slopes: &[[f32; KINDS]],
        gradient: &mut [[f32; KINDS]],
    ) {
        let mut all = vec![[0.0_f32; KINDS]; self.steps.len()];
        let add = |to: &mut [f32; KINDS], more: [f32; KINDS]| {
            (0..KINDS).for_each(|user| to[user] += more[user])
        };
        for (&output, &slope) in self.outputs.iter().zip(slopes) {
            add(&mut all[output], slope);
        }
        for (at, step) in self.steps.iter().enumerate().rev() {
            let slope = all[at];
            match *step {
                _ if slope.iter().all(|slope| slope.abs() < 1e-4) => {}
                Op::Fixed(_) => {}
                Op::Product(a, b) => {
                    [a, b].into_iter().for_each(|it| add(&mut all[it as usize], slope))
                }
                Op::Sum(a, b) => {
                    for part in [a as usize, b as usize] {
                        let share = values[part].over(values[at]);
                        add(
                            &mut all[part],
                            std::array::from_fn(|user| slope[user] * share.0[user].exp()),
                        );
                    }
                }
                Op::Choice(table, Ways(ref ways)) => {
                    let (hits, opens) = odds.sums(table, ways);
                    for (way, &(hit, open)) in (table..).zip(ways) {
                        let own = |user: usize| {
                            odds.ways[way][user] * (hit / hits[user] - open / opens[user])
                        };
                        add(
                            &mut gradient[way],
                            std::array::from_fn(|user| slope[user] * own(user)),
                        );
                    }
                }
            }
        }
    }
}
