//! Reasons to doubt a result, in plain words, with what to try.

use serde::Serialize;

use super::text::{count, percent, printable};
use super::{Kind, Summary};
use crate::Report;
use crate::config::{Algorithm, Tempering};

/// A reason to doubt a result, or to expect better of another config.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Warning {
    /// Its kind.
    pub concern: Concern,
    /// What was seen, and what to try.
    pub message: String,
}

/// The kinds of [`Warning`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum Concern {
    /// The run was stopped early.
    Partial,
    /// A timeout shortened the warm-up.
    ShortWarmup,
    /// An enumeration left executions out.
    Unexplored,
    /// Executions were rejected for being too long or too deep.
    Runaways,
    /// An R-hat is above 1.01.
    NotConverged,
    /// An effective sample size is under 400 for Markov chains, or under 100 otherwise.
    FewEffectiveDraws,
    /// The weights are worth under 100 draws.
    UnevenWeights,
    /// At some step, SMC's weights were worth under 20 particles.
    Bottleneck,
    /// SMC's parameters have under 100 distinct histories.
    FewHistories,
    /// Under 5% of the sweeps of particle Gibbs changed the first choice.
    RarelyRenewed,
    /// Under 1% of the proposals were accepted.
    RarelyAccepted,
    /// A column of floats has one value in all draws.
    Constant,
    /// A column has infinite values or NaNs.
    NotFinite,
    /// A `fold` would be faster. The result is not in doubt.
    SlowReplay,
}

impl Concern {
    /// Whether it bears on the answer, and not only on the time that it took.
    pub fn casts_doubt(self) -> bool {
        self != Self::SlowReplay
    }
}

/// Enough independent draws for an error of a tenth of a standard deviation.
const ENOUGH: f64 = 100.0;

pub(super) fn all(summary: &Summary) -> Vec<Warning> {
    let report = &summary.report;
    let (disagreement, uneven) = (not_converged(summary), uneven_weights(summary));
    let is_explained = disagreement.is_some() || uneven.is_some();
    let messages = [
        (Concern::Partial, partial(report)),
        (Concern::ShortWarmup, short_warmup(report)),
        (Concern::Unexplored, unexplored(report)),
        (Concern::Runaways, runaways(report)),
        (Concern::NotConverged, disagreement),
        (Concern::UnevenWeights, uneven),
        (Concern::FewEffectiveDraws, few_effective_draws(summary).filter(|_| !is_explained)),
        (Concern::Bottleneck, bottleneck(report)),
        (Concern::FewHistories, few_histories(report)),
        (Concern::RarelyRenewed, rarely_renewed(report)),
        (Concern::RarelyAccepted, rarely_accepted(report)),
        (Concern::Constant, constant(summary)),
        (Concern::NotFinite, not_finite(summary)),
        (Concern::SlowReplay, slow_replay(report)),
    ];
    messages
        .into_iter()
        .filter_map(|(concern, message)| Some(Warning { concern, message: message? }))
        .collect()
}

fn remedy(report: &Report) -> &'static str {
    match &report.config.algorithm {
        Algorithm::Importance(_) => "Try `smc`, `mh`, or more `samples`.",
        Algorithm::Smc(smc) if smc.proposals(1) == 0 => {
            "Try more `particles`, `rejuvenate=5`, or `mh`."
        }
        Algorithm::Smc(_) => "Try more `particles`, or a larger `rejuvenate`.",
        Algorithm::Pg(pg) if !pg.ancestors => {
            "Try `ancestors=true`, or more `sweeps` or `particles`."
        }
        Algorithm::Pg(_) => "Try more `sweeps` or `particles`.",
        _ => "Try more `samples`.",
    }
}

fn particles_in_a_run(report: &Report) -> f64 {
    report.particles as f64 / report.merged.len().max(1) as f64
}

fn partial(report: &Report) -> Option<String> {
    report.partial.then(|| match report.config.algorithm {
        Algorithm::Smc(_) if report.merged.len() > 1 => format!(
            "There was time or memory for only {} particles a run, on average. Try a longer \
             `timeout`.",
            count(particles_in_a_run(report))
        ),
        Algorithm::Smc(_) => format!(
            "There was time or memory for only {} particles, so this is a whole run of that size. \
             Try a longer `timeout`.",
            count(particles_in_a_run(report))
        ),
        _ => {
            "The run was stopped early, so this is a partial result. Allow it more time, attempts \
              or memory."
                .into()
        }
    })
}

fn short_warmup(report: &Report) -> Option<String> {
    report.warmup_cut_short.then(|| {
        "Warm-up was cut short to leave time for draws, so the chains may not have settled. Try a \
         longer `timeout`."
            .into()
    })
}

fn unexplored(report: &Report) -> Option<String> {
    let negligible = 1e-9 * report.log_evidence?.exp().min(1.0);
    let left = percent(report.unexplored.filter(|&left| left > negligible)?);
    Some(format!(
        "Enumeration was cut short with {left} of the prior mass unexplored, so these \
         probabilities are for the explored part only. Raise `executions`, or try `smc` or `mh`."
    ))
}

fn runaways(report: &Report) -> Option<String> {
    let share = percent(report.runaways as f64 / report.executions.max(report.runaways) as f64);
    (report.runaways > 0).then(|| {
        format!(
            "{share} of the executions ran away (too long or too deep) and were given probability \
             zero. Make the recursion likelier to end, or raise `limit`."
        )
    })
}

fn not_converged(summary: &Summary) -> Option<String> {
    let (name, rhat) = summary.largest_rhat().filter(|&(_, rhat)| rhat > 1.01)?;
    let (name, remedy) = (printable(name), remedy(&summary.report));
    let modes = if rhat > 1.2 {
        " If they sit in separate modes, try `smc temper=true` or a custom proposal."
    } else {
        ""
    };
    Some(format!(
        "The chains have not converged: they disagree about `{name}` (R-hat {rhat:.3}, above \
         1.01). {remedy}{modes}"
    ))
}

fn uneven_weights(summary: &Summary) -> Option<String> {
    let effective = summary.effective_draws.filter(|&effective| effective < ENOUGH)?;
    (effective < summary.draws as f64 / 2.0).then(|| {
        format!(
            "The weight sits on a few samples: {} are worth about {effective:.0}, so neither the \
             estimates nor their errors can be trusted. {}",
            count(summary.draws as f64),
            remedy(&summary.report)
        )
    })
}

fn few_effective_draws(summary: &Summary) -> Option<String> {
    let enough = if summary.chains > 0 { 4.0 * ENOUGH } else { ENOUGH };
    let tails = summary
        .common_estimates()
        .filter(|_| summary.chains > 0)
        .filter_map(|own| Some((own.name.as_str(), own.ess_tail?)));
    let (name, ess) = summary
        .least_ess()
        .into_iter()
        .chain(tails)
        .min_by(|left, right| left.1.total_cmp(&right.1))?;
    (ess < enough).then(|| {
        format!(
            "The draws of `{}` are worth only about {ess:.0} independent ones, and {enough} are \
             needed to trust the errors. {}",
            printable(name),
            remedy(&summary.report)
        )
    })
}

fn bottleneck(report: &Report) -> Option<String> {
    let Algorithm::Smc(smc) = &report.config.algorithm else { return None };
    let (step, share) = report.ess_by_step.lowest()?;
    let particles = particles_in_a_run(report);
    let effective = share * particles;
    let remedy = match smc.temper {
        Tempering::Off => "a guide for the choices before that observation, or `temper=true`",
        _ => "smaller steps",
    };
    (effective < 20.0 && share < 0.1).then(|| {
        format!(
            "At step {step} the weight sat on about {effective:.0} of {} particles. Try more \
             `particles`, {remedy}.",
            count(particles)
        )
    })
}

fn few_histories(report: &Report) -> Option<String> {
    let histories = report.fewest_histories.filter(|&histories| (histories as f64) < ENOUGH)?;
    Some(format!(
        "Resampling has collapsed the parameters (the choices outside any `fold`) to {histories} \
         distinct {}. Try `rejuvenate=5` or `temper=true`.",
        if histories == 1 { "history" } else { "histories" }
    ))
}

fn rarely_renewed(report: &Report) -> Option<String> {
    let rate = report.renewals.rate().filter(|&rate| rate < 0.05)?;
    Some(format!(
        "Only {} of the sweeps renewed the start of the path. Unless the first choice is nearly \
         certain, the early steps are stuck. {}",
        percent(rate),
        remedy(report)
    ))
}

fn rarely_accepted(report: &Report) -> Option<String> {
    let rate = percent(report.moves.total().rate().filter(|&rate| rate < 0.01)?);
    Some(format!(
        "Only {rate} of the proposals were accepted. Try a custom proposal, or an observation \
         with noise in place of a hard condition."
    ))
}

fn constant(summary: &Summary) -> Option<String> {
    let can_stick = matches!(
        summary.report.config.algorithm,
        Algorithm::Mh(_) | Algorithm::Smc(_) | Algorithm::Pg(_)
    );
    let stuck = summary
        .common_estimates()
        .find(|own| can_stick && own.kind == Kind::Real && own.sd.value == 0.0)?;
    Some(format!(
        "`{}` has the same value in every draw. Unless the model fixes it, the sampler has lost \
         its spread. {}",
        printable(&stuck.name),
        remedy(&summary.report)
    ))
}

fn not_finite(summary: &Summary) -> Option<String> {
    let name = &summary.estimates.iter().find(|own| !own.mean.value.is_finite())?.name;
    Some(format!("`{}` is infinite or NaN in some draws, so it has no mean.", printable(name)))
}

fn slow_replay(report: &Report) -> Option<String> {
    (report.replayed_stages > 30).then(|| {
        format!(
            "Particles replayed up to {} observations at each step; `fold` in place of the loop \
             would make the time linear.",
            count(report.replayed_stages as f64)
        )
    })
}
