//! `ppl regex batch`: a task on each line in, an answer on each line out.

use std::io::Write;
use std::path::PathBuf;

use anyhow::bail;
use ppl_input::Problem;
use regex_model::{Error, Options, Task};
use serde::Serialize;
use serde_json::value::RawValue;

use super::arguments::{Learning, Printing};
use super::json::Report;
use super::sources::open;
use super::table::counted;
use crate::terminal::{output, write_json};

#[derive(clap::Args)]
#[command(after_help = r#"Example:
  echo '{"id": 1, "positive": ["ab", "abb"], "negative": ["a"]}' | ppl regex batch"#)]
pub struct Batch {
    /// JSON Lines with "id", "positive", "negative" and, optionally, "alphabet" [default: standard
    /// input]
    file: Option<PathBuf>,
    /// Accepted as `learn` accepts it; the answers are always JSON
    #[arg(long, hide = true)]
    json: bool,
    #[command(flatten)]
    learning: Learning,
    #[command(flatten)]
    printing: Printing,
}

/// What a bad line gets in place of an answer.
#[derive(Serialize)]
struct Fault<'a> {
    id: &'a RawValue,
    line: u64,
    error: &'a str,
}

impl Batch {
    pub fn run(self) -> anyhow::Result<()> {
        let options = self.learning.options(10)?;
        let mut out = output();
        let (mut faults, mut first_fault) = (0, None);
        for line in open(self.file.as_deref())? {
            let (number, task) = match line {
                Ok(line) if line.text.trim().is_empty() => continue,
                Ok(line) => (line.number, Task::parse(&line.text)),
                Err(error) if matches!(error.problem, Problem::Io(_)) => return Err(error.into()),
                Err(error) => {
                    (error.line.unwrap_or_default(), Task { id: None, examples: Err(error.into()) })
                }
            };
            let id = task.id.as_deref().unwrap_or(RawValue::NULL);
            match answer(id, task.examples, &options, &self.printing) {
                Ok(answer) => out.write_all(&answer).and_then(|()| out.flush())?,
                Err(error) => {
                    faults += 1;
                    let error = error.to_string();
                    write_json(&mut out, &Fault { id, line: number, error: &error })?;
                    first_fault.get_or_insert((number, error));
                }
            }
        }
        if let Some((line, error)) = first_fault {
            bail!("{} got no answer, starting with line {line}: {error}", counted(faults, "line"));
        }
        Ok(())
    }
}

/// The line to print, made in memory so that a fault in the task is never one in the output.
fn answer(
    id: &RawValue,
    examples: Result<regex_model::Examples, Error>,
    options: &Options,
    printing: &Printing,
) -> anyhow::Result<Vec<u8>> {
    let examples = examples?;
    let answer = regex_model::learn(&examples, options)?.spellable(printing.style())?;
    let mut report = Report::new(&answer, &examples, None, printing)?;
    report.id = Some(id);
    let mut line = Vec::new();
    write_json(&mut line, &report)?;
    Ok(line)
}
