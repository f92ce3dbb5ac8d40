//! Carries out a workbench's plan.

use ppl_infer::prelude::{Context, Halt};
use ppl_infer::summary::{Plain, Table};
use ppl_infer::{Inference, Posterior};
use serde::Serialize;

use super::bench::{Line, Workbench};
use crate::analysis::MOST_DIAGNOSED;
use crate::exact::Exact;
use crate::findings::Findings;
use crate::{Analysis, Checkpoints, Comparison, Error};

/// Runs `model` under each of `lines` with each of `seeds`, and merges the runs of each line.
///
/// # Errors
/// As for [`Workbench::run`].
pub fn compare<T: Clone + Send + Sync + Serialize + 'static>(
    model: &(impl Fn(&mut Context) -> Result<T, Halt> + Sync),
    lines: impl IntoIterator<Item: ToString>,
    seeds: impl IntoIterator<Item = u64>,
) -> Result<Comparison<T>, Error> {
    Workbench::new("Comparison").lines(lines).seeds(seeds).run(model)
}

impl Workbench<'_> {
    /// Runs `model`, one inference at a time. A line whose inference fails goes among the
    /// [`failures`](Comparison::failures), and the others go on.
    ///
    /// # Errors
    /// Says, before anything runs, that a line is wrong or a seed is repeated.
    pub fn run<T: Clone + Send + Sync + Serialize + 'static>(
        &self,
        model: &(impl Fn(&mut Context) -> Result<T, Halt> + Sync),
    ) -> Result<Comparison<T>, Error> {
        Ok(run(self, &self.plan()?, &|inference| Ok(inference.run(model)?)))
    }

    /// The same with checkpoints. Their draws are read back as plain data, which any result can be.
    pub(super) fn resume<T: Clone + Send + Sync + Serialize + 'static>(
        &self,
        checkpoints: &Checkpoints,
        model: &(impl Fn(&mut Context) -> Result<T, Halt> + Sync),
    ) -> Result<Comparison<Plain>, Error> {
        Ok(run(self, &self.plan()?, &|inference| checkpoints.run_as(inference, model)))
    }
}

type Infer<'a, T> = dyn Fn(Inference) -> Result<Posterior<T>, Error> + 'a;

fn run<T: Serialize>(bench: &Workbench, plan: &[Line], infer: &Infer<T>) -> Comparison<T> {
    let mut session = Session { bench, infer, exact: bench.exact.clone() };
    let mut findings = Findings { title: bench.title.clone(), ..Findings::default() };
    let mut posteriors = Vec::new();
    for line in plan {
        match session.analyse(line, &mut findings.failures) {
            Ok((posterior, analysis)) => {
                posteriors.push(posterior);
                findings.analyses.push(analysis);
            }
            Err(error) => findings.failures.push((line.config.to_string(), error)),
        }
    }
    Comparison { findings: Findings { exact: session.exact, ..findings }, posteriors }
}

struct Session<'s, 'a, T> {
    bench: &'s Workbench<'a>,
    infer: &'s Infer<'s, T>,
    exact: Exact,
}

impl<T: Serialize> Session<'_, '_, T> {
    fn analyse(
        &mut self,
        line: &Line,
        failures: &mut Vec<(String, Error)>,
    ) -> Result<(Posterior<T>, Analysis), Error> {
        let runs = self.run_seeds(line)?;
        let has_curve = self.bench.has_error_curves && line.config.algorithm.is_random();
        let error_curve = if has_curve { self.error_curve(line, &runs) } else { Vec::new() };
        let posterior = Posterior::merge(runs)?;
        let analysis = Analysis::of(&posterior)?;
        if posterior.report().is_exact() && analysis.doubts() == 0 {
            self.exact.adopt(&posterior)?;
        }
        // A misspelt column in the exact answer must not cost the draws.
        let distance = self.exact.distance(&posterior, &analysis.table).unwrap_or_else(|error| {
            failures.push((format!("the distance of {}", analysis.label), error));
            None
        });
        Ok((posterior, Analysis { distance, error_curve, ..analysis }))
    }

    /// One run for each seed, or as many as were made before a stop.
    fn run_seeds(&self, line: &Line) -> Result<Vec<Posterior<T>>, Error> {
        let mut runs = Vec::new();
        for config in line.configs().take_while(|_| !self.bench.is_stopped()) {
            match (self.infer)(self.bench.inference(&config)?) {
                Err(Error::Infer(ppl_infer::Error::Interrupted)) if self.bench.is_stopped() => {}
                run => runs.push(run?),
            }
        }
        if runs.is_empty() { Err(ppl_infer::Error::Interrupted.into()) } else { Ok(runs) }
    }

    /// A size at which the line fails is left out.
    fn error_curve(&self, line: &Line, full_size: &[Posterior<T>]) -> Vec<(f64, f64)> {
        let smaller = [64, 16, 4].into_iter().filter_map(|divisor| {
            let line = Line { config: line.config.shrunk(divisor), seeds: line.seeds.clone() };
            self.time_and_error(&self.run_seeds(&line).ok()?)
        });
        smaller.chain(self.time_and_error(full_size)).collect()
    }

    /// The median time of `runs`, and the root of their mean squared error. With no exact answer,
    /// that is the largest Monte Carlo error of a mean, in standard deviations.
    fn time_and_error(&self, runs: &[Posterior<T>]) -> Option<(f64, f64)> {
        let (mut seconds, mut squares) = (Vec::new(), 0.0);
        for run in runs {
            let table = Table::of(run).ok()?;
            seconds.push(run.report().elapsed.as_secs_f64());
            squares += match self.exact.distance(run, &table).ok()? {
                Some(distance) => distance * distance,
                None => table.thinned(MOST_DIAGNOSED).summary().least_ess()?.1.recip(),
            };
        }
        seconds.sort_by(f64::total_cmp);
        Some((seconds[(runs.len() - 1) / 2], (squares / runs.len() as f64).sqrt()))
    }
}
