//! What an inference says about itself.

use std::sync::Arc;
use std::time::Duration;

use ppl_core::Random;
use ppl_core::handler::{Environment, Runner};
use serde::{Deserialize, Serialize};

use crate::Config;

/// What an inference did, apart from its draws. A field that an algorithm has no use for is empty.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The config that it ran under.
    pub config: Config,
    /// Tells its model and data from others, so that their runs are not merged. It is hashes of the
    /// values and weights in ever more executions on a fixed random stream, or one of the name
    /// given to [`Inference::identity`](crate::Inference::identity). Two agree if one starts with
    /// the other. An enumeration or a nested inference has none.
    pub fingerprint: Vec<u32>,
    /// The log of the model's total weight. Markov chains give none.
    pub log_evidence: Option<f64>,
    /// Whether a timeout, the caller or a bound on attempts stopped it early.
    pub partial: bool,
    /// Whether warm-up was ended early to leave half of a timeout for the draws.
    pub warmup_cut_short: bool,
    /// The prior mass that an enumeration left out, if it left any execution out.
    pub unexplored: Option<f64>,
    /// How many executions it tried: runs, proposals, or particles of every sweep.
    pub executions: u64,
    /// How many particles SMC had, in all merged runs. A timeout can make it fewer than were asked.
    pub particles: u64,
    /// How many of those executions were rejected for being too long or too deep.
    pub runaways: u64,
    /// How its Metropolis-Hastings proposals fared after warm-up.
    pub moves: Moves,
    /// How often a sweep of particle Gibbs changed the first choice of the reference's path.
    pub renewals: Acceptance,
    /// SMC's effective share of particles before each resampling decision.
    pub ess_by_step: EssByStep,
    /// The fewest distinct histories that SMC's particles had outside any `fold`, if those hold a
    /// continuous choice. Few mean that resampling has left little of its posterior.
    pub fewest_histories: Option<usize>,
    /// The most stages outside any `fold` that had to be replayed to resume a particle. The time
    /// grows with its square.
    pub replayed_stages: u64,
    /// The time that it took.
    pub elapsed: Duration,
    /// The runs that it was [merged](crate::Posterior::merge) from, if it was.
    pub merged: Vec<MergedRun>,
    /// How many times random draws have been added to the results, each on a new stream.
    redrawn: u64,
    #[serde(skip)]
    environment: Arc<Environment>,
}

impl Report {
    pub(crate) fn new(config: Config, environment: Arc<Environment>) -> Self {
        Self {
            config,
            fingerprint: Vec::new(),
            log_evidence: None,
            partial: false,
            warmup_cut_short: false,
            unexplored: None,
            executions: 0,
            particles: 0,
            runaways: 0,
            moves: Moves::default(),
            renewals: Acceptance::default(),
            ess_by_step: EssByStep::default(),
            fewest_histories: None,
            replayed_stages: 0,
            elapsed: Duration::ZERO,
            merged: Vec::new(),
            redrawn: 0,
            environment,
        }
    }

    /// A runner that runs the model as the inference did, on a stream that nothing has used yet.
    pub(crate) fn next_runner(&mut self) -> Runner {
        self.redrawn = self.redrawn.wrapping_add(1);
        let stream = Random::stream(self.config.seed, u64::MAX - self.redrawn);
        Runner::within(Arc::clone(&self.environment), stream)
    }
}

/// One of the runs that a posterior was merged from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MergedRun {
    /// Its seed.
    pub seed: u64,
    /// Its own estimate of the log evidence.
    pub log_evidence: Option<f64>,
}

/// How many proposals were made, and how many accepted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Acceptance {
    /// How many were made.
    pub proposed: u64,
    /// How many were accepted.
    pub accepted: u64,
}

impl Acceptance {
    /// The share accepted, if any were made.
    pub fn rate(self) -> Option<f64> {
        (self.proposed > 0).then(|| self.accepted as f64 / self.proposed as f64)
    }

    #[inline]
    pub(crate) fn count(&mut self, accepted: bool) {
        self.proposed += 1;
        self.accepted += u64::from(accepted);
    }
}

impl std::ops::AddAssign for Acceptance {
    fn add_assign(&mut self, other: Self) {
        self.proposed = self.proposed.saturating_add(other.proposed);
        self.accepted = self.accepted.saturating_add(other.accepted);
    }
}

/// Acceptance by kind of move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Moves {
    /// Changes to one choice, by its own proposal if it has one.
    pub single: Acceptance,
    /// Correlated steps of the continuous choices together.
    pub walk: Acceptance,
    /// Draws of the continuous choices from a fitted distribution.
    pub jump: Acceptance,
    /// Fresh draws of every choice.
    pub redraw: Acceptance,
    /// Those of [`Inference::proposal`](crate::Inference::proposal).
    pub named: Acceptance,
}

impl Moves {
    /// All kinds together.
    pub fn total(self) -> Acceptance {
        let mut total = self.single;
        for other in [self.walk, self.jump, self.redraw, self.named] {
            total += other;
        }
        total
    }
}

impl std::ops::AddAssign for Moves {
    fn add_assign(&mut self, other: Self) {
        self.single += other.single;
        self.walk += other.walk;
        self.jump += other.jump;
        self.redraw += other.redraw;
        self.named += other.named;
    }
}

/// The effective share of particles at each step, in bounded memory: past 4,096 steps, each entry
/// is the lowest of a run of steps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EssByStep {
    lowest: Vec<f64>,
    /// Each entry covers 2 to the power of this many steps.
    halvings: u32,
    steps: u64,
}

impl EssByStep {
    /// Each entry's first step, from 0, and its share.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (u64, f64)> {
        self.lowest
            .iter()
            .enumerate()
            .map(|(entry, &ess)| ((entry as u64).unbounded_shl(self.halvings), ess))
    }

    /// The step with the lowest share, and that share.
    pub fn lowest(&self) -> Option<(u64, f64)> {
        self.iter().min_by(|left, right| left.1.total_cmp(&right.1))
    }

    /// Lowers each entry to that of `other`, where they cover the same steps.
    pub(super) fn keep_lowest(&mut self, other: &Self) {
        if self.halvings == other.halvings {
            for (own, other) in self.lowest.iter_mut().zip(&other.lowest) {
                *own = own.min(*other);
            }
        }
    }

    pub(crate) fn push(&mut self, ess: f64) {
        const MOST_ENTRIES: u64 = 4096;
        if self.steps >> self.halvings == MOST_ENTRIES {
            self.lowest = self.lowest.chunks(2).map(|pair| pair[0].min(pair[1])).collect();
            self.halvings += 1;
        }
        match self.lowest.get_mut((self.steps >> self.halvings) as usize) {
            Some(lowest) => *lowest = lowest.min(ess),
            None => self.lowest.push(ess),
        }
        self.steps += 1;
    }
}
