//! The effects `fold`, `scan` and `iterate`, and their calls as a handler sees them.

use std::marker::PhantomData;
use std::ops::ControlFlow;
use std::panic::Location as Caller;

use super::advance::advance;
use super::rerun::rerun;
use super::spread::Layers;
use super::step::{Steps, unrepeatable};
use crate::context::{Fold, Spread};
use crate::saved::{
    Advance, Checkpoints, Cohort, Folding, Iterating, Kind, Output, Rerun, Scanning,
};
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
    ///
    /// So a step that captures a counter does not compile, even in a `Cell`:
    /// ```compile_fail,E0594
    /// # use ppl_core::{Context, Halt};
    /// # fn model(cx: &mut Context) -> Result<(), Halt> {
    /// let mut total = 0;
    /// cx.fold((), 0..5, |_, (), item| Ok(total += item))
    /// # }
    /// ```
    /// ```compile_fail,E0277
    /// # use ppl_core::{Context, Halt};
    /// # fn model(cx: &mut Context) -> Result<(), Halt> {
    /// let total = std::cell::Cell::new(0);
    /// cx.fold((), 0..5, |_, (), item| Ok(total.set(item)))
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
        Ok(self.run_loop::<Folding, _, _, _, _>(init, steps)?.0)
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
        Ok(self.run_loop::<Scanning, _, _, _, _>(init, steps)?.1)
    }

    /// Like [`fold`](Self::fold), for a loop that decides when to end: runs `step` until it breaks,
    /// and returns what it broke with. A recursion can be written so, with its stack in the state.
    ///
    /// ```
    /// # use ppl_core::{Context, Halt, distributions::Bernoulli};
    /// use std::ops::ControlFlow::{Break, Continue};
    ///
    /// # fn failures(cx: &mut Context) -> Result<u32, Halt> {
    /// cx.iterate(0, |cx, count| {
    ///     Ok(if cx.sample(Bernoulli::new(0.2))? { Break(count) } else { Continue(count + 1) })
    /// })
    /// # }
    /// ```
    #[inline]
    #[track_caller]
    pub fn iterate<S: State, B: State>(
        &mut self,
        init: S,
        step: impl Fn(&mut Context, S) -> Result<ControlFlow<B, S>, Halt> + Sync,
    ) -> Result<B, Halt> {
        let step = move |cx: &mut Context, state, ()| match state {
            ControlFlow::Continue(state) => Ok((step(cx, state)?, ())),
            ended => Ok((ended, ())),
        };
        let steps = Steps { location: Caller::caller(), items: std::iter::repeat(()), step };
        let (last, _) =
            self.run_loop::<Iterating, _, _, _, _>(ControlFlow::Continue(init), steps)?;
        last.break_value().ok_or_else(|| unrepeatable(self))
    }

    fn run_loop<K: Kind<S>, S: 'static, O, I, F>(
        &mut self,
        init: S,
        steps: Steps<I, F>,
    ) -> Result<(S, Vec<O>), Halt>
    where
        Loop<K, S, O, I, F>: Fold,
        I: Iterator<Item: Clone>,
        F: Fn(&mut Context, S, I::Item) -> Result<(S, O), Halt>,
    {
        let location = steps.location;
        self.count_effect(location)?;
        if self.progress.fold.is_some() {
            return steps.run_all::<K, _, _>(self, init, false);
        }
        let mut call = Loop { init, steps, result: None, kind: PhantomData::<K> };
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
            None => call.steps.run_all::<K, _, _>(self, call.init, true)?,
        };
        self.progress.fold = None;
        self.progress.stride = 1;
        Ok(result)
    }
}

/// A call of any kind. All but `scan` have `()` for their outputs.
struct Loop<K, S, O, I, F> {
    kind: PhantomData<K>,
    init: S,
    steps: Steps<I, F>,
    result: Option<(S, Vec<O>)>,
}

impl<K, S, O, I, F> Fold for Loop<K, S, O, I, F>
where
    K: Kind<S>,
    S: State,
    O: Output,
    I: Iterator<Item: Clone> + Clone + Sync,
    F: Fn(&mut Context, S, I::Item) -> Result<(S, O), Halt> + Sync,
{
    fn location(&self) -> Location {
        self.steps.location
    }

    fn has_outputs(&self) -> bool {
        K::HAS_OUTPUTS
    }

    fn rerun(
        &mut self,
        cx: &mut Context,
        earlier: Option<Rerun>,
        new: &mut Checkpoints,
    ) -> Result<(), Halt> {
        self.result = Some(rerun::<K, _, _, _, _>(&self.steps, &self.init, cx, earlier, new)?);
        Ok(())
    }

    fn cohort(&self, size: usize) -> Cohort {
        Cohort::new::<K, S, O>(vec![Some(self.init.clone()); size])
    }

    fn advance(&self, cx: &mut Context, cohort: &mut Cohort, how: Advance) -> Result<bool, Halt> {
        advance::<K, _, _, _, _>(&self.steps, cx, cohort, how)
    }

    fn spread(&self) -> Box<dyn Spread + '_> {
        Box::new(Layers::<K, _, _, _>::new(&self.steps, self.init.clone()))
    }

    fn finish_as(&mut self, cx: &mut Context, cohort: &Cohort, member: usize) -> Result<(), Halt> {
        self.result = Some(cohort.result(member).ok_or_else(|| unrepeatable(cx))?);
        cx.pass_stages(cohort.steps_done() as u64)
    }
}
