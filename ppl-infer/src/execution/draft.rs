//! Runs a model again under an edit, doing only the steps of a fold that the edit affects.

use std::ops::Range;

use ppl_core::handler::{Checkpoints, Fold, Handler, Outcome, Plan, Rerun, Runner, Site, Stop};
use ppl_core::{Context, Failure, Fault, Halt, Random, Value};

use super::edit::{Edit, Reach, Request};
use super::matcher::Matcher;
use super::record::{Choice, Execution, FoldRecord, Place};
use super::revise::Reviser;
use crate::contract::program::{Program, Returned};

/// A step can land where the prior hardly ever goes, and where a sound model overflows. If a proposal
/// has lost this much log prior when that happens, it is rejected and the model is not blamed.
const WILD: f64 = -10.0;

fn is_overflow(fault: &Fault) -> bool {
    use Fault::{InvalidParameter, InvalidWeight, TooDeep, TooLong};
    matches!(fault, InvalidParameter(_) | InvalidWeight(_) | TooLong(_) | TooDeep)
}

/// A proposed execution, as its differences from the current one. Its memory is used again.
#[derive(Default)]
pub struct Draft {
    value: Option<Returned>,
    is_finished: bool,
    choices: Vec<Choice>,
    log_weight: f64,
    /// The first `patches.len()` are in use.
    folds: Vec<FoldRecord>,
    /// For each fold, the old choices that its new ones replace, or `None` if it is all new.
    patches: Vec<Option<Range<usize>>>,
    matchers: [Matcher; 3],
}

/// What a proposed execution comes to.
pub struct Rewrite {
    pub is_finished: bool,
    /// The new log weight minus the old.
    pub log_weight_gain: f64,
    /// The choices' part of the log acceptance ratio.
    pub log_ratio: f64,
}

impl Draft {
    /// Writes `old` as `edit` changes it. `None` if that has probability zero.
    #[inline]
    pub fn write(
        &mut self,
        model: &dyn Program,
        old: &Execution,
        edit: &mut dyn Edit,
        runner: &mut Runner,
    ) -> Result<Option<Rewrite>, Failure> {
        self.choices.clear();
        self.patches.clear();
        self.matchers.iter_mut().for_each(Matcher::reset);
        let [matcher, fold_matcher, step_matcher] = &mut self.matchers;
        let mut reviser = Reviser::new(edit);
        let mut writer = Writer {
            outside: Block::new(&mut reviser, &old.choices, &mut self.choices, matcher, None),
            old_folds: &old.folds,
            folds: &mut self.folds,
            patches: &mut self.patches,
            fold_matcher,
            step_matcher,
        };
        let plan = Plan { stages: 0..old.horizon, ..Plan::handled_by(&mut writer) };
        let outcome = runner.run_with(|cx| model.run(cx, &mut self.value), plan);
        let log_ratio = reviser.log_ratio;
        let is_wild = log_ratio.min(reviser.log_prior_gain) < WILD;
        let (is_finished, log_weight) = match outcome {
            Ok(Outcome::Finished { log_weight, .. }) => (true, log_weight),
            Ok(Outcome::Paused { log_weight }) => (false, log_weight),
            Ok(Outcome::Rejected) => return Ok(None),
            Err(failure) if is_wild && is_overflow(failure.fault()) => return Ok(None),
            Err(failure) => return Err(failure),
        };
        (self.is_finished, self.log_weight) = (is_finished, log_weight);
        Ok(Some(Rewrite { is_finished, log_weight_gain: self.log_weight_gain(old), log_ratio }))
    }

    /// Compares only the steps that were run, which keeps it quick and free of cancellation.
    #[inline]
    fn log_weight_gain(&self, old: &Execution) -> f64 {
        let mut gain = self.log_weight - old.log_weight;
        gain += self.folds[..self.patches.len()].iter().map(FoldRecord::log_weight).sum::<f64>();
        for (index, fold) in old.folds.iter().enumerate() {
            let old_weights = fold.checkpoints.log_weights();
            let steps = match self.patches.get(index) {
                Some(Some(_)) => fold.checkpoints.replaced_by(&self.folds[index].checkpoints),
                _ => 0..old_weights.len(),
            };
            gain -= old_weights[steps].iter().sum::<f64>();
        }
        gain
    }

    /// The number of choices outside any fold, and the number inside, once it is committed.
    #[inline]
    pub fn lengths(&self, old: &Execution) -> (usize, usize) {
        let length = |(index, patch): (usize, &Option<Range<usize>>)| {
            let kept = patch.as_ref().map_or(0, |gone| old.folds[index].choices.len() - gone.len());
            kept + self.folds[index].choices.len()
        };
        (self.choices.len(), self.patches.iter().enumerate().map(length).sum())
    }

    /// Its choices once it is committed: those outside any fold, and then the others.
    pub fn choices<'a>(&'a self, old: &'a Execution) -> impl Iterator<Item = &'a Choice> + Clone {
        let of_fold = |(index, patch): (usize, &Option<Range<usize>>)| {
            let (before, after) = patch.as_ref().map_or((&[][..], &[][..]), |gone| {
                (&old.folds[index].choices[..gone.start], &old.folds[index].choices[gone.end..])
            });
            before.iter().chain(&self.folds[index].choices).chain(after)
        };
        self.choices.iter().chain(self.patches.iter().enumerate().flat_map(of_fold))
    }

    /// Makes `record`, which the draft was written from, the drafted one.
    #[inline]
    pub fn commit(&mut self, record: &mut Execution) {
        // A model that drops a pause returns too.
        if self.is_finished {
            std::mem::swap(&mut record.value, &mut self.value);
        }
        record.choices_in_folds = self.lengths(record).1;
        record.log_weight = self.log_weight;
        std::mem::swap(&mut record.choices, &mut self.choices);
        record.folds.truncate(self.patches.len());
        for (index, (new, patch)) in self.folds.iter_mut().zip(self.patches.drain(..)).enumerate() {
            match (record.folds.get_mut(index), patch) {
                (Some(fold), Some(replaced)) => {
                    fold.choices.splice(replaced, new.choices.drain(..));
                    fold.checkpoints.apply(&mut new.checkpoints);
                }
                (Some(fold), None) => std::mem::swap(fold, new),
                (None, _) => record.folds.push(new.clone()),
            }
        }
    }
}

/// Handles the choices outside any fold, or those of one fold.
struct Block<'a, 'd> {
    reviser: &'d mut Reviser<'a>,
    old: &'a [Choice],
    new: &'d mut Vec<Choice>,
    matcher: &'d mut Matcher,
    fold: Option<usize>,
    /// The current step, its old choices, and where its new ones start.
    step: Option<u32>,
    old_step: Range<usize>,
    new_step: usize,
}

impl<'a, 'd> Block<'a, 'd> {
    #[inline]
    fn new(
        reviser: &'d mut Reviser<'a>,
        old: &'a [Choice],
        new: &'d mut Vec<Choice>,
        matcher: &'d mut Matcher,
        fold: Option<usize>,
    ) -> Self {
        Self { reviser, old, new, matcher, fold, step: None, old_step: 0..old.len(), new_step: 0 }
    }

    #[inline]
    fn enter_step(&mut self, step: u32) {
        let start = end_of_steps(self.old, self.old_step.end, step);
        self.old_step = start..end_of_steps(self.old, start, step + 1);
        (self.step, self.new_step) = (Some(step), self.new.len());
        self.matcher.reset();
    }
}

/// The first index from `from` on that is not in a step before `step`.
#[inline]
fn end_of_steps(choices: &[Choice], from: usize, step: u32) -> usize {
    from + choices[from..].iter().take_while(|choice| choice.step < step).count()
}

impl Handler for Block<'_, '_> {
    #[inline]
    fn choose(&mut self, site: &Site, random: &mut Random) -> Result<Value, Stop> {
        let step = site.position.step.map(|(_, step)| step as u32);
        if let Some(step) = step.filter(|_| step != self.step) {
            self.enter_step(step);
        }
        let (old, new) = (&self.old[self.old_step.clone()], &self.new[self.new_step..]);
        let (address, matched) = self.matcher.find(old, new, site.position.location);
        let old = matched.map(|offset| {
            (Place { fold: self.fold, index: self.old_step.start + offset }, &old[offset])
        });
        if let Some((place, old)) = old
            && !(self.reviser.departed || self.reviser.reaches(Some(place)))
        {
            self.new.push(old.clone());
            return Ok(old.value.clone());
        }
        let distribution = site.distribution;
        let support = distribution.support();
        // Asked now, since a copy of what was only just written would stall.
        let (name, has_proposal) = (distribution.name(), distribution.has_proposal());
        let request = Request { site, address, fold: self.fold, support, old };
        let (value, log_prob) = self.reviser.settle(&request, random)?;
        self.new.push(Choice {
            address,
            step: step.unwrap_or(0),
            has_proposal,
            name,
            value: value.clone(),
            log_prob,
            support,
        });
        Ok(value)
    }
}

struct Writer<'a, 'd> {
    outside: Block<'a, 'd>,
    old_folds: &'a [FoldRecord],
    folds: &'d mut Vec<FoldRecord>,
    patches: &'d mut Vec<Option<Range<usize>>>,
    fold_matcher: &'d mut Matcher,
    step_matcher: &'d mut Matcher,
}

impl Handler for Writer<'_, '_> {
    fn choose(&mut self, site: &Site, random: &mut Random) -> Result<Value, Stop> {
        self.outside.choose(site, random)
    }

    fn fold(&mut self, fold: &mut dyn Fold, cx: &mut Context) -> Result<(), Halt> {
        let index = self.patches.len();
        let (address, matched) =
            self.fold_matcher.find(self.old_folds, &self.folds[..index], fold.location());
        if self.folds.len() == index {
            let (choices_before, choices, checkpoints) = (0, Vec::new(), Checkpoints::default());
            self.folds.push(FoldRecord { address, choices_before, choices, checkpoints });
        }
        let new = &mut self.folds[index];
        (new.address, new.choices_before) = (address, self.outside.new.len());
        new.choices.clear();

        // Checkpoints hold only while everything before the fold is as it was.
        let reviser = &mut *self.outside.reviser;
        let old = matched.map(|matched| &self.old_folds[matched]);
        let intact = old.filter(|_| !reviser.departed && matched == Some(index));
        let resumed = intact.map(|old| resume_point(old, index, reviser.reach));

        let old_choices = old.map_or(&[][..], |old| &old.choices);
        let mut steps =
            Block::new(reviser, old_choices, &mut new.choices, self.step_matcher, Some(index));
        let first = resumed.map_or(0, |(_, first)| first);
        steps.old_step = first..first;
        let rerun = resumed.map(|(rerun, _)| rerun);
        let result = cx.with_handler(&mut steps, |cx| fold.rerun(cx, rerun, &mut new.checkpoints));

        self.outside.reviser.departed &= !new.checkpoints.has_rejoined() || fold.has_outputs();
        self.patches.push(intact.map(|old| {
            if !new.checkpoints.has_rejoined() {
                return first..old.choices.len();
            }
            first..end_of_steps(&old.choices, first, new.checkpoints.steps().end as u32)
        }));
        result
    }
}

/// The step that holds the edit, or else the end, and the index of its first choice.
#[inline]
fn resume_point<'a>(old: &'a FoldRecord, fold: usize, reach: Reach) -> (Rerun<'a>, usize) {
    let checkpoints = &old.checkpoints;
    match reach {
        Reach::One(Place { fold: Some(target), index }) if target == fold => {
            let step = old.choices[index].step;
            let earlier =
                old.choices[..index].iter().rev().take_while(|choice| choice.step == step);
            (Rerun { checkpoints, from_step: step as usize }, index - earlier.count())
        }
        _ => (Rerun { checkpoints, from_step: checkpoints.steps().end }, old.choices.len()),
    }
}
