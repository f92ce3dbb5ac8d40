//! `ppl sequitur encodings`.

use std::io::{Read, Write};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use ppl_input::Input;
use sequitur_model::{Encoding, Grammar, MAX_SMALLEST_TOKENS, Sequitur};

use crate::terminal::{self, BOLD, Colour};

/// The file and its grammar are held in memory.
const MAX_BYTES: u64 = 128 << 20;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  ppl sequitur encodings novel.txt")]
pub struct Args {
    /// The input, taken as bytes; standard input if missing or `-`
    file: Option<PathBuf>,
    /// Encode the grammar that generous parsing builds
    #[arg(long, conflicts_with = "smallest")]
    generous: bool,
    /// Encode the smallest grammar that an offline search finds
    #[arg(long)]
    smallest: bool,
    /// Print the costs as JSON
    #[arg(long)]
    json: bool,
}

#[derive(serde::Serialize)]
struct Comparison {
    bytes: usize,
    encodings: Vec<Cost>,
}

#[derive(serde::Serialize)]
struct Cost {
    name: String,
    bits: u64,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let limit = if self.smallest { MAX_SMALLEST_TOKENS } else { MAX_BYTES };
        let bytes = read(Input::open(self.file.as_deref())?, limit)?;
        let comparison = self.compare(&bytes)?;
        let mut out = terminal::output();
        if self.json {
            return terminal::write_json(&mut out, &comparison);
        }
        let heading = format!("{:<22} {:>12} {:>12}", "encoding", "bits", "bits a byte");
        writeln!(out, "{}", Colour::for_stdout().paint(BOLD, heading))?;
        for Cost { name, bits } in comparison.encodings {
            let rate = match bytes.len() {
                0 => "-".to_owned(),
                length => format!("{:.3}", bits as f64 / length as f64),
            };
            writeln!(out, "{name:<22} {bits:>12} {rate:>12}")?;
        }
        Ok(out.flush()?)
    }

    fn online_grammar(&self, bytes: &[u8]) -> Grammar<u8> {
        let mut sequitur = if self.generous { Sequitur::generous() } else { Sequitur::new() };
        sequitur.extend(bytes.iter().copied());
        sequitur.finish();
        sequitur.grammar()
    }

    fn compare(&self, bytes: &[u8]) -> anyhow::Result<Comparison> {
        let progress = terminal::progress("encoding", Some(Encoding::ALL.len() as u64));
        let mut grammar = self.online_grammar(bytes);
        if self.smallest {
            grammar = grammar.smallest()?;
        }
        let mut encodings = vec![Cost { name: "original".into(), bits: 8 * bytes.len() as u64 }];
        for encoding in Encoding::ALL {
            let bits = encoding.bits(&grammar).ceil() as u64;
            encodings.push(Cost { name: encoding.to_string(), bits });
            progress.inc(1);
        }
        Ok(Comparison { bytes: bytes.len(), encodings })
    }
}

fn read(input: Input, limit: u64) -> anyhow::Result<Vec<u8>> {
    let name = terminal::visible(input.name()).into_owned();
    let mut bytes = Vec::new();
    input.take(limit + 1).read_to_end(&mut bytes).with_context(|| format!("cannot read {name}"))?;
    ensure!(bytes.len() as u64 <= limit, "{name}: more than the limit of {} MiB", limit >> 20);
    Ok(bytes)
}
