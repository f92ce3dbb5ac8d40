//! What a learner returns.

use crate::{Example, Examples, Label, Regex};

/// Ranked regexes, and the question that would best tell them apart.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct Answer {
    /// One entry for each language, best first.
    pub candidates: Vec<Candidate>,
    /// The string whose label would tell the most, if any is left to ask about.
    pub question: Option<String>,
}

/// One regex of an [`Answer`].
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Candidate {
    /// The regex, meant for a whole-string match.
    pub regex: Regex,
    /// The posterior probability that its language is the intended one.
    pub probability: f64,
    /// The examples whose labels it contradicts, with any unchecked ones last.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub contradicts: Vec<Example>,
}

impl Candidate {
    /// Checks `regex` against every example.
    #[must_use]
    pub fn new(regex: Regex, probability: f64, examples: &Examples) -> Self {
        let matches = regex.matcher(examples.positive().len() + examples.negative().len());
        let mut contradicts: Vec<Example> = examples
            .labelled()
            .filter(|&(text, label)| matches(text) != (label == Label::Positive))
            .map(|(text, label)| Example { text: text.to_owned(), label })
            .collect();
        contradicts
            .sort_by_cached_key(|it| it.label == Label::Positive && !examples.insists_on(&it.text));
        Self { regex, probability, contradicts }
    }
}
