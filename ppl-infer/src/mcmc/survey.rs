//! Finds the structures and modes that the prior makes plausible, and fits each of them.
//!
//! A chain that has fitted one structure would propose another's new choices from their prior, and
//! never be accepted. So a scout is held in each structure until it has settled there.

use std::sync::Arc;

use ppl_core::handler::{Runner, Stop};
use ppl_core::{Move, Random, Support};

use super::atlas::Atlas;
use super::chart::Chart;
use super::lists::Lists;
use super::local::Local;
use super::splice;
use crate::error::Error;
use crate::execution::edit::{Decision, Edit, Request};
use crate::execution::record::Execution;
use crate::execution::structure::{Structures, Tilt};
use crate::transition::{Selection, Target, Transition};
use crate::weights::{LogSums, normalise};

const PRIOR_DRAWS: usize = 128;
/// Scouts for the modes within structures, which are shared among those.
const SCOUTS: u64 = 5;
/// With more coordinates than this and one structure, looking for modes would cost more than the run.
const MOST_COORDINATES: usize = 12;
/// A mode this far below the best, in logarithms, is left out.
const NEGLIGIBLE: f64 = -25.0;

/// What a look around a model has found.
#[derive(Default)]
pub struct Survey {
    /// Draws of the prior, some with rare outcomes made likelier.
    pub draws: Vec<Execution>,
    /// Their structures.
    pub structures: Structures,
    /// The estimated share of the target of each class of those, if all were scouted. Where the
    /// prior reaches them all, they are zero.
    pub masses: Option<Vec<f64>>,
    /// How many executions it ran.
    pub spent: u64,
    pub(super) lists: Vec<Lists>,
    pub(super) splices: bool,
    /// `None` if all scouts came to one mode, or the prior reaches them all.
    pub(super) atlas: Option<Atlas>,
    pub(super) has_modes: bool,
    /// An execution from a mode, picked by its mass.
    pub(super) start: Option<Execution>,
}

/// What one scout has found.
struct Mode {
    class: usize,
    draws: Vec<Execution>,
    chart: Chart,
    log_mass: f64,
}

impl Survey {
    /// Runs the model at most about `budget` times. `effort` multiplies its number of scouts and their
    /// steps.
    ///
    /// # Errors
    /// Says that it was interrupted. A fault of the model is left for the chain to meet.
    pub fn of(
        target: &Target,
        budget: u64,
        effort: u64,
        runner: &mut Runner,
    ) -> Result<Self, Error> {
        const MOST_EFFECTS: u64 = 1 << 16;
        let (mut survey, target) = (Self::default(), &mut target.clone());
        let last = runner.tally.effects + MOST_EFFECTS * effort;
        while survey.spent < budget.min(PRIOR_DRAWS as u64) && runner.tally.effects < last {
            survey.spent += 1;
            let mut even = Evenly(if survey.spent.is_multiple_of(2) { 8 } else { 0 });
            survey.draws.extend(unless_faulty(target.make(&mut even, runner))?.flatten());
        }
        let draws = std::mem::take(&mut survey.draws);
        let all: Vec<_> = draws.iter().collect();
        (survey.structures, survey.lists) = (Structures::of(&all), Lists::of(&all));
        survey.splices = splice::suits(&all);
        let is_small = |own: &&Execution| {
            own.choices().map(|(_, own)| own.support.dimension()).sum::<usize>() <= MOST_COORDINATES
        };
        let is_apt = survey.structures.count() > 1 || all.iter().all(is_small);
        if is_apt && !all.is_empty() && all.iter().all(|own| Atlas::covers(target, own)) {
            survey.explore(&all, target, (budget, effort), runner)?;
        }
        Ok(Self { draws, ..survey })
    }

    /// Whether the target has modes or structures that only jumps would connect.
    pub fn has_modes(&self) -> bool {
        self.has_modes
    }

    fn explore(
        &mut self,
        draws: &[&Execution],
        target: &mut Target,
        (budget, effort): (u64, u64),
        runner: &mut Runner,
    ) -> Result<(), Error> {
        let mut classes = vec![Vec::new(); self.structures.count()];
        draws.iter().for_each(|&own| classes[self.structures.class(own)].push(own));
        if draws.len() >= PRIOR_DRAWS / 8
            && is_easy(draws)
            && classes.iter().all(|own| is_easy(own))
        {
            self.masses = Some(vec![0.0; classes.len()]);
            return Ok(());
        }
        let scouts =
            (SCOUTS * effort).div_ceil(classes.iter().filter(|own| !own.is_empty()).count() as u64);
        let mut modes = Vec::new();
        for turn in 0..scouts as usize {
            for (class, starts) in classes.iter().enumerate() {
                let Some(start) = starts.get(turn) else { continue };
                let mut log_weights = vec![f64::NEG_INFINITY; classes.len()];
                log_weights[class] = 0.0;
                target.tilt = (classes.len() > 1)
                    .then(|| Arc::new(Tilt { structures: self.structures.clone(), log_weights }));
                match unless_faulty(self.scout(start, target, (budget, effort), runner))? {
                    Some(Some(draws)) => modes.push(Mode::of(class, draws)),
                    // A structure that was not fitted may be the one that matters.
                    Some(None) if turn == 0 => return Ok(()),
                    _ => {}
                }
            }
        }
        self.conclude(modes, &mut runner.random);
        Ok(())
    }

    /// Draws from where a chain from `start` settles. `None` if the budget does not allow that.
    fn scout(
        &mut self,
        start: &Execution,
        target: &mut Target,
        (budget, effort): (u64, u64),
        runner: &mut Runner,
    ) -> Result<Option<Vec<Execution>>, Error> {
        const KEPT: u64 = 64;
        let dimension: usize = start.choices().map(|(_, own)| own.support.dimension()).sum();
        let is_pinned = |in_fold: bool| self.structures.are_listed() && !in_fold;
        let free = start
            .choices()
            .filter(|(place, own)| {
                own.support.dimension() == 0
                    && !(own.support.is_listed() && is_pinned(place.fold.is_some()))
            })
            .count();
        // A structure needs a good fit, and a mode of the only one need only be told from the others.
        let care = if self.structures.count() > 1 { 3 } else { 1 };
        let mut steps = (care * 100 * dimension as u64 + 20 * free as u64) * effort.isqrt();
        let (mut at, mut moves) = (start.clone(), Local::with_redraws(Some(0.0)));
        let mut held_until = if dimension > 0 { 0.2 } else { 0.0 };
        while self.spent + steps <= budget {
            self.spent += steps;
            let mut draws = Vec::new();
            for step in 1..=steps {
                let progress = step as f64 / steps as f64;
                let mut take =
                    |target: &mut Target| moves.warm_up(progress, target, &mut at, runner);
                // A part that is switched off before it fits would never be switched on again.
                if progress < held_until {
                    target.within(&Selection::continuous(), take)
                } else {
                    take(target)
                }?;
                if progress > 0.5
                    && step.is_multiple_of(steps.div_ceil(2 * KEPT.max(4 * dimension as u64)))
                {
                    draws.push(at.clone());
                }
            }
            let level =
                |half: &[Execution]| half.iter().map(log_joint).sum::<f64>() / half.len() as f64;
            let (early, late) = draws.split_at(draws.len() / 2);
            let is_climbing = level(late) - level(early) > 2.0 + (dimension as f64).sqrt();
            if !is_climbing {
                draws.push(at);
                return Ok(Some(draws));
            }
            moves.settle(target, &at);
            (held_until, steps) = (0.0, 2 * steps);
        }
        Ok(None)
    }

    fn conclude(&mut self, mut modes: Vec<Mode>, random: &mut Random) {
        modes.retain(|mode| mode.log_mass.is_finite());
        modes.sort_by(|left, right| right.log_mass.total_cmp(&left.log_mass));
        let (mut distinct, mut has_traps) = (Vec::<Mode>::new(), false);
        for mode in modes {
            let counts =
                distinct.first().is_none_or(|best| mode.log_mass - best.log_mass > NEGLIGIBLE);
            has_traps |= !counts;
            if counts && !distinct.iter().any(|other| other.contains(&mode)) {
                distinct.push(mode);
            }
        }
        let mut shares: Vec<f64> = distinct.iter().map(|mode| mode.log_mass).collect();
        if shares.is_empty() {
            return;
        }
        normalise(&mut shares);
        let masses = self.masses.insert(vec![0.0; self.structures.count()]);
        distinct.iter().zip(&shares).for_each(|(mode, share)| masses[mode.class] += share);
        self.start = distinct[random.pick(&shares)].draws.pop();
        self.has_modes = distinct.len() > 1 || self.structures.are_open();
        // A mode that does not count can still hold a chain.
        if self.has_modes || has_traps {
            let charts = distinct.into_iter().map(|mode| (mode.class, mode.chart)).zip(shares);
            self.atlas = Some(Atlas::new(self.structures.clone(), charts));
        }
    }
}

impl Mode {
    /// The mean of the log of the target over the chart, at the target's own draws, is above the log
    /// mass by the chart's misfit. So a mode is not lost through a poor fit.
    fn of(class: usize, draws: Vec<Execution>) -> Self {
        let chart = Chart::fit(&draws.iter().collect::<Vec<_>>());
        let log_weight = draws.iter().map(Execution::log_weight).sum::<f64>() / draws.len() as f64;
        Self { class, log_mass: log_weight - mean_log_ratio(&chart, &draws), draws, chart }
    }

    /// Whether `other` is this mode again, as far as two short fits can tell.
    fn contains(&self, other: &Self) -> bool {
        let loss = || {
            mean_log_ratio(&other.chart, &other.draws) - mean_log_ratio(&self.chart, &other.draws)
        };
        self.class == other.class && loss() < 4.0 + other.draws[0].count() as f64
    }
}

/// Whether draws of the prior fit well enough for redraws to reach all that there is.
fn is_easy(draws: &[&Execution]) -> bool {
    let log_weights: Vec<_> = draws.iter().map(|own| own.log_weight()).collect();
    match draws {
        [] => true,
        [only] => only.choices().all(|(_, own)| own.support.is_listed()),
        _ => LogSums::of(&log_weights).effective() >= 0.2 * draws.len() as f64 + 1.0,
    }
}

/// Draws at the very edge of a support have no density, and are left out.
fn mean_log_ratio(chart: &Chart, draws: &[Execution]) -> f64 {
    let ratio =
        |draw: &Execution| chart.log_ratio(draw.choices().map(|(_, own)| own), &mut Vec::new());
    let finite: Vec<f64> = draws.iter().map(ratio).filter(|ratio| ratio.is_finite()).collect();
    finite.iter().sum::<f64>() / finite.len() as f64
}

fn log_joint(execution: &Execution) -> f64 {
    execution.log_weight() + execution.choices().map(|(_, own)| own.log_prob).sum::<f64>()
}

fn unless_faulty<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(Error::Model(_)) => Ok(None),
        other => other.map(Some),
    }
}

/// Takes this many of the first small choices from all of their outcomes alike.
struct Evenly(u32);

impl Edit for Evenly {
    fn decide(&mut self, request: &Request, random: &mut Random) -> Result<Decision, Stop> {
        if let Support::Finite { count: count @ 1..=32, .. } = request.support
            && self.0 > 0
            && let Some((value, log_prob)) =
                request.site.distribution.outcome(random.below(count as usize) as u64)
            && log_prob.is_finite()
        {
            self.0 -= 1;
            return Ok(Decision::Set(Move::symmetric(value)));
        }
        Ok(Decision::Draw)
    }
}
