//! A readable record of one execution.

use std::fmt::{self, Debug};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::context::{Handler, Plan};
use crate::runner::{Outcome, Runner, with_deep_stack};
use crate::site::{Position, Site, Stop, Weight};
use crate::{Datum, Failure, Fault, Location, Model, Name, Random, Value};

/// Everything that one execution did. It prints as a table, an effect to a line.
///
/// ```
/// use ppl_core::{Context, Distribution, Trace, distributions::Poisson};
///
/// let trace = Trace::run(&|cx: &mut Context| cx.sample(Poisson::new(4.0).named("calls")), 1)?;
/// assert_eq!(trace.get::<usize>("calls"), trace.value);
/// # Ok::<(), ppl_core::Failure>(())
/// ```
#[derive(Clone, Debug)]
pub struct Trace<T> {
    /// The effects, in order.
    pub events: Vec<Event>,
    /// What the model returned, or `None` if its last event rejected it.
    pub value: Option<T>,
    misread_as: Arc<OnceLock<&'static str>>,
}

/// One effect of an execution.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// Which effect of the execution it is.
    pub address: Address,
    /// The name that the model gave it.
    pub name: Option<Name>,
    /// What kind of effect it is.
    pub effect: Effect,
    /// The log probability of a choice or an observation, or the log weight of a factor.
    pub log_prob: f64,
}

/// The kinds of effect, with their values.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// A `sample`.
    Choice(Value),
    /// An `observe`.
    Observation {
        /// The value that was observed.
        value: Value,
        /// A fresh draw from the same distribution: what this execution predicts.
        replicate: Value,
    },
    /// A `factor` or a `condition`.
    Factor,
    /// The correction of a `guided` choice.
    Correction,
    /// A `record`.
    Record(Value),
}

/// What makes an effect "the same one" in two executions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    /// The place of the outermost enclosing `fold`, and the index of its step.
    pub step: Option<(Location, usize)>,
    /// The effect's place in the source.
    pub location: Location,
    /// How often that place was reached before, within the step.
    pub visit: usize,
}

impl<T> Trace<T> {
    /// Runs `model` once, drawing each choice from its distribution.
    ///
    /// # Errors
    /// Reports a fault of the model.
    pub fn run(model: &Model<T>, seed: u64) -> Result<Self, Failure> {
        with_deep_stack(|| Self::replay(model, &[], &mut Runner::new(seed)))?
    }

    /// Runs `model` once with `choices` as the values of its first choices.
    ///
    /// # Errors
    /// Reports a fault of the model, or choices that it could not have made.
    pub fn replay(
        model: &Model<T>,
        choices: &[Value],
        runner: &mut Runner,
    ) -> Result<Self, Failure> {
        let trace = Tracer::new(choices, true).run(model, runner)?;
        let made = trace.events.iter().filter(|event| matches!(event.effect, Effect::Choice(_)));
        if made.count() < choices.len() {
            return Err(Failure::new(Fault::NotRepeatable, None));
        }
        Ok(trace)
    }

    /// Runs `model` once with its observations ignored, for prior prediction. Conditions and
    /// factors still count.
    ///
    /// # Errors
    /// Reports a fault of the model.
    pub fn unobserved(model: &Model<T>, runner: &mut Runner) -> Result<Self, Failure> {
        Tracer::new(&[], false).run(model, runner)
    }

    /// The log probability of the choices and the weights together.
    pub fn log_joint(&self) -> f64 {
        self.events.iter().map(|event| event.log_prob).sum()
    }

    /// The log weight that it has apart from its observations: that of factors and of guides.
    pub fn log_prior_weight(&self) -> f64 {
        let counts = |event: &&Event| matches!(event.effect, Effect::Factor | Effect::Correction);
        self.events.iter().filter(counts).map(|event| event.log_prob).sum()
    }

    /// The value of the last choice, observation or record called `name`, if its type is `V`.
    pub fn get<V: Datum>(&self, name: impl Into<Name>) -> Option<V> {
        let name = Some(name.into());
        let value = self.events.iter().rev().find(|event| event.name == name)?.value()?.get();
        self.note_type::<V>(value.is_some());
        value
    }

    /// The log probability of each observation, in order: the pointwise log-likelihood.
    pub fn log_likelihoods(&self) -> impl Iterator<Item = f64> {
        let observed = |event: &&Event| matches!(event.effect, Effect::Observation { .. });
        self.events.iter().filter(observed).map(|event| event.log_prob)
    }

    /// Each value that was observed, in order, with a fresh draw from its distribution.
    pub fn observations(&self) -> impl Iterator<Item = (&Value, &Value)> {
        self.events.iter().filter_map(|event| match &event.effect {
            Effect::Observation { value, replicate } => Some((value, replicate)),
            _ => None,
        })
    }

    /// A fresh draw in place of each observation of type `V`, in order: a replicate of the data.
    pub fn replicates<V: Datum>(&self) -> Vec<V> {
        let replicates: Vec<_> = self.observations().filter_map(|(_, own)| own.get()).collect();
        self.note_type::<V>(!replicates.is_empty() || self.log_likelihoods().next().is_none());
        replicates
    }

    fn note_type<V>(&self, is_right: bool) {
        if !is_right {
            _ = self.misread_as.set(std::any::type_name::<V>());
        }
    }

    /// Calls `read`, unless it asks [`get`](Self::get) or [`replicates`](Self::replicates) for a
    /// type that the values do not have.
    ///
    /// # Errors
    /// Gives the name of that type.
    pub fn read<R>(self, read: impl FnOnce(Self) -> R) -> Result<R, &'static str> {
        let misread_as = Arc::clone(&self.misread_as);
        let result = read(self);
        misread_as.get().map_or(Ok(result), |&name| Err(name))
    }
}

impl Event {
    /// The value that was chosen, observed or recorded.
    pub fn value(&self) -> Option<&Value> {
        match &self.effect {
            Effect::Choice(value) | Effect::Observation { value, .. } | Effect::Record(value) => {
                Some(value)
            }
            Effect::Factor | Effect::Correction => None,
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.location.file(), self.location.line())?;
        if let Some((_, step)) = self.step {
            write!(f, " step {step}")?;
        }
        if self.visit > 0 {
            write!(f, " #{}", self.visit)?;
        }
        Ok(())
    }
}

impl<T: Debug> fmt::Display for Trace<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let addresses: Vec<_> = self.events.iter().map(|event| event.address.to_string()).collect();
        let width = addresses.iter().map(String::len).max().unwrap_or(0).max("where".len());
        writeln!(f, "{:width$}  effect   {:>10}  value", "where", "log prob")?;
        for (event, address) in self.events.iter().zip(&addresses) {
            let effect = match event.effect {
                Effect::Choice(_) => "sample",
                Effect::Observation { .. } => "observe",
                Effect::Factor => "factor",
                Effect::Correction => "guide",
                Effect::Record(_) => "record",
            };
            write!(f, "{address:width$}  {effect:7}  {:10.4}", event.log_prob)?;
            match (event.name, event.value()) {
                (Some(name), Some(value)) => writeln!(f, "  {name} = {value:?}")?,
                (None, Some(value)) => writeln!(f, "  {value:?}")?,
                (_, None) => writeln!(f)?,
            }
        }
        match &self.value {
            Some(value) => write!(f, "returned {value:?}, log joint {:.4}", self.log_joint()),
            None => write!(f, "rejected"),
        }
    }
}

/// As `value`, and the numbers among its `replicates`, so that a posterior of traces prints.
impl<T: Serialize> Serialize for Trace<T> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let replicates: Vec<_> =
            self.observations().flat_map(|(_, replicate)| replicate.numbers()).collect();
        let mut fields = to.serialize_struct("Trace", 2)?;
        fields.serialize_field("value", &self.value)?;
        fields.serialize_field("replicates", &replicates)?;
        fields.end()
    }
}

struct Tracer<'a> {
    choices: std::slice::Iter<'a, Value>,
    counts_observations: bool,
    events: Vec<Event>,
    /// Visits by location, within the step of that stage or outside any.
    visits: FxHashMap<(Option<u64>, Location), usize>,
}

impl<'a> Tracer<'a> {
    fn new(choices: &'a [Value], counts_observations: bool) -> Self {
        let (events, visits) = Default::default();
        Self { choices: choices.iter(), counts_observations, events, visits }
    }

    fn run<T>(mut self, model: &Model<T>, runner: &mut Runner) -> Result<Trace<T>, Failure> {
        let value = match runner.run_with(model, Plan::handled_by(&mut self))? {
            Outcome::Finished { value, .. } => Some(value),
            Outcome::Paused { .. } | Outcome::Rejected => None,
        };
        Ok(Trace { events: self.events, value, misread_as: Arc::default() })
    }

    fn add(&mut self, position: Position, name: Option<Name>, effect: Effect, log_prob: f64) {
        let Position { location, stage, step } = position;
        let visits = self.visits.entry((step.map(|_| stage), location)).or_default();
        let address = Address { step, location, visit: *visits };
        *visits += 1;
        self.events.push(Event { address, name, effect, log_prob });
    }
}

impl Handler for Tracer<'_> {
    fn choose(&mut self, site: &Site, random: &mut Random) -> Result<Value, Stop> {
        let value = self.choices.next().cloned().unwrap_or_else(|| site.distribution.draw(random));
        let possible = site.distribution.score(&value).filter(|&score| score > f64::NEG_INFINITY);
        let log_prob = possible.ok_or(Fault::NotRepeatable)?;
        self.add(site.position, site.distribution.name(), Effect::Choice(value.clone()), log_prob);
        Ok(value)
    }

    fn watches(&self) -> bool {
        true
    }

    fn weigh(&mut self, weight: &Weight, random: &mut Random) -> f64 {
        let Some((distribution, value)) = weight.observed.clone() else {
            let effect = if weight.is_correction { Effect::Correction } else { Effect::Factor };
            self.add(weight.position, None, effect, weight.log_weight);
            return weight.log_weight;
        };
        let effect = Effect::Observation { value, replicate: distribution.draw(random) };
        self.add(weight.position, distribution.name(), effect, weight.log_weight);
        if self.counts_observations { weight.log_weight } else { 0.0 }
    }

    fn record(&mut self, position: Position, name: Name, value: Value) {
        self.add(position, Some(name), Effect::Record(value), 0.0);
    }
}
