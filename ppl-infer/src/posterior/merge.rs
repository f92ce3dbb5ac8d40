//! Pools runs of one config under different seeds.

use ppl_core::distributions::log_sum_exp;
use rustc_hash::FxHashSet;

use super::{Draws, MergedRun, Posterior, Report};
use crate::Config;
use crate::config::Algorithm;

/// Why posteriors cannot be merged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MergeError {
    /// There are none.
    #[error("there are no results to merge")]
    Nothing,
    /// Two have the same seed.
    #[error("seed {0} comes twice, and its draws would count double; give each run its own seed")]
    RepeatedSeed(u64),
    /// Two have configs that differ in more than `seed` and `threads`.
    #[error("`{0}` and `{1}` are different configs; only `seed` and `threads` may differ")]
    DifferentConfigs(String, String),
    /// Two have different [fingerprints](Report::fingerprint).
    #[error(
        "the runs with seeds {0} and {1} come from different models or data; if they do not, give \
         each the same `Inference::identity`"
    )]
    DifferentModels(u64, u64),
    /// Some have weights or chains, and others do not.
    #[error("the draws must be all weighted, all unweighted or all from chains")]
    DifferentKinds,
    /// They are enumerations.
    #[error("enumeration does not depend on its seed, so there is nothing to merge")]
    Enumeration,
}

impl<T> Posterior<T> {
    /// Pools runs of one model and one config, each with its own seed. The order does not matter.
    ///
    /// Chains stay separate chains. Runs of `importance` and `smc` are weighted by their evidence,
    /// and the evidence of the whole is the mean of theirs.
    ///
    /// ```
    /// use ppl_infer::prelude::*;
    ///
    /// let model = |cx: &mut Context| cx.sample(Normal::new(0.0, 1.0));
    /// let runs = [infer(&model, "mh seed=1")?, infer(&model, "mh seed=2")?];
    /// assert_eq!(Posterior::merge(runs)?.chains().len(), 8);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// Says that a seed is repeated, or that the configs or the models differ.
    pub fn merge(runs: impl IntoIterator<Item = Self>) -> Result<Self, MergeError> {
        let mut runs: Vec<Self> = runs.into_iter().collect();
        runs.sort_by_key(|run| run.report.config.seed);
        let first = runs.first().ok_or(MergeError::Nothing)?;
        let kind = |run: &Self| (run.is_weighted(), run.chains.is_empty());
        let report = merged_report(&first.report, runs[1..].iter().map(|run| &run.report))?;
        if runs.iter().any(|run| kind(run) != kind(first)) {
            return Err(MergeError::DifferentKinds);
        }

        let keeps_choices = runs.iter().all(|run| !run.choices.is_empty());
        let (mut all, mut chains) = (Draws::default(), Vec::new());
        for mut run in runs {
            if run.is_weighted() {
                let log_mass = effort(&run.report).ln() + run.log_evidence().unwrap_or(0.0);
                all.log_weights.extend(run.weights.iter().map(|weight| weight.ln() + log_mass));
            }
            chains.extend(run.chains.iter().map(|own| all.len() + own.start..all.len() + own.end));
            all.values.append(&mut run.values);
            all.repeats.append(&mut run.repeats);
            if keeps_choices {
                all.choices.extend_from_slice(&run.choices);
            }
        }
        Ok(Self::assemble(all, chains, report))
    }
}

/// In proportion to the number of independent trials that a run's evidence is the mean of.
fn effort(report: &Report) -> f64 {
    match report.config.algorithm {
        Algorithm::Smc(_) => report.particles.max(1) as f64,
        _ => report.executions.max(1) as f64,
    }
}

fn merged_report<'a>(
    first: &Report,
    others: impl Iterator<Item = &'a Report>,
) -> Result<Report, MergeError> {
    let essence = |report: &Report| Config { seed: 0, threads: None, ..report.config.clone() };
    let runs = |report: &Report| match &report.merged[..] {
        [] => vec![MergedRun { seed: report.config.seed, log_evidence: report.log_evidence }],
        merged => merged.to_vec(),
    };
    let mut all = first.clone();
    for other in others {
        if essence(other) != essence(first) {
            return Err(MergeError::DifferentConfigs(
                first.config.to_string(),
                other.config.to_string(),
            ));
        }
        if matches!(first.config.algorithm, Algorithm::Enumerate(_)) {
            return Err(MergeError::Enumeration);
        }
        if other.fingerprint.starts_with(&all.fingerprint) {
            all.fingerprint.clone_from(&other.fingerprint);
        } else if !all.fingerprint.starts_with(&other.fingerprint) {
            return Err(MergeError::DifferentModels(first.config.seed, other.config.seed));
        }
        let (so_far, added) = (effort(&all), effort(other));
        if all.merged.is_empty() {
            all.merged = runs(first);
        }
        all.merged.extend(runs(other));
        all.log_evidence = all.log_evidence.zip(other.log_evidence).map(|(own, other)| {
            log_sum_exp([own + so_far.ln(), other + added.ln()]) - (so_far + added).ln()
        });
        all.partial |= other.partial;
        all.warmup_cut_short |= other.warmup_cut_short;
        all.executions = all.executions.saturating_add(other.executions);
        all.particles = all.particles.saturating_add(other.particles);
        all.runaways = all.runaways.saturating_add(other.runaways);
        all.moves += other.moves;
        all.renewals += other.renewals;
        all.ess_by_step.keep_lowest(&other.ess_by_step);
        all.fewest_histories = all
            .fewest_histories
            .zip(other.fewest_histories)
            .map(|(own, other)| own.saturating_add(other));
        all.replayed_stages = all.replayed_stages.max(other.replayed_stages);
        all.elapsed = all.elapsed.saturating_add(other.elapsed);
    }
    let mut seeds = FxHashSet::default();
    match all.merged.iter().find(|run| !seeds.insert(run.seed)) {
        Some(run) => Err(MergeError::RepeatedSeed(run.seed)),
        None => Ok(all),
    }
}
