//! Takes a cohort through a step, in a loop that is compiled for the step's own types.

use super::step::{Batch, Steps, unrepeatable};
use crate::saved::{Advance, BLOCK, Cohort, Kind, Output, State};
use crate::{Context, Failure, Fault, Halt, Location, Random};

/// False when the fold has no next step.
pub(super) fn advance<K: Kind<S>, S, O, I, F>(
    steps: &Steps<I, F>,
    cx: &mut Context,
    cohort: &mut Cohort,
    how: Advance,
) -> Result<bool, Halt>
where
    S: State,
    O: Output,
    I: Iterator<Item: Clone> + Clone + Sync,
    F: Fn(&mut Context, S, I::Item) -> Result<(S, O), Halt> + Sync,
{
    if cohort.has_ended() {
        return Ok(false);
    }
    // Items need not be `Send`, so each thread takes its own from a copy of the iterator.
    let mut upcoming = steps.items.clone();
    if let Some(last_done) = cohort.steps_done().checked_sub(1) {
        upcoming.nth(last_done);
    }
    let Some(item) = upcoming.clone().next() else { return Ok(false) };
    cx.progress.stage += cohort.steps_done() as u64;
    let (states, outputs) = cohort.begin_step().ok_or_else(|| unrepeatable(cx))?;
    let Advance { log_weights, seed, first_stream, parallel } = how;
    let span = Span { states, outputs, log_weights, seed, first_stream };
    if parallel && cx.handler.is_none() && span.states.len() > BLOCK {
        let upcoming = &upcoming;
        let parts = span.split().map(|span| -> Part {
            Box::new(move |cx| {
                upcoming.clone().next().map_or(Ok(()), |item| span.run(cx, &steps.step, &item))
            })
        });
        return run_in_parallel(parts.collect(), steps.location, cx).map(|()| true);
    }
    let weight_outside = cx.progress.log_weight;
    span.run(cx, &steps.step, &item)?;
    cx.progress.log_weight = weight_outside;
    Ok(true)
}

/// Consecutive members, starting at a multiple of [`BLOCK`].
struct Span<'a, S, O> {
    states: &'a mut [Option<S>],
    /// Empty for a `fold`.
    outputs: &'a mut [Option<O>],
    log_weights: &'a mut [f64],
    seed: u64,
    first_stream: u64,
}

impl<S: State, O: Output> Span<'_, S, O> {
    #[inline(never)]
    fn run<Item: Clone>(
        self,
        cx: &mut Context,
        step: &impl Fn(&mut Context, S, Item) -> Result<(S, O), Halt>,
        item: &Item,
    ) -> Result<(), Halt> {
        let mut outputs = self.outputs.chunks_mut(BLOCK);
        let blocks = self.states.chunks_mut(BLOCK).zip(self.log_weights.chunks_mut(BLOCK));
        for (first, (states, log_weights)) in (0..).step_by(BLOCK).zip(blocks) {
            if cx.runner.is_interrupted() {
                return Err(cx.fail_with(Failure::new(Fault::Interrupted, None)));
            }
            cx.progress.random = Random::stream(self.seed, self.first_stream + first as u64);
            let outputs = outputs.next().unwrap_or_default();
            Batch { states, outputs, log_weights, first_member: Some(first) }
                .run(cx, step, item)?;
        }
        Ok(())
    }

    /// A few spans for each thread of the current pool.
    fn split(mut self) -> impl Iterator<Item = Self> {
        let share = self.states.len() / (8 * rayon::current_num_threads());
        let length = share.max(1).next_multiple_of(BLOCK);
        std::iter::from_fn(move || {
            let own = ..Some(length.min(self.states.len())).filter(|&left| left > 0)?;
            let first_stream = self.first_stream;
            self.first_stream += length as u64;
            Some(Span {
                states: self.states.split_off_mut(own)?,
                outputs: self.outputs.split_off_mut(own).unwrap_or_default(),
                log_weights: self.log_weights.split_off_mut(own)?,
                seed: self.seed,
                first_stream,
            })
        })
    }
}

/// The step of one span, with its types erased so that the threading is compiled only once.
type Part<'a> = Box<dyn FnOnce(&mut Context) -> Result<(), Halt> + Send + 'a>;

fn run_in_parallel(parts: Vec<Part>, fold: Location, cx: &mut Context) -> Result<(), Halt> {
    let done = cx.runner.map(true, parts, |part, runner| {
        let mut cx = Context::new(runner, &[], None, 0..u64::MAX);
        (cx.progress.fold, cx.progress.stride) = (Some((fold, 0)), 0);
        let result = part(&mut cx);
        cx.conclude(result)
    });
    done.map(drop).map_err(|failure| cx.fail_with(failure))
}
