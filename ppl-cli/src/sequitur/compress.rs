//! `ppl sequitur compress` and `decompress`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::Context;
use ppl_input::Input;
use sequitur_model::compression::{self, Error};

use super::destination::Destination;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// The file to read, which is never changed; standard input if missing or `-`
    #[arg(value_name = "IN")]
    input: Option<PathBuf>,
    /// The file to write, which appears only once it is whole; standard output if missing or `-`
    #[arg(value_name = "OUT")]
    output: Option<PathBuf>,
    /// Replace OUT if it exists
    #[arg(short, long)]
    force: bool,
}

/// The path, unless it stands for a standard stream.
fn named(path: Option<&PathBuf>) -> Option<&Path> {
    path.map(PathBuf::as_path).filter(|&path| path != "-")
}

impl Args {
    pub fn compress(self) -> anyhow::Result<()> {
        if named(self.output.as_ref()).is_none() && io::stdout().is_terminal() {
            let advice = "compressed data would garble the terminal: name OUT, or redirect it";
            return Err(terminal::wrong_call(advice));
        }
        self.convert("compress", |input, output| compression::compress(input, output))
    }

    pub fn decompress(self) -> anyhow::Result<()> {
        if named(self.input.as_ref()).is_none() && io::stdin().is_terminal() {
            let advice = "compressed data cannot be typed: name IN, or redirect it";
            return Err(terminal::wrong_call(advice));
        }
        self.convert("decompress", |input, output| compression::decompress(input, output))
    }

    fn convert(
        &self,
        verb: &str,
        convert: impl FnOnce(Input, &mut dyn io::Write) -> Result<(), Error>,
    ) -> anyhow::Result<()> {
        let (source, target) = (named(self.input.as_ref()), named(self.output.as_ref()));
        let mut input = Input::open(source)?;
        let failure = format!("cannot {verb} {}", terminal::visible(input.name()));
        let mut destination = Destination::open(target, source, self.force)?;
        // A bar would be drawn through text that goes to the same terminal.
        if target.is_some() || !io::stdout().is_terminal() {
            input = terminal::with_progress(input);
        }
        convert(input, destination.writer()).context(failure)?;
        destination.finish()
    }
}
