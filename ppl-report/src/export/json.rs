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
/// | `start` | in a stream, the report as it stood before the first draw |
///
/// A draw has `lossless` only where its `value` would not load as it was.
///
/// # Errors
/// Says that writing failed, or why a result cannot be serialised.
pub fn write_json<T: Serialize>(posterior: &Posterior<T>, out: impl Write) -> Result<(), Error> {
    let mut writer = JsonWriter::new(out);
    writer.begin(posterior.chains().len() > 0, None)?;
    writer.write_draws(
        posterior.draws().map(|draw| (draw.chain, draw.value, draw.weight.map(f64::ln))),
    )?;
    writer.finish(posterior.report())
}

pub(super) struct JsonWriter<W: Write> {
    out: io::BufWriter<W>,
    numbering: Numbering,
    separator: &'static str,
    has_begun: bool,
}

impl<W: Write> JsonWriter<W> {
    pub fn new(out: W) -> Self {
        let (out, numbering) = (io::BufWriter::new(out), Numbering::default());
        Self { out, numbering, separator: "\n", has_begun: false }
    }

    /// The first line has all that is needed to load a stream that is cut off.
    fn begin(&mut self, markov: bool, start: Option<&Report>) -> Result<(), Error> {
        let version = env!("CARGO_PKG_VERSION");
        write!(self.out, r#"{{"format":"{FORMAT}","version":"{version}","markov":{markov},"#)?;
        if let Some(start) = start {
            write!(self.out, r#""start":{},"#, json(start)?)?;
        }
        self.has_begun = true;
        Ok(write!(self.out, r#""draws":["#)?)
    }

    pub fn add<T: Serialize>(
        &mut self,
        draws: &Draws<T>,
        start: Option<&Report>,
    ) -> Result<(), Error> {
        if !self.has_begun {
            self.begin(draws.is_chain(), start)?;
        }
        let possible = draws.iter().filter(|&(_, weight)| weight != Some(f64::NEG_INFINITY));
        self.write_draws(possible.map(|(value, weight)| (draws.chain(), value, weight)))?;
        Ok(self.out.flush()?)
    }

    fn write_draws<'a, T: Serialize + 'a>(
        &mut self,
        draws: impl Iterator<Item = (usize, &'a T, Option<f64>)>,
    ) -> Result<(), Error> {
        let mut last = (None, String::new());
        for (chain, value, log_weight) in draws {
            once_a_stay(&mut last, value, |text| {
                *text = match texts(value)? {
                    (readable, Some(whole)) => format!(r#"{readable},"lossless":{whole}"#),
                    (readable, None) => readable,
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
        let (config, seed) = (json(&report.config)?, report.config.seed);
        write!(self.out, "\n],\n")?;
        writeln!(self.out, r#""config":{config},"seed":{seed},"#)?;
        writeln!(self.out, r#""report":{}}}"#, json(report)?)?;
        Ok(self.out.flush()?)
    }
}

/// A draw's `value`, and its `lossless` form if it needs one.
pub(super) fn texts(value: &impl Serialize) -> Result<(String, Option<String>), Error> {
    let plain = Plain::of(value)?;
    Ok(match lossless::is_needed(&plain) {
        true => (json(&plain.for_json())?, Some(json(&lossless::escape(plain))?)),
        false => (json(&plain)?, None),
    })
}

fn json(value: &impl Serialize) -> io::Result<String> {
    Ok(serde_json::to_string(value)?)
}
