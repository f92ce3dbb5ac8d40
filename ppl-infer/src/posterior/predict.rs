//! Posterior prediction.

use std::sync::Arc;

use ppl_core::handler::{Outcome, Runner};
use ppl_core::{Context, Halt, Model};

use super::weighted::{Draw, Posterior};
use crate::contract::draws::Draws;
use crate::contract::stats::Dependence;
use crate::driver::workers::enter;
use crate::error::Error;

impl<T> Posterior<T> {
    /// The posterior predictive distribution: runs `predict` forward from each draw. After an
    /// enumeration it makes 10,000 runs or more, from each value in proportion to its weight.
    ///
    /// ```
    /// use ppl_infer::prelude::*;
    ///
    /// let bias = infer(&|cx: &mut Context| cx.sample(Beta::new(3.0, 1.0)), "rejection")?;
    /// let next_flip = bias.predict(|cx, &bias| cx.sample(Bernoulli::new(bias)))?;
    /// assert!((next_flip.probability(|&heads| heads) - 0.75).abs() < 0.02);
    /// # Ok::<(), ppl_infer::Error>(())
    /// ```
    ///
    /// # Errors
    /// Reports a fault of `predict`, or that it observes or conditions.
    pub fn predict<U>(
        &self,
        predict: impl Fn(&mut Context, &T) -> Result<U, Halt> + Sync,
    ) -> Result<Posterior<U>, Error>
    where
        T: Sync,
    {
        let (draws, mut report) = (self.draws(), self.report.clone());
        let mut runner = report.next_runner();
        let is_exact = report.dependence == Dependence::Exact;
        let mut batches: Vec<_> = (0..self.groups.len()).map(Draws::of_chain).collect();
        enter(&Arc::clone(runner.environment()), || {
            for Draw { value, chain, weight } in draws {
                // More runs from one draw of a sampler would pass for more draws, and hide its error.
                let runs = weight.filter(|_| is_exact).map_or(1.0, |own| (own * LEAST_RUNS).ceil());
                let batch = &mut batches[chain];
                for _ in 0..runs as usize {
                    batch.values.push(run_forward(&|cx| predict(cx, value), &mut runner)?);
                    batch.log_weights.extend(weight.map(|own| (own / runs).ln()));
                    batch.repeats.extend((!self.repeats.is_empty()).then_some(1));
                }
            }
            Ok(())
        })?;
        let stats = &mut report.stats;
        stats.inner = stats.inner.least(runner.environment().trust());
        if is_exact {
            // The result is no longer exact, and must not say so. Its evidence still is.
            (stats.dependence, stats.evidence_error) = (Dependence::Independent, Some(0.0));
            (stats.executions, stats.effective) = (batches[0].len() as u64, Some(LEAST_RUNS));
        }
        Posterior::restore(batches, report)
    }
}

const LEAST_RUNS: f64 = 10_000.0;

fn run_forward<U>(model: &Model<U>, runner: &mut Runner) -> Result<U, Error> {
    match runner.run(model)? {
        Outcome::Finished { value, log_weight: 0.0 } => Ok(value),
        _ => Err(Error::Unsupported(
            "a prediction cannot observe or condition; sample the posterior in a new model",
        )),
    }
}
