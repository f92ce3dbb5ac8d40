use std::f64::consts::{LN_2, PI};

use super::incomplete::beta_tails;
use super::require::{self, Checked};
use super::special::{ln_one_plus_square, ln_rising};
use super::{Gamma, Tails, Truncatable};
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
        let precision = Gamma::new(self.df / 2.0, self.df / 2.0).sample(random);
        (self.location + self.scale * random.normal() / precision.sqrt()).clamp(f64::MIN, f64::MAX)
    }

    #[inline]
    fn log_prob(&self, &x: &f64) -> f64 {
        let z = (x - self.location) / self.scale;
        let log_peak = ln_rising(self.df / 2.0, 0.5) - ((PI * self.df).sqrt() * self.scale).ln();
        log_peak - 0.5 * (self.df + 1.0) * ln_one_plus_square(z / self.df.sqrt())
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
        let z = (x - self.location) / self.scale;
        let ratio = z * z / self.df;
        let both = beta_tails(self.df / 2.0, 0.5, 1.0 / (1.0 + ratio), 1.0 / (1.0 + ratio.recip()));
        Tails::symmetric(z, both.log_below - LN_2)
    }
}
