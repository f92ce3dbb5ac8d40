//! Parses sequences with a program, counts what each decision did, and narrows the program to that.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::lookahead::Lookahead;
use super::machine::{LEAVE, Op, Place, Stacks};
use super::{Block, Item, Machine, Program, cost};

/// A program that needs more steps than this for a token is too ambiguous to be worth keeping.
const MAX_STEPS_A_TOKEN: usize = 40;

/// Remembering a place takes about as long as this many steps.
const STEPS_TO_REMEMBER: u64 = 12;

/// How often each outcome occurred: each arm of a choice, or each count of a loop.
pub(crate) type Tally = BTreeMap<u32, u32>;

/// The tally of each decision site.
pub(crate) type Usage = Vec<Tally>;

impl Machine {
    /// Tallies the first derivation of each sequence, or gives `None` if one has none.
    /// The steps taken are added to `work`.
    pub fn derive(&self, sequences: &[(&[u32], u32)], work: &mut u64) -> Option<Usage> {
        let mut parser = Parser::new(self);
        *work += 20 * self.ops.len() as u64;
        let mut usage = vec![Tally::new(); self.sites];
        for &(sequence, copies) in sequences {
            let stacks = parser.stacks.len();
            let parsed = parser.parse(sequence, work);
            *work +=
                STEPS_TO_REMEMBER * (parser.visited.len() + parser.stacks.len() - stacks) as u64;
            parsed?;
            parser.tally(copies, &mut usage);
        }
        Some(usage)
    }

    /// Splits the sequences into the runs of each rule. A rule that `is_part` counts as part of its
    /// caller. Each run lists the tokens and the calls that the rule itself made.
    pub fn runs(&self, sequences: &[&[u32]], is_part: &[bool]) -> Option<Vec<(usize, Block)>> {
        let mut parser = Parser::new(self);
        let mut runs = Vec::new();
        for sequence in sequences {
            parser.parse(sequence, &mut 0)?;
            parser.replay(is_part, &mut runs);
        }
        Some(runs)
    }
}

/// Depth-first, with one token of lookahead: most programs never make it go back.
struct Parser<'a> {
    machine: &'a Machine,
    lookahead: Lookahead<'a>,
    stacks: Stacks,
    /// The instructions that decided so far, with the options they took.
    trail: Vec<(u32, u32)>,
    retries: Vec<Retry>,
    visited: FxHashSet<(Place, usize)>,
}

impl Op {
    fn is_on_trail(&self) -> bool {
        matches!(self, Self::Fork { .. } | Self::Test { .. } | Self::Enter { .. })
    }
}

struct Retry {
    place: Place,
    option: usize,
    position: usize,
    trail: usize,
}

impl<'a> Parser<'a> {
    fn new(machine: &'a Machine) -> Self {
        Self {
            machine,
            lookahead: Lookahead::new(machine),
            stacks: Stacks::default(),
            trail: Vec::new(),
            retries: Vec::new(),
            visited: FxHashSet::default(),
        }
    }

    fn parse(&mut self, sequence: &[u32], work: &mut u64) -> Option<()> {
        self.trail.clear();
        self.retries.clear();
        self.visited.clear();
        let (mut place, mut position) = (self.machine.start(), 0);
        for _ in 0..MAX_STEPS_A_TOKEN * (sequence.len() + 25) {
            *work += 1;
            let next = sequence.get(position).copied();
            let option = match *self.machine.op(place) {
                Op::Token { token, .. } => {
                    position += 1;
                    (next == Some(token)).then_some(0)
                }
                Op::Return if place.stack == Stacks::EMPTY && next.is_none() => return Some(()),
                Op::Return if place.stack == Stacks::EMPTY => None,
                Op::Return | Op::Call { .. } | Op::Enter { .. } => Some(0),
                Op::Fork { .. } | Op::Test { .. } => self.decide(place, position, next),
            };
            let option = option.or_else(|| {
                let retry = self.retries.pop()?;
                (place, position) = (retry.place, retry.position);
                self.trail.truncate(retry.trail);
                Some(retry.option)
            })?;
            if self.machine.op(place).is_on_trail() {
                self.trail.push((place.op, option as u32));
            }
            place = self.machine.step(place, option, &mut self.stacks)?;
        }
        None
    }

    /// Takes the first option that fits the next token, and notes the others for later.
    fn decide(&mut self, place: Place, position: usize, next: Option<u32>) -> Option<usize> {
        let retries = self.retries.len();
        let trail = self.trail.len();
        let mut first = None;
        // Options come last first, so that the earlier of those noted is retried sooner.
        let offer = |option| {
            if let Some(option) = first.replace(option) {
                self.retries.push(Retry { place, option, position, trail });
            }
        };
        self.lookahead.options_in_reverse(place, &self.stacks, next, offer);
        if self.retries.len() > retries && !self.visited.insert((place, position)) {
            self.retries.truncate(retries);
            return None;
        }
        first
    }

    fn replay(&mut self, is_part: &[bool], runs: &mut Vec<(usize, Block)>) {
        // Each open run has the stack that its rule will return on.
        let mut open = vec![(Stacks::EMPTY, 0, Block::new())];
        let mut options = self.trail.iter().map(|&(_, option)| option as usize);
        let mut next = Some(self.machine.start());
        while let (Some(place), Some((.., items))) = (next, open.last_mut()) {
            let op = self.machine.op(place);
            let option = if op.is_on_trail() { options.next() } else { None };
            next = self.machine.step(place, option.unwrap_or(0), &mut self.stacks);
            match *op {
                Op::Token { token, .. } => items.push(Item::Token(token)),
                Op::Call { rule, .. } if !is_part[rule] => {
                    items.push(Item::Call(rule));
                    open.extend(next.map(|entry| (entry.stack, rule, Block::new())));
                }
                Op::Return => {
                    while let Some((_, rule, items)) = open.pop_if(|run| run.0 == place.stack) {
                        runs.push((rule, items));
                    }
                }
                _ => {}
            }
        }
    }

    fn tally(&self, copies: u32, usage: &mut Usage) {
        let mut open_loops = Vec::new();
        for &(op, option) in &self.trail {
            let (site, outcome) = match self.machine.ops[op as usize] {
                Op::Fork { site, .. } => (site, option),
                Op::Test { site, .. } if option as usize == LEAVE => {
                    (site, open_loops.pop().unwrap_or_default())
                }
                Op::Test { .. } => {
                    open_loops.last_mut().into_iter().for_each(|turns| *turns += 1);
                    continue;
                }
                _ => {
                    open_loops.push(0);
                    continue;
                }
            };
            *usage[site].entry(outcome).or_default() += copies;
        }
    }
}

impl Program {
    /// Drops the arms that were never taken and fits each loop's count to the turns it made.
    pub fn narrow(&mut self, usage: &Usage) {
        let mut tallies = usage.iter();
        for rule in &mut self.rules {
            narrow(&mut rule.body, &mut tallies);
        }
    }
}

fn narrow(block: &mut Block, tallies: &mut std::slice::Iter<Tally>) {
    for item in block.iter_mut().rev().filter(|item| !item.blocks().is_empty()) {
        let Some(tally) = tallies.next() else { return };
        item.blocks_mut().iter_mut().for_each(|inner| narrow(inner, tallies));
        match item {
            Item::Choice(arms) => {
                *arms = tally.keys().map(|&arm| std::mem::take(&mut arms[arm as usize])).collect();
            }
            Item::Loop(_, count) => *count = cost::best_count(tally),
            Item::Token(_) | Item::Call(_) => {}
        }
    }
}
