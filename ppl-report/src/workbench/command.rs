//! A workbench as a program's `main`.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use ppl_infer::prelude::{Context, Halt};
use ppl_infer::summary::text::{count, printable};
use ppl_infer::summary::{Kind, Plain};
use ppl_output::{Existing, Output, signals};
use serde::Serialize;

use super::arguments::Arguments;
use super::bench::{Line, Workbench};
use crate::export::Folder;
use crate::histogram::{Histogram, Points};
use crate::names::file_stem;
use crate::{Analysis, Comparison, Error};

impl Workbench<'_> {
    /// Reads `--infer`, `--seed`, `--out`, `--stream`, `--resume` and `--merge` from the command line,
    /// runs `model`, and prints each summary and the comparison.
    ///
    /// It shows progress on a terminal, and Ctrl-C keeps what has been gathered. The program then
    /// dies of that signal. The exit code is 2 for a wrong call, and 1 if a line failed or a flag of
    /// your own stopped the run.
    #[must_use]
    pub fn main<T: Clone + Send + Sync + Serialize + 'static>(
        self,
        model: &(impl Fn(&mut Context) -> Result<T, Halt> + Sync),
    ) -> ExitCode {
        self.command(false, |bench, arguments| bench.obey(arguments, model))
    }

    /// All of a `main` but its `work`, which gives whether every line had a result.
    pub(super) fn command(
        mut self,
        is_study: bool,
        work: impl FnOnce(&mut Self, &Arguments) -> Result<bool, Error>,
    ) -> ExitCode {
        let arguments = match self.read_arguments(is_study) {
            Ok(arguments) => arguments,
            Err(message) => {
                _ = message.print();
                return ExitCode::from(if message.use_stderr() { 2 } else { 0 });
            }
        };
        // A program that handles Ctrl-C itself passes its flag to `stop_when`.
        let handles_signals = self.stop.is_none();
        self.stop = self.stop.or_else(|| crate::ctrl_c().ok());
        self.shows_progress = true;
        self.has_error_curves |= arguments.out.is_some() && self.lines.len() > 1 && !is_study;
        self.has_error_curves &= self.checkpoints.is_none();
        match arguments
            .out
            .as_deref()
            .map_or(Ok(()), probe)
            .and_then(|()| work(&mut self, &arguments))
        {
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

    fn obey<T: Clone + Send + Sync + Serialize + 'static>(
        &self,
        arguments: &Arguments,
        model: &(impl Fn(&mut Context) -> Result<T, Halt> + Sync),
    ) -> Result<bool, Error> {
        let out = arguments.out.as_deref();
        if !arguments.merge.is_empty() {
            let merged = crate::merge::<Plain>(&arguments.merge)?;
            return present(&Comparison::of(&self.title, [merged])?, out);
        }
        let Some((folder, format)) = out.zip(arguments.stream.as_ref()) else {
            return match &self.checkpoints {
                Some(checkpoints) => present(&self.resume(checkpoints, model)?, out),
                None => present(&self.run(model)?, out),
            };
        };
        let (mut folder, mut is_complete) = (Folder::new(folder), true);
        for config in self.plan()?.iter().flat_map(Line::configs).take_while(|_| !self.is_stopped())
        {
            let path = folder.claim(&format!("{}.{format}", file_stem(&config.to_string())))?;
            let streamed = match &self.checkpoints {
                Some(checkpoints) => checkpoints.stream(self.inference(&config)?, model, &path),
                None => crate::stream(self.inference(&config)?, model, &path),
            };
            match streamed {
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
}

/// A folder that cannot be written to is better found before a long run than after it.
fn probe(folder: &Path) -> Result<(), Error> {
    let probe = std::fs::create_dir_all(folder)
        .and_then(|()| Output::open(&folder.join("report.html"), Existing::Replace, None));
    probe.map(drop).map_err(|error| Error::from(error).in_file(folder))
}

fn present<T: Serialize>(comparison: &Comparison<T>, out: Option<&Path>) -> Result<bool, Error> {
    let printed = print(comparison, &mut io::stdout().lock());
    for (line, error) in comparison.failures() {
        tell(format_args!("error: {line}: {error}"));
    }
    let out = out.filter(|_| !comparison.analyses().is_empty());
    conclude(printed, out, |folder| comparison.save_in(folder))?;
    Ok(comparison.failures().is_empty())
}

/// Saves whether or not the result was `printed`, so that neither a closed pipe nor a full disk costs
/// the other.
pub(super) fn conclude(
    printed: io::Result<()>,
    out: Option<&Path>,
    save: impl FnOnce(&mut Folder) -> Result<(), Error>,
) -> Result<(), Error> {
    if let Some(path) = out {
        let mut folder = Folder::new(path);
        save(&mut folder)?;
        tell(format_args!("wrote {}", path.join("report.html").display()));
        tell_of_earlier(&folder);
    }
    match printed {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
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

pub(super) fn tell(message: impl Display) {
    // A closed standard error must not cost the result.
    _ = writeln!(io::stderr(), "{message}");
}
