//! `ppl sequitur`: a file for each subcommand.

mod grammar;
mod phrases;
mod tokens;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Build the grammar of a sequence: its repeated phrases, and the phrases within them
    Grammar(grammar::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Grammar(args) => args.run(),
        }
    }
}
