//! Tries algorithms in turn, until one gives a result that can be believed.

use std::ops::Range;

use ppl_core::Fault;
use ppl_core::handler::Runner;
use serde::{Deserialize, Serialize};

use crate::contract::key::Key;
use crate::contract::program::Batch;
use crate::contract::saved::Saved;
use crate::contract::stats::Stats;
use crate::contract::warning::Concern;
use crate::error::Error;
use crate::sampler::{Algorithm, Problem, Progress, Round, Sampler, Started};

/// Once this many effects are spent, a few seconds' worth, a doubtful result is given as it is
/// before another run of the same algorithm is begun.
const PATIENCE: u64 = 1 << 26;
/// How many [attempts](crate::Draws::attempt) of its own a candidate may number.
const OWN_ATTEMPTS: usize = 16;

/// An algorithm to try, and why.
pub struct Candidate {
    name: &'static str,
    note: String,
    #[expect(clippy::type_complexity)]
    start: Box<dyn for<'a> Fn(Problem<'a>, &mut Runner) -> Started<'a> + Send>,
    effects: Option<u64>,
    evidence_error: f64,
}

impl Candidate {
    /// `why` finishes the sentence "chose this line, since …".
    pub fn new<A: Algorithm>(algorithm: A, why: &str) -> Self {
        let pairs = |mut own: A| own.keys().iter().filter_map(Key::pair).collect::<Vec<_>>();
        let usual = pairs(A::default());
        let changed: String =
            pairs(algorithm.clone()).into_iter().filter(|own| !usual.contains(own)).collect();
        Self {
            name: A::NAME,
            note: format!("chose `{}{changed}`, since {why}", A::NAME),
            start: Box::new(move |problem, runner| algorithm.start(problem, runner)),
            effects: None,
            evidence_error: f64::INFINITY,
        }
    }

    /// Gives it up once it has taken this many effects.
    #[must_use]
    pub fn within(self, effects: u64) -> Self {
        Self { effects: Some(effects), ..self }
    }

    /// Holds it in doubt unless its log evidence is known to within `error`.
    #[must_use]
    pub fn to_within(self, error: f64) -> Self {
        Self { evidence_error: error, ..self }
    }
}

/// The [`Sampler`] that gives the first result that is not in doubt, or else the best.
pub struct Attempts<'a> {
    problem: Problem<'a>,
    /// The next is last.
    waiting: Vec<Candidate>,
    running: Option<Running<'a>>,
    /// The numbers of the candidates that have begun.
    begun: Range<usize>,
    /// The runner's effects when the first of those began.
    first_effect: u64,
    /// With how far it is from good enough.
    best: Option<(f64, Vec<Batch>, Stats)>,
    failure: Option<Error>,
    earlier: u64,
}

struct Running<'a> {
    candidate: Candidate,
    sampler: Box<dyn Sampler + 'a>,
    draws: Vec<Batch>,
    has_draws: bool,
    last_effect: u64,
}

/// Where the attempts stand. Those that have ended are not saved, but made again.
#[derive(Serialize, Deserialize)]
struct Position {
    effective: f64,
    begun: Range<usize>,
    first_effect: u64,
    running: Option<Saved>,
}

impl<'a> Attempts<'a> {
    /// Tries `candidates` in order.
    pub fn new(problem: Problem<'a>, mut candidates: Vec<Candidate>) -> Self {
        candidates.reverse();
        let (running, begun, first_effect, best, failure, earlier) = Default::default();
        Self { problem, waiting: candidates, running, begun, first_effect, best, failure, earlier }
    }

    /// Begins the next candidate, unless one is running.
    fn begin(&mut self, runner: &mut Runner) -> Result<(), Error> {
        let Some(candidate) = self.waiting.pop_if(|_| self.running.is_none()) else {
            return Ok(());
        };
        if self.begun.is_empty() {
            self.first_effect = runner.tally.effects;
        }
        (runner.tally.runaways, self.begun.end) = (0, self.begun.end + 1);
        let last_effect = candidate.effects.map_or(u64::MAX, |own| runner.tally.effects + own);
        let sampler = (candidate.start)(self.problem, runner)?;
        let (draws, has_draws) = Default::default();
        self.running = Some(Running { candidate, sampler, draws, has_draws, last_effect });
        Ok(())
    }

    fn first_attempt(&self) -> usize {
        OWN_ATTEMPTS * (self.begun.end - 1)
    }

    /// Takes the new draws of the current candidate. They are held until it has proved the best, unless
    /// a checkpoint must have them. Says whether there were any.
    fn take(&self, mut new: Vec<Batch>, held: &mut Vec<Batch>, out: &mut Vec<Batch>) -> bool {
        new.retain(|batch| !batch.is_empty());
        new.iter_mut().for_each(|batch| batch.draws.attempt += self.first_attempt());
        let has_draws = !new.is_empty();
        if self.problem.is_saved { out } else { held }.append(&mut new);
        has_draws
    }

    /// Advances the current candidate, or the next. Gives its progress unless it has ended.
    fn try_next(
        &mut self,
        mut round: Round,
        runner: &mut Runner,
        out: &mut Vec<Batch>,
    ) -> Result<Option<Progress>, Error> {
        self.begin(runner)?;
        let Some(mut run) = self.running.take() else { return Ok(None) };
        if run.candidate.effects.is_some() {
            // Where it is given up must not depend on the clock.
            round.work = 1;
        }
        // Nor may what a checkpoint will have made again.
        round.time_used.take_if(|_| self.problem.is_saved);
        let mut new = Vec::new();
        let progress = run.sampler.advance(round, runner, &mut new);
        run.has_draws |= self.take(new, &mut run.draws, out);
        let is_given_up = runner.tally.effects > run.last_effect;
        self.running = Some(run);
        let progress = progress?;
        let done = self.earlier + progress.done;
        if progress.is_complete() {
            self.earlier = done;
            self.conclude(runner, out)?;
        } else if is_given_up {
            (self.earlier, self.running) = (done, None);
        }
        Ok(Some(Progress { done, total: None, ..progress }))
    }

    fn conclude(&mut self, runner: &mut Runner, out: &mut Vec<Batch>) -> Result<(), Error> {
        let Some(Running { candidate, sampler, mut draws, has_draws, .. }) = self.running.take()
        else {
            return Ok(());
        };
        let mut new = Vec::new();
        let mut stats = sampler.finish(runner, &mut new)?;
        let has_draws = self.take(new, &mut draws, out) || has_draws;
        stats.attempt += self.first_attempt();
        stats.runaways = runner.tally.runaways;
        stats.notes.insert(0, candidate.note);
        let few = stats.effective.map_or(0.0, |own| self.problem.effective / own);
        let vague =
            stats.evidence_error.map_or(0.0, |own| (own / candidate.evidence_error).powi(2));
        // No other algorithm would have fewer runaways.
        let is_doubted =
            Stats { runaways: 0, ..stats.clone() }.concerns(1).any(|own| own.concern.casts_doubt());
        let shortfall = few.max(vague) + if is_doubted { 100.0 } else { 0.0 };
        // A larger run of the same kind would most likely miss it too.
        let is_lost = stats.warnings.iter().any(|own| own.concern == Concern::MissedMode);
        if shortfall <= 1.0 {
            self.waiting.clear();
        } else if is_lost || runner.tally.effects - self.first_effect > PATIENCE {
            self.waiting.retain(|next| next.name != candidate.name && shortfall > 16.0);
        }
        if has_draws && self.best.as_ref().is_none_or(|best| shortfall <= best.0) {
            self.best = Some((shortfall, draws, stats));
        }
        Ok(())
    }
}

impl Sampler for Attempts<'_> {
    fn advance(
        &mut self,
        round: Round,
        runner: &mut Runner,
        out: &mut Vec<Batch>,
    ) -> Result<Progress, Error> {
        let between = Progress { done: self.earlier, total: None, unit: "runs" };
        match self.try_next(round, runner, out) {
            Ok(progress) => {
                Ok(progress.unwrap_or(Progress { total: Some(self.earlier), ..between }))
            }
            Err(error) if suits_another(&error) => {
                (self.failure, self.running) = (Some(error), None);
                Ok(between)
            }
            Err(error) => Err(error),
        }
    }

    fn finish(
        mut self: Box<Self>,
        runner: &mut Runner,
        out: &mut Vec<Batch>,
    ) -> Result<Stats, Error> {
        // What a timeout has cut short is better than nothing.
        if self.best.is_none() {
            self.conclude(runner, out)?;
        }
        let (_, mut draws, stats) = self.best.ok_or(self.failure.unwrap_or(Error::Interrupted))?;
        out.append(&mut draws);
        runner.tally.runaways = stats.runaways;
        Ok(stats)
    }

    fn width(&self) -> u64 {
        self.running.as_ref().map_or(1, |run| run.sampler.width())
    }

    fn save(&self) -> Result<Option<Saved>, Error> {
        let running = match self.running.as_ref().map(|run| run.sampler.save()) {
            // A candidate that cannot be saved is begun again.
            Some(Ok(None) | Err(Error::CannotSave(_))) => return Ok(None),
            other => other.transpose()?.flatten(),
        };
        let (effective, begun) = (self.problem.effective, self.begun.clone());
        Saved::of(&Position { effective, begun, first_effect: self.first_effect, running })
            .map(Some)
    }

    fn restore(&mut self, saved: &Saved, round: Round, runner: &mut Runner) -> Result<(), Error> {
        let Position { effective, begun, first_effect, running } = saved.read()?;
        // A higher goal has other candidates, whose draws must not be taken for the earlier ones.
        if effective != self.problem.effective {
            self.begun = begun.end..begun.end;
            return Ok(());
        }
        (self.begun, runner.tally.effects) = (begun.start..begun.start, first_effect);
        let ended = begun.end - usize::from(running.is_some());
        while self.running.is_some() || self.begun.end < ended && !self.waiting.is_empty() {
            self.advance(Round { work: 1 << 16, ..round }, runner, &mut Vec::new())?;
        }
        let Some(saved) = running else { return Ok(()) };
        self.begin(runner)?;
        let run = self.running.as_mut().ok_or(Error::ForeignCheckpoint("algorithm"))?;
        run.has_draws = true;
        run.sampler.restore(&saved, round, runner)
    }
}

/// Whether an error is of the algorithm, and not of the model.
fn suits_another(error: &Error) -> bool {
    match error {
        Error::Model(failure) => matches!(failure.fault(), Fault::Unsupported(_)),
        Error::TooManyExecutions { .. } | Error::OutOfMemory { .. } | Error::Unsupported(_) => true,
        other => other.found_nothing(),
    }
}
