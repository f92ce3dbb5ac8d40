//! A few executions on a fixed random stream, which tell one model from another and show its size.

use std::time::Instant;

use ppl_core::handler::{Handler, Outcome, Plan, Runner, Site, Stop, Weight};
use ppl_core::{Context, Failure, Halt, Random, Value};

use crate::config::{Algorithm, Config};
use crate::program::Run;

/// The fewest choices that a whole execution was seen to make.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Size {
    pub choices: usize,
    pub choices_outside_folds: usize,
}

pub(crate) struct Survey {
    runner: Runner,
    seen: Seen,
    smallest: Option<Size>,
}

impl Survey {
    /// A survey of no execution yet, in the environment of `runner`.
    pub fn new(runner: &Runner) -> Self {
        let mut seen = Seen::default();
        for (name, held) in &runner.environment().held {
            seen.add_value(hash_of(&name.to_string()) ^ u64::from(held.observed), &held.value);
        }
        Self { runner: runner.fork(Random::new(u64::MAX)), seen, smallest: None }
    }

    /// Runs `model` a few times, and on until an execution is possible, for a small part of the
    /// effort that `config` asks for. Gives the hash after 1, 2, 4, … runs and after the last, so
    /// that a survey which a timeout cuts short agrees with a whole one as far as it goes.
    pub fn explore(&mut self, model: &mut Run, config: &Config) -> Vec<u32> {
        const ENOUGH_RUNS: u32 = 32;
        const MOST_EFFECTS: u64 = 1_000_000;
        let executions = config.algorithm.executions().unwrap_or(0);
        let patience = match &config.algorithm {
            Algorithm::Rejection(own) => own.attempts.unwrap_or(u64::MAX),
            _ => executions,
        };
        let started = Instant::now();
        let mut hashes = Vec::new();
        for run in 1_u32.. {
            // A fault is left for the algorithm to meet and report.
            let has_failed = self.run(&mut *model).is_err();
            let effects = self.runner.tally.effects;
            let is_last = match self.smallest {
                _ if has_failed => true,
                Some(_) => run >= ENOUGH_RUNS || effects >= executions / 16,
                None => effects >= patience.min(MOST_EFFECTS),
            };
            if is_last || run.is_power_of_two() {
                hashes.push(self.hash());
            }
            let is_late = config.timeout.is_some_and(|timeout| started.elapsed() > timeout / 20);
            if is_last || is_late || self.runner.is_interrupted() {
                break;
            }
        }
        hashes
    }

    /// Adds one execution, and gives its result if it is possible.
    pub fn run<T>(
        &mut self,
        model: impl FnOnce(&mut Context) -> Result<T, Halt>,
    ) -> Result<Option<T>, Failure> {
        self.seen.size = Size::default();
        let outcome = self.runner.run_with(model, Plan::handled_by(&mut self.seen))?;
        let Outcome::Finished { value, .. } = outcome else { return Ok(None) };
        self.smallest = Some(self.seen.size.min(self.smallest.unwrap_or(self.seen.size)));
        Ok(Some(value))
    }

    pub fn size(&self) -> Size {
        self.smallest.unwrap_or_default()
    }

    /// Short enough for any reader of JSON to keep exact.
    pub fn hash(&self) -> u32 {
        self.seen.sum as u32
    }
}

/// The same on every machine.
pub(crate) fn hash_of(text: &str) -> u64 {
    text.bytes().fold(0, |hash, byte| Random::derive_seed(hash, byte.into()))
}

/// A hash of every number that was drawn, observed or scored. It ignores their order, which a loop
/// over a hash map changes, and their last bits, which differ between maths libraries.
#[derive(Default)]
struct Seen {
    sum: u64,
    size: Size,
}

impl Seen {
    const CHOICE: u64 = 1;
    const CHOICE_SCORE: u64 = 2;
    const OBSERVATION: u64 = 3;
    const WEIGHT: u64 = 4;

    #[inline]
    fn add(&mut self, role: u64, number: f64) {
        // Moving off zero makes the rounding absolute for small numbers, where sums have cancelled.
        let size = (number.abs() + 1.0) as f32;
        let rounded = if size > 1.0 { size.copysign(number as f32) } else { 1.0 };
        self.sum = self.sum.wrapping_add(Random::derive_seed(role, rounded.to_bits().into()));
    }

    #[inline]
    fn add_value(&mut self, role: u64, value: &Value) {
        let truth = || value.get::<bool>().map(f64::from);
        match value.get().or_else(truth).or_else(|| value.convert()) {
            Some(number) => self.add(role, number),
            None => {
                _ = value.with(|all: &Vec<f64>| all.iter().for_each(|&own| self.add(role, own)))
            }
        }
    }
}

impl Handler for Seen {
    fn choose(&mut self, site: &Site, random: &mut Random) -> Result<Value, Stop> {
        self.size.choices += 1;
        self.size.choices_outside_folds += usize::from(site.position.step.is_none());
        let value = site.distribution.draw(random);
        self.add_value(Self::CHOICE, &value);
        self.add(Self::CHOICE_SCORE, site.distribution.score(&value).unwrap_or(0.0));
        Ok(value)
    }

    fn watches(&self) -> bool {
        true
    }

    fn weigh(&mut self, weight: &Weight, _: &mut Random) -> f64 {
        if let Some((_, value)) = &weight.observed {
            self.add_value(Self::OBSERVATION, value);
        }
        self.add(Self::WEIGHT, weight.log_weight);
        weight.log_weight
    }
}
