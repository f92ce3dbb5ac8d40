//! Examples that grow as a person teaches, and the file that keeps them.

use std::fmt::Write;

use ppl_input::Text;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::examples::check_limits;
use crate::{Column, Error, Examples, Label};

const VERSION: u32 = 1;
/// Far above any lesson, and a bound on what a wrong file can make us hold.
const MAX_FILE_BYTES: usize = 256 << 20;

/// Labelled and skipped strings in the order they were given, with undo.
///
/// ```
/// use regex_model::{Label, Lesson};
///
/// let mut lesson = Lesson::new(vec!["ab".into()], vec![]);
/// lesson.record("a", Some(Label::Positive))?;
/// lesson.record("a", Some(Label::Negative))?; // a change of mind
/// assert_eq!(lesson.examples()?.negative(), ["a"]);
/// lesson.undo();
/// assert_eq!(lesson.examples()?.positive(), ["a", "ab"]);
/// # Ok::<(), regex_model::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lesson {
    given: Sides,
    /// What [`record`](Self::record) added, where a later step overrules an earlier one.
    steps: Vec<(String, Option<Label>)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Sides {
    version: u32,
    positive: Vec<String>,
    negative: Vec<String>,
    skipped: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unchecked: Vec<String>,
}

impl Lesson {
    /// A lesson that starts from these examples, which may be none.
    #[must_use]
    pub fn new(positive: Vec<String>, negative: Vec<String>) -> Self {
        let mut lesson = Self::default();
        lesson.extend(positive, negative);
        lesson
    }

    /// Adds to the starting examples. More than [`Examples::MAX_CHECKED`] positives are unchecked.
    pub fn extend(&mut self, positive: Vec<String>, negative: Vec<String>) {
        let is_checked = positive.len() <= Examples::MAX_CHECKED;
        let side = if is_checked { &mut self.given.positive } else { &mut self.given.unchecked };
        side.extend(positive);
        self.given.negative.extend(negative);
    }

    /// Adds the values of `column` as [unchecked](Examples::with_unchecked) positives, except those
    /// that are negatives already.
    pub fn add_column(&mut self, column: &Column) {
        let ruled_out: FxHashSet<&str> = self.given.negative.iter().map(String::as_str).collect();
        let values = column.values().filter(|value| !ruled_out.contains(value));
        self.given.unchecked.extend(values.map(String::from));
    }

    /// Gives `text` a label in place of any that it had or, for `None`, skips it.
    ///
    /// # Errors
    /// If `text` is too long, and then nothing changes.
    pub fn record(&mut self, text: &str, label: Option<Label>) -> Result<(), Error> {
        check_limits(text, self.steps.len())?;
        self.steps.push((text.to_owned(), label));
        Ok(())
    }

    /// Takes back the last [`record`](Self::record), and returns its string.
    pub fn undo(&mut self) -> Option<String> {
        self.steps.pop().map(|(text, _)| text)
    }

    /// The examples as they stand.
    ///
    /// # Errors
    /// As [`Examples::new`].
    pub fn examples(&self) -> Result<Examples, Error> {
        let Sides { positive, negative, skipped, unchecked, .. } = self.current();
        Ok(Examples::with_unchecked(unchecked, positive, negative)?.with_skipped(skipped))
    }

    /// The file's text: JSON with `version`, `positive`, `negative`, `skipped` and, if there are
    /// any, `unchecked`.
    #[must_use]
    #[expect(clippy::missing_panics_doc, reason = "strings and a number always serialise")]
    pub fn to_json(&self) -> String {
        let sides = Sides { version: VERSION, ..self.current() };
        serde_json::to_string_pretty(&sides).expect("the fields are plain") + "\n"
    }

    /// Reads what [`to_json`](Self::to_json) wrote.
    ///
    /// # Errors
    /// If the file is not in that form, is of another version, or is over 256 MiB.
    pub fn read(mut text: Text) -> Result<Self, Error> {
        let name = ppl_input::visible(text.name()).into_owned();
        let malformed =
            |why: String| Error::Malformed(format!("{name}: {}", ppl_input::visible(&why)));
        let mut json = String::new();
        while let Some(line) = text.next_line()? {
            let _ = writeln!(json, "{}", line.text);
            if json.len() > MAX_FILE_BYTES {
                return Err(malformed(format!(
                    "larger than the limit of {} MiB",
                    MAX_FILE_BYTES >> 20
                )));
            }
        }
        let given: Sides = serde_json::from_str(&json)
            .map_err(|error| malformed(format!("not a file of saved examples: {error}")))?;
        if given.version != VERSION {
            return Err(malformed(format!("saved examples must have \"version\": {VERSION}")));
        }
        Ok(Self { given, steps: Vec::new() })
    }

    fn current(&self) -> Sides {
        let mut sides = self.given.clone();
        for (text, label) in &self.steps {
            let Sides { positive, negative, skipped, unchecked, .. } = &mut sides;
            for side in [positive, negative, skipped, unchecked] {
                side.retain(|other| other != text);
            }
            match label {
                Some(Label::Positive) => sides.positive.push(text.clone()),
                Some(Label::Negative) => sides.negative.push(text.clone()),
                None => sides.skipped.push(text.clone()),
            }
        }
        sides
    }
}
