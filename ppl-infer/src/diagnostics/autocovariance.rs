//! Autocovariances by the fast Fourier transform. It is written here because an FFT crate would
//! take longer to build than the whole engine.

use std::f64::consts::PI;

/// [`mean_autocovariance`] at the first few lags, which is all that a chain that mixes well needs.
pub(super) fn first_autocovariances(centred: &[Vec<f64>]) -> Vec<f64> {
    const LAGS: usize = 24;
    let mut sums = [0.0; LAGS];
    for series in centred {
        let padded = [series, &[0.0; LAGS][..]].concat();
        for later in padded.array_windows::<LAGS>() {
            sums = std::array::from_fn(|lag| sums[lag] + later[0] * later[lag]);
        }
    }
    let count = centred.iter().map(Vec::len).sum::<usize>() as f64;
    sums.map(|sum| sum / count).to_vec()
}

/// The mean over `chains`, which are centred and of one length, of Σ xₜ xₜ₊ₖ / n for each lag k
/// below `lags`. Their number must be even.
pub(super) fn mean_autocovariance(chains: &[Vec<f64>], lags: usize) -> Vec<f64> {
    let length = chains[0].len();
    let size = (length + lags).next_power_of_two();
    let transform = Transform::new(size);
    let mut power = vec![0.0; size];
    // The real part of the autocorrelation of a + ib is the sum of those of a and of b.
    for pair in chains.chunks_exact(2) {
        let (mut real, mut imaginary) = (pair[0].clone(), pair[1].clone());
        real.resize(size, 0.0);
        imaginary.resize(size, 0.0);
        transform.apply(&mut real, &mut imaginary);
        for ((power, real), imaginary) in power.iter_mut().zip(real).zip(imaginary) {
            *power += real * real + imaginary * imaginary;
        }
    }
    let unscramble = |index: usize| index.reverse_bits() >> (usize::BITS - size.ilog2());
    let mut real: Vec<f64> = (0..size).map(|index| power[unscramble(index)]).collect();
    // For a real input, the forward and inverse transforms have the same real part.
    transform.apply(&mut real, &mut vec![0.0; size]);
    let scale = size as f64 * (length * chains.len()) as f64;
    (0..lags).map(|lag| real[unscramble(lag)] / scale).collect()
}

/// A radix-2 transform that leaves its output in bit-reversed order.
struct Transform {
    /// The sines and cosines of each pass, from the widest.
    passes: Vec<(Vec<f64>, Vec<f64>)>,
}

impl Transform {
    fn new(size: usize) -> Self {
        let half = size / 2;
        let widest: (Vec<f64>, Vec<f64>) =
            (0..half).map(|index| (-PI * index as f64 / half as f64).sin_cos()).unzip();
        let every_other = |values: &[f64]| values.iter().copied().step_by(2).collect();
        let passes = std::iter::successors(Some(widest), |(sines, cosines)| {
            (sines.len() > 1).then(|| (every_other(sines), every_other(cosines)))
        });
        Self { passes: passes.collect() }
    }

    fn apply(&self, real: &mut [f64], imaginary: &mut [f64]) {
        for (sines, cosines) in &self.passes {
            let half = sines.len();
            let blocks = real.chunks_exact_mut(2 * half).zip(imaginary.chunks_exact_mut(2 * half));
            for (real, imaginary) in blocks {
                let (low_re, high_re) = real.split_at_mut(half);
                let (low_im, high_im) = imaginary.split_at_mut(half);
                for index in 0..half {
                    let (re, im) = (low_re[index] - high_re[index], low_im[index] - high_im[index]);
                    low_re[index] += high_re[index];
                    low_im[index] += high_im[index];
                    high_re[index] = re * cosines[index] - im * sines[index];
                    high_im[index] = re * sines[index] + im * cosines[index];
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn equals_the_direct_sum(pairs in prop::collection::vec((-9.0..9.0, -9.0..9.0), 2..70)) {
            let chains: [Vec<f64>; 2] = pairs.iter().copied().collect::<(Vec<_>, Vec<_>)>().into();
            for (lag, found) in super::mean_autocovariance(&chains, pairs.len()).iter().enumerate() {
                let products = chains.iter().flat_map(|own| own.iter().zip(&own[lag..]));
                let sum: f64 = products.map(|(early, late)| early * late).sum();
                prop_assert!((found - sum / (2 * pairs.len()) as f64).abs() < 1e-10);
            }
        }
    }
}
