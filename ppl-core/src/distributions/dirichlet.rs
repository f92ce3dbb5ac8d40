use super::counts::{Logged, ln_poisson};
use super::density::{by_density, cast, is_at, outside};
use super::gamma::sample_shares;
use super::require::{self, Checked};
use super::special::{at_zero, ln_slope};
use crate::real::Number;
use crate::{Distribution, Point, Random, Support};

/// Probabilities that sum to one, with means in proportion to `concentrations`.
///
/// ```
/// # use ppl_core::{Distribution, Random, distributions::Dirichlet};
/// let shares = Dirichlet::new(&[1.0, 2.0, 3.0]).sample(&mut Random::new(1));
/// assert!((shares.iter().sum::<f64>() - 1.0).abs() < 1e-12);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dirichlet<'a, W = f64> {
    concentrations: &'a [W],
}

impl<'a, W: Number> Dirichlet<'a, W> {
    /// Needs at least one concentration, and each > 0.
    pub fn new(concentrations: &'a [W]) -> Self {
        Self { concentrations }
    }

    fn density<N: Number>(&self, at: Point<Vec<f64>>) -> N {
        // Wide enough for shares that were written down to eight places.
        const TOLERANCE: f64 = 1e-7;
        let total: f64 = at.value.iter().sum();
        let fits = at.value.len() == self.concentrations.len()
            && (total - 1.0).abs() < TOLERANCE
            && at.value.iter().all(|&share| share >= 0.0);
        if !fits {
            return outside(N::from(total));
        }
        // Independent gammas, given their sum.
        let shapes = self.concentrations.iter().map(|&shape| cast::<N>(shape));
        let sum = Logged::new(shapes.clone().sum());
        let term = |(shape, share): (N, N)| {
            if is_at(share, 0.0) {
                return at_zero(shape, sum.ln);
            }
            let share = Logged::new(share);
            ln_poisson(shape, sum.times(share)) + ln_slope(share.value, share.ln, shape)
        };
        shapes.zip(at.numbers()).map(term).sum::<N>() - ln_poisson(sum.value, sum) - sum.ln
    }
}

impl<W: Number> Distribution for Dirichlet<'_, W> {
    type Value = Vec<f64>;

    fn sample(&self, random: &mut Random) -> Vec<f64> {
        let mut shares: Vec<f64> = self.concentrations.iter().map(|shape| shape.raw()).collect();
        sample_shares(&mut shares, &mut vec![0.0; self.concentrations.len()], random);
        shares
    }

    by_density!();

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
        require::finite(
            "the sum of Dirichlet's concentrations",
            self.concentrations.iter().map(|shape| shape.raw()).sum::<f64>(),
        )
    }
}
