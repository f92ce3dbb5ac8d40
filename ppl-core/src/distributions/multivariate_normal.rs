use super::require::{self, Checked};
use super::special::LN_SQRT_TAU;
use crate::{Distribution, InvalidParameter, Random, Support};

/// A normal distribution over vectors, by its mean and the rows of its covariance.
///
/// Making one factorises the covariance. With a constant covariance, make it outside the model and
/// sample a reference to it.
///
/// ```
/// # use ppl_core::{Distribution, Random, distributions::MultivariateNormal};
/// let pair = MultivariateNormal::new(&[0.0, 1.0], &[[1.0, 0.9], [0.9, 1.0]]);
/// assert_eq!(pair.sample(&mut Random::new(1)).len(), 2);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct MultivariateNormal {
    mean: Vec<f64>,
    factor: Result<Cholesky, InvalidParameter>,
}

impl MultivariateNormal {
    /// Needs a finite mean, and a symmetric, positive definite covariance of its size.
    pub fn new(mean: &[f64], covariance: &[impl AsRef<[f64]>]) -> Self {
        let rows = covariance.len();
        let parameter = "MultivariateNormal's number of rows";
        let factor = require::that(rows == mean.len(), parameter, "the mean's length", rows as f64)
            .and_then(|()| Cholesky::of(covariance));
        Self { mean: mean.to_vec(), factor }
    }
}

impl Distribution for MultivariateNormal {
    type Value = Vec<f64>;

    fn sample(&self, random: &mut Random) -> Vec<f64> {
        let mut x: Vec<f64> = self.mean.iter().map(|_| random.normal()).collect();
        if let Ok(factor) = &self.factor {
            factor.correlate(&mut x);
        }
        x.iter_mut().zip(&self.mean).for_each(|(x, mean)| *x += mean);
        x
    }

    fn log_prob(&self, x: &Vec<f64>) -> f64 {
        let Ok(factor) = &self.factor else { return f64::NAN };
        if x.len() != self.mean.len() {
            return f64::NEG_INFINITY;
        }
        let mut z: Vec<f64> = x.iter().zip(&self.mean).map(|(x, mean)| x - mean).collect();
        factor.whiten(&mut z);
        z.iter().map(|z| -0.5 * z * z - LN_SQRT_TAU).sum::<f64>() - factor.log_determinant
    }

    fn support(&self) -> Support {
        Support::Vector(self.mean.len())
    }

    fn check(&self) -> Checked {
        self.factor.as_ref().map_err(|invalid| *invalid)?;
        self.mean.iter().try_for_each(|&mean| require::finite("MultivariateNormal's mean", mean))
    }
}

/// The lower triangular L for which L·Lᵀ is a covariance.
#[derive(Clone, Debug, PartialEq)]
pub struct Cholesky {
    /// Row i has i + 1 entries.
    rows: Vec<Vec<f64>>,
    log_determinant: f64,
}

impl Cholesky {
    /// Factorises a covariance.
    ///
    /// # Errors
    /// Says that it is not square, not symmetric or not positive definite.
    pub fn of(covariance: &[impl AsRef<[f64]>]) -> Result<Self, InvalidParameter> {
        let size = covariance.len();
        for length in covariance.iter().map(|row| row.as_ref().len()) {
            let parameter = "the length of a covariance's row";
            require::that(length == size, parameter, "the number of rows", length as f64)?;
        }
        let entry = |i: usize, j: usize| covariance[i].as_ref()[j];
        let mut rows: Vec<Vec<f64>> = Vec::with_capacity(size);
        for i in 0..size {
            let mut row = Vec::with_capacity(i + 1);
            for (j, above) in rows.iter().enumerate() {
                let gap = entry(i, j) - entry(j, i);
                let symmetric = gap.abs() <= 1e-9 * (entry(i, i).abs() + entry(j, j));
                require::that(symmetric, "a covariance's difference from its transpose", "0", gap)?;
                row.push((entry(i, j) - dot(&row, above)) / above[j]);
            }
            let pivot = entry(i, i) - dot(&row, &row);
            require::positive("each conditional variance of a covariance", pivot)?;
            row.push(pivot.sqrt());
            rows.push(row);
        }
        let log_determinant = rows.iter().enumerate().map(|(i, row)| row[i].ln()).sum();
        Ok(Self { rows, log_determinant })
    }

    /// Multiplies `x` by L, which gives independent standard normals the covariance.
    ///
    /// # Panics
    /// If `x` is shorter than the covariance.
    #[inline]
    pub fn correlate(&self, x: &mut [f64]) {
        for (i, row) in self.rows.iter().enumerate().rev() {
            x[i] = dot(row, x);
        }
    }

    /// Undoes [`correlate`](Self::correlate).
    ///
    /// # Panics
    /// If `x` is shorter than the covariance.
    #[inline]
    pub fn whiten(&self, x: &mut [f64]) {
        for (i, row) in self.rows.iter().enumerate() {
            x[i] = (x[i] - dot(&row[..i], x)) / row[i];
        }
    }
}

/// Over the length of the shorter.
#[inline]
fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}
