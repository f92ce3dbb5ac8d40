//! Gibbs steps (Geman and Geman, 1984).

use ppl_core::distributions::log_sum_exp;
use ppl_core::handler::{Runner, Stop};
use ppl_core::{Move, Support};

use crate::contract::rates::Acceptance;
use crate::contract::stats::Stats;
use crate::execution::edit::{At, Decision};
use crate::execution::record::{Choice, Execution, Place};
use crate::transition::{Moved, Target, Transition};

/// Picks a choice with up to 1,024 outcomes, and draws it from its exact distribution given all of the
/// others. It leaves out the outcomes that change which choices there are, or their supports.
#[derive(Clone, Default)]
pub struct Gibbs {
    pub(super) tally: Acceptance,
}

impl Gibbs {
    /// How many outcomes a step on `choice` would try.
    pub(super) fn outcomes(choice: &Choice) -> Option<u64> {
        match choice.support {
            Support::Finite { count: count @ ..=1024, .. } if !choice.has_proposal => Some(count),
            _ => None,
        }
    }

    /// Each outcome in turn replaces the one so far, by its share of the weight so far.
    pub(super) fn draw(
        &mut self,
        (place, choice): (Place, Choice),
        target: &mut Target,
        at: &mut Execution,
        runner: &mut Runner,
    ) -> Moved {
        // As a multiple of the weight of `at`.
        let (mut log_total, mut has_moved) = (0.0, false);
        for index in 0..Self::outcomes(&choice).unwrap_or(0) {
            let mut edit = At::new(place, |request, _| {
                let outcome = request
                    .site
                    .distribution
                    .outcome(index)
                    .filter(|(own, _)| *own != choice.value);
                Ok(Decision::Set(Move::symmetric(outcome.ok_or(Stop::Reject)?.0)))
            });
            let log_weight = target.update(at, &mut edit, runner)?;
            if log_weight > f64::NEG_INFINITY && target.keeps_shape(at) {
                log_total = log_sum_exp([log_total, log_weight]);
                if target.accept(at, log_weight - log_total, &mut runner.random) {
                    (log_total, has_moved) = (log_total - log_weight, true);
                }
            }
        }
        Ok(self.tally.count(has_moved))
    }
}

impl Transition for Gibbs {
    fn step(&mut self, target: &mut Target, at: &mut Execution, runner: &mut Runner) -> Moved {
        let Some((place, choice)) = target.pick(at, &mut runner.random) else { return Ok(false) };
        self.draw((place, choice.clone()), target, at, runner)
    }

    fn report(&mut self, stats: &mut Stats) {
        stats.moves.add("Gibbs", std::mem::take(&mut self.tally));
    }
}
