//! What the two models share in calling the engine.

use std::convert::Infallible;
use std::fmt::Debug;

use ppl_infer::config::Algorithm;
use ppl_infer::prelude::{Context, Distribution, Halt, Inference, Random};
use ppl_infer::{Config, Draws, Report};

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

/// Refuses a config whose copies of the parse would not fit in memory.
pub(super) fn check_size(config: &Config, tokens: usize) -> Result<(), Error> {
    let (copies, what, limit) = match &config.algorithm {
        Algorithm::Mh(mh) => (mh.chains, "chains", MAX_CHAIN_TOKENS),
        Algorithm::Smc(smc) => (smc.particles, "particles", MAX_PARTICLE_TOKENS),
        Algorithm::Pg(pg) => {
            (pg.particles.saturating_mul(pg.chains), "particles in all chains", MAX_PARTICLE_TOKENS)
        }
        _ => return Ok(()),
    };
    // An empty copy takes as much room as a few dozen tokens.
    let most = limit / tokens.max(32);
    if copies > most { Err(Error::TooManyCopies { what, most }) } else { Ok(()) }
}

/// Runs `model`, and hands each draw to `receive` with its log weight.
pub(super) fn stream<T: Clone + Send + Sync + 'static>(
    model: &(impl Fn(&mut Context) -> Result<T, Halt> + Sync),
    mut config: Config,
    mut on_progress: impl FnMut(Progress),
    mut receive: impl FnMut(&T, f64),
) -> Result<Report, Error> {
    if let Algorithm::Mh(settings) = &mut config.algorithm {
        settings.redraw = Some(0.0);
    }
    let inference = Inference::new(config)?.on_progress(|progress| {
        on_progress(Progress { stage: "sampling", done: progress.done, total: progress.total });
    });
    Ok(inference.stream(model, |draws: Draws<T>| {
        draws.iter().for_each(|(value, log_weight)| receive(value, log_weight.unwrap_or(0.0)));
        Ok::<_, Infallible>(())
    })?)
}
