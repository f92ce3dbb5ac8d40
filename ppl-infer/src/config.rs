//! Config lines, and their typed form.
//!
//! ```
//! use ppl_infer::config::{Config, Smc};
//!
//! let typed = Config { seed: 1, ..Smc { particles: 5000, ..Smc::default() }.into() };
//! assert_eq!(typed, "smc particles=5000 seed=1".parse()?);
//! assert_eq!(typed.to_string(), "smc particles=5000 seed=1");
//! # Ok::<(), ppl_infer::config::ConfigError>(())
//! ```

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use ppl_core::handler::Environment;
use serde::{Deserialize, Serialize};

pub use crate::algorithms::*;
use crate::contract::key::{Key, keywords};
pub use crate::error::ConfigError;
use crate::error::nearest;
pub use crate::registry::Settings;
use crate::sampler::Algorithm;

/// An algorithm with its settings.
///
/// It parses from a line, and prints and serialises as one. `{}` leaves out the keys that have
/// their default value; `{:#}` and serde include them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Config {
    /// The algorithm and its own keys.
    pub algorithm: Settings,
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

keywords!(Runaway { "error" => Self::Error, "reject" => Self::Reject });

impl Config {
    fn of(algorithm: Settings) -> Self {
        let (limit, runaway) = (Environment::DEFAULT_EFFECT_LIMIT, Runaway::Error);
        Self { algorithm, seed: 0, threads: None, timeout: None, limit, runaway, traces: false }
    }

    /// The keys of the algorithm, and then those that every algorithm has.
    fn keys(&mut self) -> Vec<Key<'_>> {
        let mut keys = self.algorithm.0.keys();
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

    /// The value of `key`, if it has one and that is a number. A size that is left open gives the
    /// size that the run starts with.
    pub fn number(&self, key: &str) -> Option<f64> {
        self.clone().keys().iter().find(|own| own.name == key)?.number()
    }

    /// The same config with each of the `key=value` pairs in `defaults` whose key it has, and has
    /// left unset or open.
    ///
    /// # Errors
    /// Says which value is wrong.
    pub fn or(mut self, defaults: &str) -> Result<Self, ConfigError> {
        for word in defaults.split_whitespace() {
            let (name, value) = pair(word)?;
            let mut keys = self.keys();
            let unset = keys.iter_mut().find(|key| key.name == name && key.text().is_none());
            unset.map_or(Ok(()), |key| key.read(value))?;
        }
        Ok(self)
    }

    /// The same config with a `divisor`th of the work. A size that is open counts as the usual one.
    #[must_use]
    pub fn shrunk(&self, divisor: u32) -> Self {
        let timeout = self.timeout.map(|timeout| timeout / divisor.max(1));
        let mut config = Self { timeout, ..self.clone() };
        config.keys().iter_mut().for_each(|key| key.shrink(divisor.max(1).into()));
        config
    }

    /// Its length, unless that is open, and the rest of what decides its draws: the same config with
    /// a length of 1, and no `threads` or `timeout`. The length is the first key that the work is in
    /// proportion to.
    pub fn split_length(&self) -> (Option<u64>, Self) {
        let mut rest = Self { threads: None, timeout: None, ..self.clone() };
        let length = rest.keys().iter_mut().find(|key| key.scales).and_then(|key| {
            let length = key.text().and(key.number());
            key.shrink(f64::MAX);
            length
        });
        (length.map(|length| length as u64), rest)
    }

    /// Checks that every value is within its limits.
    pub(crate) fn checked(mut self) -> Result<Self, ConfigError> {
        self.keys().iter().try_for_each(Key::check)?;
        Ok(self)
    }

    fn pairs(mut self) -> Vec<String> {
        self.keys().iter().filter_map(Key::pair).collect()
    }
}

fn pair(word: &str) -> Result<(&str, &str), ConfigError> {
    word.split_once('=').ok_or_else(|| ConfigError::NotAPair(word.to_owned()))
}

impl FromStr for Config {
    type Err = ConfigError;

    fn from_str(line: &str) -> Result<Self, ConfigError> {
        let mut words = line.split_whitespace();
        let mut config = Self::of(Settings::named(words.next().unwrap_or_default())?);
        let algorithm = config.algorithm.name();
        if words.clone().next().is_none() {
            // `marginalize` may read such a line for each observation.
            return Ok(config);
        }
        let mut keys = config.keys();
        let mut given = Vec::new();
        for word in words {
            let (name, value) = pair(word)?;
            let Some(key) = keys.iter_mut().find(|key| key.name == name) else {
                let known: Vec<_> = keys.iter().map(|key| key.name).collect();
                let suggestion = nearest(name, known.iter().copied());
                let found = name.to_owned();
                return Err(ConfigError::UnknownKey { algorithm, found, known, suggestion });
            };
            if given.contains(&key.name) {
                return Err(ConfigError::RepeatedKey(key.name));
            }
            given.push(key.name);
            key.read(value)?;
        }
        Ok(config)
    }
}

impl fmt::Display for Config {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let defaults =
            if f.alternate() { Vec::new() } else { Self::of(self.algorithm.0.usual()).pairs() };
        let changed = self.clone().pairs().into_iter().filter(|pair| !defaults.contains(pair));
        f.pad(&(self.algorithm.name().to_owned() + &changed.collect::<String>()))
    }
}

impl<A: Algorithm> From<A> for Config {
    fn from(algorithm: A) -> Self {
        Self::of(algorithm.into())
    }
}

impl From<&Config> for Config {
    fn from(config: &Config) -> Self {
        config.clone()
    }
}

impl From<Config> for String {
    fn from(config: Config) -> Self {
        format!("{config:#}")
    }
}

macro_rules! parse_from {
    ($($text:ty),*) => {$(
        impl TryFrom<$text> for Config {
            type Error = ConfigError;
            fn try_from(line: $text) -> Result<Self, ConfigError> { line.parse() }
        }
    )*};
}

parse_from!(&str, &&str, String, &String);
