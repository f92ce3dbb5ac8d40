//! A posterior as a distribution, for nested inference.

use ppl_core::{Datum, Distribution, Random, Support};
use rustc_hash::FxHashMap;

use super::Posterior;

/// Running totals of weights, to draw an index from by bisection.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cumulative(Vec<f64>);

impl FromIterator<f64> for Cumulative {
    fn from_iter<I: IntoIterator<Item = f64>>(weights: I) -> Self {
        let mut cumulative = Self::default();
        cumulative.refill(weights);
        cumulative
    }
}

impl Cumulative {
    pub fn refill(&mut self, weights: impl IntoIterator<Item = f64>) {
        self.0.clear();
        self.0.extend(weights);
        let mut total = 0.0;
        for weight in &mut self.0 {
            total += *weight;
            *weight = total;
        }
    }

    #[inline]
    pub fn pick(&self, random: &mut Random) -> usize {
        let total = self.0.last().copied().unwrap_or(0.0);
        let point = random.uniform_among(|| self.0.iter().map(|sum| sum / total).collect()) * total;
        // A draw below 1 times the total rounds to below the total, so the index is in range. The
        // bits of numbers that are not negative order as the numbers do, and compare faster.
        self.0.partition_point(|sum| sum.to_bits() <= point.to_bits())
    }
}

/// The distinct values of a posterior. They need not be hashable, so they are found by a key that
/// comes from their bits or from how they print.
#[derive(Clone, Debug)]
pub(super) struct Atoms {
    /// The index of each one's first draw, and its total probability.
    atoms: Vec<(usize, f64)>,
    by_key: FxHashMap<u64, Vec<usize>>,
    cumulative: Cumulative,
    support: Support,
}

/// Up to this many values, one that its key does not find is compared with each. Equal values can
/// print differently, as sets do; once that shows, it is done for any number.
const FEW: usize = 1024;
/// Up to this many, comparing with each is faster than a key.
const UNKEYED: usize = 32;

impl Atoms {
    fn of<T: Datum>(posterior: &Posterior<T>) -> Self {
        let values = &posterior.values;
        let (atoms, by_key, cumulative) = Default::default();
        let mut found = Self { atoms, by_key, cumulative, support: Support::Other };
        let mut keys_mislead = false;
        for (index, weight) in posterior.weighted_indices() {
            let (value, count) = (&values[index], found.atoms.len());
            let mut atom = found.look_up(values, value);
            if atom.is_none() && (keys_mislead || count <= FEW) {
                atom = found.search(values, value);
                keys_mislead |= atom.is_some() && count > UNKEYED;
            }
            if let Some(atom) = atom {
                found.atoms[atom].1 += weight;
                continue;
            }
            found.atoms.push((index, weight));
            // Keys are made only once there are too many values to do without.
            let unkeyed = if count == UNKEYED { 0 } else { count };
            for (atom, &(index, _)) in
                found.atoms.iter().enumerate().skip(unkeyed).filter(|_| count >= UNKEYED)
            {
                found.by_key.entry(Support::key_of(&values[index])).or_default().push(atom);
            }
        }
        found.cumulative = found.atoms.iter().map(|&(_, probability)| probability).collect();
        found.support = Support::of(found.atoms.iter().map(|&(index, _)| &values[index]));
        found
    }

    fn look_up<T: Datum>(&self, values: &[T], value: &T) -> Option<usize> {
        let key = (!self.by_key.is_empty()).then(|| Support::key_of(value))?;
        self.by_key.get(&key)?.iter().copied().find(|&atom| values[self.atoms[atom].0] == *value)
    }

    fn search<T: Datum>(&self, values: &[T], value: &T) -> Option<usize> {
        self.atoms.iter().position(|&(index, _)| values[index] == *value)
    }
}

impl<T: Datum> Posterior<T> {
    fn atoms(&self) -> &Atoms {
        self.atoms.get_or_init(|| Atoms::of(self))
    }
}

/// The discrete distribution over its values. An observation must equal one of them.
impl<T: Datum> Distribution for Posterior<T> {
    type Value = T;

    fn sample(&self, random: &mut Random) -> T {
        let Atoms { atoms, cumulative, .. } = self.atoms();
        self.values[atoms[cumulative.pick(random)].0].clone()
    }

    fn log_prob(&self, value: &T) -> f64 {
        let known = self.atoms();
        let atom = known.look_up(&self.values, value).or_else(|| known.search(&self.values, value));
        atom.map_or(f64::NEG_INFINITY, |atom| known.atoms[atom].1.ln())
    }

    fn support(&self) -> Support {
        self.atoms().support
    }

    fn outcome(&self, index: u64) -> Option<T> {
        let &(index, _) = self.atoms().atoms.get(usize::try_from(index).ok()?)?;
        Some(self.values[index].clone())
    }
}
