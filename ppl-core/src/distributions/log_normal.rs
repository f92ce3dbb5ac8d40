use super::density::{by_density, outside, score};
use super::normal::standard_tails;
use super::require::{self, Checked};
use super::special::{is_positive, ln_ratio, nearest_positive, rounded};
use super::tails::by_tails_in;
use super::{Normal, Tails, Truncatable};
use crate::real::{Number, Real};
use crate::{Distribution, Point, Random, Support};

/// A positive value whose logarithm is `Normal(log_mean, log_sd)`.
///
/// ```
/// # use ppl_core::{Distribution, distributions::LogNormal};
/// assert_eq!(LogNormal::new(0.0, 1.0).log_prob(&0.0), f64::NEG_INFINITY);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LogNormal {
    log_mean: Real,
    log_sd: Real,
}

impl LogNormal {
    /// Needs a finite `log_mean` and `log_sd` > 0.
    #[inline]
    pub fn new(log_mean: impl Into<Real>, log_sd: impl Into<Real>) -> Self {
        Self { log_mean: log_mean.into(), log_sd: log_sd.into() }
    }

    #[inline]
    fn density<N: Number>(&self, at: Point<f64>) -> N {
        let x = at.number::<N>();
        if !is_positive(x) {
            return outside(x);
        }
        let (ln, normal) = (x.ln(), Normal::new(self.log_mean, self.log_sd));
        rounded(x, || self.tails_in(at))
            .unwrap_or_else(|| score(&normal, Point::new(&ln.raw(), &[ln.into()])))
            - ln
    }

    fn tails_in<N: Number>(&self, at: Point<f64>) -> Tails<N> {
        standard_tails((at.number::<N>().ln() - N::of(self.log_mean)) / N::of(self.log_sd))
    }
}

impl Distribution for LogNormal {
    type Value = f64;

    #[inline]
    fn sample(&self, random: &mut Random) -> f64 {
        nearest_positive(Normal::new(self.log_mean.raw(), self.log_sd.raw()).sample(random).exp())
    }

    by_density!();

    #[inline]
    fn support(&self) -> Support {
        Support::POSITIVE
    }

    #[inline]
    fn check(&self) -> Checked {
        require::finite("LogNormal's log_mean", self.log_mean)?;
        require::positive("LogNormal's log_sd", self.log_sd)
    }
}

impl Truncatable for LogNormal {
    by_tails_in!();

    fn log_ratio(&self, x: f64, from: f64) -> f64 {
        let step = ln_ratio(x, from);
        -step / self.log_sd.value()
            * ((from.ln() - self.log_mean.value() + 0.5 * step) / self.log_sd.value())
            - step
    }
}
