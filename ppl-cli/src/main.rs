//! The `ppl` command: parses arguments, calls a library, prints.

mod regex;
mod sequitur;
mod terminal;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

/// Regexes from examples and grammars of sequences, by probabilistic inference.
#[derive(Parser)]
#[command(name = "ppl", version)]
#[command(after_help = "Example:\n  ppl regex learn -y ab -y abb -y abbbb -n a")]
enum Command {
    /// Infer regular expressions from examples
    #[command(subcommand)]
    Regex(regex::Command),
    /// Find the hierarchical structure of a sequence
    #[command(subcommand)]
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

fn main() -> ExitCode {
    let Err(error) = Command::parse().run() else {
        return ExitCode::SUCCESS;
    };
    if is_closed_pipe(&error) {
        return ExitCode::SUCCESS;
    }
    if let Some(wrong_call) = error.downcast_ref::<clap::Error>() {
        wrong_call.exit();
    }
    // With standard error closed too, the exit code is all that is left to report with.
    let _ = writeln!(io::stderr(), "error: {error:#}");
    ExitCode::FAILURE
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| {
        let direct = cause.downcast_ref().map(io::Error::kind);
        let in_json = || cause.downcast_ref().and_then(serde_json::Error::io_error_kind);
        direct.or_else(in_json) == Some(io::ErrorKind::BrokenPipe)
    })
}
