//! The reasons for doubt that show in the draws, in plain words, with what to try.

use super::estimate::Doubts;
use super::overview::Summary;
use super::table::Kind;
use crate::contract::stats::{Dependence, ENOUGH_DRAWS};
use crate::contract::warning::{Concern, Warning};
use crate::text::{count, percent, printable};

/// The first warning of each kind, from the draws and from the algorithm.
pub(super) fn all(summary: &Summary) -> Vec<Warning> {
    let report = &summary.report;
    // Each of these would explain the next.
    let spread = (not_converged(summary).map(|text| (Concern::NotConverged, text)))
        .or_else(|| Some((Concern::UnevenWeights, uneven_weights(summary)?)))
        .or_else(|| Some((Concern::FewEffectiveDraws, few_effective_draws(summary)?)))
        .or_else(|| Some((Concern::HeavyTail, heavy_tail(summary)?)));
    let constant = constant(summary);
    let renewed = rarely_renewed(summary, spread.is_some() || constant.is_some());
    let others = [(Concern::RarelyRenewed, renewed), (Concern::Constant, constant)];
    let advised =
        spread.into_iter().chain(others.into_iter().filter_map(|(own, text)| Some((own, text?))));
    let advised =
        advised.map(|(concern, text)| concern.warn(format!("{text} {}", report.remedy).trim_end()));
    let not_finite = not_finite(summary).map(|text| Concern::NotFinite.warn(text));
    let mut warnings: Vec<Warning> = Vec::new();
    for warning in advised.chain(not_finite).chain(report.concerns(report.merged.len())) {
        let is_new = |own: &Warning| {
            own.concern != warning.concern || own.concern == Concern::Other && *own != warning
        };
        if warnings.iter().all(is_new) {
            warnings.push(warning);
        }
    }
    warnings.sort_by_key(|warning| warning.concern as u8);
    warnings
}

/// The first column that most draws have and that `is_amiss`.
fn column(summary: &Summary, is_amiss: impl Fn(&str, Doubts) -> bool) -> Option<String> {
    let estimates = summary.common_estimates().map(|own| (&own.name, own.doubts));
    let mut all = estimates.chain(summary.tallies.iter().map(|own| (&own.name, own.doubts)));
    all.find(|&(name, doubts)| is_amiss(name, doubts)).map(|(name, _)| printable(name))
}

fn not_converged(summary: &Summary) -> Option<String> {
    let Some((name, rhat)) = summary.largest_rhat().filter(|&(_, rhat)| rhat > 1.01) else {
        let name = column(summary, |_, doubts| doubts.is_disputed)?;
        return Some(format!(
            "The runs disagree about `{name}` by far more than their own errors."
        ));
    };
    let name = printable(name);
    let modes = if rhat > 1.2 { ", and may sit in separate modes" } else { "" };
    Some(format!(
        "The chains have not converged: they disagree about `{name}` (R-hat {rhat:.3}, above 1.01){modes}."
    ))
}

fn uneven_weights(summary: &Summary) -> Option<String> {
    let effective = summary.effective_draws.filter(|&effective| effective < ENOUGH_DRAWS)?;
    (effective < summary.draws as f64 / 2.0).then(|| {
        format!(
            "The weight sits on a few samples: {} are worth about {effective:.0}, so neither the \
             estimates nor their errors can be trusted.",
            count(summary.draws as f64)
        )
    })
}

fn few_effective_draws(summary: &Summary) -> Option<String> {
    let enough = if summary.chains > 0 { 4.0 * ENOUGH_DRAWS } else { ENOUGH_DRAWS };
    let tails = summary.common_estimates().filter(|_| summary.chains > 0);
    let tails = tails.filter_map(|own| Some((own.name.as_str(), own.ess_tail?)));
    // A column that never varied has no ESS of its own.
    let first = summary
        .estimates
        .first()
        .map(|own| &own.name)
        .or(summary.tallies.first().map(|own| &own.name));
    let draws = summary.effective_draws.unwrap_or(summary.draws as f64);
    let at_most = first
        .filter(|_| summary.report.dependence != Dependence::Exact)
        .map(|name| (name.as_str(), draws));
    let all = summary.least_ess().or(at_most).into_iter().chain(tails);
    let (name, ess) = all.min_by(|left, right| left.1.total_cmp(&right.1))?;
    (ess < enough).then(|| {
        format!(
            "The draws of `{}` are worth only about {ess:.0} independent ones, and {enough} are \
             needed to trust the errors.",
            printable(name)
        )
    })
}

fn heavy_tail(summary: &Summary) -> Option<String> {
    let name = column(summary, |_, doubts| doubts.is_heavy)?;
    Some(format!(
        "The mean of `{name}` rests on rare draws with a large weight or value (Pareto k above 0.5), \
         so it may be far more than its error off. Widen any guide, or go by the quantiles."
    ))
}

/// Stuck early steps show as a disagreement between chains, so this explains other doubts, and
/// stands alone only where there is one chain.
fn rarely_renewed(summary: &Summary, is_in_doubt: bool) -> Option<String> {
    let renewals = summary.report.renewals;
    let is_unchecked = summary.chains < 2 && renewals.accepted < 20;
    let rate = renewals.rate().filter(|&rate| rate < 0.05 && (is_in_doubt || is_unchecked))?;
    Some(format!("Only {} of the sweeps renewed the start of the path.", percent(rate)))
}

fn constant(summary: &Summary) -> Option<String> {
    let report = &summary.report;
    let can_stick = matches!(report.dependence, Dependence::Chains | Dependence::Particles);
    // One element of a discrete vector may well be certain while the others move.
    let family = |name: &str| name.split('[').next().map(str::to_owned);
    let is_telling = |name: &str| {
        let mut elements = summary.estimates.iter().filter(|own| family(&own.name) == family(name));
        summary.estimate(name).is_some_and(|own| own.kind == Kind::Real)
            || elements.all(|own| own.doubts.never_varied)
    };
    let is_stuck = |name: &str, doubts: Doubts| doubts.never_varied && is_telling(name);
    let name = (can_stick && !report.has_scouted).then(|| column(summary, is_stuck))??;
    Some(format!(
        "`{name}` has the same value in every draw, so its error is unknown. Unless the model fixes \
         it, the sampler has lost its spread."
    ))
}

fn not_finite(summary: &Summary) -> Option<String> {
    let name = &summary.estimates.iter().find(|own| !own.mean.value.is_finite())?.name;
    Some(format!("`{}` is infinite or NaN in some draws, so it has no mean.", printable(name)))
}
