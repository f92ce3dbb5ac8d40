//! The output of `ppl sequitur grammar --phrases`.

use std::io::Write;

use sequitur_model::tokens::{LineMap, TokenId, Vocabulary};
use sequitur_model::{Grammar, Phrase, RuleName};
use serde::Serialize;

use crate::terminal::{self, BOLD, Colour, DIM};

/// How many of a phrase's places the table shows. JSON has them all.
const PLACES_SHOWN: usize = 5;

pub struct Source {
    pub grammar: Grammar<TokenId>,
    pub vocabulary: Vocabulary,
    pub lines: LineMap,
}

impl Source {
    fn lines_of(&self, phrase: &Phrase) -> Vec<u64> {
        phrase.offsets.iter().map(|&offset| self.lines.line_of(offset)).collect()
    }
}

pub fn write_table(out: &mut impl Write, source: &Source, count: usize) -> anyhow::Result<()> {
    let Source { grammar, vocabulary, .. } = source;
    if grammar.rule_count() == 1 {
        terminal::note("no phrase occurs twice");
        return Ok(());
    }
    let colour = Colour::for_stdout();
    writeln!(out, "{}", colour.paint(BOLD, "   rule    saves    times   tokens  phrase"))?;
    for phrase in grammar.top_phrases(count, PLACES_SHOWN) {
        let Phrase { rule, saving, .. } = phrase;
        let (times, tokens) = (grammar.occurrences(rule), grammar.length(rule));
        let (name, text) = (RuleName(rule).to_string(), grammar.excerpt(rule, vocabulary));
        writeln!(out, "{name:>7} {saving:>8} {times:>8} {tokens:>8}  {text}")?;
        let list = |numbers: &[u64]| {
            let more = (times > PLACES_SHOWN as u64).then(|| "…".to_owned());
            numbers.iter().map(u64::to_string).chain(more).collect::<Vec<_>>().join(" ")
        };
        let (offsets, lines) = (list(&phrase.offsets), list(&source.lines_of(&phrase)));
        writeln!(
            out,
            "{:12}{}",
            "",
            colour.paint(DIM, format!("offsets {offsets}; lines {lines}"))
        )?;
    }
    Ok(())
}

pub fn write_json(out: &mut impl Write, source: &Source, count: usize) -> anyhow::Result<()> {
    #[derive(Serialize)]
    struct Listing<'a> {
        phrases: Vec<Entry<'a>>,
    }
    #[derive(Serialize)]
    struct Entry<'a> {
        rule: usize,
        tokens: Vec<&'a str>,
        saving: u64,
        uses: usize,
        depth: usize,
        offsets: Vec<u64>,
        lines: Vec<u64>,
    }
    let Source { grammar, vocabulary, .. } = source;
    let entry = |phrase: Phrase| Entry {
        rule: phrase.rule,
        tokens: grammar.expand(phrase.rule).map(|&token| vocabulary.text(token)).collect(),
        saving: phrase.saving,
        uses: grammar.uses(phrase.rule),
        depth: grammar.depth(phrase.rule),
        lines: source.lines_of(&phrase),
        offsets: phrase.offsets,
    };
    let phrases = grammar.top_phrases(count, usize::MAX).into_iter().map(entry).collect();
    terminal::write_json(out, &Listing { phrases })
}
