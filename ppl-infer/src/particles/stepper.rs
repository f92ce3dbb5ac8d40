//! Takes groups of particles through one stage, by entering the model again for each.

use std::sync::Arc;

use ppl_core::handler::{Advance, Cohort, Outcome, Plan, Runner};
use ppl_core::{Failure, Fault, Random, Value};

use super::entry::{FoldEntry, Members, PlainEntry, Source};
use super::group::{FinishedFold, Group, Place, Prefix, Stage};
use crate::contract::program::Program;
use crate::error::{Error, require_time};

pub(super) struct Stepper<'a, 's> {
    model: &'a dyn Program,
    stage: Stage,
    source: Option<&'a mut (dyn Source + 's)>,
    runner: &'a mut Runner,
    advanced: &'a mut Vec<Group>,
    /// The choices that the last run made outside any fold.
    fresh: Vec<Value>,
    /// Empty lists, to use in place of new ones.
    pub spare_lists: Option<&'a mut Vec<Vec<Value>>>,
}

/// Particles that are outside a fold, or just leaving one.
#[derive(Clone, Copy)]
struct Outside<'a> {
    prefix: &'a Prefix,
    leaving: Option<&'a Arc<Cohort>>,
    /// The index of the group's first particle.
    first: usize,
}

impl<'a, 's> Stepper<'a, 's> {
    pub fn new(
        model: &'a dyn Program,
        stage: Stage,
        source: Option<&'a mut (dyn Source + 's)>,
        runner: &'a mut Runner,
        advanced: &'a mut Vec<Group>,
    ) -> Self {
        let stage = Stage { parallel: stage.parallel && source.is_none(), ..stage };
        Self { model, stage, source, runner, advanced, fresh: Vec::new(), spare_lists: None }
    }

    pub fn advance_all(
        &mut self,
        groups: impl Iterator<Item = Group>,
        mut first: usize,
        mut log_weights: &mut [f64],
    ) -> Result<(), Error> {
        for mut group in groups {
            require_time(self.runner)?;
            let size = group.size;
            let own = log_weights.split_off_mut(..size).unwrap_or_default();
            if let Place::InFold(cohort) = &mut group.place
                && let Some(runs) = cohort.divide()
            {
                // An execution's stages depend on it alone, so those that have left go on at once.
                let prefix = &group.prefix;
                let group =
                    |(run, size)| Group { size, prefix: prefix.clone(), place: Place::InFold(run) };
                self.advance_runs(runs.map(group).collect(), first, own)?;
            } else {
                self.advance(group, first, own)?;
            }
            first += size;
        }
        Ok(())
    }

    #[inline(never)]
    fn advance_runs(
        &mut self,
        runs: Vec<Group>,
        first: usize,
        own: &mut [f64],
    ) -> Result<(), Error> {
        self.advance_all(runs.into_iter(), first, own)
    }

    #[inline]
    fn advance(
        &mut self,
        mut group: Group,
        first: usize,
        log_weights: &mut [f64],
    ) -> Result<(), Error> {
        let has_stepped = match &mut group.place {
            Place::Finished(_) | Place::Dead => true,
            Place::InFold(cohort) => self.step_fold(&group.prefix, cohort, first, log_weights)?,
            Place::OutsideFold => false,
        };
        if has_stepped {
            self.advanced.push(group);
            return Ok(());
        }
        match group.place {
            Place::InFold(cohort) => {
                let leaving = Some(&Arc::new(cohort));
                self.run_each(Outside { prefix: &group.prefix, leaving, first }, 0, log_weights)
            }
            _ => self.run_group(group.prefix, first, log_weights),
        }
    }

    /// Runs the next step of the fold for the whole cohort. False if the fold has ended.
    fn step_fold(
        &mut self,
        prefix: &Prefix,
        cohort: &mut Cohort,
        first: usize,
        log_weights: &mut [f64],
    ) -> Result<bool, Error> {
        let Stage { index, seed, parallel } = self.stage;
        let how = Advance { log_weights, seed, first_stream: first as u64, parallel };
        let mut entry = FoldEntry {
            finished: prefix.folds.iter(),
            members: self.source.as_deref_mut().map(|source| Members {
                source,
                first,
                particle: first,
            }),
            step: Some((cohort, how)),
            has_stepped: false,
        };
        let plan =
            Plan { replay: &prefix.choices, handler: Some(&mut entry), stages: index..index + 1 };
        let outcome = self.runner.run_with(|cx| self.model.run(cx, &mut None), plan)?;
        // Only the limit on steps can reject the whole cohort. Each member then dies as it leaves.
        if let Outcome::Rejected = outcome {
            log_weights.fill(f64::NEG_INFINITY);
            return Ok(false);
        }
        let (Outcome::Paused { log_weight }, None) = (outcome, &entry.step) else {
            return Err(Failure::new(Fault::NotRepeatable, None).into());
        };
        // A guide's correction just before the fold belongs to the stage of its first step.
        let has_stepped = entry.has_stepped;
        if has_stepped && log_weight != 0.0 {
            add_to_each(log_weights, log_weight);
        }
        Ok(has_stepped)
    }

    /// Runs a group that is outside any fold. It stays one group unless it makes a choice.
    #[inline]
    fn run_group(
        &mut self,
        mut prefix: Prefix,
        first: usize,
        log_weights: &mut [f64],
    ) -> Result<(), Error> {
        let outside = Outside { prefix: &prefix, leaving: None, first };
        let (place, log_weight) = self.run(outside, 0, log_weights.len())?;
        if self.fresh.is_empty() || log_weights.len() == 1 {
            prefix.choices.append(&mut self.fresh);
            return self.settle(prefix, place, log_weight, first, log_weights);
        }
        let last = log_weights.len() - 1;
        let own_prefix = self.extended(outside, 0, &place);
        self.settle(own_prefix, place, log_weight, first, &mut log_weights[..1])?;
        self.run_each(outside, 1, &mut log_weights[1..last])?;
        // The last member needs no copy of the prefix.
        let (place, log_weight) = self.run(outside, last, 1)?;
        prefix.choices.append(&mut self.fresh);
        self.settle(prefix, place, log_weight, first + last, &mut log_weights[last..])
    }

    /// Runs the members from `first_member` on, each as a group of its own.
    fn run_each(
        &mut self,
        outside: Outside,
        first_member: usize,
        log_weights: &mut [f64],
    ) -> Result<(), Error> {
        if self.stage.parallel && log_weights.len() > 16 {
            return self.run_each_in_parallel(outside, first_member, log_weights);
        }
        self.advanced.reserve(log_weights.len());
        for (member, own) in (first_member..).zip(log_weights) {
            require_time(self.runner)?;
            let (place, log_weight) = if *own > f64::NEG_INFINITY {
                self.run(outside, member, 1)?
            } else {
                (Place::Dead, 0.0)
            };
            let prefix = self.extended(outside, member, &place);
            self.settle(
                prefix,
                place,
                log_weight,
                outside.first + member,
                std::slice::from_mut(own),
            )?;
        }
        Ok(())
    }

    fn run_each_in_parallel(
        &mut self,
        outside: Outside,
        first_member: usize,
        log_weights: &mut [f64],
    ) -> Result<(), Error> {
        let count = log_weights.len();
        let size = self.stage.task_size(count);
        let tasks = (first_member..).step_by(size).zip(log_weights.chunks_mut(size));
        let (model, stage) = (self.model, Stage { parallel: false, ..self.stage });
        let run = |(first_member, log_weights): (usize, &mut [f64]), runner: &mut Runner| {
            let mut advanced = Vec::with_capacity(log_weights.len());
            Stepper::new(model, stage, None, runner, &mut advanced).run_each(
                outside,
                first_member,
                log_weights,
            )?;
            Ok::<_, Error>(advanced)
        };
        self.advanced.reserve(count);
        for mut advanced in self.runner.map(true, tasks, run)? {
            self.advanced.append(&mut advanced);
        }
        Ok(())
    }

    /// Runs one member until the stage ends or a fold begins. If it gets to the fold without making
    /// a choice, `sharing` particles enter it together.
    #[inline(always)]
    fn run(
        &mut self,
        outside: Outside,
        member: usize,
        sharing: usize,
    ) -> Result<(Place, f64), Error> {
        let Outside { prefix, leaving, first } = outside;
        let particle = first + member;
        // A particle can pass several empty folds in one stage, and needs a new stream after each.
        let folds = prefix.folds.len() + usize::from(leaving.is_some());
        let seed = Random::derive_seed(self.stage.seed, folds as u64);
        self.runner.random = Random::stream(seed, particle as u64);
        self.fresh.clear();

        let runs_to_end = self.source.as_ref().is_some_and(|source| source.runs_to_end());
        let stages = self.stage.index..if runs_to_end { u64::MAX } else { self.stage.index + 1 };
        let mut entry = PlainEntry {
            finished: prefix.folds.iter(),
            leaving: leaving.map(|cohort| (&**cohort, member)),
            source: self.source.as_deref_mut(),
            particle,
            fresh: &mut self.fresh,
            sharing: (!runs_to_end).then_some(sharing),
            entered: None,
        };
        let plan = Plan { replay: &prefix.choices, handler: Some(&mut entry), stages };
        let mut value = None;
        let outcome = self.runner.run_with(|cx| self.model.run(cx, &mut value), plan)?;
        let entered = entry.entered;
        if let Some(source) = &mut self.source
            && leaving.is_some_and(|cohort| cohort.has_outputs())
            && !(matches!(outcome, Outcome::Finished { .. }) && self.fresh.is_empty())
        {
            source.note_effect_after_scan();
        }
        Ok(match (outcome, entered) {
            // The run that takes the first step counts any weight from before the fold.
            (Outcome::Paused { .. }, Some(cohort)) => (Place::InFold(cohort), 0.0),
            (Outcome::Paused { log_weight }, None) => (Place::OutsideFold, log_weight),
            (Outcome::Finished { log_weight, .. }, _) => {
                (value.map_or(Place::Dead, Place::Finished), log_weight)
            }
            (Outcome::Rejected, _) => (Place::Dead, f64::NEG_INFINITY),
        })
    }

    /// The member's own prefix after the last run, if it will need one.
    #[inline(always)]
    fn extended(&mut self, outside: Outside, member: usize, place: &Place) -> Prefix {
        if matches!(place, Place::Finished(_) | Place::Dead) {
            return Prefix::default();
        }
        let mut choices =
            self.spare_lists.as_mut().and_then(|lists| lists.pop()).unwrap_or_default();
        // Room for a few more stages' choices saves moving the list at once.
        let stages = if matches!(place, Place::InFold(_)) { 1 } else { 4 };
        choices.reserve(outside.prefix.choices.len() + stages * self.fresh.len());
        choices.extend_from_slice(&outside.prefix.choices);
        choices.append(&mut self.fresh);
        let mut folds = outside.prefix.folds.clone();
        if let Some(cohort) = outside.leaving {
            folds.reserve_exact(1);
            folds.push(FinishedFold { cohort: Arc::clone(cohort), member });
        }
        Prefix { choices, folds }
    }

    /// Files particles that have run. Those that have just reached a fold still owe its first step.
    #[inline(always)]
    fn settle(
        &mut self,
        prefix: Prefix,
        place: Place,
        log_weight: f64,
        first: usize,
        log_weights: &mut [f64],
    ) -> Result<(), Error> {
        add_to_each(log_weights, log_weight);
        let size = log_weights.len();
        if let Place::InFold(_) = place {
            return self.enter_fold(Group { size, prefix, place }, first, log_weights);
        }
        // Unlike `push`, this builds the group in place.
        self.advanced.extend(std::iter::once_with(|| Group { size, prefix, place }));
        Ok(())
    }

    #[inline(never)]
    fn enter_fold(
        &mut self,
        group: Group,
        first: usize,
        log_weights: &mut [f64],
    ) -> Result<(), Error> {
        self.advance(group, first, log_weights)
    }
}

#[inline]
fn add_to_each(log_weights: &mut [f64], log_weight: f64) {
    for own in log_weights {
        *own += log_weight;
    }
}
