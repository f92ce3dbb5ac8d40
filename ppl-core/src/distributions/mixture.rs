use super::require::{self, Checked};
use super::{Categorical, log_sum_exp};
use crate::{Distribution, Random, Support};

/// A draw from one of several components, with the choice of component summed out.
///
/// Components of different types go in as `&dyn Distribution<Value = _>`. They must be all discrete
/// or all continuous, since a probability and a density do not add; for a spike and a slab, sample
/// the component in the model.
///
/// ```
/// # use ppl_core::{Distribution, distributions::{Delta, Mixture, Poisson}};
/// let parts: [&dyn Distribution<Value = usize>; 2] = [&Delta::new(0), &Poisson::new(30.0)];
/// let zero_inflated = Mixture::new(&[0.25, 0.75], &parts);
/// assert!((zero_inflated.log_prob(&0).exp() - 0.25).abs() < 1e-9);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mixture<'a, D> {
    weights: &'a [f64],
    components: &'a [D],
}

impl<'a, D: Distribution> Mixture<'a, D> {
    /// Needs a component for each weight. The weights need not sum to one.
    #[inline]
    pub fn new(weights: &'a [f64], components: &'a [D]) -> Self {
        Self { weights, components }
    }

    /// Outcomes take turns among the components, so a discrete support has this many times the
    /// indices of the largest.
    fn turns(&self) -> u64 {
        self.components.len() as u64
    }
}

/// The smallest support that holds both.
fn union(left: Support, right: Support) -> Support {
    use Support::{Countable, Finite, Interval};
    match (left, right) {
        (Interval { low, high }, Interval { low: other_low, high: other_high }) => {
            Interval { low: low.min(other_low), high: high.max(other_high) }
        }
        (Finite { count, key }, Finite { count: other_count, key: other }) => {
            Finite { count: count.max(other_count), key }.restricted(other)
        }
        (
            Finite { key, .. } | Countable { key },
            Finite { key: other, .. } | Countable { key: other },
        ) => Countable { key }.restricted(other),
        _ if left == right => left,
        _ => Support::Other,
    }
}

impl<D: Distribution> Distribution for Mixture<'_, D> {
    type Value = D::Value;

    /// # Panics
    /// When called directly with too few components. Effects report that as an error first.
    #[inline]
    fn sample(&self, random: &mut Random) -> D::Value {
        self.components[random.pick(self.weights)].sample(random)
    }

    #[inline]
    fn log_prob(&self, value: &D::Value) -> f64 {
        let index = Categorical::new(self.weights);
        let term =
            |(part, component): (usize, &D)| index.log_prob(&part) + component.log_prob(value);
        log_sum_exp(self.components.iter().enumerate().map(term))
    }

    fn support(&self) -> Support {
        match self.components.iter().map(D::support).reduce(union).unwrap_or(Support::Other) {
            Support::Finite { count, key } => {
                Support::Finite { count: count.saturating_mul(self.turns()), key }
            }
            support => support,
        }
    }

    fn outcome(&self, index: u64) -> Option<D::Value> {
        let (turn, index) = (index.checked_rem(self.turns())? as usize, index / self.turns());
        let component = &self.components[turn];
        if matches!(component.support(), Support::Finite { count, .. } if index >= count) {
            return None;
        }
        // A value belongs to the first component that can have it.
        let value = component.outcome(index)?;
        let owner = self.components.iter().position(|own| own.log_prob(&value) > f64::NEG_INFINITY);
        (owner == Some(turn)).then_some(value)
    }

    #[inline]
    fn check(&self) -> Checked {
        require::weights("Mixture's weights", require::total_of(self.weights))?;
        require::length(
            "Mixture's number of components",
            self.components.len(),
            self.weights.len(),
        )?;
        let expected = self.components[0].support().dimension();
        self.components.iter().try_for_each(|component| {
            component.check()?;
            let found = component.support().dimension();
            let parameter = "the number of real coordinates of a Mixture's component";
            require::that(found == expected, parameter, "the same for all", found as f64)
        })
    }
}
