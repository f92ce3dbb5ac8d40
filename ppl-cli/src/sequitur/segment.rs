//! `ppl sequitur infer --segment` and `--boundaries`.

use std::io::{self, IsTerminal, Write};

use sequitur_model::TokenName;
use sequitur_model::bayes::{Segmentation, WordModel};
use sequitur_model::tokens::{Corpus, TokenId, TokenKind};

use super::infer::{explain, show_progress, warn};
use crate::terminal;

/// The stretches of a sequence between its white space, which ends a word by itself.
fn stretches<'a>(corpus: &Corpus, sequence: &'a [TokenId]) -> impl Iterator<Item = &'a [TokenId]> {
    let vocabulary = &corpus.vocabulary;
    let is_space = |&token: &TokenId| {
        vocabulary.kind() == TokenKind::Chars && vocabulary.text(token).trim().is_empty()
    };
    sequence.split(is_space).filter(|stretch| !stretch.is_empty())
}

pub fn all_stretches(corpus: &Corpus) -> impl Iterator<Item = &[TokenId]> {
    corpus.sequences().flat_map(|sequence| stretches(corpus, sequence))
}

pub fn find(corpus: &Corpus, line: &str, vowels: Option<&str>) -> anyhow::Result<Segmentation> {
    let mut model = WordModel::new(all_stretches(corpus)).map_err(explain)?;
    if let Some(letters) = vowels {
        let number = |letter: char| corpus.vocabulary.get(letter.encode_utf8(&mut [0; 4]));
        let vowels: Vec<_> = letters.chars().filter_map(number).collect();
        if vowels.is_empty() && !letters.is_empty() {
            anyhow::bail!("none of the characters of `--vowels` is a token of the input");
        }
        model = model.with_vowels(&vowels);
    }
    let config = model.config(line).map_err(explain)?;
    let found = model.segment(&config, show_progress()).map_err(explain)?;
    warn(&found.warnings);
    Ok(found)
}

pub fn write_words(out: &mut impl Write, corpus: &Corpus, found: &Segmentation) -> io::Result<()> {
    let vocabulary = &corpus.vocabulary;
    // A space is taken, so it cannot also stand between the tokens of one word.
    let joint = if vocabulary.separator().is_empty() { "" } else { "_" };
    let spell = |word: &[TokenId]| {
        word.iter().map(|&token| vocabulary.text(token)).collect::<Vec<_>>().join(joint)
    };
    let is_seen = io::stdout().is_terminal();
    let mut numbers = 0..;
    for sequence in corpus.sequences() {
        let words = stretches(corpus, sequence)
            .zip(&mut numbers)
            .flat_map(|(_, number)| found.words(number));
        let line = words.map(spell).collect::<Vec<_>>().join(" ");
        if is_seen {
            write!(out, "{}", terminal::visible(&line))?;
        } else if vocabulary.kind() == TokenKind::Bytes {
            out.write_all(&line.chars().map(|byte| byte as u8).collect::<Vec<_>>())?;
        } else {
            write!(out, "{line}")?;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// A token and its probability on each line, and a blank line between sequences.
pub fn write_boundaries<'a>(
    out: &mut impl Write,
    corpus: &Corpus,
    sequences: impl Iterator<Item = &'a [TokenId]>,
    boundaries: &[f64],
) -> io::Result<()> {
    let mut boundaries = boundaries.iter();
    for (index, sequence) in sequences.enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        for (&token, probability) in sequence.iter().zip(&mut boundaries) {
            writeln!(out, "{}\t{probability:.3}", TokenName(corpus.vocabulary.text(token)))?;
        }
    }
    Ok(())
}
