use std::sync::Arc;

use super::Categorical;
use super::density::{by_density, score};
use super::require::{self, Checked};
use crate::real::{Number, Real, ln_sum_exp};
use crate::{Datum, Distribution, Point, Random, Support};

/// A draw from one of several components, with the choice of component summed out.
///
/// The components are a slice, or a tuple if their types differ. Point masses may stand beside
/// densities, as in a hurdle model: at such a point the mixture has that mass alone.
///
/// ```
/// # use ppl_core::{Distribution, distributions::{Delta, Exponential, Mixture}};
/// let parts = (Delta::new(0.0), Exponential::new(1.0));
/// let rainfall = Mixture::new(&[0.25, 0.75], &parts);
/// assert_eq!(rainfall.log_prob(&0.0), 0.25_f64.ln());
/// assert_eq!(rainfall.log_prob(&2.0), 0.75_f64.ln() - 2.0);
/// ```
#[derive(Debug, PartialEq)]
pub struct Mixture<'a, C: ?Sized, W = f64> {
    index: Categorical<'a, W>,
    count: usize,
    components: &'a C,
}

impl<C: ?Sized, W: Copy> Clone for Mixture<'_, C, W> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C: ?Sized, W: Copy> Copy for Mixture<'_, C, W> {}

/// The components of a [`Mixture`]: a list of distributions, or a tuple of two to five.
pub trait Components {
    /// What they all range over.
    type Value: Datum;
    /// How many there are.
    fn count(&self) -> usize;
    /// The one at `index`, which is below the count.
    fn at(&self, index: usize) -> &dyn Distribution<Value = Self::Value>;
}

macro_rules! lists {
    ($([$($generics:tt)*] $list:ty),*) => {$(
        impl<D: Distribution, $($generics)*> Components for $list {
            type Value = D::Value;
            #[inline(always)]
            fn count(&self) -> usize { self.len() }
            #[inline(always)]
            fn at(&self, index: usize) -> &dyn Distribution<Value = D::Value> { &self[index] }
        }
    )*};
}

lists!([] [D], [] &[D], [const N: usize] [D; N], [] Vec<D>, [] &Vec<D>, [] Box<[D]>, [] Arc<[D]>);

macro_rules! tuples {
    ($($count:literal: $($part:ident $place:tt)*;)*) => {$(
        impl<A: Distribution, $($part: Distribution<Value = A::Value>),*> Components
            for (A, $($part),*)
        {
            type Value = A::Value;
            #[inline(always)]
            fn count(&self) -> usize { $count }
            #[inline(always)]
            fn at(&self, index: usize) -> &dyn Distribution<Value = A::Value> {
                match index { $($place => &self.$place,)* _ => &self.0 }
            }
        }
    )*};
}

tuples!(2: B 1; 3: B 1 C 2; 4: B 1 C 2 D 3; 5: B 1 C 2 D 3 E 4;);

impl<'a, C: Components + ?Sized, W: Number> Mixture<'a, C, W> {
    /// Needs a component for each weight. The weights need not sum to one.
    #[inline]
    pub fn new(weights: &'a [W], components: &'a C) -> Self {
        Self { index: Categorical::new(weights), count: weights.len(), components }
    }

    #[inline(always)]
    fn parts(
        &self,
    ) -> impl Iterator<Item = &'a dyn Distribution<Value = C::Value>> + use<'a, C, W> {
        let components = self.components;
        (0..components.count()).map(move |index| components.at(index))
    }

    #[inline]
    fn density<N: Number>(&self, at: Point<C::Value>) -> N {
        let is_atom = self.is_atom(at.value);
        let parts =
            self.parts().enumerate().filter(|&(_, part)| !is_atom || has_atom(part, at.value));
        let term = |(index, part): (usize, _)| {
            self.index.density::<N>((&index).into()) + score::<N, _>(part, at)
        };
        ln_sum_exp(parts.map(term))
    }
}

fn is_listed(support: Support) -> bool {
    matches!(support, Support::Finite { .. } | Support::Countable { .. })
}

/// A law that lists its reals has nothing but atoms, whether it says so or not.
#[inline(always)]
fn has_atom<V: Datum>(part: &dyn Distribution<Value = V>, value: &V) -> bool {
    Support::is_real::<V>()
        && (part.is_atom(value) || is_listed(part.support()) && part.log_prob(value).is_finite())
}

/// The smallest support that holds both.
fn union(left: Support, right: Support) -> Support {
    use Support::{Countable, Finite, Interval, Mixed};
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
        _ => {
            let key = |support| match support {
                Finite { key, .. } | Countable { key } | Mixed { key } => Some(key),
                _ => None,
            };
            let keys = key(left).into_iter().chain(key(right));
            keys.reduce(Random::derive_seed).map_or(Support::Other, |key| Mixed { key })
        }
    }
}

impl<C: Components + ?Sized, W: Number> Distribution for Mixture<'_, C, W> {
    type Value = C::Value;

    /// # Panics
    /// When called directly with too few components. Effects report that as an error first.
    #[inline]
    fn sample(&self, random: &mut Random) -> C::Value {
        self.components.at(self.index.sample(random)).sample(random)
    }

    by_density!();

    #[inline]
    fn is_atom(&self, value: &C::Value) -> bool {
        self.parts().any(|part| has_atom(part, value))
    }

    fn support(&self) -> Support {
        match self.parts().map(|part| part.support()).reduce(union).unwrap_or(Support::Other) {
            // Outcomes take turns among the components.
            Support::Finite { count, key } => {
                Support::Finite { count: count.saturating_mul(self.count as u64), key }
            }
            Support::Mixed { .. } if !Support::is_real::<C::Value>() => Support::Other,
            support => support,
        }
    }

    fn bounds(&self) -> Option<[Real; 2]> {
        let ends = |part: &dyn Distribution<Value = C::Value>| {
            let Support::Interval { low, high } = part.support() else { return None };
            Some(part.bounds().unwrap_or([low.into(), high.into()]))
        };
        self.parts().filter_map(ends).reduce(|[low, high], [other_low, other_high]| {
            [low.min(other_low), high.max(other_high)]
        })
    }

    fn outcome(&self, index: u64) -> Option<C::Value> {
        let turns = self.components.count() as u64;
        let (turn, index) = (index.checked_rem(turns)? as usize, index / turns);
        let component = self.components.at(turn);
        if matches!(component.support(), Support::Finite { count, .. } if index >= count) {
            return None;
        }
        // A value belongs to the first component that can have it.
        let value = component.outcome(index)?;
        let owner = self.parts().position(|own| own.log_prob(&value) > f64::NEG_INFINITY);
        (owner == Some(turn)).then_some(value)
    }

    #[inline]
    fn check(&self) -> Checked {
        let renamed =
            |invalid| crate::InvalidParameter { parameter: "Mixture's weights", ..invalid };
        self.index.check().map_err(renamed)?;
        require::length("Mixture's number of components", self.components.count(), self.count)?;
        let mut expected = 0;
        self.parts().try_for_each(|component| {
            component.check()?;
            let found = component.support().dimension();
            let fits = found == 0 || expected == 0 || found == expected;
            expected = expected.max(found);
            let parameter = "the number of real coordinates of a Mixture's density";
            require::that(fits, parameter, "the same for all", found as f64)
        })
    }
}
