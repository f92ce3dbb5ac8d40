//! `ppl sequitur grammar`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use clap::ArgGroup;
use sequitur_model::tokens::{LineMap, Parse, TokenId, Vocabulary};
use sequitur_model::{Figure, Grammar, JsonRules, MAX_SMALLEST_TOKENS, Sequitur, TokenName};
use serde::Serialize;

use super::phrases;
use super::tokens::{self, TokenArgs};
use crate::terminal;

const EXAMPLES: &str = "Examples:
  printf abcdbceabcdbc | ppl sequitur grammar
  ppl sequitur grammar novel.txt --draw --line 120
  ppl sequitur grammar events.csv --column action --group-by user --phrases";

/// The width of a figure that is not drawn on a terminal.
const FIGURE_COLUMNS: usize = 80;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = ArgGroup::new("figure").args(["draw", "svg"]).conflicts_with("json"))]
#[command(group = ArgGroup::new("view").args(["stats", "phrases", "draw", "svg"]))]
#[command(group = ArgGroup::new("stretch").args(["offset", "line", "length"]).multiple(true))]
#[command(mut_group("stretch", |it| it.requires("figure").conflicts_with_all(["stats", "phrases", "json"])))]
#[allow(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct Args {
    /// The input, in one file or several; standard input if missing or `-`
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Also grow a rule when all its uses have the same neighbour, for a smaller grammar
    #[arg(long)]
    generous: bool,
    /// Search the whole input for the smallest grammar, which takes much longer
    #[arg(long, conflicts_with = "generous")]
    smallest: bool,
    /// Print the rules, or the phrases, as JSON
    #[arg(long, conflicts_with = "stats")]
    json: bool,
    /// Print only the number of tokens and rules, and the grammar's size, as JSON
    #[arg(long)]
    stats: bool,
    /// List the phrases that save the most, and where the parse uses them
    #[arg(long)]
    phrases: bool,
    /// How many phrases to list
    #[arg(long, value_name = "N", default_value_t = 10, requires = "phrases", conflicts_with_all = ["stats", "figure"])]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    top: u32,
    /// Draw a stretch of the input under a bar for each rule
    #[arg(long)]
    draw: bool,
    /// Print that drawing as an SVG image
    #[arg(long)]
    svg: bool,
    /// Start the drawing at this token, counted from 0
    #[arg(long, value_name = "N", default_value_t = 0)]
    offset: u64,
    /// Start the drawing at this line, counted from 1
    #[arg(long, value_name = "N", conflicts_with = "offset")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    line: Option<u64>,
    /// How many tokens to draw
    #[arg(long, value_name = "N", default_value_t = 200)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=Figure::MAX_TOKENS))]
    length: u64,
    #[command(flatten)]
    tokens: TokenArgs,
}

#[derive(Serialize)]
struct Stats {
    symbols: u64,
    rules: usize,
    size: usize,
}

#[derive(Serialize)]
struct Rules<'a> {
    #[serde(flatten)]
    rules: JsonRules<'a>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    groups: &'a [String],
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let Parse { sequitur, vocabulary, group_names, lines, .. } = self.parse()?;
        let mut out = terminal::output();
        if self.stats && !self.smallest {
            // Copying the grammar out would take more memory than the parse did.
            let (symbols, rules, size) = (sequitur.len(), sequitur.rule_count(), sequitur.size());
            return terminal::write_json(&mut out, &Stats { symbols, rules, size });
        }
        let mut grammar = sequitur.grammar();
        drop(sequitur);
        if self.smallest {
            let _busy = terminal::busy("searching");
            grammar = grammar.smallest()?;
        }
        if self.stats {
            let (symbols, rules, size) = (grammar.length(0), grammar.rule_count(), grammar.size());
            terminal::write_json(&mut out, &Stats { symbols, rules, size })?;
        } else if self.phrases {
            let write = if self.json { phrases::write_json } else { phrases::write_table };
            write(&mut out, &phrases::Source { grammar, vocabulary, lines }, self.top as usize)?;
        } else if self.draw || self.svg {
            write!(out, "{}", self.figure(&grammar, &vocabulary, &lines)?)?;
        } else if self.json {
            let rules = grammar.json(&vocabulary);
            terminal::write_json(&mut out, &Rules { rules, groups: &group_names })?;
        } else {
            if !group_names.is_empty() {
                let names: Vec<_> =
                    group_names.iter().map(|it| TokenName(it).to_string()).collect();
                writeln!(out, "groups: {}", names.join(" | "))?;
            }
            write!(out, "{:#}", grammar.display(&vocabulary))?;
        }
        Ok(out.flush()?)
    }

    fn parse(&self) -> anyhow::Result<Parse> {
        if self.smallest {
            // Reading is far quicker than parsing, so too long an input is refused sooner.
            let corpus = self.tokens.corpus(&self.files, MAX_SMALLEST_TOKENS as usize)?;
            let _busy = terminal::busy("parsing");
            return Ok(corpus.parse(Sequitur::new()));
        }
        let reader = tokens::read(&self.files, &self.tokens.options())?;
        let sequitur = if self.generous { Sequitur::generous() } else { Sequitur::new() };
        let parse = reader.parse(sequitur).map_err(tokens::explain)?;
        tokens::note_skipped(parse.skipped);
        Ok(parse)
    }

    fn figure(
        &self,
        grammar: &Grammar<TokenId>,
        vocabulary: &Vocabulary,
        lines: &LineMap,
    ) -> anyhow::Result<String> {
        let start = self.line.map_or(Ok(self.offset), |line| {
            lines.offset_of(line).with_context(|| format!("there is no token from line {line} on"))
        })?;
        let stretch = start..start.saturating_add(self.length);
        let figure = Figure::new(grammar, vocabulary, lines, stretch)?;
        Ok(if self.svg {
            figure.svg(FIGURE_COLUMNS)
        } else {
            figure.text(terminal::width().unwrap_or(FIGURE_COLUMNS))
        })
    }
}
