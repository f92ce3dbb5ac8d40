//! Where the examples come from: arguments, files of lines, a column, or a saved lesson.

use std::path::{Path, PathBuf};

use ppl_input::{Input, Text};
use regex_model::{Column, Lesson, read_examples};

use crate::terminal::wrong_call;

#[derive(clap::Args)]
#[command(next_help_heading = "Examples")]
pub struct Sources {
    /// A string that must match; -y '' is the empty string
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    yes: Vec<String>,
    /// A string that must not match
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true)]
    no: Vec<String>,
    /// Strings that must match, one a line, spaces included; blank lines are skipped
    #[arg(long, value_name = "FILE")]
    yes_file: Vec<PathBuf>,
    /// Strings that must not match, in the same form
    #[arg(long, value_name = "FILE")]
    no_file: Vec<PathBuf>,
    /// A CSV or TSV file with a column of strings that should match [default: standard input]
    #[arg(long, value_name = "FILE", requires = "column", visible_alias = "tsv")]
    csv: Option<PathBuf>,
    /// The header of that column; blank cells, and values given with -n, are left out
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    /// Examples that `teach` saved
    #[arg(long, value_name = "FILE")]
    pub examples: Option<PathBuf>,
}

impl Sources {
    /// How many of the sources are standard input.
    pub fn uses_of_stdin(&self) -> usize {
        let files =
            self.yes_file.iter().chain(&self.no_file).chain(&self.csv).chain(&self.examples);
        files.filter(|path| is_stdin(path)).count()
            + usize::from(self.column.is_some() && self.csv.is_none())
    }

    pub fn is_empty(&self) -> bool {
        let lists = self.yes.len() + self.no.len() + self.yes_file.len() + self.no_file.len();
        lists == 0 && self.column.is_none() && self.examples.is_none()
    }

    pub fn read(self) -> anyhow::Result<(Lesson, Option<Column>)> {
        if self.uses_of_stdin() > 1 {
            return Err(wrong_call("only one file can be standard input"));
        }
        let mut lesson = match &self.examples {
            Some(file) => Lesson::read(open(Some(file))?)?,
            None => Lesson::default(),
        };
        lesson.extend(self.yes, self.no);
        for file in &self.yes_file {
            lesson.extend(read_examples(open(Some(file))?)?, Vec::new());
        }
        for file in &self.no_file {
            lesson.extend(Vec::new(), read_examples(open(Some(file))?)?);
        }
        let read_column = |name| anyhow::Ok(Column::read(open(self.csv.as_deref())?, name)?);
        let column = self.column.as_deref().map(read_column).transpose()?;
        if let Some(column) = &column {
            lesson.add_column(column);
        }
        Ok((lesson, column))
    }
}

pub fn is_stdin(path: &Path) -> bool {
    path == "-"
}

pub fn open(path: Option<&Path>) -> anyhow::Result<Text> {
    Ok(Input::open(path)?.text())
}
