//! What an inference says about itself.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use ppl_core::handler::{Environment, Held, Runner};
use ppl_core::{Name, Random, Value};
use serde::{Deserialize, Serialize};

use crate::config::{Config, Runaway};
use crate::contract::stats::Stats;

/// What an inference did, apart from its draws. It dereferences to its [`Stats`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// The config that it ran under.
    pub config: Config,
    /// Tells its model and data from others, so that their runs are not merged. It is hashes of the
    /// values and weights in ever more executions on a fixed random stream, or one of the name
    /// given to [`Inference::identity`](crate::Inference::identity). Two agree if one starts with
    /// the other. A nested inference has none.
    pub fingerprint: Vec<u32>,
    /// What its algorithm says.
    #[serde(flatten)]
    pub stats: Stats,
    /// The time that it took.
    pub elapsed: Duration,
    /// The runs that it was [merged](crate::Posterior::merge) from, if it was.
    pub merged: Vec<MergedRun>,
    /// How many times random draws have been added to the results, each on a new stream.
    redrawn: u64,
    #[serde(default)]
    held: Vec<Hold>,
}

impl std::ops::Deref for Report {
    type Target = Stats;

    fn deref(&self) -> &Stats {
        &self.stats
    }
}

impl Report {
    pub(crate) fn new(config: Config, held: Vec<Hold>) -> Self {
        let (fingerprint, stats, elapsed, merged, redrawn) = Default::default();
        Self { config, fingerprint, stats, elapsed, merged, redrawn, held }
    }

    /// The limits and set values that its model runs under.
    pub(crate) fn environment(&self) -> Environment {
        let mut environment = Environment::default();
        environment.effect_limit = self.config.limit;
        environment.rejects_runaways = self.config.runaway == Runaway::Reject;
        for Hold { name, value, observed } in self.held.iter().cloned() {
            environment
                .held
                .insert(name, Held { value, observed, reached: AtomicBool::new(false) });
        }
        environment
    }

    /// A runner that runs the model as the inference did, on a stream that nothing has used yet.
    pub fn next_runner(&mut self) -> Runner {
        self.redrawn = self.redrawn.wrapping_add(1);
        let stream = Random::stream(self.config.seed, u64::MAX - self.redrawn);
        Runner::within(Arc::new(self.environment()), stream)
    }
}

/// One of the runs that a posterior was merged from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MergedRun {
    /// Its seed.
    pub seed: u64,
    /// Its own estimate of the log evidence.
    pub log_evidence: Option<f64>,
    /// The number of trials that this is the mean of.
    #[serde(default)]
    pub(crate) trials: f64,
}

/// A value that was `given` or `fix`ed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "SavedHold", into = "SavedHold")]
pub(crate) struct Hold {
    pub name: Name,
    pub value: Value,
    pub observed: bool,
}

#[derive(Serialize, Deserialize)]
struct SavedHold {
    label: String,
    index: Option<usize>,
    /// `None` for a type that cannot be saved. Using it after loading is then an error.
    value: Option<SavedValue>,
    observed: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum SavedValue {
    Truth(bool),
    Integer(i64),
    Real(f64),
    Reals(Vec<f64>),
    Text(String),
}

impl From<Hold> for SavedHold {
    fn from(Hold { name, value, observed }: Hold) -> Self {
        let saved = (value.get().map(SavedValue::Truth))
            .or(value.convert().map(SavedValue::Integer))
            .or(value.get().map(SavedValue::Real))
            .or(value.get().map(SavedValue::Reals))
            .or(value.get().map(SavedValue::Text));
        Self { label: name.label().into(), index: name.index(), value: saved, observed }
    }
}

impl From<SavedHold> for Hold {
    fn from(SavedHold { label, index, value, observed }: SavedHold) -> Self {
        let label: &'static str = label.leak();
        let value = match value {
            Some(SavedValue::Truth(own)) => Value::new(own),
            Some(SavedValue::Integer(own)) => Value::new(own),
            Some(SavedValue::Real(own)) => Value::new(own),
            Some(SavedValue::Reals(own)) => Value::new(own),
            Some(SavedValue::Text(own)) => Value::new(own),
            None => Value::new(None::<std::convert::Infallible>),
        };
        Self { name: index.map_or(label.into(), |index| (label, index).into()), value, observed }
    }
}
