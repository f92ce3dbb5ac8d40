//! The handler that makes each loop one choice among its last states, where that pays.

use std::sync::Arc;

use ppl_core::distributions::log_sum_exp;
use ppl_core::handler::{Fold, Handler, Runner, Site, Stop};
use ppl_core::{Context, Halt, Location, Random, Value};

use super::draws::Bundle;
use super::explorer::Explorer;
use super::passage::Passage;
use super::sum::{Sum, Summing};
use crate::sampler::Problem;

/// The memory for the paths of all bundles, in bytes.
const ROOM: usize = 1 << 30;

/// What a search knows of its model's loops.
pub(super) struct Folds<'a> {
    pub problem: Problem<'a>,
    /// For the runs of steps, which go on inside another run.
    pub runner: Runner,
    pub runs: u64,
    pub most_runs: u64,
    /// How many more paths may be listed one by one.
    pub listable: f64,
    pub differentiates: bool,
    pub bundles: Vec<Bundle>,
    /// The most steps of a loop in those.
    pub longest: u64,
    pub has_dropped: bool,
    /// The log prior of the executions that go on for too long to be summed.
    pub log_abandoned: f64,
    room: usize,
    /// The loops that were given up, so that each costs only one attempt.
    plain: Vec<Location>,
}

impl<'a> Folds<'a> {
    pub fn new(problem: Problem<'a>, runner: &Runner) -> Self {
        Self {
            problem,
            runner: runner.fork(Random::new(problem.seed)),
            runs: 0,
            most_runs: 1 << 30,
            listable: f64::INFINITY,
            differentiates: false,
            bundles: Vec::new(),
            longest: 0,
            has_dropped: false,
            log_abandoned: f64::NEG_INFINITY,
            room: ROOM,
            plain: Vec::new(),
        }
    }

    /// `None` if the loop is to be a plain one.
    fn sum(&mut self, fold: &dyn Fold, skipped: u64) -> Option<Sum> {
        let needs_paths = fold.has_outputs() || self.problem.keeps_choices;
        let is_listed = needs_paths && self.listable == f64::INFINITY;
        if skipped == 0 && (is_listed || self.plain.contains(&fold.location())) {
            return None;
        }
        let Self { most_runs, differentiates, .. } = *self;
        let (runner, runs) = (&mut self.runner, &mut self.runs);
        let room_for_paths = needs_paths.then_some(self.room);
        let (before, runs_before) = (runner.tally.clone(), *runs);
        let summing = Summing { runner, runs, most_runs, room_for_paths, differentiates };
        let sum = summing.over(&mut *fold.spread(), skipped);
        match sum {
            None => self.plain.push(fold.location()),
            Some(ref sum) if needs_paths && skipped == 0 && sum.count() <= self.listable => {
                self.listable -= sum.count();
            }
            Some(sum) => {
                self.has_dropped |= sum.has_dropped;
                if let Some(paths) = &sum.paths {
                    (self.room, self.longest) =
                        (self.room - paths.bytes(), self.longest.max(sum.steps));
                }
                return Some(sum);
            }
        }
        // The search will meet the same rejections itself.
        (self.runner.tally, self.runs) = (before, runs_before);
        None
    }
}

/// One run of a search.
pub(super) struct Run<'r, 'a> {
    pub explorer: &'r mut Explorer,
    pub folds: &'r mut Folds<'a>,
    pub replayed: &'r [Value],
}

impl Run<'_, '_> {
    /// Puts all paths of a `scan` in one bundle, unless a weight follows it. That could depend on the
    /// outputs in any way.
    fn bundle(&mut self, sum: Sum, (stages, log_weight): (u64, f64)) -> bool {
        let log_weight = self.explorer.log_prior() + log_weight + sum.log_total();
        let any = Value::new(Passage::Any(Arc::new(sum)));
        let path = [self.replayed, self.explorer.fresh(), &[any]].concat();
        let bundle = Bundle { path, log_weight, stages: Some(stages) };
        let Folds { problem, runner, bundles, .. } = self.folds;
        let draft = bundle.draw(1, &mut runner.random).remove(0);
        let probed = bundle.complete(draft, (problem.model, &mut None), true, runner);
        let is_last = matches!(probed, Ok(Some(_)));
        bundles.extend(is_last.then_some(bundle));
        is_last
    }

    /// Opens a branch for each way to end, with its share of the loop's weight for a prior.
    fn branch(&mut self, sum: Sum, log_taken: f64, log_before: f64) -> Result<Value, Stop> {
        let (log_total, sum) = (sum.log_total(), Arc::new(sum));
        // What an endless search leaves out is set against its evidence, so there a branch's prior
        // takes any loss of weight along.
        let is_endless = sum.log_beyond > f64::NEG_INFINITY;
        let log_loss = if is_endless { (log_total - log_taken).min(0.0) } else { 0.0 };
        let log_weight = log_total - log_taken - log_loss;
        let log_prob = |own: f64| own - log_total + log_loss;
        let to = |end| Passage::To { sum: Arc::clone(&sum), end, log_weight };
        let ends = sum.ends().map(|(end, own)| (to(end), log_prob(own.log_weight())));
        let log_rest = log_prob(sum.log_beyond);
        let beyond = Passage::Beyond { steps: sum.steps, log_share: log_taken + log_rest };
        let ways = ends.chain(is_endless.then_some((beyond, log_rest)));
        self.explorer.seems_endless |= is_endless;
        self.explorer
            .choose_among(ways.map(|(way, own)| (Value::new(way), own)), log_before + log_weight)
    }
}

impl Handler for Run<'_, '_> {
    fn choose(&mut self, site: &Site, _: &mut Random) -> Result<Value, Stop> {
        self.explorer.choose_at(site)
    }

    fn fold(&mut self, fold: &mut dyn Fold, cx: &mut Context) -> Result<(), Halt> {
        let (skipped, log_taken) = match Passage::follow(fold, cx)? {
            None => (0, 0.0),
            Some(Passage::Beyond { steps, log_share }) => (steps, log_share),
            Some(_) => return Ok(()),
        };
        let taken = match self.folds.sum(fold, skipped) {
            Some(sum) if !fold.has_outputs() || sum.count() == 0.0 => {
                self.branch(sum, log_taken, cx.so_far().1)
            }
            // The shorter executions have been counted, so the rest cannot be a plain loop.
            None if skipped > 0 => {
                self.folds.log_abandoned =
                    log_sum_exp([self.folds.log_abandoned, self.explorer.log_prior()]);
                Err(Stop::Pause)
            }
            sum => {
                if let Some(sum) = sum {
                    if self.bundle(sum, cx.so_far()) {
                        return Err(cx.halt(Stop::Pause));
                    }
                    self.folds.plain.push(fold.location());
                }
                self.explorer.choose_among([(Value::new(Passage::Plain), 0.0)], cx.so_far().1)
            }
        };
        match Passage::of(&taken.map_err(|stop| cx.halt(stop))?) {
            Some(Passage::To { sum, end, log_weight }) => {
                cx.factor(log_weight)?;
                fold.finish_as(cx, &sum.states, end)
            }
            _ => Ok(()),
        }
    }
}
