use rand::RngExt;

use super::gamma::sample_log;
use super::incomplete::beta_tails;
use super::require::{self, Checked};
use super::special::{ln_beta, ln_power_near_zero, outside, times_ln};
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
        // With a smaller shape, `rand_distr`'s proposals overflow, and it rejects too many of them.
        let draw = if self.a.min(self.b) < 0.05 {
            let log_odds = sample_log(self.a, random) - sample_log(self.b, random);
            let odds = (-log_odds.abs()).exp();
            if log_odds < 0.0 { odds / (1.0 + odds) } else { 1.0 - odds / (1.0 + odds) }
        } else {
            rand_distr::Beta::new(self.a, self.b).map_or(f64::NAN, |beta| random.sample(beta))
        };
        draw.clamp(f64::MIN_POSITIVE, HIGHEST)
    }

    #[inline]
    fn log_prob(&self, &x: &f64) -> f64 {
        if !(0.0..=1.0).contains(&x) {
            return outside(x);
        }
        let mut near_one = times_ln(self.b - 1.0, (-x).ln_1p());
        if x == HIGHEST {
            // As at zero, for the mass up to halfway to the next number down.
            near_one += self.b * 1.5_f64.ln() - self.b.ln();
        }
        ln_power_near_zero(x, self.a) + near_one - ln_beta(self.a, self.b)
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
        beta_tails(self.a, self.b, x, 1.0 - x)
    }
}

const HIGHEST: f64 = 1.0_f64.next_down();
