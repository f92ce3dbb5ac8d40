//! The one source of randomness.

use std::convert::Infallible;

use rand::{Rng, RngExt, TryRng};
use rand_distr::{Exp1, StandardNormal};
use rand_pcg::Pcg64Mcg;

/// A seeded stream of random numbers. It is a [`rand::Rng`], so `rand_distr`'s samplers accept it.
///
/// ```
/// let mut random = ppl_core::Random::new(1);
/// assert_eq!(random.pick(&[0.0, 2.5, 0.0]), 1);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Random {
    generator: Pcg64Mcg,
    /// Made one draw ahead, so that a branch on it need not wait for the generator.
    upcoming: u64,
}

impl Random {
    /// The stream of `seed`.
    #[inline]
    pub fn new(seed: u64) -> Self {
        Self::stream(seed, 0)
    }

    /// One of the independent streams of `seed`. Work that draws from a stream of its own gives
    /// the same result on whichever thread it runs.
    #[inline]
    pub fn stream(seed: u64, index: u64) -> Self {
        let high = Self::derive_seed(seed, index);
        let low = Self::derive_seed(high, seed);
        let mut generator = Pcg64Mcg::new(u128::from(high) << 64 | u128::from(low));
        Self { upcoming: generator.next_u64(), generator }
    }

    /// A seed for part `index` of a job, whose streams are independent of those of other parts.
    #[inline]
    pub fn derive_seed(seed: u64, index: u64) -> u64 {
        scramble(scramble(seed).wrapping_add(index))
    }

    /// A fresh seed.
    #[inline(always)]
    pub fn seed(&mut self) -> u64 {
        std::mem::replace(&mut self.upcoming, self.generator.next_u64())
    }

    /// A uniform draw from [0, 1).
    #[inline(always)]
    pub fn uniform(&mut self) -> f64 {
        self.random()
    }

    /// A uniform draw from [0, 1) of which the caller uses only the side of each of `thresholds`
    /// that it falls on. Saying so lets the `scripted` feature enumerate the caller exactly;
    /// without it `thresholds` is never called.
    #[inline(always)]
    #[cfg_attr(not(feature = "scripted"), expect(unused_variables))]
    pub fn uniform_among(&mut self, thresholds: impl FnOnce() -> Vec<f64>) -> f64 {
        #[cfg(feature = "scripted")]
        if crate::scripted::is_active() {
            return crate::scripted::decide(thresholds());
        }
        self.uniform()
    }

    /// True with probability `p`. Never true when `p` is NaN.
    #[inline(always)]
    pub fn flip(&mut self, p: f64) -> bool {
        self.uniform_among(|| vec![p]) < p
    }

    /// [`flip`](Self::flip) for the bits of a `p` in [0, 1], in integer arithmetic alone.
    #[inline(always)]
    pub(crate) fn flip_bits(&mut self, p_bits: u64) -> bool {
        #[cfg(feature = "scripted")]
        if crate::scripted::is_active() {
            return self.flip(f64::from_bits(p_bits));
        }
        // p · 2⁶³ is the significand, shifted by the exponent.
        let shift = 1023_u32.wrapping_sub((p_bits >> 52) as u32);
        self.seed() >> 1 < (p_bits << 11 | 1 << 63).unbounded_shr(shift)
    }

    /// The Metropolis-Hastings rule: true with probability min(1, exp(`log_ratio`)), and never
    /// for NaN.
    #[inline]
    pub fn accept(&mut self, log_ratio: f64) -> bool {
        log_ratio >= 0.0 || self.flip(log_ratio.exp())
    }

    /// A uniform draw from `0..count`, or 0 when that is empty.
    #[inline]
    pub fn below(&mut self, count: usize) -> usize {
        self.up_to(count.saturating_sub(1) as u64) as usize
    }

    #[inline]
    pub(crate) fn up_to(&mut self, last: u64) -> u64 {
        #[cfg(feature = "scripted")]
        if crate::scripted::is_active() {
            let count = last as f64 + 1.0;
            let thresholds = (1..=last).map(|index| index as f64 / count).collect();
            return (crate::scripted::decide(thresholds) * count) as u64;
        }
        self.random_range(0..=last)
    }

    /// An index, drawn in proportion to `weights`.
    #[inline]
    pub fn pick(&mut self, weights: &[f64]) -> usize {
        self.pick_of_total(weights.iter().copied(), weights.iter().sum())
    }

    #[inline]
    pub(crate) fn pick_of_total(
        &mut self,
        mut weights: impl ExactSizeIterator<Item = f64> + DoubleEndedIterator + Clone,
        total: f64,
    ) -> usize {
        let running_totals = || {
            weights.clone().scan(0.0, |sum, weight| {
                *sum += weight;
                Some(*sum)
            })
        };
        let thresholds = || running_totals().map(|sum| sum / total).collect();
        let point = self.uniform_among(thresholds) * total;
        // Counting has no branch to mispredict.
        let index = running_totals().filter(|&sum| sum <= point).count();
        if index < weights.len() {
            return index;
        }
        // Rounding left the point past the end.
        weights.rposition(|weight| weight > 0.0).unwrap_or(0)
    }

    /// A draw from the standard normal distribution.
    #[inline(always)]
    pub fn normal(&mut self) -> f64 {
        self.sample(StandardNormal)
    }

    /// A draw from the exponential distribution of rate 1.
    #[inline(always)]
    pub fn exponential(&mut self) -> f64 {
        self.sample(Exp1)
    }
}

/// One round of `SplitMix64` (Steele, Lea and Flood, 2014): nearby inputs get unrelated outputs.
#[inline]
fn scramble(input: u64) -> u64 {
    let bits = input.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ bits >> 31
}

impl TryRng for Random {
    type Error = Infallible;

    #[inline(always)]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok(self.seed() as u32)
    }

    #[inline(always)]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.seed())
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.generator.try_fill_bytes(bytes)
    }
}
