//! The set of values that a distribution can take.

use std::any::TypeId;
use std::fmt::{self, Write};
use std::hash::Hasher;

use rustc_hash::FxHasher;

use crate::{Datum, Value};

/// The values that a distribution can take, as far as an algorithm needs to know.
///
/// Metropolis-Hastings keeps a choice's value only while its support stays the same, and draws it
/// afresh otherwise. A discrete support has a `key` for that: unequal sets should have unequal
/// keys. Where they do not, chains mix more slowly but are still right.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Support {
    /// The values that [`outcome`](crate::Distribution::outcome) lists for `0..count`.
    Finite {
        /// One more than the last index of an outcome.
        count: u64,
        /// Tells this set from others of its count.
        key: u64,
    },
    /// The values that [`outcome`](crate::Distribution::outcome) lists for 0, 1, 2 and so on.
    Countable {
        /// Tells this set from other endless ones.
        key: u64,
    },
    /// An interval of `f64`. Either bound may be infinite.
    Interval {
        /// The lower bound.
        low: f64,
        /// The upper bound.
        high: f64,
    },
    /// Every `Vec<f64>` of this length.
    Vector(usize),
    /// Every `Vec<f64>` of this length whose parts are positive and sum to one.
    Simplex(usize),
    /// Every `Vec<f64>` of one length whose parts rise from `low` to `high`.
    Sorted {
        /// How many parts.
        length: usize,
        /// The lower bound.
        low: f64,
        /// The upper bound.
        high: f64,
    },
    /// The Cholesky factor of every correlation matrix of this size, as a `Vec<f64>` of its rows.
    Correlation(usize),
    /// Point masses beside a density. A small step would never enter or leave them.
    Mixed {
        /// Tells where the point masses are: a value is scored in other units once they move.
        key: u64,
    },
    /// The seeds of an unbiased estimate. A chain keeps one only while nothing before it changes.
    Seed {
        /// How many particles or samples the estimate is made from.
        size: u64,
    },
    /// A set that cannot be listed or walked, such as all trees.
    Other,
}

impl Support {
    /// All of `f64`.
    pub const REAL: Self = Self::Interval { low: f64::NEG_INFINITY, high: f64::INFINITY };
    /// The positive reals.
    pub const POSITIVE: Self = Self::Interval { low: 0.0, high: f64::INFINITY };
    /// The counts 0, 1, 2 and so on.
    pub const COUNTS: Self = Self::Countable { key: 0 };

    /// The first `count` outcomes.
    #[inline]
    pub fn first(count: usize) -> Self {
        Self::Finite { count: count as u64, key: 0 }
    }

    /// The outcomes `values`, in that order.
    pub fn of<'v, V: Datum>(values: impl IntoIterator<Item = &'v V>) -> Self {
        let mut key = Key::default();
        let count = values.into_iter().map(|value| key.add(value)).count();
        Self::Finite { count: count as u64, key: key.finish() }
    }

    /// A hash of any value, by its bits or else by how it prints.
    pub fn key_of(value: &impl Datum) -> u64 {
        let mut key = Key::default();
        key.add(value);
        key.finish()
    }

    /// Whether values of type `V` are reals or real vectors, of which a listed one is an
    /// [atom](crate::Distribution::is_atom).
    #[inline]
    pub fn is_real<V: Datum>() -> bool {
        [TypeId::of::<f64>(), TypeId::of::<Vec<f64>>()].contains(&TypeId::of::<V>())
    }

    /// A subset of a discrete support, which `by` tells from other subsets.
    pub(crate) fn restricted(mut self, by: u64) -> Self {
        if let Self::Finite { key, .. } | Self::Countable { key } | Self::Mixed { key } = &mut self
        {
            *key = crate::Random::derive_seed(*key, by);
        }
        self
    }

    /// Whether its values can be listed, one after another.
    #[inline]
    pub fn is_listed(self) -> bool {
        matches!(self, Self::Finite { .. } | Self::Countable { .. })
    }

    /// The number of real coordinates of a value: 0 for a discrete support.
    #[inline]
    pub fn dimension(self) -> usize {
        match self {
            Self::Interval { .. } => 1,
            Self::Vector(length) | Self::Sorted { length, .. } => length,
            Self::Correlation(size) => size * size.saturating_sub(1) / 2,
            Self::Simplex(length) => length.saturating_sub(1),
            Self::Finite { .. }
            | Self::Countable { .. }
            | Self::Mixed { .. }
            | Self::Seed { .. }
            | Self::Other => 0,
        }
    }
}

#[derive(Default)]
struct Key(FxHasher);

impl Key {
    fn add(&mut self, value: &impl Datum) {
        match Value::bits_of(value) {
            Some(bits) => self.0.write_u64(bits),
            // A value that fails to print only gets a weaker key.
            None => write!(self, "{value:?},").unwrap_or_default(),
        }
    }

    fn finish(&self) -> u64 {
        self.0.finish()
    }
}

impl Write for Key {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.write(text.as_bytes());
        Ok(())
    }
}
