//! The entry points.

use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use ppl_core::handler::{Environment, Held, Runner};
use ppl_core::{Choices, Context, Datum, Halt, Model, Move, Name, Random, Trace, Value};
use rustc_hash::FxHashMap;

use crate::config::{Algorithm, Runaway};
use crate::job::{Job, Problem};
use crate::mh::NamedProposal;
use crate::posterior::{Collector, Merger};
use crate::program::{Batch, Program, Returned, Typed};
use crate::room::Store;
use crate::survey::{Size, Survey, hash_of};
use crate::watch::Watch;
use crate::workers::Workers;
use crate::{Config, Draws, Error, Marginal, Posterior, Progress, Report};

/// Runs `model` under the algorithm that `config` names: a line, or a [`Config`].
///
/// A model may call this itself, and sample from the result.
///
/// ```
/// use ppl_infer::prelude::*;
///
/// let two_coins = |cx: &mut Context| {
///     let first = cx.sample(Bernoulli::new(0.5))?;
///     let second = cx.sample(Bernoulli::new(0.5))?;
///     cx.condition(first || second)?;
///     Ok(first)
/// };
/// let posterior = infer(&two_coins, "enumerate")?;
/// assert!((posterior.probability(|&first| first) - 2.0 / 3.0).abs() < 1e-12);
/// # Ok::<(), ppl_infer::Error>(())
/// ```
///
/// # Errors
/// Says what is wrong with the line or the model, or why the algorithm has no answer for it.
pub fn infer<T: Clone + Send + Sync + 'static>(
    model: &(impl Fn(&mut Context) -> Result<T, Halt> + Sync + ?Sized),
    config: impl TryInto<Config, Error: Into<Error>>,
) -> Result<Posterior<T>, Error> {
    Inference::new(config)?.run(model)
}

/// Like [`infer`], but merges equal results as it runs, so that its memory goes by distinct values
/// and not by executions. It is meant for `enumerate` lines, and takes any other too.
///
/// # Errors
/// As for [`infer`].
pub fn enumerate<T: Clone + Eq + Hash + Send + Sync + 'static>(
    model: &(impl Fn(&mut Context) -> Result<T, Halt> + Sync + ?Sized),
    config: impl TryInto<Config, Error: Into<Error>>,
) -> Result<(Marginal<T>, Report), Error> {
    let mut merger = Merger::default();
    let report = Inference::new(config)?.execute(&Typed(model), false, &mut |batch| {
        merger.add(batch.typed());
        Ok(())
    })?;
    Ok((merger.finish(), report))
}

/// An inference with the options that do not fit in a config line.
///
/// ```
/// use ppl_infer::prelude::*;
///
/// let model = |cx: &mut Context| {
///     let rain = cx.sample(Bernoulli::new(0.2).named("rain"))?;
///     cx.sample(Bernoulli::new(if rain { 0.9 } else { 0.3 }).named("wet"))?;
///     Ok(rain)
/// };
/// let posterior = Inference::new("enumerate")?.given("wet", true).run(&model)?;
/// assert!((posterior.probability(|&rain| rain) - 3.0 / 7.0).abs() < 1e-12);
/// # Ok::<(), ppl_infer::Error>(())
/// ```
#[must_use]
pub struct Inference<'a> {
    config: Config,
    held: FxHashMap<Name, Held>,
    start: Choices,
    proposals: Vec<NamedProposal<'a>>,
    identity: Option<u32>,
    on_progress: Option<Box<dyn FnMut(Progress) + 'a>>,
    stop: Option<&'a AtomicBool>,
}

impl<'a> Inference<'a> {
    /// An inference under `config`: a line, or a [`Config`].
    ///
    /// # Errors
    /// Says what is wrong with the config.
    pub fn new(config: impl TryInto<Config, Error: Into<Error>>) -> Result<Self, Error> {
        Self::under(config.try_into().map_err(Into::into)?)
    }

    fn under(config: Config) -> Result<Self, Error> {
        let (held, start, proposals, identity, on_progress, stop) = Default::default();
        Ok(Self { config: config.checked()?, held, start, proposals, identity, on_progress, stop })
    }

    /// Conditions on the named choice having `value`, as if the model had observed it.
    pub fn given(self, name: impl Into<Name>, value: impl Datum) -> Self {
        self.hold(name.into(), Value::new(value), true)
    }

    /// Sets the named choice to `value` by intervention: that says nothing about earlier choices.
    pub fn fix(self, name: impl Into<Name>, value: impl Datum) -> Self {
        self.hold(name.into(), Value::new(value), false)
    }

    fn hold(mut self, name: Name, value: Value, observed: bool) -> Self {
        self.held.insert(name, Held { value, observed, reached: AtomicBool::new(false) });
        self
    }

    /// Starts the chains of `mh` and `pg` with the named choice at `value`. The other algorithms
    /// only check the name.
    pub fn start(mut self, name: impl Into<Name>, value: impl Datum) -> Self {
        self.start = self.start.with(name, value);
        self
    }

    /// Gives `share` of all Metropolis-Hastings proposals to one that moves several named choices
    /// at once. It sees the current named choices, and returns new values for some of them. Its
    /// reverse must set the same names.
    pub fn proposal(
        mut self,
        share: f64,
        propose: impl Fn(&Choices, &mut Random) -> Option<Move<Choices>> + Sync + 'a,
    ) -> Self {
        self.proposals.push(NamedProposal { share, propose: Box::new(propose) });
        self
    }

    /// Names the model and its data, in place of the [fingerprint](Report::fingerprint) that is
    /// taken of them. Runs can then be [merged](Posterior::merge) only if they have the same name.
    pub fn identity(mut self, name: &str) -> Self {
        self.identity = Some(hash_of(name) as u32);
        self
    }

    /// Calls `report` on this thread, about twenty times a second.
    pub fn on_progress(mut self, report: impl FnMut(Progress) + 'a) -> Self {
        self.on_progress = Some(Box::new(report));
        self
    }

    /// Ends the inference as a timeout would, once `flag` is set: by Ctrl-C, say.
    pub fn stop_when(mut self, flag: &'a AtomicBool) -> Self {
        self.stop = Some(flag);
        self
    }

    /// Runs `model`.
    ///
    /// # Errors
    /// As for [`infer`].
    pub fn run<T: Clone + Send + Sync + 'static>(
        self,
        model: &(impl Fn(&mut Context) -> Result<T, Halt> + Sync + ?Sized),
    ) -> Result<Posterior<T>, Error> {
        let mut collector = Collector::default();
        let report = self.execute(&Typed(model), true, &mut |batch| {
            collector.add(batch.typed());
            Ok(())
        })?;
        Ok(collector.finish(report))
    }

    /// Runs `model`, and hands the draws to `receive` in batches in place of keeping them. Each
    /// chain's come in order. The weights of all batches are on one scale.
    ///
    /// # Errors
    /// As for [`infer`], or the first error of `receive`.
    pub fn stream<T, E>(
        self,
        model: &(impl Fn(&mut Context) -> Result<T, Halt> + Sync + ?Sized),
        mut receive: impl FnMut(Draws<T>) -> Result<(), E>,
    ) -> Result<Report, Error>
    where
        T: Clone + Send + Sync + 'static,
        E: Into<Box<dyn std::error::Error + Send + Sync>>,
    {
        let mut deliver =
            |batch: Batch| receive(batch.typed()).map_err(|error| Error::Stream(error.into()));
        self.execute(&Typed(model), false, &mut deliver)
    }

    /// If `receive` `stores` the draws, their number is bounded by memory.
    fn execute(
        self,
        program: &dyn Program,
        stores: bool,
        receive: &mut dyn FnMut(Batch) -> Result<(), Error>,
    ) -> Result<Report, Error> {
        let Self { config, held, start, proposals, identity, mut on_progress, stop } = self;
        NamedProposal::check_shares(&proposals)?;
        let Config { seed, threads, timeout, traces: keeps_choices, .. } = config;
        let mut environment = Environment { held, ..environment_of(&config) };
        let watch = Watch::over(&mut environment, timeout, stop);
        let environment = Arc::new(environment);
        let problem =
            Problem { program, start: &start, proposals: &proposals, seed, keeps_choices };
        let value_bytes = program.result_size() + size_of::<f64>();
        Workers::enter(threads, |workers| {
            let started = Instant::now();
            let mut job = Job {
                problem,
                runner: Runner::within(Arc::clone(&environment), Random::new(seed)),
                workers,
                report: Report::new(config, Arc::clone(&environment)),
                started,
                size: Size::default(),
                store: stores.then(|| Store::new(value_bytes, watch.can_interrupt(), started)),
                delivered: 0,
                receive,
                on_progress: &mut |progress| on_progress.iter_mut().for_each(|call| call(progress)),
            };
            let _enclosure = environment.enclose();
            let result = watch.run(|| run(&mut job))?;
            // A misspelt name explains a failed search better than the search does.
            if result.as_ref().err().is_none_or(Error::found_nothing) {
                check_held_names(&|cx| program.run(cx), &mut job.runner)?;
            }
            result?;
            if job.delivered == 0 {
                return Err(Error::Interrupted);
            }
            if let Some(identity) = identity {
                job.report.fingerprint = vec![identity];
            }
            job.report.runaways = job.runner.tally.runaways;
            job.report.elapsed = job.started.elapsed();
            Ok(job.report)
        })
    }
}

pub(crate) fn environment_of(config: &Config) -> Environment {
    let rejects_runaways = config.runaway == Runaway::Reject;
    Environment { effect_limit: config.limit, rejects_runaways, ..Environment::default() }
}

fn run(job: &mut Job) -> Result<(), Error> {
    let algorithm = job.report.config.algorithm.clone();
    if !matches!(algorithm, Algorithm::Mh(_) | Algorithm::Pg(_)) {
        crate::mh::check_start(job.problem, &job.runner)?;
    }
    // A nested inference is run many times over, and is small next to these.
    if !job.workers.nested {
        if !matches!(algorithm, Algorithm::Rejection(_) | Algorithm::Importance(_)) {
            crate::repeatable::check(job)?;
        }
        if algorithm.executions().is_some() {
            let mut survey = Survey::new(&job.runner);
            let model = &mut |cx: &mut Context| job.problem.program.run(cx).map(drop);
            job.report.fingerprint = survey.explore(model, &job.report.config);
            job.size = survey.size();
        }
    }
    match &algorithm {
        Algorithm::Enumerate(settings) => crate::enumerate::run(settings, job),
        Algorithm::Rejection(settings) => crate::forward::rejection(settings, job),
        Algorithm::Importance(settings) => crate::forward::importance(settings, job),
        Algorithm::Mh(settings) => crate::mh::run(settings, job),
        Algorithm::Smc(settings) => crate::smc::run(settings, job),
        Algorithm::Pg(settings) => crate::pg::run(settings, job),
    }
}

fn check_held_names(model: &Model<Returned>, runner: &mut Runner) -> Result<(), Error> {
    const RUNS_TO_FIND_NAMES: usize = 20;
    let held = &runner.environment().held;
    let unreached = held.iter().filter(|(_, held)| !held.reached.load(Ordering::Relaxed));
    let Some(name) = unreached.map(|(&name, _)| name).min() else { return Ok(()) };
    let traces = (0..RUNS_TO_FIND_NAMES).filter_map(|_| Trace::unobserved(model, runner).ok());
    let events = traces.flat_map(|trace| trace.events);
    let choices = events.filter(|event| matches!(event.effect, ppl_core::Effect::Choice(_)));
    Err(Error::unknown_name(name, choices.filter_map(|event| event.name)))
}
