//! The labelled strings that a learner is given.

use std::cmp::Ordering;

use crate::{CharSet, Error};

/// Whether a string should match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Label {
    /// It must match.
    Positive,
    /// It must not match.
    Negative,
}

/// A string with its label.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub struct Example {
    /// The string.
    pub text: String,
    /// Whether it should match.
    pub label: Label,
}

/// Strings that must match and strings that must not, checked against the limits and each other.
///
/// Each side is kept shortest first and without repeats, so the order in which the strings came
/// cannot change an answer.
///
/// ```
/// use regex_model::Examples;
///
/// let examples = Examples::new(["abb", "ab", "ab"], ["a"])?;
/// assert_eq!(examples.positive(), ["ab", "abb"]);
/// assert_eq!(examples.positive_counts(), [2, 1]);
/// assert!(Examples::new(["ab"], ["ab"]).is_err());
/// # Ok::<(), regex_model::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Examples {
    positive: Vec<String>,
    positive_counts: Vec<usize>,
    /// The positives that a person has vouched for, which are never taken for dirt.
    checked: Vec<String>,
    negative: Vec<String>,
    skipped: Vec<String>,
    alphabet: Option<CharSet>,
}

impl Examples {
    /// The most characters in one example.
    pub const MAX_LENGTH: usize = crate::limits::EXAMPLE_LENGTH;
    /// The most examples on one side, repeats included.
    pub const MAX_COUNT: usize = crate::limits::EXAMPLES;

    /// Nobody has looked at each of more positives than this, so they may hold dirt.
    pub const MAX_CHECKED: usize = 100;

    /// Checks and sorts the two sides. Either may be empty.
    ///
    /// # Errors
    /// When both sides are empty, a limit is passed, or a string is on both sides.
    pub fn new(
        positive: impl IntoIterator<Item: Into<String>>,
        negative: impl IntoIterator<Item: Into<String>>,
    ) -> Result<Self, Error> {
        // One past the limit is enough for it to be refused.
        let positive: Vec<_> = positive.into_iter().take(Self::MAX_COUNT + 1).collect();
        if positive.len() > Self::MAX_CHECKED {
            Self::with_unchecked(positive, [""; 0], negative)
        } else {
            Self::with_unchecked([""; 0], positive, negative)
        }
    }

    /// As [`new`](Self::new), with further positives that may hold dirt, such as the cells of a
    /// column. The first candidate leaves out the few that are unlike the rest, and names them.
    ///
    /// ```
    /// use regex_model::{Examples, Options, learn};
    ///
    /// let cells = ["02134", "60614", "n/a", "90210", "10001", "73301", "48109", "98052", "33139"];
    /// let examples = Examples::with_unchecked(cells, ["55455"], ["1234"])?;
    /// let best = &learn(&examples, &Options::default())?.candidates[0];
    /// assert_eq!(best.regex.to_string(), "[0-9]{5}");
    /// assert_eq!(best.contradicts[0].text, "n/a");
    /// # Ok::<(), regex_model::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn with_unchecked(
        unchecked: impl IntoIterator<Item: Into<String>>,
        positive: impl IntoIterator<Item: Into<String>>,
        negative: impl IntoIterator<Item: Into<String>>,
    ) -> Result<Self, Error> {
        let (checked, mut negative) = (sorted(positive)?, sorted(negative)?);
        let mut positive = sorted(unchecked.into_iter().map(Into::into).chain(checked.clone()))?;
        if positive.is_empty() && negative.is_empty() {
            return Err(Error::NoExamples);
        }
        let positive_counts = positive.chunk_by(|a, b| a == b).map(<[_]>::len).collect();
        positive.dedup();
        negative.dedup();
        // Copies made in order lie in order in memory, which is several times faster to read.
        let positive = positive.clone();
        if let Some(both) = negative.iter().find(|text| holds(&positive, text)) {
            return Err(Error::BothLabels(both.clone()));
        }
        let (skipped, alphabet) = (Vec::new(), None);
        Ok(Self { positive, positive_counts, checked, negative, skipped, alphabet })
    }

    /// States that only strings over `alphabet` matter, so two regexes that agree on those are
    /// one candidate, and questions stay inside it.
    ///
    /// # Errors
    /// When an example holds another character.
    pub fn with_alphabet(mut self, alphabet: CharSet) -> Result<Self, Error> {
        for (text, _) in self.labelled() {
            if let Some(character) = text.chars().find(|&c| !alphabet.contains(c)) {
                return Err(Error::OutsideAlphabet { example: text.to_owned(), character });
            }
        }
        self.alphabet = Some(alphabet);
        Ok(self)
    }

    /// Names strings that the user would not label, so that they are not asked about again.
    #[must_use]
    pub fn with_skipped(mut self, skipped: impl IntoIterator<Item: Into<String>>) -> Self {
        self.skipped = skipped.into_iter().map(Into::into).collect();
        self
    }

    /// The distinct strings that must match, shortest first.
    #[must_use]
    pub fn positive(&self) -> &[String] {
        &self.positive
    }

    /// How many times each of [`positive`](Self::positive) was given.
    #[must_use]
    pub fn positive_counts(&self) -> &[usize] {
        &self.positive_counts
    }

    /// The distinct strings that must not match, shortest first.
    #[must_use]
    pub fn negative(&self) -> &[String] {
        &self.negative
    }

    /// The strings that the user would not label.
    #[must_use]
    pub fn skipped(&self) -> &[String] {
        &self.skipped
    }

    /// The alphabet, if one was stated.
    #[must_use]
    pub fn alphabet(&self) -> Option<&CharSet> {
        self.alphabet.as_ref()
    }

    /// Every distinct example with its label, positives first.
    pub fn labelled(&self) -> impl Iterator<Item = (&str, Label)> + Clone {
        let positive = self.positive.iter().map(|text| (text.as_str(), Label::Positive));
        positive.chain(self.negative.iter().map(|text| (text.as_str(), Label::Negative)))
    }

    /// Whether `text` is already labelled or was skipped, and so is no use as a question.
    #[must_use]
    pub fn knows(&self, text: &str) -> bool {
        holds(&self.positive, text)
            || holds(&self.negative, text)
            || self.skipped.iter().any(|skipped| skipped == text)
    }

    /// Whether `text` is a positive that is not [unchecked](Self::with_unchecked).
    #[must_use]
    pub fn insists_on(&self, text: &str) -> bool {
        holds(&self.checked, text)
    }

    /// The same examples with each string changed, and without their alphabet.
    pub(crate) fn map(&self, change: impl Fn(&str) -> String) -> Result<Self, Error> {
        let positive = |checked: bool| {
            let counted = self.positive.iter().zip(&self.positive_counts);
            let chosen = counted.filter(move |(text, _)| self.insists_on(text) == checked);
            chosen.flat_map(|(text, &count)| std::iter::repeat_n(change(text), count))
        };
        let negative = self.negative.iter().map(|text| change(text));
        let changed = Self::with_unchecked(positive(false), positive(true), negative)?;
        Ok(changed.with_skipped(self.skipped.iter().map(|text| change(text))))
    }
}

fn shortest_first(a: &str, b: &str) -> Ordering {
    (a.len(), a).cmp(&(b.len(), b))
}

fn holds(side: &[String], text: &str) -> bool {
    side.binary_search_by(|entry| shortest_first(entry, text)).is_ok()
}

/// Passes if `text` may join a side that has `count` examples.
pub(crate) fn check_limits(text: &str, count: usize) -> Result<(), Error> {
    let length = text.chars().count();
    if length > Examples::MAX_LENGTH {
        return Err(Error::ExampleTooLong { start: text.chars().take(20).collect(), length });
    }
    if count < Examples::MAX_COUNT { Ok(()) } else { Err(Error::TooManyExamples) }
}

fn sorted(side: impl IntoIterator<Item: Into<String>>) -> Result<Vec<String>, Error> {
    let mut texts = Vec::new();
    for text in side {
        let text: String = text.into();
        check_limits(&text, texts.len())?;
        texts.push(text);
    }
    texts.sort_unstable_by(|a, b| shortest_first(a, b));
    Ok(texts)
}
