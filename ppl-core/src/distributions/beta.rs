use rand::RngExt;
use statrs::function::beta::checked_beta_reg;

use super::require::{self, Checked};
use super::special::{ln_beta, outside, times_ln};
use super::{Tails, Truncatable};
use crate::{Distribution, Random, Support};

/// The beta distribution on (0, 1). Its mean is `a / (a + b)`.
///
/// A draw that would round to 0 or 1 is kept just inside.
///
/// ```
/// # use ppl_core::{Distribution, distributions::Beta};
/// assert!((Beta::new(2.0, 2.0).log_prob(&0.5).exp() - 1.5).abs() < 1e-6);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Beta {
    a: f64,
    b: f64,
}

impl Beta {
    /// Needs `a` > 0 and `b` > 0.
    #[inline]
    pub fn new(a: f64, b: f64) -> Self {
        Self { a, b }
    }
}

impl Distribution for Beta {
    type Value = f64;

    #[inline]
    fn sample(&self, random: &mut Random) -> f64 {
        let draw =
            rand_distr::Beta::new(self.a, self.b).map_or(f64::NAN, |beta| random.sample(beta));
        draw.clamp(f64::MIN_POSITIVE, 1.0_f64.next_down())
    }

    #[inline]
    fn log_prob(&self, &x: &f64) -> f64 {
        if !(0.0..=1.0).contains(&x) {
            return outside(x);
        }
        times_ln(self.a - 1.0, x.ln()) + times_ln(self.b - 1.0, (-x).ln_1p())
            - ln_beta(self.a, self.b)
    }

    #[inline]
    fn support(&self) -> Support {
        Support::Interval { low: 0.0, high: 1.0 }
    }

    #[inline]
    fn check(&self) -> Checked {
        require::positive("Beta's a", self.a)?;
        require::positive("Beta's b", self.b)
    }
}

impl Truncatable for Beta {
    fn tails(&self, x: f64) -> Tails {
        let below = |a, b, x| checked_beta_reg(a, b, x).unwrap_or(f64::NAN);
        let lower = below(self.a, self.b, x);
        // 1 − x loses a small x, and 1 − lower a small upper tail.
        Tails::new(lower, if lower < 0.999 { 1.0 - lower } else { below(self.b, self.a, 1.0 - x) })
    }
}
