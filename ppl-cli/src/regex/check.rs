//! `ppl regex check`: tomorrow's file against today's regex.

use std::io::Write;

use anyhow::ensure;

use super::outliers;
use super::sources::{Values, is_stdin};
use super::words::counted;
use crate::terminal::{is_closed_pipe, output, write_json, wrong_call};

#[derive(clap::Args)]
#[command(after_help = "It exits with 1 if a value does not match, or there are no values.

Examples:
  ppl regex check 'AB-[0-9]{4}' --csv orders.csv --column sku
  ppl regex check \"$(ppl regex learn monday.txt --best)\" tuesday.txt")]
pub struct Check {
    /// What the whole of each value must match, in Rust's syntax or as `learn` prints it
    #[arg(allow_hyphen_values = true)]
    regex: String,
    #[command(flatten)]
    values: Values,
    /// Treat capitals and small letters alike
    #[arg(short, long)]
    ignore_case: bool,
    /// Print the result as one line of JSON
    #[arg(long)]
    json: bool,
}

impl Check {
    pub fn run(mut self) -> anyhow::Result<()> {
        let mut check =
            regex_model::Check::new(&self.regex, self.ignore_case).map_err(wrong_call)?;
        self.values.default_to_pipe();
        let values = &self.values;
        let tables = values.tables().into_iter().map(|file| (file, values.column.as_deref()));
        let files: Vec<_> = tables.chain(values.lists().into_iter().map(|it| (it, None))).collect();
        if files.is_empty() || values.lacks_column() {
            return Err(wrong_call("give a FILE of lines, or --csv FILE --column NAME"));
        }
        if files.iter().filter(|(file, _)| is_stdin(file)).count() > 1 {
            return Err(wrong_call("only one file can be standard input"));
        }
        for &(file, column) in &files {
            check.read(values.open(file)?, column)?;
        }
        let (coverage, names_files) = (check.coverage(), files.len() > 1);
        ensure!(coverage.values > 0, "there are no values to check");
        let (failed, all) = (coverage.values - coverage.matched, counted(coverage.values, "value"));
        let blanks = outliers::apart_from_blanks(&coverage);
        let print = || {
            let mut out = output();
            if self.json {
                return write_json(&mut out, &outliers::Json::new(&coverage, names_files));
            }
            outliers::write(&mut out, &coverage, usize::MAX, names_files)?;
            if failed == 0 {
                writeln!(out, "No outlier among {all}{blanks}")?;
            }
            Ok(out.flush()?)
        };
        // A closed pipe must not turn a failure into a pass.
        print().or_else(|error| if is_closed_pipe(&error) { Ok(()) } else { Err(error) })?;
        ensure!(
            failed == 0,
            "{} among {all}{}",
            counted(failed, "outlier"),
            blanks.trim_end_matches('.')
        );
        Ok(())
    }
}
