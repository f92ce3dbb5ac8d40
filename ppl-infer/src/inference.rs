//! The entry points.

use std::hash::Hash;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use ppl_core::{Choices, Context, Datum, Halt, Move, Name, Random, Value};

use crate::config::Config;
use crate::contract::draws::Draws;
use crate::contract::program::{Batch, Program, Typed};
use crate::contract::rates::Acceptance;
use crate::driver::audit::hash_of;
use crate::driver::checkpoint::{Checkpoint, Keeping};
use crate::driver::rounds::{Job, OnStart};
use crate::error::Error;
use crate::mcmc::named::{Named, Propose};
use crate::posterior::{Collector, Marginal, Merger, Posterior};
use crate::report::{Hold, Report};
use crate::sampler::{Problem, Progress, Size, USUAL_EFFECTIVE};
use crate::transition::Transition;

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
    Ok((merger.finish(report.trust()), report))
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
    held: Vec<Hold>,
    start: Choices,
    transition: Option<Box<dyn Transition + 'a>>,
    proposals: Vec<(f64, Box<Propose<'a>>)>,
    additions: Vec<(f64, Box<dyn Transition + 'a>)>,
    identity: Option<u32>,
    on_progress: Option<Box<dyn FnMut(Progress) + 'a>>,
    on_start: Option<Box<OnStart<'a>>>,
    stop: Option<&'a AtomicBool>,
    keeping: Option<Keeping<'a>>,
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
        let (held, start, transition, proposals, additions, identity, on_progress, stop) =
            Default::default();
        Ok(Self {
            config: config.checked()?,
            held,
            start,
            transition,
            proposals,
            additions,
            identity,
            on_progress,
            on_start: None,
            stop,
            keeping: None,
        })
    }

    /// Its config.
    pub fn config(&self) -> &Config {
        &self.config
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
        self.held.push(Hold { name, value, observed });
        self
    }

    /// Starts the chains of `mh`, `pg` and `nuts`, and the search of `vi` and `map`, with the named
    /// choice at `value`. The other algorithms only check the name.
    pub fn start(mut self, name: impl Into<Name>, value: impl Datum) -> Self {
        self.start = self.start.with(name, value);
        self
    }

    /// Has `mh`, `smc`, `pg` and `nuts` move executions by `transition`, in place of their own moves.
    pub fn transition(mut self, transition: impl Transition + 'a) -> Self {
        self.transition = Some(Box::new(transition));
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
        self.proposals.push((share, Box::new(propose)));
        self
    }

    /// Gives `share` of all steps to `transition`, such as a [`Jump`](crate::algorithm::Jump), and
    /// leaves the rest to the usual moves.
    pub fn also(mut self, share: f64, transition: impl Transition + 'a) -> Self {
        self.additions.push((share, Box::new(transition)));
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

    /// Calls `begin` before the first draw, with what is known of the run by then.
    pub fn on_start(mut self, begin: impl FnOnce(&Report) + 'a) -> Self {
        self.on_start = Some(Box::new(begin));
        self
    }

    /// Has a [`stream`](Self::stream) go on `from` a checkpoint, and give `keep` one `every` so
    /// often and at its end. The caller must keep the draws that were delivered before each.
    /// `ppl_report::Checkpoints` does all of that with files.
    pub fn checkpoints<E: Into<Box<dyn std::error::Error + Send + Sync>>>(
        mut self,
        from: Option<Checkpoint>,
        every: Duration,
        mut keep: impl FnMut(&Checkpoint) -> Result<(), E> + 'a,
    ) -> Self {
        let keep = move |own: &Checkpoint| keep(own).map_err(|error| Error::Stream(error.into()));
        self.keeping = Some(Keeping { from, every, keep: Box::new(keep) });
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
        let report =
            self.execute(&Typed(model), true, &mut |batch| collector.add(batch.typed()))?;
        collector.finish(report)?.sealed(&|cx| model(cx).map(drop))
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

    fn execute(
        self,
        model: &dyn Program,
        keeps_draws: bool,
        receive: &mut dyn FnMut(Batch) -> Result<(), Error>,
    ) -> Result<Report, Error> {
        let Self {
            config,
            held,
            start,
            transition,
            proposals,
            additions,
            identity,
            mut on_progress,
            stop,
            ..
        } = self;
        let (on_start, keeping) = (self.on_start, self.keeping);
        if keeps_draws && keeping.is_some() {
            Err(Error::Unsupported("only a `stream` can keep checkpoints"))?;
        }
        let named = |own| Box::new(Named(own, Acceptance::default())) as Box<dyn Transition>;
        let mut moves: Vec<_> =
            proposals.iter().map(|(share, own)| (*share, named(&**own))).collect();
        moves.extend(additions.into_iter().map(|(share, own)| (share, own as _)));
        let total: f64 = moves.iter().map(|(share, _)| share).sum();
        if !(total <= 1.0 + 1e-12 && moves.iter().all(|&(share, _)| share >= 0.0)) {
            Err(Error::Unsupported(
                "the shares of proposals must not be negative, and must sum to at most 1",
            ))?;
        }
        let problem = Problem {
            model,
            seed: config.seed,
            keeps_choices: config.traces,
            keeps_draws,
            is_saved: keeping.is_some(),
            start: &start,
            size: Size::default(),
            effective: USUAL_EFFECTIVE,
            own_transition: transition.as_deref(),
            proposals: &moves,
        };
        let on_progress = &mut |progress| on_progress.iter_mut().for_each(|call| call(progress));
        let report = Report::new(config, held);
        Job { problem, report, identity, stop, keeping, on_start, receive, on_progress }.run()
    }
}
