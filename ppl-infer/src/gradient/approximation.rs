//! A posterior as a few fitted normals, whose draws are corrected by importance weights.

use ppl_core::Distribution;
use ppl_core::distributions::{Gamma, log_sum_exp};
use ppl_core::handler::Runner;
use ppl_core::real::Number;

use super::density::{Density, Model};
use super::health::differences_advice;
use super::layout::Layout;
use super::normal::{Family, Normal};
use super::start::best_start;
use super::walk::{Zero, is_local};
use crate::contract::program::Batch;
use crate::contract::saved::Saved;
use crate::contract::stats::Stats;
use crate::contract::warning::Concern;
use crate::diagnostics::fit_pareto;
use crate::error::Error;
use crate::execution::record::Execution;
use crate::independent::Independent;
use crate::sampler::{Problem, Progress, Round, Sampler, Started};
use crate::start::find_start;
use crate::transition::Target;

/// The share of draws that come from a Student t of the same shape. A normal's tails alone are
/// lighter than most posteriors', which would leave the weights with no variance.
const HEAVY_SHARE: f64 = 0.15;
const HEAVY_DF: f64 = 3.0;
/// A dense fit takes time that is cubic in the coordinates.
const MOST_DENSE: usize = 2000;

const OTHER_CHOICES: &str = "`vi` and `map` need a model whose choices are all continuous, and the \
    same in every execution; sum the others out with `marginalize`, or use `nuts`";
const NO_FIT: &str = "the posterior has no peak that a normal fits: it is flat in some direction, \
    rises without bound, or is highest against a constraint; use `nuts`";

/// How to fit a normal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    /// About a mode, with the curvature there.
    Laplace,
    /// By the evidence lower bound. Unless it is given, the family is full up to 100 coordinates.
    Variational(Option<Family>),
}

/// A normal for each peak that was found, on the scale where no choice has bounds.
pub struct Approximation {
    layout: Layout,
    /// The weightiest comes first.
    parts: Vec<Normal>,
    shares: Vec<f64>,
    stats: Stats,
}

impl Approximation {
    /// Fits a normal from each of several `starts`, and keeps those that differ.
    ///
    /// # Errors
    /// Says that the model has discrete choices, or that no normal fits.
    pub fn fit(
        problem: Problem,
        fit: Fit,
        starts: usize,
        runner: &mut Runner,
    ) -> Result<Self, Error> {
        let first = find_start(problem, None, runner)?;
        let (layout, position) = Layout::of(&first, &problem.target());
        let size = layout.dimension;
        if layout.entries.iter().any(|entry| entry.fixed.is_some()) {
            Err(Error::Unsupported(OTHER_CHOICES))?;
        }
        if size > MOST_DENSE && matches!(fit, Fit::Laplace | Fit::Variational(Some(Family::Full))) {
            Err(Error::Unsupported(
                "a full covariance takes at most 2,000 coordinates; use `nuts`, or `vi family=diagonal`",
            ))?;
        }
        let (density, model) =
            (&mut Density::default(), &mut Model { program: problem.model, runner, power: 1.0 });
        density.set_layout(layout.clone());
        let mut parts = Vec::<Normal>::new();
        for attempt in 0..starts {
            // The first start is the caller's, or else a good one. The others are spread widely.
            let (from, tries) = match attempt {
                0 => (Some(&position[..]), if problem.start.names().len() > 0 { 0 } else { 10 }),
                _ => (None, 1),
            };
            let Some(start) = best_start(from, tries, density, model)? else { continue };
            let mut near = Normal::around(
                &start.position[..size],
                if fit == Fit::Laplace { 1.0 } else { 0.1 },
            );
            let is_known = |mean: &[f64]| parts.iter().any(|part| part.distance(mean) < 1.0);
            let found = match fit {
                Fit::Laplace => {
                    near.climb(density, model)?;
                    if is_known(&near.mean) { None } else { near.laplace(density, model)? }
                }
                Fit::Variational(family) => {
                    let usual = if size <= 100 { Family::Full } else { Family::Diagonal };
                    near.variational(family.unwrap_or(usual), density, model)?
                }
            };
            parts.extend(found.filter(|found| !is_known(&found.mean)));
        }
        parts.sort_by(|left, right| right.log_mass.total_cmp(&left.log_mass));
        let has_branched = matches!(density.zero, Some(Zero::Branch));
        let best = parts
            .first()
            .ok_or(Error::Unsupported(if has_branched { OTHER_CHOICES } else { NO_FIT }))?
            .log_mass;
        parts.retain(|part| part.log_mass > best - 15.0);

        let log_mass = log_sum_exp(parts.iter().map(|part| part.log_mass));
        // The masses are only estimates, so every peak gets some draws.
        let share =
            |part: &Normal| 0.9 * (part.log_mass - log_mass).exp() + 0.1 / parts.len() as f64;
        let mut stats = Stats { log_evidence: Some(log_mass), ..Stats::default() };
        let what =
            if fit == Fit::Laplace { "Laplace log evidence" } else { "evidence lower bound" };
        stats.notes.push(format!("{what} {log_mass:.2}"));
        stats.notes.extend((parts.len() > 1).then(|| format!("{} peaks", parts.len())));
        stats
            .warnings
            .extend(differences_advice(density).map(|own| Concern::FiniteDifferences.warn(own)));
        Ok(Self { layout, shares: parts.iter().map(share).collect(), parts, stats })
    }

    /// The execution of the highest density, on the model's own scale, and the evidence of the fit.
    ///
    /// # Errors
    /// Says that there is none: on that scale a density may rise without bound.
    pub fn mode(
        &self,
        problem: Problem,
        runner: &mut Runner,
    ) -> Result<(Execution, Option<f64>), Error> {
        let (density, model) =
            (&mut Density::default(), &mut Model { program: problem.model, runner, power: 1.0 });
        density.set_layout(self.layout.clone());
        density.is_of_values = true;
        let mut best = (f64::NEG_INFINITY, Vec::new());
        for mut part in self.parts.iter().cloned() {
            let peak = part.climb(density, model)?;
            if peak > best.0 {
                best = (peak, part.mean);
            }
        }
        let mode = problem.target().make(&mut self.layout.placing(&best.1), runner)?;
        Ok((mode.ok_or(Error::Unsupported(NO_FIT))?, self.stats.log_evidence))
    }

    /// The sampler of this many weighted draws.
    ///
    /// # Errors
    /// None; it has the type that [`Algorithm::start`](crate::algorithm::Algorithm::start) needs.
    pub fn sampler(self, problem: Problem, samples: u64) -> Started {
        let stats = self.stats.clone();
        let draws =
            Independent::new(problem, samples, move |target, runner| self.draw(target, runner));
        Ok(Box::new(Checked {
            draws: Box::new(draws.advising("Try `nuts`.")),
            log_weights: Vec::new(),
            stats,
        }))
    }

    fn draw(
        &self,
        target: &mut Target,
        runner: &mut Runner,
    ) -> Result<Option<(Execution, f64)>, Error> {
        let random = &mut runner.random;
        let part = &self.parts[random.pick(&self.shares)];
        let precision = if random.flip(HEAVY_SHARE) {
            Gamma::new(HEAVY_DF / 2.0, HEAVY_DF / 2.0).sample(random)
        } else {
            1.0
        };
        let z: Vec<f64> = part.mean.iter().map(|_| random.normal() / precision.sqrt()).collect();
        let position = part.place(&z);
        let mut edit = self.layout.placing(&position);
        let execution = match target.make(&mut edit, runner) {
            // So far out, any model may overflow.
            Err(Error::Model(failure)) if precision < 0.5 && is_local(&failure) => None,
            other => other?,
        };
        if edit.has_strayed() || execution.is_some() && !edit.is_complete() {
            Err(Error::Unsupported(OTHER_CHOICES))?;
        }
        Ok(execution.map(|own| {
            let log_prior: f64 = own.choices().map(|(_, choice)| choice.log_prob).sum();
            let log_weight =
                log_prior + edit.log_jacobian + own.log_weight() - self.log_density(&position);
            (own, log_weight)
        }))
    }

    fn log_density(&self, position: &[f64]) -> f64 {
        let half = position.len() as f64 / 2.0;
        let log_heavy_peak = (HEAVY_DF / 2.0).ln_rising(half) - half * (HEAVY_DF / 2.0).ln();
        let term = |(part, share): (&Normal, &f64)| {
            let distance = part.distance(position);
            let heavy = log_heavy_peak - (HEAVY_DF / 2.0 + half) * (distance / HEAVY_DF).ln_1p();
            let either = [(1.0 - HEAVY_SHARE).ln() - 0.5 * distance, HEAVY_SHARE.ln() + heavy];
            share.ln() + log_sum_exp(either) - part.log_determinant()
        };
        log_sum_exp(self.parts.iter().zip(&self.shares).map(term))
            - half * std::f64::consts::TAU.ln()
    }
}

/// Independent draws, and the verdict of their weights on the approximation.
struct Checked<'a> {
    draws: Box<Independent<'a>>,
    log_weights: Vec<f64>,
    stats: Stats,
}

impl Sampler for Checked<'_> {
    fn advance(
        &mut self,
        round: Round,
        runner: &mut Runner,
        out: &mut Vec<Batch>,
    ) -> Result<Progress, Error> {
        const MOST_JUDGED: usize = 1 << 20;
        let known = out.len();
        let progress = self.draws.advance(round, runner, out);
        let new = out[known..].iter().flat_map(|batch| &batch.draws.log_weights);
        self.log_weights.extend(new.take(MOST_JUDGED - self.log_weights.len()));
        progress
    }

    fn finish(
        mut self: Box<Self>,
        runner: &mut Runner,
        out: &mut Vec<Batch>,
    ) -> Result<Stats, Error> {
        let mut stats = self.draws.finish(runner, out)?;
        (stats.notes, stats.warnings) = (self.stats.notes, self.stats.warnings);
        let worth = stats.effective.unwrap_or(0.0) / stats.executions as f64;
        let shape = tail_shape(&mut self.log_weights).unwrap_or(0.0);
        // Weights that are nearly equal have a tail of any shape, and it does no harm.
        if worth < 0.02 || shape > 0.7 && worth < 0.5 || shape > 0.5 && worth < 0.15 {
            stats.warnings.push(Concern::PoorApproximation.warn(format!(
                "The approximation cannot be trusted: a few draws carry its weight (Pareto k \
                 {shape:.2}), so it misses a part of the posterior that no weight can restore. Try `nuts`."
            )));
        }
        Ok(stats)
    }

    fn width(&self) -> u64 {
        self.draws.width()
    }

    fn save(&self) -> Result<Option<Saved>, Error> {
        self.draws.save()?.map(|draws| Saved::of(&(draws, &self.log_weights))).transpose()
    }

    fn restore(&mut self, saved: &Saved, round: Round, runner: &mut Runner) -> Result<(), Error> {
        let draws;
        (draws, self.log_weights) = saved.read()?;
        self.draws.restore(&draws, round, runner)
    }
}

/// The Pareto shape of the largest weights, if there are enough of them.
fn tail_shape(log_weights: &mut [f64]) -> Option<f64> {
    let length = (log_weights.len() / 5).min(3 * log_weights.len().isqrt());
    log_weights.sort_unstable_by(f64::total_cmp);
    let tail =
        log_weights.get(log_weights.len().checked_sub(length + 1)?..).filter(|_| length >= 20)?;
    let excess =
        |log_weight: &f64| (log_weight - tail[length]).exp() - (tail[0] - tail[length]).exp();
    Some(fit_pareto(&tail[1..].iter().map(excess).collect::<Vec<_>>()).0)
}
