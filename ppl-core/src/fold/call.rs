//! The effects `fold` and `scan`, and their calls as a handler sees them.

use std::panic::Location as Caller;

use super::advance::advance;
use super::rerun::rerun;
use super::step::{Steps, unrepeatable};
use crate::context::Fold;
use crate::saved::{Advance, Checkpoints, Cohort, Output, Rerun};
use crate::{Context, Halt, Location, State};

/// The items of a `fold`, such as a slice or a range. Every type with these bounds is one.
pub trait Items: IntoIterator<Item: Clone, IntoIter: Clone + Sync> {}

impl<I: IntoIterator<Item: Clone, IntoIter: Clone + Sync>> Items for I {}

#[expect(clippy::missing_errors_doc, reason = "every effect halts alike, as the type's doc says")]
impl Context<'_> {
    /// Runs `step` on each item, passing a state along, and returns the last state.
    ///
    /// It means the same as a `for` loop. But the engine may keep the state between steps, so SMC
    /// takes time linear in the steps, and Metropolis-Hastings runs only those that changed. For
    /// that it may skip or repeat a step, so nothing but the state can carry information onward.
    ///
    /// The code before the `fold` runs again for each step, and so does `nth` on the items:
    /// prepare data outside the model, in a slice.
    ///
    /// ```
    /// # use ppl_core::{Context, Halt, distributions::Normal};
    /// # fn track(cx: &mut Context, readings: &[f64]) -> Result<f64, Halt> {
    /// cx.fold(0.0, readings, |cx, position, &reading| {
    ///     let position = cx.sample(Normal::new(position, 1.0))?;
    ///     cx.observe(Normal::new(position, 0.5), reading)?;
    ///     Ok(position)
    /// })
    /// # }
    /// ```
    #[inline]
    #[track_caller]
    pub fn fold<S: State, I: Items>(
        &mut self,
        init: S,
        items: I,
        step: impl Fn(&mut Context, S, I::Item) -> Result<S, Halt> + Sync,
    ) -> Result<S, Halt> {
        let step = move |cx: &mut Context, state, item| Ok((step(cx, state, item)?, ()));
        let steps = Steps { location: Caller::caller(), items: items.into_iter(), step };
        Ok(self.run_loop::<_, _, _, _, false>(init, steps)?.0)
    }

    /// Like [`fold`](Self::fold), but each step also gives an output, and the result is the outputs
    /// in order. Use it for a path: a growing `Vec` in a `fold`'s state is copied at every step.
    ///
    /// ```
    /// # use ppl_core::{Context, Halt, distributions::Normal};
    /// # fn walk(cx: &mut Context) -> Result<Vec<f64>, Halt> {
    /// cx.scan(0.0, 0..100, |cx, position, _| {
    ///     let position = cx.sample(Normal::new(position, 1.0))?;
    ///     Ok((position, position))
    /// })
    /// # }
    /// ```
    #[inline]
    #[track_caller]
    pub fn scan<S: State, I: Items, O: Clone + Send + Sync + 'static>(
        &mut self,
        init: S,
        items: I,
        step: impl Fn(&mut Context, S, I::Item) -> Result<(S, O), Halt> + Sync,
    ) -> Result<Vec<O>, Halt> {
        let steps = Steps { location: Caller::caller(), items: items.into_iter(), step };
        Ok(self.run_loop::<_, _, _, _, true>(init, steps)?.1)
    }

    fn run_loop<S, O, I, F, const SCAN: bool>(
        &mut self,
        init: S,
        steps: Steps<I, F>,
    ) -> Result<(S, Vec<O>), Halt>
    where
        Loop<S, O, I, F, SCAN>: Fold,
        I: Iterator<Item: Clone>,
        F: Fn(&mut Context, S, I::Item) -> Result<(S, O), Halt>,
    {
        let location = steps.location;
        self.count_effect(location)?;
        if self.progress.fold.is_some() {
            return steps.run_all(self, init, false);
        }
        let mut call = Loop::<_, _, _, _, SCAN> { init, steps, result: None };
        self.progress.fold = Some((location, self.progress.stage));
        self.progress.stride = 0;
        if let Some(handler) = self.handler.take() {
            let handled = handler.fold(&mut call, self);
            self.handler = Some(handler);
            self.progress.forbid_draws();
            handled?;
        }
        let result = match call.result {
            Some(result) => result,
            None => call.steps.run_all(self, call.init, true)?,
        };
        self.progress.fold = None;
        self.progress.stride = 1;
        Ok(result)
    }
}

/// A call of `scan`, or of `fold` with `()` for its outputs.
struct Loop<S, O, I, F, const SCAN: bool> {
    init: S,
    steps: Steps<I, F>,
    result: Option<(S, Vec<O>)>,
}

impl<S, O, I, F, const SCAN: bool> Fold for Loop<S, O, I, F, SCAN>
where
    S: State,
    O: Output,
    I: Iterator<Item: Clone> + Clone + Sync,
    F: Fn(&mut Context, S, I::Item) -> Result<(S, O), Halt> + Sync,
{
    fn location(&self) -> Location {
        self.steps.location
    }

    fn has_outputs(&self) -> bool {
        SCAN
    }

    fn rerun(
        &mut self,
        cx: &mut Context,
        earlier: Option<Rerun>,
        new: &mut Checkpoints,
    ) -> Result<(), Halt> {
        self.result = Some(rerun::<_, _, _, _, SCAN>(&self.steps, &self.init, cx, earlier, new)?);
        Ok(())
    }

    fn cohort(&self, size: usize) -> Cohort {
        Cohort::new::<S, O, SCAN>(&self.init, size)
    }

    fn advance(&self, cx: &mut Context, cohort: &mut Cohort, how: Advance) -> Result<bool, Halt> {
        advance(&self.steps, cx, cohort, how)
    }

    fn finish_as(&mut self, cx: &mut Context, cohort: &Cohort, member: usize) -> Result<(), Halt> {
        self.result = Some(cohort.result(member).ok_or_else(|| unrepeatable(cx))?);
        cx.pass_stages(cohort.steps_done() as u64)
    }
}
