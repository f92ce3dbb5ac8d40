//! `ppl sequitur infer --segment` and `--boundaries`.

use std::io::{self, IsTerminal, Write};

use regex::Regex;
use sequitur_model::TokenName;
use sequitur_model::bayes::{Segmentation, WordModel};
use sequitur_model::tokens::{Corpus, TokenId, TokenKind};

use super::infer::{explain, show_progress, warn};
use crate::terminal;

/// The stretches that a word may not cross, of each sequence: white space lies between them, and
/// a punctuation mark is one by itself.
pub fn stretches(corpus: &Corpus) -> Vec<Vec<&[TokenId]>> {
    let vocabulary = &corpus.vocabulary;
    let texts = || (0..vocabulary.len() as TokenId).map(|token| vocabulary.text(token));
    // Phonemic alphabets take the other ASCII signs for letters. An apostrophe is part of its word.
    let pattern = if texts().all(str::is_ascii) { r#"[\s.,;:!?"]"# } else { r"[\s\p{P}--['’]]" };
    let breaks = Regex::new(pattern).expect("the pattern is valid");
    let is_text = vocabulary.kind() == TokenKind::Chars;
    let is_break: Vec<_> = texts().map(|text| is_text && breaks.is_match(text)).collect();
    let join = |&one: &TokenId, &next: &TokenId| {
        one == next || !(is_break[one as usize] || is_break[next as usize])
    };
    let is_shown =
        |stretch: &&[TokenId]| !(is_text && vocabulary.text(stretch[0]).trim().is_empty());
    corpus.sequences().map(|it| it.chunk_by(join).filter(is_shown).collect()).collect()
}

pub fn find(corpus: &Corpus, line: &str, vowels: Option<&str>) -> anyhow::Result<Segmentation> {
    let mut model = WordModel::new(stretches(corpus).concat()).map_err(explain)?;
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
    for stretches in stretches(corpus) {
        let words = numbers.by_ref().take(stretches.len()).flat_map(|number| found.words(number));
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
