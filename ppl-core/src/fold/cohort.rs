//! Particles that reached a fold by the same choices, and so share its closure.
//!
//! One entry into the model advances them all, in a loop that is compiled for the step's own types.

use std::any::Any;

use super::lineage::Lineage;
use super::step::Batch;
use super::{Output, State, Steps, unrepeatable};
use crate::handler::Task;
use crate::{Context, Failure, Fault, Halt, Location, Random};

/// Members that draw from one random stream. It is fixed, so that threads do not change results.
const BLOCK: usize = 64;

/// The states of a group of particles at one step of a fold.
pub struct Cohort {
    members: Box<dyn AnyMembers>,
    steps_done: usize,
}

/// How to run a step for a [`Cohort`].
pub struct Advance<'a> {
    /// The members' log weights. Each gains its step's, or becomes -∞ if the member is rejected.
    pub log_weights: &'a mut [f64],
    /// The seed of this step's random streams.
    pub seed: u64,
    /// The index of the first stream. The cohort uses at most one for each member.
    pub first_stream: u64,
    /// Whether to spread the members over the current rayon pool. A handler keeps them on one
    /// thread.
    pub parallel: bool,
}

impl Cohort {
    pub(super) fn new<S: State, O: Output, const SCAN: bool>(init: &S, size: usize) -> Self {
        let members = Members::<S, O> {
            states: vec![Some(init.clone()); size],
            spare: Vec::new(),
            lineage: SCAN.then(|| Lineage::new(size)),
        };
        Self { members: Box::new(members), steps_done: 0 }
    }

    /// How many steps its members have run.
    #[inline]
    pub fn steps_done(&self) -> usize {
        self.steps_done
    }

    /// Replaces the members with copies of `ancestors`, which are in order and count from `first`.
    #[inline]
    pub fn resample(&mut self, ancestors: &[u32], first: u32) {
        self.members.resample(ancestors, first);
    }

    /// Whether the same later choices would make all living members go exactly alike.
    pub fn has_merged(&self) -> bool {
        self.members.has_merged()
    }

    pub(super) fn result<S: State, O: Output>(&self, member: usize) -> Option<(S, Vec<O>)> {
        let members: &Members<S, O> = (&*self.members as &dyn Any).downcast_ref()?;
        let state = members.states.get(member)?.clone()?;
        let outputs = members.lineage.as_ref().map(|lineage| lineage.path(member, self.steps_done));
        Some((state, outputs.unwrap_or_default()))
    }

    pub(super) fn advance<S, O, I, F>(
        &mut self,
        steps: &Steps<I, F>,
        cx: &mut Context,
        how: Advance,
    ) -> Result<bool, Halt>
    where
        S: State,
        O: Output,
        I: Iterator<Item: Clone> + Clone + Sync,
        F: Fn(&mut Context, S, I::Item) -> Result<(S, O), Halt> + Sync,
    {
        let Some(members) = (&mut *self.members as &mut dyn Any).downcast_mut::<Members<S, O>>()
        else {
            return Err(unrepeatable(cx));
        };
        // Items need not be `Send`, so each thread takes its own from a copy of the iterator.
        let mut upcoming = steps.items.clone();
        if let Some(last_done) = self.steps_done.checked_sub(1) {
            upcoming.nth(last_done);
        }
        let Some(item) = upcoming.clone().next() else { return Ok(false) };

        let span = Span {
            states: &mut members.states,
            outputs: members.lineage.as_mut().map_or(&mut [], Lineage::grow),
            log_weights: how.log_weights,
            seed: how.seed,
            first_stream: how.first_stream,
        };
        cx.progress.stage += self.steps_done as u64;
        self.steps_done += 1;
        if how.parallel && cx.handler.is_none() && span.states.len() > BLOCK {
            let upcoming = &upcoming;
            let mut parts: Vec<Part> = Vec::new();
            for span in span.split() {
                parts.push(Box::new(move |cx| {
                    upcoming.clone().next().map_or(Ok(()), |item| span.run(cx, &steps.step, &item))
                }));
            }
            return run_in_parallel(parts, steps.location, cx).map(|()| true);
        }
        let weight_outside = cx.progress.log_weight;
        span.run(cx, &steps.step, &item)?;
        cx.progress.log_weight = weight_outside;
        Ok(true)
    }
}

impl Clone for Cohort {
    fn clone(&self) -> Self {
        Self { members: self.members.duplicate(), steps_done: self.steps_done }
    }
}

trait AnyMembers: Any + Send + Sync {
    fn duplicate(&self) -> Box<dyn AnyMembers>;
    fn resample(&mut self, ancestors: &[u32], first: u32);
    fn has_merged(&self) -> bool;
}

struct Members<S, O> {
    /// `None` for a rejected member.
    states: Vec<Option<S>>,
    spare: Vec<Option<S>>,
    lineage: Option<Lineage<O>>,
}

impl<S: State, O: Output> AnyMembers for Members<S, O> {
    fn duplicate(&self) -> Box<dyn AnyMembers> {
        let (states, lineage) = (self.states.clone(), self.lineage.clone());
        Box::new(Self { states, spare: Vec::new(), lineage })
    }

    fn resample(&mut self, ancestors: &[u32], first: u32) {
        let members = ancestors.iter().map(|&ancestor| (ancestor - first) as usize);
        if let Some(lineage) = &mut self.lineage {
            lineage.resample(members.clone());
        }
        let states = &mut self.states[..];
        if std::mem::needs_drop::<S>() {
            // A state that owns memory is moved to its last child, not copied.
            self.spare.extend(members.enumerate().map(|(child, member)| {
                let has_more = ancestors.get(child + 1) == Some(&ancestors[child]);
                if has_more { states[member].clone() } else { states[member].take() }
            }));
        } else {
            self.spare.extend(members.map(|member| states[member].clone()));
        }
        std::mem::swap(&mut self.states, &mut self.spare);
        self.spare.clear();
        // Memory must follow the cohort's size, or many that were once large would add up.
        self.spare.shrink_to(2 * self.states.len() + BLOCK);
    }

    fn has_merged(&self) -> bool {
        let mut living = self.states.iter().flatten();
        let first = living.next();
        self.lineage.is_none() && living.all(|state| Some(state) == first)
    }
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
    let tasks = parts.into_iter().map(|part| -> Task<Failure> {
        Box::new(move |runner| {
            let mut cx = Context::new(runner, &[], None, 0..u64::MAX);
            (cx.progress.fold, cx.progress.stride) = (Some((fold, 0)), 0);
            let result = part(&mut cx);
            cx.conclude(result).map(drop)
        })
    });
    cx.runner.spread(tasks.collect()).map_err(|failure| cx.fail_with(failure))
}
