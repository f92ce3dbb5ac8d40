//! `fold` and `scan`: loops whose state an algorithm may keep.

mod checkpoints;
mod cohort;
mod lineage;
mod step;

use std::panic::Location as Caller;

pub use checkpoints::{Checkpoints, Rerun};
pub use cohort::{Advance, Cohort};

use crate::{Context, Halt, Location};

/// The state of a `fold`. Every type with these bounds is one. Equal states must behave alike.
pub trait State: Clone + PartialEq + Send + Sync + 'static {}

impl<S: Clone + PartialEq + Send + Sync + 'static> State for S {}

/// The items of a `fold`, such as a slice or a range. Every type with these bounds is one.
pub trait Items: IntoIterator<Item: Clone, IntoIter: Clone + Sync> {}

impl<I: IntoIterator<Item: Clone, IntoIter: Clone + Sync>> Items for I {}

/// The output of a step.
trait Output: Clone + Send + Sync + 'static {}

impl<O: Clone + Send + Sync + 'static> Output for O {}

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

/// A call of `fold` or `scan` with its types erased, as a handler sees it.
///
/// [`rerun`](Self::rerun) and [`finish_as`](Self::finish_as) give the call its result.
#[expect(clippy::missing_errors_doc, reason = "each passes on the halts of the steps")]
pub trait Fold {
    /// Where the model makes the call.
    fn location(&self) -> Location;

    /// Whether it is a `scan`, whose result depends on more than its last state.
    fn has_outputs(&self) -> bool;

    /// Runs steps, and saves each one's state, output and weight in `new`. The weights are not
    /// added to the execution's.
    ///
    /// With `earlier`, it skips to the step given there, and stops once its state equals the
    /// earlier one. The caller must know that everything before the call is unchanged.
    fn rerun(
        &mut self,
        cx: &mut Context,
        earlier: Option<Rerun>,
        new: &mut Checkpoints,
    ) -> Result<(), Halt>;

    /// `size` particles at the initial state.
    fn cohort(&self, size: usize) -> Cohort;

    /// Runs the next step for each living member of `cohort`. False when there is no such step.
    fn advance(&self, cx: &mut Context, cohort: &mut Cohort, how: Advance) -> Result<bool, Halt>;

    /// Takes the result from a member of a cohort that has run every step.
    fn finish_as(&mut self, cx: &mut Context, cohort: &Cohort, member: usize) -> Result<(), Halt>;
}

/// The part of a call that threads share.
struct Steps<I, F> {
    location: Location,
    items: I,
    step: F,
}

impl<I: Iterator<Item: Clone>, F> Steps<I, F> {
    /// The plain loop. Only the steps of an outermost fold are stages.
    fn run_all<S, O>(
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
            let step = |cx: &mut Context| step::run_one(cx, &self.step, state, &item);
            (state, output) = if is_outermost { cx.limit_step(step) } else { step(cx) }?;
            outputs.push(output);
            cx.count_effect(self.location)?;
            cx.pass_stages(is_outermost.into())?;
        }
        Ok((state, outputs))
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
        self.result = Some(checkpoints::rerun(self, cx, earlier, new)?);
        Ok(())
    }

    fn cohort(&self, size: usize) -> Cohort {
        Cohort::new::<S, O, SCAN>(&self.init, size)
    }

    fn advance(&self, cx: &mut Context, cohort: &mut Cohort, how: Advance) -> Result<bool, Halt> {
        cohort.advance(&self.steps, cx, how)
    }

    fn finish_as(&mut self, cx: &mut Context, cohort: &Cohort, member: usize) -> Result<(), Halt> {
        self.result = Some(cohort.result(member).ok_or_else(|| unrepeatable(cx))?);
        cx.pass_stages(cohort.steps_done() as u64)
    }
}

/// For saved states that do not fit the call: the model has not come the same way twice.
#[cold]
fn unrepeatable(cx: &mut Context) -> Halt {
    let location = cx.progress.fold.map(|(location, _)| location);
    cx.fail_with(crate::Failure::new(crate::Fault::NotRepeatable, location))
}
