//! The values that a regex does not match, counted in the same way in every view.

use std::io::{self, Write};

use regex_model::{Cell, Coverage};
use serde::Serialize;

use super::words::{counted, quoted};
use crate::terminal::visible;

const LINES_LISTED: usize = 5;

/// Lists up to `most` groups of equal outliers, each with its lines. With `names_files`, those say
/// which file they are in.
pub fn write(
    out: &mut impl Write,
    coverage: &Coverage,
    most: usize,
    names_files: bool,
) -> io::Result<()> {
    let mut left = coverage.values - coverage.matched;
    for group in coverage.groups().iter().take(most) {
        let place = |cell: &&Cell| {
            if names_files {
                format!("{}:{}", visible(&cell.file), cell.line)
            } else {
                cell.line.to_string()
            }
        };
        let more = (group.len() > LINES_LISTED).then(|| "…".to_owned());
        let places: Vec<_> = group.iter().take(LINES_LISTED).map(place).chain(more).collect();
        let lines = if group.len() == 1 { "line" } else { "lines" };
        let text = quoted(&group[0].text);
        writeln!(out, "{:>6} × {text}  {lines} {}", group.len(), places.join(", "))?;
        left -= group.len();
    }
    if left > 0 { writeln!(out, "{:6}and {left} more; --json lists them", "") } else { Ok(()) }
}

/// The end of a sentence that counts values.
pub fn apart_from_blanks(coverage: &Coverage) -> String {
    match coverage.blanks {
        0 => ".".into(),
        blanks => format!(", not counting {}.", counted(blanks, "blank")),
    }
}

#[derive(Serialize)]
pub struct Json<'a> {
    share: f64,
    matched: usize,
    values: usize,
    blanks: usize,
    outliers: Vec<Outlier<'a>>,
    groups: Vec<Group<'a>>,
}

#[derive(Serialize)]
struct Outlier<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    line: u64,
    text: &'a str,
}

#[derive(Serialize)]
struct Group<'a> {
    text: &'a str,
    count: usize,
}

impl<'a> Json<'a> {
    pub fn new(coverage: &Coverage<'a>, names_files: bool) -> Self {
        let Coverage { values, blanks, matched, .. } = *coverage;
        let outlier = |&Cell { ref file, line, ref text }: &'a Cell| Outlier {
            file: names_files.then_some(file),
            line,
            text,
        };
        let group = |cells: Vec<&'a Cell>| Group { text: &cells[0].text, count: cells.len() };
        let outliers = coverage.outliers.iter().copied().map(outlier).collect();
        let groups = coverage.groups().into_iter().map(group).collect();
        Self { share: coverage.share(), matched, values, blanks, outliers, groups }
    }
}
