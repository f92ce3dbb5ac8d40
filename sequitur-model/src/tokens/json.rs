//! Picks a value out of a JSON object without building the rest.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// An object in which to follow a path. Of two entries with one key, the last counts.
pub struct Object<'a>(Vec<(Unescaped<'a>, &'a RawValue)>);

#[derive(serde::Deserialize)]
struct Unescaped<'a>(#[serde(borrow)] Cow<'a, str>);

/// The line with quotes around the numbers that Python writes and JSON lacks.
pub fn quote_non_finite(line: &str) -> Cow<'_, str> {
    static STRING_OR_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""(?:[^"\\]|\\.)*"|(NaN|-?Infinity)"#).expect("the pattern is valid")
    });
    STRING_OR_NUMBER.replace_all(line, |found: &Captures| match found.get(1) {
        Some(number) => format!("\"{}\"", number.as_str()),
        None => found[0].to_owned(),
    })
}

/// A list is quicker to fill than a map, for the one or two keys that are looked up.
impl<'de> Visitor<'de> for Object<'de> {
    type Value = Self;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some(entry) = entries.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

impl<'a> Object<'a> {
    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        let mut json = serde_json::Deserializer::from_str(text);
        let object = json.deserialize_map(Self(Vec::with_capacity(16)))?;
        json.end().map(|()| object)
    }

    /// The value at a dotted path: a string's contents, or anything else as it was written. A null
    /// counts as missing.
    pub fn text_at(&self, path: &str) -> serde_json::Result<Option<Cow<'a, str>>> {
        let Some((mut value, mut rest)) = self.step(path) else { return Ok(None) };
        while let Some(path) = rest {
            let found = match value.get().as_bytes().first() {
                Some(b'{') => Object::parse(value.get())?.step(path),
                Some(b'[') => {
                    let items: Vec<&RawValue> = serde_json::from_str(value.get())?;
                    let (index, rest) = first_key(path);
                    index.parse().ok().and_then(|index: usize| Some((*items.get(index)?, rest)))
                }
                _ => None,
            };
            let Some(found) = found else { return Ok(None) };
            (value, rest) = found;
        }
        Ok(match value.get() {
            "null" => None,
            text if text.starts_with('"') => Some(serde_json::from_str::<Unescaped>(text)?.0),
            text => Some(Cow::Borrowed(text)),
        })
    }

    /// Follows one key of a path. A key may itself hold dots, so the whole path is tried first.
    fn step<'p>(&self, path: &'p str) -> Option<(&'a RawValue, Option<&'p str>)> {
        [(path, None), first_key(path)].into_iter().find_map(|(key, rest)| {
            let entry = |fits: fn(&str, &str) -> bool| {
                self.0.iter().rfind(|(name, _)| fits(&name.0, key)).map(|entry| (entry.1, rest))
            };
            entry(str::eq).or_else(|| entry(str::eq_ignore_ascii_case))
        })
    }
}

fn first_key(path: &str) -> (&str, Option<&str>) {
    path.split_once('.').map_or((path, None), |(key, rest)| (key, Some(rest)))
}
