//! Prior and posterior prediction.

use ppl_core::distributions::DiscreteUniform;
use ppl_core::handler::{Outcome, Runner};
use ppl_core::{Context, Effect, Halt, Model, Trace};

use crate::config::{Algorithm, Importance};
use crate::workers::Workers;
use crate::{Config, Draw, Draws, Error, Inference, Posterior};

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
        let mut report = self.report().clone();
        let mut runner = report.next_runner();
        let is_exact = matches!(report.config.algorithm, Algorithm::Enumerate(_));
        let chains = self.chains().len();
        let mut batches: Vec<_> = (0..chains.max(1)).map(Draws::of_chain).collect();
        Workers::enter(Some(1), |_| {
            for Draw { value, chain, weight } in self.draws() {
                // More runs from one draw of a sampler would pass for more draws, and hide its error.
                let runs = weight.filter(|_| is_exact).map_or(1.0, |own| (own * LEAST_RUNS).ceil());
                let batch = &mut batches[chain];
                for _ in 0..runs as usize {
                    batch.values.push(run_forward(&|cx| predict(cx, value), &mut runner)?);
                    batch.log_weights.extend(weight.map(|own| (own / runs).ln()));
                    batch.repeats.extend((chains > 0).then_some(1));
                }
            }
            Ok(())
        })?;
        if is_exact {
            // The result is no longer exact, and must not say so.
            report.executions = batches[0].len() as u64;
            report.config.algorithm = Importance { samples: report.executions }.into();
        }
        Posterior::from_draws(batches, report)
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
