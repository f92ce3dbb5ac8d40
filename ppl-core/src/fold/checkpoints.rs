//! One execution's states along a fold, so that a change re-runs only the steps that it affects.

use std::any::Any;
use std::ops::Range;

use super::step::run_one;
use super::{Loop, Output, State, unrepeatable};
use crate::{Context, Halt};

/// The state, output and log weight after each of a range of steps.
#[derive(Default)]
pub struct Checkpoints {
    saved: Option<Box<dyn Saved>>,
    first_step: usize,
    log_weights: Vec<f64>,
    /// Whether the items are known to end after the last step.
    complete: bool,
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

    fn typed<S: State, O: Output>(&self) -> Option<&Vec<(S, O)>> {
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

/// An empty list in `slot`, in the old one's memory if the types agree.
fn emptied<S: State, O: Output>(slot: &mut Option<Box<dyn Saved>>) -> &mut Vec<(S, O)> {
    slot.take_if(|saved| !(&**saved as &dyn Any).is::<Vec<(S, O)>>());
    let saved: &mut dyn Any = &mut **slot.get_or_insert_with(|| Box::new(Vec::<(S, O)>::new()));
    let list: &mut Vec<(S, O)> = saved.downcast_mut().expect("the type was checked above");
    list.clear();
    list
}

pub(super) fn rerun<S, O, I, F, const SCAN: bool>(
    call: &Loop<S, O, I, F, SCAN>,
    cx: &mut Context,
    earlier: Option<Rerun>,
    new: &mut Checkpoints,
) -> Result<(S, Vec<O>), Halt>
where
    S: State,
    O: Output,
    I: Iterator<Item: Clone> + Clone,
    F: Fn(&mut Context, S, I::Item) -> Result<(S, O), Halt>,
{
    let (old, first, old_is_complete) = match earlier {
        Some(Rerun { checkpoints, from_step }) => {
            let old = checkpoints.typed::<S, O>().ok_or_else(|| unrepeatable(cx))?;
            (&old[..], from_step.min(old.len()), checkpoints.complete)
        }
        None => (&[][..], 0, false),
    };
    let saved = emptied::<S, O>(&mut new.saved);
    new.log_weights.clear();
    new.first_step = first;
    new.complete = false;

    cx.skip_steps(first)?;
    let mut state = old[..first].last().map_or(&call.init, |(state, _)| state).clone();
    if !(old_is_complete && first == old.len()) {
        let weight_outside = cx.progress.log_weight;
        for (step, item) in (first..).zip(call.steps.items.clone().skip(first)) {
            cx.progress.log_weight = 0.0;
            let stepped = cx.limit_step(|cx| run_one(cx, &call.steps.step, state, &item));
            let log_weight = std::mem::replace(&mut cx.progress.log_weight, weight_outside);
            let output;
            (state, output) = stepped?;
            cx.count_effect(call.steps.location)?;
            saved.push((state.clone(), output));
            new.log_weights.push(log_weight);
            cx.pass_stages(1)?;

            if old.get(step).is_some_and(|(old_state, _)| *old_state == state) {
                // The remaining steps would go exactly as they did before.
                cx.skip_steps(old.len() - step - 1)?;
                state = old[old.len() - 1].0.clone();
                break;
            }
        }
    }
    new.complete = true;

    if !SCAN {
        return Ok((state, Vec::new()));
    }
    let after = old.get(first + saved.len()..).unwrap_or_default();
    let all = old[..first].iter().chain(saved.iter()).chain(after);
    Ok((state, all.map(|(_, output)| output.clone()).collect()))
}
