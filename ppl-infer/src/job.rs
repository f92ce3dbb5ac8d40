//! One inference in progress: what every algorithm is given, and where its results go.

use std::time::{Duration, Instant};

use ppl_core::Choices;
use ppl_core::handler::Runner;

use crate::mh::NamedProposal;
use crate::program::{Batch, Program};
use crate::room::Store;
use crate::survey::Size;
use crate::workers::Workers;
use crate::{Error, Report};

/// Work is done in rounds of about this long, between which draws and progress are delivered.
pub(crate) const ROUND: Duration = Duration::from_millis(50);

/// The size for the next round, given how long one of `size` took.
pub(crate) fn next_round(size: u64, took: Duration) -> u64 {
    let growth = ROUND.div_duration_f64(took).min(4.0);
    ((size as f64 * growth) as u64).max(1)
}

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
#[derive(Clone, Copy)]
pub(crate) struct Problem<'a> {
    pub program: &'a dyn Program,
    pub start: &'a Choices,
    pub proposals: &'a [NamedProposal<'a>],
    pub seed: u64,
    pub keeps_choices: bool,
}

pub(crate) struct Job<'a> {
    pub problem: Problem<'a>,
    pub runner: Runner,
    pub workers: Workers,
    pub report: Report,
    pub started: Instant,
    /// Of an execution, for the memory that many of them take.
    pub size: Size,
    /// `None` if the draws are not kept.
    pub store: Option<Store>,
    pub delivered: u64,
    pub receive: &'a mut dyn FnMut(Batch) -> Result<(), Error>,
    pub on_progress: &'a mut dyn FnMut(Progress),
}

impl Job<'_> {
    pub fn deliver(&mut self, batch: Batch) -> Result<(), Error> {
        self.delivered += batch.draws.len() as u64;
        if batch.draws.is_empty() { Ok(()) } else { (self.receive)(batch) }
    }

    /// Reports the progress, and ends the job if its draws would not fit in memory.
    pub fn end_round(
        &mut self,
        done: u64,
        total: Option<u64>,
        unit: &'static str,
    ) -> Result<(), Error> {
        (self.on_progress)(Progress { done, total, unit });
        if let Some(store) = &mut self.store {
            let share_done = total.map(|total| done as f64 / total as f64);
            self.report.partial |= store.is_full(self.delivered, share_done)?;
        }
        Ok(())
    }

    /// Whether the job has shown itself large enough to pay for waking threads.
    pub fn deserves_threads(&self) -> bool {
        self.started.elapsed() > Duration::from_micros(500)
    }

    pub fn impossible(&self, attempts: u64) -> Error {
        Error::Impossible { attempts, most_rejecting: self.runner.tally.most_rejecting() }
    }
}
