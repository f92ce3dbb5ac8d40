//! Carries out a workbench's plan.

use ppl_infer::config::Algorithm;
use ppl_infer::summary::Table;
use ppl_infer::{Config, Inference, Posterior};
use serde::Serialize;

use super::{Exact, Line, Workbench, is_enumeration};
use crate::analysis::MOST_DIAGNOSED;
use crate::comparison::Findings;
use crate::{Analysis, Comparison, Error};

type Infer<'a, T> = dyn Fn(Inference) -> Result<Posterior<T>, ppl_infer::Error> + 'a;

pub(super) fn run<T: Serialize>(
    bench: &Workbench,
    plan: &[Line],
    infer: &Infer<T>,
) -> Comparison<T> {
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
    Comparison::new(Findings { exact: session.exact, ..findings }, posteriors)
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
        let has_curve = self.bench.has_error_curves && !is_enumeration(&line.config);
        let error_curve = if has_curve { self.error_curve(line, &runs) } else { Vec::new() };
        let posterior = Posterior::merge(runs)?;
        let analysis = Analysis::of(&posterior)?;
        if is_enumeration(&line.config) && analysis.doubts() == 0 {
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
                Err(ppl_infer::Error::Interrupted) if self.bench.is_stopped() => {}
                run => runs.push(run?),
            }
        }
        if runs.is_empty() { Err(ppl_infer::Error::Interrupted.into()) } else { Ok(runs) }
    }

    /// A size at which the line fails is left out.
    fn error_curve(&self, line: &Line, full_size: &[Posterior<T>]) -> Vec<(f64, f64)> {
        let smaller = [64, 16, 4].into_iter().filter_map(|divisor| {
            let line = Line { config: shrunk(&line.config, divisor), seeds: line.seeds.clone() };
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

/// `config` with a `divisor`th of the work.
fn shrunk(config: &Config, divisor: u32) -> Config {
    let shrink = |count: &mut u64| *count = count.div_ceil(divisor.into());
    let mut config =
        Config { timeout: config.timeout.map(|timeout| timeout / divisor), ..config.clone() };
    match &mut config.algorithm {
        Algorithm::Rejection(own) => shrink(&mut own.samples),
        Algorithm::Importance(own) => shrink(&mut own.samples),
        Algorithm::Mh(own) => own.warmup.iter_mut().chain([&mut own.samples]).for_each(shrink),
        Algorithm::Pg(own) => own.warmup.iter_mut().chain([&mut own.sweeps]).for_each(shrink),
        Algorithm::Smc(own) => own.particles = own.particles.div_ceil(divisor as usize),
        _ => {}
    }
    config
}
