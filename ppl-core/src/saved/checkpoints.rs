//! One execution's states along a fold, so that a change re-runs only the steps that it affects.

use std::any::Any;
use std::ops::Range;

use super::state::{Output, State};

/// The state, output and log weight after each of a range of steps.
#[derive(Default)]
pub struct Checkpoints {
    saved: Option<Box<dyn Saved>>,
    first_step: usize,
    pub(crate) course: Course,
}

/// The part of [`Checkpoints`] that has no type of the model's.
#[derive(Clone, Default)]
pub(crate) struct Course {
    pub log_weights: Vec<f64>,
    /// Whether the loop is known to end.
    pub is_complete: bool,
    pub has_rejoined: bool,
}

/// States and outputs. They are kept apart, so that a path is copied as one block.
type Lists<S, O> = (Vec<S>, Vec<O>);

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
        self.first_step..self.first_step + self.course.log_weights.len()
    }

    /// The log weight of each of those steps.
    #[inline]
    pub fn log_weights(&self) -> &[f64] {
        &self.course.log_weights
    }

    /// Whether they came from a [`Rerun`] that stopped since the earlier run's later steps hold.
    #[inline]
    pub fn has_rejoined(&self) -> bool {
        self.course.has_rejoined
    }

    /// The steps that `patch`, which came from a [`Rerun`] of these checkpoints, stands in for. An
    /// `iterate` may have more or fewer than before.
    #[inline]
    pub fn replaced_by(&self, patch: &Self) -> Range<usize> {
        patch.first_step..if patch.has_rejoined() { patch } else { self }.steps().end
    }

    /// Takes the steps of such a `patch`.
    pub fn apply(&mut self, patch: &mut Self) {
        let replaced = self.replaced_by(patch);
        if let (Some(saved), Some(changed)) = (&mut self.saved, &mut patch.saved) {
            saved.splice(replaced.clone(), &mut **changed);
        }
        replace(&mut self.course.log_weights, replaced, &mut patch.course.log_weights);
        self.course.is_complete = patch.course.is_complete;
    }

    /// Starts afresh at `first_step`, in the old memory if the types agree. Gives the lists to fill.
    pub(crate) fn restart<S: State, O: Output>(
        &mut self,
        first_step: usize,
    ) -> (&mut Lists<S, O>, &mut Course) {
        let course = &mut self.course;
        (self.first_step, course.is_complete, course.has_rejoined) = (first_step, false, false);
        course.log_weights.clear();
        self.saved.take_if(|saved| !(&**saved as &dyn Any).is::<Lists<S, O>>());
        let saved: &mut dyn Any =
            &mut **self.saved.get_or_insert_with(|| Box::new(Lists::<S, O>::default()));
        let lists: &mut Lists<S, O> = saved.downcast_mut().expect("the type was checked above");
        lists.0.clear();
        lists.1.clear();
        (lists, course)
    }

    pub(crate) fn typed<S: State, O: Output>(&self) -> Option<&Lists<S, O>> {
        (self.saved.as_deref()? as &dyn Any).downcast_ref()
    }
}

impl Clone for Checkpoints {
    fn clone(&self) -> Self {
        let saved = self.saved.as_ref().map(|saved| saved.duplicate());
        Self { saved, course: self.course.clone(), ..*self }
    }
}

trait Saved: Any + Send + Sync {
    fn duplicate(&self) -> Box<dyn Saved>;
    fn splice(&mut self, replaced: Range<usize>, other: &mut dyn Any);
}

impl<S: State, O: Output> Saved for Lists<S, O> {
    fn duplicate(&self) -> Box<dyn Saved> {
        Box::new(self.clone())
    }

    fn splice(&mut self, replaced: Range<usize>, other: &mut dyn Any) {
        if let Some((states, outputs)) = other.downcast_mut::<Self>() {
            replace(&mut self.0, replaced.clone(), states);
            replace(&mut self.1, replaced, outputs);
        }
    }
}

/// `splice`, but quick in the usual case of as many steps as before.
fn replace<T>(list: &mut Vec<T>, replaced: Range<usize>, new: &mut Vec<T>) {
    if replaced.len() == new.len() {
        list[replaced].swap_with_slice(new);
    } else {
        list.splice(replaced, new.drain(..));
    }
}
