//! Sums an inner model's choices out of an outer one.

use std::any::Any;
use std::sync::Arc;

use ppl_core::handler::{Runner, Sums, Trust};
use ppl_core::real::Recording;
use ppl_core::{Choices, Context, Distribution, Halt, Random, Real, Support};

use crate::config::{Config, Enumerate, Importance, Smc, Tempering};
use crate::contract::program::{Batch, Program, Typed};
use crate::contract::stats::Dependence;
use crate::driver::workers::enter;
use crate::error::Error;
use crate::mcmc::single::Single;
use crate::posterior::{Collector, Posterior};
use crate::report::Report;
use crate::sampler::{Problem, Round, Sampler, Size, USUAL_EFFECTIVE};

/// The sizes of a line that names none. It is run for each outer execution, so they are small.
const USUAL: &str = "particles=250 samples=250";
/// The most paths that an enumeration lists by default, and the draws that stand for more.
const LISTED: u64 = 4096;
const DRAWN: u64 = 100;

/// Gives [`Context`] its `marginalize`.
pub trait Marginalize {
    /// Weighs this execution by the evidence of `model`, and gives its posterior. Evidence of zero
    /// rejects the execution.
    ///
    /// Under `enumerate` the weight is exact, and `nuts` can differentiate it. Under `smc` or
    /// `importance` it is an unbiased estimate whose seed is a choice of this execution, so that the
    /// outer inference is still exact: `mh` is then particle marginal Metropolis-Hastings.
    ///
    /// `nuts` is quickest if `model` returns `()`, since it then need not be run for each draw.
    ///
    /// ```
    /// use ppl_infer::prelude::*;
    ///
    /// let model = |cx: &mut Context| {
    ///     let share = cx.sample_real(Beta::new(1.0, 1.0))?;
    ///     cx.marginalize("enumerate", &|cx: &mut Context| {
    ///         let is_high = cx.sample(Bernoulli::new(share))?;
    ///         cx.observe(Bernoulli::new(if is_high { 0.9 } else { 0.1 }), true)
    ///     })?;
    ///     Ok(share.value())
    /// };
    /// assert!((infer(&model, "nuts")?.expectation(|&share| share) - 19.0 / 30.0).abs() < 0.03);
    /// # Ok::<(), ppl_infer::Error>(())
    /// ```
    ///
    /// # Errors
    /// Halts as any effect does. A line that cannot give an unbiased evidence fails the inference.
    #[track_caller]
    fn marginalize<T: Clone + Send + Sync + 'static>(
        &mut self,
        config: impl TryInto<Config, Error: Into<Error>>,
        model: &(impl Fn(&mut Context) -> Result<T, Halt> + Sync + ?Sized),
    ) -> Result<Posterior<T>, Halt>;
}

impl Marginalize for Context<'_> {
    fn marginalize<T: Clone + Send + Sync + 'static>(
        &mut self,
        config: impl TryInto<Config, Error: Into<Error>>,
        model: &(impl Fn(&mut Context) -> Result<T, Halt> + Sync + ?Sized),
    ) -> Result<Posterior<T>, Halt> {
        let mut collector = Collector::default();
        let config: Config = config.try_into().map_err(Into::into)?;
        // Such a posterior holds nothing but its evidence, which a replay can give.
        let unit = (&() as &dyn Any).downcast_ref::<T>();
        let unit = unit.filter(|_| config.algorithm.get::<Enumerate>().is_some() && !config.traces);
        if let (Some(unit), Sums::Known(sums)) = (unit, self.sums())
            && let Some(weight) = sums.next()
        {
            self.factor(weight)?;
            let mut report = Report::new(config, Vec::new());
            (report.stats.dependence, report.stats.log_evidence) =
                (Dependence::Exact, Some(weight));
            return Ok(Posterior::certain(unit.clone(), report));
        }
        let (report, weight, trust) =
            weigh(self, config, &Typed(model), &mut |batch| collector.add(batch.typed()))?;
        if let (Some(_), Sums::Noted(sums)) = (unit, self.sums()) {
            sums.push(weight);
            // What is left out depends on the values, which a replay does not know.
            if trust != Trust::default() || report.unexplored.is_some() {
                *self.sums() = Sums::Ignored;
            }
        }
        Ok(collector.finish(report)?.summed_out(weight, trust))
    }
}

/// Gives the report, the weight, and how far a use of the posterior falls short of exact.
#[track_caller]
fn weigh(
    cx: &mut Context,
    config: Config,
    model: &dyn Program,
    receive: &mut dyn FnMut(Batch) -> Result<(), Error>,
) -> Result<(Report, Real, Trust), Halt> {
    let (mut config, size) = unbiased(config)?;
    if let Some(size) = size {
        config.seed = cx.sample(Seed(size))?;
    }
    let mut report = Report::new(config, Vec::new());
    let differentiates = size.is_none() && cx.is_recording();
    let runner =
        &mut Runner::within(Arc::new(report.environment()), Random::new(report.config.seed));
    let mut run = || run(&mut report, (model, runner), differentiates, receive);
    // The evidence is worked out twice, and the plain numbers of the first time do not count.
    let weight = match if differentiates { Recording::heeding(false, run) } else { run() } {
        Err(error) if error.found_nothing() => f64::NEG_INFINITY.into(),
        other => other?,
    };
    cx.count_inner_work(runner.tally.effects);
    let is_cut_off =
        size.is_none() && report.stats.trust().is_doubted && report.unexplored.is_some();
    let unexplored = report.unexplored.unwrap_or(0.0);
    let of_weight = report.inner.least(Trust { error: 0.0, unexplored, is_doubted: is_cut_off });
    of_weight.rely_on();
    cx.factor(weight)?;
    // With its seed among the choices, a draw from an estimate is as good as an exact one.
    let trust = if size.is_some() { of_weight } else { report.stats.trust() };
    Ok((report, weight, trust))
}

/// Fixes what would otherwise adapt to the run, and gives the size of a random one.
fn unbiased(config: Config) -> Result<(Config, Option<u64>), Error> {
    let (config, refuse) = (config.checked()?, |why| Err(Error::Unsupported(why)));
    if config.timeout.is_some() {
        return refuse(
            "`marginalize` takes no `timeout`, which would bias it; give it to the outer line",
        );
    } else if config.algorithm.get::<Enumerate>().is_some() {
        return Ok((config, None));
    }
    let config = config.or(USUAL)?;
    let size = match (config.algorithm.get::<Smc>(), config.algorithm.get::<Importance>()) {
        (Some(smc), _) if smc.temper == Tempering::Adaptive => {
            return refuse(
                "`temper=true` would bias `marginalize`; name the steps, as in `temper=20`",
            );
        }
        (Some(smc), _) => smc.particles as u64,
        (_, Some(importance)) => importance.samples,
        _ => {
            return refuse(
                "`marginalize` needs an unbiased evidence: use `enumerate`, `smc` or `importance`",
            );
        }
    };
    Ok((config, Some(size)))
}

/// An inference with no clock, threads or audit. It fills in `report`, and gives the log evidence.
fn run(
    report: &mut Report,
    (model, runner): (&dyn Program, &mut Runner),
    differentiates: bool,
    receive: &mut dyn FnMut(Batch) -> Result<(), Error>,
) -> Result<Real, Error> {
    let (environment, config) = (Arc::clone(runner.environment()), &report.config);
    // The usual transition would fit itself to the particles.
    let (start, moves) = (Choices::new(), Single::default());
    let problem = Problem {
        effective: USUAL_EFFECTIVE,
        model,
        seed: config.seed,
        keeps_choices: config.traces,
        keeps_draws: true,
        is_saved: false,
        start: &start,
        size: Size::default(),
        own_transition: Some(&moves),
        proposals: &[],
    };
    let mut batches = Vec::new();
    let mut complete = |sampler: &mut dyn Sampler, runner: &mut Runner| {
        let round = Round { work: 1 << 20, threads: 1, time_used: None, pace: 0.0 };
        while !sampler.advance(round, runner, &mut batches)?.is_complete() {}
        Ok::<_, Error>(())
    };
    let (sampler, real) = enter(&environment, || {
        let Some(settings) = config.algorithm.get::<Enumerate>() else {
            let mut sampler = config.algorithm.0.start(problem, runner)?;
            return complete(&mut *sampler, runner).map(|()| (sampler, None));
        };
        let drawing = Enumerate { samples: settings.samples.or(Some(DRAWN)), ..*settings };
        let mut sampler = drawing.begin(problem, settings.samples.unwrap_or(LISTED), runner);
        if differentiates {
            sampler.search.differentiate();
        }
        complete(&mut sampler, runner)?;
        let real = sampler.search.real_log_evidence();
        Ok((Box::new(sampler) as Box<dyn Sampler>, real))
    })?;
    let mut stats = enter(&environment, || sampler.finish(runner, &mut batches))?;
    (stats.runaways, stats.inner) = (runner.tally.runaways, environment.trust());
    batches.into_iter().filter(|batch| !batch.is_empty()).try_for_each(receive)?;
    let plain = stats.log_evidence.unwrap_or(f64::NAN);
    report.stats = stats;
    Ok(real.unwrap_or(plain.into()))
}

/// The seed of an estimate from this many particles or samples.
struct Seed(u64);

impl Distribution for Seed {
    type Value = u64;

    fn sample(&self, random: &mut Random) -> u64 {
        random.seed()
    }

    /// Up to a constant, which would only distort a trace's joint density.
    fn log_prob(&self, _: &u64) -> f64 {
        0.0
    }

    fn support(&self) -> Support {
        Support::Seed { size: self.0 }
    }
}
