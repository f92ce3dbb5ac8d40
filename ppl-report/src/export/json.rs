//! A whole result, which can be loaded again.

use std::io::{self, Write};
use std::path::Path;

use ppl_infer::summary::Plain;
use ppl_infer::{Draws, Posterior, Report};
use ppl_input::Input;
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize};

use super::{Numbering, once_a_stay};
use crate::Error;

const FORMAT: &str = "ppl-result/1";

/// Writes one JSON object, which [`load`] reads back.
///
/// | key | holds |
/// |---|---|
/// | `format`, `version` | `"ppl-result/1"`, and the version of ppl |
/// | `draws` | a `{"chain", "draw", "log_weight"?, "value"}` for each draw, one to a line |
/// | `markov` | whether the draws follow one another in Markov chains |
/// | `config`, `seed` | the config line with all of its keys, and its seed |
/// | `report` | the [`Report`], with the model's fingerprint |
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
                *text = json(&Plain::of(value)?)?;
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

/// Refuses another format as soon as it is read, before its other keys can mislead.
fn known_format<'de, D: Deserializer<'de>>(from: D) -> Result<(), D::Error> {
    match String::deserialize(from)? {
        format if format == FORMAT => Ok(()),
        format => Err(D::Error::custom(format_args!(
            "its format is {format:?}, which this version of ppl cannot read"
        ))),
    }
}

#[derive(Deserialize)]
#[serde(expecting = "an object with the keys `format`, `version`, `draws`, `markov` and `report`")]
struct Saved<T> {
    #[serde(rename = "format", deserialize_with = "known_format")]
    _format: (),
    version: String,
    draws: Vec<SavedDraw<T>>,
    markov: bool,
    report: Report,
}

#[derive(Deserialize)]
struct SavedDraw<T> {
    chain: usize,
    log_weight: Option<f64>,
    value: T,
}

/// Loads a result that was saved or streamed as JSON, and perhaps gzipped since.
///
/// With [`Plain`] for `T`, it loads the result of any model, and floats that are not finite.
///
/// # Errors
/// Says why the file cannot be read, or where it is not such a result.
pub fn load<T: DeserializeOwned>(path: impl AsRef<Path>) -> Result<Posterior<T>, Error> {
    let path = path.as_ref();
    read(path).map(|(posterior, _)| posterior).map_err(|error| error.in_file(path))
}

/// [Loads](load) results of one config with different seeds, and [merges](Posterior::merge) them.
///
/// # Errors
/// Says which file cannot be loaded, that a seed is repeated, or that the models, configs or
/// versions differ.
pub fn merge<T: DeserializeOwned>(
    paths: impl IntoIterator<Item: AsRef<Path>>,
) -> Result<Posterior<T>, Error> {
    let mut first_version = None;
    let mut load = |path: &Path| {
        let (posterior, version) = read(path)?;
        match first_version.get_or_insert_with(|| version.clone()) {
            first if *first == version => Ok(posterior),
            first => Err(Error::DifferentVersions(version, first.clone())),
        }
    };
    let runs = paths
        .into_iter()
        .map(|path| load(path.as_ref()).map_err(|error| error.in_file(path.as_ref())));
    Ok(Posterior::merge(runs.collect::<Result<Vec<_>, _>>()?)?)
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<(Posterior<T>, String), Error> {
    // An editor may have saved the file again, with a byte-order mark or as UTF-16.
    let text = Input::from_reader("", std::fs::File::open(path)?).utf8();
    let Saved { version, mut draws, markov, report, .. } =
        serde_json::from_reader::<_, Saved<T>>(text).map_err(|error| {
            if error.is_io() { Error::Io(error.into()) } else { Error::NotAResult(error) }
        })?;
    draws.sort_by_key(|draw| draw.chain);
    let mut draws = draws.into_iter().peekable();
    let batches = std::iter::from_fn(|| {
        let kind = |draw: &SavedDraw<T>| (draw.chain, draw.log_weight.is_some());
        let (chain, is_weighted) = kind(draws.peek()?);
        let alike = std::iter::from_fn(|| draws.next_if(|draw| kind(draw) == (chain, is_weighted)));
        Some(match (is_weighted, markov) {
            (true, _) => Draws::from_log_weights(
                alike.filter_map(|draw| Some((draw.value, draw.log_weight?))),
            ),
            (false, true) => Draws::from_chain(chain, alike.map(|draw| draw.value).collect()),
            (false, false) => Draws::from_values(alike.map(|draw| draw.value).collect()),
        })
    });
    Ok((Posterior::from_draws(batches, report)?, version))
}
