//! The stored form of a grammar: `{"version": 1, "rules": [[{"token": …}, {"rule": 1}], …],
//! "sequence_ends": […]}`. Loading checks it.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Grammar, Symbol};
use crate::version::Version;

#[derive(Serialize, Deserialize)]
struct Saved<Rule> {
    version: Version<1>,
    rules: Vec<Rule>,
    sequence_ends: Vec<usize>,
}

impl<T: Serialize> Serialize for Grammar<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (rules, sequence_ends) = (self.rules().collect(), self.sequence_ends.clone());
        Saved { version: Version, rules, sequence_ends }.serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Grammar<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let saved = Saved::<Vec<Symbol<T>>>::deserialize(deserializer)?;
        Self::from_rules(saved.rules)
            .and_then(|grammar| grammar.with_sequence_ends(saved.sequence_ends))
            .map_err(Error::custom)
    }
}
