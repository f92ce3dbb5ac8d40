//! How much an execution that has not been run could weigh.

use ppl_core::handler::{Fold, Handler, Outcome, Plan, Reached, Runner, Site, Stop, Weight};
use ppl_core::{Context, Halt, Random, Value};

use super::passage::Passage;
use crate::contract::program::Program;

/// The log weight that the execution with these `choices` would have if each of its observations
/// fitted as well as it could. That holds in any units, where the weights seen so far do not.
pub(super) fn ceiling(model: &dyn Program, choices: &[Value], runner: &Runner) -> f64 {
    let mut peaks = Peaks { runner, total: 0.0, has_factors: false };
    let plan = Plan { replay: choices, ..Plan::handled_by(&mut peaks) };
    // The search has met any fault already.
    _ = runner.fork(Random::new(0)).run_with(|cx| model.run(cx, &mut None), plan);
    // A factor has no peak to go by, so it is allowed the whole range of a float.
    peaks.total + if peaks.has_factors { f64::MAX.ln() } else { 0.0 }
}

struct Peaks<'a> {
    runner: &'a Runner,
    total: f64,
    has_factors: bool,
}

impl Peaks<'_> {
    /// The total along one random way through a loop, of at most `steps`.
    fn through(&mut self, fold: &dyn Fold, steps: u64) -> f64 {
        const TRIES: usize = 16;
        let (mut spread, mut total) = (fold.spread(), 0.0);
        let mut runner = self.runner.fork(Random::new(0));
        for _ in 0..steps {
            let has_step = spread.begin_step();
            let taken = (0..TRIES).filter(|_| has_step).find_map(|run| {
                let mut peaks = Peaks { total: 0.0, ..*self };
                match runner
                    .run_with(|cx| spread.run(cx, 0, Some(run)), Plan::handled_by(&mut peaks))
                {
                    Ok(Outcome::Finished { value, .. }) => Some((value, peaks)),
                    _ => None,
                }
            });
            let Some((reached, peaks)) = taken else { break };
            (total, self.has_factors) = (total + peaks.total, peaks.has_factors);
            if matches!(reached, Reached::End(_)) {
                break;
            }
        }
        total
    }
}

impl Handler for Peaks<'_> {
    fn choose(&mut self, site: &Site, random: &mut Random) -> Result<Value, Stop> {
        Ok(site.distribution.draw(random))
    }

    fn fold(&mut self, fold: &mut dyn Fold, cx: &mut Context) -> Result<(), Halt> {
        if let Some(Passage::To { sum, .. }) = Passage::follow(fold, cx)? {
            self.total += sum.peak.max(self.through(fold, sum.steps));
        }
        Ok(())
    }

    fn watches(&self) -> bool {
        true
    }

    fn weigh(&mut self, weight: &Weight, random: &mut Random) -> f64 {
        const DRAWS: usize = 16;
        let mut peak = weight.log_weight;
        match &weight.observed {
            // A distribution's own draws land where it is high. A probability is at most one.
            Some((observed, _)) if observed.outcome(0).is_none() => {
                let scores = (0..DRAWS).filter_map(|_| observed.score(&observed.draw(random)));
                peak = scores.fold(peak, f64::max);
            }
            Some(_) => peak = 0.0,
            None => self.has_factors |= peak.is_finite() && peak != 0.0,
        }
        self.total += if peak.is_finite() { peak } else { 0.0 };
        weight.log_weight
    }
}
