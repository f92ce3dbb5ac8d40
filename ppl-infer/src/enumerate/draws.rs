//! Executions that stand for too many to list, and exact draws of those.

use ppl_core::handler::{Fold, Handler, Outcome, Plan, Runner, Site, Stop, Weight};
use ppl_core::{Context, Halt, Random, Value};

use super::passage::Passage;
use super::paths::Draft;
use crate::contract::program::{Program, Returned};
use crate::error::Error;
use crate::weights::Cumulative;

/// The executions that have the same choices and passages.
pub(super) struct Bundle {
    pub path: Vec<Value>,
    pub log_weight: f64,
    /// If it ends at a [`Passage::Any`], the stages before that. No weight may follow.
    pub stages: Option<u64>,
}

impl Bundle {
    /// Draws the choices of `count` of them, up to the end of the last passage.
    pub fn draw(&self, count: usize, random: &mut Random) -> Vec<Draft> {
        let mut drafts = vec![Draft::default(); count];
        for own in &self.path {
            let (sum, end) = match Passage::of(own) {
                Some(Passage::To { sum, end, .. }) if sum.paths.is_some() => (sum, Some(end)),
                Some(Passage::Any(sum)) => (sum, None),
                _ => {
                    drafts.iter_mut().for_each(|draft| draft.choices.push(own.clone()));
                    continue;
                }
            };
            let log_total = sum.log_total();
            let shares: Cumulative =
                sum.ends.iter().map(|end| (end.log_weight() - log_total).exp()).collect();
            for draft in &mut drafts {
                draft.state = sum.ends[end.unwrap_or_else(|| shares.pick(random))].edge;
                draft.choices.reserve(1 + sum.steps as usize);
                draft.choices.push(Value::new(Passage::Plain));
            }
            sum.paths.iter().for_each(|paths| paths.draw(&mut drafts, random));
        }
        drafts
    }

    /// Runs a draft to its end, and gives all of its choices. `None` if a weight follows its last
    /// passage, of which a weight of one shows only if it `watches`.
    pub fn complete(
        &self,
        Draft { mut choices, steps, .. }: Draft,
        (model, value): (&dyn Program, &mut Option<Returned>),
        watches: bool,
        runner: &mut Runner,
    ) -> Result<Option<Vec<Value>>, Error> {
        let mut tail = Tail { choices: Vec::new(), watches, has_weighed: false };
        let stages = self.stages.map_or(0, |before| before + steps)..u64::MAX;
        let plan = Plan { replay: &choices, handler: Some(&mut tail), stages };
        let Outcome::Finished { log_weight, .. } =
            runner.run_with(|cx| model.run(cx, value), plan)?
        else {
            return Ok(None);
        };
        choices.append(&mut tail.choices);
        Ok((self.stages.is_none() || log_weight == 0.0 && !tail.has_weighed).then_some(choices))
    }
}

/// Draws the choices that follow a replay.
struct Tail {
    choices: Vec<Value>,
    watches: bool,
    has_weighed: bool,
}

impl Handler for Tail {
    fn choose(&mut self, site: &Site, random: &mut Random) -> Result<Value, Stop> {
        Ok(self.choices.push_mut(site.distribution.draw(random)).clone())
    }

    fn watches(&self) -> bool {
        self.watches
    }

    fn weigh(&mut self, weight: &Weight, _: &mut Random) -> f64 {
        self.has_weighed = true;
        weight.log_weight
    }

    fn fold(&mut self, fold: &mut dyn Fold, cx: &mut Context) -> Result<(), Halt> {
        Passage::follow(fold, cx).map(drop)
    }
}
