use rand::RngExt;

use super::counts::{Logged, ln_binomial, ln_share};
use super::density::{by_density, is_at, outside};
use super::gamma::sample_shares;
use super::incomplete::beta_tails;
use super::require::{self, Checked};
use super::special::{at_zero, ln_ratio, ln_slope};
use super::tails::{by_tails_in, differenced};
use super::{Tails, Truncatable};
use crate::real::{Number, Real};
use crate::{Distribution, Point, Random, Support};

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
    a: Real,
    b: Real,
}

impl Beta {
    /// Needs `a` > 0 and `b` > 0.
    #[inline]
    pub fn new(a: impl Into<Real>, b: impl Into<Real>) -> Self {
        Self { a: a.into(), b: b.into() }
    }

    #[inline]
    fn density<N: Number>(&self, at: Point<f64>) -> N {
        let (x, a, b) = (at.number::<N>(), N::of(self.a), N::of(self.b));
        if !(x > 0.0 && x < 1.0) {
            let ends = [(0.0, a, b), (1.0, b, a)].into_iter().find(|&(end, ..)| x == end);
            return ends.map_or(outside(x), |(_, near, far)| at_zero(near, far.ln()));
        }
        let [near, rest] = Logged::shares(x);
        if is_at(x, HIGHEST) {
            // As at zero, for the mass up to halfway to the next number down.
            let beyond = Logged::shares(1.5 * rest.value.raw());
            return differenced([a, b], |[a, b]| beta_tails(b, a, beyond)).log_below - rest.ln;
        }
        ln_binomial(a, b, [near, rest]) + ln_share(b, a) + ln_slope(x, near.ln, a) - rest.ln
    }

    fn tails_in<N: Number>(&self, at: Point<f64>) -> Tails<N> {
        let operands = [N::of(self.a), N::of(self.b), at.number()];
        differenced(operands, |[a, b, x]| beta_tails(a, b, Logged::shares(x)))
    }
}

impl Distribution for Beta {
    type Value = f64;

    #[inline]
    fn sample(&self, random: &mut Random) -> f64 {
        let (a, b) = (self.a.raw(), self.b.raw());
        // Outside this range `rand_distr`'s proposals overflow, or its test cancels.
        let draw = if a.min(b) < 0.05 || a.max(b) > 1e6 {
            let mut shares = [a, b];
            sample_shares(&mut shares, &mut [0.0; 2], random);
            if shares[0] < 0.5 { shares[0] } else { 1.0 - shares[1] }
        } else {
            rand_distr::Beta::new(a, b).map_or(f64::NAN, |beta| random.sample(beta))
        };
        draw.clamp(f64::MIN_POSITIVE, HIGHEST)
    }

    by_density!();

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
    by_tails_in!();

    fn log_ratio(&self, x: f64, from: f64) -> f64 {
        let log_rest_ratio = ((from - x) / (1.0 - from)).ln_1p();
        (self.a.value() - 1.0) * ln_ratio(x, from) + (self.b.value() - 1.0) * log_rest_ratio
    }
}

const HIGHEST: f64 = 1.0_f64.next_down();
