//! One execution, recorded so that it can be changed a little at a time.

use ppl_core::handler::{Checkpoints, Runner};
use ppl_core::{Context, Failure, Halt, Model, Name, Support, Value};

use super::matcher::Address;
use super::revise::Edit;
use super::rewrite::Draft;
use crate::program::Run;
use crate::survey::Size;

/// An execution of a model that a [`Kernel`](super::Kernel) can move. Its probability is positive.
#[derive(Clone)]
pub struct Execution<T> {
    pub(crate) record: Record,
    /// `None` while it is paused.
    pub(crate) value: Option<T>,
}

/// The choices and weights of an execution. The default has not begun.
#[derive(Clone, Default)]
pub(crate) struct Record {
    /// How many stages it is run for.
    pub(super) horizon: u64,
    pub(super) is_finished: bool,
    /// The choices outside any fold.
    pub(super) choices: Vec<Choice>,
    /// The log weight from outside any fold.
    pub(super) log_weight: f64,
    pub(super) folds: Vec<FoldRecord>,
    pub(super) choices_in_folds: usize,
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
    pub(super) fn len(&self) -> usize {
        self.choices.len() + self.choices_in_folds
    }

    /// The choice at `index`, counting those outside any fold first.
    #[inline]
    pub(super) fn nth(&self, mut index: usize) -> (Place, &Choice) {
        let (mut fold, mut choices) = (None, &self.choices);
        while index >= choices.len() {
            index -= choices.len();
            choices = &self.folds[*fold.insert(fold.map_or(0, |fold| fold + 1))].choices;
        }
        (Place { fold, index }, &choices[index])
    }

    /// All choices, in the order in which they were made.
    fn in_order(&self) -> impl Iterator<Item = &Choice> {
        let mut taken = 0;
        let up_to_each_fold = self.folds.iter().flat_map(move |fold| {
            let before = std::mem::replace(&mut taken, fold.choices_before)..fold.choices_before;
            self.choices[before].iter().chain(&fold.choices)
        });
        let last = self.folds.last().map_or(0, |fold| fold.choices_before);
        up_to_each_fold.chain(&self.choices[last..])
    }

    pub fn values(&self) -> Vec<Value> {
        self.in_order().map(|choice| choice.value.clone()).collect()
    }

    /// The named choices with their values, in order.
    pub(super) fn named(&self) -> impl Iterator<Item = (Name, &Value)> {
        self.in_order().filter_map(|choice| Some((choice.name?, &choice.value)))
    }

    fn total_log_weight(&self) -> f64 {
        self.log_weight + self.folds.iter().map(FoldRecord::log_weight).sum::<f64>()
    }

    /// False for one that finished within a horizon. Whether SMC goes on after that depends on the
    /// other particles, so moving it would bias the result.
    pub fn is_movable(&self) -> bool {
        !self.is_finished || self.horizon == u64::MAX
    }

    /// About the memory that the record of an execution of `size` takes.
    pub fn bytes_for(size: Size) -> usize {
        size_of::<Self>() + size.choices * size_of::<Choice>()
    }

    /// Moves the horizon out, and gives the gain in log weight, or `None` if that is rejected.
    pub(super) fn run_to(
        &mut self,
        horizon: u64,
        model: &mut Run,
        edit: &Edit,
        draft: &mut Draft,
        runner: &mut Runner,
    ) -> Result<Option<f64>, Failure> {
        self.horizon = horizon;
        let Some(rewrite) = draft.write(model, self, edit, runner)? else { return Ok(None) };
        self.is_finished = rewrite.is_finished;
        draft.commit(self);
        Ok(Some(rewrite.log_weight_gain))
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
        Self { record: Record::default(), value: None }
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
        let (mut record, mut value) = (Record::default(), None);
        let draft = &mut Draft::default();
        let gain = record.run_to(u64::MAX, &mut keeping(model, &mut value), edit, draft, runner)?;
        Ok(gain.map(|_| Self { record, value }))
    }

    /// Takes what the run that was just committed returned. A model that drops a pause returns too.
    pub(super) fn adopt(&mut self, returned: Option<T>) {
        self.value = returned.filter(|_| self.record.is_finished);
    }

    /// What the model returned. `None` only inside SMC, while the execution is paused.
    #[inline]
    pub fn value(&self) -> Option<&T> {
        self.value.as_ref()
    }

    /// The sum of its log weights: the log-likelihood.
    pub fn log_weight(&self) -> f64 {
        self.record.total_log_weight()
    }

    /// The values of its choices, in order.
    pub fn values(&self) -> Vec<Value> {
        self.record.values()
    }
}

/// `model`, with its result left in `slot`.
pub(super) fn keeping<T>(
    model: &Model<T>,
    slot: &mut Option<T>,
) -> impl FnMut(&mut Context) -> Result<(), Halt> {
    move |cx| model(cx).map(|value| *slot = Some(value))
}
