//! Executions that stand for too many to list, and exact draws of those.

use ppl_core::handler::{Fold, Handler, Outcome, Plan, Runner, Site, Stop, Weight};
use ppl_core::{Context, Halt, Random, Value};

use super::passage::Passage;
use super::sum::Sum;
use crate::contract::program::{Program, Returned};
use crate::error::Error;

/// The executions that have the same choices and passages.
pub(super) struct Bundle {
    pub path: Vec<Value>,
    pub log_weight: f64,
    /// If it ends at a [`Passage::Any`], the stages before that. No weight may follow.
    pub stages: Option<u64>,
}

impl Bundle {
    /// Runs one of them, and gives its choices. `None` if a weight follows its last passage, of
    /// which a weight of one shows only if it `watches`.
    pub fn draw(
        &self,
        model: &dyn Program,
        value: &mut Option<Returned>,
        watches: bool,
        runner: &mut Runner,
    ) -> Result<Option<Vec<Value>>, Error> {
        let (mut choices, mut steps) = (Vec::new(), 0);
        for own in &self.path {
            let (sum, end) = match Passage::of(own) {
                Some(Passage::To { sum, end, .. }) if sum.paths.is_some() => (sum, Some(end)),
                Some(Passage::Any(sum)) => (sum, None),
                _ => {
                    choices.push(own.clone());
                    continue;
                }
            };
            let end = end.unwrap_or_else(|| pick_end(&sum, &mut runner.random));
            choices.push(Value::new(Passage::Plain));
            let paths = sum.paths.iter();
            paths.for_each(|own| {
                steps += own.draw(sum.ends[end].edge, &mut choices, &mut runner.random)
            });
        }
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

fn pick_end(sum: &Sum, random: &mut Random) -> usize {
    let log_total = sum.log_total();
    random
        .pick(&sum.ends.iter().map(|end| (end.log_weight() - log_total).exp()).collect::<Vec<_>>())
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
