//! `ppl regex learn`: examples in, ranked regexes out.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Context, bail};
use regex_model::{Answer, Candidate, Column, Examples, Lesson, Marked, quoted};

use super::arguments::{Learning, Printing};
use super::json::Report;
use super::preview::Preview;
use super::profile::Profile;
use super::sources::{Sources, is_stdin};
use super::table::{Table, contradictions};
use super::words::counted;
use super::{marked, outliers};
use crate::terminal::{note, output, visible, write_json, wrong_call};

const OUTLIERS_LISTED: usize = 20;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ppl regex learn -y 02134 -y 60614 -y 90210 -n 1234 -n 123456
  cut -f2 orders.tsv | ppl regex learn
  ppl regex learn --csv orders.csv --column sku
  ppl regex learn --csv orders.csv
  grep -P -e \"$(ppl regex learn --yes-file ids.txt --best --dialect pcre --bare)\" server.log")]
pub struct Learn {
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    learning: Learning,
    #[command(flatten)]
    printing: Printing,
    /// Learn to extract a field, from lines in which it is marked: `sshd[{{24200}}]: closed`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["preview", "anchored", "pick"])]
    marked: Option<PathBuf>,
    /// Print the answer as one line of JSON
    #[arg(long)]
    json: bool,
    /// Print only the first regex, for scripts
    #[arg(long, conflicts_with_all = ["json", "preview"])]
    best: bool,
    /// Show what the first regex matches inside the lines of this file
    #[arg(long, value_name = "FILE")]
    preview: Option<PathBuf>,
    /// Use candidate N, not the first, for --best, --preview and a column's outliers
    #[arg(long, value_name = "N", default_value_t = 1, hide_default_value = true)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1000))]
    pick: u16,
}

impl Learn {
    pub fn run(mut self) -> anyhow::Result<()> {
        if let Some(file) = &self.marked {
            let has_others =
                self.sources.has_more_than_tables() || !self.sources.values.tables().is_empty();
            if has_others || self.learning.is_for_whole_strings() {
                return Err(wrong_call(
                    "--marked takes no other examples, and neither -i nor --preset",
                ));
            }
            let options = self.learning.options(10)?;
            let extractors = Marked::read(self.sources.values.open(file)?)?.learn(&options)?;
            return marked::write(&extractors, &self.printing, self.json, self.best);
        }
        if self.sources.values.lacks_column() {
            return self.profile();
        }
        if !self.preview.as_deref().is_some_and(is_stdin) {
            self.sources.default_to_pipe();
        } else if self.sources.uses_of_stdin() > 0 {
            return Err(wrong_call("only one file can be standard input"));
        }
        let options = self.learning.options(self.pick.max(10))?;
        if usize::from(self.pick) > options.top {
            return Err(wrong_call(format_args!(
                "--pick {} is past --top {}",
                self.pick, options.top
            )));
        }
        let previewed =
            self.preview.as_deref().map(|it| self.sources.values.open(it)).transpose()?;
        let (lesson, column) = self.sources.read()?;
        if lesson == Lesson::default() {
            return Err(wrong_call(
                "give some examples: pipe them in, or use -y, -n, --yes-file, --csv or --examples",
            ));
        }
        let examples = lesson.examples()?;
        let answer = self.printing.learn(&examples, &options)?;
        if examples.positive().is_empty() {
            note("every example is one that must not match: add one that must, with -y");
        }

        let place = usize::from(self.pick);
        let preview =
            previewed.map(|text| Preview::new(&picked(&answer, place)?.regex, text)).transpose()?;
        let mut out = output();
        if self.json {
            let mut report = Report::new(&answer, &examples, column.as_ref(), &self.printing)?;
            report.preview = preview;
            return write_json(&mut out, &report);
        }
        let candidate = picked(&answer, place)?;
        if self.best {
            write_alone(&mut out, candidate, &examples, column.as_ref(), &self.printing)?;
            return Ok(out.flush()?);
        }
        let (printing, column) = (&self.printing, column.as_ref());
        Table {
            answer: &answer,
            examples: &examples,
            printing,
            column,
            picked: place - 1,
            previous: None,
        }
        .write(&mut out)?;
        if let Some(column) = column {
            let coverage = column.coverage(&candidate.regex);
            let (count, end) = (coverage.outliers.len(), outliers::apart_from_blanks(&coverage));
            writeln!(out, "\nCandidate {place} leaves {}{end}", counted(count, "outlier"))?;
            outliers::write(&mut out, &coverage, OUTLIERS_LISTED, column.has_several_files())?;
        }
        if let Some(preview) = preview {
            preview.write(&mut out, place)?;
        }
        if let Some(question) = &answer.question {
            writeln!(out, "\nShould {} match? Add it with -y or -n.", quoted(question))?;
        }
        Ok(out.flush()?)
    }

    fn profile(self) -> anyhow::Result<()> {
        let is_for_one = self.best || self.preview.is_some() || self.pick > 1;
        if is_for_one || self.sources.has_more_than_tables() {
            return Err(wrong_call("other examples, --best, --pick and --preview need a --column"));
        }
        let profile =
            Profile::new(&self.sources.values, &self.learning.options(10)?, &self.printing)?;
        if self.json {
            profile.write_json(&self.printing)
        } else {
            profile.write_table(&self.printing)
        }
    }
}

fn picked(answer: &Answer, place: usize) -> anyhow::Result<&Candidate> {
    if answer.candidates.is_empty() {
        bail!("the search found no regex that fits the examples");
    }
    let listed = counted(answer.candidates.len(), "candidate");
    answer
        .candidates
        .get(place - 1)
        .with_context(|| format!("--pick {place}: the list has {listed}"))
}

/// Prints the regex and nothing else.
pub fn write_alone(
    out: &mut impl Write,
    candidate: &Candidate,
    examples: &Examples,
    column: Option<&Column>,
    printing: &Printing,
) -> anyhow::Result<()> {
    let coverage = column.map(|column| column.coverage(&candidate.regex));
    for fault in contradictions(candidate, examples, coverage.as_ref()) {
        note(format_args!("this regex {fault}"));
    }
    let regex = printing.literal(&candidate.regex)?;
    // POSIX has no escape for a control character, so a program must get it as it is.
    Ok(writeln!(
        out,
        "{}",
        if io::stdout().is_terminal() { visible(&regex) } else { regex.as_str().into() }
    )?)
}
