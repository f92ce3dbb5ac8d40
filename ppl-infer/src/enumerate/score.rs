//! Runs an execution again, for its log joint probability with its derivatives.

use ppl_core::handler::{AnyDistribution, Handler, Plan, Runner, Site, Stop, Weight};
use ppl_core::real::Recording;
use ppl_core::{Context, Failure, Fault, Halt, Random, Real, Support, Value};

/// Scores a step. One that is rejected is scored too, so that the recording holds the reason.
pub(super) fn score(
    step: &mut dyn FnMut(&mut Context) -> Result<(), Halt>,
    choices: &[Value],
    runner: &mut Runner,
) -> Result<Real, Failure> {
    let mut scorer = Scorer::of(choices);
    Recording::heeding(true, || runner.run_with(step, Plan::handled_by(&mut scorer)))?;
    Ok(scorer.total)
}

pub(super) struct Scorer<'a> {
    pub choices: std::slice::Iter<'a, Value>,
    pub total: Real,
}

impl<'a> Scorer<'a> {
    pub fn of(choices: &'a [Value]) -> Self {
        Self { choices: choices.iter(), total: 0.0.into() }
    }
}

impl Handler for Scorer<'_> {
    fn choose(&mut self, site: &Site, _: &mut Random) -> Result<Value, Stop> {
        Recording::note_effect();
        let value = self.choices.next().ok_or(Stop::Pause)?;
        self.total += site.distribution.score_real(value, &[]).ok_or(Fault::NotRepeatable)?;
        hold_impossible(site.distribution, value);
        Ok(value.clone())
    }

    fn watches(&self) -> bool {
        true
    }

    fn differentiates(&self) -> bool {
        true
    }

    fn weigh(&mut self, weight: &Weight, _: &mut Random) -> f64 {
        Recording::note_effect();
        self.total += weight.real;
        weight.log_weight
    }
}

/// An impossible outcome has no run of its own. That of the first possible one, which may be `chosen`,
/// records that it is impossible, so that no replay goes on without it once it is not.
fn hold_impossible(distribution: &dyn AnyDistribution, chosen: &Value) {
    let Support::Finite { count, .. } = distribution.support() else { return };
    let outcome = |index| Recording::heeding(false, || distribution.outcome(index));
    let outcomes = (0..count).filter_map(outcome);
    let is_impossible = |own: &(Value, f64)| own.1 == f64::NEG_INFINITY;
    if outcomes.clone().find(|own| !is_impossible(own)).is_some_and(|first| first.0 == *chosen) {
        for (value, _) in outcomes.filter(is_impossible) {
            _ = distribution.score_real(&value, &[]).map(|own| own == f64::NEG_INFINITY);
        }
    }
}
