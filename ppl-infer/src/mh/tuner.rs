//! Learns a kernel's step sizes, covariance and mixture, from a warm-up or from a population.

use std::sync::Arc;

use ppl_core::handler::Runner;
use rustc_hash::FxHashSet;

use super::execution::Record;
use super::joint::{Layout, Moments};
use super::kernel::{Attempt, Kernel, StepSize, Walk};
use super::matcher::Key;
use crate::program::Run;
use crate::{Error, Moves};

/// Where the windows of warm-up end. Each fits the covariance to its own draws alone: short ones
/// follow the chain in from its start, a long one measures, and the rest tries the result out.
const WINDOW_ENDS: [f64; 11] = [0.04, 0.08, 0.12, 0.16, 0.2, 0.25, 0.3, 0.36, 0.42, 0.5, 0.9];

/// Tunes a kernel while its chain warms up.
#[derive(Default)]
pub(crate) struct Tuner {
    steps: u64,
    window: usize,
    moments: Option<Moments>,
    /// Choices that some execution lacked. They stay out of joint moves.
    transient: FxHashSet<Key>,
}

impl Tuner {
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Makes one proposal and learns from it, and says whether it was accepted. At a `progress` of 1
    /// the kernel is final.
    pub fn step(
        &mut self,
        kernel: &mut Kernel,
        model: &mut Run,
        record: &mut Record,
        progress: f64,
        runner: &mut Runner,
    ) -> Result<bool, Error> {
        let attempt = kernel.attempt(model, record, runner)?;
        self.steps += 1;
        kernel.learn_step_size(&attempt);

        if let Some(&end) = WINDOW_ENDS.get(self.window) {
            let choices = &record.choices;
            let stable = |key| !self.transient.contains(&key);
            let moments =
                self.moments.get_or_insert_with(|| Moments::new(Layout::of(choices, stable)));
            if !moments.add(choices) {
                self.transient.extend(moments.layout.missing(choices));
                self.moments = None;
            } else if progress >= end {
                kernel.adopt(moments);
                kernel.mix(record, Phase::Learning);
                (self.window, self.moments) = (self.window + 1, None);
            }
        }
        if progress >= 1.0 {
            kernel.mix(record, Phase::Final);
        }
        Ok(attempt.accepted)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Learning,
    Final,
}

impl Kernel<'_> {
    /// Shapes the joint moves and step sizes to a population that is spread as the target is.
    pub(crate) fn fit<'e>(&mut self, population: impl Iterator<Item = &'e Record> + Clone) {
        let Some(first) = population.clone().next() else { return };
        let mut transient = FxHashSet::default();
        let moments = loop {
            let stable = |key| !transient.contains(&key);
            let mut moments = Moments::new(Layout::of(&first.choices, stable));
            let mut all = population.clone().map(|record| &record.choices);
            let Some(lacking) = all.find(|choices| !moments.add(choices)) else { break moments };
            let known = transient.len();
            transient.extend(moments.layout.missing(lacking));
            if transient.len() == known {
                return;
            }
        };
        if self.adopt(&moments) {
            let steps = &mut Arc::make_mut(&mut self.tuning).steps;
            for member in moments.layout.members() {
                steps.insert(
                    member.key,
                    StepSize { size: moments.variance(member.offset).sqrt(), updates: 0 },
                );
            }
            self.mix(first, Phase::Learning);
        } else if first.choices.iter().any(|choice| choice.has_proposal) {
            self.suit(first);
        }
    }

    /// Sets the share of full redraws so that they cost about as much as the other moves.
    pub(crate) fn suit(&mut self, record: &Record) {
        let most =
            if record.choices.iter().any(|choice| choice.has_proposal) { 0.01 } else { 0.15 };
        let usual = f64::min(most, (record.len() as f64).recip());
        Arc::make_mut(&mut self.tuning).redraw_share = self.set_redraw.unwrap_or(usual);
    }

    fn adopt(&mut self, moments: &Moments) -> bool {
        let Some(joint) = moments.fit() else { return false };
        let tuning = Arc::make_mut(&mut self.tuning);
        tuning.joint = Some(Arc::new(joint));
        tuning.joint_step = StepSize::default();
        // The chain may have moved on, so step sizes must be free to follow.
        tuning.steps.values_mut().for_each(|step| step.updates = step.updates.min(20));
        true
    }

    /// Shares the proposals out by how much of the model each kind covers and how it has fared, and
    /// starts the statistics afresh.
    fn mix(&mut self, record: &Record, phase: Phase) {
        let Moves { jump, redraw, .. } = std::mem::take(&mut self.moves);
        self.suit(record);
        let count = if self.spares_folds { record.choices.len() } else { record.len() };
        let tuning = Arc::make_mut(&mut self.tuning);
        let Some(joint) = &tuning.joint else { return };

        let covered = joint.layout.members().len() as f64 / count.max(1) as f64;
        let is_final = phase == Phase::Final;
        // Single moves keep a larger share while the covariance may still be missing a direction.
        let most = if is_final && joint.dimension() <= 30 { 0.9 } else { 0.6 };
        tuning.joint_share = most * (4.0 * covered / (1.0 + 3.0 * covered)).min(1.0);
        tuning.jump_share = match jump.rate() {
            Some(rate) if is_final => (3.0 * rate).clamp(0.05, 0.8),
            _ => 0.3,
        };
        // With only continuous choices left to move, redraws that never land are not needed often.
        let never_lands = redraw.rate().is_some_and(|rate| rate < 0.005);
        if is_final && covered >= 1.0 && never_lands && self.set_redraw.is_none() {
            tuning.redraw_share /= 10.0;
        }
    }

    /// Robbins-Monro: moves the step size toward the acceptance rate that is best in its dimension.
    fn learn_step_size(&mut self, attempt: &Attempt) {
        let Some(walk) = attempt.walk else { return };
        let tuning = Arc::make_mut(&mut self.tuning);
        let (step, dimension) = match walk {
            Walk::Single(key, dimension) => (tuning.steps.entry(key).or_default(), dimension),
            Walk::Joint(dimension) => (&mut tuning.joint_step, dimension),
        };
        let best_rate = 0.234 + 0.206 / dimension as f64;
        let rate = if attempt.log_ratio.is_nan() { 0.0 } else { attempt.log_ratio.min(0.0).exp() };
        let gain = 2.0 / (1.0 + f64::from(step.updates) / 2.0).sqrt();
        step.size = (step.size * (gain * (rate - best_rate)).exp()).clamp(1e-200, 1e200);
        step.updates = step.updates.saturating_add(1);
    }
}
