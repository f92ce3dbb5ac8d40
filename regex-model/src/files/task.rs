//! One line of a batch.

use serde::Deserialize;
use serde_json::Value;

use crate::{Error, Examples};

/// A line of JSON Lines, `{"id", "positive", "negative", "alphabet"?}`. Other fields are ignored.
///
/// ```
/// let task = regex_model::Task::parse(r#"{"id": 7, "positive": ["a"], "negative": ["a"]}"#);
/// assert_eq!(task.id, 7);
/// assert!(task.examples.is_err());
/// ```
#[derive(Debug)]
pub struct Task {
    /// Any JSON value, to be echoed. It is null if the line has none.
    pub id: Value,
    /// The examples, or what is wrong with the line.
    pub examples: Result<Examples, Error>,
}

impl Task {
    /// Reads a line. A faulty one keeps its `id` if that much can be read.
    #[must_use]
    pub fn parse(line: &str) -> Self {
        match serde_json::from_str::<Value>(line) {
            Ok(task) => Self { id: task["id"].clone(), examples: examples(&task) },
            Err(error) => {
                let message = format!("not valid JSON, at column {}", error.column());
                Self { id: Value::Null, examples: Err(Error::Malformed(message)) }
            }
        }
    }
}

fn examples(task: &Value) -> Result<Examples, Error> {
    if !task.is_object() {
        return Err(Error::Malformed(
            r#"a task is an object, such as {"positive": ["ab"]}"#.into(),
        ));
    }
    let strings =
        |name| field::<Vec<String>>(task, name, "a list of strings").map(Option::unwrap_or_default);
    let examples = Examples::new(strings("positive")?, strings("negative")?)?;
    let examples = examples.with_skipped(strings("skipped")?);
    match field::<String>(task, "alphabet", "a string")? {
        Some(alphabet) => examples.with_alphabet(alphabet.chars().collect()),
        None => Ok(examples),
    }
}

fn field<'a, T: Deserialize<'a>>(
    task: &'a Value,
    name: &str,
    form: &str,
) -> Result<Option<T>, Error> {
    Option::deserialize(&task[name])
        .map_err(|_| Error::Malformed(format!("{name:?} must be {form}")))
}
