use rand::RngExt;

use super::counts::{Logged, ln_poisson};
use super::density::{by_density, ln_again, outside};
use super::incomplete::gamma_tails;
use super::require::{self, Checked};
use super::special::{at_zero, is_positive, ln_ratio, ln_slope, nearest_positive};
use super::tails::{by_tails_in, differenced};
use super::{Tails, Truncatable};
use crate::real::{Number, Real};
use crate::{Distribution, Point, Random, Support};

/// The gamma distribution, by shape and **rate**. Its mean is `shape / rate`.
///
/// A draw too small for an `f64` is rounded up to the smallest normal one.
///
/// ```
/// # use ppl_core::{Distribution, distributions::Gamma};
/// assert!((Gamma::new(1000.0, 1.0).log_prob(&1000.0) + 4.372900).abs() < 1e-6);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gamma {
    shape: Real,
    rate: Real,
}

impl Gamma {
    /// Needs `shape` > 0 and `rate` > 0.
    #[inline]
    pub fn new(shape: impl Into<Real>, rate: impl Into<Real>) -> Self {
        Self { shape: shape.into(), rate: rate.into() }
    }

    #[inline]
    fn density<N: Number>(&self, at: Point<f64>) -> N {
        let (x, shape, rate) = (at.number::<N>(), N::of(self.shape), N::of(self.rate));
        if !is_positive(x) {
            return if x == 0.0 { at_zero(shape, rate.ln()) } else { outside(x) };
        }
        let (x, rate) = (Logged::new(x), Logged { value: rate, ln: ln_again(rate) });
        ln_poisson(shape, rate.times(x)) + ln_slope(x.value, x.ln, shape)
    }

    fn tails_in<N: Number>(&self, at: Point<f64>) -> Tails<N> {
        differenced([N::of(self.shape), N::of(self.rate), at.number()], |[shape, rate, x]| {
            gamma_tails(shape, Logged::new(rate).times(Logged::new(x)))
        })
    }
}

impl Distribution for Gamma {
    type Value = f64;

    #[inline]
    fn sample(&self, random: &mut Random) -> f64 {
        // With a smaller shape, a draw can underflow before the rate brings it back.
        if self.shape.raw() < 0.1 {
            return nearest_positive(
                (sample_log(self.shape.raw(), random) - self.rate.raw().ln()).exp(),
            );
        }
        nearest_positive(sample_standard(self.shape.raw(), random) / self.rate.raw())
    }

    by_density!();

    #[inline]
    fn support(&self) -> Support {
        Support::POSITIVE
    }

    #[inline]
    fn check(&self) -> Checked {
        require::positive("Gamma's shape", self.shape)?;
        require::positive("Gamma's rate", self.rate)
    }
}

impl Truncatable for Gamma {
    by_tails_in!();

    fn log_ratio(&self, x: f64, from: f64) -> f64 {
        (self.shape.value() - 1.0) * ln_ratio(x, from) + self.rate.value() * (from - x)
    }
}

/// A draw from `Gamma(shape, 1)`.
#[inline]
fn sample_standard(shape: f64, random: &mut Random) -> f64 {
    // Here `rand_distr`'s test cancels, and Wilson and Hilferty's cube is within 10⁻¹⁰ without one.
    if shape > 1e10 {
        let step = random.normal() / (3.0 * shape.sqrt()) - 1.0 / (9.0 * shape);
        return shape + shape * (step * (3.0 + step * (3.0 + step)));
    }
    rand_distr::Gamma::new(shape, 1.0).map_or(f64::NAN, |gamma| random.sample(gamma))
}

/// The logarithm of a draw from `Gamma(shape, 1)`, right even where the draw would underflow.
pub(super) fn sample_log(shape: f64, random: &mut Random) -> f64 {
    let (factor, exponent) = sample_in_parts(shape, 1.0, random);
    factor.ln() - exponent
}

/// A draw from `Gamma(shape, 1)` as `factor` · exp(−`exponent` / `unit`).
fn sample_in_parts(shape: f64, unit: f64, random: &mut Random) -> (f64, f64) {
    if shape >= 1.0 {
        return (sample_standard(shape, random), 0.0);
    }
    // Gamma(a) is distributed as Gamma(a + 1) · U^(1/a).
    (sample_standard(shape + 1.0, random), random.exponential() * (unit / shape))
}

/// Replaces each shape by a gamma draw, divided by their sum. No step over- or underflows unless
/// the result does. `exponents` is scratch space of the same length.
pub(super) fn sample_shares(shapes: &mut [f64], exponents: &mut [f64], random: &mut Random) {
    let unit = shapes.iter().fold(0.0, |most, shape| shape.max(most)).min(1.0);
    for (shape, exponent) in shapes.iter_mut().zip(&mut *exponents) {
        (*shape, *exponent) = sample_in_parts(*shape, unit, random);
    }
    let least = exponents.iter().fold(f64::MAX, |least, exponent| exponent.min(least));
    let largest = shapes.iter().fold(0.0, |most, factor| factor.max(most));
    for (factor, exponent) in shapes.iter_mut().zip(exponents) {
        *factor = *factor / largest * ((least - *exponent) / unit).exp();
    }
    let total: f64 = shapes.iter().sum();
    shapes.iter_mut().for_each(|share| *share = nearest_positive(*share / total));
}
