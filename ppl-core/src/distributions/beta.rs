use rand::RngExt;

use super::counts::{Logged, ln_binomial, ln_share};
use super::gamma::sample_shares;
use super::incomplete::beta_tails;
use super::require::{self, Checked};
use super::special::{at_zero, ln_ratio, ln_slope, outside};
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
        // Outside this range `rand_distr`'s proposals overflow, or its test cancels.
        let draw = if self.a.min(self.b) < 0.05 || self.a.max(self.b) > 1e6 {
            let mut shares = [self.a, self.b];
            sample_shares(&mut shares, &mut [0.0; 2], random);
            if shares[0] < 0.5 { shares[0] } else { 1.0 - shares[1] }
        } else {
            rand_distr::Beta::new(self.a, self.b).map_or(f64::NAN, |beta| random.sample(beta))
        };
        draw.clamp(f64::MIN_POSITIVE, HIGHEST)
    }

    #[inline]
    fn log_prob(&self, &x: &f64) -> f64 {
        let Self { a, b } = *self;
        match x {
            0.0 => return at_zero(a, b.ln()),
            1.0 => return at_zero(b, a.ln()),
            0.0..1.0 => {}
            _ => return outside(x),
        }
        let [near, rest] = Logged::shares(x);
        if x == HIGHEST {
            // As at zero, for the mass up to halfway to the next number down.
            let beyond = 1.5 * rest.value;
            return beta_tails(b, a, Logged::shares(beyond)).log_below - rest.ln;
        }
        ln_binomial(a, b, [near, rest]) + ln_share(b, a) + ln_slope(x, near.ln, a) - rest.ln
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
        beta_tails(self.a, self.b, Logged::shares(x))
    }

    fn log_ratio(&self, x: f64, from: f64) -> f64 {
        let log_rest_ratio = ((from - x) / (1.0 - from)).ln_1p();
        (self.a - 1.0) * ln_ratio(x, from) + (self.b - 1.0) * log_rest_ratio
    }
}

const HIGHEST: f64 = 1.0_f64.next_down();
