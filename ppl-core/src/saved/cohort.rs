//! Particles that reached a fold by the same choices, and so share its closure.

use std::any::Any;

use super::lineage::Lineage;
use super::state::{Output, State, alike_steps_needed, are_alike};

/// Members that draw from one random stream. It is fixed, so that threads do not change results.
pub(crate) const BLOCK: usize = 64;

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
    pub(crate) fn new<S: State, O: Output, const SCAN: bool>(init: &S, size: usize) -> Self {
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

    /// If all living members are alike, for how many steps in a row they must be so before the same
    /// choices are sure to keep them so.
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
        Some((&mut members.states, members.lineage.as_mut().map_or(&mut [], Lineage::grow)))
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
    fn merged(&self) -> Option<usize>;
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

    fn merged(&self) -> Option<usize> {
        let mut living = self.states.iter().flatten();
        let first = living.next()?;
        (self.lineage.is_none() && living.all(|state| are_alike(state, first)))
            .then_some(alike_steps_needed::<S>())
    }
}
