//! Prior prediction.

use ppl_core::distributions::DiscreteUniform;
use ppl_core::handler::Runner;
use ppl_core::{Context, Halt, Trace};

use crate::config::{Config, Importance};
use crate::error::Error;
use crate::inference::Inference;
use crate::posterior::Posterior;

/// Runs `model` with its observations ignored: what it expects before it has seen the data.
///
/// Each trace has the model's result and, in [`Trace::replicates`], a draw in place of each
/// observation. Conditions and factors still count. It prints as the summary of both.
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
/// println!("{prior}");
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
        cx.factor(trace.log_prior_weight())?;
        cx.condition(trace.value.is_some())?;
        Ok(trace)
    };
    Inference::new(Config { seed, ..Importance { samples }.into() })?.run(&unobserved)
}
