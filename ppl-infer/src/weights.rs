//! Sums of weights, in loops that compile to the widest vectors that the processor has.
//!
//! Sums are taken in eight fixed lanes and nothing is fused, so every width gives the same bits.

use multiversion::multiversion;
use ppl_core::Random;
use ppl_core::distributions::log_sum_exp;

const LANES: usize = 8;

/// The weights of a population.
#[derive(Clone)]
pub struct Weights {
    /// Since the last resampling.
    pub log: Vec<f64>,
    /// As multiples of the largest, from the last [`refresh`](Self::refresh).
    pub linear: Vec<f64>,
    /// The sum of those.
    pub total: f64,
    log_largest: f64,
    /// The log evidence up to the last resampling.
    log_evidence_before: f64,
}

impl Weights {
    /// `count` weights of one.
    pub fn equal(count: usize) -> Self {
        let (log, linear) = (vec![0.0; count], vec![1.0; count]);
        Self { log, linear, total: count as f64, log_largest: 0.0, log_evidence_before: 0.0 }
    }

    /// Brings the linear weights up to date, and gives the effective share of particles,
    /// (Σw)² / (N Σw²). `None` if every weight is zero.
    pub fn refresh(&mut self) -> Option<f64> {
        self.log_largest =
            Some(largest(&self.log)).filter(|&largest| largest > f64::NEG_INFINITY)?;
        let squares;
        (self.total, squares) = exponentiate(&self.log, self.log_largest, &mut self.linear);
        Some((self.total * self.total / (squares * self.log.len() as f64)).min(1.0))
    }

    /// Σ ln(mean weight), over the stretches between resamplings.
    pub fn log_evidence(&self) -> f64 {
        self.log_evidence_before + self.log_largest + (self.total / self.log.len() as f64).ln()
    }

    /// Makes the weights equal, after a resampling.
    pub fn reset(&mut self) {
        self.log_evidence_before = self.log_evidence();
        self.log.fill(0.0);
    }
}

/// ln Σw and ln Σw², over weights that come in parts.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(crate) struct LogSums(pub f64, f64);

impl LogSums {
    pub const NONE: Self = Self(f64::NEG_INFINITY, f64::NEG_INFINITY);

    pub fn of(log_weights: &[f64]) -> Self {
        let largest = largest(log_weights);
        if largest == f64::NEG_INFINITY {
            return Self::NONE;
        }
        let (mut linear, mut sums) = ([0.0; 128], (0.0, 0.0));
        for chunk in log_weights.chunks(linear.len()) {
            let (total, squares) = exponentiate(chunk, largest, &mut linear[..chunk.len()]);
            sums = (sums.0 + total, sums.1 + squares);
        }
        Self(largest + sums.0.ln(), 2.0 * largest + sums.1.ln())
    }

    pub fn add(&mut self, other: Self) {
        *self = Self(log_sum_exp([self.0, other.0]), log_sum_exp([self.1, other.1]));
    }

    /// Kish's effective number of draws.
    pub fn effective(self) -> f64 {
        (2.0 * self.0 - self.1).exp().max(1.0)
    }
}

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

/// Turns log weights into weights that sum to one.
pub(crate) fn normalise(weights: &mut [f64]) {
    let largest = largest(weights);
    let mut logs = [0.0; 64];
    let mut total = 0.0;
    for chunk in weights.chunks_mut(logs.len()) {
        let logs = &mut logs[..chunk.len()];
        logs.copy_from_slice(chunk);
        total += exponentiate(logs, largest, chunk).0;
    }
    for weight in weights {
        *weight /= total;
    }
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn largest(values: &[f64]) -> f64 {
    let larger = |left: f64, right: f64| if right > left { right } else { left };
    let (chunks, rest) = values.as_chunks::<{ 2 * LANES }>();
    let mut lanes = [f64::NEG_INFINITY; 2 * LANES];
    for chunk in chunks {
        for (lane, &value) in lanes.iter_mut().zip(chunk) {
            *lane = larger(*lane, value);
        }
    }
    lanes.iter().chain(rest).copied().fold(f64::NEG_INFINITY, larger)
}

/// Writes exp(log − `shift`) for each, and gives the sum and the sum of squares.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn exponentiate(logs: &[f64], shift: f64, linear: &mut [f64]) -> (f64, f64) {
    for (weight, &log) in linear.iter_mut().zip(logs) {
        *weight = exp_of_negative(log - shift);
    }
    let (chunks, rest) = linear.as_chunks::<LANES>();
    let (mut sums, mut squares) = ([0.0; LANES], [0.0; LANES]);
    for chunk in chunks {
        for lane in 0..LANES {
            sums[lane] += chunk[lane];
            squares[lane] += chunk[lane] * chunk[lane];
        }
    }
    let sum = sums.iter().chain(rest).sum();
    (sum, squares.iter().sum::<f64>() + rest.iter().map(|weight| weight * weight).sum::<f64>())
}

/// exp(x) for x ≤ 0, within a few units in the last place, and 0 where it would be subnormal. The
/// standard one is a library call, which cannot be vectorised.
#[inline(always)]
fn exp_of_negative(x: f64) -> f64 {
    const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
    const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
    // Adding 1.5 × 2⁵² rounds to a whole number, and leaves it in the low bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    const INVERSE_FACTORIALS: [f64; 14] = {
        let mut terms = [1.0; 14];
        let mut n = 1;
        while n < terms.len() {
            terms[n] = terms[n - 1] / n as f64;
            n += 1;
        }
        terms
    };

    // exp(x) = 2ⁿ exp(r), with |r| ≤ ln(2) / 2.
    let rounded = x * std::f64::consts::LOG2_E + ROUNDER;
    let n = rounded - ROUNDER;
    let r = (x - n * LN_2_HIGH) - n * LN_2_LOW;
    // Even and odd terms apart, so that the two chains of arithmetic overlap.
    let (mut even, mut odd) = (INVERSE_FACTORIALS[12], INVERSE_FACTORIALS[13]);
    for pair in (0..6).rev() {
        even = even * (r * r) + INVERSE_FACTORIALS[2 * pair];
        odd = odd * (r * r) + INVERSE_FACTORIALS[2 * pair + 1];
    }
    let power = f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52);
    if x < -708.0 { 0.0 } else { (even + odd * r) * power }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_vectorised_exponential_matches_the_standard_one() {
        let logs: Vec<f64> = (0..100_003).map(|step| f64::from(step) * -0.007_07).collect();
        let mut linear = vec![0.0; logs.len()];
        let (sum, _) = exponentiate(&logs, 0.0, &mut linear);
        for (log, weight) in logs.iter().zip(&linear) {
            assert!((weight / log.exp() - 1.0).abs() < 4.0 * f64::EPSILON, "exp({log})");
        }
        assert!((sum / logs.iter().map(|log| log.exp()).sum::<f64>() - 1.0).abs() < 1e-13);
        assert_eq!(exp_of_negative(0.0), 1.0);
        assert_eq!(exp_of_negative(-1e300), 0.0);
        assert_eq!(exp_of_negative(f64::NEG_INFINITY), 0.0);
    }

    #[test]
    fn weights_that_are_all_zero_have_no_total_and_no_nan() {
        assert_eq!(LogSums::of(&[f64::NEG_INFINITY; 3]).0, f64::NEG_INFINITY);
        assert_eq!(LogSums::of(&[]).0, f64::NEG_INFINITY);
    }
}
