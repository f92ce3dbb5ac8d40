//! Random structured programs, their traces, and a trial of the learner on them.
//!
//! What is valid is decided by the `regex` crate, so the learner's own parser is not its judge.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use regex::Regex;
use sequitur_model::structure::Structure;

const TRAINING_TRACES: usize = 60;
const TEST_TRACES: usize = 200;

/// A kind of program. Each number is the probability of that feature at a place that allows it.
#[derive(Clone, Copy)]
pub struct Family {
    pub name: &'static str,
    /// A token is one that another place already uses.
    pub shared: f64,
    /// A branch has an empty arm, or a loop may run zero times.
    pub optional: f64,
    /// A loop has a fixed count.
    pub fixed: f64,
    /// A block does not open with a token of its own, so that constructs touch.
    pub bare: f64,
    /// A step is a call.
    pub calls: f64,
    pub procedures: usize,
    /// How deep the optional nesting goes, within the loops and the branch that every program has.
    pub depth: usize,
}

const PLAIN: Family = Family {
    name: "plain",
    shared: 0.0,
    optional: 0.0,
    fixed: 0.0,
    bare: 0.0,
    calls: 0.1,
    procedures: 1,
    depth: 1,
};

pub const FAMILIES: [Family; 11] = [
    PLAIN,
    Family { name: "touching", bare: 0.7, ..PLAIN },
    Family { name: "optional", optional: 0.4, bare: 0.4, ..PLAIN },
    Family { name: "fixed", fixed: 0.5, bare: 0.4, ..PLAIN },
    Family { name: "two-procedures", procedures: 2, bare: 0.4, ..PLAIN },
    Family { name: "shared", shared: 0.25, bare: 0.2, ..PLAIN },
    Family { name: "mostly-shared", shared: 0.6, bare: 0.2, ..PLAIN },
    Family {
        name: "everything",
        shared: 0.2,
        optional: 0.3,
        fixed: 0.25,
        bare: 0.4,
        procedures: 2,
        ..PLAIN
    },
    Family { name: "many-calls", calls: 0.3, bare: 0.5, ..PLAIN },
    Family { name: "large", calls: 0.2, optional: 0.2, bare: 0.7, depth: 4, ..PLAIN },
    Family { name: "large-many-calls", calls: 0.3, optional: 0.2, bare: 0.7, depth: 4, ..PLAIN },
];

#[derive(Clone)]
enum Step {
    Token(char),
    Block(Vec<Step>),
    Branch(Vec<Step>),
    /// Runs at least `least` times, and then as [`Turns`] says.
    Loop {
        body: Box<Step>,
        least: usize,
        turns: Turns,
    },
}

#[derive(Clone, Copy)]
enum Turns {
    Fixed,
    UpTo(usize),
    Coin(f64),
}

struct Author {
    family: Family,
    random: Pcg32,
    tokens: Vec<char>,
    procedures: Vec<Step>,
}

impl Author {
    fn token(&mut self) -> Step {
        let is_shared = self.random.random_bool(self.family.shared);
        let known = self.tokens.choose(&mut self.random).copied().filter(|_| is_shared);
        Step::Token(known.unwrap_or_else(|| {
            let mut letters = ('a'..='z').chain('A'..='Z').chain('α'..='ω').chain('一'..);
            self.tokens.extend(letters.nth(self.tokens.len()));
            self.tokens[self.tokens.len() - 1]
        }))
    }

    /// A block of random steps, with `required` somewhere among them.
    fn block(&mut self, depth: usize, required: Vec<Step>) -> Step {
        let extra = self.random.random_range(usize::from(required.is_empty())..=2);
        let mut steps: Vec<_> = (0..extra).map(|_| self.step(depth)).collect();
        for step in required {
            steps.insert(self.random.random_range(0..=steps.len()), step);
        }
        if !self.random.random_bool(self.family.bare) {
            steps.insert(0, self.token());
        }
        if !self.random.random_bool(0.5 + self.family.bare / 2.0) {
            steps.push(self.token());
        }
        Step::Block(steps)
    }

    fn step(&mut self, depth: usize) -> Step {
        match self.random.random_range(0..10) {
            0 | 1 if depth > 0 => self.branch(depth - 1),
            2 if depth > 0 => self.repeat(depth - 1, Vec::new()),
            _ if !self.procedures.is_empty()
                && self.random.random_bool(self.family.calls / 0.7) =>
            {
                self.call()
            }
            _ => self.token(),
        }
    }

    fn call(&mut self) -> Step {
        self.procedures[self.random.random_range(0..self.procedures.len())].clone()
    }

    fn branch(&mut self, depth: usize) -> Step {
        let arms = self.random.random_range(2..=3);
        let mut arms: Vec<_> = (0..arms).map(|_| self.block(depth, Vec::new())).collect();
        if self.random.random_bool(self.family.optional) {
            arms[0] = Step::Block(Vec::new());
        }
        Step::Branch(arms)
    }

    fn repeat(&mut self, depth: usize, required: Vec<Step>) -> Step {
        let body = Box::new(self.block(depth, required));
        if self.random.random_bool(self.family.fixed) {
            return Step::Loop {
                body,
                least: self.random.random_range(2..=4),
                turns: Turns::Fixed,
            };
        }
        let least = usize::from(!self.random.random_bool(self.family.optional));
        let turns = if self.random.random_bool(0.5) {
            Turns::UpTo(self.random.random_range(3..=4))
        } else {
            Turns::Coin(self.random.random_range(0.4..0.65))
        };
        Step::Loop { body, least, turns }
    }

    /// Has a branch, loops nested two deep, and calls from at least three places.
    fn program(&mut self) -> Step {
        for _ in 0..self.family.procedures {
            let own_loop = self.repeat(0, Vec::new());
            let procedure = self.block(1, vec![own_loop]);
            self.procedures.push(procedure);
        }
        let depth = self.family.depth;
        let inner = self.repeat(depth, Vec::new());
        let in_loop = vec![inner, self.call()];
        let parts = vec![
            self.repeat(depth, in_loop),
            self.branch(depth),
            self.call(),
            self.call(),
            self.token(),
        ];
        self.block(depth + 1, parts)
    }
}

impl Step {
    fn run(&self, random: &mut Pcg32, trace: &mut Vec<char>) {
        match self {
            Self::Token(token) => trace.push(*token),
            Self::Block(steps) => steps.iter().for_each(|step| step.run(random, trace)),
            Self::Branch(arms) => arms[random.random_range(0..arms.len())].run(random, trace),
            Self::Loop { body, least, turns } => {
                let count = match *turns {
                    Turns::Fixed => *least,
                    Turns::UpTo(most) => random.random_range(*least..=most),
                    Turns::Coin(again) => {
                        least + (0..100).take_while(|_| random.random_bool(again)).count()
                    }
                };
                (0..count).for_each(|_| body.run(random, trace));
            }
        }
    }

    fn pattern(&self) -> String {
        let patterns = |steps: &[Self]| steps.iter().map(Self::pattern).collect::<Vec<_>>();
        match self {
            Self::Token(token) => token.to_string(),
            Self::Block(steps) => patterns(steps).concat(),
            Self::Branch(arms) => format!("({})", patterns(arms).join("|")),
            Self::Loop { body, least, turns: Turns::Fixed } => {
                format!("({}){{{least}}}", body.pattern())
            }
            Self::Loop { body, least, .. } => format!("({}){}", body.pattern(), ["*", "+"][*least]),
        }
    }
}

/// One small change to `trace`. The last kind jumps to another place that has the same token, as a
/// procedure would that returned to the wrong caller; no n-gram model can see that.
fn mutate(mut trace: Vec<char>, other: &[char], random: &mut Pcg32) -> Vec<char> {
    let at = random.random_range(0..trace.len());
    let token = other[random.random_range(0..other.len())];
    match random.random_range(0..6) {
        0 => drop(trace.remove(at)),
        1 => trace.insert(at, token),
        2 => trace[at] = token,
        3 => trace.swap(at, at.saturating_sub(1)),
        _ => {
            let twins: Vec<_> = (0..other.len()).filter(|&twin| other[twin] == trace[at]).collect();
            if let Some(&twin) = twins.choose(random) {
                trace.splice(at.., other[twin..].iter().copied());
            }
        }
    }
    trace
}

/// How a structure learned from one program's traces did.
pub struct Trial {
    pub pattern: String,
    pub structure: Structure<char>,
    /// The shares of fresh traces accepted, of near misses rejected, and of samples that are valid.
    pub scores: [f64; 3],
}

impl Trial {
    pub fn run(family: Family, seed: u64) -> Self {
        let random = Pcg32::seed_from_u64(seed);
        let mut author = Author { family, random, tokens: Vec::new(), procedures: Vec::new() };
        let (program, mut random) = (author.program(), author.random);
        let pattern = program.pattern();
        let oracle = Regex::new(&format!("^(?:{pattern})$")).unwrap();
        let is_valid = |trace: &Vec<char>| oracle.is_match(&String::from_iter(trace));
        let mut traces = vec![Vec::new(); TRAINING_TRACES + TEST_TRACES];
        for trace in &mut traces {
            program.run(&mut random, trace);
        }
        let fresh = traces.split_off(TRAINING_TRACES);

        let structure = Structure::learn(traces).unwrap();
        let accepts = |trace: &Vec<char>| structure.check(trace).unwrap().is_accepted();
        let pairs = fresh.windows(2).cycle();
        let near_misses = pairs.map(|pair| mutate(pair[0].clone(), &pair[1], &mut random));
        let near_misses = near_misses.filter(|trace| !is_valid(trace)).take(TEST_TRACES);
        let counts = [
            fresh.iter().filter(|trace| accepts(trace)).count(),
            near_misses.filter(|trace| !accepts(trace)).count(),
            structure.samples(TEST_TRACES, seed).unwrap().into_iter().filter(is_valid).count(),
        ];
        Self { pattern, structure, scores: counts.map(|count| count as f64 / TEST_TRACES as f64) }
    }

    pub fn passes(&self) -> bool {
        self.scores.iter().all(|&score| score >= 0.95)
    }
}
