//! Particle Gibbs (Andrieu, Doucet and Holenstein, 2010), with ancestor sampling (Lindsten, Jordan
//! and Schön, 2014) and Metropolis-Hastings moves on the parameters.

mod reference;
mod sweep;

use ppl_core::handler::Runner;
use ppl_core::{Context, Failure, Fault, Value};
use reference::Reference;
use sweep::Sweep;

use crate::chains::{self, Chain, Length};
use crate::config::Pg;
use crate::job::{Job, Problem};
use crate::mh::{Tuner, find_start};
use crate::program::{Batch, Program, Returned};
use crate::smc::{History, Population};
use crate::{Acceptance, Draws, Error, Execution, Kernel, Report, room};

pub(crate) fn run(settings: &Pg, job: &mut Job) -> Result<(), Error> {
    let problem = job.problem;
    let bytes = Population::bytes_for(job.size) + History::bytes_for(job.size);
    room::require(settings.chains.saturating_mul(settings.particles), bytes, "particles")?;
    let length =
        Length { warmup: settings.warmup_or_default(), samples: settings.sweeps, unit: "sweeps" };
    chains::run(job, settings.chains, length, |runner| {
        let mut sweep = Sweep::new(settings);
        // An unconditional sweep starts nearer to the posterior than a run from the prior does.
        let is_given = problem.start.names().len() > 0;
        let drawn = if is_given { None } else { sweep.draw_path(problem.program, runner)? };
        let values = match drawn {
            Some(values) => values,
            None => find_start(problem, settings.attempts, runner)?.values(),
        };
        let (reference, _) = Reference::of(problem.program, values, runner)?;
        let kernel = Kernel::for_parameters(problem.proposals);
        let (tuner, draws, renewals) = Default::default();
        Ok(PgChain {
            problem,
            settings,
            sweep,
            reference,
            kernel,
            tuner,
            draws,
            renewals,
            sweeps: 1,
        })
    })
}

/// The choices of one particle from a run of SMC, or `None` if they all die.
pub(crate) fn draw_path(
    model: &dyn Program,
    particles: usize,
    runner: &mut Runner,
) -> Result<Option<Vec<Value>>, Error> {
    Sweep::new(&Pg { particles: particles.max(1), ..Pg::default() }).draw_path(model, runner)
}

struct PgChain<'a> {
    problem: Problem<'a>,
    settings: &'a Pg,
    sweep: Sweep,
    reference: Reference,
    kernel: Kernel<'a>,
    tuner: Tuner,
    draws: Draws<Returned>,
    renewals: Acceptance,
    sweeps: u64,
}

impl PgChain<'_> {
    /// One sweep and the moves after it, which are tuned during warm-up. Gives the new result.
    fn step(&mut self, warm_up: Option<f64>, runner: &mut Runner) -> Result<Returned, Error> {
        let model = self.problem.program;
        self.sweep.run(model, Some(&self.reference), runner)?;
        self.sweeps += 1;
        let values = self.sweep.pick_path(&mut runner.random);
        let (reference, value) = Reference::of(model, values, runner)?;
        if warm_up.is_none() {
            self.renewals.count(reference.origin() != self.reference.origin());
        }
        self.reference = reference;

        let has_moves = self.reference.has_parameters() || !self.problem.proposals.is_empty();
        if self.settings.rejuvenate == 0 || !has_moves {
            return Ok(value);
        }
        let mut execution =
            Execution::replay(&|cx| model.run(cx), self.reference.values(), runner)?
                .ok_or_else(|| Failure::new(Fault::NotRepeatable, None))?;
        let mut unused = None;
        let run = &mut |cx: &mut Context| model.run_into(cx, &mut unused);
        for left in (0..self.settings.rejuvenate).rev() {
            if runner.is_interrupted() {
                return Err(Error::Interrupted);
            }
            match warm_up {
                // Only the very last move of warm-up may freeze the kernel.
                Some(progress) => {
                    let progress = if left == 0 { progress } else { progress.next_down() };
                    self.tuner.step(
                        &mut self.kernel,
                        run,
                        &mut execution.record,
                        progress,
                        runner,
                    )?;
                }
                None => _ = self.kernel.attempt(run, &mut execution.record, runner)?,
            }
        }
        let value;
        (self.reference, value) = Reference::of(model, execution.values(), runner)?;
        Ok(value)
    }
}

impl Chain for PgChain<'_> {
    fn warm_up(&mut self, progress: f64, runner: &mut Runner) -> Result<(), Error> {
        self.step(Some(progress), runner).map(drop)
    }

    fn sample(&mut self, runner: &mut Runner) -> Result<(), Error> {
        let value = self.step(None, runner)?;
        let draws = &mut self.draws;
        if self.settings.population {
            self.sweep.take_particles(draws, self.problem.keeps_choices);
        } else {
            draws.values.push(value);
            draws.repeats.push(1);
            draws
                .choices
                .extend(self.problem.keeps_choices.then(|| self.reference.values().to_vec()));
        }
        Ok(())
    }

    fn take_draws(&mut self) -> Batch {
        Batch::of(self.problem.program, std::mem::take(&mut self.draws))
    }

    /// The evidence of a conditional sweep is biased upward, so none is reported.
    fn finish(mut self, report: &mut Report) -> Batch {
        report.moves += self.kernel.moves();
        report.renewals += self.renewals;
        report.executions += self.sweeps * self.settings.particles as u64;
        report.replayed_stages = report.replayed_stages.max(self.sweep.replayed_stages());
        self.take_draws()
    }
}
