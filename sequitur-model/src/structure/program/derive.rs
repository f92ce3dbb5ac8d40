//! Parses sequences with a program, counts what each decision did, and narrows the program to that.

use rustc_hash::FxHashSet;

use super::lookahead::Lookahead;
use super::machine::{LEAVE, Op, Place, Stacks};
use super::{Block, Item, Machine, Program, Tally, Usage, cost};
use crate::structure::budget::Budget;

/// A program that needs more moves than this for a token is too ambiguous to be worth keeping.
const MAX_MOVES_A_TOKEN: usize = 40;

/// So is one that has to go back when it remembers this many places a token, and some to spare.
const MAX_PLACES_A_TOKEN: usize = 1;
const SPARE_PLACES: usize = 100_000;

/// Remembering a place takes about as long as this many steps.
const STEPS_TO_REMEMBER: usize = 24;

impl Machine {
    /// Tallies the first derivation of each sequence, or gives `None` if one has none.
    /// The flag says whether the next token ever left several options open.
    pub fn derive(
        &self,
        sequences: &[(&[u32], u32)],
        budget: &mut Budget,
    ) -> Option<(Usage, bool)> {
        let mut parser = Parser::new(self, budget);
        let mut usage = vec![Tally::new(); self.sites];
        let mut had_options = false;
        for &(sequence, copies) in sequences {
            parser.parse(sequence, budget)?;
            parser.tally(copies, &mut usage);
            had_options |= !parser.visited.is_empty();
        }
        Some((usage, had_options))
    }

    /// Whether every arm was taken, and every loop reached.
    pub fn is_all_used(&self, usage: &Usage) -> bool {
        self.ops.iter().all(|op| match *op {
            Op::Fork { site, ref arms } => usage[site].len() == arms.len(),
            Op::Test { site, .. } => !usage[site].is_empty(),
            _ => true,
        })
    }

    /// Splits the sequences into the runs of each rule. A rule that `is_part` counts as part of its
    /// caller. Each run lists the tokens and the calls that the rule itself made.
    pub fn runs(
        &self,
        sequences: &[&[u32]],
        is_part: &[bool],
        budget: &mut Budget,
    ) -> Option<Vec<(usize, Block)>> {
        let mut parser = Parser::new(self, budget);
        let mut runs = Vec::new();
        for sequence in sequences {
            parser.parse(sequence, budget)?;
            budget.spend(15 * sequence.len());
            parser.replay(is_part, &mut runs);
        }
        Some(runs)
    }
}

/// Depth-first, with one token of lookahead: most programs never make it go back.
struct Parser<'a> {
    machine: &'a Machine,
    lookahead: Lookahead,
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
    fn new(machine: &'a Machine, budget: &mut Budget) -> Self {
        budget.spend(40 * machine.ops.len());
        Self {
            machine,
            lookahead: Lookahead::new(machine),
            stacks: Stacks::default(),
            trail: Vec::new(),
            retries: Vec::new(),
            visited: FxHashSet::default(),
        }
    }

    /// Leaves the first derivation of a sequence in `trail`.
    fn parse(&mut self, sequence: &[u32], budget: &mut Budget) -> Option<()> {
        self.trail.clear();
        self.retries.clear();
        self.visited.clear();
        let (remembered, mut moves) = (self.remembered(), 0);
        let parsed = self.search(sequence, &mut moves);
        budget.spend(2 * moves + STEPS_TO_REMEMBER * (self.remembered() - remembered));
        parsed
    }

    fn remembered(&self) -> usize {
        self.visited.len() + self.stacks.len()
    }

    fn search(&mut self, sequence: &[u32], moves: &mut usize) -> Option<()> {
        let room = self.remembered() + MAX_PLACES_A_TOKEN * sequence.len() + SPARE_PLACES;
        let (mut place, mut position) = (self.machine.start(), 0);
        for _ in 0..MAX_MOVES_A_TOKEN * (sequence.len() + 25) {
            *moves += 1;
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
                let retry = self.retries.pop().filter(|_| self.remembered() < room)?;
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
        self.lookahead.options_in_reverse(self.machine, place, &self.stacks, next, offer);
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
