//! A program compiled to a pushdown machine. Parsing, following and sampling all step through it.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Count, Item, Program};

/// How often each outcome occurred: each arm of a choice, or each count of a loop.
pub(crate) type Tally = BTreeMap<u32, u32>;

/// The tally of each decision site.
pub(crate) type Usage = Vec<Tally>;

/// An instruction. Those that decide carry a `site`, numbered in the order of compilation: rule by
/// rule, a block from its end, an item before those inside it.
#[derive(Clone, Debug)]
pub(super) enum Op {
    Token {
        token: u32,
        next: u32,
    },
    Call {
        rule: usize,
        next: u32,
    },
    Return,
    Fork {
        site: usize,
        arms: Box<[u32]>,
    },
    /// Pushes the turn counter of the loop whose test is `next`.
    Enter {
        next: u32,
    },
    /// The counter stops at `memory`, past which all counts behave alike.
    Test {
        site: usize,
        count: Count,
        memory: u32,
        body: u32,
        next: u32,
    },
}

impl Op {
    /// How many ways on it has.
    pub fn options(&self) -> usize {
        match self {
            Self::Fork { arms, .. } => arms.len(),
            Self::Test { .. } => 2,
            _ => 1,
        }
    }
}

/// The options at a loop's test.
pub(super) const AGAIN: usize = 0;
pub(super) const LEAVE: usize = 1;

/// A point in an execution: an instruction, and a stack of return addresses and turn counters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Place {
    pub op: u32,
    pub stack: u32,
}

/// Numbers each distinct stack, so that places are small and compare at once.
#[derive(Clone, Debug, Default)]
pub(super) struct Stacks {
    frames: Vec<(u32, u32)>,
    numbers: FxHashMap<(u32, u32), u32>,
}

impl Stacks {
    pub const EMPTY: u32 = u32::MAX;

    fn push(&mut self, rest: u32, top: u32) -> u32 {
        *self.numbers.entry((rest, top)).or_insert_with(|| {
            self.frames.push((rest, top));
            self.frames.len() as u32 - 1
        })
    }

    pub fn len(&self) -> usize {
        self.frames.len()
    }

    /// The turns made so far, at a loop's test.
    pub fn turns(&self, test: Place) -> u32 {
        self.pop(test.stack).map_or(0, |(_, turns)| turns)
    }

    /// The rest of a stack and its top.
    fn pop(&self, stack: u32) -> Option<(u32, u32)> {
        self.frames.get(stack as usize).copied()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Machine {
    /// The first instructions are the rules' returns.
    pub(super) ops: Vec<Op>,
    pub(super) sites: usize,
    pub(super) entries: Vec<u32>,
}

impl Machine {
    pub fn new(program: &Program) -> Self {
        let returns = vec![Op::Return; program.rules.len()];
        let mut machine = Self { ops: returns, sites: 0, entries: Vec::new() };
        for (number, rule) in (0..).zip(&program.rules) {
            let entry = machine.compile(&rule.body, number);
            machine.entries.push(entry);
        }
        machine
    }

    /// The same, with turn counters that never stop.
    pub(super) fn counting_all_turns(&self) -> Self {
        let mut machine = self.clone();
        for op in &mut machine.ops {
            if let Op::Test { memory, .. } = op {
                *memory = u32::MAX;
            }
        }
        machine
    }

    fn compile(&mut self, block: &[Item], mut next: u32) -> u32 {
        for item in block.iter().rev() {
            let site = self.sites;
            let op = match *item {
                Item::Token(token) => Op::Token { token, next },
                Item::Call(rule) => Op::Call { rule, next },
                Item::Choice(ref arms) => {
                    self.sites += 1;
                    Op::Fork {
                        site,
                        arms: arms.iter().map(|arm| self.compile(arm, next)).collect(),
                    }
                }
                Item::Loop(ref body, count) => {
                    self.sites += 1;
                    let test = self.add(Op::Return);
                    let body = self.compile(body, test);
                    let memory = count.least();
                    self.ops[test as usize] = Op::Test { site, count, memory, body, next };
                    Op::Enter { next: test }
                }
            };
            next = self.add(op);
        }
        next
    }

    fn add(&mut self, op: Op) -> u32 {
        self.ops.push(op);
        self.ops.len() as u32 - 1
    }

    pub(super) fn start(&self) -> Place {
        Place { op: self.entries[0], stack: Stacks::EMPTY }
    }

    pub(super) fn op(&self, place: Place) -> &Op {
        &self.ops[place.op as usize]
    }

    /// The place after taking `option` at `place`, or `None` at the end of the program.
    #[inline]
    pub(super) fn step(&self, place: Place, option: usize, stacks: &mut Stacks) -> Option<Place> {
        let stack = place.stack;
        let (op, stack) = match *self.op(place) {
            Op::Token { next, .. } => (next, stack),
            // A call in last place is a jump, so a walk through a network needs no stack.
            Op::Call { rule, next } if (next as usize) < self.entries.len() => {
                (self.entries[rule], stack)
            }
            Op::Call { rule, next } => (self.entries[rule], stacks.push(stack, next)),
            Op::Return => stacks.pop(stack).map(|(rest, address)| (address, rest))?,
            Op::Fork { ref arms, .. } => (arms[option], stack),
            Op::Enter { next } => (next, stacks.push(stack, 0)),
            Op::Test { memory, body, next, .. } => match stacks.pop(stack)? {
                (rest, _) if option == LEAVE => (next, rest),
                (rest, turns) if turns < memory => (body, stacks.push(rest, turns + 1)),
                _ => (body, stack),
            },
        };
        Some(Place { op, stack })
    }
}
