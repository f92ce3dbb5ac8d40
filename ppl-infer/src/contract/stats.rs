//! What an algorithm says about its run.

use std::borrow::Cow;
use std::collections::BTreeMap;

use ppl_core::handler::Trust;
use serde::{Deserialize, Serialize};

use super::rates::{Acceptance, EssByStep, Moves};
use super::warning::{Concern, Warning};
use crate::text::{count, percent};

/// Enough independent draws for an error of a tenth of a standard deviation.
pub(crate) const ENOUGH_DRAWS: f64 = 100.0;

/// How the draws of a run depend on one another, which settles how their errors are worked out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dependence {
    /// They are not draws, but the distribution itself.
    Exact,
    /// Each comes from its own attempt, of which there were [`Stats::executions`].
    Independent,
    /// They follow one another in Markov chains.
    Chains,
    /// Related draws lie side by side, as resampled particles do.
    #[default]
    Particles,
}

/// What a run did, apart from its draws. An algorithm leaves empty what it has no use for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Stats {
    /// How its draws depend on one another.
    pub dependence: Dependence,
    /// The log of the model's total weight. Markov chains give none.
    pub log_evidence: Option<f64>,
    /// The standard error of that.
    pub evidence_error: Option<f64>,
    /// How many independent draws its own are worth, going by its weights and choices.
    pub effective: Option<f64>,
    /// Whether a timeout, the caller or a bound on attempts stopped it early.
    pub partial: bool,
    /// Whether warm-up was ended early to leave half of a timeout for the draws.
    pub warmup_cut_short: bool,
    /// Whether it looked beyond where its draws lie, so that a discrete value which never varied is
    /// no cause for alarm.
    pub has_scouted: bool,
    /// Whether any chain changed its structure, if the prior leaves that open and others may matter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changed_structure: Option<bool>,
    /// The prior mass that an enumeration left out, if it left any execution out.
    pub unexplored: Option<f64>,
    /// Which [attempt](crate::Draws::attempt) gave the result.
    pub attempt: usize,
    /// How many executions it tried: runs, proposals, or particles of every sweep.
    pub executions: u64,
    /// How many particles it had, in all merged runs. A timeout can make it fewer than were asked.
    pub particles: u64,
    /// How many executions were rejected for being too long or too deep.
    pub runaways: u64,
    /// How its proposals fared after warm-up.
    pub moves: Moves,
    /// How often a conditional sweep changed the first uncertain choice of the path.
    pub renewals: Acceptance,
    /// The effective share of particles before each resampling decision.
    pub ess_by_step: EssByStep,
    /// The fewest distinct histories that its particles had outside any `fold`, if those hold a
    /// continuous choice. Few mean that resampling has left little of its posterior.
    pub fewest_histories: Option<usize>,
    /// The most stages outside any `fold` that had to be replayed to resume a particle. The time
    /// grows with its square.
    pub replayed_stages: u64,
    /// The particles or samples of the estimates that its chains renewed, or 0.
    pub estimate_size: u64,
    /// How far the posteriors that its model used fall short of exact.
    pub inner: Trust,
    /// Anything else that it counts, by a plural noun. Merging adds them up.
    pub counts: BTreeMap<Cow<'static, str>, u64>,
    /// What it measured at each step after warm-up, by ArviZ's name for it: a list for each chain.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub series: BTreeMap<Cow<'static, str>, Vec<Vec<f64>>>,
    /// Anything else that its summary should say, a phrase for each fact.
    pub notes: Vec<String>,
    /// Its own reasons for doubt. The summary adds those that show in the draws and in these fields.
    pub warnings: Vec<Warning>,
    /// What to try when its draws are too few, as a sentence. Warnings end with it.
    pub remedy: Cow<'static, str>,
}

impl Stats {
    /// The kind of move that renews the estimates of `marginalize` and nothing else.
    pub(crate) const RENEWAL: &str = "estimate";

    /// Whether the draws are the distribution itself, apart from what is `unexplored`.
    #[inline]
    pub fn is_exact(&self) -> bool {
        self.dependence == Dependence::Exact && self.inner == Trust::default()
    }

    /// The number of independent trials that its evidence is the mean of.
    pub(crate) fn trials(&self) -> f64 {
        if self.particles > 0 { self.particles as f64 } else { self.executions.max(1) as f64 }
    }

    /// Adds the counts of another run of the same config.
    pub(crate) fn absorb(&mut self, other: &Self) {
        self.effective = self.effective.zip(other.effective).map(|(own, other)| own + other);
        self.partial |= other.partial;
        self.warmup_cut_short |= other.warmup_cut_short;
        self.has_scouted |= other.has_scouted;
        self.changed_structure = self.changed_structure.max(other.changed_structure);
        self.executions = self.executions.saturating_add(other.executions);
        self.particles = self.particles.saturating_add(other.particles);
        self.runaways = self.runaways.saturating_add(other.runaways);
        other.moves.iter().for_each(|(kind, own)| self.moves.add(kind.to_owned(), own));
        self.renewals += other.renewals;
        self.ess_by_step.keep_lowest(&other.ess_by_step);
        let histories = self.fewest_histories.zip(other.fewest_histories);
        self.fewest_histories = histories.map(|(own, other)| own.saturating_add(other));
        self.replayed_stages = self.replayed_stages.max(other.replayed_stages);
        self.estimate_size = self.estimate_size.max(other.estimate_size);
        self.inner = self.inner.least(other.inner);
        for (what, &more) in &other.counts {
            let total = self.counts.entry(what.clone()).or_default();
            *total = total.saturating_add(more);
        }
        for (name, chains) in &other.series {
            self.series.entry(name.clone()).or_default().extend_from_slice(chains);
        }
        self.warnings.extend_from_slice(&other.warnings);
    }

    /// Has `report` add more steps of the same chains, whose series go on from those so far.
    pub(crate) fn continue_with(&mut self, report: impl FnOnce(&mut Self)) {
        let earlier = std::mem::take(&mut self.series);
        report(self);
        for (name, mut chains) in earlier {
            let later = self.series.remove(&name).unwrap_or_default();
            chains.iter_mut().zip(later).for_each(|(chain, later)| chain.extend(later));
            self.series.insert(name, chains);
        }
    }

    /// What a model that uses the result should make of it.
    pub(crate) fn trust(&self) -> Trust {
        let effective = match self.dependence {
            Dependence::Exact => f64::INFINITY,
            _ => self.effective.unwrap_or(self.executions as f64).max(1.0),
        };
        let is_doubted = effective < ENOUGH_DRAWS
            || self.concerns(1).any(|warning| warning.concern.casts_doubt());
        Trust {
            error: (effective.recip() + self.inner.error.powi(2)).sqrt(),
            unexplored: self.unexplored.unwrap_or(0.0).max(self.inner.unexplored),
            is_doubted,
        }
    }

    /// Its own warnings, and those that its fields call for. It was merged from this many `runs`.
    pub(crate) fn concerns(&self, runs: usize) -> impl Iterator<Item = Warning> {
        let particles = self.particles as f64 / runs.max(1) as f64;
        let messages = [
            (Concern::Partial, self.stopped(particles)),
            (Concern::ShortWarmup, self.warmup_cut_short.then(|| SHORT_WARMUP.into())),
            (
                Concern::NotConverged,
                (self.changed_structure == Some(false)).then(|| ONE_STRUCTURE.into()),
            ),
            (Concern::Unexplored, self.cut_off()),
            (Concern::Runaways, self.ran_away()),
            (Concern::Inner, self.inner.is_doubted.then(|| DOUBTED_INNER.into())),
            (Concern::Bottleneck, self.bottleneck(particles)),
            (Concern::FewHistories, self.few_histories()),
            (Concern::RarelyAccepted, self.rarely_accepted()),
            (Concern::NoisyEstimate, self.noisy_estimate()),
            (Concern::SlowReplay, self.slow_replay()),
        ];
        let found = messages.into_iter().filter_map(|(concern, text)| Some(concern.warn(text?)));
        self.warnings.iter().cloned().chain(found)
    }

    fn stopped(&self, particles: f64) -> Option<String> {
        self.partial.then(|| match self.particles {
            0 => "The run was stopped early, so this is a partial result. Allow it more time, \
                  attempts or memory."
                .into(),
            _ => format!(
                "There was time or memory for only {} particles, so this is a whole run of that \
                 size. Try a longer `timeout`.",
                count(particles)
            ),
        })
    }

    fn cut_off(&self) -> Option<String> {
        let left = self.unexplored?;
        (left > 1e-9 * self.log_evidence?.exp().min(1.0)).then(|| Self::unexplored_warning(left))
    }

    /// What to say of a search that has `left` this much of the prior mass out.
    pub fn unexplored_warning(left: f64) -> String {
        format!(
            "Enumeration was cut short with {} of the prior mass unexplored, so these \
             probabilities are for the explored part only. Raise `executions`, or try `auto`.",
            percent(left)
        )
    }

    fn ran_away(&self) -> Option<String> {
        (self.runaways > 0).then(|| {
            format!(
                "{} of the executions ran away (too long or too deep) and were given probability \
                 zero. Make the recursion likelier to end, or raise `limit`.",
                percent(self.runaways as f64 / self.executions.max(self.runaways) as f64)
            )
        })
    }

    fn bottleneck(&self, particles: f64) -> Option<String> {
        let (step, share) = self.ess_by_step.lowest()?;
        let effective = share * particles;
        (effective < 20.0 && share < 0.1).then(|| {
            format!(
                "At step {step} the weight sat on about {effective:.0} of {} particles. {}",
                count(particles),
                self.remedy
            )
        })
    }

    fn few_histories(&self) -> Option<String> {
        let histories = self.fewest_histories.filter(|&own| (own as f64) < ENOUGH_DRAWS)?;
        Some(format!(
            "Resampling has collapsed the parameters (the choices outside any `fold`) to \
             {histories} distinct {}. Try `rejuvenate=5` or `temper=true`.",
            if histories == 1 { "history" } else { "histories" }
        ))
    }

    fn rarely_accepted(&self) -> Option<String> {
        let rate = percent(self.moves.total().rate().filter(|&rate| rate < 0.01)?);
        Some(format!(
            "Only {rate} of the proposals were accepted. Try a custom proposal, or an observation \
             with noise in place of a hard condition."
        ))
    }

    /// A log estimate with a normal error of σ is renewed at the rate erfc(σ/2), and a chain does
    /// best at about σ = 1.2 (Doucet, Pitt, Deligiannidis and Kohn, 2015).
    fn noisy_estimate(&self) -> Option<String> {
        let (_, own) =
            self.moves.iter().find(|&(kind, own)| kind == Self::RENEWAL && own.proposed >= 20)?;
        let rate = (own.accepted as f64 + 0.5) / (own.proposed as f64 + 1.0);
        let sd = 2.0 * statrs::function::erf::erfc_inv(rate);
        (rate < 0.2).then(|| {
            format!(
                "The log evidence from `marginalize` has an sd of {sd:.1} or more, so the chains \
                 stick. Raise its {} particles or samples to at least {:.0} for each estimate.",
                self.estimate_size,
                (self.estimate_size as f64 * (sd / 1.2).powi(2)).ceil()
            )
        })
    }

    fn slow_replay(&self) -> Option<String> {
        (self.replayed_stages > 30).then(|| {
            format!(
                "Particles replayed up to {} observations or folds at each step; one `fold` in place \
                 of the loop would make the time linear.",
                count(self.replayed_stages as f64)
            )
        })
    }
}

const ONE_STRUCTURE: &str = "No chain ever changed its structure (its discrete parameters, or its \
    number of choices), though the prior leaves that open and the others may matter. Try `auto`, \
    `smc temper=true`, or a jump of your own.";
const SHORT_WARMUP: &str = "Warm-up was cut short to leave time for draws, so the chains may not \
    have settled. Try a longer `timeout`.";
const DOUBTED_INNER: &str = "The model uses a posterior that was cut short, is worth few draws or \
    has warnings, so this result is no better. Print that posterior, and take its advice.";
