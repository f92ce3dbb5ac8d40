//! Normal approximations of a density: about its mode, or nearest to it as a whole.

use std::f64::consts::{PI, TAU};

use ppl_core::Random;
use ppl_core::distributions::Cholesky;

use super::climb::climb;
use super::density::{Density, Model};
use super::point::Point;
use super::vector::{add_scaled, padded};
use crate::contract::key::Word;
use crate::error::Error;

/// The normal distributions among which `vi` looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// `family=diagonal`: the coordinates are independent.
    Diagonal,
    /// `family=full`: they have any covariance.
    Full,
}

impl Word for Family {
    fn parse(text: &str) -> Result<Self, String> {
        let mut all = [Self::Diagonal, Self::Full].into_iter();
        all.find(|own| own.print() == text).ok_or_else(|| "diagonal or full".to_owned())
    }

    fn print(&self) -> String {
        if *self == Self::Full { "full" } else { "diagonal" }.to_owned()
    }
}

/// The law of `mean` + L z, for standard normals z.
#[derive(Clone)]
pub(super) struct Normal {
    pub mean: Vec<f64>,
    /// Each row of the lower triangle L, up to its diagonal. A short row starts with zeros.
    rows: Vec<Vec<f64>>,
    /// An estimate of the logarithm of the mass that it stands for.
    pub log_mass: f64,
}

/// The part of `all` that the row at `index` multiplies.
fn beside<'a>(row: &[f64], index: usize, all: &'a [f64]) -> &'a [f64] {
    &all[index + 1 - row.len()..=index]
}

fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(x, y)| x * y).sum()
}

impl Normal {
    pub fn place(&self, z: &[f64]) -> Vec<f64> {
        let rows = self.rows.iter().enumerate().zip(&self.mean);
        rows.map(|((index, row), mean)| mean + dot(row, beside(row, index, z))).collect()
    }

    /// The squared length of the z that is placed at `position`.
    pub fn distance(&self, position: &[f64]) -> f64 {
        let mut z = vec![0.0; self.mean.len()];
        for (index, row) in self.rows.iter().enumerate() {
            let rest = position[index] - self.mean[index] - dot(row, beside(row, index, &z));
            z[index] = rest / row[row.len() - 1];
        }
        dot(&z, &z)
    }

    pub fn log_determinant(&self) -> f64 {
        self.rows.iter().map(|row| row[row.len() - 1].ln()).sum()
    }

    fn scales(&self) -> Vec<f64> {
        self.rows.iter().map(|row| row[row.len() - 1]).collect()
    }

    /// The gradient by z, from that by the position.
    fn pull(&self, gradient: &[f64]) -> Vec<f64> {
        let mut pulled = vec![0.0; self.mean.len()];
        for ((index, row), slope) in self.rows.iter().enumerate().zip(gradient) {
            let sums = pulled[index + 1 - row.len()..].iter_mut().zip(row);
            sums.for_each(|(sum, entry)| *sum += slope * entry);
        }
        pulled
    }

    /// Climbs to the mode in the coordinates z, in which a good fit makes that quick.
    pub fn climb(&mut self, density: &mut Density, model: &mut Model) -> Result<f64, Error> {
        density.scales = self.scales();
        let mut evaluate = |trial: &mut Point| {
            let point = Point::at(self.place(&trial.position), density, model)?;
            (trial.log_density, trial.gradient) =
                (point.log_density, padded(self.pull(&point.gradient)));
            Ok(())
        };
        let mut point = Point { position: padded(vec![0.0; self.mean.len()]), ..Point::default() };
        evaluate(&mut point)?;
        climb(&mut point, (2000, 1e-10), evaluate)?;
        self.mean = self.place(&point.position);
        Ok(point.log_density)
    }

    /// Independent coordinates about `mean`, each of this `scale`.
    pub fn around(mean: &[f64], scale: f64) -> Self {
        Self { mean: mean.to_vec(), rows: vec![vec![scale]; mean.len()], log_mass: f64::NAN }
    }

    /// Laplace's approximation about the mode uphill of this one's mean, if there is such a mode.
    ///
    /// The curvature is by differences of gradients, over a small part of each coordinate's spread.
    /// That spread is not known at first, so it goes round until the mode no longer moves.
    pub fn laplace(
        mut self,
        density: &mut Density,
        model: &mut Model,
    ) -> Result<Option<Self>, Error> {
        let size = self.mean.len();
        let mut peak = self.climb(density, model)?;
        for round in 0..8 {
            // In reverse order, so that the inverse of the precision's factor is a lower triangle.
            let mut precision = Vec::with_capacity(size);
            for (index, scale) in self.scales().into_iter().enumerate().rev() {
                let step = (if round == 0 { 1e-4 } else { 1e-2 } * scale)
                    .max(1e-9 * self.mean[index].abs());
                let mut fall = vec![0.0; size];
                for side in [1.0, -1.0] {
                    let mut position = self.mean.clone();
                    position[index] += side * step;
                    let point = Point::at(position, density, model)?;
                    let factor =
                        if point.log_density.is_finite() { -0.5 * side / step } else { f64::NAN };
                    fall.iter_mut()
                        .zip(point.gradient[..size].iter().rev())
                        .for_each(|(sum, own)| *sum += factor * own);
                }
                precision.push(fall);
            }
            for (i, j) in (0..size).flat_map(|i| (0..i).map(move |j| (i, j))) {
                precision[i][j] = precision[i][j].midpoint(precision[j][i]);
                precision[j][i] = precision[i][j];
            }
            let Ok(factor) = Cholesky::of(&precision) else {
                // Not yet at the top, perhaps: each coordinate's own curvature helps the climb.
                let scale = |index: usize| {
                    precision[size - 1 - index][size - 1 - index].abs().sqrt().recip()
                };
                self.rows = (0..size)
                    .map(|index| {
                        vec![Some(scale(index)).filter(|own| own.is_normal()).unwrap_or(1.0)]
                    })
                    .collect();
                peak = self.climb(density, model)?;
                continue;
            };
            self.rows = (0..size)
                .map(|index| {
                    let mut column: Vec<f64> =
                        (0..size).map(|own| f64::from(own == size - 1 - index)).collect();
                    factor.whiten(&mut column);
                    column.into_iter().rev().take(index + 1).collect()
                })
                .collect();
            let before = std::mem::replace(&mut peak, self.climb(density, model)?);
            if round > 0 && peak - before < 1e-4 {
                self.log_mass = peak + self.log_determinant() + 0.5 * size as f64 * TAU.ln();
                return Ok(Some(self));
            }
        }
        Ok(None)
    }

    /// The member of `family` with the highest evidence lower bound, near this one.
    ///
    /// The bound's mean is over fixed draws (Giordano, Ingram and Broderick, 2024), so there is no
    /// noise and no rate to tune. Each round climbs in the coordinates that the last one found.
    pub fn variational(
        mut self,
        family: Family,
        density: &mut Density,
        model: &mut Model,
    ) -> Result<Option<Self>, Error> {
        let size = self.mean.len();
        let draws = balanced_draws(size, family, &mut model.runner.random);
        let width = |index: usize| if family == Family::Full { index + 1 } else { 1 };
        let count = size + (0..size).map(width).sum::<usize>();
        // The parameters are a shift, and then the rows of a triangle with the logarithms of its diagonal.
        let change_by = |parameters: &[f64]| {
            let (mean, mut rest) = parameters.split_at(size);
            let row = |index| {
                let mut row = rest.split_off(..width(index)).unwrap_or_default().to_vec();
                row[width(index) - 1] = row[width(index) - 1].exp();
                row
            };
            Self { mean: mean.to_vec(), rows: (0..size).map(row).collect(), log_mass: f64::NAN }
        };
        for _ in 0..40 {
            density.scales = self.scales();
            let mut evaluate = |trial: &mut Point| {
                let change = change_by(&trial.position);
                let share = 1.0 / draws.len() as f64;
                trial.log_density = change.log_determinant();
                trial.gradient = vec![0.0; trial.position.len()];
                for z in &draws {
                    let point = Point::at(self.place(&change.place(z)), density, model)?;
                    trial.log_density += share * point.log_density;
                    if !trial.log_density.is_finite() {
                        trial.log_density = f64::NEG_INFINITY;
                        return Ok(());
                    }
                    let (by_mean, mut rest) = trial.gradient.split_at_mut(size);
                    for (index, (slope, row)) in
                        self.pull(&point.gradient).into_iter().zip(&change.rows).enumerate()
                    {
                        let (sums, z) = (
                            rest.split_off_mut(..row.len()).unwrap_or_default(),
                            beside(row, index, z),
                        );
                        let last = row.len() - 1;
                        by_mean[index] += share * slope;
                        sums[..last]
                            .iter_mut()
                            .zip(z)
                            .for_each(|(sum, z)| *sum += share * slope * z);
                        sums[last] += share * (slope * z[last] * row[last] + 1.0);
                    }
                }
                Ok(())
            };
            let mut point = Point { position: padded(vec![0.0; count]), ..Point::default() };
            evaluate(&mut point)?;
            let before = point.log_density;
            if !before.is_finite() {
                self.rows.iter_mut().flatten().for_each(|entry| *entry *= 0.2);
                continue;
            }
            climb(&mut point, (25, 1e-5), evaluate)?;
            let entropy =
                self.log_determinant() + 0.5 * size as f64 * (2.0 * PI).ln() + 0.5 * size as f64;
            self = Self {
                log_mass: point.log_density + entropy,
                ..self.after(&change_by(&point.position))
            };
            if point.log_density - before < 0.01 {
                break;
            }
        }
        Ok(self.log_mass.is_finite().then_some(self))
    }

    /// The law of `self.place(&change.place(z))`.
    fn after(&self, change: &Self) -> Self {
        let row = |(index, own): (usize, &Vec<f64>)| {
            let mut row = vec![0.0; change.rows[index].len()];
            for (factor, other) in own.iter().rev().zip(change.rows[..=index].iter().rev()) {
                row.iter_mut().zip(other).for_each(|(sum, entry)| *sum += factor * entry);
            }
            row
        };
        let rows = self.rows.iter().enumerate().map(row).collect();
        Self { mean: self.place(&change.mean), rows, log_mass: f64::NAN }
    }
}

/// Standard normal draws in opposite pairs, adjusted so that those second moments are exact which
/// `family` can fit.
fn balanced_draws(size: usize, family: Family, random: &mut Random) -> Vec<Vec<f64>> {
    let pairs = if family == Family::Full { 16 + 2 * size } else { 32 };
    let mut columns: Vec<Vec<f64>> =
        (0..size).map(|_| padded((0..pairs).map(|_| random.normal()).collect())).collect();
    for index in 0..size {
        let (earlier, rest) = columns.split_at_mut(index);
        // As many as there is room for are made uncorrelated.
        for other in &earlier[index - index % pairs..] {
            let overlap = dot(&rest[0], other) / pairs as f64;
            add_scaled(&mut rest[0], -overlap, other);
        }
        let spread = (dot(&rest[0], &rest[0]) / pairs as f64).sqrt();
        rest[0].iter_mut().for_each(|z| *z /= spread);
    }
    let draw =
        |(pair, sign): (usize, f64)| columns.iter().map(|column| sign * column[pair]).collect();
    (0..pairs).flat_map(|pair| [(pair, 1.0), (pair, -1.0)]).map(draw).collect()
}
