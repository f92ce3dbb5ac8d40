//! `ppl sequitur lsystem`

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use sequitur_model::lsystem::{LSystem, MAX_LENGTH, Turtle};
use sequitur_model::tokens::{Corpus, TokenId};

use super::running_text::{without_last_line_end, write_text};
use super::tokens::TokenArgs;
use crate::terminal::{self, visible};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  echo abaababaabaab | ppl sequitur lsystem
  ppl sequitur lsystem plant.txt --grow 2 --svg > plant.svg")]
pub struct Args {
    /// The string to explain [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Grow this many further generations, and give the last
    #[arg(long, value_name = "N")]
    grow: Option<usize>,
    /// Let the search run this many times as long
    #[arg(long, value_name = "FACTOR", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=1000))]
    effort: u32,
    /// Print the system as JSON
    #[arg(long, conflicts_with = "svg")]
    json: bool,
    /// Draw the string with a turtle, as SVG
    #[arg(long)]
    svg: bool,
    /// The turtle's turn [default: 90, or 25 if the string has branches]
    #[arg(long, value_name = "DEGREES", requires = "svg", allow_negative_numbers = true)]
    angle: Option<f64>,
    /// The symbols that draw a line [default: F and G, or every letter if there is no F]
    #[arg(long, value_name = "SYMBOLS", requires = "svg")]
    draw: Option<String>,
    #[command(flatten)]
    tokens: TokenArgs,
}

#[derive(serde::Serialize)]
struct Report<'a> {
    axiom: String,
    rules: BTreeMap<&'a str, String>,
    depth: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    grown: Option<String>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        if self.angle.is_some_and(|angle| !(-360.0..=360.0).contains(&angle)) {
            return Err(terminal::wrong_call("--angle must be between -360 and 360"));
        }
        let corpus = self.tokens.corpus(&self.files, MAX_LENGTH)?;
        let (text, vocabulary) = (the_string(&corpus)?, &corpus.vocabulary);
        let system = LSystem::infer_with_effort(text, self.effort).context("none found")?;
        let grown = self.grow.map(|more| system.expand(system.depth.saturating_add(more)));
        let grown = grown.transpose()?.map(|tokens| vocabulary.join(&tokens));

        let mut out = terminal::output();
        if self.json {
            let spell = |(variable, body): &(_, Vec<_>)| {
                (vocabulary.text(*variable), vocabulary.join(body))
            };
            let rules = system.rules.iter().map(spell).collect();
            let report =
                Report { axiom: vocabulary.join(&system.axiom), rules, depth: system.depth, grown };
            return terminal::write_json(&mut out, &report);
        }
        if self.svg {
            let commands = grown.unwrap_or_else(|| vocabulary.join(text));
            let usual = Turtle::suited_to(&commands);
            let draws = self.draw.map_or(usual.draws, |symbols| symbols.chars().collect());
            let turtle = Turtle { angle: self.angle.unwrap_or(usual.angle), draws };
            write!(out, "{}", turtle.svg(&commands)?)?;
        } else if let Some(grown) = grown {
            write_text(&mut out, &grown)?;
        } else {
            writeln!(out, "axiom: {}", visible(&vocabulary.join(&system.axiom)))?;
            for (variable, body) in &system.rules {
                writeln!(
                    out,
                    "{} → {}",
                    visible(vocabulary.text(*variable)),
                    visible(&vocabulary.join(body))
                )?;
            }
            writeln!(out, "depth: {}", system.depth)?;
        }
        Ok(out.flush()?)
    }
}

/// The one sequence of the input.
fn the_string(corpus: &Corpus) -> anyhow::Result<&[TokenId]> {
    let sequences = corpus.sequences().filter(|sequence| !sequence.is_empty()).count();
    anyhow::ensure!(
        sequences <= 1,
        "an L-system is found for one sequence, and the input has {sequences}"
    );
    Ok(without_last_line_end(corpus.tokens(), &corpus.vocabulary))
}
