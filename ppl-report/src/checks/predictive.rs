//! Prior and posterior predictive checks (Gelman, Meng and Stern, 1996).

use std::fmt::{self, Display};

use ppl_infer::handler::{Runner, with_deep_stack};
use ppl_infer::prelude::{Context, Halt, Trace, log_sum_exp};
use ppl_infer::summary::text::{Grid, count, percent, printable, significant};
use ppl_infer::{Effect, Model, Posterior};

use super::data::{Data, mean, spread};
use crate::Error;

/// The data beside replicates of it. It prints as a table of statistics, and
/// [`plot::replicates`](crate::plot::replicates) draws it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Check {
    /// The numbers that the model observes, in order.
    pub observed: Vec<f64>,
    /// Up to 1,000 data sets that it might have observed, each as likely as any other.
    pub replicates: Vec<Vec<f64>>,
    /// "Prior" or "Posterior".
    pub(crate) kind: &'static str,
    /// The places of the observations of each name.
    parts: Vec<(&'static str, Vec<usize>)>,
}

/// A statistic of the data, beside those of its replicates.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Test {
    /// That of the data.
    pub observed: f64,
    /// The 5%, 50% and 95% quantiles of the replicates'.
    pub replicated: [f64; 3],
    /// The share of the replicates that have a larger one, with half of the ties.
    pub above: f64,
    /// Whether the data may have less than all of them.
    is_one_sided: bool,
}

impl Test {
    /// Whether the data lies outside the middle 99% of the replicates.
    pub fn is_misfit(&self) -> bool {
        self.above < 0.005 || self.above > 0.995 && !self.is_one_sided
    }
}

/// What `model` expects before it has seen its data. Conditions and factors still count.
///
/// # Errors
/// Reports a fault of the model, or that it does not observe the same numbers in every execution.
pub fn check_prior<R>(
    model: &(impl Fn(&mut Context) -> Result<R, Halt> + Sync),
    seed: u64,
) -> Result<Check, Error> {
    check_prior_on(&|cx| model(cx).map(drop), Runner::new(seed))
}

pub(crate) fn check_prior_on(model: &Model<()>, mut runner: Runner) -> Result<Check, Error> {
    const MOST_ATTEMPTS: usize = 100_000;
    let (mut gatherer, mut runs, mut log_weights) = (Gatherer::default(), Vec::new(), Vec::new());
    with_deep_stack(|| {
        for _ in 0..MOST_ATTEMPTS {
            let trace = Trace::unobserved(model, &mut runner)?;
            if trace.value.is_some() {
                log_weights.push(trace.log_prior_weight());
                runs.push(gatherer.replicate(&trace));
            }
            if runs.len() >= gatherer.wanted() {
                break;
            }
        }
        Ok::<_, Error>(())
    })??;
    let log_total = log_sum_exp(&log_weights);
    let weights = log_weights.iter().map(|own| (own - log_total).exp());
    if runs.is_empty() || weights.clone().map(|own| own * own).sum::<f64>().recip() < 30.0 {
        return Err(Error::CannotCheck(
            "its conditions and factors leave too few draws of the prior",
        ));
    }
    let (mut replicates, mut total, count) = (Vec::new(), 0.0, runs.len() as f64);
    for (run, weight) in runs.into_iter().zip(weights) {
        total += weight;
        replicates.resize((total * count).round() as usize, run);
    }
    gatherer.finish("Prior", replicates)
}

/// What `model` expects of new data like its own. The `posterior` needs `traces=true`.
///
/// ```
/// use ppl_infer::prelude::*;
///
/// let counts = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 9, 14];
/// let model = |cx: &mut Context| {
///     let rate = cx.sample(Exponential::new(0.1))?;
///     cx.observe_all(Poisson::new(rate), &counts)
/// };
/// let check = ppl_report::check_posterior(&infer(&model, "mh traces=true")?, &model)?;
/// println!("{check}");
/// assert!(check.test(|data| data[11] - data[0]).is_misfit());
/// # Ok::<(), ppl_report::Error>(())
/// ```
///
/// # Errors
/// As for [`Posterior::traces`] and [`check_prior`].
pub fn check_posterior<T, R>(
    posterior: &Posterior<T>,
    model: &(impl Fn(&mut Context) -> Result<R, Halt> + Sync),
) -> Result<Check, Error> {
    let mut gatherer = Gatherer::default();
    posterior.some_traces(1, model, |trace| gatherer.replicate(&trace))?;
    let replicates =
        posterior.some_traces(gatherer.wanted(), model, |trace| gatherer.replicate(&trace))?;
    gatherer.finish("Posterior", replicates)
}

#[derive(Default)]
struct Gatherer {
    data: Data,
    /// The name of each number, or an empty one.
    names: Vec<&'static str>,
}

impl Gatherer {
    fn replicate<R>(&mut self, trace: &Trace<R>) -> Vec<f64> {
        self.data.note(trace);
        self.names.clear();
        let mut numbers = Vec::new();
        for event in &trace.events {
            if let Effect::Observation { replicate, .. } = &event.effect {
                numbers.extend(replicate.numbers());
                self.names.resize(numbers.len(), event.name.map_or("", |name| name.label()));
            }
        }
        numbers
    }

    /// A large data set gets fewer replicates.
    fn wanted(&self) -> usize {
        (10_000_000 / self.names.len().max(1)).clamp(200, 1000)
    }

    fn finish(self, kind: &'static str, replicates: Vec<Vec<f64>>) -> Result<Check, Error> {
        let observed: Vec<_> = self.data.finish()?.iter().flat_map(|own| own.numbers()).collect();
        if observed.is_empty() || replicates.iter().any(|own| own.len() != observed.len()) {
            return Err(Error::CannotCheck("only numbers and truth values can be checked"));
        }
        let mut parts: Vec<(_, Vec<_>)> = Vec::new();
        for (place, name) in self.names.into_iter().enumerate() {
            match parts.iter_mut().find(|(own, _)| *own == name) {
                Some((_, places)) => places.push(place),
                None => parts.push((name, vec![place])),
            }
        }
        Ok(Check { observed, replicates, kind, parts })
    }
}

/// The 5%, 50% and 95% quantiles.
pub(crate) fn interval(mut values: Vec<f64>) -> [f64; 3] {
    values.sort_unstable_by(f64::total_cmp);
    let quantile = |level: f64| values.get((level * values.len() as f64) as usize).copied();
    [0.05, 0.5, 0.95].map(|level| quantile(level).unwrap_or(f64::NAN))
}

type Statistic = (&'static str, fn(&[f64]) -> f64);

const STATISTICS: [Statistic; 5] = [
    ("mean", mean),
    ("sd", spread),
    ("least", |data| data.iter().copied().fold(f64::INFINITY, f64::min)),
    ("most", |data| data.iter().copied().fold(f64::NEG_INFINITY, f64::max)),
    ("zeros", |data| data.iter().filter(|&&own| own == 0.0).count() as f64),
];

impl Check {
    /// Compares a `statistic` of the data with those of the replicates.
    pub fn test(&self, statistic: impl Fn(&[f64]) -> f64) -> Test {
        let observed = statistic(&self.observed);
        let all: Vec<_> = self.replicates.iter().map(|own| statistic(own)).collect();
        let rank = |&own: &f64| if own == observed { 0.5 } else { f64::from(own > observed) };
        let above = all.iter().map(rank).sum::<f64>() / all.len() as f64;
        Test { observed, replicated: interval(all), above, is_one_sided: false }
    }

    /// The check of the observations of each name, as in `Normal::new(mean, sd).named("height")`.
    /// Those with no name are together, under an empty one.
    pub fn parts(&self) -> impl Iterator<Item = (&'static str, Self)> {
        self.parts.iter().map(|&(name, ref places)| {
            let pick = |all: &Vec<f64>| places.iter().map(|&place| all[place]).collect();
            let (observed, replicates) = (pick(&self.observed), self.replicates.iter().map(pick));
            let parts = vec![(name, (0..places.len()).collect())];
            (name, Self { observed, replicates: replicates.collect(), kind: self.kind, parts })
        })
    }

    /// The mean squared distance of each number from its replicates' mean, in their sd. A posterior
    /// has seen the data, which may therefore well lie closer than the replicates do.
    fn scatter(&self) -> Test {
        let moments = (0..self.observed.len()).map(|place| {
            let all: Vec<_> = self.replicates.iter().map(|own| own[place]).collect();
            (mean(&all), spread(&all))
        });
        let moments: Vec<_> = moments.collect();
        let scatter = |data: &[f64]| {
            let varied = data.iter().zip(&moments).filter(|(_, (_, sd))| sd.is_normal());
            varied.map(|(own, (mean, sd))| ((own - mean) / sd).powi(2)).sum::<f64>()
                / data.len() as f64
        };
        Test { is_one_sided: true, ..self.test(scatter) }
    }

    /// The usual statistics of each part.
    pub fn tests(&self) -> Vec<(String, Test)> {
        let of_part = |(name, part): (&'static str, Self)| {
            let are_whole = part.replicates.iter().flatten().all(|own| own.fract() == 0.0);
            let usual = if part.observed.len() == 1 { 1 } else { 4 + usize::from(are_whole) };
            let label = move |own| format!("{name} {own}").trim_start().to_owned();
            let scatter = (label("scatter"), part.scatter());
            let tests =
                STATISTICS[..usual].iter().map(move |&(own, of)| (label(own), part.test(of)));
            tests.chain((usual > 1).then_some(scatter))
        };
        self.parts().flat_map(of_part).collect()
    }

    pub(crate) fn grid(&self) -> Grid {
        let row = |(name, test): (String, Test)| {
            let [low, middle, high] = test.replicated.map(|own| significant(own, 3));
            let above = format!("{:.3}", test.above);
            [printable(&name), significant(test.observed, 3), low, middle, high, above]
        };
        Grid::new(["", "data", "5%", "50%", "95%", "above"], self.tests().into_iter().map(row))
    }

    pub(crate) fn headline(&self) -> String {
        let is_covered = |&place: &usize| {
            let [low, _, high] = interval(self.replicates.iter().map(|own| own[place]).collect());
            (low..=high).contains(&self.observed[place])
        };
        let points = self.observed.len();
        format!(
            "{} predictive check: {} of {} values lie in the middle 90% of their replicates",
            self.kind,
            percent((0..points).filter(is_covered).count() as f64 / points as f64),
            count(points as f64)
        )
    }

    /// The statistics that the model does not reproduce, as a sentence.
    pub(crate) fn misfit(&self) -> Option<String> {
        let misfits = self.tests().into_iter().filter(|(_, test)| test.is_misfit());
        let names: Vec<_> = misfits.map(|(name, _)| format!("`{}`", printable(&name))).collect();
        (!names.is_empty()).then(|| {
            format!("The data lies outside 99% of the replicates in: {}.", names.join(", "))
        })
    }
}

impl Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}\n{}", self.headline(), self.grid())?;
        self.misfit().map_or(Ok(()), |misfit| write!(f, "\nmisfit: {misfit}"))
    }
}
