//! The mode, and Laplace's approximation about it (Tierney and Kadane, 1986), corrected by importance
//! weights.

use super::limits::{MOST_SAMPLES, MOST_STARTS};
use crate::algorithm::{
    Algorithm, Approximation, Batch, Concern, Error, Fit, Key, Problem, Progress, Round, Runner,
    Sampler, Started, Stats,
};

/// Climbs to the mode, fits a normal to the curvature there, and weights its draws.
#[derive(Clone, Debug, PartialEq)]
pub struct Map {
    /// Draws from the fitted approximation. With 0 the result is the mode alone.
    pub samples: u64,
    /// Climbs from this many starts, and mixes the normals of the modes that differ.
    pub starts: usize,
}

impl Default for Map {
    fn default() -> Self {
        Self { samples: 10_000, starts: 12 }
    }
}

impl Algorithm for Map {
    const NAME: &'static str = "map";

    fn keys(&mut self) -> Vec<Key<'_>> {
        vec![
            Key::new("samples", &mut self.samples).within(0.0, MOST_SAMPLES).scales(),
            Key::new("starts", &mut self.starts).within(1.0, MOST_STARTS),
        ]
    }

    fn start<'a>(&self, problem: Problem<'a>, runner: &mut Runner) -> Started<'a> {
        let fit = Approximation::fit(problem, Fit::Laplace, self.starts, runner)?;
        if self.samples > 0 {
            return fit.sampler(problem, self.samples);
        }
        let (mode, log_evidence) = fit.mode(problem, runner)?;
        let mut batch = problem.model.batch();
        if let Some(value) = mode.value() {
            batch.add(value, None, problem.keeps_choices.then(|| mode.values()));
        }
        Ok(Box::new(Mode { batch, log_evidence }))
    }
}

/// A run whose one draw is made already.
struct Mode {
    batch: Batch,
    log_evidence: Option<f64>,
}

impl Sampler for Mode {
    fn advance(&mut self, _: Round, _: &mut Runner, _: &mut Vec<Batch>) -> Result<Progress, Error> {
        Ok(Progress { done: 1, total: Some(1), unit: "modes" })
    }

    fn finish(self: Box<Self>, _: &mut Runner, out: &mut Vec<Batch>) -> Result<Stats, Error> {
        out.push(self.batch);
        let warning = "This is the mode alone, and the evidence is Laplace's, which nothing has \
                       checked. With `samples` above 0, draws give the spread and check both.";
        let (log_evidence, remedy) = (self.log_evidence, "Try `map`, or `nuts`.".into());
        let warnings = vec![Concern::PoorApproximation.warn(warning)];
        Ok(Stats { log_evidence, executions: 1, warnings, remedy, ..Stats::default() })
    }
}
