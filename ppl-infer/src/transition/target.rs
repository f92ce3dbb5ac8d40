//! The distribution that transitions move on, and the one update of an execution.

use std::sync::Arc;

use ppl_core::handler::Runner;
use ppl_core::{Name, Random, Support, Value};

use super::selection::Selection;
use crate::contract::program::Program;
use crate::error::{Error, require_time};
use crate::execution::draft::Draft;
use crate::execution::edit::{Edit, Keep, Load};
use crate::execution::record::{Choice, Execution, Place};
use crate::execution::structure::{Structures, Tilt};

/// A model's prior × likelihood^`power`, with the choices that may move and the last proposal.
pub struct Target<'a> {
    /// The power β of the likelihood: 1 for the posterior, 0 for the prior.
    pub power: f64,
    /// A further weight by structure, whose ratio every update includes.
    pub tilt: Option<Arc<Tilt>>,
    model: &'a dyn Program,
    /// A choice may move if it is in all of these.
    selections: Vec<Selection>,
    draft: Draft,
    has_proposal: bool,
}

/// A copy has no proposal.
impl Clone for Target<'_> {
    fn clone(&self) -> Self {
        let (tilt, selections) = (self.tilt.clone(), self.selections.clone());
        Self { power: self.power, tilt, selections, ..Self::new(self.model) }
    }
}

impl<'a> Target<'a> {
    /// The posterior of `model`.
    pub fn new(model: &'a dyn Program) -> Self {
        let (selections, draft, has_proposal) = Default::default();
        Self { power: 1.0, tilt: None, model, selections, draft, has_proposal }
    }

    /// The model.
    pub fn model(&self) -> &'a dyn Program {
        self.model
    }

    /// Proposes the execution x′ that `edit` makes of x, and gives the log of
    ///
    /// (L′/L)^β · ∏ p(x′ₖ)/p(xₖ) · ∏ rₖ.
    ///
    /// L is the likelihood. The first product is over the choices that are carried over or set, with
    /// p(xₖ) = 1 for one that is set and had no value before. The second is over the ratios that the
    /// edit gives, and the Jacobians of bounds that moved. A choice that is drawn is proposed with
    /// exactly its prior probability, and so is one that vanishes in the reverse move, so neither
    /// appears. It is -∞ if x′ is impossible.
    ///
    /// With the ratio of any decision made before the edit, that is the Metropolis-Hastings ratio.
    /// `at` does not change until [`commit`](Self::commit) or [`accept`](Self::accept).
    ///
    /// # Errors
    /// Reports a fault of the model, or that the inference was interrupted.
    #[inline]
    pub fn update(
        &mut self,
        at: &Execution,
        edit: &mut dyn Edit,
        runner: &mut Runner,
    ) -> Result<f64, Error> {
        self.has_proposal = false;
        require_time(runner)?;
        // SMC ends once all have finished, so a paused execution must stay among the paused.
        let rewrite = self.draft.write(self.model, at, edit, runner)?;
        let Some(rewrite) = rewrite.filter(|own| own.is_finished == at.value().is_some()) else {
            return Ok(f64::NEG_INFINITY);
        };
        self.has_proposal = true;
        let tilted = self.tilt.as_ref().map_or(0.0, |tilt| {
            let class = self.proposed_class(at, &tilt.structures);
            tilt.log_weights[class] - tilt.log_weights[tilt.structures.class(at)]
        });
        Ok(self.power * rewrite.log_weight_gain + rewrite.log_ratio + tilted)
    }

    pub(crate) fn proposed_class(&self, at: &Execution, structures: &Structures) -> usize {
        let (outside, inside) = self.draft.lengths(at);
        structures.class_of(self.draft.choices(at).take(outside), outside + inside)
    }

    /// Makes `at` the execution that the last update proposed from it. False if there is none.
    #[inline]
    pub fn commit(&mut self, at: &mut Execution) -> bool {
        let has_proposal = std::mem::take(&mut self.has_proposal);
        if has_proposal {
            self.draft.commit(at);
        }
        has_proposal
    }

    /// Commits with probability min(1, exp(`log_ratio`)), and says whether it did.
    #[inline]
    pub fn accept(&mut self, at: &mut Execution, log_ratio: f64, random: &mut Random) -> bool {
        self.has_proposal && random.accept(log_ratio) && self.commit(at)
    }

    /// The choices of the execution that the last update proposed from `at`: those outside any fold,
    /// and then the others.
    pub fn proposed<'e>(
        &'e self,
        at: &'e Execution,
    ) -> Option<impl Iterator<Item = (bool, &'e Choice)> + Clone> {
        let outside = self.has_proposal.then(|| self.draft.lengths(at).0)?;
        Some(self.draft.choices(at).enumerate().map(move |(index, own)| (index >= outside, own)))
    }

    /// Whether the last update proposed an execution with the same choices as `at`, in the same order
    /// and with the same names and supports.
    pub fn keeps_shape(&self, at: &Execution) -> bool {
        let shape = |(in_fold, own): (bool, &Choice)| {
            (in_fold, own.address, own.step, own.name, own.support, own.value.kind())
        };
        let inside =
            at.choices().filter(|(place, _)| place.fold.is_some()).map(|(_, own)| (true, own));
        let old = at.parameters().iter().map(|own| (false, own)).chain(inside);
        self.proposed(at).is_some_and(|new| new.map(shape).eq(old.map(shape)))
    }

    /// Whether a choice with this name and support may move.
    #[inline]
    pub fn selects(&self, name: Option<Name>, support: Support, is_in_fold: bool) -> bool {
        self.selections.iter().all(|selection| selection.has(name, support, is_in_fold))
    }

    /// The selections that a choice must be in to move.
    pub fn selections(&self) -> &[Selection] {
        &self.selections
    }

    /// Calls `work` with only the choices of `selection` free to move.
    pub fn within<R>(&mut self, selection: &Selection, work: impl FnOnce(&mut Self) -> R) -> R {
        self.selections.push(selection.clone());
        let result = work(self);
        self.selections.pop();
        result
    }

    /// The choices of `at` that may move, in order.
    pub fn selected<'e>(&self, at: &'e Execution) -> impl Iterator<Item = (Place, &'e Choice)> {
        at.choices()
            .filter(|(place, own)| self.selects(own.name, own.support, place.fold.is_some()))
    }

    /// How many they are.
    #[inline]
    pub fn count(&self, at: &Execution) -> usize {
        let quick = self.count_quickly(at.parameters().len(), at.count());
        quick.unwrap_or_else(|| self.selected(at).count())
    }

    #[inline]
    fn count_quickly(&self, outside: usize, all: usize) -> Option<usize> {
        match &self.selections[..] {
            [] => Some(all),
            some => some.iter().all(|selection| selection.0.is_none()).then_some(outside),
        }
    }

    /// One of them, each as likely as any other.
    #[inline]
    pub fn pick<'e>(&self, at: &'e Execution, random: &mut Random) -> Option<(Place, &'e Choice)> {
        match self.count_quickly(at.parameters().len(), at.count()) {
            Some(count) => (count > 0).then(|| at.nth(random.below(count))),
            None => self.selected(at).nth(random.below(self.count(at))),
        }
    }

    /// The part of the ratio that comes from [`pick`](Self::pick), after an update: it is 0 unless
    /// the number of choices has changed.
    #[inline]
    pub fn log_pick_ratio(&self, at: &Execution) -> f64 {
        let Some(proposed) = self.proposed(at) else { return 0.0 };
        let (outside, inside) = self.draft.lengths(at);
        let after = self.count_quickly(outside, outside + inside).unwrap_or_else(|| {
            proposed.filter(|&(in_fold, own)| self.selects(own.name, own.support, in_fold)).count()
        });
        let before = self.count(at);
        if after == before { 0.0 } else { (before as f64 / after as f64).ln() }
    }

    /// A new execution with every choice drawn from its distribution. `None` if it is rejected.
    ///
    /// # Errors
    /// Reports a fault of the model.
    pub fn draw(&mut self, runner: &mut Runner) -> Result<Option<Execution>, Error> {
        self.make(&mut Keep, runner)
    }

    /// A new execution with these values for its choices, in order. `None` if it is rejected.
    ///
    /// # Errors
    /// Reports a fault of the model, or values that do not fit it.
    pub fn replay(
        &mut self,
        values: &[Value],
        runner: &mut Runner,
    ) -> Result<Option<Execution>, Error> {
        self.make(&mut Load(values.iter()), runner)
    }

    /// A new execution whose choices `edit` decides. `None` if it is rejected.
    ///
    /// # Errors
    /// Reports a fault of the model.
    pub fn make(
        &mut self,
        edit: &mut dyn Edit,
        runner: &mut Runner,
    ) -> Result<Option<Execution>, Error> {
        let mut execution = Execution::default();
        Ok(self.run_to(u64::MAX, &mut execution, edit, runner)?.map(|_| execution))
    }

    /// Runs `at` on to `horizon` stages. Gives its gain in log weight, or `None` if it is rejected.
    ///
    /// # Errors
    /// Reports a fault of the model.
    pub fn extend(
        &mut self,
        at: &mut Execution,
        horizon: u64,
        runner: &mut Runner,
    ) -> Result<Option<f64>, Error> {
        self.run_to(horizon, at, &mut Keep, runner)
    }

    fn run_to(
        &mut self,
        horizon: u64,
        at: &mut Execution,
        edit: &mut dyn Edit,
        runner: &mut Runner,
    ) -> Result<Option<f64>, Error> {
        (at.horizon, self.has_proposal) = (horizon, false);
        let Some(rewrite) = self.draft.write(self.model, at, edit, runner)? else {
            return Ok(None);
        };
        self.draft.commit(at);
        Ok(Some(rewrite.log_weight_gain))
    }
}
