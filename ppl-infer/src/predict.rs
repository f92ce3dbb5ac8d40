//! Prior and posterior prediction.

use ppl_core::{Context, Distribution, Halt, Random, Trace};

use crate::config::Importance;
use crate::workers::Workers;
use crate::{Config, Error, Inference, Posterior};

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
        let mut runner = ppl_core::handler::Runner::new(cx.sample(Seed)?);
        let trace = Trace::unobserved(model, &mut runner)?;
        let factors = trace.events.iter().filter(|event| event.effect == ppl_core::Effect::Factor);
        cx.factor(factors.map(|event| event.log_prob).sum())?;
        cx.condition(trace.value.is_some())?;
        Ok(trace)
    };
    Inference::new(Config { seed, ..Importance { samples }.into() })?.run(&unobserved)
}

/// Any seed, each as likely as any other.
struct Seed;

impl Distribution for Seed {
    type Value = u64;

    fn sample(&self, random: &mut Random) -> u64 {
        random.seed()
    }

    fn log_prob(&self, _: &u64) -> f64 {
        -64.0 * std::f64::consts::LN_2
    }
}

impl<T> Posterior<T> {
    /// The posterior predictive distribution: runs `predict` forward from each draw.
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
        let mut runner = self.report().runner();
        Workers::enter(Some(1), |_| {
            self.try_map_each_draw(|value| match runner.run(&|cx| predict(cx, value))? {
                ppl_core::handler::Outcome::Finished { value, log_weight: 0.0 } => Ok(value),
                _ => Err(Error::Unsupported(
                    "a prediction cannot observe or condition; sample the posterior in a new model",
                )),
            })
        })
    }
}
