//! `ppl regex batch`: a task on each line in, an answer on each line out.

use std::io::Write;
use std::path::PathBuf;

use anyhow::bail;
use ppl_input::{Encoding, Input, Problem};
use regex_model::{Error, Options, Task};
use serde::Serialize;
use serde_json::value::RawValue;

use super::arguments::{Learning, Printing};
use super::json::Report;
use super::words::counted;
use crate::terminal::{output, shown, write_json};

#[derive(clap::Args)]
#[command(after_help = r#"Example:
  echo '{"id": 1, "positive": ["ab", "abb"], "negative": ["a"]}' | ppl regex batch"#)]
pub struct Batch {
    /// JSON Lines with "id", "positive", "negative" and, optionally, "alphabet" [default: standard
    /// input]
    #[arg(value_name = "FILE", default_value = "-", hide_default_value = true)]
    files: Vec<PathBuf>,
    /// The encoding of the files, such as windows-1252 [default: UTF-8, or as a byte-order mark says]
    #[arg(long, value_name = "NAME")]
    encoding: Option<Encoding>,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    line: u64,
    error: &'a str,
}

impl Batch {
    pub fn run(self) -> anyhow::Result<()> {
        let options = self.learning.options(10)?;
        let mut out = output();
        let (mut faults, mut first_fault) = (0, None);
        for path in &self.files {
            let file = (self.files.len() > 1).then(|| shown(path));
            let mut text = Input::open(Some(path))?.with_encoding(self.encoding).text();
            while let Some(line) = text.next_line().transpose() {
                let (number, task) = match line {
                    Ok(line) if line.text.trim().is_empty() => continue,
                    Ok(line) => (line.line, Task::parse(line.text)),
                    Err(error) if matches!(error.problem, Problem::Io(_)) => {
                        return Err(error.into());
                    }
                    Err(error) => (
                        error.line.unwrap_or_default(),
                        Task { id: None, examples: Err(error.into()) },
                    ),
                };
                let id = task.id.as_deref().unwrap_or(RawValue::NULL);
                match answer(id, task.examples, &options, &self.printing) {
                    Ok(answer) => out.write_all(&answer).and_then(|()| out.flush())?,
                    Err(error) => {
                        faults += 1;
                        let error = error.to_string();
                        write_json(
                            &mut out,
                            &Fault { id, file: file.as_deref(), line: number, error: &error },
                        )?;
                        let place = file.as_ref().map_or(String::new(), |file| format!("{file}, "));
                        first_fault.get_or_insert(format!("{place}line {number}: {error}"));
                    }
                }
            }
        }
        if let Some(fault) = first_fault {
            bail!("{} got no answer, starting with {fault}", counted(faults, "line"));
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
    let answer = printing.learn(&examples, options)?;
    let mut report = Report::new(&answer, &examples, None, printing)?;
    report.id = Some(id);
    let mut line = Vec::new();
    write_json(&mut line, &report)?;
    Ok(line)
}
