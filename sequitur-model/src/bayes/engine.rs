//! What the two models share in calling the engine.

use std::convert::Infallible;

use ppl_infer::config::Mh;
use ppl_infer::prelude::{Context, Halt, Inference};
use ppl_infer::{Config, Draws, Posterior, Report};
use serde::Serialize;

use super::{Error, MAX_CHAIN_TOKENS, MAX_PARTICLE_TOKENS, Progress};

/// Parses a config line, with `defaults` for the keys that it leaves out.
pub(super) fn with_defaults(line: &str, defaults: &str) -> Result<Config, Error> {
    let key = |pair: &'_ str| pair.split_once('=').map(|(key, _)| key.to_owned());
    let given: Vec<_> = line.split_whitespace().map(key).collect();
    let missing = defaults.split_whitespace().filter(|pair| !given.contains(&key(pair)));
    Ok(missing.fold(line.to_owned(), |line, pair| format!("{line} {pair}")).parse()?)
}

/// An `auto` line with the algorithm of `chosen`, whose chains grow with the key `effective`. The
/// engine's own choice would count each sweep of a whole text as one quick move.
pub(super) fn in_place_of_auto(auto: Config, mut chosen: Config) -> Config {
    if let Some((mh, effective)) = chosen.algorithm.get_mut::<Mh>().zip(auto.number("effective")) {
        mh.samples = (mh.samples as f64 * effective / 400.0).ceil() as u64;
    }
    Config { algorithm: chosen.algorithm, ..auto }
}

/// Refuses a config whose copies of the parse would not fit in memory.
pub(super) fn check_size(config: &Config, tokens: usize) -> Result<(), Error> {
    let count = |key| config.number(key).map(|number| number as usize);
    let (copies, what, limit) = match (count("particles"), count("chains")) {
        (None, chains) => (chains.unwrap_or(1), "chains", MAX_CHAIN_TOKENS),
        (Some(particles), None) => (particles, "particles", MAX_PARTICLE_TOKENS),
        (Some(particles), Some(chains)) => {
            (particles.saturating_mul(chains), "particles in all chains", MAX_PARTICLE_TOKENS)
        }
    };
    // An empty copy takes as much room as a few dozen tokens.
    let most = limit / tokens.max(32);
    if copies > most { Err(Error::TooManyCopies { what, most }) } else { Ok(()) }
}

/// Runs `model`, and hands each draw to `receive` with its log weight. A parse is too large to keep,
/// so the engine judges the run by the small digest that `receive` makes of it. An enumeration
/// needs no such judgement, and has none.
pub(super) fn stream<'a, T: Clone + Send + Sync + 'static, D>(
    inference: Inference<'a>,
    model: &(impl Fn(&mut Context) -> Result<T, Halt> + Sync),
    mut on_progress: impl FnMut(Progress) + 'a,
    mut receive: impl FnMut(&T, f64) -> D,
) -> Result<(Report, Option<Posterior<D>>), Error> {
    let is_sampled = inference.config().algorithm.is_random();
    let inference = inference.on_progress(move |progress| {
        on_progress(Progress { stage: "sampling", done: progress.done, total: progress.total });
    });
    let mut batches = Vec::new();
    let report = inference.stream(model, |draws: Draws<T>| {
        let weighted = draws.iter().map(|(value, log_weight)| (value, log_weight.unwrap_or(0.0)));
        let digests = weighted.map(|(value, log_weight)| (receive(value, log_weight), log_weight));
        let batch = if draws.is_chain() {
            Draws::from_chain(draws.chain(), digests.map(|(digest, _)| digest).collect())
        } else {
            Draws::from_log_weights(digests)
        };
        batches.extend(is_sampled.then_some(batch));
        Ok::<_, Infallible>(())
    })?;
    let digests = (!batches.is_empty()).then(|| Posterior::from_draws(batches, report.clone()));
    Ok((report, digests.transpose()?))
}

/// The engine's reasons to doubt the draws behind some digests.
pub(super) fn warnings(digests: Option<&Posterior<impl Serialize>>) -> Vec<String> {
    let summary = digests.and_then(|digests| digests.summary().ok());
    let warnings = summary.into_iter().flat_map(|summary| summary.warnings);
    warnings.filter(|warning| warning.concern.casts_doubt()).map(|it| it.message).collect()
}
