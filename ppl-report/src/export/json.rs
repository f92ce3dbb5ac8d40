//! A whole result, which can be loaded again.

use std::io::{self, Write};

use ppl_infer::summary::Plain;
use ppl_infer::{Draws, Posterior, Report};
use serde::Serialize;

use super::lossless;
use super::rows::{Numbering, once_a_stay};
use crate::Error;

pub(super) const FORMAT: &str = "ppl-result/2";

/// Writes one JSON object, which [`load`](crate::load) reads back.
///
/// | key | holds |
/// |---|---|
/// | `format`, `version` | `"ppl-result/2"`, and the version of ppl |
/// | `draws` | a `{"chain", "draw", "log_weight"?, "value", "lossless"?}` for each draw, one to a line |
/// | `markov` | whether the draws follow one another in Markov chains |
/// | `config`, `seed` | the config line with all of its keys, and its seed |
/// | `report` | the [`Report`], with the model's fingerprint |
///
/// A draw has `lossless` only where its `value` would not load as it was.
///
/// # Errors
/// Says that writing failed, or why a result cannot be serialised.
pub fn write_json<T: Serialize>(posterior: &Posterior<T>, out: impl Write) -> Result<(), Error> {
    let mut writer = JsonWriter::new(out)?;
    writer.is_markov = posterior.chains().len() > 0;
    writer.write_draws(
        posterior.draws().map(|draw| (draw.chain, draw.value, draw.weight.map(f64::ln))),
    )?;
    writer.finish(posterior.report())
}

pub(super) struct JsonWriter<W: Write> {
    out: io::BufWriter<W>,
    numbering: Numbering,
    separator: &'static str,
    is_markov: bool,
}

impl<W: Write> JsonWriter<W> {
    pub fn new(out: W) -> Result<Self, Error> {
        let mut out = io::BufWriter::new(out);
        let version = env!("CARGO_PKG_VERSION");
        write!(out, r#"{{"format":"{FORMAT}","version":"{version}","draws":["#)?;
        Ok(Self { out, numbering: Numbering::default(), separator: "\n", is_markov: false })
    }

    pub fn add<T: Serialize>(&mut self, draws: &Draws<T>) -> Result<(), Error> {
        self.is_markov = draws.is_chain();
        let possible = draws.iter().filter(|&(_, weight)| weight != Some(f64::NEG_INFINITY));
        self.write_draws(possible.map(|(value, weight)| (draws.chain(), value, weight)))
    }

    fn write_draws<'a, T: Serialize + 'a>(
        &mut self,
        draws: impl Iterator<Item = (usize, &'a T, Option<f64>)>,
    ) -> Result<(), Error> {
        let mut last = (None, String::new());
        for (chain, value, log_weight) in draws {
            once_a_stay(&mut last, value, |text| {
                let plain = Plain::of(value)?;
                *text = if lossless::is_needed(&plain) {
                    let readable = json(&plain.for_json())?;
                    format!(r#"{readable},"lossless":{}"#, json(&lossless::escape(plain))?)
                } else {
                    json(&plain)?
                };
                Ok(())
            })?;
            let separator = std::mem::replace(&mut self.separator, ",\n");
            write!(
                self.out,
                r#"{separator}{{"chain":{chain},"draw":{}"#,
                self.numbering.next(chain)
            )?;
            if let Some(log_weight) = log_weight {
                write!(self.out, r#","log_weight":{log_weight:?}"#)?;
            }
            write!(self.out, r#","value":{}}}"#, last.1)?;
        }
        Ok(())
    }

    pub fn finish(mut self, report: &Report) -> Result<(), Error> {
        let (markov, config, seed) = (self.is_markov, json(&report.config)?, report.config.seed);
        write!(self.out, "\n],\n")?;
        writeln!(self.out, r#""markov":{markov},"config":{config},"seed":{seed},"#)?;
        writeln!(self.out, r#""report":{}}}"#, json(report)?)?;
        Ok(self.out.flush()?)
    }
}

fn json(value: &impl Serialize) -> io::Result<String> {
    Ok(serde_json::to_string(value)?)
}
