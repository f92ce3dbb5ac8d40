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
pub use kernel::Kernel;
pub(crate) use kernel::NamedProposal;
use ppl_core::Value;
use ppl_core::handler::Runner;
pub(crate) use start::{find_start, starting_value};
pub(crate) use tuner::Tuner;

use crate::chains::{self, Chain, Length};
use crate::config::Mh;
use crate::job::{Job, Problem};
use crate::{Draws, Error, Report};

pub(crate) fn run<T: Clone + Send + Sync>(settings: &Mh, job: &mut Job<T>) -> Result<(), Error> {
    let problem = job.problem;
    let warmup = settings.warmup_or_default();
    let length = Length { warmup, samples: settings.samples, unit: "proposals" };
    job.report.executions = settings.chains as u64;
    chains::run(job, settings.chains, length, |runner| {
        let execution = find_start(problem, settings.attempts, runner)?;
        let mut kernel = Kernel::with(problem.proposals, settings.redraw);
        kernel.suit(&execution);
        let (thin, tuner) = (settings.thin, Tuner::default());
        Ok(MhChain { problem, execution, kernel, tuner, thin, steps: 0, moved: true, last: None })
    })
}

struct MhChain<'a, T> {
    problem: Problem<'a, T>,
    execution: Execution<T>,
    kernel: Kernel<'a>,
    tuner: Tuner,
    thin: u64,
    steps: u64,
    /// Whether the execution has changed since the last draw.
    moved: bool,
    /// The last draw, which is held back until it is known how often it repeats.
    last: Option<Stay<T>>,
}

struct Stay<T> {
    value: T,
    choices: Option<Vec<Value>>,
    repeats: u64,
}

impl<T> MhChain<'_, T> {
    fn release(&mut self, draws: &mut Draws<T>) {
        if let Some(Stay { value, choices, repeats }) = self.last.take() {
            draws.values.push(value);
            draws.choices.extend(choices);
            draws.repeats.push(repeats);
        }
    }
}

impl<T: Clone + Send + Sync> Chain<T> for MhChain<'_, T> {
    fn warm_up(&mut self, progress: f64, runner: &mut Runner) -> Result<(), Error> {
        self.tuner.step(&mut self.kernel, self.problem.model, &mut self.execution, progress, runner)
    }

    #[inline]
    fn sample(&mut self, draws: &mut Draws<T>, runner: &mut Runner) -> Result<(), Error> {
        self.moved |= self.kernel.step(self.problem.model, &mut self.execution, runner)?;
        self.steps += 1;
        if self.thin > 1 && self.steps % self.thin != 1 {
            return Ok(());
        }
        if std::mem::take(&mut self.moved) {
            self.release(draws);
            let choices = self.problem.keeps_choices.then(|| self.execution.values());
            self.last =
                self.execution.value().cloned().map(|value| Stay { value, choices, repeats: 0 });
        }
        if let Some(last) = &mut self.last {
            last.repeats += 1;
        }
        Ok(())
    }

    fn finish(&mut self, draws: &mut Draws<T>, report: &mut Report) {
        self.release(draws);
        report.moves += self.kernel.moves();
        report.executions += self.tuner.steps() + self.steps;
    }
}
