//! SMC on data that keeps arriving.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ppl_core::handler::Runner;
use ppl_core::{Context, Halt, Model, Random, State};

use crate::algorithms::smc::Run;
use crate::config::{Config, Smc, Tempering};
use crate::contract::program::Typed;
use crate::contract::stats::Stats;
use crate::driver::audit::Audit;
use crate::driver::workers::{enter, pool_for, run_on};
use crate::error::Error;
use crate::mcmc::tuned::Tuned;
use crate::posterior::Posterior;
use crate::report::Report;
use crate::sampler::Size;

type Step<'a, S, Item> = dyn Fn(&mut Context, S, &Item) -> Result<S, Halt> + Sync + 'a;

/// A particle filter that takes one item at a time, without starting over.
///
/// It is SMC on `fold(init(cx)?, items, step)`, paused after the last item so far. Parameters go in
/// the state; `rejuvenate` keeps them from collapsing. It keeps the items, and takes as many as the
/// line's `limit`.
///
/// ```
/// use ppl_infer::prelude::*;
///
/// let start = |cx: &mut Context| cx.sample(Normal::new(0.0, 1.0));
/// let mut tracker = Filter::new("smc", start, |cx, position, &reading| {
///     let position = cx.sample(Normal::new(position, 1.0))?;
///     cx.observe(Normal::new(position, 0.1), reading)?;
///     Ok(position)
/// })?;
/// for reading in [0.5, 1.5, 2.0] {
///     tracker.push(reading)?;
///     assert!((tracker.posterior()?.expectation(|&position| position) - reading).abs() < 0.1);
/// }
/// # Ok::<(), ppl_infer::Error>(())
/// ```
pub struct Filter<'a, S, Item> {
    parts: Parts<'a, S, Item>,
    /// `None` once a step has failed.
    run: Option<Run<'static>>,
    /// Follows one particle of its own through the items, for the fingerprint.
    audit: Audit,
    audited: Option<S>,
    runner: Runner,
    report: Report,
    last_step: Duration,
}

struct Parts<'a, S, Item> {
    init: Box<Model<'a, S>>,
    step: Box<Step<'a, S, Item>>,
    /// `None` first, for the step that runs `init`.
    items: Vec<Option<Item>>,
}

impl<S: State, Item: Sync> Parts<'_, S, Item> {
    fn advance(&self, cx: &mut Context, state: Option<S>, item: Option<&Item>) -> Result<S, Halt> {
        match state.zip(item) {
            Some((state, item)) => (self.step)(cx, state, item),
            None => (self.init)(cx),
        }
    }

    fn model(&self, cx: &mut Context) -> Result<S, Halt> {
        let state = cx.fold(None, &self.items, |cx, state, item| {
            self.advance(cx, state, item.as_ref()).map(Some)
        })?;
        Ok(state.ok_or("the filter has not started")?)
    }
}

impl<'a, S: State, Item: Sync> Filter<'a, S, Item> {
    /// A filter under an `smc` line, with its particles drawn from `init`.
    ///
    /// # Errors
    /// Says what is wrong with the line or with `init`.
    pub fn new(
        config: impl TryInto<Config, Error: Into<Error>>,
        init: impl Fn(&mut Context) -> Result<S, Halt> + Sync + 'a,
        step: impl Fn(&mut Context, S, &Item) -> Result<S, Halt> + Sync + 'a,
    ) -> Result<Self, Error> {
        let config = config.try_into().map_err(Into::into)?.checked()?;
        let is_plain = config.timeout.is_none() && !config.traces;
        let smc = config
            .algorithm
            .get::<Smc>()
            .filter(|smc| is_plain && smc.temper == Tempering::Off && smc.populations == 1);
        let smc = smc.ok_or(Error::Unsupported(
            "a filter needs an `smc` line without `temper`, `populations`, `timeout` or `traces`",
        ))?;
        let moves = Box::new(Tuned::new(smc.redraw, None));
        let run = Some(Run::new(smc.clone(), Size::default(), config.seed, false, moves)?);
        let report = Report::new(config, Vec::new());
        let runner =
            Runner::within(Arc::new(report.environment()), Random::new(report.config.seed));
        let mut filter = Self {
            parts: Parts { init: Box::new(init), step: Box::new(step), items: Vec::new() },
            run,
            audit: Audit::new(&runner, &report.config),
            audited: None,
            runner,
            report,
            last_step: Duration::ZERO,
        };
        filter.take_step(None)?;
        Ok(filter)
    }

    /// Runs one more step, on `item`.
    ///
    /// # Errors
    /// Reports a fault of the step, or that all particles died. The filter is then spent.
    pub fn push(&mut self, item: Item) -> Result<(), Error> {
        self.take_step(Some(item))
    }

    fn take_step(&mut self, item: Option<Item>) -> Result<(), Error> {
        let started = Instant::now();
        let mut run = self.run.take().ok_or(SPENT)?;
        self.parts.items.push(item);
        let (parts, runner) = (&self.parts, &mut self.runner);
        let pool = pool_for(self.last_step.as_secs_f64(), self.report.config.threads, runner);
        enter(&Arc::clone(runner.environment()), || {
            run_on(pool, runner, |threads, runner| {
                run.swarm.parallel = threads > 1;
                run.step(&Typed(&|cx: &mut Context| parts.model(cx)), runner)
            })?;
            let item = parts.items.last().and_then(Option::as_ref);
            let moved = self.audit.run(|cx| parts.advance(cx, self.audited.clone(), item));
            self.audited = moved.or(self.audited.take());
            Ok(())
        })?;
        (self.run, self.last_step) = (Some(run), started.elapsed());
        self.report.elapsed += self.last_step;
        Ok(())
    }

    /// The posterior of the state, given the items so far.
    ///
    /// # Errors
    /// Says that the filter is spent.
    pub fn posterior(&self) -> Result<Posterior<S>, Error> {
        let mut run = self.run.clone().ok_or(SPENT)?;
        // Leaving the fold adds no weight, so resampling for it would only add noise.
        (run.settings.ess, run.swarm.parallel) = (0.0, false);
        let (model, mut runner) =
            (Typed(&|cx: &mut Context| self.parts.model(cx)), self.runner.clone());
        enter(self.runner.environment(), || run.step(&model, &mut runner))?;
        let (batch, stats) = run.conclude(&model, false);
        let mut report = self.report.clone();
        report.stats =
            Stats { runaways: runner.tally.runaways, inner: runner.environment().trust(), ..stats };
        report.fingerprint = vec![self.audit.hash()];
        Posterior::restore([batch.typed()], report)
    }
}

const SPENT: Error = Error::Unsupported("the filter cannot go on after an error");
