//! Exact inference by enumeration, as in WebPPL (Goodman and Stuhlmüller, 2014).

use ppl_core::distributions::log_sum_exp;

use super::limits::MOST_ATTEMPTS;
use crate::algorithm::{
    Algorithm, Batch, Concern, Dependence, Error, Key, Problem, Progress, Round, Runner, Sampler,
    Search, Started, Stats, Strategy,
};

/// An endless search stops when the open branches have this little prior mass, and together are this
/// far below the evidence: about 10⁻²⁰.
const NEGLIGIBLE: f64 = -46.0;
/// At the default bound, an answer is given only if the prior mass left is this small: about 10⁻³.
const TOLERABLE: f64 = -7.0;
/// The executions between two tests of whether to stop.
const BATCH: u64 = 1 << 14;

/// Visits every execution of a discrete model.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Enumerate {
    /// The order. By default depth-first, but likely-first under a bound or in an endless model.
    pub strategy: Option<Strategy>,
    /// Stops after this many executions, rejected ones included.
    pub executions: Option<u64>,
}

impl Algorithm for Enumerate {
    const NAME: &'static str = "enumerate";
    const IS_RANDOM: bool = false;

    fn keys(&mut self) -> Vec<Key<'_>> {
        vec![
            Key::new("strategy", &mut self.strategy),
            Key::new("executions", &mut self.executions).within(1.0, MOST_ATTEMPTS),
        ]
    }

    fn start<'a>(&self, problem: Problem<'a>, _: &mut Runner) -> Started<'a> {
        let &Self { strategy, executions: bound } = self;
        let usual = if bound.is_some() { Strategy::LikelyFirst } else { Strategy::DepthFirst };
        let search = Search::new(problem, strategy.unwrap_or(usual), strategy.is_none());
        Ok(Box::new(Enumeration { problem, search, bound, has_ended: false }))
    }
}

struct Enumeration<'a> {
    problem: Problem<'a>,
    search: Search<'a>,
    bound: Option<u64>,
    has_ended: bool,
}

impl Sampler for Enumeration<'_> {
    fn advance(
        &mut self,
        _: Round,
        runner: &mut Runner,
        out: &mut Vec<Batch>,
    ) -> Result<Progress, Error> {
        let (search, batch) = (&mut self.search, out.push_mut(self.problem.model.batch()));
        let end = search.executions() + BATCH;
        while !self.has_ended && search.executions() < end {
            if runner.is_interrupted() {
                return Err(Error::Interrupted);
            }
            self.has_ended = !search.explore(batch, runner)?
                || search.executions() >= self.bound.unwrap_or_else(|| search.affordable());
        }
        if !self.has_ended && search.is_endless() {
            let (log_prior, log_share) = search.open();
            self.has_ended = log_prior < NEGLIGIBLE && log_share < NEGLIGIBLE;
        }
        let done = search.executions();
        Ok(Progress { done, total: self.has_ended.then_some(done), unit: "executions" })
    }

    fn finish(self: Box<Self>, runner: &mut Runner, _: &mut Vec<Batch>) -> Result<Stats, Error> {
        let (executions, log_evidence) = (self.search.executions(), self.search.log_evidence());
        let (log_open, log_share) = self.search.open();
        let log_unexplored = log_sum_exp([log_open, self.search.log_dropped()]);
        let unexplored = log_unexplored.exp().min(1.0);
        let is_empty = log_evidence == f64::NEG_INFINITY;
        let is_far_from_done = log_open > TOLERABLE || is_empty && log_open > f64::NEG_INFINITY;
        if self.has_ended && self.bound.is_none() && is_far_from_done {
            return Err(Error::TooManyExecutions { executions, unexplored });
        } else if is_empty {
            let most_rejecting = runner.tally.most_rejecting();
            return Err(Error::Impossible { attempts: executions, most_rejecting });
        }
        let may_matter = log_share > NEGLIGIBLE / 2.0;
        let warning =
            may_matter.then(|| Concern::Unexplored.warn(Stats::unexplored_warning(unexplored)));
        Ok(Stats {
            dependence: Dependence::Exact,
            log_evidence: Some(log_evidence),
            unexplored: (log_unexplored > f64::NEG_INFINITY).then_some(unexplored),
            executions,
            warnings: warning.into_iter().collect(),
            ..Stats::default()
        })
    }
}
