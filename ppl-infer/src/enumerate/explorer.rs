//! The handler that opens a branch for each outcome of each new choice.

use ppl_core::handler::{Handler, Site, Stop};
use ppl_core::{Fault, Random, Support, Value};

use super::frontier::{Branch, Frontier, Next, Rest};
use crate::config::Strategy;

/// Outcomes that are listed at a time.
const PART: u64 = 64;
/// An execution with more choices than this suggests a model without end.
const SUSPICIOUS_DEPTH: usize = 200;
/// Below this, one minus a sum of probabilities is mostly rounding.
const ROUNDING: f64 = 1e-11;

pub(super) struct Explorer {
    pub frontier: Frontier,
    /// Whether a depth-first search may turn likely-first, and whether it is about to.
    may_switch: bool,
    switches: bool,
    path: Vec<Value>,
    /// The choices of this run after those that it replays.
    fresh: Vec<Value>,
    depth: usize,
    /// Where the next choice's listing starts, and the log prior so far.
    rest: Rest,
    /// How many more choices an ordered search may make before it yields to the frontier.
    reach: u64,
    listed: Vec<Branch>,
}

impl Explorer {
    pub fn new(strategy: Strategy, may_switch: bool) -> Self {
        let (switches, path, fresh, depth, rest, reach, listed) = Default::default();
        let frontier = Frontier::new(strategy);
        let may_switch = may_switch && frontier.is_depth_first();
        Self { frontier, may_switch, switches, path, fresh, depth, rest, reach, listed }
    }

    /// Prepares to run `branch`, and lends out the choices to replay.
    #[inline]
    pub fn begin(&mut self, branch: Branch, reach: u64) -> Vec<Value> {
        self.frontier.rewind(&mut self.path, branch.depth);
        self.rest = match branch.next {
            Next::Rest(rest) => rest,
            Next::Value(value) => {
                self.frontier.descend(&value);
                self.path.push(value);
                Rest { log_prior_before: branch.log_prior, ..Rest::default() }
            }
        };
        (self.depth, self.reach) = (self.path.len(), reach);
        std::mem::take(&mut self.path)
    }

    /// Completes `path` with the run's own choices, and gives its log prior.
    #[inline]
    pub fn end(&mut self, path: &mut Vec<Value>) -> f64 {
        if !self.fresh.is_empty() {
            path.append(&mut self.fresh);
        }
        self.rest.log_prior_before
    }

    #[inline]
    pub fn put_back(&mut self, path: Vec<Value>) {
        if self.switches {
            (self.may_switch, self.switches) = (false, false);
            self.frontier.switch_to_likely_first(&path);
        }
        self.path = path;
    }

    /// Lists the next part of the site's outcomes, and a branch for the rest if there is one.
    #[inline]
    fn list(&mut self, site: &Site, count: u64) -> Result<(), Fault> {
        const MOST_GAPS: u64 = 10_000_000;
        let Rest { first, mut listed, log_prior_before } = self.rest;
        let branch = |next, log_prob: f64| {
            let log_prior = log_prior_before + log_prob;
            Branch { depth: self.depth, next, log_prior, log_score: log_prior + site.log_weight }
        };
        let is_partial = count > PART;
        let mut last_two = [f64::NEG_INFINITY; 2];
        let mut index = first;
        while index < count
            && (index - first < PART || self.listed.is_empty() && 1.0 - listed > ROUNDING)
        {
            if let Some(value) = site.distribution.outcome(index) {
                let log_prob = site.distribution.score(&value).unwrap_or(f64::NAN);
                if log_prob.is_finite() {
                    self.listed.push(branch(Next::Value(value), log_prob));
                    listed += if is_partial { log_prob.exp() } else { 0.0 };
                    last_two = [last_two[1], log_prob];
                } else if log_prob != f64::NEG_INFINITY {
                    return Err(Fault::InvalidWeight(log_prob));
                }
            }
            index += 1;
            if index - first > MOST_GAPS {
                break;
            }
        }
        if self.listed.is_empty() && (first == 0 || index - first > MOST_GAPS) {
            return Err(Fault::Unsupported(
                "this distribution's `outcome` lists no values, so it cannot be enumerated; \
                 implement it, or use `importance`, `mh` or `smc`",
            ));
        }
        if index < count && (count < u64::MAX || !self.listed.is_empty()) {
            let rest = Rest { first: index, listed, log_prior_before };
            self.listed.push(branch(Next::Rest(rest), log_mass_after(listed, last_two)));
        }
        Ok(())
    }
}

/// The log probability of the outcomes not yet listed. Once subtraction has no digits left, the
/// tail is taken to fall as the last two outcomes did.
fn log_mass_after(listed: f64, [before_last, last]: [f64; 2]) -> f64 {
    if 1.0 - listed > ROUNDING || last >= before_last {
        return (1.0 - listed).max(ROUNDING).ln();
    }
    let log_ratio = last - before_last;
    (last + log_ratio - (-log_ratio.exp_m1()).ln()).min(ROUNDING.ln())
}

impl Handler for Explorer {
    fn choose(&mut self, site: &Site, _: &mut Random) -> Result<Value, Stop> {
        let count = match site.distribution.support() {
            Support::Finite { count, .. } => count,
            Support::Countable { .. } => u64::MAX,
            Support::Other => Err(Fault::Unsupported(
                "this distribution does not list its support, so it cannot be enumerated; use \
                 `importance`, `mh` or `smc`",
            ))?,
            _ => Err(Fault::Unsupported(
                "a continuous choice cannot be enumerated; use `importance`, `mh` or `smc`",
            ))?,
        };
        self.list(site, count)?;
        self.switches = self.may_switch && (count == u64::MAX || self.depth > SUSPICIOUS_DEPTH);

        let has_value = |branch: &Branch| matches!(branch.next, Next::Value(_));
        let taken = if self.switches {
            None
        } else if self.frontier.is_depth_first() || self.listed.len() == 1 {
            self.listed.first().is_some_and(has_value).then_some(0)
        } else if self.reach > 0 {
            self.reach -= 1;
            let values = self.listed.iter().enumerate().filter(|(_, branch)| has_value(branch));
            values
                .rev()
                .max_by(|(_, a), (_, b)| a.log_prior.total_cmp(&b.log_prior))
                .map(|(at, _)| at)
        } else {
            None
        };
        let taken = taken.map(|at| self.listed.remove(at));
        self.frontier.extend(&mut self.listed);
        let Some(Branch { next: Next::Value(value), log_prior, .. }) = taken else {
            return Err(Stop::Pause);
        };
        self.frontier.descend(&value);
        self.fresh.push(value.clone());
        self.depth += 1;
        self.rest = Rest { log_prior_before: log_prior, ..Rest::default() };
        Ok(value)
    }
}
