//! `ppl regex`: a file for each subcommand, and what they share.

mod arguments;
mod batch;
mod json;
mod learn;
mod preview;
mod sources;
mod table;
mod teach;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Rank the regexes that fit some examples
    Learn(learn::Learn),
    /// Find a regex by answering questions
    Teach(teach::Teach),
    /// Answer many sets of examples, one JSON line each
    Batch(batch::Batch),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Learn(command) => command.run(),
            Self::Teach(command) => command.run(),
            Self::Batch(command) => command.run(),
        }
    }
}
