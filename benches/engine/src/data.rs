//! The workloads' data, simulated from their models with a fixed seed.

use ppl_infer::prelude::*;
use serde::Serialize;

#[derive(Serialize)]
pub struct Data {
    /// 100 points near a line.
    pub xs: Vec<f64>,
    pub ys: Vec<f64>,
    /// Rubin's (1981) eight schools.
    pub effects: [f64; 8],
    pub errors: [f64; 8],
    /// 100 readings of a sticky chain with three states.
    pub hmm: Vec<f64>,
    pub transitions: [[f64; 3]; 3],
    pub means: [f64; 3],
    /// 1,000 readings of a linear-Gaussian process.
    pub readings: Vec<f64>,
}

impl Data {
    pub fn simulate() -> Self {
        let random = &mut Random::new(1);
        let xs: Vec<f64> = (0..100).map(|_| random.normal()).collect();
        let ys = xs.iter().map(|x| 2.0 * x - 1.0 + random.normal()).collect();
        let mut data = Self {
            xs,
            ys,
            effects: [28.0, 8.0, -3.0, 7.0, -1.0, 1.0, 18.0, 12.0],
            errors: [15.0, 10.0, 16.0, 11.0, 9.0, 11.0, 10.0, 18.0],
            hmm: Vec::new(),
            transitions: [[0.8, 0.1, 0.1], [0.1, 0.8, 0.1], [0.1, 0.1, 0.8]],
            means: [-2.0, 0.0, 2.0],
            readings: Self::linear_gaussian(1000),
        };
        data.hmm = data.sticky_chain(100);
        data
    }

    pub fn linear_gaussian(steps: usize) -> Vec<f64> {
        let (mut random, mut position) = (Random::new(2), 0.0);
        let read = |_| {
            position = 0.9 * position + random.normal();
            position + random.normal()
        };
        (0..steps).map(read).collect()
    }

    pub fn sticky_chain(&self, steps: usize) -> Vec<f64> {
        let (mut random, mut state) = (Random::new(3), 0);
        let read = |_| {
            state = random.pick(&self.transitions[state]);
            self.means[state] + random.normal()
        };
        (0..steps).map(read).collect()
    }
}
