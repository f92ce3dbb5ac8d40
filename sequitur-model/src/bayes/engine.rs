//! What the two models share in calling the engine.

use std::convert::Infallible;
use std::fmt::Debug;

use ppl_infer::prelude::{Context, Distribution, Halt, Inference, Random};
use ppl_infer::{Config, Draws, Posterior, Report};
use serde::Serialize;

use super::{Error, MAX_CHAIN_TOKENS, MAX_PARTICLE_TOKENS, Progress};

/// Gives every parse of the text the same weight, and leaves the rest to a `factor`. Its draws only
/// start chains, so it is for `mh` under [`stream`], which turns off proposals from the prior.
pub(super) struct AnyParse<F>(pub F);

impl<V, F> Distribution for AnyParse<F>
where
    V: Clone + PartialEq + Debug + Send + Sync + 'static,
    F: Fn(&mut Random) -> V,
{
    type Value = V;

    fn sample(&self, random: &mut Random) -> V {
        self.0(random)
    }

    fn log_prob(&self, _: &V) -> f64 {
        0.0
    }
}

/// Parses a config line, with `defaults` for the keys that it leaves out.
pub(super) fn with_defaults(line: &str, defaults: &str) -> Result<Config, Error> {
    let key = |pair: &'_ str| pair.split_once('=').map(|(key, _)| key.to_owned());
    let given: Vec<_> = line.split_whitespace().map(key).collect();
    let missing = defaults.split_whitespace().filter(|pair| !given.contains(&key(pair)));
    Ok(missing.fold(line.to_owned(), |line, pair| format!("{line} {pair}")).parse()?)
}

/// The name of a config's algorithm.
pub(super) fn algorithm(config: &Config) -> String {
    config.to_string().split(' ').take(1).collect()
}

/// The value of a key that counts something, if the algorithm has it and it is set.
pub(super) fn count(config: &Config, key: &str) -> Option<usize> {
    let line = format!("{config:#}");
    line.split(' ').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('=')?.parse().ok())
}

/// Refuses a config whose copies of the parse would not fit in memory.
pub(super) fn check_size(config: &Config, tokens: usize) -> Result<(), Error> {
    let (copies, what, limit) = match (count(config, "particles"), count(config, "chains")) {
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
pub(super) fn stream<T: Clone + Send + Sync + 'static, D>(
    model: &(impl Fn(&mut Context) -> Result<T, Halt> + Sync),
    mut config: Config,
    mut on_progress: impl FnMut(Progress),
    mut receive: impl FnMut(&T, f64) -> D,
) -> Result<(Report, Option<Posterior<D>>), Error> {
    let algorithm = algorithm(&config);
    if algorithm == "mh" {
        config = with_defaults("mh redraw=0", &config.to_string())?;
    }
    let inference = Inference::new(config)?.on_progress(|progress| {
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
        batches.extend((algorithm != "enumerate").then_some(batch));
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
