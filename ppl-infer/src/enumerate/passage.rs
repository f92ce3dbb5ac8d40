//! How an execution gets through a loop. That stands among its choices, as if it were one.

use std::fmt;
use std::sync::Arc;

use ppl_core::distributions::log_sum_exp;
use ppl_core::handler::{Fold, Handler, Plan, Runner, Site, Stop, Weight};
use ppl_core::real::Recording;
use ppl_core::{Context, Failure, Fault, Halt, Random, Real, Value};

use super::score::Scorer;
use super::sum::Sum;
use crate::contract::program::Program;

#[derive(Clone)]
pub(super) enum Passage {
    /// As a plain loop, whose choices follow.
    Plain,
    /// By more than this many steps, and then by the passage that follows. `log_share` is the log
    /// prior that such passages have taken so far.
    Beyond { steps: u64, log_share: f64 },
    /// To one end of a sum. `log_weight` is the end's, less its log prior.
    To { sum: Arc<Sum>, end: usize, log_weight: f64 },
    /// By any path of a sum, with nothing to follow but draws.
    Any(Arc<Sum>),
}

impl Passage {
    pub fn of(value: &Value) -> Option<Self> {
        value.get()
    }

    /// Takes `fold` through the passages that are left to replay, and gives the last.
    pub fn follow(fold: &mut dyn Fold, cx: &mut Context) -> Result<Option<Self>, Halt> {
        let mut last = None;
        while matches!(last, None | Some(Self::Beyond { .. }))
            && let Some(value) = cx.take_replayed()
        {
            last = Some(Self::of(&value).ok_or_else(|| cx.halt(Stop::from(Fault::NotRepeatable)))?);
        }
        if let Some(Self::To { sum, end, log_weight }) = &last {
            cx.factor(*log_weight)?;
            fold.finish_as(cx, &sum.states, *end)?;
        }
        Ok(last)
    }
}

/// Only a [`Value`] asks for this and the next.
impl PartialEq for Passage {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl fmt::Debug for Passage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a passage through a loop")
    }
}

/// Scores a whole execution of `model`, whose `choices` may hold passages.
pub(super) fn score_execution(
    model: &dyn Program,
    choices: &[Value],
    runner: &mut Runner,
) -> Result<Real, Failure> {
    let mut scorer = WholeScorer(Scorer::of(choices));
    let plan = Plan::handled_by(&mut scorer);
    Recording::heeding(true, || runner.run_with(|cx| model.run(cx, &mut None), plan))?;
    Ok(scorer.0.total)
}

struct WholeScorer<'a>(Scorer<'a>);

impl Handler for WholeScorer<'_> {
    fn choose(&mut self, site: &Site, random: &mut Random) -> Result<Value, Stop> {
        self.0.choose(site, random)
    }

    fn watches(&self) -> bool {
        true
    }

    fn differentiates(&self) -> bool {
        true
    }

    fn weigh(&mut self, weight: &Weight, random: &mut Random) -> f64 {
        self.0.weigh(weight, random)
    }

    fn fold(&mut self, fold: &mut dyn Fold, cx: &mut Context) -> Result<(), Halt> {
        let Scorer { choices, total } = &mut self.0;
        match choices.filter_map(Passage::of).find(|own| !matches!(own, Passage::Beyond { .. })) {
            Some(Passage::Plain) => return Ok(()),
            Some(Passage::To { sum, end, .. }) => {
                *total += sum.ends[end].real;
                return fold.finish_as(cx, &sum.states, end);
            }
            Some(Passage::Any(sum)) => *total += log_sum_exp(sum.ends().map(|(_, end)| end.real)),
            _ => {}
        }
        Err(cx.halt(Stop::Pause))
    }
}
