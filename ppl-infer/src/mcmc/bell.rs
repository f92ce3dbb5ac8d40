//! A Student's t that is fitted to points.

use ppl_core::distributions::{Cholesky, Gamma};
use ppl_core::{Distribution, Random};
use statrs::function::gamma::ln_gamma;

/// Heavy tails keep a chain from sticking in its own.
const FREEDOM: f64 = 10.0;

/// A running mean and covariance, by Welford's method.
#[derive(Clone, Default)]
pub(super) struct Spread {
    count: f64,
    mean: Vec<f64>,
    /// The lower triangle of the sums of products.
    products: Vec<Vec<f64>>,
}

impl Spread {
    pub fn new(dimension: usize) -> Self {
        let products = (1..=dimension).map(|length| vec![0.0; length]).collect();
        Self { count: 0.0, mean: vec![0.0; dimension], products }
    }

    /// Overwrites `point`.
    pub fn add(&mut self, point: &mut [f64]) {
        self.count += 1.0;
        for (x, mean) in point.iter_mut().zip(&mut self.mean) {
            *x -= *mean;
            *mean += *x / self.count;
        }
        let share = 1.0 - self.count.recip();
        for (row, x) in self.products.iter_mut().zip(&*point) {
            row.iter_mut().zip(&*point).for_each(|(sum, y)| *sum += share * x * y);
        }
    }

    pub fn variance(&self, coordinate: usize) -> f64 {
        self.products[coordinate][coordinate] / self.count
    }

    /// `None` unless the points span every coordinate.
    pub fn fit(&self) -> Option<Bell> {
        let dimension = Some(self.mean.len()).filter(|&dimension| dimension > 0)?;
        // Correlations from few draws are mostly noise, so they are shrunk toward zero. With plenty,
        // even a little of that would hide a narrow ridge.
        let scarcity = (dimension * dimension) as f64 / self.count;
        let doubt = (scarcity.powi(2) * (10.0 * scarcity).min(1.0).powi(4)).clamp(1e-10, 1.0);
        let entry = |i: usize, j: usize| {
            self.products[i.max(j)][i.min(j)] / self.count * if i == j { 1.0 } else { 1.0 - doubt }
        };
        let covariance: Vec<Vec<f64>> =
            (0..dimension).map(|i| (0..dimension).map(|j| entry(i, j)).collect()).collect();
        let (factor, half) = (Cholesky::of(&covariance).ok()?, dimension as f64 / 2.0);
        let log_peak = ln_gamma(FREEDOM / 2.0 + half)
            - ln_gamma(FREEDOM / 2.0)
            - half * (FREEDOM * std::f64::consts::PI).ln()
            - factor.log_determinant();
        Some(Bell { mean: self.mean.clone(), factor, log_peak })
    }
}

pub(super) struct Bell {
    mean: Vec<f64>,
    factor: Cholesky,
    log_peak: f64,
}

impl Bell {
    pub fn dimension(&self) -> usize {
        self.mean.len()
    }

    /// Draws `size` times a normal vector of the covariance, and gives its whitened square.
    #[inline]
    pub fn step(&self, size: f64, vector: &mut Vec<f64>, random: &mut Random) -> f64 {
        vector.clear();
        vector.extend((0..self.dimension()).map(|_| size * random.normal()));
        let square = vector.iter().map(|z| z * z).sum();
        self.factor.correlate(vector);
        square
    }

    /// Draws a point, and gives its log density.
    #[inline]
    pub fn draw(&self, point: &mut Vec<f64>, random: &mut Random) -> f64 {
        let precision = Gamma::new(FREEDOM / 2.0, FREEDOM / 2.0).sample(random);
        let square = self.step(precision.sqrt().recip(), point, random);
        point.iter_mut().zip(&self.mean).for_each(|(x, mean)| *x += mean);
        self.at_square(square)
    }

    /// Overwrites `point`.
    #[inline]
    pub fn log_density(&self, point: &mut [f64]) -> f64 {
        point.iter_mut().zip(&self.mean).for_each(|(x, mean)| *x -= mean);
        self.factor.whiten(point);
        self.at_square(point.iter().map(|z| z * z).sum())
    }

    #[inline]
    fn at_square(&self, square: f64) -> f64 {
        self.log_peak
            - f64::midpoint(FREEDOM, self.dimension() as f64) * (1.0 + square / FREEDOM).ln()
    }
}
