//! The handler that opens a branch for each outcome of each new choice.

use std::ops::Range;

use ppl_core::handler::{Handler, Site, Stop};
use ppl_core::{Fault, Random, Support, Value};

use super::frontier::{Branch, Frontier, Next, Rest, Strategy};

/// A support of up to this many outcomes is listed at once.
const SMALL: u64 = 64;
/// An execution with more choices than this suggests a model without end.
const SUSPICIOUS_DEPTH: usize = 200;

const UNLISTED: Fault = Fault::Unsupported(
    "this distribution does not list its values with `support` and `outcome`, so it cannot be \
     enumerated; use `importance`, `mh` or `smc`",
);

pub(super) struct Explorer {
    pub frontier: Frontier,
    /// Whether it has met an endless support or a very long execution.
    pub seems_endless: bool,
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
        Self { frontier, seems_endless: false, may_switch, switches, fresh, depth, rest, reach }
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

    /// Prepares to search another tree, depth first.
    #[inline]
    pub fn restart(&mut self, path: &mut Vec<Value>) {
        self.frontier.stack.clear();
        path.clear();
        (self.depth, self.rest) = (0, Rest::default());
    }

    /// The log prior of this run's choices so far.
    pub fn log_prior(&self) -> f64 {
        self.rest.log_prior_before
    }

    /// The choices of this run after those that it replays.
    pub fn fresh(&self) -> &[Value] {
        &self.fresh
    }

    /// Goes on with the only one of `outcomes`, or else opens a branch for each and pauses.
    pub fn choose_among(
        &mut self,
        outcomes: impl IntoIterator<Item = (Value, f64)>,
        log_weight: f64,
    ) -> Result<Value, Stop> {
        let (first, mut outcomes) = (self.frontier.stack.len(), outcomes.into_iter().peekable());
        self.switches = self.may_switch && self.seems_endless;
        let mut taken = outcomes.next();
        if outcomes.peek().is_some() {
            for (value, log_prob) in taken.take().into_iter().chain(outcomes) {
                self.open(Next::Value(value), log_prob, log_weight);
            }
        }
        self.go_on(first, taken)
    }

    /// Files the branches from `first` on the stack, and goes on with what was `taken`.
    #[inline(always)]
    fn go_on(&mut self, first: usize, taken: Taken) -> Result<Value, Stop> {
        self.frontier.arrange(first);
        let (value, log_prob) = taken.ok_or(Stop::Pause)?;
        let log_prior = self.rest.log_prior_before + log_prob;
        self.frontier.descend(&value);
        self.fresh.push(value.clone());
        self.depth += 1;
        self.rest = Rest { log_prior_before: log_prior, ..Rest::default() };
        Ok(value)
    }

    /// Completes `path` with the run's own choices, and gives its log prior.
    #[inline(always)]
    pub fn end(&mut self, path: &mut Vec<Value>) -> f64 {
        if !self.fresh.is_empty() {
            path.append(&mut self.fresh);
        }
        if self.switches {
            (self.may_switch, self.switches) = (false, false);
            self.frontier.switch_to_likely_first(path);
        }
        self.rest.log_prior_before
    }

    #[inline(always)]
    fn open(&mut self, next: Next, log_prob: f64, log_weight: f64) {
        let log_prior = self.rest.log_prior_before + log_prob;
        let log_score = log_prior + log_weight;
        // Unlike `push`, this builds the branch in place.
        let branch = || Branch { depth: self.depth, next, log_prior, log_score };
        self.frontier.stack.extend(std::iter::once_with(branch));
    }

    /// Opens a branch for each of these outcomes, and shows `seen` its log probability. If the search
    /// `takes_first`, that outcome is given instead.
    #[inline(always)]
    fn list(
        &mut self,
        site: &Site,
        indices: Range<u64>,
        takes_first: bool,
        mut seen: impl FnMut(f64),
    ) -> Result<Taken, Stop> {
        let mut taken = None;
        for index in indices {
            let Some((value, log_prob)) = possible(site, index)? else { continue };
            seen(log_prob);
            if takes_first && taken.is_none() {
                taken = Some((value, log_prob));
            } else {
                self.open(Next::Value(value), log_prob, site.log_weight);
            }
        }
        Ok(taken)
    }

    /// Lists the next part of a large support that has any outcome, and opens a branch for the rest.
    #[cold]
    fn list_part(&mut self, site: &Site, count: u64, takes_first: bool) -> Result<Taken, Stop> {
        const MOST_GAPS: u64 = 10_000_000;
        let mut rest = self.rest;
        let mut last_two = [f64::NEG_INFINITY; 2];
        while rest.first < count && rest.first - self.rest.first < MOST_GAPS {
            // Parts start short, since each outcome is kept until it is explored.
            let part =
                rest.first..count.min(rest.first.saturating_add((rest.first / 4).clamp(8, 1024)));
            rest.first = part.end;
            let taken = self.list(site, part, takes_first, |log_prob| {
                rest.listed += log_prob.exp();
                last_two = [last_two[1], log_prob];
            })?;
            let found_any = last_two[1] > f64::NEG_INFINITY;
            if found_any && rest.first < count {
                self.open(
                    Next::Rest(Box::new(rest)),
                    log_mass_after(rest, last_two),
                    site.log_weight,
                );
            }
            // An endless support of which nothing is left may have only gaps to come.
            if found_any || count == u64::MAX && 1.0 - rest.listed < rounding(rest) {
                return Ok(taken);
            }
        }
        if rest.first < count { Err(UNLISTED.into()) } else { Ok(None) }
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

/// The outcome at `index`, unless it has probability zero.
#[inline(always)]
fn possible(site: &Site, index: u64) -> Result<Taken, Stop> {
    match site.distribution.outcome(index) {
        Some((value, log_prob)) if log_prob.is_finite() => Ok(Some((value, log_prob))),
        Some((_, f64::NEG_INFINITY)) | None => Ok(None),
        Some((_, log_prob)) => Err(Fault::InvalidWeight(log_prob).into()),
    }
}

/// The log probability of the outcomes not yet listed. Once subtraction has no digits left, the
/// tail is taken to fall as the last two outcomes did.
fn log_mass_after(rest: Rest, [before_last, last]: [f64; 2]) -> f64 {
    let (left, rounding) = (1.0 - rest.listed, rounding(rest));
    if left > rounding || last >= before_last {
        return left.max(rounding).ln();
    }
    let log_ratio = last - before_last;
    (last + log_ratio - (-log_ratio.exp_m1()).ln()).min(rounding.ln())
}

/// How far the listed probabilities may be from their true sum. Larger counts lose more digits.
fn rounding(rest: Rest) -> f64 {
    1e-11 + 1e-13 * rest.first as f64
}

impl Handler for Explorer {
    fn choose(&mut self, site: &Site, _: &mut Random) -> Result<Value, Stop> {
        self.choose_at(site)
    }
}

impl Explorer {
    #[inline(always)]
    pub fn choose_at(&mut self, site: &Site) -> Result<Value, Stop> {
        let count = match site.distribution.support() {
            Support::Finite { count, .. } => count,
            Support::Countable { .. } => u64::MAX,
            Support::Seed { .. } => Err(Fault::Unsupported(
                "an estimate cannot be enumerated; `marginalize` by `enumerate` too, or use `mh`",
            ))?,
            Support::Other => Err(UNLISTED)?,
            _ => Err(Fault::Unsupported(
                "a continuous choice cannot be enumerated; use `importance`, `mh` or `smc`",
            ))?,
        };
        self.seems_endless |= count == u64::MAX || self.depth > SUSPICIOUS_DEPTH;
        self.switches = self.may_switch && self.seems_endless;
        let (first, is_depth_first) = (self.frontier.stack.len(), self.frontier.is_depth_first());
        let takes_first = is_depth_first && !self.switches;
        if !(takes_first && count <= SMALL) {
            return self.choose_slowly(site, count, takes_first);
        }
        for index in 0..count {
            if let Some(taken) = possible(site, index)? {
                self.list(site, index + 1..count, false, drop)?;
                return self.go_on(first, Some(taken));
            }
        }
        Err(UNLISTED.into())
    }

    /// Kept apart, so that the usual case holds its outcome in registers.
    #[inline(never)]
    fn choose_slowly(&mut self, site: &Site, count: u64, takes_first: bool) -> Result<Value, Stop> {
        let first = self.frontier.stack.len();
        let mut taken = if count <= SMALL {
            self.list(site, 0..count, takes_first, drop)?
        } else {
            self.list_part(site, count, takes_first)?
        };
        if taken.is_none() && self.frontier.stack.len() == first && self.rest.first == 0 {
            Err(UNLISTED)?;
        }
        if !self.frontier.is_depth_first() {
            taken = self.take_likeliest(first);
        }
        self.go_on(first, taken)
    }
}
