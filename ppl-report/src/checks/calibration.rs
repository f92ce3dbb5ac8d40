//! Simulation-based calibration (Talts, Betancourt, Simpson, Vehtari and Gelman, 2018).

use std::collections::HashMap;
use std::fmt::{self, Debug, Display};

use ppl_infer::handler::{Outcome, Runner, with_deep_stack};
use ppl_infer::prelude::{Context, Halt, Random, Trace, infer};
use ppl_infer::summary::text::{count, printable};
use ppl_infer::summary::{Columns, Plain, Table};
use ppl_infer::{Config, Value};
use serde::Serialize;

use super::ranks::Ranks;
use crate::Error;
use crate::analysis::MOST_DIAGNOSED;

/// With fewer runs, next to nothing could fail.
const FEWEST_RUNS: u64 = 20;
const MOST_ATTEMPTS: usize = 100_000;

/// Whether posteriors put the truth where they say it is. It prints as its verdict, and
/// [`plot::calibration`](crate::plot::calibration) draws it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Calibration {
    /// The line that was tried.
    pub config: Config,
    /// How many data sets were simulated.
    pub runs: u64,
    /// Up to 100 columns of numbers or truth values, the worst first.
    pub columns: Vec<Ranks>,
}

/// Simulates `runs` data sets from the prior of `model`, infers from each under `config`, and ranks
/// the true results among the draws. The model takes its data, and observes each element once, in
/// order; `data` gives only their number, and values to begin with.
///
/// ```
/// use ppl_infer::prelude::*;
///
/// fn coin(cx: &mut Context, flips: &[bool]) -> Result<f64, Halt> {
///     let bias = cx.sample(Beta::new(2.0, 2.0))?;
///     cx.observe_all(Bernoulli::new(bias), flips)?;
///     Ok(bias)
/// }
/// let calibration = ppl_report::calibrate(&coin, &[true; 10], "importance samples=1000", 100)?;
/// assert!(calibration.passes(), "{calibration}");
/// # Ok::<(), ppl_report::Error>(())
/// ```
///
/// # Errors
/// Says that the model observes something else or has a `factor`, or that an inference failed.
pub fn calibrate<V, T>(
    model: &(impl Fn(&mut Context, &[V]) -> Result<T, Halt> + Sync),
    data: &[V],
    config: impl TryInto<Config, Error: Into<ppl_infer::Error>>,
    runs: u64,
) -> Result<Calibration, Error>
where
    V: Clone + PartialEq + Debug + Send + Sync + 'static,
    T: Clone + Send + Sync + Serialize + 'static,
{
    calibrate_until(model, data, config.try_into().map_err(Into::into)?, runs, &|| false)
}

pub(crate) fn calibrate_until<V, T>(
    model: &(impl Fn(&mut Context, &[V]) -> Result<T, Halt> + Sync),
    data: &[V],
    config: Config,
    runs: u64,
    is_stopped: &dyn Fn() -> bool,
) -> Result<Calibration, Error>
where
    V: Clone + PartialEq + Debug + Send + Sync + 'static,
    T: Clone + Send + Sync + Serialize + 'static,
{
    let simulate = |seed| match is_stopped() {
        true => Err(ppl_infer::Error::Interrupted.into()),
        false => simulate(model, data.to_vec(), seed),
    };
    rank_truths(&simulate, &|cx: &mut Context, data: &Vec<V>| model(cx, data), config, runs)
}

/// Like [`calibrate`], with a simulator of your own that gives a true result and its data. That also
/// finds where the model does not say what the simulator does.
///
/// # Errors
/// Says that the simulator observes or has a `factor`, or that it or an inference failed.
pub fn calibrate_with<D: Sync, T: Clone + Send + Sync + Serialize + 'static>(
    simulator: &impl Fn(&mut Context) -> Result<(T, D), Halt>,
    model: &(impl Fn(&mut Context, &D) -> Result<T, Halt> + Sync),
    config: impl TryInto<Config, Error: Into<ppl_infer::Error>>,
    runs: u64,
) -> Result<Calibration, Error> {
    let simulate = |seed| match Runner::new(seed).run(simulator)? {
        Outcome::Finished { value, log_weight: 0.0 } => Ok(Some(value)),
        Outcome::Finished { .. } => Err(Error::CannotCheck("a simulator cannot observe or weigh")),
        _ => Ok(None),
    };
    rank_truths(&simulate, model, config.try_into().map_err(Into::into)?, runs)
}

/// A result of the prior and its data, unless a condition rejects them. An observation may depend on
/// earlier ones, so the model is run on one stream until it draws the very data that it is given.
fn simulate<V: Clone + PartialEq + Debug + Send + Sync + 'static, T>(
    model: &(impl Fn(&mut Context, &[V]) -> Result<T, Halt> + Sync),
    mut data: Vec<V>,
    seed: u64,
) -> Result<Option<(T, Vec<V>)>, Error> {
    for _ in 0..=data.len() {
        let trace = Trace::unobserved(&|cx| model(cx, &data), &mut Runner::new(seed))?;
        let is_given = |((own, _), given): ((&Value, _), &V)| own.get().as_ref() == Some(given);
        let (count, is_whole) = (trace.observations().count(), trace.value.is_some());
        if count > data.len()
            || is_whole && count < data.len()
            || !trace.observations().zip(&data).all(is_given)
        {
            break;
        }
        let drawn = trace.replicates::<V>();
        if !data.starts_with(&drawn) {
            data.splice(..drawn.len(), drawn);
        } else if is_whole && trace.log_prior_weight() != 0.0 {
            return Err(Error::CannotCheck(
                "a model with a `factor` or a guide cannot simulate its data; use `calibrate_with`",
            ));
        } else {
            return Ok(trace.value.map(|truth| (truth, data)));
        }
    }
    Err(Error::CannotCheck(
        "the model must observe each element of its data once, in order, and use none before that; \
         otherwise use `calibrate_with`",
    ))
}

type Simulate<'a, T, D> = dyn Fn(u64) -> Result<Option<(T, D)>, Error> + 'a;

fn rank_truths<D: Sync, T: Clone + Send + Sync + Serialize + 'static>(
    simulate: &Simulate<T, D>,
    model: &(impl Fn(&mut Context, &D) -> Result<T, Halt> + Sync),
    config: Config,
    runs: u64,
) -> Result<Calibration, Error> {
    if runs < FEWEST_RUNS {
        return Err(Error::CannotCheck("a calibration needs 20 runs or more"));
    }
    let (mut random, mut all) = (Random::new(config.seed), Vec::new());
    for run in 0..runs {
        let mut attempts = (0..MOST_ATTEMPTS).map(|_| simulate(random.seed()).transpose());
        let (truth, data) = with_deep_stack(|| attempts.find_map(|found| found))?
            .ok_or(Error::CannotCheck("the conditions reject nearly every simulation"))??;
        let line = Config { seed: random.seed(), ..config.clone() };
        let posterior = infer(&|cx: &mut Context| model(cx, &data), line)
            .map_err(|error| Error::Simulated(run, Box::new(error.into())))?;
        add_ranks(&Plain::of(&truth)?, &Table::of(&posterior)?, &mut all, &mut random)?;
    }
    if all.is_empty() {
        return Err(Error::CannotCheck("the model's result has no numbers or truth values"));
    }
    Ok(Calibration { config, runs, columns: Ranks::judge(all) })
}

fn add_ranks(
    truth: &Plain,
    table: &Table,
    all: &mut Vec<(String, Vec<f64>)>,
    random: &mut Random,
) -> Result<(), Error> {
    let (mut columns, mut cells) = (Columns::default(), HashMap::new());
    columns.flatten(truth, |index, cell| match *cell {
        Plain::Bool(own) => _ = cells.insert(index, f64::from(own)),
        Plain::Integer(own) => _ = cells.insert(index, own as f64),
        Plain::Real(own) => _ = cells.insert(index, own),
        _ => {}
    })?;
    let table = table.thinned(MOST_DIAGNOSED);
    for (index, name) in columns.iter() {
        let (Some(&truth), Some(column)) = (cells.get(&index), table.numbers(name)) else {
            continue;
        };
        let share = |test: fn(&f64, &f64) -> bool| {
            column.probability(|own| own.is_some_and(|own| test(&own, &truth)))
        };
        let rank = (share(f64::lt) + random.uniform() * share(f64::eq)) / share(|_, _| true);
        match all.iter().position(|(own, _)| own == name) {
            Some(place) => all[place].1.push(rank),
            None if all.len() < MOST_DIAGNOSED => all.push((name.to_owned(), vec![rank])),
            None => {}
        }
    }
    Ok(())
}

impl Calibration {
    /// Whether no column fails. A sound model and algorithm pass at least 99 times in 100.
    pub fn passes(&self) -> bool {
        self.columns.iter().all(|column| !column.fails)
    }
}

impl Display for Calibration {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const MOST_NAMED: usize = 5;
        let (config, runs) = (&self.config, count(self.runs as f64));
        write!(f, "Calibration of `{config}` on {runs} simulated data sets ")?;
        if self.passes() {
            return write!(
                f,
                "passes: no column's ranks are further from uniform than chance allows."
            );
        }
        let failing = self.columns.iter().filter(|column| column.fails);
        let named = failing.clone().take(MOST_NAMED);
        let named: Vec<_> =
            named.map(|own| format!("`{}` {}", printable(&own.name), own.fault())).collect();
        write!(
            f,
            "fails in {} of {} columns. Its posteriors have {}. Try a longer run or another \
             algorithm; if that fails too, look for a mistake in the model.",
            failing.count(),
            self.columns.len(),
            named.join(", ")
        )
    }
}
