//! One inference in progress: what every algorithm is given, and where its results go.

use std::time::{Duration, Instant};

use ppl_core::handler::Runner;
use ppl_core::{Choices, Model};

use crate::mh::NamedProposal;
use crate::workers::Workers;
use crate::{Draws, Error, Report};

/// How far an inference has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The units of work done.
    pub done: u64,
    /// The units in all, where that is known.
    pub total: Option<u64>,
    /// What a unit is, in the plural: "samples", "proposals", "steps" and so on.
    pub unit: &'static str,
}

/// The part of a job that threads share.
pub(crate) struct Problem<'a, T> {
    pub model: &'a Model<'a, T>,
    pub start: &'a Choices,
    pub proposals: &'a [NamedProposal<'a>],
    pub seed: u64,
    pub keeps_choices: bool,
}

impl<T> Clone for Problem<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Problem<'_, T> {}

pub(crate) struct Job<'a, T> {
    pub problem: Problem<'a, T>,
    pub runner: Runner,
    pub workers: Workers,
    pub report: Report,
    pub started: Instant,
    /// Whether the draws are kept, so that their number is bounded by memory.
    pub stores_draws: bool,
    pub deliver: &'a mut dyn FnMut(Draws<T>) -> Result<(), Error>,
    pub on_progress: &'a mut dyn FnMut(Progress),
}

impl<T> Job<'_, T> {
    /// Work is done in rounds of about this long, between which draws and progress are delivered.
    pub const ROUND: Duration = Duration::from_millis(50);

    pub fn report_progress(&mut self, done: u64, total: Option<u64>, unit: &'static str) {
        (self.on_progress)(Progress { done, total, unit });
    }

    /// Whether the job has shown itself large enough to pay for waking threads.
    pub fn deserves_threads(&self) -> bool {
        self.started.elapsed() > Duration::from_micros(500)
    }

    /// The size for the next round, given how long one of `size` took.
    pub fn next_round(size: u64, took: Duration) -> u64 {
        let growth = Self::ROUND.div_duration_f64(took).min(4.0);
        ((size as f64 * growth) as u64).max(1)
    }

    pub fn impossible(&self, attempts: u64) -> Error {
        Error::Impossible { attempts, most_rejecting: self.runner.tally.most_rejecting() }
    }
}
