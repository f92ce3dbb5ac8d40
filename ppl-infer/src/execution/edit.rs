//! How a proposed execution departs from the current one.

use ppl_core::handler::{Site, Stop};
use ppl_core::{Choices, Fault, Move, Random, Support, Value};

use super::coordinates::shift;
use super::record::{Address, Choice, Place};

/// Decides the choices of a proposed execution; see [`Target::update`](crate::transition::Target).
pub trait Edit {
    /// Which choices it is asked about. The model's other choices are carried over.
    fn reach(&self) -> Reach {
        Reach::All
    }

    /// Decides one choice.
    ///
    /// # Errors
    /// [`Stop::Reject`] turns the proposal down.
    fn decide(&mut self, request: &Request, random: &mut Random) -> Result<Decision, Stop>;
}

/// The choices that an [`Edit`] may change. What comes before them is not scored again, and a fold
/// runs only the steps that they affect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// One choice.
    One(Place),
    /// The choices outside any fold, from this index on.
    Parameters(usize),
    /// Every choice, old or new.
    All,
}

/// A choice that the proposed execution has come to.
#[non_exhaustive]
pub struct Request<'a> {
    /// Its distribution and position.
    pub site: &'a Site<'a>,
    /// Its address within its step.
    pub address: Address,
    /// The index of its fold, if it is in one.
    pub fold: Option<usize>,
    /// Its distribution's support.
    pub support: Support,
    /// The choice of the current execution that has the same address.
    pub old: Option<(Place, &'a Choice)>,
}

/// What becomes of one choice.
pub enum Decision {
    /// It keeps the old value if its type and support are the same, or its place between bounds that
    /// have moved. Otherwise it is drawn.
    Carry,
    /// It is drawn from its distribution, as the reverse move must draw the old one.
    Draw,
    /// It takes a value of its own type, with the move's part of the ratio.
    Set(Move<Value>),
}

impl Request<'_> {
    /// Sets a value as if it had been drawn: neither its probability nor the old one's enters the
    /// ratio. That suits a move that rearranges choices, and accounts for them all itself.
    ///
    /// # Errors
    /// Rejects a value of another type.
    pub fn replace(&self, value: Value) -> Result<Decision, Stop> {
        let log_prob = self.site.distribution.score(&value).ok_or(Stop::Reject)?;
        Ok(self.relocate(value, log_prob))
    }

    /// Sets a value that had `log_prob` at another address. Its change of probability enters the ratio.
    pub fn relocate(&self, value: Value, log_prob: f64) -> Decision {
        let log_ratio = self.old.map_or(0.0, |(_, old)| old.log_prob) - log_prob;
        Decision::Set(Move { value, log_ratio })
    }

    /// Adds `step(k)` to coordinate k of the old value, on the scale where it has no bounds. The
    /// ratio is the Jacobian.
    ///
    /// # Errors
    /// Rejects a choice that is not continuous, or a value at the very edge of its support.
    #[inline]
    pub fn shift(&self, step: impl FnMut(usize) -> f64) -> Result<Decision, Stop> {
        let (_, old) = self.old.ok_or(Stop::Reject)?;
        let (value, log_ratio) =
            shift(&old.value, (old.support, self.support), step).ok_or(Stop::Reject)?;
        Ok(Decision::Set(Move { value, log_ratio }))
    }
}

/// An edit of the choice at a place, by a closure.
pub struct At<F>(Place, F);

impl<F: FnMut(&Request, &mut Random) -> Result<Decision, Stop>> At<F> {
    /// Has `decide` decide the choice at `place`.
    pub fn new(place: Place, decide: F) -> Self {
        Self(place, decide)
    }
}

impl<F: FnMut(&Request, &mut Random) -> Result<Decision, Stop>> Edit for At<F> {
    fn reach(&self) -> Reach {
        Reach::One(self.0)
    }

    #[inline]
    fn decide(&mut self, request: &Request, random: &mut Random) -> Result<Decision, Stop> {
        self.1(request, random)
    }
}

/// Changes nothing, though the execution may run further.
pub(crate) struct Keep;

impl Edit for Keep {
    fn reach(&self) -> Reach {
        Reach::Parameters(usize::MAX)
    }

    fn decide(&mut self, _: &Request, _: &mut Random) -> Result<Decision, Stop> {
        Ok(Decision::Carry)
    }
}

/// The choices take these values, in order.
pub(crate) struct Load<'a>(pub std::slice::Iter<'a, Value>);

impl Edit for Load<'_> {
    fn decide(&mut self, _: &Request, _: &mut Random) -> Result<Decision, Stop> {
        Ok(Decision::Set(Move::symmetric(self.0.next().ok_or(Fault::NotRepeatable)?.clone())))
    }
}

/// The choices with these names take these values.
impl Edit for &Choices {
    fn decide(&mut self, request: &Request, _: &mut Random) -> Result<Decision, Stop> {
        let distribution = request.site.distribution;
        Ok(match distribution.name().and_then(|name| Some((name, self.value(name)?))) {
            Some((name, value)) => Decision::Set(Move::symmetric(distribution.adopt(name, value)?)),
            None => Decision::Carry,
        })
    }
}
