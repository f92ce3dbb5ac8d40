//! The local rewrites of a network: phrases, branches, equivalent symbols, loops and clones.

use std::ops::Range;

use super::census::Census;
use super::{Meaning, Network, Node, Tariff};
use crate::Sequitur;
use crate::structure::program::{Block, Count, Item, Tally, choice_bits, count_bits, walk};

/// Only this many of a node's most frequent neighbours are tried for joining with it.
const NEIGHBOURS: usize = 8;

/// Only this many of SEQUITUR's phrases, those that cover the most, are tried in one round.
const PHRASES: usize = 32;

/// The bits that mark a label as a choice or a loop, roughly as a program would pay.
const CONSTRUCT_BITS: f64 = 4.0;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rewrite {
    /// The two ends of this edge, wherever it is taken.
    Pair(usize),
    /// A longer phrase of the vocabulary.
    Phrase(Vec<Node>),
    /// `a b?`
    OptionalAfter(Node, Node),
    /// `a? b`
    OptionalBefore(Node, Node),
    /// `a | b`, which for two clones of one node undoes the cloning.
    Either(Node, Node),
    /// `a (… | …)`, with an arm for each stretch that leads from `a` to `b`.
    Branch(Node, Node),
    /// `a+`
    Run(Node),
    /// `a` exactly so many times.
    Times(Node, usize),
    /// A copy of this edge's target, reached by this edge alone.
    CloneTarget(usize),
    /// A copy of this edge's source, left by this edge alone.
    CloneSource(usize),
}

impl Rewrite {
    /// The nodes that it involves.
    pub fn nodes(&self, census: &Census) -> Vec<Node> {
        match *self {
            Self::Pair(edge) | Self::CloneTarget(edge) | Self::CloneSource(edge) => {
                vec![census.edges[edge].from, census.edges[edge].to]
            }
            Self::Phrase(ref phrase) => phrase.clone(),
            Self::OptionalAfter(first, second)
            | Self::OptionalBefore(first, second)
            | Self::Branch(first, second)
            | Self::Either(first, second) => vec![first, second],
            Self::Run(node) | Self::Times(node, _) => vec![node],
        }
    }
}

/// A rewrite worked out on the text.
#[derive(Default)]
pub(super) struct Plan {
    pub stretches: Vec<Range<usize>>,
    /// The new node's label. A bare call keeps an existing one.
    pub label: Block,
    /// The bits of the decisions that move from the network into the label.
    hidden_bits: f64,
}

impl Network {
    pub(super) fn rewrites(&self, census: &Census) -> Vec<Rewrite> {
        let mut rewrites = Vec::new();
        for (number, edge) in census.edges.iter().enumerate() {
            let is_inner = [edge.from, edge.to].map(|node| !self.is_boundary(node));
            if is_inner[0] && is_inner[1] {
                rewrites.push(Rewrite::Pair(number));
            }
            if is_inner[1] && census.sources(edge.to).len() > 1 {
                rewrites.push(Rewrite::CloneTarget(number));
            }
            if is_inner[0] && census.edges_from(edge.from).len() > 1 {
                rewrites.push(Rewrite::CloneSource(number));
            }
            if edge.from == edge.to {
                let runs = self.runs(census, edge.from);
                let commonest = lengths(&runs).into_iter().filter(|&(length, _)| length > 1);
                let commonest =
                    commonest.max_by_key(|&(_, runs)| runs).map_or(2, |(length, _)| length);
                rewrites.extend([
                    Rewrite::Run(edge.from),
                    Rewrite::Times(edge.from, commonest as usize),
                ]);
            }
        }
        let mut last_clone = vec![None; self.labels.rules.len()];
        for node in census.nodes() {
            let is_other = |&other: &Node| other != node && !self.is_boundary(other);
            let targets = census.edges_from(node).iter().map(|edge| edge.to);
            let after: Vec<_> = targets.filter(is_other).take(NEIGHBOURS).collect();
            let sources = census.sources(node).iter().copied();
            let before: Vec<_> = sources.filter(is_other).take(NEIGHBOURS).collect();
            for siblings in [&after, &before] {
                for (index, &first) in siblings.iter().enumerate() {
                    rewrites.extend(siblings[..index].iter().map(|&second| either(first, second)));
                }
            }
            if self.is_boundary(node) {
                continue;
            }
            if census.edges_from(node).len() > 1 {
                rewrites.extend(after.iter().map(|&next| Rewrite::OptionalAfter(node, next)));
            }
            if census.sources(node).len() > 1 {
                rewrites.extend(before.iter().map(|&last| Rewrite::OptionalBefore(last, node)));
            }
            rewrites.extend(self.closer(census, node).map(|closer| Rewrite::Branch(node, closer)));
            let Meaning { rule, home } = self.nodes[node];
            let twin = last_clone[rule].replace(node).filter(|&twin| self.nodes[twin].home == home);
            rewrites.extend(twin.map(|twin| either(twin, node)));
        }
        rewrites.sort_unstable();
        rewrites.dedup();
        rewrites
    }

    /// The phrases that SEQUITUR finds in the text as it now stands.
    pub(super) fn vocabulary(&self) -> Vec<Rewrite> {
        let sequences = self.text.split(|&node| self.is_boundary(node));
        let grammar =
            Sequitur::new().with_sequences(sequences.map(|it| it.iter().copied())).grammar();
        let mut rules: Vec<_> =
            (1..grammar.rule_count()).filter(|&it| grammar.length(it) > 2).collect();
        rules.sort_by_key(|&rule| {
            std::cmp::Reverse(grammar.length(rule) * (grammar.occurrences(rule) - 1))
        });
        let phrase = |rule| Rewrite::Phrase(grammar.expand(rule).copied().collect());
        rules.into_iter().take(PHRASES).map(phrase).collect()
    }

    /// The longest stretches that hold nothing but `node`.
    fn runs(&self, census: &Census, node: Node) -> Vec<Range<usize>> {
        debug_assert!(!self.is_boundary(node));
        let runs = census.positions(node).chunk_by(|left, right| left + 1 == *right);
        runs.map(|run| run[0]..run[0] + run.len()).collect()
    }

    /// Works out a rewrite, reusing the memory of an earlier plan.
    pub(super) fn plan(&self, census: &Census, rewrite: &Rewrite, plan: &mut Plan) {
        let (text, stretches) = (&self.text, &mut plan.stretches);
        stretches.clear();
        let single = |position: usize| position..position + 1;
        let optional = |node| Item::optional(vec![self.call(node)]);
        (plan.label, plan.hidden_bits) = match *rewrite {
            Rewrite::Pair(edge) => {
                let edge = &census.edges[edge];
                stretches.extend(census.positions_of_edge(edge).iter().map(|&at| at..at + 2));
                stretches.dedup_by(|later, earlier| later.start < earlier.end);
                (vec![self.call(edge.from), self.call(edge.to)], 0.0)
            }
            Rewrite::Phrase(ref phrase) => {
                for &start in census.positions(phrase[0]) {
                    let is_free = stretches.last().is_none_or(|last| last.end <= start);
                    if is_free && text[start..].starts_with(phrase) {
                        stretches.push(start..start + phrase.len());
                    }
                }
                (phrase.iter().map(|&node| self.call(node)).collect(), 0.0)
            }
            Rewrite::OptionalAfter(node, next) => {
                let stretch = |&at: &usize| at..at + 1 + usize::from(text[at + 1] == next);
                stretches.extend(census.positions(node).iter().map(stretch));
                (vec![self.call(node), optional(next)], length_bits(stretches))
            }
            Rewrite::OptionalBefore(last, node) => {
                let stretch = |&at: &usize| at - usize::from(text[at - 1] == last)..at + 1;
                stretches.extend(census.positions(node).iter().map(stretch));
                (vec![optional(last), self.call(node)], length_bits(stretches))
            }
            Rewrite::Either(first, second) => {
                let positions = [first, second].map(|node| census.positions(node));
                stretches.extend(positions.into_iter().flatten().copied().map(single));
                stretches.sort_by_key(|stretch| stretch.start);
                let mut arms = vec![vec![self.call(first)], vec![self.call(second)]];
                arms.sort();
                if arms[0] == arms[1] {
                    (arms.remove(0), 0.0)
                } else {
                    (vec![Item::Choice(arms)], choice_bits(positions.map(|it| it.len() as u32)))
                }
            }
            Rewrite::Branch(opener, closer) => self.branch(census, [opener, closer], stretches),
            Rewrite::Run(node) => {
                *stretches = self.runs(census, node);
                let (count, bits) = count_bits(&lengths(stretches));
                (vec![Item::Loop(vec![self.call(node)], count)], bits)
            }
            Rewrite::Times(node, times) => {
                for run in self.runs(census, node) {
                    let starts = run.clone().step_by(times).take(run.len() / times);
                    stretches.extend(starts.map(|start| start..start + times));
                }
                let (_, bits) = count_bits(&lengths(stretches));
                (vec![Item::Loop(vec![self.call(node)], Count::Exactly(times as u32))], bits)
            }
            Rewrite::CloneTarget(edge) => {
                let edge = &census.edges[edge];
                stretches.extend(census.positions_of_edge(edge).iter().map(|&at| single(at + 1)));
                (vec![self.call(edge.to)], 0.0)
            }
            Rewrite::CloneSource(edge) => {
                let edge = &census.edges[edge];
                stretches.extend(census.positions_of_edge(edge).iter().copied().map(single));
                (vec![self.call(edge.from)], 0.0)
            }
        };
    }

    /// The bits that a plan adds to the labels.
    pub(super) fn label_price(&self, plan: &Plan, prices: Tariff) -> f64 {
        let mut bits = plan.hidden_bits;
        if self.existing_rule(&plan.label).is_none() {
            // A label's first use is where it is spelled out, so that use needs no name.
            bits -= prices.node;
            walk(&plan.label, &mut |item| {
                bits += if item.blocks().is_empty() { prices.node } else { CONSTRUCT_BITS };
            });
        }
        bits
    }

    /// Makes a plan's node, and leaves it to the caller to put that in the text.
    pub(super) fn node_for(&mut self, plan: &Plan, prices: Tariff) -> Node {
        self.label_bits += self.label_price(plan, prices);
        let rule = self.rule_for(&plan.label);
        let home = self.nodes[self.text[plan.stretches[0].start]].home;
        self.add_node(Meaning { rule, home })
    }
}

fn either(first: Node, second: Node) -> Rewrite {
    Rewrite::Either(first.min(second), first.max(second))
}

fn lengths(stretches: &[Range<usize>]) -> Tally {
    let mut tally = Tally::new();
    stretches.iter().for_each(|stretch| *tally.entry(stretch.len() as u32).or_default() += 1);
    tally
}

/// The bits that say which of the stretches have their optional part.
fn length_bits(stretches: &[Range<usize>]) -> f64 {
    let long = stretches.iter().filter(|stretch| stretch.len() > 1).count();
    choice_bits([long as u32, (stretches.len() - long) as u32])
}
