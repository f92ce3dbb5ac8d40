//! One line of a batch.

use serde::de::{DeserializeOwned, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::{Error, Examples};

/// A line of JSON Lines, `{"id", "positive", "negative", "alphabet"?}`. Other fields are ignored,
/// unless one looks like a slip for a field that is missing.
///
/// ```
/// let task = regex_model::Task::parse(r#"{"id": 7, "positive": ["a"], "negative": ["a"]}"#);
/// assert_eq!(task.id.unwrap().get(), "7");
/// assert!(task.examples.is_err());
/// ```
#[derive(Debug)]
pub struct Task {
    /// Any JSON value, exactly as it was written, to be echoed.
    pub id: Option<Box<RawValue>>,
    /// The examples, or what is wrong with the line.
    pub examples: Result<Examples, Error>,
}

impl Task {
    /// Reads a line. A faulty one keeps its `id` if that much can be read.
    #[must_use]
    pub fn parse(line: &str) -> Self {
        let mut json = serde_json::Deserializer::from_str(line);
        match json.deserialize_map(Fields(Vec::new())).and_then(|task| json.end().map(|()| task)) {
            Ok(task) => {
                Self { id: task.get("id").map(RawValue::to_owned), examples: task.examples() }
            }
            Err(error) => {
                let message = if error.is_data() {
                    r#"a task is an object, such as {"positive": ["ab"]}"#.into()
                } else {
                    let column = error.column();
                    let rest = &line[line.floor_char_boundary(column.saturating_sub(1))..];
                    let near: String = rest.chars().take(20).collect();
                    format!(
                        "not valid JSON, at column {column}, near {near:?}; each line holds one whole task"
                    )
                };
                Self { id: None, examples: Err(Error::Malformed(message)) }
            }
        }
    }
}

/// An object's fields as they were written, with any repeats.
struct Fields<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Visitor<'de> for Fields<'de> {
    type Value = Self;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self, A::Error> {
        std::iter::from_fn(|| fields.next_entry().transpose()).collect::<Result<_, _>>().map(Self)
    }
}

impl<'a> Fields<'a> {
    fn examples(&self) -> Result<Examples, Error> {
        let strings = |name| {
            self.read::<Vec<String>>(name, "a list of strings").map(Option::unwrap_or_default)
        };
        let examples = Examples::new(strings("positive")?, strings("negative")?)?;
        let examples = examples.with_skipped(strings("skipped")?);
        match self.read::<String>("alphabet", "a string")? {
            Some(alphabet) => examples.with_alphabet(alphabet.chars().collect()),
            None => Ok(examples),
        }
    }

    fn get(&self, name: &str) -> Option<&'a RawValue> {
        self.0.iter().find(|(key, _)| key == name).map(|&(_, value)| value)
    }

    /// Refuses a field that is repeated or misspelt, since examples would be lost unseen.
    fn read<T: DeserializeOwned>(&self, name: &str, form: &str) -> Result<Option<T>, Error> {
        let mut keys = self.0.iter().map(|(key, _)| key.as_str());
        let fault = match self.get(name) {
            Some(_) if keys.clone().filter(|&key| key == name).count() > 1 => {
                format!("{name:?} is given twice")
            }
            Some(value) => match serde_json::from_str(value.get()) {
                Ok(value) => return Ok(value),
                Err(_) => format!("{name:?} must be {form}"),
            },
            None => match keys.find(|key| is_slip_for(key, name)) {
                Some(key) => format!("there is no field {key:?}; did you mean {name:?}?"),
                None => return Ok(None),
            },
        };
        Err(Error::Malformed(fault))
    }
}

/// Whether `key` is `name` in another case, one keystroke away, or cut to its first three letters.
fn is_slip_for(key: &str, name: &str) -> bool {
    let key = key.trim().to_lowercase();
    key == name[..3] || (key.len() <= 2 * name.len() && strsim::osa_distance(&key, name) <= 1)
}
