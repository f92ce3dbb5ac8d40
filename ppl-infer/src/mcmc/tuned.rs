//! The engine's usual transition.

use std::sync::Arc;

use ppl_core::handler::Runner;

use super::atlas::Atlas;
use super::lists::Lists;
use super::local::Local;
use super::resize::resize;
use super::splice::{self, splice};
use super::survey::Survey;
use crate::contract::rates::Acceptance;
use crate::contract::stats::Stats;
use crate::error::Error;
use crate::execution::record::Execution;
use crate::transition::{Moved, Target, Transition};

/// The most runs of the model in the survey of a first warm-up whose length is not set.
const SURVEY: u64 = 60_000;

/// All of the engine's own moves, with sizes and shares that are learnt from a warm-up or from a
/// population: [`Single`](super::single::Single) moves, [`Redraw`](super::redraw::Redraw)s, walks and
/// jumps of the continuous parameters together, leaps between the structures and modes that a
/// [`Survey`] finds, splits and merges of parts, and splices.
#[derive(Clone)]
pub struct Tuned {
    local: Local,
    /// The steps that each warm-up is to take, the survey's included, if that is set.
    set_warmup: Option<u64>,
    warmups: u32,
    /// The steps of this warm-up that the survey has used up, and the progress when it had.
    owed: u64,
    resumed_at: Option<f64>,
    survey: Arc<Survey>,
    leap_share: f64,
    resize_share: f64,
    leaps: Acceptance,
    resizes: Acceptance,
    splices: Acceptance,
    point: Vec<f64>,
    /// The class of structure in which its warm-up ended, and whether it has left that since.
    watch: Option<(usize, bool)>,
}

impl Default for Tuned {
    fn default() -> Self {
        Self::new(None, None)
    }
}

impl Tuned {
    /// With this share of full redraws, or with one that suits the model. If the number of steps of
    /// `warmup` is set, the survey takes up to half of those. Otherwise it comes on top of them.
    pub fn new(redraws: Option<f64>, warmup: Option<u64>) -> Self {
        let (warmups, owed, resumed_at, survey, leap_share, resize_share) = Default::default();
        let (leaps, resizes, splices, point, watch) = Default::default();
        Self {
            local: Local::with_redraws(redraws),
            set_warmup: warmup,
            warmups,
            owed,
            resumed_at,
            survey,
            leap_share,
            resize_share,
            leaps,
            resizes,
            splices,
            point,
            watch,
        }
    }

    /// Takes a step between structures, if it is the turn of one.
    #[inline]
    fn cross(
        &mut self,
        target: &mut Target,
        at: &mut Execution,
        runner: &mut Runner,
    ) -> Option<Moved> {
        let Survey { atlas, lists, splices, .. } = &*self.survey;
        if let Some(atlas) = atlas.as_ref().filter(|_| runner.random.flip(self.leap_share)) {
            return Some(
                atlas.jump(&mut self.point, target, at, runner).map(|own| self.leaps.count(own)),
            );
        }
        if *splices && runner.random.flip(self.resize_share / 2.0) {
            return Some(splice(target, at, runner).map(|own| self.splices.count(own)));
        }
        (!lists.is_empty() && runner.random.flip(self.resize_share)).then(|| {
            let lists = &lists[runner.random.below(lists.len())];
            resize(lists, target, at, runner).map(|own| self.resizes.count(own))
        })
    }

    fn adopt(&mut self, survey: Survey, at: &Execution) {
        self.survey = Arc::new(Survey { draws: Vec::new(), ..survey });
        // Each runs the whole model, where a single move in a fold runs a few steps.
        let cheapness = (at.parameters().len() + 16) as f64 / at.count().max(1) as f64;
        (self.leap_share, self.resize_share) = (0.25, 0.3 * cheapness.min(1.0));
    }
}

impl Transition for Tuned {
    fn step(&mut self, target: &mut Target, at: &mut Execution, runner: &mut Runner) -> Moved {
        let has_moved = self
            .cross(target, at, runner)
            .unwrap_or_else(|| self.local.step(target, at, runner))?;
        if has_moved && let Some((class, has_left @ false)) = &mut self.watch {
            *has_left = *class != self.survey.structures.class(at);
        }
        Ok(has_moved)
    }

    fn warm_up(
        &mut self,
        progress: f64,
        target: &mut Target,
        at: &mut Execution,
        runner: &mut Runner,
    ) -> Moved {
        if self.resumed_at.is_none() {
            let effort = 4_u64.pow(self.warmups.min(2));
            let has_own_moves = at.choices().any(|(_, own)| own.has_proposal);
            let budget = self.set_warmup.map_or(SURVEY * effort, |steps| steps / 2);
            let mut survey =
                Survey::of(target, if has_own_moves { 0 } else { budget }, effort, runner)?;
            // A first start is no better than a draw of the prior.
            if let Some(start) =
                survey.start.take().filter(|_| survey.atlas.is_some() && self.warmups == 0)
            {
                *at = start;
            }
            (self.owed, self.resumed_at) = (self.set_warmup.map_or(0, |_| survey.spent), Some(0.0));
            self.adopt(survey, at);
        }
        if self.owed > 0 {
            (self.owed, self.resumed_at) = (self.owed - 1, Some(progress));
            return Ok(true);
        }
        let progress = self.resumed_at.map_or(progress, |start| (progress - start) / (1.0 - start));
        self.cross(target, at, runner)
            .unwrap_or_else(|| self.local.warm_up(progress, target, at, runner))
    }

    fn settle(&mut self, target: &mut Target, at: &Execution) {
        self.local.settle(target, at);
        self.leap_share =
            self.leaps.rate().map_or(self.leap_share, |rate| (2.0 * rate).clamp(0.03, 0.4));
        (self.warmups, self.owed, self.resumed_at) = (self.warmups + 1, 0, None);
        let Survey { structures, masses, .. } = &*self.survey;
        let may_matter = |&class: &usize| {
            masses.as_ref().is_none_or(|all| all.iter().sum::<f64>() - all[class] > 0.01)
        };
        let class = structures.are_open().then(|| structures.class(at));
        self.watch = class.filter(may_matter).map(|class| (class, false));
    }

    fn fit(
        &mut self,
        target: &mut Target,
        population: &[&Execution],
        runner: &mut Runner,
    ) -> Result<(), Error> {
        const MOST_COMPARED: usize = 256;
        // A fit to fewer would only be of the particles themselves.
        const FEWEST: usize = 16;
        let Some(first) = population.first().filter(|_| population.len() >= FEWEST) else {
            return self.local.fit(target, population, runner);
        };
        // Particles that have come to agree about the number of parts must still be able to change it.
        let mut lists = self.survey.lists.clone();
        if lists.is_empty() {
            let some = population.iter().copied().step_by(population.len().div_ceil(MOST_COMPARED));
            lists = Lists::of(&some.collect::<Vec<_>>());
        }
        let splices = self.survey.splices || splice::suits(population);
        let atlas = Atlas::of(target, population);
        self.adopt(Survey { atlas, lists, splices, ..Survey::default() }, first);
        self.local.fit(target, population, runner)
    }

    fn report(&mut self, stats: &mut Stats) {
        self.local.report(stats);
        stats.moves.add("leap", std::mem::take(&mut self.leaps));
        stats.moves.add("split or merge", std::mem::take(&mut self.resizes));
        stats.moves.add("splice", std::mem::take(&mut self.splices));
        stats.has_scouted |= self.survey.masses.is_some();
        stats.changed_structure = stats.changed_structure.max(self.watch.map(|own| own.1));
    }
}
