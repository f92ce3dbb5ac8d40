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
    /// The choices of this run after those that it replays.
    fresh: Vec<Value>,
    depth: usize,
    /// Where the next choice's listing starts, and the log prior so far.
    rest: Rest,
    /// How many more choices an ordered search may make before it yields to the frontier.
    reach: u64,
}

/// An outcome that a run goes on with, and its log probability.
type Taken = Option<(Value, f64)>;

impl Explorer {
    pub fn new(strategy: Strategy, may_switch: bool) -> Self {
        let (switches, fresh, depth, rest, reach) = Default::default();
        let frontier = Frontier::new(strategy);
        let may_switch = may_switch && frontier.is_depth_first();
        Self { frontier, may_switch, switches, fresh, depth, rest, reach }
    }

    /// Prepares to run `branch`, and turns the last run's `path` into the choices to replay.
    #[inline(always)]
    pub fn begin(&mut self, branch: Branch, reach: u64, path: &mut Vec<Value>) {
        self.frontier.rewind(path, branch.depth);
        self.rest = match branch.next {
            Next::Rest(rest) => *rest,
            Next::Value(value) => {
                self.frontier.descend(&value);
                path.push(value);
                Rest { log_prior_before: branch.log_prior, ..Rest::default() }
            }
        };
        (self.depth, self.reach) = (path.len(), reach);
    }

    /// Completes `path` with the run's own choices, and gives its log prior.
    #[inline(always)]
    pub fn end(&mut self, path: &mut Vec<Value>) -> f64 {
        for value in &self.fresh {
            path.push(value.clone());
        }
        self.fresh.clear();
        if self.switches {
            (self.may_switch, self.switches) = (false, false);
            self.frontier.switch_to_likely_first(path);
        }
        self.rest.log_prior_before
    }

    #[inline(always)]
    fn open(&mut self, next: Next, log_prob: f64, site: &Site) {
        let log_prior = self.rest.log_prior_before + log_prob;
        let log_score = log_prior + site.log_weight;
        // Unlike `push`, this builds the branch in place.
        let branch = || Branch { depth: self.depth, next, log_prior, log_score };
        self.frontier.stack.extend(std::iter::once_with(branch));
    }

    /// Opens a branch for each of the next part of the site's outcomes, and one for the rest. If the
    /// search `takes_first`, that outcome is given instead.
    #[inline(always)]
    fn list(&mut self, site: &Site, count: u64, takes_first: bool) -> Result<Taken, Stop> {
        const MOST_GAPS: u64 = 10_000_000;
        let Rest { first, mut listed, log_prior_before } = self.rest;
        let mut taken = None;
        let mut last_two = [f64::NEG_INFINITY; 2];
        let mut index = first;
        while index < count {
            let must_go_on = || last_two[1] == f64::NEG_INFINITY && 1.0 - listed > ROUNDING;
            if index - first >= PART && (index - first >= MOST_GAPS || !must_go_on()) {
                break;
            }
            index += 1;
            let Some(value) = site.distribution.outcome(index - 1) else { continue };
            let log_prob = site.distribution.score(&value).unwrap_or(f64::NAN);
            if log_prob == f64::NEG_INFINITY {
                continue;
            } else if !log_prob.is_finite() {
                Err(Fault::InvalidWeight(log_prob))?;
            }
            listed += if count > PART { log_prob.exp() } else { 0.0 };
            last_two = [last_two[1], log_prob];
            if takes_first && taken.is_none() {
                taken = Some((value, log_prob));
            } else {
                self.open(Next::Value(value), log_prob, site);
            }
        }
        let found_any = last_two[1] > f64::NEG_INFINITY;
        if !found_any && (first == 0 || index - first >= MOST_GAPS) {
            Err(Fault::Unsupported(
                "this distribution's `outcome` lists no values, so it cannot be enumerated; \
                 implement it, or use `importance`, `mh` or `smc`",
            ))?;
        }
        if index < count && (count < u64::MAX || found_any) {
            let rest = Box::new(Rest { first: index, listed, log_prior_before });
            self.open(Next::Rest(rest), log_mass_after(listed, last_two), site);
        }
        Ok(taken)
    }

    /// In an ordered search, takes back the likeliest of the branches from `first` on the stack, if
    /// it is the only one or the run may still reach further.
    fn take_likeliest(&mut self, first: usize) -> Taken {
        let opened = &self.frontier.stack[first..];
        if opened.len() > 1 {
            self.reach = self.reach.checked_sub(1)?;
        }
        let values =
            opened.iter().enumerate().filter(|(_, own)| matches!(own.next, Next::Value(_)));
        let (at, _) = values.rev().max_by(|(_, a), (_, b)| a.log_prior.total_cmp(&b.log_prior))?;
        let Branch { next: Next::Value(value), log_prior, .. } =
            self.frontier.stack.remove(first + at)
        else {
            return None;
        };
        Some((value, log_prior - self.rest.log_prior_before))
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
        self.switches = self.may_switch && (count == u64::MAX || self.depth > SUSPICIOUS_DEPTH);
        let (first, is_depth_first) = (self.frontier.stack.len(), self.frontier.is_depth_first());
        let mut taken = self.list(site, count, is_depth_first && !self.switches)?;
        if !is_depth_first {
            taken = self.take_likeliest(first);
        }
        self.frontier.arrange(first);
        let (value, log_prob) = taken.ok_or(Stop::Pause)?;
        let log_prior = self.rest.log_prior_before + log_prob;
        self.frontier.descend(&value);
        self.fresh.push(value.clone());
        self.depth += 1;
        self.rest = Rest { log_prior_before: log_prior, ..Rest::default() };
        Ok(value)
    }
}
