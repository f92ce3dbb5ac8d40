use super::density::{by_density, cast};
use super::require::{self, Checked};
use crate::real::{Number, Real};
use crate::{Distribution, Point, Random, Support};

/// A grade from 0 up: how many of the `cuts` lie below `score` plus logistic noise.
///
/// ```
/// # use ppl_core::{Distribution, distributions::OrderedLogistic};
/// let rating = OrderedLogistic::new(1.0, &[-1.0, 1.0]);
/// assert!((rating.log_prob(&2).exp() - 0.5).abs() < 1e-12);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OrderedLogistic<'a, C = f64> {
    score: Real,
    cuts: &'a [C],
}

impl<'a, C: Number> OrderedLogistic<'a, C> {
    /// Needs a finite `score`, and finite `cuts` in rising order; see [`Sorted`](super::Sorted).
    #[inline]
    pub fn new(score: impl Into<Real>, cuts: &'a [C]) -> Self {
        Self { score: score.into(), cuts }
    }

    #[inline]
    fn density<N: Number>(&self, at: Point<usize>) -> N {
        let (score, grade) = (N::of(self.score), *at.value);
        let cut = |index: usize| self.cuts.get(index).map(|&cut| cast::<N>(cut));
        match (grade.checked_sub(1).and_then(cut), cut(grade)) {
            (None, None) => if grade == 0 { 0.0 } else { f64::NEG_INFINITY }.into(),
            (None, Some(high)) => -(score - high).softplus(),
            (Some(low), None) => -(low - score).softplus(),
            // The difference of two logistic functions, as a product.
            (Some(low), Some(high)) => {
                (low - high).ln_complement() - (score - high).softplus() - (low - score).softplus()
            }
        }
    }
}

impl<C: Number> Distribution for OrderedLogistic<'_, C> {
    type Value = usize;

    fn sample(&self, random: &mut Random) -> usize {
        let up_to = || self.cuts.iter().map(|cut| (cut.raw() - self.score.raw()).logistic());
        let point = random.uniform_among(|| up_to().collect());
        up_to().filter(|&share| share <= point).count()
    }

    by_density!();

    #[inline]
    fn support(&self) -> Support {
        Support::first(self.cuts.len() + 1)
    }

    #[inline]
    fn outcome(&self, index: u64) -> Option<usize> {
        index.try_into().ok()
    }

    #[inline]
    fn check(&self) -> Checked {
        require::finite("OrderedLogistic's score", self.score)?;
        let mut before = f64::MIN;
        self.cuts.iter().map(|cut| cut.raw()).try_for_each(|cut| {
            let fits = (std::mem::replace(&mut before, cut)..=f64::MAX).contains(&cut);
            require::that(fits, "OrderedLogistic's cut", "finite and at least the one before", cut)
        })
    }
}
