//! Finds an L-system by unification.
//!
//! The derivation tree is walked from left to right against the text, with every rule unknown at
//! first. A rule is written as it is needed: on the lowest level its symbols are read off the text,
//! and higher up they are guessed. All levels share the one rule, so a wrong guess soon meets a
//! mismatch, and the search backs up.

mod peel;

use std::ops::Range;

use super::LSystem;
use super::factors::{EMPTY, Factor, Factors};

/// The most generations that are looked for.
pub const MAX_DEPTH: usize = 40;

/// The most variables that are looked for.
pub const MAX_VARIABLES: usize = 8;

/// Comparing this many symbols of the text counts as one step.
const SYMBOLS_A_STEP: usize = 128;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Unknown,
    Constant,
    /// A variable whose rule may still grow.
    Open,
    Closed,
}

/// A symbol being expanded.
#[derive(Clone, Copy)]
struct Frame {
    symbol: usize,
    /// The generations left to grow.
    level: usize,
    /// How much of its rule is matched, and where in the text that began.
    matched: usize,
    start: usize,
    /// The frame that waits for this one, in [`Unifier::waiting`].
    parent: Option<usize>,
}

/// The systems that one search looks at.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Scope {
    pub variables: usize,
    pub max_size: usize,
    pub method: Method,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Method {
    /// Guesses the rules from the text at `start`, then unifies for the axiom and the depth.
    Peel { start: usize, likeness: Likeness },
    /// Unifies for everything at once. It is slower, but needs no likeness between generations.
    Unify { depth: usize },
}

/// How like the text peeling takes the generation before it to be.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    /// It has the same common pairs of symbols, and where several symbols can follow a variable, several
    /// can follow its rule. Few long stretches pass those tests, so few are left to try.
    Close,
    /// It has one stretch in common with the text.
    Loose,
}

pub(super) struct Unifier<'a> {
    text: &'a [u32],
    /// The axiom is kept as the rule of one extra symbol, the last.
    roles: Vec<Role>,
    bodies: Vec<Vec<u32>>,
    /// Each rule as a substring of the text, which it must be if the last generation used it.
    spelled: Vec<Factor>,
    factors: Factors<'a>,
    /// For each symbol and level, the stretch of the text that it first matched.
    stretches: Vec<[Range<usize>; MAX_DEPTH + 2]>,
    /// The entries of `stretches` in the order they were set, for backing up.
    trail: Vec<(usize, usize)>,
    waiting: Vec<Frame>,
    depth: usize,
    size: usize,
    /// How often each symbol is written so far, and how many are not.
    mentions: Vec<usize>,
    unmentioned: usize,
    /// Its `variables` count down as they are used.
    scope: Scope,
    steps_left: u64,
    pub best: Option<LSystem<u32>>,
}

impl<'a> Unifier<'a> {
    pub fn new(text: &'a [u32], alphabet: usize) -> Self {
        Self {
            text,
            roles: [vec![Role::Unknown; alphabet], vec![Role::Open]].concat(),
            bodies: vec![Vec::new(); alphabet + 1],
            stretches: vec![std::array::from_fn(|_| 0..0); alphabet + 1],
            spelled: vec![EMPTY; alphabet + 1],
            factors: Factors::new(text),
            trail: Vec::new(),
            waiting: Vec::new(),
            size: 0,
            mentions: vec![0; alphabet],
            unmentioned: alphabet,
            depth: 0,
            scope: Scope { variables: 0, max_size: 0, method: Method::Unify { depth: 0 } },
            steps_left: 0,
            best: None,
        }
    }

    /// Looks for the smallest system within `scope`, and returns how many of `steps` are left.
    /// If none are, the search was cut short.
    pub fn run(&mut self, scope: Scope, steps: u64) -> u64 {
        (self.scope, self.steps_left) = (scope, steps);
        match scope.method {
            Method::Peel { start, .. } => self.peel(EMPTY, peel::PATIENCE, start),
            Method::Unify { depth } => self.unify(depth),
        }
        self.steps_left
    }

    fn unify(&mut self, depth: usize) {
        self.depth = depth;
        let symbol = self.roles.len() - 1;
        self.explore(Frame { symbol, level: depth + 1, matched: 0, start: 0, parent: None }, 0);
    }

    /// The size so far, and one for each symbol of the text that has yet to be written in a rule.
    fn least_size(&self) -> usize {
        self.size + self.unmentioned
    }

    /// Tries every way on from here, and leaves the state as it was.
    fn explore(&mut self, frame: Frame, position: usize) {
        let (trail, waiting) = (self.trail.len(), self.waiting.len());
        if let Some((frame, position)) = self.match_known(frame, position) {
            match self.bodies[frame.symbol].get(frame.matched) {
                Some(&symbol) => self.guess_role(symbol as usize, frame, position),
                None => self.guess_rule(frame, position),
            }
        }
        for (symbol, level) in self.trail.drain(trail..) {
            self.stretches[symbol][level] = 0..0;
        }
        self.waiting.truncate(waiting);
    }

    /// Matches the text as far as the rules so far decide it, and returns where a guess is due.
    fn match_known(&mut self, mut frame: Frame, mut position: usize) -> Option<(Frame, usize)> {
        loop {
            self.steps_left = self.steps_left.checked_sub(1)?;
            let Some(&next) = self.bodies[frame.symbol].get(frame.matched) else {
                if self.roles[frame.symbol] == Role::Open {
                    return Some((frame, position));
                }
                let Some(parent) = frame.parent else {
                    self.keep_if_recursive();
                    return None;
                };
                self.stretches[frame.symbol][frame.level] = frame.start..position;
                self.trail.push((frame.symbol, frame.level));
                frame = self.waiting[parent];
                frame.matched += 1;
                continue;
            };
            let (symbol, level) = (next as usize, frame.level - 1);
            let known = self.stretches[symbol][level].clone();
            if level == 0 || self.roles[symbol] == Role::Constant {
                self.text.get(position).filter(|&&found| found == next)?;
                (position, frame.matched) = (position + 1, frame.matched + 1);
            } else if self.roles[symbol] == Role::Unknown {
                return Some((frame, position));
            } else if known.is_empty() {
                self.waiting.push(frame);
                let parent = Some(self.waiting.len() - 1);
                frame = Frame { symbol, level, matched: 0, start: position, parent };
            } else {
                let found = self.text.get(position..position + known.len())?;
                for pair in found
                    .chunks(SYMBOLS_A_STEP * 8)
                    .zip(self.text[known].chunks(SYMBOLS_A_STEP * 8))
                {
                    self.steps_left =
                        self.steps_left.saturating_sub((pair.0.len() / SYMBOLS_A_STEP) as u64);
                    (pair.0 == pair.1).then_some(())?;
                }
                (position, frame.matched) = (position + found.len(), frame.matched + 1);
            }
        }
    }

    fn guess_role(&mut self, symbol: usize, frame: Frame, position: usize) {
        if self.text.get(position) == Some(&(symbol as u32)) {
            self.roles[symbol] = Role::Constant;
            self.explore(frame, position);
        }
        if self.scope.variables > 0 && self.least_size() < self.scope.max_size {
            self.roles[symbol] = Role::Open;
            (self.scope.variables, self.size) = (self.scope.variables - 1, self.size + 1);
            self.explore(frame, position);
            (self.scope.variables, self.size) = (self.scope.variables + 1, self.size - 1);
        }
        self.roles[symbol] = Role::Unknown;
    }

    /// Ends an open rule here, or gives it one more symbol.
    fn guess_rule(&mut self, frame: Frame, position: usize) {
        let (owner, next) = (frame.symbol, self.text.get(position).copied());
        let may_end = match &self.bodies[owner][..] {
            [] => false,
            _ if frame.parent.is_none() => next.is_none(),
            [only] => *only as usize != owner,
            _ => true,
        };
        if may_end {
            self.roles[owner] = Role::Closed;
            self.explore(frame, position);
            self.roles[owner] = Role::Open;
        }
        let Some(next) = next else { return };
        let factor = self.spelled[owner];
        for index in 0.. {
            let extension = match frame.parent {
                Some(_) => self.factors.extension(factor, index),
                None => (index < self.mentions.len()).then_some((index as u32, factor)),
            };
            let Some((symbol, longer)) = extension else { break };
            self.steps_left = self.steps_left.saturating_sub(1);
            let may_match = symbol == next || frame.level > 1 && self.may_be_variable(symbol);
            if may_match && self.write(owner, symbol) {
                self.spelled[owner] = longer;
                self.explore(frame, position);
                self.unwrite(owner);
            }
        }
        self.spelled[owner] = factor;
    }

    /// Adds a symbol to a rule, if there is room.
    fn write(&mut self, owner: usize, symbol: u32) -> bool {
        let is_new = usize::from(self.mentions[symbol as usize] == 0);
        let fits = self.least_size() - is_new < self.scope.max_size;
        if fits {
            self.bodies[owner].push(symbol);
            self.mentions[symbol as usize] += 1;
            (self.size, self.unmentioned) = (self.size + 1, self.unmentioned - is_new);
        }
        fits
    }

    /// Takes a rule's last symbol back, if it has one.
    fn unwrite(&mut self, owner: usize) -> bool {
        let Some(symbol) = self.bodies[owner].pop() else { return false };
        self.mentions[symbol as usize] -= 1;
        self.unmentioned += usize::from(self.mentions[symbol as usize] == 0);
        self.size -= 1;
        true
    }

    fn may_be_variable(&self, symbol: u32) -> bool {
        match self.roles[symbol as usize] {
            Role::Constant => false,
            Role::Unknown => self.scope.variables > 0,
            Role::Open | Role::Closed => true,
        }
    }

    /// Keeps the system if some variable was seen to grow from itself. Without that it would only
    /// be a list of abbreviations.
    fn keep_if_recursive(&mut self) {
        let alphabet = self.roles.len() - 1;
        let variables = (0..alphabet).filter(|&symbol| self.roles[symbol] == Role::Closed);
        let is_recursive = |variable: usize| {
            let mut lengths = self.stretches[variable].iter().map(Range::len).filter(|&it| it > 0);
            let grows = lengths.next() < lengths.next_back();
            let mut reached = self.bodies[variable].clone();
            for _ in 0..MAX_VARIABLES {
                reached
                    .extend(reached.clone().into_iter().flat_map(|it| &self.bodies[it as usize]));
                reached.sort_unstable();
                reached.dedup();
            }
            grows && reached.contains(&(variable as u32))
        };
        if self.size <= self.scope.max_size && variables.clone().any(is_recursive) {
            let rules =
                variables.map(|symbol| (symbol as u32, self.bodies[symbol].clone())).collect();
            self.best =
                Some(LSystem { axiom: self.bodies[alphabet].clone(), rules, depth: self.depth });
            self.scope.max_size = self.size - 1;
        }
    }
}
