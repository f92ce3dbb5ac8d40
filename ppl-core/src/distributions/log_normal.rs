use super::require::{self, Checked};
use super::special::{is_positive, ln_ratio, nearest_positive, outside};
use super::{Normal, Tails, Truncatable};
use crate::{Distribution, Random, Support};

/// A positive value whose logarithm is `Normal(log_mean, log_sd)`.
///
/// ```
/// # use ppl_core::{Distribution, distributions::LogNormal};
/// assert_eq!(LogNormal::new(0.0, 1.0).log_prob(&0.0), f64::NEG_INFINITY);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LogNormal {
    log_mean: f64,
    log_sd: f64,
}

impl LogNormal {
    /// Needs a finite `log_mean` and `log_sd` > 0.
    #[inline]
    pub fn new(log_mean: f64, log_sd: f64) -> Self {
        Self { log_mean, log_sd }
    }
}

impl Distribution for LogNormal {
    type Value = f64;

    #[inline]
    fn sample(&self, random: &mut Random) -> f64 {
        nearest_positive(Normal::new(self.log_mean, self.log_sd).sample(random).exp())
    }

    #[inline]
    fn log_prob(&self, &x: &f64) -> f64 {
        if !is_positive(x) {
            return outside(x);
        }
        // A draw that was rounded into range stands for all the mass beyond it.
        let log_density = match x {
            f64::MIN_POSITIVE => self.tails(x).log_below,
            f64::MAX => self.tails(x).log_above,
            _ => Normal::new(self.log_mean, self.log_sd).log_prob(&x.ln()),
        };
        log_density - x.ln()
    }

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
    fn tails(&self, x: f64) -> Tails {
        Normal::new(self.log_mean, self.log_sd).tails(x.ln())
    }

    fn log_ratio(&self, x: f64, from: f64) -> f64 {
        let step = ln_ratio(x, from);
        -step / self.log_sd * ((from.ln() - self.log_mean + 0.5 * step) / self.log_sd) - step
    }
}
