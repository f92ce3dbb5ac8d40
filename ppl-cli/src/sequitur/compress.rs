//! `ppl sequitur compress` and `decompress`.

use std::fs::{self, File};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use ppl_input::Input;
use ppl_output::{Existing, Output};
use same_file::Handle;
use sequitur_model::compression;

use crate::terminal::{self, shown};

const EXTENSION: &str = "seq";

pub const FORMS: &str = "Examples:
  ppl sequitur compress novel.txt novel.seq    IN to OUT; a missing one is a standard stream
  ppl sequitur decompress novel.seq copy.txt
  ppl sequitur compress -k a.log b.log         each to FILE.seq
  ppl sequitur compress a.log b.log c.log      three or more: each is replaced, as with gzip
  tar -I 'ppl sequitur compress' -cf logs.tar.seq logs";

#[derive(clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct Args {
    /// IN and OUT; with -k or -c, or if there are over two, each is an input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Decompress
    #[arg(short, long)]
    pub decompress: bool,
    /// Write every file's result to standard output
    #[arg(short = 'c', long)]
    stdout: bool,
    /// Write each FILE to FILE.seq, or back, and keep it
    #[arg(short, long)]
    keep: bool,
    /// Replace an output that exists
    #[arg(short, long)]
    force: bool,
}

/// The path, unless it stands for a standard stream.
fn named(path: &Path) -> Option<&Path> {
    (path != "-").then_some(path)
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let each_is_input = self.keep || self.stdout;
        match &self.files[..] {
            [] => self.convert(None, None),
            [source] if !self.keep => self.convert(named(source), None),
            [source, target] if !each_is_input => {
                self.refuse_second_input(source, target)?;
                self.convert(named(source), named(target))
            }
            [source] => self.convert_one_of_many(source),
            sources => {
                let mut failures = 0;
                for source in sources {
                    match self.convert_one_of_many(source) {
                        Ok(()) => continue,
                        Err(error) if terminal::ends_the_command(&error) => return Err(error),
                        Err(error) => terminal::report(&error),
                    }
                    failures += 1;
                }
                ensure!(failures == 0, "could not {} {failures} of the files", self.verb());
                Ok(())
            }
        }
    }

    fn verb(&self) -> &'static str {
        if self.decompress { "decompress" } else { "compress" }
    }

    /// Two names are IN and OUT, but whoever is used to gzip means two inputs by them.
    fn refuse_second_input(&self, source: &Path, target: &Path) -> anyhow::Result<()> {
        let has_data = named(target).is_some_and(|it| it.metadata().is_ok_and(|it| it.len() > 0));
        let is_compressed = || File::open(target).is_ok_and(compression::is_compressed);
        let could_be_input = has_data && target.is_file() && is_compressed() == self.decompress;
        let is_sibling = source.extension().is_some() && source.extension() == target.extension();
        ensure!(
            !could_be_input || (self.force && !is_sibling),
            "{} exists, and two names mean IN and OUT: to {} both, add -k, or else name a new OUT",
            shown(target),
            self.verb()
        );
        Ok(())
    }

    /// Does as gzip does with each of its arguments.
    fn convert_one_of_many(&self, source: &Path) -> anyhow::Result<()> {
        if self.stdout || named(source).is_none() {
            return self.convert(named(source), None);
        }
        let name = shown(source);
        let look = || if self.keep { source.metadata() } else { source.symlink_metadata() };
        let before = look().with_context(|| name.clone())?;
        ensure!(before.is_file(), "{name} is not a plain file");
        let target = match (self.decompress, source.extension() == Some(EXTENSION.as_ref())) {
            (false, false) => source.with_added_extension(EXTENSION),
            (true, true) => source.with_extension(""),
            (false, true) => bail!("{name} ends in .{EXTENSION} already"),
            (true, false) => bail!("{name} does not end in .{EXTENSION}; give IN and OUT, or -c"),
        };
        self.convert(Some(source), Some(&target))?;
        if !self.keep {
            let is_unchanged = |now: fs::Metadata| {
                (now.len(), now.modified().ok()) == (before.len(), before.modified().ok())
            };
            ensure!(look().is_ok_and(is_unchanged), "{name} changed as it was read, so it is kept");
            ensure!(target.is_file(), "{} is not a plain file, so {name} is kept", shown(&target));
            fs::remove_file(source).with_context(|| format!("cannot remove {name}"))?;
        }
        Ok(())
    }

    /// `None` is a standard stream.
    fn convert(&self, source: Option<&Path>, target: Option<&Path>) -> anyhow::Result<()> {
        let is_to_screen = target.is_none() && io::stdout().is_terminal();
        if is_to_screen && !self.decompress {
            let advice =
                "compressed data would garble the terminal: name OUT, add -k, or redirect it";
            return Err(terminal::wrong_call(advice));
        }
        if source.is_none() && io::stdin().is_terminal() && self.decompress {
            let advice = "compressed data cannot be typed: name IN, or redirect it";
            return Err(terminal::wrong_call(advice));
        }
        let input = Input::open(source)?;
        // A bar would be drawn through text that goes to the same terminal.
        let input = if is_to_screen { input } else { terminal::with_progress(input) };
        let original = regular_file(source, Handle::stdin);
        if original.is_some() && original == regular_file(target, Handle::stdout) {
            bail!("the output is the same file as the input");
        }
        let Some(target) = target else { return self.pass(input, io::stdout().lock()) };

        let about = original.map(|original| original.as_file().metadata()).transpose()?;
        let existing = if self.force { Existing::Replace } else { Existing::Refuse };
        let explain = |error: io::Error| match error.kind() {
            ErrorKind::AlreadyExists => {
                anyhow::anyhow!("{} exists; add --force to replace it", shown(target))
            }
            _ => anyhow::Error::new(error).context(format!("cannot write {}", shown(target))),
        };
        let mut output = Output::open(target, existing, about.as_ref()).map_err(explain)?;
        self.pass(input, &mut output)?;
        output.finish().map_err(explain)
    }

    fn pass(&self, input: Input, output: impl Write) -> anyhow::Result<()> {
        let failure = format!("cannot {} {}", self.verb(), terminal::visible(input.name()));
        let convert = if self.decompress { compression::decompress } else { compression::compress };
        convert(input, output).context(failure)
    }
}

/// The regular file at `path` or behind the standard stream. Opening anything else might block.
fn regular_file(path: Option<&Path>, standard: fn() -> io::Result<Handle>) -> Option<Handle> {
    let handle = match path {
        Some(path) => path.is_file().then(|| Handle::from_path(path))?,
        None => standard(),
    };
    handle.ok().filter(|handle| handle.as_file().metadata().is_ok_and(|about| about.is_file()))
}
