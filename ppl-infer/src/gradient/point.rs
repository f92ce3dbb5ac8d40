//! A place in a density.

use serde::{Deserialize, Serialize};

use super::density::{Density, Model};
use super::vector::padded;
use crate::error::Error;

/// A position and its gradient, both padded.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Point {
    pub position: Vec<f64>,
    pub gradient: Vec<f64>,
    pub log_density: f64,
}

impl Point {
    pub fn at(position: Vec<f64>, density: &mut Density, model: &mut Model) -> Result<Self, Error> {
        let position = padded(position);
        let mut point = Self { gradient: vec![0.0; position.len()], position, log_density: 0.0 };
        point.evaluate(density, model).map(|()| point)
    }

    pub fn evaluate(&mut self, density: &mut Density, model: &mut Model) -> Result<(), Error> {
        let dimension = density.layout.dimension;
        let (position, gradient) = (&self.position[..dimension], &mut self.gradient[..dimension]);
        self.log_density = density.evaluate(model, position, gradient)?;
        Ok(())
    }
}
