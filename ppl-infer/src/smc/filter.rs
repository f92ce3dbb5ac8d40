//! SMC on data that keeps arriving.

use std::sync::Arc;
use std::time::Instant;

use ppl_core::handler::Runner;
use ppl_core::{Context, Halt, Model, Random, State};

use super::sampler::Sampler;
use crate::config::{Algorithm, Tempering};
use crate::inference::environment_of;
use crate::posterior::Collector;
use crate::program::{Returned, Typed};
use crate::survey::{Size, Survey};
use crate::workers::Workers;
use crate::{Config, Error, Posterior, Report};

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
    sampler: Option<Sampler<'static>>,
    /// Follows one particle of its own through the items, for the fingerprint.
    survey: Survey,
    surveyed: Option<S>,
    runner: Runner,
    report: Report,
    is_heavy: bool,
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
        let sampler = match &config.algorithm {
            Algorithm::Smc(smc)
                if smc.temper == Tempering::Off && config.timeout.is_none() && !config.traces =>
            {
                Sampler::new(smc, Size::default(), config.seed, false, &[])?
            }
            _ => Err(Error::Unsupported(
                "a filter needs an `smc` line without `temper`, `timeout` or `traces`",
            ))?,
        };
        let environment = Arc::new(environment_of(&config));
        let runner = Runner::within(Arc::clone(&environment), Random::new(config.seed));
        let mut filter = Self {
            parts: Parts { init: Box::new(init), step: Box::new(step), items: Vec::new() },
            sampler: Some(sampler),
            survey: Survey::new(&runner),
            surveyed: None,
            runner,
            report: Report::new(config, environment),
            is_heavy: false,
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
        let mut sampler = self.sampler.take().ok_or(SPENT)?;
        self.parts.items.push(item);
        let (parts, runner) = (&self.parts, &mut self.runner);
        let step = |parallel, runner: &mut Runner| {
            sampler.step(&Typed(&|cx: &mut Context| parts.model(cx)), parallel, runner)
        };
        Workers::enter(self.report.config.threads, |workers| {
            workers.run(self.is_heavy, runner, step)?;
            let item = parts.items.last().and_then(Option::as_ref);
            let moved = self.survey.run(|cx| parts.advance(cx, self.surveyed.clone(), item));
            self.surveyed = moved.ok().flatten().or(self.surveyed.take());
            Ok(())
        })?;
        self.sampler = Some(sampler);
        self.is_heavy = started.elapsed() > 2 * super::WORTH_SHARING;
        self.report.elapsed += started.elapsed();
        Ok(())
    }

    /// The posterior of the state, given the items so far.
    ///
    /// # Errors
    /// Says that the filter is spent.
    pub fn posterior(&self) -> Result<Posterior<S>, Error> {
        let mut sampler = self.sampler.clone().ok_or(SPENT)?;
        // Leaving the fold adds no weight, so resampling for it would only add noise.
        sampler.settings.ess = 0.0;
        let mut runner = self.runner.clone();
        Workers::enter(Some(1), |_| {
            sampler.step(&Typed(&|cx: &mut Context| self.parts.model(cx)), false, &mut runner)
        })?;
        let mut report = self.report.clone();
        report.runaways = runner.tally.runaways;
        report.fingerprint = vec![self.survey.hash()];
        let mut draws = sampler.conclude(false, &mut report);
        let states = draws.values.drain(..).map(Returned::typed).collect();
        let mut collector = Collector::default();
        collector.add(draws.with_values(states));
        Ok(collector.finish(report))
    }
}

const SPENT: Error = Error::Unsupported("the filter cannot go on after an error");
