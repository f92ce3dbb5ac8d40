//! The move that starts afresh.

use ppl_core::Random;
use ppl_core::handler::{Runner, Stop};

use crate::contract::rates::Acceptance;
use crate::contract::stats::Stats;
use crate::execution::edit::{Decision, Edit, Request};
use crate::execution::record::Execution;
use crate::transition::{Moved, Selection, Target, Transition};

/// Draws every selected choice from its distribution, so that choices tied by a condition still mix.
#[derive(Clone, Default)]
pub struct Redraw {
    pub(super) tally: Acceptance,
}

impl Transition for Redraw {
    fn step(&mut self, target: &mut Target, at: &mut Execution, runner: &mut Runner) -> Moved {
        let log_ratio = target.update(at, &mut Selected(target.selections().to_vec()), runner)?;
        Ok(self.tally.count(target.accept(at, log_ratio, &mut runner.random)))
    }

    fn report(&mut self, stats: &mut Stats) {
        stats.moves.add("redraw", std::mem::take(&mut self.tally));
    }
}

struct Selected(Vec<Selection>);

impl Edit for Selected {
    fn decide(&mut self, request: &Request, _: &mut Random) -> Result<Decision, Stop> {
        let has =
            |name, support| self.0.iter().all(|own| own.has(name, support, request.fold.is_some()));
        // Going by the choice both before and after makes the reverse move draw the same ones.
        let was_selected = request.old.is_some_and(|(_, old)| has(old.name, old.support));
        let is_drawn = was_selected || has(request.site.distribution.name(), request.support);
        Ok(if is_drawn { Decision::Draw } else { Decision::Carry })
    }
}
