//! What a distribution is.

use std::sync::Arc;

use crate::{Datum, Move, Name, Point, Proposal, Random, Real, Support};

/// A probability distribution over `Self::Value`.
///
/// Two methods are enough for your own. Add [`support`](Self::support) and
/// [`outcome`](Self::outcome) to have it enumerated, or a continuous support to have
/// Metropolis-Hastings tune itself to it.
///
/// ```
/// use ppl_core::{Distribution, Random, Support};
///
/// #[derive(Clone, Debug, PartialEq)]
/// enum Sky { Clear, Cloudy }
///
/// struct Forecast { clear: f64 }
///
/// impl Distribution for Forecast {
///     type Value = Sky;
///
///     fn sample(&self, random: &mut Random) -> Sky {
///         if random.flip(self.clear) { Sky::Clear } else { Sky::Cloudy }
///     }
///     fn log_prob(&self, sky: &Sky) -> f64 {
///         if *sky == Sky::Clear { self.clear.ln() } else { (1.0 - self.clear).ln() }
///     }
///     fn support(&self) -> Support {
///         Support::first(2)
///     }
///     fn outcome(&self, index: u64) -> Option<Sky> {
///         [Sky::Clear, Sky::Cloudy].get(index as usize).cloned()
///     }
/// }
/// ```
pub trait Distribution {
    /// What it ranges over.
    type Value: Datum;

    /// Draws a value. Its [`log_prob`](Self::log_prob) must be finite.
    fn sample(&self, random: &mut Random) -> Self::Value;

    /// The natural logarithm of the normalised probability or density; -∞ outside the support.
    fn log_prob(&self, value: &Self::Value) -> f64;

    /// The same as a [`Real`], with its derivatives by the parameters and by the value. Without it
    /// they are found by finite differences.
    ///
    /// Write the formula here, and have `log_prob` be `self.log_prob_real(value.into()).value()`.
    fn log_prob_real(&self, at: Point<Self::Value>) -> Real {
        self.log_prob(at.get()).into()
    }

    /// The values that it can take.
    fn support(&self) -> Support {
        Support::Other
    }

    /// The ends of its support, if they are `Real`s that may depend on other choices.
    fn bounds(&self) -> Option<[Real; 2]> {
        None
    }

    /// Lists a discrete support: each value at exactly one index. An index may have no value.
    fn outcome(&self, _index: u64) -> Option<Self::Value> {
        None
    }

    /// Whether a distribution over reals or real vectors has a point mass at `value`, so that
    /// [`log_prob`](Self::log_prob) is a probability there and not a density.
    fn is_atom(&self, _value: &Self::Value) -> bool {
        false
    }

    /// Checks the parameters. Effects call this first, and report an error with the model's line.
    /// After a failed check the other methods may return anything.
    ///
    /// # Errors
    /// Names the parameter that is out of range.
    fn check(&self) -> Result<(), InvalidParameter> {
        Ok(())
    }

    /// The name that [`named`](Self::named) gave.
    fn name(&self) -> Option<Name> {
        None
    }

    /// The proposal that [`with_proposal`](Self::with_proposal) gave.
    fn proposal(&self) -> Option<&dyn Proposal<Self::Value>> {
        None
    }

    /// Names the choice, so that it shows in traces and can be held fixed or started from.
    #[inline]
    fn named(self, name: impl Into<Name>) -> Named<Self>
    where
        Self: Sized,
    {
        Named { inner: self, name: name.into() }
    }

    /// Has Metropolis-Hastings move this choice with `proposal`. Other algorithms ignore it.
    #[inline]
    fn with_proposal<P: Proposal<Self::Value>>(self, proposal: P) -> WithProposal<Self, P>
    where
        Self: Sized,
    {
        WithProposal { inner: self, proposal }
    }

    /// Has Metropolis-Hastings draw this choice's next value from `around(current)`.
    #[inline]
    fn with_drift<F, D>(self, around: F) -> WithProposal<Self, Drift<F>>
    where
        Self: Sized,
        F: Fn(&Self::Value) -> D,
        D: Distribution<Value = Self::Value>,
    {
        self.with_proposal(Drift(around))
    }
}

/// A parameter outside its range.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("{parameter} must be {requirement}, but it is {value}")]
pub struct InvalidParameter {
    /// Which one, such as "Normal's sd".
    pub parameter: &'static str,
    /// Its range, such as "positive and finite".
    pub requirement: &'static str,
    /// What it was.
    pub value: f64,
}

/// A distribution with a name; see [`Distribution::named`].
#[derive(Clone, Copy, Debug)]
pub struct Named<D> {
    inner: D,
    name: Name,
}

/// A distribution with a proposal; see [`Distribution::with_proposal`].
#[derive(Clone, Copy, Debug)]
pub struct WithProposal<D, P> {
    inner: D,
    proposal: P,
}

/// Proposes from a distribution around the current value, and works out the ratio itself.
#[derive(Clone, Copy, Debug)]
pub struct Drift<F>(pub F);

impl<V, F: Fn(&V) -> D, D: Distribution<Value = V>> Proposal<V> for Drift<F> {
    fn propose(&self, current: &V, random: &mut Random) -> Option<Move<V>> {
        let forward = self.0(current);
        let value = forward.sample(random);
        let reverse = self.0(&value);
        // A proposal with no valid way back must be refused.
        reverse.check().ok()?;
        let log_ratio = reverse.log_prob(current) - forward.log_prob(&value);
        Some(Move { value, log_ratio })
    }
}

/// Implements the listed methods, and those that define the law itself, by calling `$inner`.
macro_rules! forward {
    ($this:ident => $inner:expr; $($method:ident -> $result:ty),*) => {
        type Value = D::Value;

        #[inline(always)]
        fn sample(&$this, random: &mut Random) -> D::Value { $inner.sample(random) }
        #[inline(always)]
        fn log_prob(&$this, value: &D::Value) -> f64 { $inner.log_prob(value) }
        fn log_prob_real(&$this, at: Point<D::Value>) -> Real { $inner.log_prob_real(at) }
        fn bounds(&$this) -> Option<[Real; 2]> { $inner.bounds() }
        #[inline]
        fn support(&$this) -> Support { $inner.support() }
        #[inline]
        fn outcome(&$this, index: u64) -> Option<D::Value> { $inner.outcome(index) }
        #[inline]
        fn is_atom(&$this, value: &D::Value) -> bool { $inner.is_atom(value) }
        #[inline(always)]
        fn check(&$this) -> Result<(), InvalidParameter> { $inner.check() }
        $(#[inline(always)] fn $method(&$this) -> $result { $inner.$method() })*
    };
}

pub(crate) use forward;

impl<D: Distribution> Distribution for Named<D> {
    forward!(self => self.inner; proposal -> Option<&dyn Proposal<D::Value>>);

    #[inline(always)]
    fn name(&self) -> Option<Name> {
        Some(self.name)
    }
}

impl<D: Distribution, P: Proposal<D::Value>> Distribution for WithProposal<D, P> {
    forward!(self => self.inner; name -> Option<Name>);

    fn proposal(&self) -> Option<&dyn Proposal<D::Value>> {
        Some(&self.proposal)
    }
}

/// A guide, with the name and the proposal of its prior where it has none of its own.
pub(crate) struct Guide<'a, P, D> {
    pub prior: &'a P,
    pub guide: &'a D,
}

impl<P: Distribution, D: Distribution<Value = P::Value>> Distribution for Guide<'_, P, D> {
    forward!(self => self.guide;);

    #[inline(always)]
    fn name(&self) -> Option<Name> {
        self.guide.name().or(self.prior.name())
    }

    fn proposal(&self) -> Option<&dyn Proposal<D::Value>> {
        self.guide.proposal().or(self.prior.proposal())
    }
}

impl<D: Distribution + ?Sized> Distribution for &D {
    forward!(self => (**self); name -> Option<Name>, proposal -> Option<&dyn Proposal<D::Value>>);
}

impl<D: Distribution + ?Sized> Distribution for Arc<D> {
    forward!(self => (**self); name -> Option<Name>, proposal -> Option<&dyn Proposal<D::Value>>);
}
