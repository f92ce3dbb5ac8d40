//! Prior and posterior prediction.

use ppl_core::distributions::DiscreteUniform;
use ppl_core::handler::{Outcome, Runner};
use ppl_core::{Context, Effect, Halt, Trace};

use crate::config::{Algorithm, Importance};
use crate::workers::Workers;
use crate::{Config, Draws, Error, Inference, Posterior};

/// Runs `model` with its observations ignored: what it expects before it has seen the data.
///
/// Each trace has the model's result and, in [`Trace::replicates`], a draw in place of each
/// observation. Conditions and factors still count.
///
/// ```
/// use ppl_infer::prelude::*;
///
/// let model = |cx: &mut Context| {
///     let mean = cx.sample(Normal::new(10.0, 1.0))?;
///     cx.observe(Normal::new(mean, 1.0), -50.0)?;
///     Ok(mean)
/// };
/// let prior = predict_prior(&model, 2000, 1)?;
/// assert!((prior.expectation(|trace| trace.replicates::<f64>()[0]) - 10.0).abs() < 0.2);
/// # Ok::<(), ppl_infer::Error>(())
/// ```
///
/// # Errors
/// As for [`infer`](crate::infer).
pub fn predict_prior<T: Clone + Send + Sync + 'static>(
    model: &(impl Fn(&mut Context) -> Result<T, Halt> + Sync),
    samples: u64,
    seed: u64,
) -> Result<Posterior<Trace<T>>, Error> {
    let unobserved = |cx: &mut Context| {
        let mut runner = Runner::new(cx.sample(DiscreteUniform::new(0, u64::MAX))?);
        let trace = Trace::unobserved(model, &mut runner)?;
        let factors = trace.events.iter().filter(|event| event.effect == Effect::Factor);
        cx.factor(factors.map(|event| event.log_prob).sum())?;
        cx.condition(trace.value.is_some())?;
        Ok(trace)
    };
    Inference::new(Config { seed, ..Importance { samples }.into() })?.run(&unobserved)
}

impl<T> Posterior<T> {
    /// The posterior predictive distribution: runs `predict` forward from each draw, and several
    /// times from one with much weight.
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
        let mut report = self.report().clone();
        let mut runner = report.next_runner();
        let mut run = |value: &T| match runner.run(&|cx| predict(cx, value))? {
            Outcome::Finished { value, log_weight: 0.0 } => Ok(value),
            _ => Err(Error::Unsupported(
                "a prediction cannot observe or condition; sample the posterior in a new model",
            )),
        };
        let batches = Workers::enter(Some(1), |_| {
            if self.chains().len() > 0 {
                let chains =
                    self.chains().map(|chain| chain.map(&mut run).collect::<Result<_, _>>());
                return (0..)
                    .zip(chains)
                    .map(|(index, values)| Ok(Draws::from_chain(index, values?)))
                    .collect();
            }
            if !self.is_weighted() {
                return Ok(vec![Draws::from_values(
                    self.iter().map(|(value, _)| run(value)).collect::<Result<_, _>>()?,
                )]);
            }
            let mut weighted = Vec::new();
            for (value, weight) in self.iter() {
                let runs = (weight * LEAST_RUNS).ceil();
                for _ in 0..runs as usize {
                    weighted.push((run(value)?, (weight / runs).ln()));
                }
            }
            if let Algorithm::Enumerate(_) = report.config.algorithm {
                // The result is no longer exact, and must not say so.
                report.executions = weighted.len() as u64;
                report.config.algorithm = Importance { samples: report.executions }.into();
            }
            Ok(vec![Draws::from_log_weights(weighted)])
        })?;
        Posterior::from_draws(batches, report)
    }
}

/// A weighted value is run in proportion to its weight, so that a heavy one is no single draw.
const LEAST_RUNS: f64 = 10_000.0;
