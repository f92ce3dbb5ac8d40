//! Turns weights into a sorted list of ancestors.
//!
//! Every scheme marks where each particle's children end. A child's ancestor is then the number of
//! marks up to its place, so no branch depends on a weight.

use ppl_core::Random;

use crate::contract::key::keywords;
use crate::weights::{Cumulative, Weights};

/// A way to turn weights into numbers of copies. Each is unbiased.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resampling {
    /// Evenly spaced points with one random offset: the fastest, and usually the least noisy.
    Systematic,
    /// One random point in each of as many equal parts as there are particles.
    Stratified,
    /// The whole part of each expected count, and the rest multinomially.
    Residual,
    /// Independent draws.
    Multinomial,
}

keywords!(Resampling {
    "systematic" => Self::Systematic,
    "stratified" => Self::Stratified,
    "residual" => Self::Residual,
    "multinomial" => Self::Multinomial,
});

/// Working memory, and the last result.
#[derive(Clone, Default)]
pub struct Resampler {
    /// One longer than the population while it is filled.
    ancestors: Vec<u32>,
    counts: Vec<u32>,
    offsets: Vec<f64>,
    cumulative: Cumulative,
}

impl Resampler {
    /// One ancestor for each particle, in order.
    pub fn resample(
        &mut self,
        scheme: Resampling,
        weights: &Weights,
        random: &mut Random,
    ) -> &[u32] {
        let count = weights.linear.len();
        let scale = count as f64 / weights.total;
        // Where each particle's share ends, on a line as long as the population.
        let ends = || {
            weights.linear.iter().scan(0.0, move |sum, weight| {
                *sum += weight;
                Some(*sum * scale)
            })
        };
        match scheme {
            Resampling::Systematic => {
                let offset = random.uniform_among(|| ends().map(|end| end.ceil() - end).collect());
                // In fixed point, because a chain of integer additions is several times faster.
                let places = 50 - count.ilog2();
                let unit = (1_u64 << places) as f64;
                let ends = weights.linear.iter().scan((offset * unit) as u64, |sum, weight| {
                    *sum += rounded(weight * (scale * unit));
                    Some((*sum >> places) as u32)
                });
                fill(&mut self.ancestors, weights, ends)
            }
            Resampling::Stratified => {
                let within = |stratum: usize| ends().map(|end| end - stratum as f64).collect();
                self.offsets.clear();
                self.offsets
                    .extend((0..count).map(|stratum| random.uniform_among(|| within(stratum))));
                let points_before = |end: f64| {
                    let whole = (end as usize).min(count - 1);
                    whole as u32 + u32::from(self.offsets[whole] < end - whole as f64)
                };
                fill(&mut self.ancestors, weights, ends().map(points_before))
            }
            Resampling::Residual => {
                // Rounding must not turn a whole expected count into a fraction.
                let whole = |weight: &f64| (weight * scale + 1e-12).floor();
                self.counts.clear();
                self.counts.extend(weights.linear.iter().map(|weight| whole(weight) as u32));
                let placed: u32 = self.counts.iter().sum();
                let fraction = |weight| (weight * scale - whole(weight)).max(0.0);
                self.cumulative.refill(weights.linear.iter().map(fraction));
                self.add_draws(count.saturating_sub(placed as usize), weights, random)
            }
            Resampling::Multinomial => self.multinomial(None, weights, random),
        }
    }

    /// Independent draws. With a `retained` ancestor, that is one of them: conditional resampling.
    pub fn multinomial(
        &mut self,
        retained: Option<usize>,
        weights: &Weights,
        random: &mut Random,
    ) -> &[u32] {
        let count = weights.linear.len();
        self.counts.clear();
        self.counts.resize(count, 0);
        if let Some(retained) = retained {
            self.counts[retained] = 1;
        }
        self.cumulative.refill(weights.linear.iter().copied());
        self.add_draws(count - usize::from(retained.is_some()), weights, random)
    }

    fn add_draws(&mut self, draws: usize, weights: &Weights, random: &mut Random) -> &[u32] {
        for _ in 0..draws {
            self.counts[self.cumulative.pick(random)] += 1;
        }
        let ends = self.counts.iter().scan(0, |sum, count| {
            *sum += count;
            Some(*sum)
        });
        fill(&mut self.ancestors, weights, ends)
    }
}

/// The nearest whole number to `x`, for 0 ≤ `x` < 2⁵². A cast would also test for overflow and NaN.
#[inline]
fn rounded(x: f64) -> u64 {
    const ROUNDER: f64 = (1_u64 << 52) as f64;
    (x + ROUNDER).to_bits() - ROUNDER.to_bits()
}

/// `ends` has, for each particle, the number of children of it and of those before it.
#[inline]
fn fill<'a>(
    ancestors: &'a mut Vec<u32>,
    weights: &Weights,
    ends: impl Iterator<Item = u32>,
) -> &'a [u32] {
    let count = weights.log.len();
    ancestors.clear();
    ancestors.resize(count + 1, 0);
    // The last living particle takes all that is left, whatever the rounding.
    let last_living = weights.log.iter().rposition(|&log| log > f64::NEG_INFINITY).unwrap_or(0);
    let marks = &mut ancestors[..=count];
    for (_, end) in (0..last_living).zip(ends) {
        marks[(end as usize).min(count)] += 1;
    }
    ancestors.truncate(count);
    let mut passed = 0;
    for ancestor in ancestors.iter_mut() {
        passed += *ancestor;
        *ancestor = passed;
    }
    ancestors
}

#[cfg(test)]
mod tests {
    use ppl_core::scripted::for_each_outcome;

    use super::*;

    #[test]
    fn every_scheme_gives_each_particle_its_expected_number_of_children() {
        use Resampling::{Multinomial, Residual, Stratified, Systematic};
        for shares in [[0.0, 0.55, 0.05, 0.4, 0.0], [0.2; 5], [0.1, 0.0, 0.0, 0.3, 0.6]] {
            let mut weights = Weights::equal(5);
            weights.log = shares.map(f64::ln).to_vec();
            weights.refresh();
            for scheme in [Systematic, Stratified, Residual, Multinomial] {
                let mut children = [0.0; 5];
                let draw = || {
                    Resampler::default().resample(scheme, &weights, &mut Random::new(0)).to_vec()
                };
                for_each_outcome(draw, |ancestors, probability| {
                    assert!(ancestors.len() == 5 && ancestors.is_sorted());
                    ancestors
                        .iter()
                        .for_each(|&ancestor| children[ancestor as usize] += probability);
                });
                for (children, share) in children.iter().zip(shares) {
                    assert!((children - 5.0 * share).abs() < 1e-12, "{scheme:?} on {shares:?}");
                }
            }
        }
    }
}
