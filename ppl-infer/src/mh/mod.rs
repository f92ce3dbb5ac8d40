//! Metropolis-Hastings over executions (Wingate, Stuhlmüller and Goodman, 2011), with adaptive
//! joint moves and incremental folds.

mod coordinates;
mod execution;
mod joint;
mod kernel;
mod matcher;
mod revise;
mod rewrite;
mod start;
mod tuner;

pub use execution::Execution;
pub(crate) use execution::Record;
pub use kernel::Kernel;
pub(crate) use kernel::NamedProposal;
use ppl_core::Context;
use ppl_core::handler::Runner;
pub(crate) use start::{check_start, find_start, starting_value};
pub(crate) use tuner::Tuner;

use crate::chains::{self, Chain, Length};
use crate::config::Mh;
use crate::job::Job;
use crate::program::{Batch, Results};
use crate::{Draws, Error, Report, room};

pub(crate) fn run(settings: &Mh, job: &mut Job) -> Result<(), Error> {
    // A chain holds its execution and a proposed one.
    room::require(settings.chains, 2 * Record::bytes_for(job.size), "chains")?;
    let problem = job.problem;
    let warmup = settings.warmup_or_default();
    let length = Length { warmup, samples: settings.samples, unit: "proposals" };
    job.report.executions = settings.chains as u64;
    chains::run(job, settings.chains, length, |runner| {
        let Execution { record, value } = find_start(problem, settings.attempts, runner)?;
        let mut kernel = Kernel::with(problem.proposals, settings.redraw);
        kernel.suit(&record);
        let mut results = problem.program.results(0);
        if let Some(value) = value {
            results.push(value);
        }
        Ok(MhChain {
            record,
            kernel,
            tuner: Tuner::default(),
            results,
            draws: Draws::default(),
            keeps_choices: problem.keeps_choices,
            thin: settings.thin,
            steps: 0,
        })
    })
}

struct MhChain<'a> {
    record: Record,
    kernel: Kernel<'a>,
    tuner: Tuner,
    /// The values of `draws`, and then that of the current execution unless it is the last of them.
    results: Results<'a>,
    draws: Draws<()>,
    keeps_choices: bool,
    thin: u64,
    steps: u64,
}

impl MhChain<'_> {
    /// Makes a proposal, which is tuned at `progress` through the warm-up.
    #[inline]
    fn step(&mut self, warm_up: Option<f64>, runner: &mut Runner) -> Result<(), Error> {
        let Self { record, kernel, tuner, results, .. } = self;
        let before = results.len();
        let model = &mut |cx: &mut Context| results.run(cx);
        let accepted = match warm_up {
            Some(progress) => tuner.step(kernel, model, record, progress, runner),
            None => kernel.attempt(model, record, runner).map(|attempt| attempt.accepted),
        };
        match accepted {
            Ok(true) => results.remove(self.draws.len()..before),
            _ => results.truncate(before),
        }
        accepted.map(drop)
    }
}

impl Chain for MhChain<'_> {
    fn warm_up(&mut self, progress: f64, runner: &mut Runner) -> Result<(), Error> {
        self.step(Some(progress), runner)
    }

    #[inline]
    fn sample(&mut self, runner: &mut Runner) -> Result<(), Error> {
        self.step(None, runner)?;
        self.steps += 1;
        if self.thin > 1 && self.steps % self.thin != 1 {
            return Ok(());
        }
        let has_moved = self.results.len() > self.draws.len();
        match self.draws.repeats.last_mut() {
            Some(repeats) if !has_moved => *repeats += 1,
            _ => {
                self.draws.values.push(());
                self.draws.repeats.push(1);
                self.draws.choices.extend(self.keeps_choices.then(|| self.record.values()));
            }
        }
        Ok(())
    }

    /// The last draw is held back until it is known how often it repeats.
    fn take_draws(&mut self) -> Batch {
        let last = self.draws.split_off_last();
        self.results.take(std::mem::replace(&mut self.draws, last))
    }

    fn finish(mut self, report: &mut Report) -> Batch {
        report.moves += self.kernel.moves();
        report.executions += self.tuner.steps() + self.steps;
        self.results.take(self.draws)
    }
}
