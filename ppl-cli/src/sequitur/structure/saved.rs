//! `--save` and `--load`: a structure, with the options that say what its tokens are.

use std::io::Read;
use std::path::Path;

use anyhow::Context;
use clap::{Args, FromArgMatches};
use ppl_input::Input;
use sequitur_model::structure::Structure;
use sequitur_model::tokens::{Field, TokenId, TokenKind, TokenOptions, Vocabulary};
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::sequitur::tokens::TokenArgs;
use crate::terminal::{self, visible};

/// Above what the limits on tokens allow.
const MAX_BYTES: u64 = 1 << 30;

/// The structure has the format's version.
#[derive(serde::Serialize, serde::Deserialize)]
struct Saved<S> {
    structure: S,
    /// As they are typed.
    options: Vec<String>,
}

fn read<S: DeserializeOwned>(path: &Path) -> anyhow::Result<Saved<S>> {
    let saved = serde_json::from_reader(Input::open(Some(path))?.utf8().take(MAX_BYTES));
    saved.with_context(|| {
        format!("{} does not hold a structure from --save", visible(&path.to_string_lossy()))
    })
}

/// Only an earlier structure may be replaced, since a slip of the hand could name the input.
pub fn check_destination(path: &Path) -> anyhow::Result<()> {
    if path == "-" {
        return Err(terminal::wrong_call("--save needs a file"));
    }
    if path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0) {
        read::<IgnoredAny>(path).context("--save replaces no other kind of file")?;
    }
    Ok(())
}

pub fn save(
    path: &Path,
    structure: &Structure<TokenId>,
    vocabulary: &Vocabulary,
    options: &TokenOptions,
) -> anyhow::Result<()> {
    let structure = structure.clone().rename(|token| vocabulary.text(token));
    let saved = Saved { structure, options: words(options) };
    ppl_output::save(path, serde_json::to_string(&saved)? + "\n")
        .with_context(|| format!("cannot write {}", visible(&path.to_string_lossy())))
}

/// The saved options apply if none are `given`.
pub fn load(
    path: &Path,
    given: TokenOptions,
) -> anyhow::Result<(Structure<TokenId>, Vocabulary, TokenOptions)> {
    let Saved { structure, options: typed } = read::<Structure<String>>(path)?;
    let parser = TokenArgs::augment_args(clap::Command::new("ppl").no_binary_name(true));
    let matches =
        parser.try_get_matches_from(&typed).ok().context("the saved options are damaged")?;
    let saved = TokenOptions {
        encoding: given.encoding,
        ..TokenArgs::from_arg_matches(&matches)?.options()
    };
    let options =
        if words(&given) == words(&TokenOptions::default()) { saved.clone() } else { given };
    if (options.kind, options.mask_numbers) != (saved.kind, saved.mask_numbers) {
        let typed = visible(&typed.join(" ")).into_owned();
        return Err(terminal::wrong_call(format!(
            "the structure has other tokens: it was saved with `{typed}`"
        )));
    }
    let mut vocabulary = Vocabulary::new(options.kind);
    let structure = structure.rename(|text| vocabulary.intern(&text));
    Ok((structure.context("the saved tokens are damaged")?, vocabulary, options))
}

fn words(options: &TokenOptions) -> Vec<String> {
    let kind = match options.kind {
        TokenKind::Chars => "chars",
        TokenKind::Bytes => "bytes",
        TokenKind::Words => "words",
        TokenKind::Lines => "lines",
    };
    let field = options.field.as_ref().map(|field| match field {
        Field::Column(name) => format!("--column={name}"),
        Field::Json(path) => format!("--field={path}"),
        Field::Capture(regex) => format!("--capture={regex}"),
    });
    let flags = [
        (options.each_line, "--each-line"),
        (options.keep_blank_lines, "--keep-blank-lines"),
        (options.mask_numbers, "--mask-numbers"),
    ];
    let flags = flags.into_iter().filter(|flag| flag.0).map(|flag| flag.1.to_owned());
    let group = options.group_by.as_ref().map(|key| format!("--group-by={key}"));
    [format!("--tokens={kind}")].into_iter().chain(field).chain(group).chain(flags).collect()
}
