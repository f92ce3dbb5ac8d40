use super::require::{self, Checked};
use super::special::ln_recurring;
use crate::{Datum, Distribution, Random, Support};

/// An index, in proportion to weights that need not sum to one.
///
/// ```
/// # use ppl_core::{Distribution, distributions::Categorical};
/// let index = Categorical::new(&[1.0, 3.0]);
/// assert_eq!(index.log_prob(&1), 0.75_f64.ln());
/// assert_eq!(index.over(&["x", "y"]).log_prob(&"y"), 0.75_f64.ln());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Categorical<'a> {
    weights: &'a [f64],
    total: f64,
}

/// One of a list of values; see [`Categorical::over`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CategoricalOver<'a, V> {
    index: Categorical<'a>,
    values: &'a [V],
}

impl<'a> Categorical<'a> {
    /// Needs weights that are finite, not negative, and not all zero.
    #[inline]
    pub fn new(weights: &'a [f64]) -> Self {
        Self { weights, total: require::total_of(weights) }
    }

    /// Gives the value at the index in its place. Needs a value for each weight; values may repeat.
    #[inline]
    pub fn over<V: Datum>(self, values: &'a [V]) -> CategoricalOver<'a, V> {
        CategoricalOver { index: self, values }
    }

    #[inline]
    fn log_share(&self, weight: f64) -> f64 {
        let share = weight / self.total;
        if share >= f64::MIN_POSITIVE { ln_recurring(share) } else { weight.ln() - self.total.ln() }
    }

    /// Tells apart the patterns of zero weights.
    #[inline]
    pub(super) fn key(&self) -> u64 {
        let zeros = (1..).zip(self.weights).filter(|&(_, &weight)| weight == 0.0);
        zeros.fold(0, |key, (place, _)| Random::derive_seed(key, place))
    }
}

impl Distribution for Categorical<'_> {
    type Value = usize;

    #[inline]
    fn sample(&self, random: &mut Random) -> usize {
        random.pick_of_total(self.weights.iter().copied(), self.total)
    }

    #[inline]
    fn log_prob(&self, &index: &usize) -> f64 {
        self.weights.get(index).map_or(f64::NEG_INFINITY, |&weight| self.log_share(weight))
    }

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
        require::weights("Categorical's weights", self.total)
    }
}

impl<V: Datum> Distribution for CategoricalOver<'_, V> {
    type Value = V;

    /// # Panics
    /// When called directly with too few values. Effects report that as an error first.
    #[inline]
    fn sample(&self, random: &mut Random) -> V {
        self.values[self.index.sample(random)].clone()
    }

    fn log_prob(&self, value: &V) -> f64 {
        let matching = self.values.iter().zip(self.index.weights).filter(|(own, _)| *own == value);
        self.index.log_share(matching.map(|(_, weight)| weight).sum())
    }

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
