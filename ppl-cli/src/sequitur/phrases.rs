//! The output of `ppl sequitur grammar --phrases`.

use std::io::Write;

use sequitur_model::tokens::{LineMap, TokenId, Vocabulary};
use sequitur_model::{Grammar, Phrase, RuleName};
use serde::Serialize;

use super::tokens::place;
use crate::terminal::{self, BOLD, Colour, DIM};

/// How many of a phrase's places the table shows. JSON has them all.
const PLACES_SHOWN: usize = 5;

pub struct Source {
    pub grammar: Grammar<TokenId>,
    pub vocabulary: Vocabulary,
    pub lines: LineMap,
}

pub fn write_table(out: &mut impl Write, source: &Source, count: usize) -> anyhow::Result<()> {
    let Source { grammar, vocabulary, lines } = source;
    if grammar.rule_count() == 1 {
        terminal::note("no phrase occurs twice");
        return Ok(());
    }
    let colour = Colour::for_stdout();
    let heading = "   rule   saving     uses    times   length  phrase";
    writeln!(out, "{}", colour.paint(BOLD, heading))?;
    let phrases = grammar.top_phrases(count, PLACES_SHOWN);
    let rules: Vec<_> = phrases.iter().map(|phrase| phrase.rule).collect();
    for (phrase, text) in phrases.iter().zip(grammar.excerpts(&rules, vocabulary)) {
        let Phrase { rule, saving, .. } = *phrase;
        let (name, uses) = (RuleName(rule).to_string(), grammar.uses(rule));
        let (times, length) = (grammar.occurrences(rule), grammar.length(rule));
        writeln!(out, "{name:>7} {saving:>8} {uses:>8} {times:>8} {length:>8}  {text}")?;
        let list = |show: &dyn Fn(u64) -> String| {
            let more = (times > PLACES_SHOWN as u64).then(|| "…".to_owned());
            phrase.offsets.iter().copied().map(show).chain(more).collect::<Vec<_>>().join(" ")
        };
        let offsets = list(&|offset| offset.to_string());
        let lines = list(&|offset| place(lines, lines.line_of(offset)));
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
        times: u64,
        length: u64,
        depth: usize,
        offsets: Vec<u64>,
        lines: Vec<u64>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        files: Vec<&'a str>,
    }
    let Source { grammar, vocabulary, lines } = source;
    let place = |&offset: &u64| lines.place(lines.line_of(offset));
    let entry = |phrase: Phrase| Entry {
        rule: phrase.rule,
        tokens: grammar.expand(phrase.rule).map(|&token| vocabulary.text(token)).collect(),
        saving: phrase.saving,
        uses: grammar.uses(phrase.rule),
        times: grammar.occurrences(phrase.rule),
        length: grammar.length(phrase.rule),
        depth: grammar.depth(phrase.rule),
        lines: phrase.offsets.iter().map(|offset| place(offset).1).collect(),
        files: phrase.offsets.iter().filter_map(|offset| place(offset).0).collect(),
        offsets: phrase.offsets,
    };
    let phrases = grammar.top_phrases(count, usize::MAX).into_iter().map(entry).collect();
    terminal::write_json(out, &Listing { phrases })
}
