//! Sequences as running text, for the commands that carry them on.

use std::io::{self, Write};

use sequitur_model::tokens::{TokenId, TokenKind, Vocabulary};

use crate::terminal::visible;

/// A sequence less the line ends or blank lines that close its file. They stay if it has others
/// within it, for then they are part of its pattern.
pub fn without_last_line_end<'a>(text: &'a [TokenId], vocabulary: &Vocabulary) -> &'a [TokenId] {
    let is_break = |&token: &TokenId| matches!(vocabulary.text(token), "\n" | "");
    let (line, rest) = text.split_at(text.iter().position(is_break).unwrap_or(text.len()));
    let is_blank = |&token: &TokenId| vocabulary.text(token).trim().is_empty();
    if vocabulary.kind() != TokenKind::Bytes && rest.iter().all(is_blank) { line } else { text }
}

/// Writes text with its line ends, and with every other control character made visible.
pub fn write_text(out: &mut impl Write, text: &str) -> io::Result<()> {
    text.split('\n').try_for_each(|line| writeln!(out, "{}", visible(line)))
}
