//! A structure's rules as a plain tree, with what each decision did.

use std::collections::BTreeMap;
use std::slice;

use indexmap::IndexSet;
use serde::Serialize;

use super::process::Process;
use super::program::{Count, Item, Tally};

/// One step of a rule.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    /// A token.
    Token(String),
    /// A run of characters, each a token. Only [`Outline::join_characters`] makes these.
    Text(String),
    /// Runs the rule of this number, and comes back.
    Call(usize),
    /// Carries on in the rule of this number: an edge of the network that did not fold away.
    Goto(usize),
    /// Takes one of these arms.
    Choice(Vec<Arm>),
    /// Runs all of these side by side, each in its own order.
    Interleave(Vec<Vec<Part>>),
    /// Repeats its body.
    Loop {
        /// One turn.
        body: Vec<Part>,
        /// How many turns are allowed.
        count: Count,
        /// How often each number of turns was seen.
        turns: BTreeMap<u32, u32>,
    },
}

impl Part {
    pub(super) fn are_tokens(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Token(_), Self::Token(_)))
    }
}

/// One alternative of a choice.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Arm {
    /// What it produces. An empty arm makes the choice optional.
    pub body: Vec<Part>,
    /// How often it was taken.
    pub uses: u32,
}

/// The rules of a [`Structure`](super::Structure). It displays as a grammar with alternatives.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Outline {
    pub(super) rules: Vec<Vec<Part>>,
    /// Which rules are reached by [`Part::Goto`].
    #[serde(skip)]
    pub(super) states: Vec<bool>,
    #[serde(skip)]
    phrases: Vec<bool>,
}

impl Outline {
    /// `leaves` has the part that stands for each token.
    pub(super) fn new(process: &Process, leaves: Vec<Part>) -> Self {
        let mut outline =
            Self { rules: vec![Vec::new()], states: vec![false], phrases: vec![false] };
        outline.rules[0] = outline.add(process, leaves);
        outline
    }

    /// Adds the rules of a process, other than its start, which it returns.
    fn add(&mut self, process: &Process, mut leaves: Vec<Part>) -> Vec<Part> {
        match process {
            Process::Program(fit, _) => {
                let (states, offset) = (fit.program.states(), self.rules.len() - 1);
                let mut annotator =
                    Annotator { leaves, offset, states: &states, tallies: fit.usage.iter() };
                let start = annotator.block(&fit.program.rules[0].body);
                self.rules
                    .extend(fit.program.rules[1..].iter().map(|it| annotator.block(&it.body)));
                self.states.extend(&states[1..]);
                self.phrases.extend(&fit.program.phrases()[1..]);
                start
            }
            Process::Interleaving(it) => {
                let mut tokens = it.lanes.tokens();
                tokens.sort_by_key(|&token| &leaves[token as usize]);
                let by_name: IndexSet<_> =
                    tokens.iter().filter_map(|&token| it.lanes.of(token)).collect();
                let lanes = by_name.into_iter().map(|lane| {
                    let first = self.states.len();
                    let body = self.add(&it.inner[lane], leaves.clone());
                    // A state never comes back, so its lane needs a procedure to end.
                    if self.states[first..].contains(&true) {
                        vec![self.procedure(body)]
                    } else {
                        body
                    }
                });
                let (part, token) = (Part::Interleave(lanes.collect()), it.lanes.stand_in());
                let is_shared = it.outer.count(|item| *item == Item::Token(token)) > 1;
                leaves[token as usize] = if is_shared { self.procedure(vec![part]) } else { part };
                self.add(&it.outer, leaves)
            }
        }
    }

    fn procedure(&mut self, body: Vec<Part>) -> Part {
        self.rules.push(body);
        self.states.push(false);
        self.phrases.push(false);
        Part::Call(self.rules.len() - 1)
    }

    /// Rule 0 is the start.
    #[must_use]
    pub fn rules(&self) -> &[Vec<Part>] {
        &self.rules
    }

    /// Runs adjacent tokens together, so that characters read as words. A rule that is only a fixed
    /// phrase is spelled out where it is used, since it may well begin or end within a word.
    #[must_use]
    pub fn join_characters(self) -> Self {
        let kept: Vec<_> = (0..self.rules.len()).filter(|&rule| !self.phrases[rule]).collect();
        Self {
            rules: kept.iter().map(|&rule| self.join(&self.rules[rule], &kept)).collect(),
            states: kept.iter().map(|&rule| self.states[rule]).collect(),
            phrases: vec![false; kept.len()],
        }
    }

    fn join(&self, parts: &[Part], kept: &[usize]) -> Vec<Part> {
        let renumbered = |rule| kept.partition_point(|&other| other < rule);
        let mut joined = Vec::new();
        let mut pending: Vec<_> = parts.iter().rev().collect();
        while let Some(part) = pending.pop() {
            let part = match *part {
                Part::Call(rule) | Part::Goto(rule) if self.phrases[rule] => {
                    pending.extend(self.rules[rule].iter().rev());
                    continue;
                }
                Part::Token(ref more) | Part::Text(ref more) => {
                    match joined.pop_if(|last| matches!(last, Part::Token(_) | Part::Text(_))) {
                        Some(Part::Token(text) | Part::Text(text)) => Part::Text(text + more),
                        _ => part.clone(),
                    }
                }
                Part::Call(rule) => Part::Call(renumbered(rule)),
                Part::Goto(rule) => Part::Goto(renumbered(rule)),
                Part::Choice(ref arms) => {
                    let join = |arm: &Arm| Arm { body: self.join(&arm.body, kept), uses: arm.uses };
                    Part::Choice(arms.iter().map(join).collect())
                }
                Part::Interleave(ref lanes) => {
                    Part::Interleave(lanes.iter().map(|lane| self.join(lane, kept)).collect())
                }
                Part::Loop { ref body, count, ref turns } => {
                    Part::Loop { body: self.join(body, kept), count, turns: turns.clone() }
                }
            };
            joined.push(part);
        }
        joined
    }
}

struct Annotator<'a> {
    leaves: Vec<Part>,
    /// What is added to the number of each rule.
    offset: usize,
    states: &'a [bool],
    tallies: slice::Iter<'a, Tally>,
}

impl Annotator<'_> {
    fn block(&mut self, block: &[Item]) -> Vec<Part> {
        // Decision sites are numbered from the end of a block.
        let mut parts: Vec<_> = block.iter().rev().map(|item| self.item(item)).collect();
        parts.reverse();
        parts
    }

    fn item(&mut self, item: &Item) -> Part {
        match *item {
            Item::Token(token) => self.leaves[token as usize].clone(),
            Item::Call(rule) if self.states[rule] => Part::Goto(self.offset + rule),
            Item::Call(rule) => Part::Call(self.offset + rule),
            Item::Choice(ref arms) => {
                let tally = self.tallies.next().cloned().unwrap_or_default();
                let uses = (0..).map(|arm| tally.get(&arm).copied().unwrap_or(0));
                let mut arms: Vec<_> = arms
                    .iter()
                    .zip(uses)
                    .map(|(arm, uses)| Arm { body: self.block(arm), uses })
                    .collect();
                arms.sort_by_key(|arm| (arm.body.is_empty(), std::cmp::Reverse(arm.uses)));
                Part::Choice(arms)
            }
            Item::Loop(ref body, count) => {
                let turns = self.tallies.next().cloned().unwrap_or_default();
                Part::Loop { body: self.block(body), count, turns }
            }
        }
    }
}
