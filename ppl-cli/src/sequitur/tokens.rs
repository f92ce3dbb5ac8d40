//! The options that say what a token is, which the `sequitur` commands share.

use std::path::{Path, PathBuf};

use ppl_input::{Encoding, Input, Problem};
use sequitur_model::tokens::{
    Corpus, Field, LineMap, TokenError, TokenKind, TokenOptions, TokenReader,
};

use crate::terminal;

#[derive(clap::Args)]
#[command(next_help_heading = "Tokens")]
pub struct TokenArgs {
    /// What one token is [default: chars; with a column, field, capture or group, all of it]
    #[arg(long, value_name = "KIND")]
    tokens: Option<Kind>,
    /// Treat each line as a separate sequence
    #[arg(long, conflicts_with = "group_by")]
    each_line: bool,
    /// Take a blank line for a token, or with --each-line for a sequence, instead of skipping it
    #[arg(long, conflicts_with_all = ["column", "field"])]
    keep_blank_lines: bool,
    /// Read this column of a CSV or TSV file
    #[arg(long, value_name = "NAME", group = "part")]
    column: Option<String>,
    /// Read this field of the JSON object on each line, such as `request.path`
    #[arg(long, value_name = "PATH", group = "part")]
    field: Option<String>,
    /// Read what this regex captures on each line: its group `token`, its first group, or its match
    #[arg(long, value_name = "REGEX", group = "part", allow_hyphen_values = true)]
    capture: Option<String>,
    /// Replace numbers, long hexadecimal ids and UUIDs by `#`
    #[arg(long)]
    mask_numbers: bool,
    /// Keep a separate sequence for each value of this column, field, capture group or regex
    #[arg(long, value_name = "KEY")]
    group_by: Option<String>,
    /// The encoding of the text, such as windows-1252 [default: UTF-8, or as a byte-order mark says]
    #[arg(long, value_name = "NAME")]
    encoding: Option<Encoding>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// A character; each line end is one
    Chars,
    /// A byte, exactly as saved
    Bytes,
    /// A stretch without white space
    Words,
    /// A line that is not blank, without its end
    Lines,
}

impl TokenArgs {
    pub fn options(&self) -> TokenOptions {
        let field = (self.column.clone().map(Field::Column))
            .or_else(|| self.field.clone().map(Field::Json))
            .or_else(|| self.capture.clone().map(Field::Capture));
        let kind = match self.tokens {
            None if field.is_some() || self.group_by.is_some() => TokenKind::Lines,
            None | Some(Kind::Chars) => TokenKind::Chars,
            Some(Kind::Bytes) => TokenKind::Bytes,
            Some(Kind::Words) => TokenKind::Words,
            Some(Kind::Lines) => TokenKind::Lines,
        };
        let Self { each_line, keep_blank_lines, mask_numbers, encoding, .. } = *self;
        let group_by = self.group_by.clone();
        TokenOptions { kind, encoding, each_line, keep_blank_lines, field, mask_numbers, group_by }
    }

    /// Streams the tokens of an input.
    pub fn reader(&self, input: Input) -> anyhow::Result<TokenReader> {
        TokenReader::new(input, &self.options()).map_err(explain)
    }

    /// Reads all the tokens of some files, or of standard input, and refuses more than `limit`.
    pub fn corpus(&self, files: impl Files, limit: usize) -> anyhow::Result<Corpus> {
        read_corpus(files, &self.options(), limit)
    }
}

/// Any number of paths. None is standard input.
pub trait Files: IntoIterator<Item: AsRef<Path>> {}
impl<T: IntoIterator<Item: AsRef<Path>>> Files for T {}

/// Streams the tokens of `files`, one after another, and shows its progress.
pub fn read(files: impl Files, options: &TokenOptions) -> anyhow::Result<TokenReader> {
    let paths: Vec<PathBuf> = files.into_iter().map(|path| path.as_ref().to_owned()).collect();
    let open = |path: Option<&Path>| Input::open(path).map(terminal::with_progress);
    let reader = TokenReader::new(open(paths.first().map(PathBuf::as_path))?, options);
    Ok(reader
        .map_err(explain)?
        .followed_by(paths.into_iter().skip(1).map(move |it| open(Some(&it)))))
}

/// As [`TokenArgs::corpus`], for a command that adjusts the options.
pub fn read_corpus(
    files: impl Files,
    options: &TokenOptions,
    limit: usize,
) -> anyhow::Result<Corpus> {
    let reader = read(files, options)?;
    let corpus = reader.with_limit(limit as u64).into_corpus().map_err(explain)?;
    note_skipped(corpus.skipped);
    Ok(corpus)
}

/// Words an error for the command line.
pub fn explain(error: TokenError) -> anyhow::Error {
    match error {
        TokenError::Input(ppl_input::Error {
            problem: Problem::InvalidText(_) | Problem::Nul,
            ..
        }) => {
            anyhow::anyhow!("{error} (binary data takes `--tokens bytes`)")
        }
        _ if error.is_in_options() => terminal::wrong_call(error),
        _ => error.into(),
    }
}

pub fn note_skipped(records: u64) {
    if records > 0 {
        let plural = if records == 1 { "" } else { "s" };
        terminal::note(format_args!("skipped {records} line{plural} with no value to read"));
    }
}

/// A line's number, after the name of its file if there are several.
pub fn place(lines: &LineMap, line: u64) -> String {
    match lines.place(line) {
        (Some(file), line) => format!("{}:{line}", terminal::visible(file)),
        (None, line) => line.to_string(),
    }
}
