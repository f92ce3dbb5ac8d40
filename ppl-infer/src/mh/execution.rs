//! One execution, recorded so that it can be changed a little at a time.

use ppl_core::handler::{Checkpoints, Runner};
use ppl_core::{Failure, Model, Name, Support, Value};

use super::matcher::Address;
use super::revise::Edit;
use super::rewrite::Draft;

/// An execution of a model that a [`Kernel`](super::Kernel) can move. Its probability is positive.
#[derive(Clone)]
pub struct Execution<T> {
    pub(super) record: Record,
    /// `None` while it is paused.
    pub(super) value: Option<T>,
    /// How many stages it is run for.
    pub(super) horizon: u64,
}

/// The choices and weights of an execution.
#[derive(Clone, Default)]
pub(super) struct Record {
    /// The choices outside any fold.
    pub choices: Vec<Choice>,
    /// The log weight from outside any fold.
    pub log_weight: f64,
    pub folds: Vec<FoldRecord>,
    pub choices_in_folds: usize,
}

#[derive(Clone)]
pub(super) struct FoldRecord {
    pub address: Address,
    /// How many of the record's own choices come before it.
    pub choices_before: usize,
    /// The choices of all steps, in order.
    pub choices: Vec<Choice>,
    pub checkpoints: Checkpoints,
}

#[derive(Clone)]
pub(super) struct Choice {
    /// Within its step, if it is in a fold.
    pub address: Address,
    pub step: u32,
    pub has_proposal: bool,
    pub name: Option<Name>,
    pub value: Value,
    pub log_prob: f64,
    pub support: Support,
}

/// Where a choice is in a [`Record`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Place {
    pub fold: Option<usize>,
    pub index: usize,
}

impl Record {
    #[inline]
    pub fn len(&self) -> usize {
        self.choices.len() + self.choices_in_folds
    }

    /// The choice at `index`, counting those outside any fold first.
    #[inline]
    pub fn nth(&self, mut index: usize) -> (Place, &Choice) {
        let (mut fold, mut choices) = (None, &self.choices);
        while index >= choices.len() {
            index -= choices.len();
            choices = &self.folds[*fold.insert(fold.map_or(0, |fold| fold + 1))].choices;
        }
        (Place { fold, index }, &choices[index])
    }

    /// All choices, in the order in which they were made.
    pub fn in_order(&self) -> impl Iterator<Item = &Choice> {
        let mut taken = 0;
        let up_to_each_fold = self.folds.iter().flat_map(move |fold| {
            let before = std::mem::replace(&mut taken, fold.choices_before)..fold.choices_before;
            self.choices[before].iter().chain(&fold.choices)
        });
        let last = self.folds.last().map_or(0, |fold| fold.choices_before);
        up_to_each_fold.chain(&self.choices[last..])
    }
}

impl FoldRecord {
    pub fn log_weight(&self) -> f64 {
        self.checkpoints.log_weights().iter().sum()
    }
}

impl<T> Execution<T> {
    /// An execution that has not begun.
    pub(crate) fn unstarted() -> Self {
        Self { record: Record::default(), value: None, horizon: 0 }
    }

    /// Runs `model` with every choice drawn from its distribution. `None` if it is rejected.
    ///
    /// # Errors
    /// Reports a fault of the model.
    pub fn draw(model: &Model<T>, runner: &mut Runner) -> Result<Option<Self>, Failure> {
        Self::make(model, &Edit::Keep, runner)
    }

    /// Runs `model` with these values for its choices, in order. `None` if it is rejected.
    ///
    /// # Errors
    /// Reports a fault of the model, or values that do not fit it.
    pub fn replay(
        model: &Model<T>,
        values: &[Value],
        runner: &mut Runner,
    ) -> Result<Option<Self>, Failure> {
        Self::make(model, &Edit::Load(values), runner)
    }

    pub(super) fn make(
        model: &Model<T>,
        edit: &Edit,
        runner: &mut Runner,
    ) -> Result<Option<Self>, Failure> {
        let mut execution = Self::unstarted();
        let gain = execution.run_to(u64::MAX, model, edit, &mut Draft::default(), runner)?;
        Ok(gain.map(|_| execution))
    }

    /// Moves the horizon out, and gives the gain in log weight, or `None` if that is rejected.
    pub(super) fn run_to(
        &mut self,
        horizon: u64,
        model: &Model<T>,
        edit: &Edit,
        draft: &mut Draft,
        runner: &mut Runner,
    ) -> Result<Option<f64>, Failure> {
        self.horizon = horizon;
        let Some(rewrite) = draft.write(model, self, edit, runner)? else { return Ok(None) };
        self.value = rewrite.value;
        draft.commit(&mut self.record);
        Ok(Some(rewrite.log_weight_gain))
    }

    /// What the model returned. `None` only inside SMC, while the execution is paused.
    #[inline]
    pub fn value(&self) -> Option<&T> {
        self.value.as_ref()
    }

    /// False for one that finished within a horizon. Whether SMC goes on after that depends on the
    /// other particles, so moving it would bias the result.
    pub(crate) fn is_movable(&self) -> bool {
        self.value.is_none() || self.horizon == u64::MAX
    }

    /// The sum of its log weights: the log-likelihood.
    pub fn log_weight(&self) -> f64 {
        self.record.log_weight + self.record.folds.iter().map(FoldRecord::log_weight).sum::<f64>()
    }

    /// The values of its choices, in order.
    pub fn values(&self) -> Vec<Value> {
        self.record.in_order().map(|choice| choice.value.clone()).collect()
    }

    /// The named choices with their values, in order.
    pub(super) fn named(&self) -> impl Iterator<Item = (Name, &Value)> {
        self.record.in_order().filter_map(|choice| Some((choice.name?, &choice.value)))
    }
}
