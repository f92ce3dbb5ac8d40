//! The flags of a workbench.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::PossibleValuesParser;
use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches, Parser};
use ppl_infer::algorithm::Word;
use ppl_infer::summary::text::printable;
use ppl_infer::{Config, config::ConfigError};

use super::bench::{Workbench, has_seed};
use crate::Checkpoints;

const EXAMPLES: &str = "Examples:
  --infer mh --infer 'smc particles=5000' --out results
  --infer mh --seed 7 --out runs --stream
  --infer 'mh samples=1e8 thin=1000' --out results --resume
  --merge runs/*.json --out results";

#[derive(Parser)]
#[command(after_help = EXAMPLES)]
pub(super) struct Arguments {
    /// A config line to run in place of the program's own; repeat it to compare several
    #[arg(long, value_name = "LINE", value_parser = config_line)]
    infer: Vec<String>,
    /// The seeds to run each line with, separated by commas; their runs are merged
    #[arg(long, value_name = "N", value_delimiter = ',')]
    seed: Vec<u64>,
    /// Writes report.html, its plots, and the draws as CSV and JSON
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Writes only the draws, as they come, in constant memory
    #[arg(long, value_name = "FORMAT", requires = "out", num_args = 0..=1, default_missing_value = "json")]
    #[arg(value_parser = PossibleValuesParser::new(["json", "csv"]))]
    pub stream: Option<String>,
    /// Keeps checkpoints in DIR, and goes on from any that are there
    #[arg(long, requires = "out")]
    resume: bool,
    /// The time between checkpoints, such as 1s or 5m [default: 10s]
    #[arg(long, value_name = "TIME", requires = "resume", value_parser = interval)]
    checkpoint_every: Option<Duration>,
    /// Runs nothing, and merges saved results of one config with different seeds
    #[arg(long, value_name = "JSON", num_args = 1.., conflicts_with_all = ["infer", "seed", "stream", "resume"])]
    pub merge: Vec<PathBuf>,
}

fn config_line(line: &str) -> Result<String, ConfigError> {
    line.parse::<Config>().map(|_| line.to_owned())
}

fn interval(text: &str) -> Result<Duration, String> {
    Duration::parse(text).map_err(|expected| format!("expected {expected}"))
}

impl Workbench<'_> {
    /// Reads the flags, and takes its lines, seeds and checkpoints from them.
    pub(super) fn read_arguments(&mut self, is_study: bool) -> Result<Arguments, clap::Error> {
        let about = format!("{}. Without --infer, it runs: {}", self.title, self.lines.join("; "));
        let mut command = Arguments::command().about(printable(&about));
        if is_study {
            let hidden = |flag: clap::Arg| flag.hide(true);
            command =
                command.mut_arg("stream", hidden).mut_arg("merge", hidden).after_help(None::<&str>);
        }
        let mut words: Vec<OsString> = std::env::args_os().collect();
        if let Some(own) = self.arguments.take() {
            words = [words.into_iter().next().unwrap_or_default()].into_iter().chain(own).collect();
        }
        let arguments = Arguments::from_arg_matches(&command.try_get_matches_from_mut(words)?)?;
        if is_study && (arguments.stream.is_some() || !arguments.merge.is_empty()) {
            let message =
                "--stream and --merge are for a program of one model, and this is a study";
            return Err(command.error(ErrorKind::ArgumentConflict, message));
        }
        if let Some(out) = arguments.out.as_ref().filter(|_| arguments.resume) {
            let checkpoints = Checkpoints::new(out.join("checkpoints"));
            self.checkpoints =
                Some(arguments.checkpoint_every.into_iter().fold(checkpoints, Checkpoints::every));
        }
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
}
