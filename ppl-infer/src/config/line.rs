//! Parses and prints config lines.

use std::fmt;
use std::str::FromStr;

use super::{Algorithm, Config};
use crate::error::{did_you_mean, nearest};

/// What is wrong with a config line.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// The first word is not an algorithm.
    #[error(
        "a config line starts with an algorithm ({}), not {found:?}{}",
        Algorithm::NAMES.join(", "),
        did_you_mean(*.suggestion)
    )]
    UnknownAlgorithm {
        /// The word.
        found: String,
        /// The nearest algorithm.
        suggestion: Option<&'static str>,
    },
    /// A later word has no `=`.
    #[error("expected key=value, with no spaces around the `=`, but found {0:?}")]
    NotAPair(String),
    /// The algorithm has no such key.
    #[error(
        "`{algorithm}` has no key {found:?} (it has {}){}",
        .known.join(", "),
        did_you_mean(*.suggestion)
    )]
    UnknownKey {
        /// The algorithm.
        algorithm: &'static str,
        /// The key.
        found: String,
        /// The keys that it has.
        known: Vec<&'static str>,
        /// The nearest of them.
        suggestion: Option<&'static str>,
    },
    /// A key is given twice.
    #[error("`{0}` is given twice")]
    RepeatedKey(&'static str),
    /// A value has the wrong form, or is out of range.
    #[error("`{key}` must be {expected}, not {found:?}")]
    InvalidValue {
        /// The key.
        key: &'static str,
        /// What it takes.
        expected: String,
        /// What it was given.
        found: String,
    },
}

impl Config {
    /// Checks that every value is within its limits.
    pub(crate) fn checked(mut self) -> Result<Self, ConfigError> {
        for key in self.keys() {
            let (least, most) = key.range;
            if key.setting.magnitude().is_some_and(|number| !(least..=most).contains(&number)) {
                let expected = match most {
                    f64::MAX => "finite".to_owned(),
                    _ => format!("between {least} and {most}"),
                };
                let found = key.setting.write().unwrap_or_default();
                return Err(ConfigError::InvalidValue { key: key.name, expected, found });
            }
        }
        Ok(self)
    }

    fn pairs(mut self) -> Vec<(&'static str, Option<String>)> {
        self.keys().iter().map(|key| (key.name, key.setting.write())).collect()
    }
}

impl FromStr for Config {
    type Err = ConfigError;

    fn from_str(line: &str) -> Result<Self, ConfigError> {
        let mut words = line.split_whitespace();
        let first = words.next().unwrap_or_default();
        let algorithm =
            Algorithm::default_of(first).ok_or_else(|| ConfigError::UnknownAlgorithm {
                found: first.to_owned(),
                suggestion: nearest(first, Algorithm::NAMES.iter().copied()),
            })?;
        let mut config = Self::from(algorithm);
        let algorithm = config.algorithm.name();
        let mut keys = config.keys();
        let mut given = Vec::new();
        for word in words {
            let (name, value) =
                word.split_once('=').ok_or_else(|| ConfigError::NotAPair(word.to_owned()))?;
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
            key.setting.read(value).map_err(|expected| ConfigError::InvalidValue {
                key: key.name,
                expected,
                found: value.to_owned(),
            })?;
        }
        config.checked()
    }
}

impl fmt::Display for Config {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = self.algorithm.name();
        let defaults = Algorithm::default_of(name).map(|default| Self::from(default).pairs());
        let defaults = defaults.filter(|_| !f.alternate()).unwrap_or_default();
        let changed = self.clone().pairs().into_iter().filter(|pair| !defaults.contains(pair));
        let pairs = changed.filter_map(|(key, value)| Some(format!(" {key}={}", value?)));
        f.pad(&(name.to_owned() + &pairs.collect::<String>()))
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
