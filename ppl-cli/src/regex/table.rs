//! An answer as a ranked table, for people.

use std::io::{self, Write};

use clap::builder::styling::{AnsiColor, Style};
use regex_model::{Answer, Candidate, Column, Examples, Explanation, Label};

use super::arguments::Printing;
use super::preview::shortened;
use crate::terminal::{self, ACCENT, BOLD, Colour, DIM, visible};

const WARNING: Style = AnsiColor::Yellow.on_default();
/// Where the regex starts, and the lines under it.
const INDENT: usize = 13;
const STRINGS_LISTED: usize = 3;
const OUTLIERS_LISTED: usize = 20;

pub struct Table<'a> {
    pub answer: &'a Answer,
    pub examples: &'a Examples,
    pub printing: &'a Printing,
    pub column: Option<&'a Column>,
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
            let regex = self.printing.style().literal(&candidate.regex)?;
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
            if let Some(coverage) = self.column.map(|column| column.coverage(&candidate.regex)) {
                let (share, values) =
                    (percent(coverage.share()), counted(coverage.values, "value"));
                note(Style::new(), &format!("covers {share}: {} of {values}", coverage.matched))?;
            }
            contradictions(candidate, self.examples).try_for_each(|text| note(WARNING, &text))?;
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
    let accepts = listed(explanation.accepts.iter(), explanation.accepts.len());
    let mut clauses = Vec::from_iter((!accepts.is_empty()).then(|| format!("accepts {accepts}")));
    clauses.extend(explanation.contrast.as_ref().map(|contrast| {
        let verb = if contrast.accepted { "accepts" } else { "rejects" };
        format!("unlike {above}, {verb} {}", regex_model::quoted(&contrast.text))
    }));
    let branches = explanation.alternatives.iter().map(|alternative| {
        let under = listed(alternative.examples.iter(), alternative.count);
        format!(
            "{} covers {}",
            alternative.branch,
            if under.is_empty() { "no example" } else { &under }
        )
    });
    std::iter::once(clauses.join("; ")).chain(branches).collect()
}

fn contradictions(candidate: &Candidate, examples: &Examples) -> impl Iterator<Item = String> {
    let sides = [
        (Label::Positive, true, "but rejects", ", which you said should match"),
        (Label::Negative, false, "but accepts", ", which you said should not match"),
        (Label::Positive, false, "leaves out", ""),
    ];
    sides.into_iter().filter_map(|(label, is_vouched_for, verb, reminder)| {
        let texts = candidate.contradicts.iter().filter(|example| {
            example.label == label && examples.insists_on(&example.text) == is_vouched_for
        });
        let texts = listed(texts.clone().map(|example| &example.text), texts.count());
        (!texts.is_empty()).then(|| format!("{verb} {texts}{reminder}"))
    })
}

/// Lists the cells of a column that the candidate numbered `place` does not match.
pub fn write_outliers(
    out: &mut impl Write,
    column: &Column,
    candidate: &Candidate,
    place: usize,
) -> io::Result<()> {
    let outliers = column.coverage(&candidate.regex).outliers;
    write!(out, "\nCandidate {place} leaves {}", counted(outliers.len(), "outlier"))?;
    match column.blanks() {
        0 => writeln!(out, ".")?,
        blanks => writeln!(out, ", not counting {}.", counted(blanks, "blank cell"))?,
    }
    for cell in outliers.iter().take(OUTLIERS_LISTED) {
        writeln!(out, "  line {:<5} {}", cell.line, quoted(&cell.text))?;
    }
    match outliers.len().saturating_sub(OUTLIERS_LISTED) {
        0 => Ok(()),
        more => writeln!(out, "  and {more} more; --json lists them all"),
    }
}

/// The first few of `count` strings.
fn listed<'a>(texts: impl Iterator<Item = &'a String>, count: usize) -> String {
    let first = texts.take(STRINGS_LISTED).map(|text| quoted(text)).collect::<Vec<_>>().join(", ");
    match count.saturating_sub(STRINGS_LISTED) {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", shortened(text, 40, 20))
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Never rounds to all or nothing what is neither.
fn percent(share: f64) -> String {
    match share {
        _ if share > 0.0 && share < 0.001 => "<0.1%".into(),
        _ if share > 0.999 && share < 1.0 => ">99.9%".into(),
        _ => format!("{:.1}%", share * 100.0),
    }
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
