//! Sequential Monte Carlo (Wood, van de Meent and Mansinghka, 2014).
//!
//! All particles run one stage, and are resampled when few carry the weight. A particle that has
//! finished stays in the population with a weight of one for each later stage.

mod entry;
mod filter;
mod history;
mod population;
mod resample;
mod sampler;
mod stepper;
mod temper;
mod traced;
mod weights;

use std::time::{Duration, Instant};

pub(crate) use entry::Source;
pub use filter::Filter;
pub(crate) use history::History;
pub(crate) use population::{Population, Stage};
use ppl_core::Random;
use ppl_core::handler::{Outcome, Runner};
pub(crate) use resample::Resampler;
use sampler::Sampler;
pub(crate) use weights::{Weights, log_total, normalise};

use crate::Error;
use crate::config::{Smc, Tempering};
use crate::job::{Job, ROUND};
use crate::program::{Batch, Program};

/// A stage that takes less than this does not pay for sharing it among threads.
const WORTH_SHARING: Duration = Duration::from_micros(150);

pub(crate) fn run(settings: &Smc, job: &mut Job) -> Result<(), Error> {
    let sampler = match job.report.config.timeout {
        Some(timeout) => largest_run_within(timeout, settings, job)?,
        None => run_to_end(settings, job)?,
    };
    job.report.partial = sampler.settings.particles < settings.particles;
    let draws = sampler.conclude(job.problem.keeps_choices, &mut job.report);
    job.deliver(Batch::of(job.problem.program, draws))
}

/// A population says nothing of the posterior until its last step. So under a timeout, whole runs
/// are made with ever more particles, up to the number asked for or the most that time allows.
fn largest_run_within<'a>(
    timeout: Duration,
    settings: &Smc,
    job: &mut Job<'a>,
) -> Result<Sampler<'a>, Error> {
    const GROWTH: usize = 16;
    const FEWEST: usize = 4;
    /// The share of the time left that a run is planned to take.
    const MARGIN: f64 = 0.8;
    // The full size, a 16th of it, a 256th and so on.
    let ladder = || {
        std::iter::successors(Some(settings.particles), |&size| {
            Some(size / GROWTH).filter(|&size| size >= FEWEST)
        })
    };
    let mut particles = ladder().last().unwrap_or(settings.particles);
    let mut largest = Err(Error::Interrupted);
    loop {
        let started = Instant::now();
        job.runner.tally.runaways = 0;
        let mut affordable = f64::INFINITY;
        match run_to_end(&Smc { particles, ..settings.clone() }, job) {
            Ok(sampler) => {
                largest = Ok((sampler, job.runner.tally.runaways));
                let left = timeout.saturating_sub(job.started.elapsed());
                affordable = MARGIN * particles as f64 * left.div_duration_f64(started.elapsed());
            }
            Err(Error::AllParticlesDead { .. }) if particles < settings.particles => {}
            Err(Error::Interrupted) => break,
            Err(Error::OutOfMemory { .. }) if largest.is_ok() => break,
            Err(error) => return Err(error),
        }
        let next = ladder().take_while(|&size| size > particles).last();
        match next.map(|next| next.min(affordable as usize)) {
            Some(next) if next > particles => particles = next,
            _ => break,
        }
    }
    let sampler;
    (sampler, job.runner.tally.runaways) = largest?;
    Ok(sampler)
}

fn run_to_end<'a>(settings: &Smc, job: &mut Job<'a>) -> Result<Sampler<'a>, Error> {
    // Before any stage is timed, a large population or a slow check of the model must decide.
    let mut is_heavy = settings.particles >= 50_000 || job.deserves_threads();
    if is_heavy {
        // The memory that is free for the particles is what the threads' stacks leave.
        job.workers.pool();
    }
    let problem = job.problem;
    let mut sampler =
        Sampler::new(settings, job.size, problem.seed, problem.keeps_choices, problem.proposals)?;
    let mut power = 0.0;
    let mut step = |sampler: &mut Sampler, parallel, runner: &mut Runner| {
        if settings.temper == Tempering::Off {
            check_for_an_end(problem.program, sampler.stages_done, settings.particles, runner)?;
            sampler.step(problem.program, parallel, runner)?;
            return Ok::<_, Error>(sampler.is_finished());
        }
        power = sampler.temper(power, problem.program, parallel, runner)?;
        Ok(power >= 1.0)
    };

    let mut is_finished = false;
    while !is_finished {
        let was_heavy = is_heavy;
        let round = |parallel, runner: &mut Runner| {
            let started = Instant::now();
            let mut last = started;
            while !is_finished && is_heavy == was_heavy && last - started < ROUND {
                is_finished = step(&mut sampler, parallel, runner)?;
                let took = std::mem::replace(&mut last, Instant::now()).elapsed();
                is_heavy = took > if was_heavy { WORTH_SHARING / 3 } else { WORTH_SHARING };
            }
            Ok(())
        };
        job.workers.run(was_heavy, &mut job.runner, round)?;
        job.end_round(sampler.stages_done, None, "steps")?;
    }
    Ok(sampler)
}

/// A population would take far too long to reach its limits, so once a model has gone on for many
/// stages, a few single runs find out whether it ever ends. If conditions stop them all, a small
/// population does.
pub(crate) fn check_for_an_end(
    model: &dyn Program,
    stage: u64,
    particles: usize,
    runner: &Runner,
) -> Result<(), Error> {
    const SUSPICIOUS_STAGE: u64 = 256;
    const FEW: usize = 12;
    if stage != SUSPICIOUS_STAGE {
        return Ok(());
    }
    let mut probe = runner.fork(Random::new(stage));
    let mut has_ended = false;
    for _ in 0..(particles / 100).clamp(1, FEW) {
        has_ended |= matches!(probe.run(&|cx| model.run(cx))?, Outcome::Finished { .. });
    }
    if !has_ended && particles >= 8 * FEW {
        crate::pg::draw_path(model, FEW, &mut probe)?;
    }
    Ok(())
}
