//! `ppl sequitur`: a file for each subcommand, and for what several of them share.

mod compress;
mod encodings;
mod grammar;
mod infer;
mod lsystem;
mod phrases;
mod predict;
mod running_text;
mod segment;
mod structure;
mod tokens;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Build the grammar of a sequence: its repeated phrases, and the phrases within them
    Grammar(grammar::Args),
    /// Infer the probable grammars of a sequence, or the words of text that has no spaces
    Infer(Box<infer::Args>),
    /// Compress a file by way of its grammar
    #[command(after_help = compress::FORMS)]
    Compress(compress::Args),
    /// Restore a compressed file, as `compress -d` does
    #[command(after_help = "Example:\n  ppl sequitur decompress novel.seq novel.txt")]
    Decompress(compress::Args),
    /// Compare the paper's three encodings of a file's grammar, and `compress`
    Encodings(encodings::Args),
    /// Find the program behind sequences: its loops, branches and procedures
    Structure(Box<structure::Args>),
    /// Recover the L-system that grew a string, grow it further, and draw it
    Lsystem(Box<lsystem::Args>),
    /// Predict what comes next: continue a sequence, follow one live, or find its surprises
    Predict(Box<predict::Args>),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Grammar(args) => args.run(),
            Self::Infer(args) => args.run(),
            Self::Compress(args) => args.run(),
            Self::Decompress(mut args) => {
                args.decompress = true;
                args.run()
            }
            Self::Encodings(args) => args.run(),
            Self::Structure(args) => args.run(),
            Self::Lsystem(args) => args.run(),
            Self::Predict(args) => args.run(),
        }
    }
}
