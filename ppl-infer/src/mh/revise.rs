//! Decides each choice of a proposed execution: edited, carried over, or drawn afresh.
//!
//! A fresh choice is proposed with exactly its prior probability, and so is a vanished one in the
//! reverse move, so neither appears in the acceptance ratio. Every other choice adds
//! ln p(new) − ln p(old), and the log Jacobian or Hastings ratio of how it was moved.

use ppl_core::handler::{Site, Stop};
use ppl_core::{Choices, Fault, Move, Random, Support, Value};

use super::coordinates::{correspond, shift};
use super::execution::{Choice, Place};

/// How a proposed execution departs from the current one.
pub(super) enum Edit<'a> {
    /// Not at all, though it may run further.
    Keep,
    /// In one choice. That choice's own proposal, if it has one, overrides the way.
    Single(Place, Way),
    /// In the continuous choices outside folds. Choice i's steps start at `offsets[i]`.
    Shift { offsets: &'a [Option<usize>], steps: &'a [f64] },
    /// In the named choices, which must each be carried over exactly once.
    Set(&'a Choices),
    /// In every choice.
    Redraw,
    /// New choices with these names take these values.
    Start(&'a Choices),
    /// New choices take these values, in order.
    Load(&'a [Value]),
}

/// A way to move one choice.
#[derive(Clone, Copy)]
pub(super) enum Way {
    /// A draw from its distribution.
    Prior,
    /// A normal step of this size in each coordinate.
    Walk(f64),
    /// Adds to an integer, or negates a boolean.
    Hop(i64),
}

/// The running account of one proposal.
#[derive(Clone, Copy)]
pub(super) struct Reviser<'a> {
    pub edit: &'a Edit<'a>,
    /// Whether the execution may be going differently from the old one at this point.
    pub departed: bool,
    pub log_ratio: f64,
    /// The coordinates shifted, the names set or the values loaded.
    pub edited: usize,
}

impl<'a> Reviser<'a> {
    pub fn new(edit: &'a Edit<'a>) -> Self {
        let departed = matches!(edit, Edit::Set(_) | Edit::Redraw);
        Self { edit, departed, log_ratio: 0.0, edited: 0 }
    }

    /// Whether the old choice at `place` comes through untouched, with nothing to score again.
    #[inline]
    pub fn leaves_alone(&self, place: Place) -> bool {
        !self.departed
            && match self.edit {
                Edit::Single(target, _) => *target != place,
                Edit::Shift { offsets, .. } => {
                    place.fold.is_some() || offsets[place.index].is_none()
                }
                _ => true,
            }
    }

    /// The value and log probability of the choice at `site`, whose address `old` had before.
    #[inline]
    pub fn decide(
        &mut self,
        site: &Site,
        support: Support,
        old: Option<(Place, &Choice)>,
        random: &mut Random,
    ) -> Result<(Value, f64), Stop> {
        self.departed = true;
        if let Some((place, old)) = old
            && let Some(Move { value, log_ratio }) =
                self.carry(site, support, place, old, random)?
            && let Some(log_prob) = site.distribution.score(&value)
        {
            self.log_ratio += log_ratio + (log_prob - old.log_prob);
            if matches!(self.edit, Edit::Single(target, Way::Hop(_)) if *target == place) {
                self.screen(log_prob - old.log_prob, random)?;
            }
            return possible(value, log_prob);
        }
        self.draw(site, random)
    }

    /// An integer may set how long the model runs, so a hop far down its prior is turned away before
    /// the model sees it. This is delayed acceptance (Christen and Fox, 2005): a part of the ratio
    /// that changes sign with the move is tested now, and left out of the final test.
    #[inline]
    fn screen(&mut self, log_prior_gain: f64, random: &mut Random) -> Result<(), Stop> {
        const FAR: f64 = 12.0;
        let excess = log_prior_gain - log_prior_gain.clamp(-FAR, FAR);
        self.log_ratio -= excess;
        if excess.is_nan() || random.accept(excess) { Ok(()) } else { Err(Stop::Reject) }
    }

    /// Where the old value goes, or `None` to draw afresh. Each rule here holds in reverse too.
    #[inline]
    fn carry(
        &mut self,
        site: &Site,
        support: Support,
        place: Place,
        old: &Choice,
        random: &mut Random,
    ) -> Result<Option<Move<Value>>, Stop> {
        let supports = (old.support, support);
        let moved = |shifted: Option<(Value, f64)>| {
            shifted.map(|(value, log_ratio)| Some(Move { value, log_ratio })).ok_or(Stop::Reject)
        };
        match *self.edit {
            Edit::Single(target, _) if target == place && old.has_proposal => {
                return site.distribution.propose(&old.value, random).map(Some).ok_or(Stop::Reject);
            }
            Edit::Single(target, way) if target == place => {
                return match way {
                    Way::Prior => Ok(None),
                    Way::Walk(size) => {
                        moved(shift(&old.value, supports, |_| size * random.normal()))
                    }
                    Way::Hop(offset) => {
                        let negated = old.value.get().map(|truth: bool| Value::new(!truth));
                        moved(
                            negated
                                .or_else(|| old.value.offset_by(offset))
                                .map(|value| (value, 0.0)),
                        )
                    }
                };
            }
            Edit::Shift { offsets, steps }
                if place.fold.is_none() && correspond(old.support, support) =>
            {
                if let Some(offset) = offsets[place.index] {
                    self.edited += support.dimension();
                    return moved(shift(&old.value, supports, |index| steps[offset + index]));
                }
            }
            Edit::Set(choices) => {
                if let Some(name) = old.name
                    && let Some(value) = choices.value(name)
                {
                    let same_choice = site.distribution.name() == old.name
                        && support.dimension() == old.support.dimension();
                    self.edited += 1;
                    return moved(
                        same_choice.then_some((site.distribution.adopt(name, value)?, 0.0)),
                    );
                }
                Self::refuse_if_named(choices, site)?;
            }
            _ => {}
        }
        if old.support == support {
            Ok(Some(Move::symmetric(old.value.clone())))
        } else if correspond(old.support, support) {
            // The bounds have moved, and the value keeps its place between them.
            moved(shift(&old.value, supports, |_| 0.0))
        } else {
            Ok(None)
        }
    }

    /// A name that is set must belong to one and the same choice before and after.
    fn refuse_if_named(choices: &Choices, site: &Site) -> Result<(), Stop> {
        let is_set = site.distribution.name().is_some_and(|name| choices.value(name).is_some());
        if is_set { Err(Stop::Reject) } else { Ok(()) }
    }

    fn draw(&mut self, site: &Site, random: &mut Random) -> Result<(Value, f64), Stop> {
        let given = match *self.edit {
            Edit::Start(choices) => Some(super::starting_value(choices, site, random)?),
            Edit::Load(values) => {
                self.edited += 1;
                Some(values.get(self.edited - 1).ok_or(Fault::NotRepeatable)?.clone())
            }
            Edit::Set(choices) => Self::refuse_if_named(choices, site).map(|()| None)?,
            _ => None,
        };
        let is_drawn = given.is_none();
        let value = given.unwrap_or_else(|| site.distribution.draw(random));
        let log_prob = site.distribution.score(&value).ok_or(Fault::NotRepeatable)?;
        if is_drawn && !log_prob.is_finite() {
            Err(Fault::Unsupported(
                "this distribution drew a value whose `log_prob` is not finite",
            ))?;
        }
        possible(value, log_prob)
    }
}

/// The model must never see an impossible value: it may use it as an index.
#[inline]
fn possible(value: Value, log_prob: f64) -> Result<(Value, f64), Stop> {
    match log_prob {
        _ if log_prob.is_finite() => Ok((value, log_prob)),
        _ if log_prob.is_nan() => Err(Fault::InvalidWeight(log_prob).into()),
        _ => Err(Stop::Reject),
    }
}
