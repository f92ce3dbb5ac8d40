//! The typed form of a config line.
//!
//! ```
//! use ppl_infer::config::{Config, Smc};
//!
//! let typed = Config { seed: 1, ..Smc { particles: 5000, ..Smc::default() }.into() };
//! assert_eq!(typed, "smc particles=5000 seed=1".parse()?);
//! assert_eq!(typed.to_string(), "smc particles=5000 seed=1");
//! # Ok::<(), ppl_infer::config::ConfigError>(())
//! ```

mod algorithms;
mod line;
mod setting;

use std::time::Duration;

pub use algorithms::{
    Algorithm, Enumerate, Importance, Mh, Pg, Rejection, Resampling, Smc, Strategy, Tempering,
};
pub use line::ConfigError;
use ppl_core::handler::Environment;
use serde::{Deserialize, Serialize};
use setting::Key;

/// An algorithm with its settings.
///
/// It parses from a line, and prints and serialises as one. `{}` leaves out the keys that have
/// their default value; `{:#}` and serde include them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Config {
    /// The algorithm and its own keys.
    pub algorithm: Algorithm,
    /// The same seed gives the same result on any number of threads. 0 by default.
    pub seed: u64,
    /// The most threads to use. By default, one for each core.
    pub threads: Option<usize>,
    /// When to stop and return what has been gathered.
    pub timeout: Option<Duration>,
    /// The most effects in one step of a `fold`, and in the rest of an execution.
    pub limit: u64,
    /// What an execution that is too long or too deep means.
    pub runaway: Runaway,
    /// Whether to keep each draw's choices, for [`Posterior::traces`](crate::Posterior::traces).
    pub traces: bool,
}

/// What an execution that is too long or too deep means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runaway {
    /// The inference fails.
    Error,
    /// The execution has probability zero. The report says how many there were.
    Reject,
}

impl Config {
    /// The keys of the algorithm, and then those that every algorithm has.
    fn keys(&mut self) -> Vec<Key<'_>> {
        let mut keys = self.algorithm.keys();
        keys.extend([
            Key::new("seed", &mut self.seed),
            Key::new("threads", &mut self.threads).within(1.0, 1024.0),
            Key::new("timeout", &mut self.timeout).within(0.0, 1e9),
            Key::new("limit", &mut self.limit).within(1.0, 1e15),
            Key::new("runaway", &mut self.runaway),
            Key::new("traces", &mut self.traces),
        ]);
        keys
    }
}

impl<A: Into<Algorithm>> From<A> for Config {
    fn from(algorithm: A) -> Self {
        Self {
            algorithm: algorithm.into(),
            seed: 0,
            threads: None,
            timeout: None,
            limit: Environment::DEFAULT_EFFECT_LIMIT,
            runaway: Runaway::Error,
            traces: false,
        }
    }
}

impl From<&Config> for Config {
    fn from(config: &Config) -> Self {
        config.clone()
    }
}
