//! `ppl sequitur structure`

use std::io::Write;
use std::path::{Path, PathBuf};

use ppl_input::Input;
use sequitur_model::TokenName;
use sequitur_model::structure::{
    Bits, MAX_TOKENS, Outline, Structure, StructureLearner, Transformation, Verdict,
};
use sequitur_model::tokens::{Corpus, TokenId, TokenKind, TokenReader, Vocabulary};

use super::running_text::{without_last_line_end, write_text};
use super::tokens::{self, TokenArgs};
use crate::terminal::{self, visible};

/// The most tokens in the file of `--accept`.
const MAX_CHECKED_TOKENS: u64 = 50_000_000;

/// A rejection lists at most this many of the tokens that it expected, except in JSON.
const EXPECTED_SHOWN: usize = 8;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  printf aaabaaabaaab | ppl sequitur structure
  ppl sequitur structure traces.txt --tokens words --each-line --show code
  ppl sequitur structure traces.txt --tokens words --each-line --accept new.txt")]
pub struct Args {
    /// The sequences to learn from [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// How to show the structure [default: grammar, unless --accept or --sample is given]
    #[arg(long, value_name = "VIEW", conflicts_with = "json")]
    show: Option<View>,
    /// Check each line of this file (or each of its groups), and say where it goes wrong
    #[arg(long, value_name = "FILE")]
    accept: Option<PathBuf>,
    /// Generate this many sequences
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    sample: Option<u32>,
    /// The seed for --sample
    #[arg(long, default_value_t = 0, requires = "sample")]
    seed: u64,
    /// Learn again without this transformation, by its number in `--show transformations`
    #[arg(long, value_name = "N")]
    veto: Vec<usize>,
    /// Let the search run this many times as long
    #[arg(long, value_name = "FACTOR", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=1000))]
    effort: u32,
    /// Print everything as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    tokens: TokenArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum View {
    /// Rules with alternatives and loops
    Grammar,
    /// Indented pseudo-code, with how often each part ran
    Code,
    /// The loops, branches, equivalences and procedures, numbered for --veto
    Transformations,
    /// The transition network, for Graphviz
    Dot,
    /// The transition network, as a picture
    Svg,
}

#[derive(serde::Serialize)]
struct Report<'a> {
    grammar: String,
    #[serde(flatten)]
    outline: Outline,
    transformations: Vec<Transformation<&'a str>>,
    bits: Bits,
    accepted: Vec<bool>,
    checks: Vec<Check<'a>>,
    samples: Vec<Vec<&'a str>>,
}

#[derive(serde::Serialize)]
#[serde(untagged)]
enum Check<'a> {
    Accepted { bits: f64 },
    Rejected { position: usize, line: u64, found: Option<&'a str>, expected: Vec<Option<&'a str>> },
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let is_stdin = |path: Option<&Path>| path.is_none_or(|path| path == "-");
        if self.accept.is_some()
            && is_stdin(self.accept.as_deref())
            && (self.files.is_empty() || self.files.iter().any(|path| path == "-"))
        {
            return Err(terminal::wrong_call("FILE and --accept cannot both be standard input"));
        }
        let corpus = self.tokens.corpus(&self.files, MAX_TOKENS)?;
        let trials =
            self.accept.as_deref().map(|path| self.read_trials(path, &corpus)).transpose()?;
        let vocabulary = &trials.as_ref().unwrap_or(&corpus).vocabulary;
        let structure = self.learn(&corpus)?;
        let checks =
            trials.as_ref().map_or(Ok(Vec::new()), |trials| check_all(&structure, trials))?;
        let samples = structure.samples(self.sample.unwrap_or(0) as usize, self.seed)?;

        let mut out = terminal::output();
        if self.json {
            let texts =
                |tokens: &Vec<_>| tokens.iter().map(|&token| vocabulary.text(token)).collect();
            let spell = |made: Transformation<_>| Transformation {
                construct: made.construct,
                tokens: texts(&made.tokens),
            };
            let report = Report {
                grammar: readable(&structure, vocabulary).to_string(),
                outline: structure.outline(|&token| vocabulary.text(token).to_owned()),
                transformations: structure.transformations().into_iter().map(spell).collect(),
                bits: structure.bits(),
                accepted: checks
                    .iter()
                    .map(|check| matches!(check, Check::Accepted { .. }))
                    .collect(),
                checks,
                samples: samples.iter().map(texts).collect(),
            };
            return terminal::write_json(&mut out, &report);
        }
        let has_task = self.accept.is_some() || self.sample.is_some();
        if let Some(view) = self.show.or((!has_task).then_some(View::Grammar)) {
            write_view(&mut out, view, &structure, vocabulary)?;
        }
        for (index, check) in checks.iter().enumerate() {
            let group = trials.as_ref().and_then(|trials| trials.group_names.get(index));
            let name =
                group.map_or_else(|| (index + 1).to_string(), |name| visible(name).into_owned());
            writeln!(out, "{name}: {}", describe(check))?;
        }
        for sample in &samples {
            write_text(&mut out, &vocabulary.join(sample))?;
            if vocabulary.kind() == TokenKind::Lines {
                writeln!(out)?;
            }
        }
        Ok(out.flush()?)
    }

    fn learn(&self, corpus: &Corpus) -> anyhow::Result<Structure<TokenId>> {
        let progress = terminal::progress("learning", None);
        progress.enable_steady_tick(std::time::Duration::from_millis(200));
        let mut learner = StructureLearner::new().with_effort(self.effort.into());
        for sequence in corpus.sequences() {
            let tokens = without_last_line_end(sequence, &corpus.vocabulary);
            learner.push_sequence(tokens.iter().copied())?;
        }
        let made = learner.structure()?.transformations();
        for &number in &self.veto {
            let unknown = || {
                terminal::wrong_call(format!(
                    "there is no transformation {number} to veto, of {}",
                    made.len()
                ))
            };
            learner.veto(made.get(number.wrapping_sub(1)).ok_or_else(unknown)?.clone());
        }
        Ok(learner.structure()?.clone())
    }

    /// Reads the sequences to check, numbering their tokens as `corpus` does.
    fn read_trials(&self, path: &Path, corpus: &Corpus) -> anyhow::Result<Corpus> {
        let mut options = self.tokens.options();
        // Where a token is a whole line, a sequence has to be a group or the whole file.
        options.each_line |= options.group_by.is_none() && options.kind != TokenKind::Lines;
        // Each line gets a verdict, blank or not.
        options.keep_blank_lines |= options.each_line;
        let reader =
            TokenReader::new(Input::open(Some(path))?, &options).map_err(tokens::explain)?;
        let trials = reader
            .with_vocabulary(corpus.vocabulary.clone())
            .with_limit(MAX_CHECKED_TOKENS)
            .into_corpus()
            .map_err(tokens::explain)?;
        tokens::note_skipped(trials.skipped);
        Ok(trials)
    }
}

fn check_all<'a>(
    structure: &Structure<TokenId>,
    trials: &'a Corpus,
) -> anyhow::Result<Vec<Check<'a>>> {
    let text = |token| trials.vocabulary.text(token);
    let (mut checks, mut start) = (Vec::new(), 0);
    for sequence in trials.sequences() {
        checks.push(
            match structure.check(without_last_line_end(sequence, &trials.vocabulary))? {
                Verdict::Accepted { bits } => Check::Accepted { bits },
                Verdict::Rejected { position, expected } => Check::Rejected {
                    position,
                    line: match sequence.len().checked_sub(1) {
                        Some(last) => trials.line_of(start + position.min(last)),
                        None => checks.len() as u64 + 1,
                    },
                    found: sequence.get(position).copied().map(text),
                    expected: expected.into_iter().map(|next| next.map(text)).collect(),
                },
            },
        );
        start += sequence.len();
    }
    Ok(checks)
}

fn describe(check: &Check) -> String {
    let name = |token: Option<&str>| {
        token.map_or_else(|| "the end".to_owned(), |text| TokenName(text).to_string())
    };
    match check {
        Check::Accepted { bits } => format!("accepted, {bits:.1} bits"),
        Check::Rejected { position, line, found, expected } => {
            let mut names: Vec<_> =
                expected.iter().take(EXPECTED_SHOWN).copied().map(name).collect();
            if expected.len() > EXPECTED_SHOWN {
                names.push(format!("{} more", expected.len() - EXPECTED_SHOWN));
            }
            let (found, expected) = (name(*found), names.join(" or "));
            format!(
                "rejected at token {} (line {line}): found {found}, expected {expected}",
                position + 1
            )
        }
    }
}

fn readable(structure: &Structure<TokenId>, vocabulary: &Vocabulary) -> Outline {
    let outline = structure.outline(|&token| vocabulary.text(token).to_owned());
    if vocabulary.separator().is_empty() { outline.join_characters() } else { outline }
}

fn write_view(
    out: &mut impl Write,
    view: View,
    structure: &Structure<TokenId>,
    vocabulary: &Vocabulary,
) -> anyhow::Result<()> {
    let outline = readable(structure, vocabulary);
    let Bits { model, data } = structure.bits();
    let bits =
        format!("{:.1} bits: {model:.1} for the program, {data:.1} for its choices", model + data);
    match view {
        View::Grammar => writeln!(out, "{outline}\n{bits}")?,
        View::Code => writeln!(out, "{}\n{bits}", outline.pseudo_code())?,
        View::Dot => write!(out, "{}", outline.dot())?,
        View::Svg => write!(out, "{}", outline.svg()?)?,
        View::Transformations => {
            for (index, made) in structure.transformations().iter().enumerate() {
                let names =
                    made.tokens.iter().map(|&token| TokenName(vocabulary.text(token)).to_string());
                writeln!(
                    out,
                    "{}. {}: {}",
                    index + 1,
                    made.construct,
                    names.collect::<Vec<_>>().join(" ")
                )?;
            }
        }
    }
    Ok(())
}
