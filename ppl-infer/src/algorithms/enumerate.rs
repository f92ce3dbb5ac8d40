//! Exact inference by enumeration, as in WebPPL (Goodman and Stuhlmüller, 2014).

use ppl_core::distributions::log_sum_exp;

use super::limits::{MOST_ATTEMPTS, MOST_SAMPLES};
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
/// The most paths that are listed by default.
const LISTED: u64 = 1 << 21;

/// Visits every execution of a discrete model, and merges those whose loops reach alike states.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Enumerate {
    /// The order. By default depth-first, but likely-first under a bound or in an endless model.
    pub strategy: Option<Strategy>,
    /// Stops after this many executions, rejected ones included.
    pub executions: Option<u64>,
    /// Where a `scan` has more paths than this, this many exact draws stand for them. By default two
    /// million are listed, and the draws are 10,000, or as few as 400 of long paths.
    pub samples: Option<u64>,
}

impl Algorithm for Enumerate {
    const NAME: &'static str = "enumerate";
    const IS_RANDOM: bool = false;

    fn keys(&mut self) -> Vec<Key<'_>> {
        vec![
            Key::new("strategy", &mut self.strategy),
            Key::new("executions", &mut self.executions).within(1.0, MOST_ATTEMPTS),
            Key::new("samples", &mut self.samples).within(1.0, MOST_SAMPLES),
        ]
    }

    fn start<'a>(&self, problem: Problem<'a>, runner: &mut Runner) -> Started<'a> {
        Ok(Box::new(self.begin(problem, self.samples.unwrap_or(LISTED), runner)))
    }
}

impl Enumerate {
    /// A run that lists at most `listed` paths.
    pub(crate) fn begin<'a>(
        &self,
        problem: Problem<'a>,
        listed: u64,
        runner: &Runner,
    ) -> Enumeration<'a> {
        let &Self { strategy, executions: bound, samples } = self;
        let usual = if bound.is_some() { Strategy::LikelyFirst } else { Strategy::DepthFirst };
        let mut search =
            Search::new(problem, strategy.unwrap_or(usual), strategy.is_none(), runner);
        match bound {
            Some(bound) => search.merge_within(bound),
            None => search.list_at_most(listed),
        }
        Enumeration { problem, search, bound, samples, listed: 0, has_ended: false }
    }
}

pub(crate) struct Enumeration<'a> {
    problem: Problem<'a>,
    pub search: Search<'a>,
    bound: Option<u64>,
    samples: Option<u64>,
    /// How many results it has given with their exact weights.
    listed: u64,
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
        let end = search.executions() + search.steps() + BATCH;
        while !self.has_ended && search.executions() + search.steps() < end {
            if runner.is_interrupted() {
                return Err(Error::Interrupted);
            }
            self.has_ended = !search.explore(batch, runner)?
                || search.executions() >= self.bound.unwrap_or_else(|| search.affordable());
            if search.is_at_a_long_branch() {
                break;
            }
        }
        search.settle(runner);
        self.listed += batch.len() as u64;
        if !self.has_ended && search.is_endless() {
            let (log_prior, log_share) = search.open();
            self.has_ended = log_prior < NEGLIGIBLE && log_share < NEGLIGIBLE;
        }
        let done = search.executions();
        Ok(Progress { done, total: self.has_ended.then_some(done), unit: "executions" })
    }

    fn finish(
        mut self: Box<Self>,
        runner: &mut Runner,
        out: &mut Vec<Batch>,
    ) -> Result<Stats, Error> {
        let executions = self.search.executions() + self.search.steps();
        let log_evidence = self.search.log_evidence();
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
        let stats = Stats {
            dependence: Dependence::Exact,
            log_evidence: Some(log_evidence),
            unexplored: (log_unexplored > f64::NEG_INFINITY).then_some(unexplored),
            executions,
            warnings: warning.into_iter().collect(),
            ..Stats::default()
        };
        let Some(steps) = self.search.unlisted_steps() else { return Ok(stats) };
        let count = self.samples.unwrap_or(((1 << 20) / steps.max(1)).clamp(400, 10_000));
        self.search.draw(count, out.push_mut(self.problem.model.batch()), runner)?;
        Ok(Stats {
            dependence: Dependence::Independent,
            evidence_error: Some(0.0),
            effective: Some(count as f64),
            executions: count + self.listed,
            notes: vec![
                "too many paths to list: exact evidence, and independent exact draws".into(),
            ],
            remedy: "Try more `samples`.".into(),
            ..stats
        })
    }
}
