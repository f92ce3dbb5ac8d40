//! A probability for each distinct value.

use std::hash::{BuildHasher, Hash, Hasher};

use indexmap::IndexMap;
use ppl_core::handler::Trust;
use ppl_core::{Datum, Distribution, Random, Support};
use rustc_hash::FxBuildHasher;

use crate::weights::Cumulative;

/// A probability for each distinct value, most probable first. It is a [`Distribution`] too.
///
/// For real values, wrap them in [`OrderedFloat`](ordered_float::OrderedFloat).
#[derive(Clone, Debug)]
pub struct Marginal<K> {
    probabilities: IndexMap<K, f64, FxBuildHasher>,
    cumulative: Cumulative,
    support: std::sync::OnceLock<Support>,
    trust: Trust,
}

impl<K: Eq + Hash> Marginal<K> {
    pub(super) fn new(mut probabilities: IndexMap<K, f64, FxBuildHasher>, trust: Trust) -> Self {
        probabilities.retain(|_, probability| *probability > 0.0);
        probabilities.sort_by(|_, left, _, right| right.total_cmp(left));
        let cumulative = probabilities.values().copied().collect();
        Self { probabilities, cumulative, support: std::sync::OnceLock::new(), trust }
    }

    /// A model that reads it is only as good as its posterior was.
    #[inline]
    fn read(&self) -> &IndexMap<K, f64, FxBuildHasher> {
        self.trust.rely_on();
        &self.probabilities
    }

    /// The probability of `value`: 0 if it never came up.
    pub fn probability(&self, value: &K) -> f64 {
        self.read().get(value).copied().unwrap_or(0.0)
    }

    /// Each value with its probability, most probable first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&K, f64)> {
        self.read().iter().map(|(value, &probability)| (value, probability))
    }

    /// The most probable value.
    #[expect(clippy::missing_panics_doc, reason = "it is never empty")]
    pub fn mode(&self) -> &K {
        self.read().keys().next().expect("a posterior is never empty")
    }
}

impl<K: Datum + Eq + Hash> Distribution for Marginal<K> {
    type Value = K;

    fn sample(&self, random: &mut Random) -> K {
        self.read().keys()[self.cumulative.pick(random)].clone()
    }

    fn log_prob(&self, value: &K) -> f64 {
        self.probability(value).ln()
    }

    fn support(&self) -> Support {
        *self.support.get_or_init(|| Support::of(self.read().keys()))
    }

    fn outcome(&self, index: u64) -> Option<K> {
        Some(self.read().get_index(index.try_into().ok()?)?.0.clone())
    }
}

/// To about twelve digits, as for a [`Posterior`](crate::Posterior).
impl<K: Eq + Hash> PartialEq for Marginal<K> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().len() == other.iter().len()
            && self.iter().all(|(value, own)| rounded(other.probability(value)) == rounded(own))
    }
}

impl<K: Eq + Hash> Eq for Marginal<K> {}

impl<K: Eq + Hash> Hash for Marginal<K> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        hash_chances(self.iter(), state);
    }
}

/// Without the last bits, which depend on the order in which the evidence came.
pub(super) fn rounded(probability: f64) -> u64 {
    (probability.to_bits() + (1 << 11)) >> 12
}

/// The same in any order.
pub(super) fn hash_chances(
    chances: impl Iterator<Item = (impl Hash, f64)>,
    state: &mut impl Hasher,
) {
    let hash = |(value, own)| Random::derive_seed(FxBuildHasher.hash_one(value), rounded(own));
    state.write_u64(chances.map(hash).fold(0, u64::wrapping_add));
}
