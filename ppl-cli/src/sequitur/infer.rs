//! `ppl sequitur infer`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use ppl_infer::Config;
use sequitur_model::JsonRules;
use sequitur_model::bayes::{Error, Findings, MAX_TOKENS, PhraseModel, Prior, Progress};
use sequitur_model::tokens::{Corpus, TokenKind};
use serde::Serialize;

use super::segment;
use super::tokens::{self, TokenArgs};
use crate::terminal::{self, BOLD, Colour};

const EXAMPLES: &str = "Examples:
  printf bcdbcdbcefacef | ppl sequitur infer --top 3
  printf abababab | ppl sequitur infer --infer enumerate --json
  ppl sequitur infer unspaced.txt --each-line --segment";

/// Past this many tokens the best grammars look alike, and each is too unlikely to be drawn twice.
const SHORT: usize = 100;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The input, in one file or several; standard input if missing or `-`
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The algorithm, as a config line such as "smc particles=5000 seed=1"
    #[arg(long, value_name = "LINE", default_value = "mh")]
    infer: String,
    /// Print the grammars as JSON
    #[arg(long, conflicts_with_all = ["segment", "boundaries"])]
    json: bool,
    /// Print each line with spaces between its words
    #[arg(long, conflicts_with_all = ["top", "concentration", "discount"])]
    segment: bool,
    /// Print each token with the probability that a phrase, or with --segment a word, ends there
    #[arg(long, conflicts_with = "top")]
    boundaries: bool,
    /// How many grammars to list [default: 10, or 1 for more than 100 tokens]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=10_000))]
    top: Option<u16>,
    /// How readily the prior makes new phrases [default: fitted to the input]
    #[arg(long, value_name = "X", value_parser = parameter(|prior, it| prior.concentration = it))]
    concentration: Option<f64>,
    /// How many rare phrases the prior expects, from 0 to below 1 [default: fitted to the input]
    #[arg(long, value_name = "X", value_parser = parameter(|prior, it| prior.discount = it))]
    discount: Option<f64>,
    /// Every word has one of these characters; "" for no such rule [default: found from the input]
    #[arg(long, value_name = "LETTERS", requires = "segment")]
    vowels: Option<String>,
    #[command(flatten)]
    tokens: TokenArgs,
}

/// Parses a parameter of the prior, so that a wrong one does not wait for the input.
fn parameter(set: fn(&mut Prior, f64)) -> impl Fn(&str) -> anyhow::Result<f64> + Clone {
    move |text| {
        let value = text.parse().context("expected a number such as 0.5")?;
        let mut prior = Prior::new(1);
        set(&mut prior, value);
        prior.check()?;
        Ok(value)
    }
}

#[derive(Serialize)]
struct Answer<'a> {
    grammars: Vec<Listed<'a>>,
    sequitur_bits: f64,
    log_evidence: Option<f64>,
    prior: &'a Prior,
    infer: String,
    warnings: &'a [String],
}

#[derive(Serialize)]
struct Listed<'a> {
    #[serde(flatten)]
    rules: JsonRules<'a>,
    probability: Option<f64>,
    bits: f64,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        // A wrong line should not wait for the input.
        self.infer.parse::<Config>().map_err(terminal::wrong_call)?;
        let corpus = self.corpus()?;
        let mut out = terminal::output();
        if self.segment {
            let found = segment::find(&corpus, &self.infer, self.vowels.as_deref())?;
            if self.boundaries {
                segment::write_boundaries(
                    &mut out,
                    &corpus,
                    segment::stretches(&corpus).into_iter().flatten(),
                    &found.boundaries,
                )?;
            } else {
                segment::write_words(&mut out, &corpus, &found)?;
            }
            return Ok(out.flush()?);
        }

        let model = self.model(&corpus).map_err(explain)?;
        let top = self.top.map_or(if corpus.tokens().len() > SHORT { 1 } else { 10 }, usize::from);
        let config = model.config(&self.infer).map_err(explain)?;
        let findings = model.infer(&config, top, show_progress()).map_err(explain)?;
        warn(&findings.warnings);
        note_if_unknown(&findings);
        if self.boundaries {
            segment::write_boundaries(&mut out, &corpus, corpus.sequences(), &findings.boundaries)?;
        } else if self.json {
            write_json(&mut out, &corpus, &model, &findings)?;
        } else {
            write_text(&mut out, &corpus, &model, &findings)?;
        }
        Ok(out.flush()?)
    }

    fn corpus(&self) -> anyhow::Result<Corpus> {
        let mut options = self.tokens.options();
        // No word crosses a line end.
        options.each_line |=
            self.segment && options.kind != TokenKind::Lines && options.group_by.is_none();
        // Each line is printed again, blank or not.
        options.keep_blank_lines |= self.segment && options.each_line && options.field.is_none();
        tokens::read_corpus(&self.files, &options, MAX_TOKENS)
    }

    fn model(&self, corpus: &Corpus) -> Result<PhraseModel, Error> {
        let model = PhraseModel::new(corpus.sequences())?;
        let fitted = *model.prior();
        model.with_prior(Prior {
            concentration: self.concentration.unwrap_or(fitted.concentration),
            discount: self.discount.unwrap_or(fitted.discount),
            ..fitted
        })
    }
}

fn write_json(
    out: &mut impl Write,
    corpus: &Corpus,
    model: &PhraseModel,
    findings: &Findings,
) -> anyhow::Result<()> {
    let grammars = findings.grammars.iter().map(|found| Listed {
        rules: found.grammar.json(&corpus.vocabulary),
        probability: found.probability,
        bits: found.bits,
    });
    let answer = Answer {
        grammars: grammars.collect(),
        sequitur_bits: model.prior().bits(model.greedy()),
        log_evidence: log_evidence(findings),
        prior: model.prior(),
        infer: findings.report.config.to_string(),
        warnings: &findings.warnings,
    };
    terminal::write_json(out, &answer)
}

fn write_text(
    out: &mut impl Write,
    corpus: &Corpus,
    model: &PhraseModel,
    findings: &Findings,
) -> anyhow::Result<()> {
    let colour = Colour::for_stdout();
    for found in &findings.grammars {
        let heading = match found.probability {
            Some(share) if share < 1e-6 => {
                format!("{:.1} bits, probability {share:.1e}", found.bits)
            }
            Some(share) => {
                // Four decimals, or as many as show two digits.
                let decimals = (1.0 - share.log10().floor()).max(4.0) as usize;
                format!("{:.1} bits, probability {share:.decimals$}", found.bits)
            }
            None => format!("{:.1} bits", found.bits),
        };
        writeln!(out, "{}", colour.paint(BOLD, heading))?;
        writeln!(out, "{:#}", found.grammar.display(&corpus.vocabulary))?;
    }
    writeln!(out, "SEQUITUR's grammar: {:.1} bits", model.prior().bits(model.greedy()))?;
    if let Some(log_evidence) = log_evidence(findings) {
        let bits = -log_evidence / std::f64::consts::LN_2;
        writeln!(out, "All grammars together (the evidence): {bits:.1} bits")?;
    }
    Ok(())
}

/// Shows a bar for each stage in turn, until it is dropped.
pub fn show_progress() -> impl FnMut(Progress) {
    let mut shown = None;
    move |Progress { stage, done, total, .. }| {
        shown.take_if(|(shown_stage, _)| *shown_stage != stage);
        shown.get_or_insert_with(|| (stage, terminal::progress(stage, total))).1.set_position(done);
    }
}

pub fn warn(warnings: &[String]) {
    for warning in warnings {
        // A closed standard error must not cost the result.
        let _ = writeln!(std::io::stderr(), "warning: {warning}");
    }
}

fn note_if_unknown(findings: &Findings) {
    let Findings { grammars, report, .. } = findings;
    if grammars.iter().all(|found| found.probability.is_none()) {
        let cause = match report.log_evidence {
            _ if report.unexplored.is_some() => "the enumeration was stopped early",
            Some(_) => "the algorithm missed the probable ones",
            None => "the chains met the best ones too seldom",
        };
        terminal::note(format_args!(
            "the bits are exact, but the grammars' probabilities are unknown: {cause}"
        ));
    }
}

/// The algorithm's estimate, unless it is known to be wrong.
fn log_evidence(findings: &Findings) -> Option<f64> {
    findings.grammars.first()?.probability.and(findings.report.log_evidence)
}

/// Words an error for the command line.
pub fn explain(error: Error) -> anyhow::Error {
    match error {
        Error::Config(_) | Error::NeedsMh(_) | Error::Prior(_) | Error::TooManyCopies { .. } => {
            terminal::wrong_call(error)
        }
        _ => error.into(),
    }
}
