use super::gamma::sample_log;
use super::require::{self, Checked};
use super::special::{ln_gamma, ln_power_near_zero, nearest_positive, outside};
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
        // In logarithms, because with small concentrations every gamma draw can underflow.
        let mut shares: Vec<f64> =
            self.concentrations.iter().map(|&shape| sample_log(shape, random)).collect();
        let largest = shares.iter().copied().fold(f64::MIN, f64::max);
        for share in &mut shares {
            *share = (*share - largest).exp();
        }
        let total: f64 = shares.iter().sum();
        for share in &mut shares {
            *share = nearest_positive(*share / total);
        }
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
        let term =
            |(&shape, share): (&f64, &f64)| ln_power_near_zero(*share, shape) - ln_gamma(shape);
        ln_gamma(self.concentrations.iter().sum())
            + self.concentrations.iter().zip(shares).map(term).sum::<f64>()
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
        self.concentrations.iter().try_for_each(check)
    }
}
