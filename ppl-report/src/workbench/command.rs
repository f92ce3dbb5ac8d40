//! A workbench as a program's `main`.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches, Parser};
use ppl_infer::prelude::{Context, Halt};
use ppl_infer::summary::text::{count, printable};
use ppl_infer::summary::{Kind, Plain};
use ppl_infer::{Config, config::ConfigError};
use ppl_output::{Existing, Output, signals};
use serde::Serialize;

use super::bench::{Line, Workbench, has_seed};
use crate::analysis::file_stem;
use crate::export::Folder;
use crate::histogram::{Histogram, Points};
use crate::{Analysis, Comparison, Error};

const EXAMPLES: &str = "Examples:
  --infer mh --infer 'smc particles=5000' --out results
  --infer mh --seed 7 --out runs --stream
  --merge runs/*.json --out results";

#[derive(Parser)]
#[command(after_help = EXAMPLES)]
struct Arguments {
    /// A config line to run in place of the program's own; repeat it to compare several
    #[arg(long, value_name = "LINE", value_parser = config_line)]
    infer: Vec<String>,
    /// The seeds to run each line with, separated by commas; their runs are merged
    #[arg(long, value_name = "N", value_delimiter = ',')]
    seed: Vec<u64>,
    /// Writes report.html, its plots, and the draws as CSV and JSON
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Writes only the draws, as they come, in constant memory
    #[arg(long, value_name = "FORMAT", requires = "out", num_args = 0..=1, default_missing_value = "json")]
    #[arg(value_parser = PossibleValuesParser::new(["json", "csv"]))]
    stream: Option<String>,
    /// Runs nothing, and merges saved results of one config with different seeds
    #[arg(long, value_name = "JSON", num_args = 1.., conflicts_with_all = ["infer", "seed", "stream"])]
    merge: Vec<PathBuf>,
}

fn config_line(line: &str) -> Result<String, ConfigError> {
    line.parse::<Config>().map(|_| line.to_owned())
}

impl Workbench<'_> {
    /// Reads `--infer`, `--seed`, `--out`, `--stream` and `--merge` from the command line, runs
    /// `model`, and prints each summary and the comparison.
    ///
    /// It shows progress on a terminal, and Ctrl-C keeps what has been gathered. The program then
    /// dies of that signal. The exit code is 2 for a wrong call, and 1 if a line failed or a flag of
    /// your own stopped the run.
    #[must_use]
    pub fn main<T: Clone + Send + Sync + Serialize + 'static>(
        mut self,
        model: &(impl Fn(&mut Context) -> Result<T, Halt> + Sync),
    ) -> ExitCode {
        let arguments = self.read_arguments().unwrap_or_else(|error| error.exit());
        // A program that handles Ctrl-C itself passes its flag to `stop_when`.
        let handles_signals = self.stop.is_none();
        self.stop = self.stop.or_else(|| crate::ctrl_c().ok());
        self.shows_progress = true;
        self.has_error_curves |= arguments.out.is_some() && self.lines.len() > 1;
        match self.obey(&arguments, model) {
            Ok(_) if self.is_stopped() => tell("stopped early; what had been gathered is kept"),
            Ok(true) => return ExitCode::SUCCESS,
            Ok(false) => {}
            Err(error) => tell(format_args!("error: {error}")),
        }
        if handles_signals {
            signals::obey();
        }
        ExitCode::FAILURE
    }

    fn read_arguments(&mut self) -> Result<Arguments, clap::Error> {
        let about = format!("{}. Without --infer, it runs: {}", self.title, self.lines.join("; "));
        let mut command = Arguments::command().about(printable(&about));
        let arguments =
            Arguments::from_arg_matches(&command.try_get_matches_from_mut(std::env::args_os())?)?;
        if !arguments.infer.is_empty() {
            self.lines.clone_from(&arguments.infer);
        }
        if !arguments.seed.is_empty() {
            if let Some(line) = self.lines.iter().find(|line| has_seed(line)) {
                let message = format!("`{line}` has its own seed; leave out that or --seed");
                return Err(command.error(ErrorKind::ArgumentConflict, message));
            }
            self.seeds.clone_from(&arguments.seed);
        }
        self.plan().map_err(|error| command.error(ErrorKind::ValueValidation, error))?;
        Ok(arguments)
    }

    /// Gives whether every line had a result.
    fn obey<T: Clone + Send + Sync + Serialize + 'static>(
        &self,
        arguments: &Arguments,
        model: &(impl Fn(&mut Context) -> Result<T, Halt> + Sync),
    ) -> Result<bool, Error> {
        let out = arguments.out.as_deref();
        if let Some(folder) = out {
            // A folder that cannot be written to is better found before a long run than after it.
            let probe = std::fs::create_dir_all(folder)
                .and_then(|()| Output::open(&folder.join("report.html"), Existing::Replace, None));
            probe.map_err(|error| Error::from(error).in_file(folder))?;
        }
        if !arguments.merge.is_empty() {
            return self.merge(&arguments.merge, out);
        }
        let Some((folder, format)) = out.zip(arguments.stream.as_ref()) else {
            return present(&self.run(model)?, out);
        };
        let (mut folder, mut is_complete) = (Folder::new(folder), true);
        for config in self.plan()?.iter().flat_map(Line::configs).take_while(|_| !self.is_stopped())
        {
            let path = folder.claim(&format!("{}.{format}", file_stem(&config.to_string())))?;
            match crate::stream(self.inference(&config)?, model, &path) {
                Ok(report) => tell(format_args!(
                    "wrote {} from {} executions",
                    path.display(),
                    count(report.executions as f64)
                )),
                Err(error) => {
                    tell(format_args!("error: {config}: {error}"));
                    is_complete = false;
                }
            }
        }
        tell_of_earlier(&folder);
        Ok(is_complete)
    }

    fn merge(&self, paths: &[PathBuf], out: Option<&Path>) -> Result<bool, Error> {
        present(&Comparison::of(&self.title, [crate::merge::<Plain>(paths)?])?, out)
    }
}

/// Prints and saves, so that neither a closed pipe nor a full disk costs the other.
fn present<T: Serialize>(comparison: &Comparison<T>, out: Option<&Path>) -> Result<bool, Error> {
    let printed = print(comparison, &mut io::stdout().lock());
    for (line, error) in comparison.failures() {
        tell(format_args!("error: {line}: {error}"));
    }
    if let Some(path) = out.filter(|_| !comparison.analyses().is_empty()) {
        let mut folder = Folder::new(path);
        comparison.save_in(&mut folder)?;
        tell(format_args!("wrote {}", path.join("report.html").display()));
        tell_of_earlier(&folder);
    }
    match printed {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(comparison.failures().is_empty()),
    }
}

fn print<T>(comparison: &Comparison<T>, out: &mut impl Write) -> io::Result<()> {
    let findings = &comparison.findings;
    match comparison.analyses() {
        [] => Ok(()),
        [only] => print_with_histograms(only, out),
        several => {
            several.iter().try_for_each(|analysis| writeln!(out, "{}\n", analysis.summary))?;
            writeln!(out, "{}", findings.grid())?;
            findings.footnote().map_or(Ok(()), |footnote| writeln!(out, "{footnote}"))
        }
    }
}

fn print_with_histograms(analysis: &Analysis, out: &mut impl Write) -> io::Result<()> {
    const MOST_HISTOGRAMS: usize = 3;
    writeln!(out, "{}", analysis.summary)?;
    let reals =
        analysis.table.columns().filter(|&(name, kind)| kind == Kind::Real && !name.contains('['));
    for (name, _) in reals.take(MOST_HISTOGRAMS) {
        if let Ok(column) = analysis.column(name) {
            writeln!(
                out,
                "\n{}\n{}",
                printable(name),
                Histogram::for_terminal(&Points::of_column(&column))
            )?;
        }
    }
    Ok(())
}

fn tell_of_earlier(folder: &Folder) {
    if let Some(earlier) = folder.earlier() {
        tell(format_args!("kept the files that were there in {}", earlier.display()));
    }
}

fn tell(message: impl Display) {
    // A closed standard error must not cost the result.
    _ = writeln!(io::stderr(), "{message}");
}
