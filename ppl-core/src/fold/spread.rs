//! Takes every state that a loop can be in through each step, and merges those that are alike.

use std::marker::PhantomData;

use super::step::{Steps, run_one};
use crate::context::{Reached, Spread};
use crate::real::Recording;
use crate::saved::{Cohort, Distinct, Folding, Kind, Origin, Output, State};
use crate::{Context, Halt};

pub(super) struct Layers<'a, K, S, I: Iterator, F> {
    steps: &'a Steps<I, F>,
    upcoming: I,
    item: Option<I::Item>,
    states: Vec<S>,
    classes: Vec<usize>,
    next: Distinct<S>,
    ends: Distinct<S>,
    steps_begun: usize,
    kind: PhantomData<K>,
}

impl<'a, K: Kind<S>, S: State, I: Iterator + Clone, F> Layers<'a, K, S, I, F> {
    pub fn new(steps: &'a Steps<I, F>, init: S) -> Self {
        let records = Recording::is_active();
        let (mut next, ends) = (Distinct::new(records), Distinct::new(records));
        next.states.push(init);
        next.classes.push(0);
        let (item, states, classes, steps_begun, kind) = Default::default();
        let upcoming = steps.items.clone();
        Self { steps, upcoming, item, states, classes, next, ends, steps_begun, kind }
    }
}

impl<K, S, O, I, F> Spread for Layers<'_, K, S, I, F>
where
    K: Kind<S>,
    S: State,
    O: Output,
    I: Iterator<Item: Clone>,
    F: Fn(&mut Context, S, I::Item) -> Result<(S, O), Halt>,
{
    fn size_hint(&self) -> (usize, Option<usize>) {
        if K::IS_OPEN { (0, None) } else { self.upcoming.size_hint() }
    }

    fn state_size(&self) -> Option<usize> {
        (!std::mem::needs_drop::<S>()).then_some(size_of::<S>())
    }

    fn begin_step(&mut self) -> bool {
        self.next.move_to(&mut self.states, &mut self.classes);
        (self.item, self.steps_begun) = (self.upcoming.next(), self.steps_begun + 1);
        self.item.is_some()
    }

    fn run(&mut self, cx: &mut Context, from: usize, run: Option<usize>) -> Result<Reached, Halt> {
        (cx.progress.fold, cx.progress.stride) = (Some((self.steps.location, 0)), 0);
        let item = self.item.as_ref().ok_or(Halt::RECORDED)?;
        let (state, _) = run_one(cx, &self.steps.step, self.states[from].clone(), item)?;
        let Some(run) = run else { return Ok(Reached::Next(from)) };
        let origin: Origin = [self.steps_begun, self.classes[from], run];
        let has_ended = K::has_ended(&state);
        let place = if has_ended { &mut self.ends } else { &mut self.next }.add::<K>(state, origin);
        Ok(if has_ended { Reached::End(place) } else { Reached::Next(place) })
    }

    fn ends(&mut self) -> Cohort {
        let ends = if K::IS_OPEN { &mut self.ends.states } else { &mut self.states };
        Cohort::new::<Folding, S, O>(ends.drain(..).map(Some).collect())
    }
}
