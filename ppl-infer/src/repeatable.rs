//! Checks that a model depends on nothing but its choices, which every replay relies on.

use ppl_core::handler::{Handler, Plan, Position, Site, Stop, Weight};
use ppl_core::{Choices, Failure, Fault, Location, Random, Value};

use crate::Error;
use crate::job::Job;

/// Enough to reveal a model's own randomness, and few enough to cost nothing.
const EFFECTS_COMPARED: usize = 500;
/// A small model may reveal a coin of its own only now and then, so it is run again up to this often.
const MOST_REPEATS: usize = 16;

/// Runs the start of the model several times with the same choices, and compares the runs.
pub(crate) fn check(job: &Job) -> Result<(), Error> {
    let mut runner = job.runner.fork(Random::new(!job.problem.seed));
    let mut pilot =
        Pilot { start: job.problem.start, values: Vec::new(), made: 0, seen: Vec::new() };
    let mut run = || -> Result<_, Failure> {
        pilot.made = 0;
        let plan = Plan { stages: 0..EFFECTS_COMPARED as u64, ..Plan::handled_by(&mut pilot) };
        runner.run_with(|cx| job.problem.program.run(cx), plan)?;
        Ok(std::mem::take(&mut pilot.seen))
    };
    let first = run()?;
    for repeat in 0..MOST_REPEATS {
        if repeat > 0 && job.deserves_threads() {
            break;
        }
        let again = run()?;
        let agreeing = first.iter().zip(&again).take_while(|(first, again)| agree(first, again));
        let agreed = agreeing.count();
        if let Some(&(location, _)) = first.get(agreed).or(again.get(agreed)) {
            return Err(Failure::new(Fault::NotRepeatable, Some(location)).into());
        }
    }
    Ok(())
}

/// A sum over a hash map may differ in its last bits from run to run, which does no harm.
fn agree(&(here, left): &(Location, f64), &(there, right): &(Location, f64)) -> bool {
    let close = (left - right).abs() <= 1e-9 * (1.0 + left.abs().min(right.abs()));
    here == there && (close || left.to_bits() == right.to_bits())
}

struct Pilot<'a> {
    start: &'a Choices,
    values: Vec<Value>,
    made: usize,
    /// Each effect's place and log probability.
    seen: Vec<(Location, f64)>,
}

impl Pilot<'_> {
    fn see(&mut self, position: Position, log_prob: f64) {
        if self.seen.len() < EFFECTS_COMPARED {
            self.seen.push((position.location, log_prob));
        }
    }
}

impl Handler for Pilot<'_> {
    fn choose(&mut self, site: &Site, random: &mut Random) -> Result<Value, Stop> {
        if self.seen.len() >= EFFECTS_COMPARED {
            return Err(Stop::Pause);
        }
        if self.made == self.values.len() {
            self.values.push(crate::mh::starting_value(self.start, site, random)?);
        }
        let value = self.values[self.made].clone();
        self.made += 1;
        let log_prob = site.distribution.score(&value).unwrap_or(f64::NEG_INFINITY);
        self.see(site.position, log_prob);
        if log_prob == f64::NEG_INFINITY { Err(Stop::Reject) } else { Ok(value) }
    }

    fn watches(&self) -> bool {
        true
    }

    fn weigh(&mut self, weight: &Weight, _: &mut Random) -> f64 {
        self.see(weight.position, weight.log_weight);
        weight.log_weight
    }
}
