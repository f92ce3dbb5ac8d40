//! `ppl sequitur predict`

use std::collections::HashMap;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use ppl_input::Input;
use sequitur_model::TokenName;
use sequitur_model::predict::{MAX_FITTED_TOKENS, Predictor, Score, Weights};
use sequitur_model::tokens::{Corpus, TokenId, Vocabulary};
use serde_json::json;

use super::running_text::{without_last_line_end, write_text};
use super::tokens::{self, TokenArgs};
use crate::terminal::{self, visible};

/// The most tokens in a history file. A live stream has no limit of its own.
const MAX_HISTORY: usize = 50_000_000;

/// How many tokens each answer of `--follow` lists.
const LISTED: usize = 5;

/// `--follow` keeps a predictor for each group, up to this many.
const MAX_GROUPS: usize = 10_000;

/// A group that the history lacks starts from this many of its last tokens, whoever's they were.
const SHARED_HISTORY: usize = 1000;

/// Fifty times the size of a real file of weights.
const MAX_WEIGHTS_BYTES: u64 = 1 << 20;

#[derive(clap::Args)]
#[command(
    after_help = "With no task given, it scores itself on FILE and lists the most surprising tokens.

Examples:
  echo aaabaaab | ppl sequitur predict --next 8
  ppl sequitur predict history.txt --tokens lines
  ppl sequitur predict history.txt --tokens lines --follow"
)]
pub struct Args {
    /// The history [default: standard input, or none with --follow]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Continue the history by this many tokens
    #[arg(long, value_name = "N", group = "task", value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    next: Option<u32>,
    /// After each token on standard input, print the five likeliest next ones as a line of JSON
    #[arg(long, group = "task")]
    follow: bool,
    /// Fit the mixture's weights to these histories, and print them as JSON
    #[arg(long, value_name = "FILE", num_args = 1.., group = "task", conflicts_with_all = ["files", "weights"])]
    fit: Vec<PathBuf>,
    /// How many surprising tokens to list
    #[arg(long, value_name = "N", default_value_t = 10, conflicts_with = "task")]
    surprises: usize,
    /// Use weights that --fit printed
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tokens: TokenArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let mut out = terminal::output();
        if !self.fit.is_empty() {
            let histories =
                self.fit.iter().map(|path| self.tokens.corpus(Some(path), MAX_FITTED_TOKENS));
            let weights = Weights::fit(&histories.collect::<Result<Vec<_>, _>>()?)?;
            return terminal::write_json(&mut out, &weights);
        }
        let weights =
            self.weights.as_deref().map_or_else(|| Ok(Weights::standard()), read_weights)?;
        let mut predictor = Predictor::with_weights(weights);
        if self.follow {
            return self.follow(&mut out, &predictor);
        }
        let corpus = self.tokens.corpus(&self.files, MAX_HISTORY)?;
        let progress = terminal::progress("predicting", Some(corpus.tokens().len() as u64));
        let sequences = corpus.sequences().map(|sequence| {
            let tokens = without_last_line_end(sequence, &corpus.vocabulary);
            tokens.iter().copied().inspect(|_| progress.inc(1))
        });
        if let Some(count) = self.next {
            anyhow::ensure!(
                !corpus.tokens().is_empty(),
                "the history is empty, so there is nothing to continue"
            );
            predictor.learn(sequences);
            drop(progress);
            self.write_continuation(
                &mut out,
                &predictor.continuation(count as usize),
                &corpus.vocabulary,
            )?;
        } else {
            let score = predictor.score(sequences, self.surprises);
            drop(progress);
            self.write_score(&mut out, &score, &corpus)?;
        }
        Ok(out.flush()?)
    }

    fn write_continuation(
        &self,
        out: &mut impl Write,
        tokens: &[Option<TokenId>],
        vocabulary: &Vocabulary,
    ) -> anyhow::Result<()> {
        if self.json {
            let texts: Vec<_> =
                tokens.iter().flatten().map(|&token| vocabulary.text(token)).collect();
            return terminal::write_json(out, &json!({ "continuation": texts }));
        }
        let sequences = tokens.split(Option::is_none).skip_while(|tokens| tokens.is_empty());
        Ok(sequences
            .into_iter()
            .try_for_each(|tokens| write_text(out, &vocabulary.join(tokens.iter().flatten())))?)
    }

    fn write_score(
        &self,
        out: &mut impl Write,
        score: &Score<TokenId>,
        corpus: &Corpus,
    ) -> anyhow::Result<()> {
        let Score { tokens, top_1, top_5, bits, ref surprises } = *score;
        let text = |token| corpus.vocabulary.text(token);
        if self.json {
            let surprises = surprises.iter().map(|it| {
                let (file, line) = corpus.lines.place(corpus.line_of(it.position));
                let mut surprise = json!({ "position": it.position, "line": line, "token": text(it.token), "expected": text(it.expected), "bits": it.bits });
                if let Some(file) = file {
                    surprise["file"] = file.into();
                }
                surprise
            });
            let surprises: Vec<_> = surprises.collect();
            let report = json!({ "tokens": tokens, "top_1": top_1, "top_5": top_5, "bits": bits, "surprises": surprises });
            return terminal::write_json(out, &report);
        }
        let each = |total: f64| total / tokens.max(1) as f64;
        let [top_1, top_5] = [top_1, top_5].map(|hits| 100.0 * each(hits as f64));
        writeln!(
            out,
            "{tokens} tokens: top-1 {top_1:.1}%, top-5 {top_5:.1}%, {:.2} bits each",
            each(bits)
        )?;
        for surprise in surprises {
            let (position, line) = (surprise.position + 1, corpus.line_of(surprise.position));
            let line = tokens::place(&corpus.lines, line);
            let [token, expected] =
                [surprise.token, surprise.expected].map(|it| TokenName(text(it)));
            writeln!(
                out,
                "{:5.1} bits  token {position} (line {line}): found {token}, expected {expected}",
                surprise.bits
            )?;
        }
        Ok(())
    }

    fn follow(&self, out: &mut impl Write, fresh: &Predictor<TokenId>) -> anyhow::Result<()> {
        let mut reader = self.tokens.reader(Input::open(None)?)?;
        let is_grouped = reader.options().group_by.is_some();
        // An input without groups is one group, with an empty name.
        let (mut predictors, mut newcomer) = (HashMap::new(), fresh.clone());
        if self.files.iter().any(|path| path != "-") {
            let history =
                self.tokens.corpus(self.files.iter().filter(|&path| path != "-"), MAX_HISTORY)?;
            let sequences = history.sequences().map(|sequence| sequence.iter().copied());
            if is_grouped {
                for (group, sequence) in history.group_names.iter().zip(sequences) {
                    predictor_for(&mut predictors, group, fresh)?.extend(sequence);
                }
                let mut to_skip = history.tokens().len().saturating_sub(SHARED_HISTORY);
                let latest = history.sequences().filter_map(|sequence| {
                    let skipped = to_skip.min(sequence.len());
                    to_skip -= skipped;
                    (skipped < sequence.len()).then(|| sequence[skipped..].iter().copied())
                });
                newcomer.learn(latest);
                newcomer.end_sequence();
            } else {
                // An empty sequence after the last line closes that line.
                let opening = reader.options().each_line.then(|| [].iter().copied());
                predictor_for(&mut predictors, "", fresh)?.learn(sequences.chain(opening));
            }
            reader = reader.with_vocabulary(history.vocabulary);
        }
        let mut sequence = 0;
        while let Some(token) = reader.next_token().map_err(tokens::explain)? {
            let group = reader.group_names().nth(token.sequence).unwrap_or("");
            let predictor = predictor_for(&mut predictors, group, &newcomer)?;
            if std::mem::replace(&mut sequence, token.sequence) != token.sequence && !is_grouped {
                predictor.end_sequence();
            }
            predictor.push(token.id);
            let guess = |(&token, probability)| Guess {
                token: reader.vocabulary().text(token),
                probability,
            };
            let guesses: Vec<_> = predictor.likeliest(LISTED).into_iter().map(guess).collect();
            terminal::write_json(out, &guesses)?;
        }
        tokens::note_skipped(reader.skipped());
        Ok(())
    }
}

#[derive(serde::Serialize)]
struct Guess<'a> {
    token: &'a str,
    probability: f64,
}

fn predictor_for<'a>(
    predictors: &'a mut HashMap<String, Predictor<TokenId>>,
    group: &str,
    fresh: &Predictor<TokenId>,
) -> anyhow::Result<&'a mut Predictor<TokenId>> {
    let has_room = predictors.len() < MAX_GROUPS || predictors.contains_key(group);
    anyhow::ensure!(has_room, "--follow keeps at most {MAX_GROUPS} groups");
    Ok(predictors.entry(group.to_owned()).or_insert_with(|| fresh.clone()))
}

fn read_weights(path: &Path) -> anyhow::Result<Weights> {
    let text = Input::open(Some(path))?.utf8().take(MAX_WEIGHTS_BYTES);
    let weights = serde_json::from_reader(text);
    let name = path.to_string_lossy();
    weights.with_context(|| format!("{} does not hold weights from --fit", visible(&name)))
}
