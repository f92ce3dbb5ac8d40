//! `ppl regex learn --csv FILE` with no column: the format of each, in one table.

use std::io::Write;

use regex_model::{Answer, Column, Examples, Options};
use serde::Serialize;

use super::arguments::Printing;
use super::json::Report;
use super::sources::Values;
use super::words::{percent, shortened, tallied};
use crate::terminal::{output, progress, visible, write_json};

pub struct Profile(Vec<(String, anyhow::Result<Learned>)>);

struct Learned {
    column: Column,
    examples: Examples,
    answer: Answer,
}

#[derive(Serialize)]
struct Entry<'a> {
    column: &'a str,
    #[serde(flatten)]
    report: Option<Report<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

impl Profile {
    pub fn new(values: &Values, options: &Options, printing: &Printing) -> anyhow::Result<Self> {
        let columns = Column::read_all(values.tables().into_iter().map(|file| values.open(file)))?;
        let learn = |column: Column| {
            anyhow::ensure!(!column.cells().is_empty(), "it has no values");
            let examples = Examples::with_unchecked(column.values(), [""; 0], [""; 0])?;
            let answer = printing.learn(&examples, options)?;
            anyhow::ensure!(!answer.candidates.is_empty(), "the search found no regex");
            Ok(Learned { column, examples, answer })
        };
        let progress = progress("learning", Some(columns.len() as u64));
        let learned = progress
            .wrap_iter(columns.into_iter())
            .map(|(name, column)| (name, column.map_err(anyhow::Error::from).and_then(learn)));
        Ok(Self(learned.collect()))
    }

    pub fn write_json(&self, printing: &Printing) -> anyhow::Result<()> {
        #[derive(Serialize)]
        struct Listing<'a> {
            columns: Vec<Entry<'a>>,
        }
        let mut columns = Vec::new();
        for (column, learned) in &self.0 {
            let report = learned.as_ref().ok().map(|Learned { column, examples, answer }| {
                Report::new(answer, examples, Some(column), printing)
            });
            let error = learned.as_ref().err().map(ToString::to_string);
            columns.push(Entry { column, report: report.transpose()?, error });
        }
        write_json(&mut output(), &Listing { columns })
    }

    pub fn write_table(&self, printing: &Printing) -> anyhow::Result<()> {
        let mut rows =
            vec![["column", "values", "blank", "covers", "regex", "outliers"].map(String::from)];
        for (name, learned) in &self.0 {
            let mut row: [String; 6] = Default::default();
            row[0] = shortened(name, 30, 10);
            match learned {
                Ok(Learned { column, answer, .. }) => {
                    let regex = &answer.candidates[0].regex;
                    let coverage = column.coverage(regex);
                    let groups = coverage.groups();
                    let groups: Vec<_> = groups.iter().map(|it| (&*it[0].text, it.len())).collect();
                    (row[1], row[2]) = (coverage.values.to_string(), coverage.blanks.to_string());
                    (row[3], row[5]) = (percent(coverage.share()), tallied(&groups));
                    row[4] = visible(&printing.literal(regex)?).into_owned();
                }
                Err(error) => row[5] = format!("not learned: {}", visible(&error.to_string())),
            }
            rows.push(row);
        }
        // One long regex must not push every row's outliers off the screen.
        let [name, values, blank, covers, regex, _] = std::array::from_fn(|column| {
            let widths = rows.iter().map(|row| row[column].chars().count());
            widths.filter(|&width| width <= 45).max().unwrap_or(0)
        });
        let mut out = output();
        for [a, b, c, d, e, f] in &rows {
            let line =
                format!("{a:name$}  {b:>values$}  {c:>blank$}  {d:>covers$}  {e:regex$}  {f}");
            writeln!(out, "{}", line.trim_end())?;
        }
        Ok(out.flush()?)
    }
}
