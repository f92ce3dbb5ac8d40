use super::counts::{Logged, ln_poisson};
use super::gamma::sample_shares;
use super::require::{self, Checked};
use super::special::{at_zero, ln_slope, outside};
use crate::{Distribution, Random, Support};

/// Probabilities that sum to one, with means in proportion to `concentrations`.
///
/// ```
/// # use ppl_core::{Distribution, Random, distributions::Dirichlet};
/// let shares = Dirichlet::new(&[1.0, 2.0, 3.0]).sample(&mut Random::new(1));
/// assert!((shares.iter().sum::<f64>() - 1.0).abs() < 1e-12);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dirichlet<'a> {
    concentrations: &'a [f64],
}

impl<'a> Dirichlet<'a> {
    /// Needs at least one concentration, and each > 0.
    pub fn new(concentrations: &'a [f64]) -> Self {
        Self { concentrations }
    }
}

impl Distribution for Dirichlet<'_> {
    type Value = Vec<f64>;

    fn sample(&self, random: &mut Random) -> Vec<f64> {
        let mut shares = self.concentrations.to_vec();
        sample_shares(&mut shares, &mut vec![0.0; self.concentrations.len()], random);
        shares
    }

    fn log_prob(&self, shares: &Vec<f64>) -> f64 {
        // Wide enough for shares that were written down to eight places.
        const TOLERANCE: f64 = 1e-7;
        let total: f64 = shares.iter().sum();
        let fits = shares.len() == self.concentrations.len()
            && (total - 1.0).abs() < TOLERANCE
            && shares.iter().all(|&share| share >= 0.0);
        if !fits {
            return outside(total);
        }
        // Independent gammas, given their sum.
        let sum = Logged::new(self.concentrations.iter().sum());
        let term = |(&shape, &share): (&f64, &f64)| {
            if share == 0.0 {
                return at_zero(shape, sum.ln);
            }
            let share = Logged::new(share);
            ln_poisson(shape, sum.times(share)) + ln_slope(share.value, share.ln, shape)
        };
        let terms: f64 = self.concentrations.iter().zip(shares).map(term).sum();
        terms - ln_poisson(sum.value, sum) - sum.ln
    }

    fn support(&self) -> Support {
        match self.concentrations.len() {
            1 => Support::first(1),
            length => Support::Simplex(length),
        }
    }

    fn outcome(&self, index: u64) -> Option<Vec<f64>> {
        (index == 0 && self.concentrations.len() == 1).then(|| vec![1.0])
    }

    fn check(&self) -> Checked {
        require::positive(
            "Dirichlet's number of concentrations",
            self.concentrations.len() as f64,
        )?;
        let check = |&shape| require::positive("Dirichlet's concentration", shape);
        self.concentrations.iter().try_for_each(check)?;
        require::finite("the sum of Dirichlet's concentrations", self.concentrations.iter().sum())
    }
}
