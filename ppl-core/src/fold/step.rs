//! The one place where a fold's step is called.
//!
//! With a single caller the compiler inlines a step of any size into the loop over particles, which
//! makes SMC a fifth faster. So a lone execution goes through that loop too.

use crate::runner::Outcome;
use crate::saved::Kind;
use crate::{Context, Failure, Fault, Halt, Location};

/// The part of a call that threads share.
pub(super) struct Steps<I, F> {
    pub location: Location,
    pub items: I,
    pub step: F,
}

impl<I: Iterator<Item: Clone>, F> Steps<I, F> {
    /// The plain loop. Only the steps of an outermost fold are stages.
    pub fn run_all<K: Kind<S>, S: 'static, O>(
        self,
        cx: &mut Context,
        mut state: S,
        is_outermost: bool,
    ) -> Result<(S, Vec<O>), Halt>
    where
        F: Fn(&mut Context, S, I::Item) -> Result<(S, O), Halt>,
    {
        let mut outputs = Vec::new();
        for item in self.items {
            let output;
            let step = |cx: &mut Context| run_one(cx, &self.step, state, &item);
            (state, output) = if is_outermost { cx.limit_step(step) } else { step(cx) }?;
            outputs.push(output);
            cx.count_effect(self.location)?;
            cx.pass_stages(is_outermost.into())?;
            if K::has_ended(&state) {
                break;
            }
        }
        Ok((state, outputs))
    }
}

/// States that take the same step.
pub(super) struct Batch<'a, S, O> {
    /// `None` for one that has been rejected.
    pub states: &'a mut [Option<S>],
    /// Empty if the outputs are not wanted.
    pub outputs: &'a mut [Option<O>],
    pub log_weights: &'a mut [f64],
    /// The first one's index in its cohort, or `None` for the state of `cx`'s own execution.
    pub first_member: Option<usize>,
}

/// Runs a step of `cx`'s own execution.
#[inline(always)]
pub(super) fn run_one<S, O, Item: Clone>(
    cx: &mut Context,
    step: &impl Fn(&mut Context, S, Item) -> Result<(S, O), Halt>,
    state: S,
    item: &Item,
) -> Result<(S, O), Halt> {
    let (mut states, mut outputs) = ([Some(state)], [None]);
    let log_weights = &mut [0.0];
    Batch { states: &mut states, outputs: &mut outputs, log_weights, first_member: None }
        .run(cx, step, item)?;
    let ([state], [output]) = (states, outputs);
    state.zip(output).ok_or(Halt::RECORDED)
}

impl<S, O> Batch<'_, S, O> {
    /// A member that is rejected loses its state and its weight. Any other halt ends `cx`.
    #[inline(never)]
    pub fn run<Item: Clone>(
        self,
        cx: &mut Context,
        step: &impl Fn(&mut Context, S, Item) -> Result<(S, O), Halt>,
        item: &Item,
    ) -> Result<(), Halt> {
        let first_counted = cx.progress.counted_stages.start;
        let draws_freely = cx.handler.is_none();
        for (index, (slot, log_weight)) in self.states.iter_mut().zip(self.log_weights).enumerate()
        {
            let Some(state) = slot.take() else { continue };
            if let Some(first) = self.first_member {
                if !draws_freely && let Some(handler) = &mut cx.handler {
                    handler.begin_member(first + index);
                }
                cx.progress.restart(draws_freely);
            }
            let result = step(cx, state, item.clone());
            cx.check_length();
            match result {
                Ok((state, output)) if cx.is_running() => {
                    *slot = Some(state);
                    *log_weight += cx.progress.log_weight;
                    if let Some(place) = self.outputs.get_mut(index) {
                        *place = Some(output);
                    }
                }
                stopped if self.first_member.is_none() => {
                    return Err(stopped.err().map_or(Halt::RECORDED, |halt| cx.keep_failure(halt)));
                }
                stopped => {
                    reject_member(cx, stopped.map(drop))?;
                    cx.progress.counted_stages.start = first_counted;
                    *log_weight = f64::NEG_INFINITY;
                }
            }
        }
        Ok(())
    }
}

/// Ends a member's halted step and readies `cx` for the next, unless the model is at fault.
#[cold]
#[inline(never)]
fn reject_member(cx: &mut Context, result: Result<(), Halt>) -> Result<(), Halt> {
    cx.conclude(result).map(|_: Outcome<()>| ()).map_err(|failure| cx.fail_with(failure))
}

/// For saved states that do not fit the call: the model has not come the same way twice.
#[cold]
pub(super) fn unrepeatable(cx: &mut Context) -> Halt {
    let location = cx.progress.fold.map(|(location, _)| location);
    cx.fail_with(Failure::new(Fault::NotRepeatable, location))
}
