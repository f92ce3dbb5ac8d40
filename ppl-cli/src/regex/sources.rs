//! Where the examples come from: arguments, files of lines, a column, or a saved lesson.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::ensure;
use ppl_input::{Encoding, Input, Text};
use regex_model::{Column, Examples, Lesson, read_examples};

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
    /// Strings that must not match, one a line
    #[arg(long, value_name = "FILE", num_args = 1..)]
    no_file: Vec<PathBuf>,
    /// Examples that `teach` saved
    #[arg(long, value_name = "FILE")]
    pub examples: Option<PathBuf>,
    #[command(flatten)]
    pub values: Values,
}

/// The files of strings that should match.
#[derive(clap::Args)]
pub struct Values {
    /// Files of strings that must match, one a line; with --csv or --column, tables
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Strings that must match, one a line, spaces included; blank lines are skipped
    #[arg(long, value_name = "FILE")]
    yes_file: Vec<PathBuf>,
    /// A CSV or TSV file with a column of strings that should match [default: standard input]
    #[arg(long, value_name = "FILE", visible_alias = "tsv")]
    csv: Vec<PathBuf>,
    /// The header of that column; its blank cells are left out
    #[arg(long, value_name = "NAME")]
    pub column: Option<String>,
    /// The encoding of the files, such as windows-1252 [default: UTF-8, or as a byte-order mark says]
    #[arg(long, value_name = "NAME")]
    encoding: Option<Encoding>,
}

impl Values {
    fn has_table(&self) -> bool {
        !self.csv.is_empty() || self.column.is_some()
    }

    pub fn lists(&self) -> Vec<&Path> {
        let more = self.files.iter().filter(|_| !self.has_table());
        self.yes_file.iter().chain(more).map(PathBuf::as_path).collect()
    }

    pub fn tables(&self) -> Vec<&Path> {
        let more = self.files.iter().filter(|_| self.has_table());
        let named: Vec<_> = self.csv.iter().chain(more).map(PathBuf::as_path).collect();
        if named.is_empty() && self.has_table() { vec![Path::new("-")] } else { named }
    }

    /// Whether there is a table, but no column was chosen.
    pub fn lacks_column(&self) -> bool {
        self.has_table() && self.column.is_none()
    }

    /// With no file named, takes the lines that are piped in.
    pub fn default_to_pipe(&mut self) {
        if self.lists().is_empty() && !self.has_table() && !io::stdin().is_terminal() {
            self.yes_file.push("-".into());
        }
    }

    pub fn open(&self, path: &Path) -> Result<Text, ppl_input::Error> {
        Ok(Input::open(Some(path))?.with_encoding(self.encoding).text())
    }
}

impl Sources {
    /// How many of the sources are standard input.
    pub fn uses_of_stdin(&self) -> usize {
        let others = self.no_file.iter().chain(&self.examples).map(PathBuf::as_path);
        let files = self.values.lists().into_iter().chain(self.values.tables()).chain(others);
        files.filter(|path| is_stdin(path)).count()
    }

    /// Takes the lines that are piped in, unless strings that match come from elsewhere.
    pub fn default_to_pipe(&mut self) {
        if self.yes.is_empty() && self.examples.is_none() && self.uses_of_stdin() == 0 {
            self.values.default_to_pipe();
        }
    }

    pub fn has_more_than_tables(&self) -> bool {
        let lists = self.yes.len() + self.no.len() + self.no_file.len() + self.values.lists().len();
        lists > 0 || self.examples.is_some()
    }

    /// The examples, and those of them that may hold dirt: a column's, and a long file's.
    pub fn read(self) -> anyhow::Result<(Lesson, Option<Column>)> {
        if self.uses_of_stdin() > 1 {
            return Err(wrong_call("only one file can be standard input"));
        }
        let Self { yes, no, no_file, examples, values } = self;
        if values.lacks_column() {
            return Err(wrong_call("choose one of the table's columns, with --column"));
        }
        let mut lesson = match &examples {
            Some(file) => Lesson::read(Input::open(Some(file))?.text())?,
            None => Lesson::default(),
        };
        lesson.extend(yes, no);
        for file in &no_file {
            lesson.extend(Vec::new(), read_examples(values.open(file)?)?);
        }
        let mut column = Column::default();
        if let Some(name) = &values.column {
            for file in values.tables() {
                column.extend(values.open(file)?, Some(name))?;
            }
            ensure!(!column.cells().is_empty(), "the column {name:?} has no values");
        }
        for file in values.lists() {
            let mut lines = Column::default();
            lines.extend(values.open(file)?, None)?;
            if lines.cells().len() > Examples::MAX_CHECKED {
                column.append(lines);
            } else {
                lesson.extend(lines.values().map(String::from).collect(), Vec::new());
            }
        }
        lesson.add_column(&column);
        Ok((lesson, (!column.cells().is_empty()).then_some(column)))
    }
}

pub fn is_stdin(path: &Path) -> bool {
    path == "-"
}
