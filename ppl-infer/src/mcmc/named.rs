//! A modeller's own move of several named choices.

use ppl_core::handler::{Runner, Stop};
use ppl_core::{Choices, Move, Random};

use crate::contract::rates::Acceptance;
use crate::contract::stats::Stats;
use crate::error::Error;
use crate::execution::edit::{Decision, Edit, Request};
use crate::execution::record::Execution;
use crate::transition::{Moved, Target, Transition};

pub type Propose<'a> = dyn Fn(&Choices, &mut Random) -> Option<Move<Choices>> + Sync + 'a;

#[derive(Clone)]
pub struct Named<'a>(pub &'a Propose<'a>, pub Acceptance);

impl Transition for Named<'_> {
    fn step(&mut self, target: &mut Target, at: &mut Execution, runner: &mut Runner) -> Moved {
        let current: Choices = at.named().map(|(name, value)| (name, value.clone())).collect();
        let Some(Move { value: values, log_ratio }) = self.0(&current, &mut runner.random) else {
            return Ok(self.1.count(false));
        };
        if let Some(unknown) = values.names().filter(|&name| current.value(name).is_none()).min() {
            return Err(Error::unknown_name(unknown, current.names()));
        }
        let count = values.names().len();
        if at.named().filter(|&(name, _)| values.value(name).is_some()).count() != count {
            return Err(Error::Unsupported("a proposal sets a name that several choices share"));
        }
        let mut edit = InPlace { values: &values, set: 0 };
        let log_ratio = log_ratio + target.update(at, &mut edit, runner)?;
        Ok(self.1.count(edit.set == count && target.accept(at, log_ratio, &mut runner.random)))
    }

    fn report(&mut self, stats: &mut Stats) {
        stats.moves.add("named", std::mem::take(&mut self.1));
    }
}

/// Sets names that each belong to one and the same choice before and after.
struct InPlace<'a> {
    values: &'a Choices,
    set: usize,
}

impl Edit for InPlace<'_> {
    fn decide(&mut self, request: &Request, random: &mut Random) -> Result<Decision, Stop> {
        let is_set = |name: &_| self.values.value(*name).is_some();
        let new = request.site.distribution.name().filter(is_set);
        let old = request
            .old
            .and_then(|(_, old)| Some((old.name.filter(is_set)?, old.support.dimension())));
        if old != new.map(|name| (name, request.support.dimension())) {
            return Err(Stop::Reject);
        }
        self.set += usize::from(new.is_some());
        self.values.decide(request, random)
    }
}
