use super::density::{by_density, cast, ln_again};
use super::require::{self, Checked};
use crate::real::{Number, ln_sum_exp};
use crate::{Datum, Distribution, Point, Random, Support};

/// An index, in proportion to weights that need not sum to one.
///
/// ```
/// # use ppl_core::{Distribution, distributions::Categorical};
/// let index = Categorical::new(&[1.0, 3.0]);
/// assert_eq!(index.log_prob(&1), 0.75_f64.ln());
/// assert_eq!(index.over(&["x", "y"]).log_prob(&"y"), 0.75_f64.ln());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Categorical<'a, W = f64> {
    weights: &'a [W],
    total: W,
    /// Whether those are logarithms.
    are_logs: bool,
}

/// One of a list of values; see [`Categorical::over`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CategoricalOver<'a, V, W = f64> {
    index: Categorical<'a, W>,
    values: &'a [V],
}

impl<'a, W: Number> Categorical<'a, W> {
    /// Needs weights that are finite, not negative, and not all zero.
    #[inline]
    pub fn new(weights: &'a [W]) -> Self {
        Self { weights, total: require::total_of(weights), are_logs: false }
    }

    /// By the logarithms of the weights. Some may be -∞.
    #[inline]
    pub fn from_logits(logits: &'a [W]) -> Self {
        Self { weights: logits, total: ln_sum_exp(logits.iter().copied()), are_logs: true }
    }

    /// Gives the value at the index in its place. Needs a value for each weight; values may repeat.
    #[inline]
    pub fn over<V: Datum>(self, values: &'a [V]) -> CategoricalOver<'a, V, W> {
        CategoricalOver { index: self, values }
    }

    #[inline(always)]
    pub(super) fn density<N: Number>(&self, at: Point<usize>) -> N {
        let Some(&weight) = self.weights.get(*at.value) else { return f64::NEG_INFINITY.into() };
        let (weight, total) = (cast::<N>(weight), cast::<N>(self.total));
        if self.are_logs {
            return weight - total;
        }
        let is_plain = !N::RECORDS && weight.raw() / total.raw() >= f64::MIN_POSITIVE;
        if is_plain { ln_again(weight / total) } else { weight.ln() - total.ln() }
    }

    /// Tells apart the patterns of zero weights.
    #[inline]
    pub(super) fn key(&self) -> u64 {
        let never = if self.are_logs { f64::NEG_INFINITY } else { 0.0 };
        let zeros = (1..).zip(self.weights).filter(|&(_, weight)| weight.raw() == never);
        zeros.fold(0, |key, (place, _)| Random::derive_seed(key, place))
    }
}

impl<W: Number> Distribution for Categorical<'_, W> {
    type Value = usize;

    #[inline]
    fn sample(&self, random: &mut Random) -> usize {
        let (weights, total) = (self.weights.iter().map(|weight| weight.raw()), self.total.raw());
        if self.are_logs {
            return random.pick_of_total(weights.map(|logit| (logit - total).exp()), 1.0);
        }
        random.pick_of_total(weights, total)
    }

    by_density!();

    #[inline]
    fn support(&self) -> Support {
        Support::Finite { count: self.weights.len() as u64, key: self.key() }
    }

    #[inline]
    fn outcome(&self, index: u64) -> Option<usize> {
        index.try_into().ok()
    }

    #[inline]
    fn check(&self) -> Checked {
        if self.are_logs {
            return require::finite("the largest of Categorical's logits", self.total);
        }
        require::weights("Categorical's weights", self.total.raw())
    }
}

impl<V: Datum, W: Number> CategoricalOver<'_, V, W> {
    fn density<N: Number>(&self, at: Point<V>) -> N {
        let value = at.get();
        let matching = self.values.iter().enumerate().filter(|(_, own)| *own == value);
        ln_sum_exp(matching.map(|(index, _)| self.index.density((&index).into())))
    }
}

impl<V: Datum, W: Number> Distribution for CategoricalOver<'_, V, W> {
    type Value = V;

    /// # Panics
    /// When called directly with too few values. Effects report that as an error first.
    #[inline]
    fn sample(&self, random: &mut Random) -> V {
        self.values[self.index.sample(random)].clone()
    }

    by_density!();

    fn support(&self) -> Support {
        Support::of(self.values).restricted(self.index.key())
    }

    fn is_atom(&self, value: &V) -> bool {
        Support::is_real::<V>() && self.values.contains(value)
    }

    fn outcome(&self, index: u64) -> Option<V> {
        let (value, earlier) = self.values.get(..=usize::try_from(index).ok()?)?.split_last()?;
        (!earlier.contains(value)).then(|| value.clone())
    }

    #[inline]
    fn check(&self) -> Checked {
        self.index.check()?;
        let (found, expected) = (self.values.len(), self.index.weights.len());
        require::length("Categorical's number of values", found, expected)
    }
}
