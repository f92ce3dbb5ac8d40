//! An answer as a ranked table, for people.

use std::collections::HashSet;
use std::io::Write;

use clap::builder::styling::{AnsiColor, Style};
use regex_model::{Answer, Candidate, Column, Coverage, Example, Examples, Explanation, Label};

use super::arguments::Printing;
use super::words::{counted, listed, percent, tallied};
use crate::terminal::{self, ACCENT, BOLD, Colour, DIM, visible};

const WARNING: Style = AnsiColor::Yellow.on_default();
/// Where the regex starts, and the lines under it.
const INDENT: usize = 13;
/// Less probable candidates are left to the JSON.
const LEAST_SHOWN: f64 = 0.001;

pub struct Table<'a> {
    pub answer: &'a Answer,
    pub examples: &'a Examples,
    pub printing: &'a Printing,
    pub column: Option<&'a Column>,
    /// The index of a candidate that is shown however improbable it is, as the first is.
    pub picked: usize,
    /// In a lesson, the ranking of the turn before. Only the reading is then shown of each
    /// explanation, so that a turn fits the screen.
    pub previous: Option<&'a Answer>,
}

impl Table<'_> {
    pub fn write(&self, out: &mut impl Write) -> anyhow::Result<()> {
        let colour = Colour::for_stdout();
        let explanations = (!self.printing.brief).then(|| self.answer.explain(self.examples));
        writeln!(out, "{}", colour.paint(DIM, "probability  regex"))?;
        for (index, candidate) in self.answer.candidates.iter().enumerate() {
            if candidate.probability < LEAST_SHOWN && index != 0 && index != self.picked {
                continue;
            }
            let regex = self.printing.literal(&candidate.regex)?;
            let regex =
                colour.paint(if index == 0 { ACCENT.bold() } else { BOLD }, visible(&regex));
            let moved = self
                .movement(index, candidate)
                .map(|text| format!("   {}", colour.paint(DIM, text)));
            let chance = percent(candidate.probability);
            writeln!(out, "{:<4}{chance:>7}  {regex}{}", index + 1, moved.unwrap_or_default())?;

            let mut note = |style, text: &str| {
                wrapped(text).iter().try_for_each(|line| {
                    writeln!(out, "{:INDENT$}{}", "", colour.paint(style, line))
                })
            };
            if let Some(explanation) = explanations.as_ref().map(|all| &all[index]) {
                note(Style::new(), &explanation.reading)?;
                if self.previous.is_none() {
                    illustrations(explanation, index)
                        .iter()
                        .try_for_each(|text| note(DIM, text))?;
                }
            }
            let coverage = self.column.map(|column| column.coverage(&candidate.regex));
            if let Some(coverage) = &coverage {
                let (share, values) =
                    (percent(coverage.share()), counted(coverage.values, "value"));
                note(Style::new(), &format!("covers {share}: {} of {values}", coverage.matched))?;
            }
            contradictions(candidate, self.examples, coverage.as_ref())
                .iter()
                .try_for_each(|text| note(WARNING, text))?;
        }
        Ok(())
    }

    fn movement(&self, index: usize, candidate: &Candidate) -> Option<String> {
        let previous = &self.previous.filter(|answer| !answer.candidates.is_empty())?.candidates;
        let Some(before) = previous.iter().position(|other| other.regex == candidate.regex) else {
            return Some("new".into());
        };
        let chance = percent(previous[before].probability);
        Some(match before.cmp(&index) {
            std::cmp::Ordering::Greater => format!("↑{}, was {chance}", before - index),
            std::cmp::Ordering::Less => format!("↓{}, was {chance}", index - before),
            std::cmp::Ordering::Equal => format!("was {chance}"),
        })
    }
}

/// The strings that show what a candidate means. The one above it has the number `above`.
fn illustrations(explanation: &Explanation, above: usize) -> Vec<String> {
    let accepts =
        listed(explanation.accepts.iter().map(|it| (it.as_str(), 1)), explanation.accepts.len());
    let mut clauses = Vec::from_iter((!accepts.is_empty()).then(|| format!("accepts {accepts}")));
    clauses.extend(explanation.contrast.as_ref().map(|contrast| {
        let verb = if contrast.accepted { "accepts" } else { "rejects" };
        format!("unlike {above}, {verb} {}", regex_model::quoted(&contrast.text))
    }));
    let branches = explanation.alternatives.iter().map(|alternative| {
        let under =
            listed(alternative.examples.iter().map(|it| (it.as_str(), 1)), alternative.count);
        format!(
            "{} covers {}",
            alternative.branch,
            if under.is_empty() { "no example" } else { &under }
        )
    });
    std::iter::once(clauses.join("; ")).chain(branches).collect()
}

/// What a candidate gets wrong, a sentence for each kind. A column's outliers are counted as cells.
pub fn contradictions(
    candidate: &Candidate,
    examples: &Examples,
    coverage: Option<&Coverage>,
) -> Vec<String> {
    let (mut rejected, mut accepted, mut left_out) = (Vec::new(), Vec::new(), HashSet::new());
    for Example { text, label } in &candidate.contradicts {
        match label {
            Label::Negative => accepted.push((text.as_str(), 1)),
            Label::Positive if examples.insists_on(text) => rejected.push((text.as_str(), 1)),
            Label::Positive => _ = left_out.insert(text.as_str()),
        }
    }
    let left_out: Vec<_> = if let Some(coverage) = coverage {
        coverage.groups().iter().map(|cells| (cells[0].text.as_str(), cells.len())).collect()
    } else {
        let counts = examples.positive_counts().iter().copied();
        let all = examples.positive().iter().map(String::as_str).zip(counts);
        all.filter(|(text, _)| left_out.contains(text)).collect()
    };
    let kinds = [
        ("wrongly rejects", rejected, ", which you said should match"),
        ("wrongly accepts", accepted, ", which you said should not match"),
        ("leaves out", left_out, ""),
    ];
    let kinds = kinds.into_iter().filter(|(_, texts, _)| !texts.is_empty());
    kinds.map(|(verb, texts, reminder)| format!("{verb} {}{reminder}", tallied(&texts))).collect()
}

/// Breaks a note after its commas, to fit the terminal if there is one.
fn wrapped(text: &str) -> Vec<String> {
    let room = terminal::width().map_or(usize::MAX, |width| width.saturating_sub(INDENT));
    let mut lines: Vec<String> = Vec::new();
    let mut quotes = 0;
    let ends_clause = |c| {
        quotes += usize::from(c == '"');
        quotes % 2 == 0 && matches!(c, ',' | ';')
    };
    for clause in text.split_inclusive(ends_clause) {
        match lines.last_mut() {
            Some(line)
                if !clause.starts_with(' ')
                    || line.chars().chain(clause.chars()).count() <= room =>
            {
                line.push_str(clause);
            }
            Some(_) => lines.push(clause[1..].to_owned()),
            None => lines.push(clause.to_owned()),
        }
    }
    lines
}
