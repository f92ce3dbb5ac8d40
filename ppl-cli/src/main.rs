//! The `ppl` command: parses arguments, calls a library, prints.

mod regex;
mod sequitur;
mod terminal;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;
use clap::{CommandFactory, FromArgMatches, Parser};
use ppl_output::signals;

const REGEX_EXAMPLE: &str = "ppl regex learn -y ab -y abb -y abbbb -n a";
const SEQUITUR_EXAMPLE: &str = "printf abcdbceabcdbc | ppl sequitur grammar";

/// Regexes from examples and grammars of sequences, by probabilistic inference.
#[derive(Parser)]
#[command(name = "ppl", version)]
#[command(after_help = format!("Examples:\n  {REGEX_EXAMPLE}\n  {SEQUITUR_EXAMPLE}"))]
enum Command {
    /// Infer regular expressions from examples
    #[command(subcommand, after_help = format!("Example:\n  {REGEX_EXAMPLE}"))]
    Regex(Box<regex::Command>),
    /// Find the hierarchical structure of a sequence
    #[command(subcommand, after_help = format!("Example:\n  {SEQUITUR_EXAMPLE}"))]
    Sequitur(sequitur::Command),
    /// Print a completion script for your shell
    #[command(after_help = "Example:\n  source <(ppl completions bash)")]
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
}

impl Command {
    fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Regex(command) => command.run(),
            Self::Sequitur(command) => command.run(),
            Self::Completions { shell } => {
                // The generator panics when a write fails, so it writes to memory.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "ppl", &mut script);
                Ok(io::stdout().write_all(&script)?)
            }
        }
    }
}

/// Takes `-1` for a value everywhere, so that an option's own parser says what is wrong with it.
fn with_negative_numbers(command: clap::Command) -> clap::Command {
    command.allow_negative_numbers(true).mut_subcommands(with_negative_numbers)
}

fn main() -> ExitCode {
    let arguments = with_negative_numbers(Command::command()).get_matches();
    let command = Command::from_arg_matches(&arguments).unwrap_or_else(|error| error.exit());
    let outcome = signals::watch().context("cannot catch signals").and_then(|()| command.run());
    signals::obey();
    match outcome {
        Err(error) if !terminal::is_closed_pipe(&error) => {
            if let Some(wrong_call) = error.downcast_ref::<clap::Error>() {
                wrong_call.exit();
            }
            terminal::report(&error);
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
