use super::counts::Logged;
use super::density::{by_density, is_at, ln_again, outside};
use super::require::{self, Checked};
use super::special::{at_zero, ln_ratio, nearest_positive, rounded};
use super::tails::by_tails_in;
use super::{Tails, Truncatable};
use crate::real::{Number, Real};
use crate::{Distribution, Point, Random, Support};

/// A lifetime that passes t with probability exp(−(t / `scale`)^`shape`).
///
/// ```
/// # use ppl_core::{Distribution, distributions::Weibull};
/// assert_eq!(Weibull::new(1.0, 1.0).log_prob(&1.0), -1.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weibull {
    shape: Real,
    scale: Real,
}

impl Weibull {
    /// Needs `shape` > 0 and `scale` > 0.
    #[inline]
    pub fn new(shape: impl Into<Real>, scale: impl Into<Real>) -> Self {
        Self { shape: shape.into(), scale: scale.into() }
    }

    #[inline]
    fn hazard<N: Number>(&self, x: N) -> Logged<N> {
        Logged::from_ln(N::of(self.shape) * (x.ln() - N::of(self.scale).ln()))
    }

    #[inline]
    fn density<N: Number>(&self, at: Point<f64>) -> N {
        let (x, shape) = (at.number::<N>(), N::of(self.shape));
        if is_at(x, 0.0) {
            return at_zero(shape, -N::of(self.scale).ln());
        }
        if !(x > 0.0 && x.raw() < f64::INFINITY) {
            return outside(x);
        }
        let hazard = self.hazard(x);
        rounded(x, || self.tails_in(at)).unwrap_or(ln_again(shape) + hazard.ln - hazard.value)
            - x.ln()
    }

    fn tails_in<N: Number>(&self, at: Point<f64>) -> Tails<N> {
        Tails::from_hazard(self.hazard(at.number()))
    }
}

impl Distribution for Weibull {
    type Value = f64;

    #[inline]
    fn sample(&self, random: &mut Random) -> f64 {
        let log_factor = random.exponential().ln() / self.shape.raw();
        nearest_positive((self.scale.raw().ln() + log_factor).exp())
    }

    by_density!();

    #[inline]
    fn support(&self) -> Support {
        Support::POSITIVE
    }

    #[inline]
    fn check(&self) -> Checked {
        require::positive("Weibull's shape", self.shape)?;
        require::positive("Weibull's scale", self.scale)
    }
}

impl Truncatable for Weibull {
    by_tails_in!();

    fn log_ratio(&self, x: f64, from: f64) -> f64 {
        let (step, shape) = (ln_ratio(x, from), self.shape.value());
        let [before, after] = [from, x].map(|at| self.hazard(at).value);
        let is_near = (shape * step).abs() < 1.0;
        (shape - 1.0) * step
            - if is_near { before * (shape * step).exp_m1() } else { after - before }
    }
}
