//! One execution's states along a fold, so that a change re-runs only the steps that it affects.

use std::any::Any;
use std::ops::Range;

use super::state::{Output, State};

/// The state, output and log weight after each of a range of steps.
#[derive(Default)]
pub struct Checkpoints {
    saved: Option<Box<dyn Saved>>,
    first_step: usize,
    log_weights: Vec<f64>,
    /// Whether the items are known to end after the last step.
    pub(crate) complete: bool,
}

/// An earlier run of a fold, and where a new one departs from it.
#[derive(Clone, Copy)]
pub struct Rerun<'a> {
    /// All the steps of the earlier run.
    pub checkpoints: &'a Checkpoints,
    /// The first step to run.
    pub from_step: usize,
}

impl Checkpoints {
    /// The steps that it covers.
    #[inline]
    pub fn steps(&self) -> Range<usize> {
        self.first_step..self.first_step + self.log_weights.len()
    }

    /// The log weight of each of those steps.
    #[inline]
    pub fn log_weights(&self) -> &[f64] {
        &self.log_weights
    }

    /// Takes the steps of `patch`, which came from a [`Rerun`] of these checkpoints.
    pub fn apply(&mut self, patch: &mut Self) {
        let steps = patch.steps();
        let replaced = steps.start..steps.end.min(self.log_weights.len());
        if let (Some(saved), Some(changed)) = (&mut self.saved, &mut patch.saved) {
            saved.splice(replaced.clone(), &mut **changed);
        }
        self.log_weights.splice(replaced, patch.log_weights.drain(..));
        self.complete |= patch.complete;
    }

    /// Starts afresh at `first_step`, in the old memory if the types agree. Gives the lists to fill.
    pub(crate) fn restart<S: State, O: Output>(
        &mut self,
        first_step: usize,
    ) -> (&mut Vec<(S, O)>, &mut Vec<f64>) {
        (self.first_step, self.complete) = (first_step, false);
        self.log_weights.clear();
        self.saved.take_if(|saved| !(&**saved as &dyn Any).is::<Vec<(S, O)>>());
        let saved: &mut dyn Any =
            &mut **self.saved.get_or_insert_with(|| Box::new(Vec::<(S, O)>::new()));
        let list: &mut Vec<(S, O)> = saved.downcast_mut().expect("the type was checked above");
        list.clear();
        (list, &mut self.log_weights)
    }

    pub(crate) fn typed<S: State, O: Output>(&self) -> Option<&Vec<(S, O)>> {
        (self.saved.as_deref()? as &dyn Any).downcast_ref()
    }
}

impl Clone for Checkpoints {
    fn clone(&self) -> Self {
        let saved = self.saved.as_ref().map(|saved| saved.duplicate());
        Self { saved, log_weights: self.log_weights.clone(), ..*self }
    }
}

trait Saved: Any + Send + Sync {
    fn duplicate(&self) -> Box<dyn Saved>;
    fn splice(&mut self, replaced: Range<usize>, other: &mut dyn Any);
}

impl<S: State, O: Output> Saved for Vec<(S, O)> {
    fn duplicate(&self) -> Box<dyn Saved> {
        Box::new(self.clone())
    }

    fn splice(&mut self, replaced: Range<usize>, other: &mut dyn Any) {
        if let Some(other) = other.downcast_mut::<Self>() {
            self.splice(replaced, other.drain(..));
        }
    }
}
