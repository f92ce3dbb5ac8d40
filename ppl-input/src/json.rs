//! The top level of a JSON object, without building what is below.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// An object's entries as they were written, with any repeats, and with their values unparsed.
///
/// ```
/// let object = ppl_input::JsonObject::parse(r#"{"a": 1.50, "a": [2]}"#)?;
/// let values: Vec<&str> = object.entries().map(|(_, value)| value.get()).collect();
/// assert_eq!(values, ["1.50", "[2]"]);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Debug)]
pub struct JsonObject<'a>(Vec<(Key<'a>, &'a RawValue)>);

/// Borrowed, unless it has an escape.
#[derive(Debug, serde::Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> JsonObject<'a> {
    /// Reads the whole of `text`.
    ///
    /// # Errors
    /// If it is not one JSON object.
    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(text)
    }

    /// Each key with its value, in order.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = (&str, &'a RawValue)> + Clone {
        self.0.iter().map(|(key, value)| (&*key.0, *value))
    }
}

impl<'de> Deserialize<'de> for JsonObject<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::with_capacity(16)))
    }
}

impl<'de> Visitor<'de> for JsonObject<'de> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some(entry) = entries.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
