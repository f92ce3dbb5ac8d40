//! Pools runs of one config under different seeds.

use ppl_core::distributions::log_sum_exp;
use rustc_hash::FxHashSet;

use super::weighted::Posterior;
use crate::config::Config;
use crate::contract::draws::Draws;
use crate::report::{MergedRun, Report};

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
    /// Two have configs that differ in more than their length, `seed`, `threads` and `timeout`.
    #[error(
        "`{0}` and `{1}` are different configs; only their length, `seed`, `threads` and `timeout` may differ"
    )]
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
    /// Pools runs of one model and one config, each with its own seed and of any length. The
    /// order does not matter.
    ///
    /// Chains stay separate chains. Runs of weighted draws are weighted by their evidence, and the
    /// evidence of the whole is the mean of theirs. Errors include the spread between the runs.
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
        let kind = |run: &Self| (run.is_weighted(), run.repeats.is_empty());
        let report = merged_report(&first.report, runs[1..].iter().map(|run| &run.report))?;
        if runs.iter().any(|run| kind(run) != kind(first)) {
            return Err(MergeError::DifferentKinds);
        }

        let keeps_choices = runs.iter().all(|run| !run.choices.is_empty());
        let (mut all, mut groups, mut seals) = (Draws::default(), Vec::new(), Vec::new());
        for mut run in runs {
            if run.is_weighted() {
                let log_evidence = report.log_evidence.and(run.report.log_evidence);
                let log_mass = run.report.trials().ln() + log_evidence.unwrap_or(0.0);
                all.log_weights.extend(run.weights.iter().map(|weight| weight.ln() + log_mass));
            }
            groups.extend(run.groups.iter().map(|own| all.len() + own.start..all.len() + own.end));
            if keeps_choices {
                seals
                    .extend(run.seals.iter().map(|&(draw, seal)| (all.len() + draw, seal)).take(1));
                all.choices.extend_from_slice(&run.choices);
            }
            all.values.append(&mut run.values);
            all.repeats.append(&mut run.repeats);
        }
        let mut merged = Self::assemble(all, groups, report);
        merged.seals = seals;
        Ok(merged)
    }
}

fn merged_report<'a>(
    first: &Report,
    others: impl Iterator<Item = &'a Report>,
) -> Result<Report, MergeError> {
    let essence = |report: &Report| Config { seed: 0, ..report.config.split_length().1 };
    let runs = |report: &Report| match &report.merged[..] {
        [] => vec![MergedRun {
            seed: report.config.seed,
            log_evidence: report.log_evidence,
            trials: report.trials(),
        }],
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
        if !first.config.algorithm.is_random() {
            return Err(MergeError::Enumeration);
        }
        if other.fingerprint.starts_with(&all.fingerprint) {
            all.fingerprint.clone_from(&other.fingerprint);
        } else if !all.fingerprint.starts_with(&other.fingerprint) {
            return Err(MergeError::DifferentModels(first.config.seed, other.config.seed));
        }
        if all.merged.is_empty() {
            all.merged = runs(first);
        }
        all.merged.extend(runs(other));
        if let (Some(own), Some(more)) = (all.log_evidence, other.log_evidence) {
            let (own, more) = (own + all.trials().ln(), more + other.trials().ln());
            let total = log_sum_exp([own, more]);
            all.stats.log_evidence = Some(total - (all.trials() + other.trials()).ln());
            let errors = all.evidence_error.zip(other.evidence_error);
            all.stats.evidence_error = errors.map(|(own_error, added_error)| {
                (own_error * (own - total).exp()).hypot(added_error * (more - total).exp())
            });
        } else {
            (all.stats.log_evidence, all.stats.evidence_error) = (None, None);
        }
        all.stats.absorb(other);
        all.elapsed = all.elapsed.saturating_add(other.elapsed);
    }
    let mut seeds = FxHashSet::default();
    match all.merged.iter().find(|run| !seeds.insert(run.seed)) {
        Some(run) => Err(MergeError::RepeatedSeed(run.seed)),
        None => Ok(all),
    }
}
