use std::f64::consts::PI;

use super::density::{by_density, outside, times_ln};
use super::gamma::sample_shares;
use super::require::{self, Checked};
use crate::real::{Number, Real};
use crate::{Distribution, Point, Random, Support};

/// The Cholesky factor L of a correlation matrix whose density is in proportion to
/// det(L·Lᵀ)^(`concentration` − 1) (Lewandowski, Kurowicka and Joe, 2009).
///
/// A value is the `size` rows of L, one after another. At a concentration of 1 every matrix is as
/// likely as any other; a larger one favours weak correlations.
///
/// ```
/// # use ppl_core::{Distribution, Random, distributions::*};
/// let rows = LkjCholesky::new(2, 2.0).sample(&mut Random::new(1));
/// let covariance = Cholesky::from_rows(rows.chunks(2))?.scaled(&[10.0, 0.5]);
/// let effects = MultivariateNormal::from_cholesky(&[0.0, 0.0], &covariance);
/// # Ok::<(), ppl_core::InvalidParameter>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LkjCholesky {
    size: usize,
    concentration: Real,
}

impl LkjCholesky {
    /// Needs `size` ≥ 2 and `concentration` > 0.
    pub fn new(size: usize, concentration: impl Into<Real>) -> Self {
        Self { size, concentration: concentration.into() }
    }

    /// The rows are independent, and the square of a row's diagonal is `Beta(this, row / 2)`.
    fn shape<N: Number>(&self, concentration: N, row: usize) -> N {
        concentration + (self.size - row - 1) as f64 / 2.0
    }

    fn density<N: Number>(&self, at: Point<Vec<f64>>) -> N {
        let fits = |(index, row): (usize, &[f64])| {
            let length: f64 = row.iter().map(|entry| entry * entry).sum();
            let is_lower = row[index + 1..].iter().all(|&entry| entry == 0.0);
            (length - 1.0).abs() < 1e-7 && row[index] >= 0.0 && is_lower
        };
        let is_square = Some(at.value.len()) == self.size.checked_mul(self.size);
        if !is_square || !at.value.chunks(self.size.max(1)).enumerate().all(fits) {
            return outside(N::from(at.value.iter().sum()));
        }
        let term = |row: usize| {
            let (shape, half) = (self.shape(N::of(self.concentration), row), row as f64 / 2.0);
            let place = row * (self.size + 1);
            let log_diagonal = at.part::<N>(place, at.value[place]).ln();
            times_ln(shape - 1.0, log_diagonal) * 2.0 + shape.ln_rising(half.into())
                - half * PI.ln()
        };
        (1..self.size).map(term).sum()
    }
}

impl Distribution for LkjCholesky {
    type Value = Vec<f64>;

    fn sample(&self, random: &mut Random) -> Vec<f64> {
        let mut rows = vec![0.0; self.size * self.size];
        for (index, row) in rows.chunks_mut(self.size.max(1)).enumerate() {
            let mut squares = [1.0, 0.0];
            if index > 0 {
                squares = [self.shape(self.concentration.raw(), index), index as f64 / 2.0];
                sample_shares(&mut squares, &mut [0.0; 2], random);
            }
            row[..index].fill_with(|| random.normal());
            let length: f64 = row.iter().map(|entry| entry * entry).sum();
            row[..index].iter_mut().for_each(|entry| *entry *= (squares[1] / length).sqrt());
            row[index] = squares[0].sqrt();
        }
        rows
    }

    by_density!();

    fn support(&self) -> Support {
        Support::Correlation(self.size)
    }

    fn check(&self) -> Checked {
        let fits = (2..=10_000).contains(&self.size);
        require::that(fits, "LkjCholesky's size", "from 2 to 10,000", self.size as f64)?;
        require::positive("LkjCholesky's concentration", self.concentration)
    }
}
