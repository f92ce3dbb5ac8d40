//! A group of particles with no trace, and what leads a replay back to it.

use std::sync::Arc;

use ppl_core::Value;
use ppl_core::handler::Cohort;

use crate::contract::program::Returned;

#[derive(Clone)]
pub(super) struct Group {
    pub size: usize,
    pub prefix: Prefix,
    pub place: Place,
}

/// What it takes to replay a group up to where it is.
#[derive(Clone, Default)]
pub(super) struct Prefix {
    /// The choices outside any fold.
    pub choices: Vec<Value>,
    pub folds: Vec<FinishedFold>,
}

#[derive(Clone)]
pub(super) struct FinishedFold {
    pub cohort: Arc<Cohort>,
    pub member: usize,
}

#[derive(Clone)]
pub(super) enum Place {
    OutsideFold,
    InFold(Cohort),
    Finished(Returned),
    Dead,
}

/// One stage's work.
#[derive(Clone, Copy)]
pub(crate) struct Stage {
    pub index: u64,
    /// The seed of its random streams.
    pub seed: u64,
    /// Whether this thread is in a pool that the work may spread over.
    pub parallel: bool,
}

impl Stage {
    /// Stage number `index` of the run that has `seed`.
    pub fn new(seed: u64, index: u64, parallel: bool) -> Self {
        Self { index, seed: ppl_core::Random::derive_seed(seed, index), parallel }
    }

    /// How many of `particles` to put in one task.
    pub fn task_size(self, particles: usize) -> usize {
        let tasks = if self.parallel { 8 * rayon::current_num_threads() } else { 1 };
        particles.div_ceil(tasks).max(1)
    }
}

impl Group {
    pub fn is_running(&self) -> bool {
        matches!(self.place, Place::OutsideFold | Place::InFold(_))
    }

    pub fn is_in_fold(&self) -> bool {
        matches!(self.place, Place::InFold(_))
    }

    /// The stages outside any fold before `stage`, and one for each fold that it has left.
    pub fn replayed_stages(&self, stage: u64) -> u64 {
        let finished: usize = self.prefix.folds.iter().map(|fold| fold.cohort.steps_done()).sum();
        let current = if let Place::InFold(cohort) = &self.place { cohort.steps_done() } else { 0 };
        stage.saturating_sub((finished + current) as u64) + self.prefix.folds.len() as u64
    }
}
