//! Runs of the model on the side, for a small share of an inference's effort.
//!
//! They are on a fixed random stream, so that they tell one model from another. They also show its
//! size, and mistakes that would otherwise give a wrong answer in silence. Any other fault of theirs
//! is left for the algorithm to meet, which may never go where the prior does.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use ppl_core::handler::{Handler, Outcome, Plan, Runner, Site, Stop, Tally, Weight};
use ppl_core::{Context, Effect, Failure, Fault, Halt, Location, Random, Trace, Value};

use super::probe::Probe;
use crate::config::Config;
use crate::contract::program::Program;
use crate::error::Error;
use crate::sampler::Size;

/// Enough to reveal a model's own randomness, and few enough to cost nothing.
const EFFECTS_COMPARED: usize = 500;
/// A small model may reveal a coin of its own only now and then.
const MOST_REPEATS: u32 = 16;
const MOST_RUNS: u32 = 1 << 12;

pub struct Audit {
    runner: Runner,
    seen: Seen,
    runs: u32,
    /// The hash after 1, 2, 4, … runs, so that a short audit agrees with a longer one.
    hashes: Vec<u32>,
    /// Of the smallest possible execution.
    size: Option<Size>,
    probe: Probe,
    /// A nested inference is run many times over, and is small next to an audit.
    is_nested: bool,
    checks_repeats: bool,
    time_spent: Duration,
    time_allowed: Duration,
}

impl Audit {
    pub fn new(runner: &Runner, config: &Config) -> Self {
        let mut seen = Seen::default();
        for (name, held) in &runner.environment().held {
            seen.add_value(hash_of(&name.to_string()) ^ u64::from(held.observed), &held.value);
        }
        Self {
            runner: runner.fork(Random::new(u64::MAX)),
            seen,
            runs: 0,
            hashes: Vec::new(),
            size: None,
            probe: Probe::default(),
            is_nested: runner.environment().depth > 0,
            checks_repeats: config.algorithm.0.replays(),
            time_spent: Duration::ZERO,
            time_allowed: config.timeout.map_or(Duration::MAX, |timeout| timeout / 20),
        }
    }

    /// Makes the first runs, and gives the seconds that a stage takes.
    pub fn begin(&mut self, model: &dyn Program) -> Result<f64, Error> {
        const INSTANT: Duration = Duration::from_micros(30);
        let mut pace = f64::INFINITY;
        while !self.is_nested
            && (self.runs == 0 || self.runs < MOST_REPEATS && self.time_spent < INSTANT)
        {
            pace = pace.min(self.survey(model)?);
        }
        Ok(if self.is_nested { 0.0 } else { pace })
    }

    /// Goes on until its fingerprint is as long as `other`, and says whether they agree.
    pub fn confirms(&mut self, model: &dyn Program, other: &[u32]) -> Result<bool, Error> {
        while self.hashes.len() < other.len() && other.starts_with(&self.hashes) {
            self.survey(model)?;
        }
        Ok(self.hashes.starts_with(other))
    }

    /// Keeps up with an inference that has come as far as `tally`.
    pub fn catch_up(&mut self, model: &dyn Program, tally: &Tally) -> Result<(), Error> {
        if tally.needs_probing {
            self.probe.catch_up(model, tally.effects, &self.runner)?;
        }
        // The data counts only once an execution has got through the conditions before it.
        let allowed = match self.size {
            Some(_) => (tally.effects / 16).min(2048) + tally.effects / 1024,
            None => (tally.effects / 16).min(1 << 20),
        };
        while !self.is_nested
            && self.runner.tally.effects < allowed
            && (self.runs < MOST_RUNS || self.size.is_none())
            && self.time_spent < self.time_allowed
            && !self.runner.is_interrupted()
        {
            self.survey(model)?;
        }
        Ok(())
    }

    /// Adds a run, and makes its start again with the same choices, which every replay relies on.
    fn survey(&mut self, model: &dyn Program) -> Result<f64, Error> {
        let started = Instant::now();
        self.run(|cx| model.run(cx, &mut None));
        let pace = started.elapsed().as_secs_f64() / (self.seen.stages + 1) as f64;
        if self.runner.is_interrupted() {
            return Err(Error::Interrupted);
        }
        self.runs += 1;
        if self.runs.is_power_of_two() {
            self.hashes.push(self.hash());
        }
        if self.checks_repeats && self.runs <= MOST_REPEATS {
            let first = std::mem::take(&mut self.seen.effects);
            let mut again = Seen {
                replay: first.iter().filter_map(|own| own.2.clone()).rev().collect(),
                ..Seen::default()
            };
            again.is_repeat = true;
            let plan = Plan { stages: 0..EFFECTS_COMPARED as u64, ..Plan::handled_by(&mut again) };
            _ = self.runner.run_with(|cx| model.run(cx, &mut None), plan);
            let mut pairs = first.iter().zip(&again.effects);
            if let Some((own, _)) = pairs.find(|(first, again)| !agree(first, again)) {
                return Err(Failure::new(Fault::NotRepeatable, Some(own.0)).into());
            }
        }
        self.time_spent += started.elapsed();
        Ok(pace)
    }

    /// Adds one execution to the hash, and gives its result if it is possible.
    pub fn run<T>(&mut self, model: impl FnOnce(&mut Context) -> Result<T, Halt>) -> Option<T> {
        self.seen = Seen { sum: self.seen.sum, ..Seen::default() };
        let outcome = self.runner.run_with(model, Plan::handled_by(&mut self.seen));
        let Ok(Outcome::Finished { value, .. }) = outcome else { return None };
        self.size = Some(self.size.map_or(self.seen.size, |size| size.min(self.seen.size)));
        Some(value)
    }

    pub fn size(&self) -> Size {
        self.size.unwrap_or(self.seen.size)
    }

    /// Short enough for any reader of JSON to keep exact.
    pub fn hash(&self) -> u32 {
        self.seen.sum as u32
    }

    pub fn fingerprint(&self) -> Vec<u32> {
        self.hashes.clone()
    }

    pub fn check_held_names(&mut self, model: &dyn Program) -> Result<(), Error> {
        const RUNS_TO_FIND_NAMES: usize = 20;
        let held = &self.runner.environment().held;
        let unreached = held.iter().filter(|(_, held)| !held.reached.load(Ordering::Relaxed));
        let Some(name) = unreached.map(|(&name, _)| name).min() else { return Ok(()) };
        let run = |_| Trace::unobserved(&|cx| model.run(cx, &mut None), &mut self.runner).ok();
        let events = (0..RUNS_TO_FIND_NAMES).filter_map(run).flat_map(|trace| trace.events);
        let choices = events.filter(|event| matches!(event.effect, Effect::Choice(_)));
        Err(Error::unknown_name(name, choices.filter_map(|event| event.name)))
    }
}

/// The same on every machine.
pub fn hash_of(text: &str) -> u64 {
    text.bytes().fold(0, |hash, byte| Random::derive_seed(hash, byte.into()))
}

/// An effect's place and log probability, and its value if it is a choice.
type Noted = (Location, f64, Option<Value>);

/// A sum over a hash map may differ in its last bits from run to run, which does no harm.
fn agree(&(here, left, _): &Noted, &(there, right, _): &Noted) -> bool {
    let close = (left - right).abs() <= 1e-9 * (1.0 + left.abs().min(right.abs()));
    here == there && (close || left.to_bits() == right.to_bits())
}

/// A hash of every number that was drawn, observed or scored. It ignores their order, which a loop
/// over a hash map changes, and their last bits, which differ between maths libraries.
#[derive(Default)]
struct Seen {
    sum: u64,
    size: Size,
    stages: u64,
    effects: Vec<Noted>,
    is_repeat: bool,
    /// A repeat's choices, last first.
    replay: Vec<Value>,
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
        match value.number() {
            Some(number) => self.add(role, number),
            None => {
                _ = value.with(|all: &Vec<f64>| all.iter().for_each(|&own| self.add(role, own)))
            }
        }
    }

    #[inline]
    fn note(&mut self, effect: Noted) {
        if self.effects.len() < EFFECTS_COMPARED {
            self.effects.push(effect);
        }
    }
}

impl Handler for Seen {
    fn choose(&mut self, site: &Site, random: &mut Random) -> Result<Value, Stop> {
        self.size.choices += 1;
        self.size.parameters += usize::from(site.position.step.is_none());
        let drawn = || (!self.is_repeat).then(|| site.distribution.draw(random));
        let value = self.replay.pop().or_else(drawn).ok_or(Stop::Pause)?;
        let log_prob = site.distribution.score(&value).unwrap_or(f64::NEG_INFINITY);
        self.add_value(Self::CHOICE, &value);
        self.add(Self::CHOICE_SCORE, log_prob);
        self.note((site.position.location, log_prob, Some(value.clone())));
        if log_prob == f64::NEG_INFINITY { Err(Stop::Reject) } else { Ok(value) }
    }

    fn watches(&self) -> bool {
        true
    }

    fn weigh(&mut self, weight: &Weight, _: &mut Random) -> f64 {
        if let Some((_, value)) = &weight.observed {
            self.add_value(Self::OBSERVATION, value);
        }
        self.add(Self::WEIGHT, weight.log_weight);
        self.note((weight.position.location, weight.log_weight, None));
        self.stages = weight.position.stage;
        weight.log_weight
    }
}
