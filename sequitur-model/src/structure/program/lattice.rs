//! Every derivation of the sequences, for a program that can produce one in several ways.
//!
//! In `a+ a+` no sequence shows where one loop ended. Charging for one derivation would make the
//! program pay for a choice that says nothing, and a vaguer program would win. So a derivation is
//! drawn at random, and the bits of that draw are refunded ("bits back"). On average this is at
//! most a little over −log₂ of the probability summed over all derivations.

use std::ops::Range;

use indexmap::IndexSet;
use ppl_infer::prelude::Random;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::lookahead::Lookahead;
use super::machine::{LEAVE, Op, Place, Stacks};
use super::{Machine, Tally, Usage};
use crate::structure::budget::Budget;

/// A program that needs more decisions than this for a token, or in all, is too ambiguous to be summed over.
const MAX_NODES_A_TOKEN: usize = 40;
const MAX_NODES: usize = 1 << 20;

/// The rounds of drawing in which the odds settle.
const ROUNDS: usize = 8;

const STEPS_TO_BUILD_A_NODE: usize = 40;

/// A decision that is due at a position of the sequence. `None` is past the end of both.
type State = Option<(Place, usize)>;

/// A decision site with what it did: an arm, or a loop's count. `None` is one more turn.
type Outcome = Option<(usize, u32)>;

#[derive(Clone, Copy)]
struct Edge {
    outcome: usize,
    to: usize,
}

/// The decisions that lie on some derivation, each after all those that it leads to.
pub(crate) struct Lattice {
    sites: usize,
    outcomes: IndexSet<Outcome, FxBuildHasher>,
    /// Each node's stretch of `edges`. Node 0 is the end of every derivation.
    nodes: Vec<Range<usize>>,
    edges: Vec<Edge>,
    /// The first node of each sequence, with its number of copies.
    starts: Vec<(usize, u32)>,
}

impl Lattice {
    /// Gives `None` if a sequence has no derivation, or far too many.
    pub fn new(
        machine: &Machine,
        sequences: &[(&[u32], u32)],
        budget: &mut Budget,
    ) -> Option<Self> {
        let machine = &machine.counting_all_turns();
        let lookahead = Lookahead::new(machine);
        let mut explorer = Explorer { machine, lookahead, stacks: Stacks::default() };
        let mut lattice = Self {
            sites: machine.sites,
            outcomes: IndexSet::default(),
            nodes: vec![Range::default()],
            edges: Vec::new(),
            starts: Vec::new(),
        };
        for &(sequence, copies) in sequences {
            let start = lattice.add(sequence, &mut explorer, budget)?;
            lattice.starts.push((start, copies));
        }
        Some(lattice)
    }

    /// Adds the derivations of a sequence, depth first, and returns their first node.
    fn add(
        &mut self,
        sequence: &[u32],
        explorer: &mut Explorer,
        budget: &mut Budget,
    ) -> Option<usize> {
        let start = explorer.next_decision(explorer.machine.start(), 0, sequence)?;
        // A dead end has no node.
        let mut nodes = FxHashMap::from_iter([(None, Some(0))]);
        // A state comes up twice: to list its ways on, and again once those are explored.
        let (mut pending, mut ways) = (vec![(start, None)], Vec::new());
        let mut room = MAX_NODES.saturating_sub(self.nodes.len());
        room = room.min(MAX_NODES_A_TOKEN * (sequence.len() + 10));
        while let Some((state, first_way)) = pending.pop() {
            if let Some(first_way) = first_way {
                let first_edge = self.edges.len();
                self.edges.extend(ways.drain(first_way..).filter_map(|(outcome, next)| {
                    Some(Edge { to: nodes[&next]?, outcome: self.outcomes.insert_full(outcome).0 })
                }));
                let edges = first_edge..self.edges.len();
                nodes.insert(state, (!edges.is_empty()).then_some(self.nodes.len()));
                self.nodes.extend((!edges.is_empty()).then_some(edges));
            } else if let Some((place, position)) = state.filter(|_| !nodes.contains_key(&state)) {
                budget.spend(STEPS_TO_BUILD_A_NODE);
                room = room.checked_sub(1).filter(|_| !budget.is_spent())?;
                let first_way = ways.len();
                explorer.list_ways(place, position, sequence, &mut ways);
                pending.push((state, Some(first_way)));
                pending.extend(ways[first_way..].iter().map(|&(_, next)| (next, None)));
            }
        }
        nodes[&start]
    }

    pub fn is_ambiguous(&self) -> bool {
        self.nodes.iter().any(|edges| edges.len() > 1)
    }

    /// Draws a derivation of each sequence, [`ROUNDS`] times over, each time by the odds that the
    /// last round showed (stochastic EM). Returns the last round's tallies and the bits of its draws.
    pub fn draw(&self, budget: &mut Budget) -> (Usage, f64) {
        let mut random = Random::new(0);
        let (mut usage, mut drawn_bits) = (vec![Tally::new(); self.sites], 0.0);
        for _ in 0..ROUNDS {
            let weights = self.log_weights(&usage);
            let onward = self.sum_onward(&weights);
            let mut counts = vec![0; self.outcomes.len()];
            drawn_bits = 0.0;
            for &(start, copies) in &self.starts {
                for _ in 0..copies {
                    let mut node = start;
                    drawn_bits += onward[start];
                    while let Some((last, others)) = self.edges_of(node).split_last() {
                        let mut left = if others.is_empty() { 0.0 } else { random.uniform() };
                        let edge = others.iter().find(|edge| {
                            left -= (weights[edge.outcome] + onward[edge.to] - onward[node]).exp2();
                            left < 0.0
                        });
                        let edge = edge.unwrap_or(last);
                        drawn_bits -= weights[edge.outcome];
                        counts[edge.outcome] += 1;
                        node = edge.to;
                    }
                }
            }
            budget.spend(4 * self.edges.len() + 2 * counts.iter().sum::<u32>() as usize);
            usage = vec![Tally::new(); self.sites];
            for (&outcome, count) in self.outcomes.iter().zip(counts).filter(|it| it.1 > 0) {
                if let Some((site, what)) = outcome {
                    usage[site].insert(what, count);
                }
            }
        }
        (usage, drawn_bits)
    }

    fn edges_of(&self, node: usize) -> &[Edge] {
        &self.edges[self.nodes[node].clone()]
    }

    /// log₂ of each outcome's odds. A draw does not vouch for itself, so lone outcomes die out.
    fn log_weights(&self, usage: &Usage) -> Vec<f64> {
        const UNSEEN: f64 = 0.1;
        let totals: Vec<u32> = usage.iter().map(|tally| tally.values().sum()).collect();
        let weight = |(site, what): (usize, u32)| {
            let others = usage[site].get(&what).map_or(0, |count| count - 1);
            ((f64::from(others) + UNSEEN) / (f64::from(totals[site]) + 2.0 * UNSEEN)).log2()
        };
        self.outcomes.iter().map(|outcome| outcome.map_or(0.0, weight)).collect()
    }

    /// For each node, log₂ of the summed odds of all ways from there to the end.
    fn sum_onward(&self, weights: &[f64]) -> Vec<f64> {
        let add =
            |left: f64, right: f64| left.max(right) + (1.0 + (-(left - right).abs()).exp2()).log2();
        let mut onward = vec![0.0; self.nodes.len()];
        for node in 0..onward.len() {
            let ways = self.edges_of(node).iter().map(|it| weights[it.outcome] + onward[it.to]);
            onward[node] = ways.reduce(add).unwrap_or(0.0);
        }
        onward
    }
}

struct Explorer<'a> {
    machine: &'a Machine,
    lookahead: Lookahead,
    stacks: Stacks,
}

impl Explorer<'_> {
    /// Lists each option of a decision that fits the sequence up to the next decision.
    fn list_ways(
        &mut self,
        place: Place,
        position: usize,
        sequence: &[u32],
        ways: &mut Vec<(Outcome, State)>,
    ) {
        let (mut options, next) = (Vec::new(), sequence.get(position).copied());
        self.lookahead.options_in_reverse(self.machine, place, &self.stacks, next, |option| {
            options.push(option);
        });
        ways.extend(options.into_iter().filter_map(|option| {
            let outcome = match *self.machine.op(place) {
                Op::Fork { site, .. } => Some((site, option as u32)),
                Op::Test { site, .. } if option == LEAVE => Some((site, self.stacks.turns(place))),
                _ => None,
            };
            let after = self.machine.step(place, option, &mut self.stacks)?;
            Some((outcome, self.next_decision(after, position, sequence)?))
        }));
    }

    /// Runs on to a decision or the end, unless the sequence departs first.
    fn next_decision(
        &mut self,
        mut place: Place,
        mut position: usize,
        sequence: &[u32],
    ) -> Option<State> {
        loop {
            match *self.machine.op(place) {
                Op::Fork { .. } | Op::Test { .. } => return Some(Some((place, position))),
                Op::Token { token, .. } if sequence.get(position) != Some(&token) => return None,
                Op::Token { .. } => position += 1,
                _ => {}
            }
            let Some(next) = self.machine.step(place, 0, &mut self.stacks) else {
                return (position == sequence.len()).then_some(None);
            };
            place = next;
        }
    }
}
