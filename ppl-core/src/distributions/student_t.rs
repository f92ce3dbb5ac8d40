use std::f64::consts::LN_2;

use super::counts::Logged;
use super::density::{by_density, ln_again};
use super::gamma::sample_log;
use super::incomplete::beta_tails;
use super::require::{self, Checked};
use super::special::{farthest, ln_one_plus_square, shifted};
use super::tails::{by_tails_in, differenced};
use super::{Tails, Truncatable};
use crate::real::special::LN_SQRT_TAU;
use crate::real::{Number, Real};
use crate::{Distribution, Point, Random, Support};

/// Student's t distribution with `df` degrees of freedom, shifted and scaled.
///
/// ```
/// # use ppl_core::{Distribution, distributions::StudentT};
/// assert!((StudentT::new(1.0, 0.0, 1.0).log_prob(&0.0).exp() - 0.318310).abs() < 1e-6);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StudentT {
    df: Real,
    location: Real,
    scale: Real,
}

impl StudentT {
    /// Needs `df` > 0, a finite `location` and `scale` > 0.
    #[inline]
    pub fn new(df: impl Into<Real>, location: impl Into<Real>, scale: impl Into<Real>) -> Self {
        Self { df: df.into(), location: location.into(), scale: scale.into() }
    }

    #[inline]
    fn density<N: Number>(&self, at: Point<f64>) -> N {
        let (x, df, scale) = (at.number::<N>(), N::of(self.df), N::of(self.scale));
        let (gap, half) = (x - N::of(self.location), df * 0.5);
        if gap.raw().abs() > 1e290 && x == farthest(self.location.raw(), gap.raw()) {
            // A draw that was rounded into range stands for all the mass beyond it.
            let tails = self.tails_in::<N>(at);
            return tails.log_below.smaller(tails.log_above) - gap.abs().ln();
        }
        let log_peak = half.ln_rising(0.5.into()) - ln_again(half) * 0.5 - LN_SQRT_TAU - scale.ln();
        log_peak - (half + 0.5) * ln_one_plus_square(gap, scale, df)
    }

    fn tails_in<N: Number>(&self, at: Point<f64>) -> Tails<N> {
        let gap = at.number::<N>() - N::of(self.location);
        differenced([gap, N::of(self.scale), N::of(self.df)], |[gap, scale, df]| {
            let ln = -ln_one_plus_square(gap, scale, df);
            let shares =
                [Logged::from_ln(ln), Logged { value: -ln.exp_m1(), ln: ln.ln_complement() }];
            Tails::symmetric(gap, beta_tails(df / 2.0, 0.5, shares).log_below - LN_2)
        })
    }
}

impl Distribution for StudentT {
    type Value = f64;

    #[inline]
    fn sample(&self, random: &mut Random) -> f64 {
        let half = self.df.raw() / 2.0;
        let log_spread = self.scale.raw().ln() + 0.5 * (half.ln() - sample_log(half, random));
        shifted(self.location.raw(), random.normal() * log_spread.exp())
    }

    by_density!();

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
    by_tails_in!();
}
