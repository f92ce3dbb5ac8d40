//! Runs a model at given coordinates, plainly or while it is being recorded.

use ppl_core::handler::{Handler, Outcome, Plan, Runner, Site, Stop, Weight};
use ppl_core::real::Recording;
use ppl_core::{Failure, Fault, Random, Real, Support, Value};

use super::layout::{Entry, Layout, value_of};
use crate::contract::program::Program;
use crate::error::Error;

/// Why the density is zero at a point.
#[derive(Debug)]
pub(super) enum Zero {
    /// The model rules it out.
    Wall,
    /// The model makes other choices there.
    Branch,
    /// A number over- or underflowed.
    Overflow,
    /// The model failed there.
    Fault(Failure),
}

/// What a run came to.
#[derive(Default)]
pub(super) struct Walked<'a> {
    /// The log prior of the coordinates, and the log-likelihood.
    pub terms: [Real; 2],
    /// In a recording, the first choice with no upper bound whose parameters depend on others.
    pub centred: Option<&'a Entry>,
}

struct Walk<'a> {
    entries: std::slice::Iter<'a, Entry>,
    position: &'a [f64],
    records: bool,
    has_jacobian: bool,
    walked: Walked<'a>,
    zero: Zero,
    free: Vec<Real>,
    numbers: Vec<Real>,
}

/// Runs `model` at `position`. If it `records`, the coordinates are the recording's inputs.
pub(super) fn walk<'a>(
    (model, runner): (&dyn Program, &mut Runner),
    (layout, position): (&'a Layout, &'a [f64]),
    records: bool,
    has_jacobian: bool,
) -> Result<Result<Walked<'a>, Zero>, Error> {
    let (entries, (walked, free, numbers)) = (layout.entries.iter(), Default::default());
    let zero = Zero::Wall;
    let mut walk = Walk { entries, position, records, has_jacobian, walked, zero, free, numbers };
    let plan = Plan { stages: 0..layout.horizon, ..Plan::handled_by(&mut walk) };
    let (is_finished, log_weight) = match runner.run_with(|cx| model.run(cx, &mut None), plan) {
        Ok(Outcome::Finished { log_weight, .. }) => (true, log_weight),
        Ok(Outcome::Paused { log_weight }) => (false, log_weight),
        Ok(Outcome::Rejected) => return Ok(Err(walk.zero)),
        Err(failure) if is_local(&failure) => return Ok(Err(Zero::Fault(failure))),
        Err(failure) => return Err(failure.into()),
    };
    if walk.entries.len() > 0 || is_finished != layout.is_finished {
        return Ok(Err(Zero::Branch));
    }
    if !records {
        walk.walked.terms[1] = log_weight.into();
    }
    Ok(Ok(walk.walked))
}

/// Whether a failure may come from the point alone. A trajectory that is going astray reaches points
/// at which any model fails.
pub(super) fn is_local(failure: &Failure) -> bool {
    use Fault::{InvalidParameter, InvalidWeight, Model, TooDeep, TooLong};
    matches!(
        failure.fault(),
        InvalidParameter(_) | InvalidWeight(_) | Model(_) | TooLong(_) | TooDeep
    )
}

impl Walk<'_> {
    fn stop(&mut self, zero: Zero) -> Stop {
        self.zero = zero;
        Stop::Reject
    }
}

impl Handler for Walk<'_> {
    fn choose(&mut self, site: &Site, _: &mut Random) -> Result<Value, Stop> {
        let (distribution, support) = (site.distribution, site.distribution.support());
        let entry = self.entries.next().filter(|own| own.admits(site.position.location, support));
        let Some(Entry { fixed, .. }) = entry else { return Err(self.stop(Zero::Branch)) };
        self.numbers.clear();
        let mut log_jacobian = None;
        let value = match fixed {
            Some(value) => value.clone(),
            None => {
                let free = self.position.split_off(..support.dimension()).unwrap_or_default();
                let number = if self.records { Recording::input } else { Real::from };
                self.free.clear();
                self.free.extend(free.iter().copied().map(number));
                let bounds = if self.records { distribution.bounds() } else { None };
                let own = support.constrain(bounds, &self.free, &mut self.numbers);
                log_jacobian = self.has_jacobian.then_some(own);
                value_of(support, self.numbers.iter().copied().map(Recording::peek))
            }
        };
        let log_prob = if self.records {
            let log_prob = distribution.score_real(&value, &self.numbers);
            Recording::offer(&self.numbers);
            if let (None, Support::Interval { high: f64::INFINITY, .. }) = (fixed, support)
                && Recording::has_reached_before(self.free[0])
            {
                self.walked.centred = self.walked.centred.or(entry);
            }
            log_prob
        } else {
            distribution.score(&value).map(Real::from)
        };
        self.walked.terms[0] += log_jacobian.unwrap_or_default();
        match log_prob {
            Some(log_prob) if Recording::peek(log_prob).is_finite() => {
                self.walked.terms[0] += log_prob
            }
            Some(_) if fixed.is_none() => return Err(self.stop(Zero::Overflow)),
            _ => return Err(self.stop(Zero::Branch)),
        }
        Ok(value)
    }

    fn watches(&self) -> bool {
        self.records
    }

    fn differentiates(&self) -> bool {
        self.records
    }

    fn weigh(&mut self, weight: &Weight, _: &mut Random) -> f64 {
        Recording::note_effect();
        self.walked.terms[1] += weight.real;
        // A wall is a constant, where an overflow is the end of a slope.
        if weight.log_weight == f64::NEG_INFINITY && Recording::has(weight.real) {
            self.zero = Zero::Overflow;
        }
        weight.log_weight
    }
}
