//! Particles that reached a fold by the same choices, and so share its closure.

use std::any::Any;

use super::kind::Kind;
use super::lineage::Lineage;
use super::state::{Output, State, alike_steps_needed, are_alike};

/// Members that draw from one random stream. It is fixed, so that threads do not change results.
pub(crate) const BLOCK: usize = 64;

/// The states of a group of particles at one step of a fold.
pub struct Cohort {
    members: Box<dyn AnyMembers>,
    steps_done: usize,
    is_open: bool,
    has_outputs: bool,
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
    pub(crate) fn new<K: Kind<S>, S: State, O: Output>(states: Vec<Option<S>>) -> Self {
        let lineage = K::HAS_OUTPUTS.then(|| Box::new(Lineage::<O>::new(states.len())));
        let members =
            Box::new(Members { states, spare: Vec::new(), lineage, has_ended: K::has_ended });
        Self { members, steps_done: 0, is_open: K::IS_OPEN, has_outputs: K::HAS_OUTPUTS }
    }

    /// Whether it is in an `iterate`, which its members may leave at different steps.
    #[inline]
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// Whether it is in a `scan`.
    #[inline]
    pub fn has_outputs(&self) -> bool {
        self.has_outputs
    }

    /// If some members have left their `iterate` and others have not, gives up all of them, as the
    /// runs that are alike in that, each with its size. Only such a run can be advanced.
    #[inline]
    pub fn divide(&mut self) -> Option<impl Iterator<Item = (Self, usize)> + use<>> {
        let runs = self.is_open.then(|| self.members.divide()).filter(|runs| !runs.is_empty())?;
        let Self { steps_done, is_open, has_outputs, .. } = *self;
        let cohort = move |members| Self { members, steps_done, is_open, has_outputs };
        Some(runs.into_iter().map(move |(members, size)| (cohort(members), size)))
    }

    #[inline]
    pub(crate) fn has_ended(&self) -> bool {
        self.is_open && self.members.has_ended()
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

    /// If all living members are alike, for how many steps in a row they must be so before the same
    /// choices are sure to keep them so. Their outputs so far may still differ.
    pub fn merged(&self) -> Option<usize> {
        self.members.merged()
    }

    pub(crate) fn result<S: State, O: Output>(&self, member: usize) -> Option<(S, Vec<O>)> {
        let members: &Members<S, O> = (&*self.members as &dyn Any).downcast_ref()?;
        let state = members.states.get(member)?.clone()?;
        let outputs = members.lineage.as_ref().map(|lineage| lineage.path(member, self.steps_done));
        Some((state, outputs.unwrap_or_default()))
    }

    /// Starts the next step, and gives the states and the places for their outputs. A `fold` has
    /// none of those.
    #[expect(clippy::type_complexity)]
    pub(crate) fn begin_step<S: State, O: Output>(
        &mut self,
    ) -> Option<(&mut [Option<S>], &mut [Option<O>])> {
        let members: &mut Members<S, O> = (&mut *self.members as &mut dyn Any).downcast_mut()?;
        self.steps_done += 1;
        Some((&mut members.states, members.lineage.as_deref_mut().map_or(&mut [], Lineage::grow)))
    }
}

impl Clone for Cohort {
    fn clone(&self) -> Self {
        Self { members: self.members.duplicate(), ..*self }
    }
}

trait AnyMembers: Any + Send + Sync {
    fn duplicate(&self) -> Box<dyn AnyMembers>;
    fn resample(&mut self, ancestors: &[u32], first: u32);
    fn merged(&self) -> Option<usize>;
    fn has_ended(&self) -> bool;
    fn divide(&mut self) -> Vec<(Box<dyn AnyMembers>, usize)>;
}

struct Members<S, O> {
    /// `None` for a rejected member.
    states: Vec<Option<S>>,
    spare: Vec<Option<S>>,
    lineage: Option<Box<Lineage<O>>>,
    has_ended: fn(&S) -> bool,
}

impl<S: State, O: Output> AnyMembers for Members<S, O> {
    fn duplicate(&self) -> Box<dyn AnyMembers> {
        let (states, lineage) = (self.states.clone(), self.lineage.clone());
        Box::new(Self { states, spare: Vec::new(), lineage, ..*self })
    }

    fn resample(&mut self, ancestors: &[u32], first: u32) {
        let members = ancestors.iter().map(|&ancestor| (ancestor - first) as usize);
        if let Some(lineage) = &mut self.lineage {
            lineage.resample(members.clone());
        }
        if let [only] = &self.states[..] {
            // Particles with parameters of their own start so, and need no second list.
            let only = only.clone();
            return self.states.resize(ancestors.len(), only);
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

    fn merged(&self) -> Option<usize> {
        let mut living = self.states.iter().flatten();
        let first = living.next()?;
        living.all(|state| are_alike(state, first)).then_some(alike_steps_needed::<S>())
    }

    fn has_ended(&self) -> bool {
        self.states.iter().flatten().all(self.has_ended)
    }

    fn divide(&mut self) -> Vec<(Box<dyn AnyMembers>, usize)> {
        let has_ended = self.has_ended;
        let fate = |state: &Option<S>| state.as_ref().map(has_ended);
        let (mut runs, mut rest) = (Vec::new(), &mut self.states[..]);
        while !rest.is_empty() {
            // The dead go with whichever run they are in.
            let other = rest.iter().find_map(fate).is_none_or(|has_ended| !has_ended);
            let size = rest.iter().take_while(|&state| fate(state) != Some(other)).count();
            if runs.is_empty() && size == rest.len() {
                break;
            }
            let own = rest.split_off_mut(..size).unwrap_or_default();
            let states = own.iter_mut().map(Option::take).collect();
            let run = Self { states, spare: Vec::new(), lineage: None, has_ended };
            runs.push((Box::new(run) as _, size));
        }
        runs
    }
}
