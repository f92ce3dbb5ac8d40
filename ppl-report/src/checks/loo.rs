//! Leave-one-out cross-validation from one posterior (Vehtari, Gelman and Gabry, 2017).

use std::fmt::{self, Display};

use ppl_infer::prelude::{Context, Halt, log_sum_exp};
use ppl_infer::summary::text::count;
use ppl_infer::summary::{Measured, Summary, Table};
use ppl_infer::{Draws, Posterior, Value};
use serde::Serialize;

use super::data::{Data, mean, spread};
use super::psis::smooth;
use crate::Error;
use crate::analysis::MOST_DIAGNOSED;

/// How well a model predicts each observation from all the others; see [`loo`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loo {
    /// The sum of `pointwise`, with its Monte Carlo error. Higher is better.
    pub elpd: Measured,
    /// The standard error of that which comes from having only this much data.
    pub se: f64,
    /// The effective number of parameters: how much better it fits the points that it has seen.
    pub parameters: f64,
    /// The log density of each observation, given the others.
    pub pointwise: Vec<f64>,
    /// The Pareto k of each observation's weights.
    pub pareto_k: Vec<f64>,
    /// The largest k at which this many draws can be trusted: 0.7 for 2,155 or more.
    pub largest_good_k: f64,
    /// Whether the posterior has warnings.
    pub is_doubted: bool,
    pub(super) data: Vec<Value>,
}

/// Estimates leave-one-out cross-validation by Pareto-smoothed importance sampling. Each `observe`
/// is a point, and the `posterior` needs `traces=true`. After an enumeration it is exact.
///
/// ```
/// use ppl_infer::prelude::*;
///
/// let model = |cx: &mut Context| {
///     let mean = cx.sample(Normal::new(0.0, 1.0))?;
///     cx.observe_all(Normal::new(mean, 1.0), &[0.3, 1.2, 0.8, -0.1])?;
///     Ok(mean)
/// };
/// let loo = ppl_report::loo(&infer(&model, "mh traces=true")?, &model)?;
/// println!("{loo}");
/// assert!(loo.flagged().is_empty());
/// # Ok::<(), ppl_report::Error>(())
/// ```
///
/// # Errors
/// As for [`Posterior::log_likelihoods`], or that the model does not observe the same values in every
/// execution.
pub fn loo<T: Serialize, R>(
    posterior: &Posterior<T>,
    model: &(impl Fn(&mut Context) -> Result<R, Halt> + Sync),
) -> Result<Loo, Error> {
    const COMPARED: usize = 200;
    let mut data = Data::default();
    posterior.some_traces(COMPARED, model, |trace| data.note(&trace))?;
    let data = data.finish()?;
    let summary = Table::of(posterior)?.thinned(MOST_DIAGNOSED).summary();
    Loo::of(&posterior.log_likelihoods(model)?, data, &summary)
}

/// The mean ESS of the columns' means as a share of the draws, as ArviZ takes it.
fn efficiency(summary: &Summary) -> f64 {
    let draws = summary.draws as f64;
    let of_means = summary.estimates.iter().map(|own| match own.mean.error {
        Some(error) if error > 0.0 => (own.sd.value / error).powi(2),
        _ => draws,
    });
    let of_means: Vec<_> = of_means.collect();
    match (summary.chains, &of_means[..]) {
        (0, _) => 1.0,
        (_, []) => summary.report.effective.map_or(1.0, |own| (own / draws).min(1.0)),
        _ => mean(&of_means) / draws,
    }
}

impl Loo {
    fn of(all: &Posterior<Vec<f64>>, data: Vec<Value>, summary: &Summary) -> Result<Self, Error> {
        let draws: Vec<_> =
            all.draws().map(|own| (own.value, own.weight.map_or(0.0, f64::ln))).collect();
        if draws.iter().any(|(own, _)| own.len() != data.len()) {
            return Err(Error::CannotCheck("the number of observations varies between executions"));
        }
        let (efficiency, is_exact) = (efficiency(summary), summary.report.is_exact());
        let log_total = log_sum_exp(draws.iter().map(|&(_, log_weight)| log_weight));
        let (mut pointwise, mut pareto_k, mut fitted) = (Vec::new(), Vec::new(), 0.0);
        // What each draw adds to the error of the sum.
        let mut influences = vec![0.0; draws.len()];
        for point in 0..data.len() {
            let fits: Vec<f64> = draws.iter().map(|(own, _)| own[point]).collect();
            let pairs = || draws.iter().map(|&(_, log_weight)| log_weight).zip(&fits);
            fitted += log_sum_exp(pairs().map(|(log_weight, fit)| log_weight + fit)) - log_total;
            let mut left_out: Vec<_> = pairs().map(|(log_weight, fit)| log_weight - fit).collect();
            pareto_k.push(if is_exact { 0.0 } else { smooth(&mut left_out, efficiency) });
            let log_sum = log_sum_exp(&left_out);
            let pairs = || left_out.iter().map(|log_weight| log_weight - log_sum).zip(&fits);
            let elpd = log_sum_exp(pairs().map(|(log_weight, fit)| log_weight + fit));
            for (influence, (log_weight, fit)) in influences.iter_mut().zip(pairs()) {
                *influence += (log_weight + fit - elpd).exp() - log_weight.exp();
            }
            pointwise.push(elpd);
        }
        let value = pointwise.iter().sum();
        Ok(Self {
            elpd: Measured {
                value,
                error: (!is_exact).then(|| error_of(all, &influences)).flatten(),
            },
            se: error_of_sum(&pointwise),
            parameters: fitted - value,
            largest_good_k: match is_exact {
                true => 0.7,
                false => (1.0 - (draws.len() as f64).log10().recip()).min(0.7),
            },
            is_doubted: summary.warnings.iter().any(|warning| warning.concern.casts_doubt()),
            pointwise,
            pareto_k,
            data,
        })
    }

    /// The observations, from 0, that move the posterior too far for their estimates to be trusted.
    pub fn flagged(&self) -> Vec<usize> {
        (0..self.pareto_k.len()).filter(|&own| self.pareto_k[own] > self.largest_good_k).collect()
    }

    /// A row for each observation.
    pub(crate) fn csv(&self) -> String {
        let rows = self.pointwise.iter().zip(&self.pareto_k).enumerate();
        let rows = rows.map(|(place, (elpd, k))| format!("{place},{elpd:?},{k:?}\n"));
        ["observation,elpd,pareto_k\n".to_owned()].into_iter().chain(rows).collect()
    }

    /// Its reasons for doubt, as sentences.
    pub(crate) fn warnings(&self) -> impl Iterator<Item = String> {
        const MOST_NAMED: usize = 8;
        let flagged = self.flagged();
        let named = flagged.iter().take(MOST_NAMED).map(ToString::to_string);
        let more = (flagged.len() > MOST_NAMED).then(|| "…".to_owned());
        let points = (!flagged.is_empty()).then(|| {
            format!(
                "The Pareto k is above {:.2} for {} of the observations ({}, where the first is 0), so \
                 the elpd may be too high. Look at those points, and try heavier tails or more draws.",
                self.largest_good_k,
                count(flagged.len() as f64),
                named.chain(more).collect::<Vec<_>>().join(", ")
            )
        });
        let doubt = "The posterior has warnings, so its elpd is no better than it is.";
        points.into_iter().chain(self.is_doubted.then(|| doubt.to_owned()))
    }
}

/// The Monte Carlo error of a sum with a term for each draw of `posterior`.
fn error_of<T>(posterior: &Posterior<T>, terms: &[f64]) -> Option<f64> {
    let count = terms.len() as f64;
    let batches = posterior.draws().zip(terms).map(|(draw, term)| match draw.weight {
        Some(weight) => Draws::from_log_weights([(term / weight, weight.ln())]).of_run(draw.chain),
        None if posterior.chains().len() > 0 => Draws::from_chain(draw.chain, vec![term * count]),
        None => Draws::from_values(vec![term * count]).of_run(draw.chain),
    });
    let terms = Posterior::restore(batches, posterior.report().clone()).ok()?;
    terms.summary().ok()?.estimates.first()?.mean.error
}

/// The standard error of a sum over the points of a data set.
pub(super) fn error_of_sum(terms: &[f64]) -> f64 {
    spread(terms) * (terms.len() as f64).sqrt()
}

impl Display for Loo {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { elpd, se, parameters, .. } = self;
        let points = count(self.pointwise.len() as f64);
        write!(f, "Leave-one-out over {points} observations: elpd {elpd} (SE {se:.1}); ")?;
        write!(f, "{parameters:.1} effective parameters")?;
        self.warnings().try_for_each(|warning| write!(f, "\nwarning: {warning}"))
    }
}
