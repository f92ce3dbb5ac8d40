//! Settles each choice of a proposed execution, and adds up the choices' part of its ratio.

use ppl_core::handler::Stop;
use ppl_core::{Fault, Move, Random, Support, Value};

use super::coordinates::{correspond, shift};
use super::edit::{Decision, Edit, Reach, Request};
use super::record::Place;

/// The running account of one proposal.
pub(super) struct Reviser<'a> {
    edit: &'a mut dyn Edit,
    pub reach: Reach,
    /// Whether the execution may be going differently from the old one at this point.
    pub departed: bool,
    pub log_ratio: f64,
    /// Of the values that were carried or set, whatever the ratio of their moves.
    pub log_prior_gain: f64,
}

impl<'a> Reviser<'a> {
    #[inline]
    pub fn new(edit: &'a mut dyn Edit) -> Self {
        let reach = edit.reach();
        Self { edit, reach, departed: reach == Reach::All, log_ratio: 0.0, log_prior_gain: 0.0 }
    }

    /// Whether the edit is asked about the choice that was at `place`, or about a new one.
    #[inline]
    pub fn reaches(&self, place: Option<Place>) -> bool {
        match (self.reach, place) {
            (Reach::One(own), _) => place == Some(own),
            (Reach::Parameters(first), Some(place)) => place.fold.is_none() && place.index >= first,
            (reach, _) => reach == Reach::All,
        }
    }

    /// The value and log probability of the choice.
    #[inline]
    pub fn settle(&mut self, request: &Request, random: &mut Random) -> Result<(Value, f64), Stop> {
        self.departed = true;
        let distribution = request.site.distribution;
        let decision = if self.reaches(request.old.map(|(place, _)| place)) {
            self.edit.decide(request, random)?
        } else {
            Decision::Carry
        };
        let is_set = matches!(decision, Decision::Set(_));
        let moved = match decision {
            Decision::Set(moved) => Some(moved),
            Decision::Carry => carry(request)?,
            Decision::Draw => None,
        };
        if let Some(Move { value, log_ratio }) = moved
            && let Some(log_prob) = distribution.score(&value)
        {
            let old_log_prob = request.old.map_or(0.0, |(_, old)| old.log_prob);
            self.log_ratio += log_ratio + (log_prob - old_log_prob);
            self.log_prior_gain += log_prob - old_log_prob;
            // The model must never see an impossible value: it may use it as an index.
            return match log_prob {
                _ if log_prob.is_finite() => Ok((value, log_prob)),
                _ if log_prob.is_nan() => Err(Fault::InvalidWeight(log_prob).into()),
                _ => Err(Stop::Reject),
            };
        }
        if is_set {
            Err(Fault::Unsupported("a move gave this choice a value of another type"))?;
        }
        let value = distribution.draw(random);
        let log_prob = distribution.score(&value).filter(|log_prob| log_prob.is_finite());
        let unscored =
            Fault::Unsupported("this distribution drew a value whose `log_prob` is not finite");
        Ok((value, log_prob.ok_or(unscored)?))
    }
}

/// Where the old value goes, or `None` to draw afresh. Each rule here holds in reverse too.
#[inline]
fn carry(request: &Request) -> Result<Option<Move<Value>>, Stop> {
    let Some((_, old)) = request.old else { return Ok(None) };
    if let Support::Seed { .. } = request.support {
        // An estimate is renewed with whatever it is an estimate of.
        return Ok(None);
    } else if old.support == request.support {
        return Ok(Some(Move::symmetric(old.value.clone())));
    }
    if !correspond(old.support, request.support) {
        return Ok(None);
    }
    // The bounds have moved, and the value keeps its place between them.
    let kept = shift(&old.value, (old.support, request.support), |_| 0.0);
    kept.map(|(value, log_ratio)| Some(Move { value, log_ratio })).ok_or(Stop::Reject)
}
