//! Results that were saved as JSON, in any format so far.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use ppl_infer::algorithm::Dependence;
use ppl_infer::summary::Plain;
use ppl_infer::{Draws, Posterior, Report};
use ppl_input::Input;
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::json::FORMAT;
use super::lossless::Escaped;
use crate::Error;

const FIRST_FORMAT: &str = "ppl-result/1";

/// Refuses another format as soon as it is read, before its other keys can mislead.
fn known_format<'de, D: Deserializer<'de>>(from: D) -> Result<String, D::Error> {
    match String::deserialize(from)? {
        format if format == FORMAT || format == FIRST_FORMAT => Ok(format),
        format => Err(D::Error::custom(format_args!(
            "its format is {format:?}, which this version of ppl cannot read"
        ))),
    }
}

#[derive(Deserialize)]
#[serde(bound = "T: DeserializeOwned")]
#[serde(expecting = "an object with the keys `format`, `version`, `draws`, `markov` and `report`")]
struct Saved<T> {
    #[serde(deserialize_with = "known_format")]
    format: String,
    version: String,
    draws: Vec<SavedDraw<T>>,
    markov: bool,
    report: Report,
}

#[derive(Deserialize)]
#[serde(try_from = "WrittenDraw", bound = "T: DeserializeOwned")]
struct SavedDraw<T> {
    chain: usize,
    log_weight: Option<f64>,
    value: T,
}

#[derive(Deserialize)]
struct WrittenDraw {
    chain: usize,
    log_weight: Option<f64>,
    value: Box<RawValue>,
    lossless: Option<Plain>,
}

impl<T: DeserializeOwned> TryFrom<WrittenDraw> for SavedDraw<T> {
    type Error = serde_json::Error;

    fn try_from(
        WrittenDraw { chain, log_weight, value, lossless }: WrittenDraw,
    ) -> serde_json::Result<Self> {
        Ok(Self { chain, log_weight, value: value_of(value.get(), lossless)? })
    }
}

pub(super) fn value_of<T: DeserializeOwned>(
    readable: &str,
    lossless: Option<Plain>,
) -> serde_json::Result<T> {
    let whole = lossless.and_then(|escaped| T::deserialize(Escaped(escaped)).ok());
    whole.map_or_else(|| serde_json::from_str(readable), Ok)
}

/// The first line of a stream.
#[derive(Deserialize)]
struct Head {
    #[serde(deserialize_with = "known_format")]
    format: String,
    version: String,
    markov: bool,
    start: Report,
}

/// The whole draws of a stream that was cut off, if the first draws of its algorithm stand for all.
/// Those of an enumeration or of particles do not.
fn salvage<T: DeserializeOwned>(text: impl Read, is_eof: bool) -> Option<Saved<T>> {
    let mut lines = BufReader::new(text).split(b'\n').map_while(Result::ok);
    let head = [&lines.next()?[..], b"]}"].concat();
    let Head { format, version, markov, start: mut report } = serde_json::from_slice(&head).ok()?;
    let draw = |line: Vec<u8>| serde_json::Deserializer::from_slice(&line).into_iter().next()?.ok();
    let draws: Vec<_> = lines.by_ref().map_while(draw).collect();
    (is_eof || lines.next().is_none()).then_some(())?;
    migrate(&mut report, markov);
    let stats = &mut report.stats;
    (stats.partial, stats.executions) = (true, draws.len() as u64);
    match stats.dependence {
        Dependence::Chains => {}
        // How many attempts they took is lost.
        Dependence::Independent => stats.dependence = Dependence::Particles,
        _ => return None,
    }
    (!draws.is_empty()).then_some(Saved { format, version, draws, markov, report })
}

/// Format 1 left it to the algorithm's name how the draws depend on one another.
fn migrate(report: &mut Report, markov: bool) {
    report.stats.dependence = match report.config.algorithm.name() {
        _ if markov => Dependence::Chains,
        "enumerate" => Dependence::Exact,
        "rejection" | "importance" => Dependence::Independent,
        _ => Dependence::Particles,
    };
}

/// Loads a result that was saved or streamed as JSON, and perhaps gzipped since.
///
/// With [`Plain`] for `T`, it loads the result of any model. A stream of chains or independent draws
/// that was cut off loads up to its last whole draw, as a partial result with no evidence.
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
    let text = || std::fs::File::open(path).map(|file| Input::from_reader("", file).utf8());
    let Saved { format, version, mut draws, markov, mut report } =
        match serde_json::from_reader::<_, Saved<T>>(text()?) {
            Ok(saved) => saved,
            Err(error) if error.is_io() => return Err(Error::Io(error.into())),
            // An end in the middle of a number is a mistake of syntax.
            Err(error) if !error.is_data() && path.is_file() => {
                salvage(text()?, error.is_eof()).ok_or(Error::NotAResult(error))?
            }
            Err(error) => return Err(Error::NotAResult(error)),
        };
    if format == FIRST_FORMAT {
        migrate(&mut report, markov);
    }
    draws.sort_by_key(|draw| draw.chain);
    let mut draws = draws.into_iter().peekable();
    let batches = std::iter::from_fn(|| {
        let kind = |draw: &SavedDraw<T>| (draw.chain, draw.log_weight.is_some());
        let (chain, is_weighted) = kind(draws.peek()?);
        let alike = std::iter::from_fn(|| draws.next_if(|draw| kind(draw) == (chain, is_weighted)));
        let batch = match (is_weighted, markov) {
            (true, _) => Draws::from_log_weights(
                alike.filter_map(|draw| Some((draw.value, draw.log_weight?))),
            ),
            (false, true) => Draws::from_chain(chain, alike.map(|draw| draw.value).collect()),
            (false, false) => Draws::from_values(alike.map(|draw| draw.value).collect()),
        };
        Some(batch.of_run(chain))
    });
    Ok((Posterior::restore(batches, report)?, version))
}
