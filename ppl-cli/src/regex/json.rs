//! An answer in the machine-readable form.

use regex_model::{Answer, Column, Example, Examples, Explanation};
use serde::Serialize;

use super::arguments::Printing;
use super::outliers;
use super::preview::Preview;

#[derive(Serialize)]
pub struct Report<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<&'a serde_json::value::RawValue>,
    candidates: Vec<Entry<'a>>,
    question: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preview: Option<Preview>,
}

#[derive(Serialize)]
struct Entry<'a> {
    regex: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    flags: Option<&'static str>,
    probability: f64,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    contradicts: &'a [Example],
    #[serde(flatten)]
    explanation: Option<Explanation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    coverage: Option<outliers::Json<'a>>,
}

impl<'a> Report<'a> {
    pub fn new(
        answer: &'a Answer,
        examples: &Examples,
        column: Option<&'a Column>,
        printing: &Printing,
    ) -> anyhow::Result<Self> {
        let style = printing.style();
        let mut explanations =
            (!printing.brief).then(|| answer.explain(examples)).into_iter().flatten();
        let mut candidates = Vec::new();
        for candidate in &answer.candidates {
            candidates.push(Entry {
                regex: printing.pattern(&candidate.regex)?,
                flags: style.flags(),
                probability: candidate.probability,
                contradicts: &candidate.contradicts,
                explanation: explanations.next(),
                coverage: column.map(|column| {
                    outliers::Json::new(
                        &column.coverage(&candidate.regex),
                        column.has_several_files(),
                    )
                }),
            });
        }
        Ok(Self { id: None, candidates, question: answer.question.as_deref(), preview: None })
    }
}
