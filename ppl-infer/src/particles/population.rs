//! Particles with no trace, in groups that have made the same choices outside any fold.
//!
//! Ancestors are sorted, so a group's particles stay next to one another, and resampling only
//! changes its size.

use ppl_core::Value;
use ppl_core::handler::Runner;

use super::entry::Source;
use super::group::{Group, Place, Prefix, Stage};
use super::stepper::Stepper;
use crate::contract::program::{Program, Returned};
use crate::error::Error;
use crate::sampler::Size;

#[derive(Clone)]
pub(crate) struct Population {
    groups: Vec<Group>,
    spare: Vec<Group>,
    /// The emptied lists of groups that were not resampled, for copies of the others to use.
    spare_lists: Vec<Vec<Value>>,
    /// The most stages outside any fold, and whole folds, that a particle has replayed.
    pub replayed_stages: u64,
    /// Whether it has met an `iterate`, where one history may be divided among several groups.
    has_runs: bool,
}

impl Population {
    pub fn new(size: usize) -> Self {
        let all = Group { size, prefix: Prefix::default(), place: Place::OutsideFold };
        let (spare, spare_lists, replayed_stages, has_runs) = Default::default();
        Self { groups: vec![all], spare, spare_lists, replayed_stages, has_runs }
    }

    /// About the memory that a particle takes at its peak, with its weight and its result.
    pub fn bytes_for(size: Size) -> usize {
        4 * size_of::<Group>() + size.parameters * size_of::<Value>()
    }

    /// Runs every particle to the end of `stage`, and adds that stage's weight to its own. A
    /// `source` makes the choices, on this thread.
    pub fn advance(
        &mut self,
        model: &dyn Program,
        stage: Stage,
        log_weights: &mut [f64],
        source: Option<&mut dyn Source>,
        runner: &mut Runner,
    ) -> Result<(), Error> {
        if let Some(group) = self.groups.iter().find(|group| group.is_running()) {
            self.replayed_stages = self.replayed_stages.max(group.replayed_stages(stage.index));
            self.has_runs |= matches!(&group.place, Place::InFold(cohort) if cohort.is_open());
        }
        if self.replayed_stages > (runner.environment().effect_limit / 2000).max(10_000) {
            return Err(Error::Unsupported(
                "this algorithm replays a plain loop at each observation, and this one has too many, \
                 or no end; write it with `fold`, or raise `limit`",
            ));
        }
        if !stage.parallel
            || source.is_some()
            || self.groups.len() == 1 && self.groups[0].is_in_fold()
        {
            std::mem::swap(&mut self.groups, &mut self.spare);
            let mut stepper = Stepper::new(model, stage, source, runner, &mut self.groups);
            stepper.spare_lists = Some(&mut self.spare_lists);
            return stepper.advance_all(self.spare.drain(..), 0, log_weights);
        }

        let tasks = self.split(stage, log_weights);
        let advance = |(groups, first, log_weights): Task, runner: &mut Runner| {
            let mut advanced = Vec::with_capacity(groups.len());
            let mut stepper = Stepper::new(model, stage, None, runner, &mut advanced);
            stepper.advance_all(groups.into_iter(), first, log_weights)?;
            Ok::<_, Error>(advanced)
        };
        for mut advanced in runner.map(true, tasks, advance)? {
            self.groups.append(&mut advanced);
        }
        Ok(())
    }

    /// Deals the groups out into tasks of about equal numbers of particles.
    fn split<'w>(&mut self, stage: Stage, mut log_weights: &'w mut [f64]) -> Vec<Task<'w>> {
        let wanted = stage.task_size(log_weights.len());
        let mut tasks = Vec::new();
        let (mut groups, mut first, mut size) = (Vec::new(), 0, 0);
        for group in self.groups.drain(..) {
            size += group.size;
            groups.push(group);
            if size >= wanted || size == log_weights.len() {
                let own = log_weights.split_off_mut(..size).unwrap_or_default();
                tasks.push((std::mem::take(&mut groups), first, own));
                (first, size) = (first + size, 0);
            }
        }
        tasks
    }

    /// Replaces the particles with copies of `ancestors`, which are sorted.
    pub fn resample(&mut self, mut ancestors: &[u32]) {
        let mut first = 0;
        self.spare_lists.clear();
        self.groups.retain_mut(|group| {
            let end = first + group.size as u32;
            // A search from the front suits many small groups, and bisection a few large ones.
            let size = if group.size < 16 {
                ancestors.iter().take_while(|&&ancestor| ancestor < end).count()
            } else {
                ancestors.partition_point(|&ancestor| ancestor < end)
            };
            let own = ancestors.split_off(..size).unwrap_or_default();
            if let Place::InFold(cohort) = &mut group.place
                && size > 0
                && (size, group.size) != (1, 1)
            {
                cohort.resample(own, first);
            }
            if size == 0 && group.prefix.choices.capacity() > 0 {
                self.spare_lists.push_mut(std::mem::take(&mut group.prefix.choices)).clear();
            }
            (first, group.size) = (end, size);
            size > 0
        });
    }

    pub fn is_finished(&self) -> bool {
        !self.groups.iter().any(Group::is_running)
    }

    /// See [`Cohort::merged`](ppl_core::handler::Cohort::merged). Particles in a `scan` never merge if
    /// their `outputs_matter`.
    pub fn merged(&self, outputs_matter: bool) -> Option<usize> {
        let mut living = self.groups.iter().filter(|group| !matches!(group.place, Place::Dead));
        match (living.next().map(|group| &group.place), living.next()) {
            (Some(Place::InFold(cohort)), None) if !(outputs_matter && cohort.has_outputs()) => {
                cohort.merged()
            }
            _ => None,
        }
    }

    /// The number of distinct histories outside any fold, if they hold a real value.
    pub fn histories(&self) -> Option<usize> {
        let choices = &self.groups.first()?.prefix.choices;
        choices.iter().find_map(Value::get::<f64>)?;
        let are_runs = |left: &Group, right: &Group| {
            left.is_running() && left.prefix.choices == right.prefix.choices
        };
        Some(if self.has_runs { self.groups.chunk_by(are_runs).count() } else { self.groups.len() })
    }

    /// The index and result of each particle that has finished.
    pub fn results(&self) -> impl Iterator<Item = (usize, &Returned)> {
        let places =
            self.groups.iter().flat_map(|group| std::iter::repeat_n(&group.place, group.size));
        places.enumerate().filter_map(|(particle, place)| match place {
            Place::Finished(value) => Some((particle, value)),
            _ => None,
        })
    }
}

/// Consecutive groups, the index of their first particle, and their log weights.
type Task<'w> = (Vec<Group>, usize, &'w mut [f64]);
