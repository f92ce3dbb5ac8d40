//! The paper's pipeline: run each algorithm, pool their grammars, and rank the regexes.

use std::collections::BTreeSet;
use std::sync::Arc;

use ppl_infer::Config;
use ppl_infer::config::{Enumerate, Rejection};

use super::ranking::rank;
use super::recognition::Recognition;
use super::{Alphas, Grammar, Keyboard, Order};
use crate::{Candidate, Error, Examples};

/// The paper's algorithms (its section 5.1), each with its order, after one of our own: forward
/// draws, which keep the grammars that resampling would lose. `attempts` stands in for the paper's
/// timeouts, so that an answer does not depend on the machine.
pub const ENSEMBLE: [(&str, Order); 10] = [
    ("importance samples=4000", Order::Serial),
    ("rejection samples=400 attempts=10000 seed=1", Order::Serial),
    ("mh samples=5000 chains=1 attempts=3000 seed=2", Order::Serial),
    ("pg particles=10 sweeps=5 chains=1 population=true attempts=300 seed=3", Order::Serial),
    ("pg particles=50 sweeps=5 chains=1 population=true attempts=300 seed=4", Order::Serial),
    ("pg particles=100 sweeps=5 chains=1 population=true attempts=300 seed=5", Order::Serial),
    ("pg particles=200 sweeps=5 chains=1 population=true attempts=300 seed=6", Order::Serial),
    ("pg particles=500 sweeps=4 chains=1 population=true attempts=300 seed=7", Order::Serial),
    ("pg particles=50 sweeps=5 chains=1 population=true attempts=300 seed=8", Order::Parallel),
    ("pg particles=100 sweeps=5 chains=1 population=true attempts=300 seed=9", Order::Parallel),
];

/// The most characters in all the distinct examples of one side.
pub const MAX_CHARACTERS: usize = crate::limits::PAPER_CHARACTERS;

/// The choices that the paper's model leaves open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    /// The order for every algorithm. By default each member of the [`ENSEMBLE`] has its own, and
    /// an algorithm that replaces the ensemble is serial.
    pub order: Option<Order>,
    /// The priors on the search parameters.
    pub alphas: Alphas,
}

/// The best `top` regexes that the ensemble, or else `infer` alone, finds. There may be none.
pub(crate) fn learn(
    examples: &Examples,
    settings: Settings,
    infer: Option<&Config>,
    top: usize,
) -> Result<Vec<Candidate>, Error> {
    check(examples)?;
    let members = match infer {
        Some(config) => vec![(bounded(config), Order::Serial)],
        None => {
            ENSEMBLE.map(|(line, order)| (line.parse().expect("the line is valid"), order)).into()
        }
    };
    let keyboard = Keyboard::new(examples);
    let positives: Vec<&str> =
        examples.positive().iter().map(String::as_str).filter(|text| !text.is_empty()).collect();

    let mut grammars = BTreeSet::new();
    for (config, order) in members {
        // This is a search, so every grammar that a chain passes counts.
        let config = config.or("warmup=0").map_err(ppl_infer::Error::from)?;
        let order = settings.order.unwrap_or(order);
        let model = Recognition {
            negatives: examples.negative(),
            keyboard: &keyboard,
            alphas: settings.alphas,
            lanes: if order == Order::Parallel { positives.len() } else { 1 },
            // A weight as small as the prior would leave rejection nothing to accept, and hold a
            // chain at its first short grammar. Forward draws are all kept, whatever they weigh.
            weighs_by_prior: !matches!(config.algorithm.name(), "rejection" | "mh" | "importance"),
        };
        match order.run(&model, &positives, &config) {
            Ok(found) => grammars.extend(found.into_keys()),
            Err(error) if error.found_nothing() => {}
            Err(error) => return Err(error.into()),
        }
    }
    let has_empty = positives.len() < examples.positive().len();
    let complete = |grammar: Arc<Grammar>| {
        if has_empty { Arc::new(Arc::unwrap_or_clone(grammar).or_empty()) } else { grammar }
    };
    Ok(rank(grammars.into_iter().map(complete), examples, &keyboard, top))
}

/// Bounds the algorithms that would otherwise run for minutes on the smallest input.
fn bounded(config: &Config) -> Config {
    let mut config = config.shrunk(1);
    if let Some(settings) = config.algorithm.get_mut::<Enumerate>() {
        settings.executions.get_or_insert(20_000);
    } else if let Some(settings) = config.algorithm.get_mut::<Rejection>() {
        settings.attempts.get_or_insert(2_000_000);
    }
    config
}

fn check(examples: &Examples) -> Result<(), Error> {
    let characters = |side: &[String]| side.iter().map(|text| text.chars().count()).sum::<usize>();
    match characters(examples.positive()).max(characters(examples.negative())) {
        _ if examples.positive().is_empty() => Err(Error::NoPositives),
        count if count > MAX_CHARACTERS => Err(Error::TooLongForPaper(count)),
        _ => Ok(()),
    }
}
