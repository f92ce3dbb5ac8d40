//! `ppl sequitur structure`

mod checks;
mod saved;

use std::io::Write;
use std::path::PathBuf;

use sequitur_model::TokenName;
use sequitur_model::structure::{
    Bits, MAX_TOKENS, Outline, Structure, StructureLearner, Transformation,
};
use sequitur_model::tokens::{Corpus, TokenId, TokenKind, Vocabulary};

use super::running_text::{without_last_line_end, write_text};
use super::tokens::TokenArgs;
use crate::terminal::{self, visible};
use checks::{Check, check_all, describe, read_trials};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  printf aaabaaabaaab | ppl sequitur structure
  ppl sequitur structure traces.txt --tokens words --each-line --show code
  ppl sequitur structure traces.txt --tokens words --each-line --save known.json
  ppl sequitur structure --load known.json --accept new.txt")]
pub struct Args {
    /// The sequences to learn from [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Keep the structure in this file, for --load
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Use a saved structure, with its token options, instead of learning one
    #[arg(long, value_name = "FILE", conflicts_with_all = ["files", "save", "veto", "effort"])]
    load: Option<PathBuf>,
    /// How to show the structure [default: summary, unless --accept or --sample is given]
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
    /// The grammar, or if that is hard to read, the code of the common paths
    Summary,
    /// Rules with alternatives and loops
    Grammar,
    /// Indented pseudo-code, with how often each part ran
    Code,
    /// The loops, branches, equivalences, interleavings and procedures, numbered for --veto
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

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let is_stdin = |path: &PathBuf| path == "-";
        let reads_stdin = self.load.as_ref().map_or(self.files.is_empty(), is_stdin);
        if self.accept.iter().any(is_stdin) && (reads_stdin || self.files.iter().any(is_stdin)) {
            return Err(terminal::wrong_call("FILE and --accept cannot both be standard input"));
        }
        self.save.as_deref().map(saved::check_destination).transpose()?;
        let read_trials = |vocabulary: &Vocabulary, options| {
            self.accept.as_deref().map(|path| read_trials(path, vocabulary, options)).transpose()
        };
        let (structure, trials, vocabulary) = if let Some(path) = &self.load {
            let (structure, vocabulary, options) = saved::load(path, self.tokens.options())?;
            (structure, read_trials(&vocabulary, options)?, vocabulary)
        } else {
            let corpus = self.tokens.corpus(&self.files, MAX_TOKENS)?;
            // A mistake in this file should not wait for the learning.
            let trials = read_trials(&corpus.vocabulary, self.tokens.options())?;
            (self.learn(&corpus)?, trials, corpus.vocabulary)
        };
        let vocabulary = trials.as_ref().map_or(&vocabulary, |trials| &trials.vocabulary);
        if let Some(path) = &self.save {
            saved::save(path, &structure, vocabulary, &self.tokens.options())?;
        }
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
        // A summary is learned afresh, and might bring a vetoed part back.
        let usual = if self.veto.is_empty() { View::Summary } else { View::Grammar };
        if let Some(view) = self.show.or((!has_task).then_some(usual)) {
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
    if matches!(view, View::Summary)
        && let Some(summary) = structure.summary()
    {
        let (common, all) = (summary.sequence_count(), structure.sequence_count());
        let share = 100.0 * (all - common) as f64 / all as f64;
        writeln!(out, "{}", readable(&summary, vocabulary).pseudo_code())?;
        writeln!(
            out,
            "This covers {common} of {all} sequences. The other {share:.1}% take rare paths,"
        )?;
        return Ok(writeln!(out, "which `--show grammar` includes and `--accept` allows.")?);
    }
    match view {
        View::Summary | View::Grammar => writeln!(out, "{outline}\n{bits}")?,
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
