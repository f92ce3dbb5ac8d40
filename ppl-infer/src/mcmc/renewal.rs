//! Renews the estimates of a pseudo-marginal chain and nothing else, which shows how noisy they are.

use ppl_core::handler::{Runner, Stop};
use ppl_core::{Random, Support};

use crate::contract::rates::Acceptance;
use crate::contract::stats::Stats;
use crate::execution::edit::{Decision, Edit, Request};
use crate::execution::record::{Choice, Execution, Place};
use crate::transition::{Moved, Target};

#[derive(Clone, Default)]
pub(super) struct Renewal {
    tally: Acceptance,
    /// Of the estimates.
    size: u64,
    /// The share that has lately been refused, which no smaller step could lower.
    floor: f64,
}

impl Renewal {
    /// Whether a choice is the first seed of its execution, which stands for all.
    #[inline]
    pub fn is_due(place: Place, choice: &Choice, at: &Execution) -> bool {
        let is_seed = |choice: &Choice| matches!(choice.support, Support::Seed { .. });
        is_seed(choice)
            && at.choices().find(|(_, own)| is_seed(own)).is_some_and(|own| own.0 == place)
    }

    pub fn step(
        &mut self,
        seed: Support,
        target: &mut Target,
        at: &mut Execution,
        runner: &mut Runner,
    ) -> Moved {
        if let Support::Seed { size } = seed {
            self.size = size;
        }
        let log_ratio = target.update(at, &mut Revisit, runner)? + target.log_pick_ratio(at);
        self.floor += 0.03 * (1.0 - log_ratio.min(0.0).exp() - self.floor);
        Ok(self.tally.count(target.accept(at, log_ratio, &mut runner.random)))
    }

    /// The acceptance rate of a step of no size: 1 in a model with no estimate.
    pub fn attainable(&self) -> f64 {
        1.0 - self.floor
    }

    pub fn report(&mut self, stats: &mut Stats) {
        stats.moves.add(Stats::RENEWAL, std::mem::take(&mut self.tally));
        stats.estimate_size = stats.estimate_size.max(self.size);
    }
}

/// Comes to every choice, and so carries all over but the seeds.
struct Revisit;

impl Edit for Revisit {
    fn decide(&mut self, _: &Request, _: &mut Random) -> Result<Decision, Stop> {
        Ok(Decision::Carry)
    }
}
