//! The effects that a model can have.
//!
//! Each effect is a few inlined instructions for the usual case. Everything else, from handlers to
//! faults, takes the calls in `slow`.

mod limits;
mod slow;

use std::ops::Range;
use std::panic::Location as Caller;

use crate::distribution::Guide;
use crate::distributions::DiscreteUniform;
use crate::handler::{Handler, Position, Runner};
use crate::{Datum, Distribution, Failure, Halt, Location, Name, Random, Value};

/// A model's way to draw random values and to weigh its execution.
///
/// Every effect returns a `Result`. Pass its error on with `?`: that is how the engine stops an
/// execution.
///
/// ```
/// use ppl_core::{Context, Halt, Trace, distributions::Bernoulli};
///
/// fn rained(cx: &mut Context) -> Result<bool, Halt> {
///     let rain = cx.sample(Bernoulli::new(0.2))?;
///     cx.observe(Bernoulli::new(if rain { 0.9 } else { 0.3 }), true)?;
///     Ok(rain)
/// }
/// assert_eq!(Trace::run(&rained, 1)?.events.len(), 2);
/// # Ok::<(), ppl_core::Failure>(())
/// ```
pub struct Context<'a> {
    pub(crate) progress: Progress,
    pub(crate) runner: &'a mut Runner,
    pub(crate) handler: Option<&'a mut dyn Handler>,
    replay: std::slice::Iter<'a, Value>,
}

/// How far one execution has come.
pub(crate) struct Progress {
    pub random: Random,
    pub log_weight: f64,
    /// How many more effects may take the fast path before the limits are checked.
    fuel: u64,
    /// Fuel for plain draws alone. There is none while a replay or a handler makes the choices.
    free_draws: u64,
    /// The number of effects so far, plus the fuel of both kinds and the values left to replay.
    granted: u64,
    stack_base: usize,
    pub stage: u64,
    /// How many stages a weight ends: one, but none inside a fold.
    pub stride: u64,
    pub counted_stages: Range<u64>,
    /// The outermost fold that is running, and its first stage.
    pub fold: Option<(Location, u64)>,
    status: Status,
}

enum Status {
    Running,
    Paused,
    Rejected(Option<Location>),
    Failed(Failure),
}

#[expect(clippy::missing_errors_doc, reason = "every effect halts alike, as the type's doc says")]
impl Context<'_> {
    /// Makes a random choice.
    #[inline(always)]
    #[track_caller]
    pub fn sample<D: Distribution>(&mut self, distribution: D) -> Result<D::Value, Halt> {
        let location = Caller::caller();
        if self.is_held(distribution.name()) {
            return self.hold(distribution, location);
        }
        if self.progress.free_draws > 0 && distribution.check().is_ok() {
            self.progress.free_draws -= 1;
            return Ok(distribution.sample(&mut self.progress.random));
        }
        if let Some(recorded) = self.replay.next() {
            return recorded.get().ok_or_else(|| self.diverge(location).into_halt());
        }
        self.sample_slowly(distribution, location).map_err(slow::Halted::into_halt)
    }

    /// Weighs the execution by the probability of `value` under `distribution`.
    #[inline(always)]
    #[track_caller]
    pub fn observe<D: Distribution>(
        &mut self,
        distribution: D,
        value: D::Value,
    ) -> Result<(), Halt> {
        if self.skips_weight() {
            return Ok(());
        }
        let valid = distribution.check().is_ok();
        let log_weight = if valid { distribution.log_prob(&value) } else { f64::NAN };
        if self.weighs_quickly(log_weight) {
            return Ok(());
        }
        self.observe_slowly(distribution, value, log_weight, Caller::caller())
            .map_err(slow::Halted::into_halt)
    }

    /// Adds `log_weight` to the execution's log weight. -∞ rejects the execution.
    #[inline(always)]
    #[track_caller]
    pub fn factor(&mut self, log_weight: f64) -> Result<(), Halt> {
        if self.skips_weight() || self.weighs_quickly(log_weight) {
            return Ok(());
        }
        self.factor_slowly(log_weight, Caller::caller()).map_err(slow::Halted::into_halt)
    }

    /// Rejects the execution unless `holds`.
    #[inline(always)]
    #[track_caller]
    pub fn condition(&mut self, holds: bool) -> Result<(), Halt> {
        if holds {
            return self.factor(0.0);
        }
        // A handler that watches is never given fuel.
        if self.progress.fuel == 0 {
            return self.factor(f64::NEG_INFINITY);
        }
        Err(self.stop(Status::Rejected(Some(Caller::caller()))).into_halt())
    }

    /// Observes each of `values` under one distribution, as a single stage.
    #[inline]
    #[track_caller]
    pub fn observe_all<D>(&mut self, distribution: D, values: &[D::Value]) -> Result<(), Halt>
    where
        D: Distribution,
    {
        self.observe_each(values, |value| (&distribution, value.clone()))
    }

    /// Observes the distribution and value that `pair` makes of each item, as a single stage. It
    /// is faster than a loop of `observe`, but SMC cannot resample in between.
    ///
    /// ```
    /// # use ppl_core::{Context, Halt, distributions::Normal};
    /// # fn line(cx: &mut Context, points: &[(f64, f64)]) -> Result<f64, Halt> {
    /// let slope = cx.sample(Normal::new(0.0, 10.0))?;
    /// cx.observe_each(points, |&(x, y)| (Normal::new(slope * x, 1.0), y))?;
    /// # Ok(slope) }
    /// ```
    #[inline]
    #[track_caller]
    pub fn observe_each<I, D>(
        &mut self,
        items: I,
        pair: impl Fn(I::Item) -> (D, D::Value),
    ) -> Result<(), Halt>
    where
        I: IntoIterator<IntoIter: Clone>,
        D: Distribution,
    {
        if self.skips_weight() {
            return Ok(());
        }
        let items = items.into_iter();
        let score = |(distribution, value): (D, D::Value)| {
            if distribution.check().is_ok() { distribution.log_prob(&value) } else { f64::NAN }
        };
        let total: f64 = items.clone().map(|item| score(pair(item))).sum();
        if total.is_finite() && !self.is_watched() {
            return self.factor(total);
        }
        // One by one, so that a trace or an error shows the single observation.
        for (distribution, value) in items.map(pair) {
            let stride = std::mem::take(&mut self.progress.stride);
            let observed = self.observe(distribution, value);
            self.progress.stride = stride;
            observed?;
        }
        self.end_stage(Caller::caller())
    }

    /// Makes a choice that is distributed as `prior` by drawing it from `guide` and correcting the
    /// weight. The guide must be able to draw every value that the posterior can have.
    #[inline]
    #[track_caller]
    pub fn guided<P, G>(&mut self, prior: P, guide: G) -> Result<P::Value, Halt>
    where
        P: Distribution,
        G: Distribution<Value = P::Value>,
    {
        let location = Caller::caller();
        let drawn = Guide { prior: &prior, guide: &guide };
        if let Some(name) = drawn.name().filter(|&name| self.is_held(Some(name))) {
            return self.hold(prior.named(name), location);
        }
        let value = self.sample(drawn)?;
        if self.progress.stage >= self.progress.counted_stages.start {
            self.require(prior.check(), location).map_err(slow::Halted::into_halt)?;
            // The correction ends no stage: resampling on it alone would undo the guide's work.
            let stride = std::mem::take(&mut self.progress.stride);
            let corrected = self.factor(prior.log_prob(&value) - guide.log_prob(&value));
            self.progress.stride = stride;
            corrected?;
        }
        Ok(value)
    }

    /// Chooses one of `options`, each as likely as any other.
    #[inline]
    #[track_caller]
    pub fn choose<'o, T>(&mut self, options: &'o [T]) -> Result<&'o T, Halt> {
        if options.is_empty() {
            return Err(Halt::from("there are no options to choose from"));
        }
        let index = self.sample(DiscreteUniform::new(0, options.len() - 1))?;
        options.get(index).ok_or_else(|| self.diverge(Caller::caller()).into_halt())
    }

    /// Runs `draw` `count` times and collects the results.
    #[inline]
    pub fn repeat<T>(
        &mut self,
        count: usize,
        mut draw: impl FnMut(&mut Context) -> Result<T, Halt>,
    ) -> Result<Vec<T>, Halt> {
        // A count past this is more likely to meet the limit on effects than to be needed.
        const MOST_RESERVED: usize = 1 << 16;
        let mut results = Vec::with_capacity(count.min(MOST_RESERVED));
        for _ in 0..count {
            results.push(draw(self)?);
        }
        Ok(results)
    }

    /// Shows a derived value in the execution's [`Trace`](crate::Trace). It changes nothing else.
    #[inline]
    #[track_caller]
    pub fn record<V: Datum>(&mut self, name: impl Into<Name>, value: &V) {
        let position = self.position(Caller::caller());
        if let Some(handler) = self.handler.as_mut().filter(|handler| handler.watches()) {
            handler.record(position, name.into(), Value::new(value.clone()));
        }
    }

    #[inline(always)]
    fn is_held(&self, name: Option<Name>) -> bool {
        name.is_some_and(|name| self.runner.environment.held.contains_key(&name))
    }

    #[inline]
    fn is_watched(&self) -> bool {
        self.handler.as_ref().is_some_and(|handler| handler.watches())
    }

    /// Passes over a weight that an earlier run of this execution has counted.
    #[inline(always)]
    fn skips_weight(&mut self) -> bool {
        let progress = &mut self.progress;
        let counted_before = progress.stage < progress.counted_stages.start;
        if counted_before {
            progress.stage += progress.stride;
        }
        counted_before
    }

    /// Counts a weight, unless it needs a closer look.
    #[inline(always)]
    fn weighs_quickly(&mut self, log_weight: f64) -> bool {
        let progress = &mut self.progress;
        let total = progress.log_weight + log_weight;
        let stage = progress.stage + progress.stride;
        let usual = total.is_finite() && progress.fuel > 0 && stage != progress.counted_stages.end;
        if usual {
            progress.log_weight = total;
            progress.stage = stage;
            progress.fuel -= 1;
        }
        usual
    }

    #[inline]
    fn position(&self, location: Location) -> Position {
        let Progress { stage, fold, .. } = self.progress;
        Position { location, stage, step: fold.map(|(at, first)| (at, (stage - first) as usize)) }
    }
}
