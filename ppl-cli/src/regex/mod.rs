//! `ppl regex`: a file for each subcommand, and what they share.

mod arguments;
mod batch;
mod check;
mod json;
mod learn;
mod marked;
mod outliers;
mod preview;
mod profile;
mod replies;
mod sources;
mod table;
mod teach;
mod words;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Rank the regexes that fit some examples
    Learn(learn::Learn),
    /// List the values in a file that a regex does not match
    Check(check::Check),
    /// Find a regex by answering questions
    Teach(teach::Teach),
    /// Answer many sets of examples, one JSON line each
    Batch(batch::Batch),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Learn(command) => command.run(),
            Self::Check(command) => command.run(),
            Self::Teach(command) => command.run(),
            Self::Batch(command) => command.run(),
        }
    }
}
