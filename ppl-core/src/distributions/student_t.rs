use std::f64::consts::LN_2;

use super::counts::Logged;
use super::gamma::sample_log;
use super::incomplete::beta_tails;
use super::require::{self, Checked};
use super::special::{
    LN_SQRT_TAU, farthest, ln_complement, ln_one_plus_square, ln_rising, shifted,
};
use super::{Tails, Truncatable};
use crate::{Distribution, Random, Support};

/// Student's t distribution with `df` degrees of freedom, shifted and scaled.
///
/// ```
/// # use ppl_core::{Distribution, distributions::StudentT};
/// assert!((StudentT::new(1.0, 0.0, 1.0).log_prob(&0.0).exp() - 0.318310).abs() < 1e-6);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StudentT {
    df: f64,
    location: f64,
    scale: f64,
}

impl StudentT {
    /// Needs `df` > 0, a finite `location` and `scale` > 0.
    #[inline]
    pub fn new(df: f64, location: f64, scale: f64) -> Self {
        Self { df, location, scale }
    }
}

impl Distribution for StudentT {
    type Value = f64;

    #[inline]
    fn sample(&self, random: &mut Random) -> f64 {
        let half = self.df / 2.0;
        let log_spread = self.scale.ln() + 0.5 * (half.ln() - sample_log(half, random));
        shifted(self.location, random.normal() * log_spread.exp())
    }

    #[inline]
    fn log_prob(&self, &x: &f64) -> f64 {
        let (gap, half) = (x - self.location, self.df / 2.0);
        if gap.abs() > 1e290 && x == farthest(self.location, gap) {
            // A draw that was rounded into range stands for all the mass beyond it.
            let tails = self.tails(x);
            return tails.log_below.min(tails.log_above) - gap.abs().ln();
        }
        let log_peak = ln_rising(half, 0.5) - 0.5 * half.ln() - LN_SQRT_TAU - self.scale.ln();
        log_peak - (half + 0.5) * ln_one_plus_square(gap, self.scale, self.df)
    }

    #[inline]
    fn support(&self) -> Support {
        Support::REAL
    }

    #[inline]
    fn check(&self) -> Checked {
        require::positive("StudentT's df", self.df)?;
        require::finite("StudentT's location", self.location)?;
        require::positive("StudentT's scale", self.scale)
    }
}

impl Truncatable for StudentT {
    fn tails(&self, x: f64) -> Tails {
        let gap = x - self.location;
        let ln = -ln_one_plus_square(gap, self.scale, self.df);
        let shares =
            [Logged { value: ln.exp(), ln }, Logged { value: -ln.exp_m1(), ln: ln_complement(ln) }];
        Tails::symmetric(gap, beta_tails(self.df / 2.0, 0.5, shares).log_below - LN_2)
    }
}
