//! `ppl sequitur grammar`.

use std::io::Write;
use std::path::PathBuf;

use sequitur_model::Sequitur;

use super::tokens::TokenArgs;
use crate::terminal;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  printf abcdbcabcd | ppl sequitur grammar")]
pub struct Args {
    /// The input; standard input if missing or `-`
    file: Option<PathBuf>,
    /// Print the rules as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tokens: TokenArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let corpus = self.tokens.corpus(self.file.as_deref())?;
        let mut sequitur = Sequitur::new();
        for sequence in corpus.sequences() {
            sequitur.extend(sequence.iter().copied());
            sequitur.end_sequence();
        }
        let (grammar, mut out) = (sequitur.grammar(), terminal::output());
        if self.json {
            return terminal::write_json(&mut out, &grammar.json(&corpus.vocabulary));
        }
        write!(out, "{}", grammar.display(&corpus.vocabulary))?;
        Ok(out.flush()?)
    }
}
