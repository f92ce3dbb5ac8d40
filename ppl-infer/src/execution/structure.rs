//! Sorts executions into a few classes by their structure.

use ppl_core::{Random, Support};
use rustc_hash::FxHashMap;

use super::record::{Choice, Execution};

/// More classes than this could not each be given enough work.
const MOST_CLASSES: usize = 16;
/// The share of draws that may fall outside them.
const MOST_OTHERS: f64 = 0.1;

/// The commonest structures among some executions, as classes 0, 1, …, and one class for all others.
#[derive(Clone, Debug, Default)]
pub struct Structures {
    grain: Grain,
    keys: Vec<u64>,
}

/// What tells structures apart, finest first.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Grain {
    /// The discrete parameters and the shape.
    #[default]
    Whole,
    /// The values of the discrete choices outside any fold.
    Discrete,
    /// The number of choices, and of the parameters' coordinates.
    Shape,
    /// The first discrete parameter.
    First,
}

impl Structures {
    /// The finest classes that are few enough. There is only one if none tell the `draws` apart.
    pub fn of(draws: &[&Execution]) -> Self {
        let by = |grain: Grain| {
            let mut counts = FxHashMap::<u64, usize>::default();
            for draw in draws {
                *counts.entry(grain.key(draw.parameters().iter(), draw.count())).or_default() += 1;
            }
            let mut counts: Vec<_> = counts.into_iter().map(|(key, count)| (count, key)).collect();
            counts.sort_unstable_by(|left, right| right.cmp(left));
            let others: usize = counts.iter().skip(MOST_CLASSES).map(|own| own.0).sum();
            let keys = counts.iter().take(MOST_CLASSES).map(|own| own.1).collect();
            let is_apt = counts.len() > 1 && others as f64 <= MOST_OTHERS * draws.len() as f64;
            is_apt.then_some(Self { grain, keys })
        };
        [Grain::Whole, Grain::Discrete, Grain::Shape, Grain::First]
            .into_iter()
            .find_map(by)
            .unwrap_or_default()
    }

    /// How many classes there are.
    pub fn count(&self) -> usize {
        self.keys.len() + 1
    }

    /// Whether the classes differ in their discrete parameters as a whole, or in their shape.
    pub fn are_open(&self) -> bool {
        self.count() > 1 && self.grain != Grain::First
    }

    /// Whether a class leaves no discrete parameter free.
    pub(crate) fn are_listed(&self) -> bool {
        self.count() > 1 && matches!(self.grain, Grain::Whole | Grain::Discrete)
    }

    /// The class of `execution`.
    pub fn class(&self, execution: &Execution) -> usize {
        self.class_of(execution.parameters().iter(), execution.count())
    }

    #[inline]
    pub(crate) fn class_of<'c>(
        &self,
        parameters: impl Iterator<Item = &'c Choice>,
        count: usize,
    ) -> usize {
        if self.keys.is_empty() {
            return 0;
        }
        let key = self.grain.key(parameters, count);
        self.keys.iter().position(|&own| own == key).unwrap_or(self.keys.len())
    }
}

impl Grain {
    #[inline]
    fn key<'c>(self, parameters: impl Iterator<Item = &'c Choice>, count: usize) -> u64 {
        let (mut values, mut shape) = (0, (count as u64) << 32);
        for Choice { value, support, .. } in parameters {
            shape += support.dimension() as u64;
            if self != Self::Shape && support.is_listed() {
                values = Random::derive_seed(
                    values,
                    value.number().map_or_else(|| Support::key_of(value), f64::to_bits),
                );
                if self == Self::First {
                    break;
                }
            }
        }
        if matches!(self, Self::Whole | Self::Shape) { values ^ shape } else { values }
    }
}

/// A weight for each class of structure, by which a target departs from its model.
#[derive(Clone, Debug, Default)]
pub struct Tilt {
    /// The classes.
    pub structures: Structures,
    /// One for each. -∞ keeps a chain out of a class.
    pub log_weights: Vec<f64>,
}
