//! One Markov chain.

use std::ops::Range;

use ppl_core::Random;
use ppl_core::handler::Runner;
use serde::{Deserialize, Serialize};

use super::monitor::{Monitor, Readings};
use crate::contract::saved::{Saved, Values};
use crate::contract::stats::Stats;
use crate::error::{Error, require_time};
use crate::execution::record::Execution;
use crate::transition::{Target, Transition};

/// The steps of a warm-up and of the samples after it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Attempt {
    pub warmup: u64,
    pub samples: u64,
    pub thin: u64,
    /// The steps between two readings of the monitor.
    pub interval: u64,
}

pub(super) struct Chain<'a, T> {
    pub at: Execution,
    pub transition: T,
    target: Target<'a>,
    random: Random,
    pub monitor: Monitor,
    /// Since its last draw.
    pub has_moved: bool,
}

/// A chain's execution and stream, and what its transition saves.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Bookmark(Values, Random, Vec<Saved>);

/// All of a chain but its transition.
#[derive(Serialize, Deserialize)]
pub(super) struct Paused(Bookmark, Readings, bool);

impl<'a, T: Transition> Chain<'a, T> {
    pub fn new(at: Execution, transition: T, target: Target<'a>, random: Random) -> Self {
        Self { at, transition, target, random, monitor: Monitor::default(), has_moved: true }
    }

    pub fn run(
        &mut self,
        steps: Range<u64>,
        Attempt { warmup, thin, interval, .. }: Attempt,
        runner: &mut Runner,
        mut keep: impl FnMut(&mut Self),
    ) -> Result<(), Error> {
        runner.random = self.random.clone();
        for step in steps.start..steps.end.min(warmup) {
            let progress = (step + 1) as f64 / warmup as f64;
            self.transition.warm_up(progress, &mut self.target, &mut self.at, runner)?;
            require_time(runner)?;
        }
        if steps.contains(&warmup) {
            self.transition.settle(&mut self.target, &self.at);
            self.transition.report(&mut Stats::default());
            (self.monitor, self.has_moved) = (Monitor::default(), true);
        }
        let samples = steps.start.saturating_sub(warmup)..steps.end.saturating_sub(warmup);
        let [mut next_draw, mut next_reading] =
            [thin, interval].map(|gap| samples.start.next_multiple_of(gap));
        for sample in samples {
            self.has_moved |= self.transition.step(&mut self.target, &mut self.at, runner)?;
            if sample == next_draw {
                keep(self);
                (self.has_moved, next_draw) = (false, sample + thin);
            }
            if sample == next_reading {
                self.monitor.read(&self.at);
                next_reading += interval;
            }
            require_time(runner)?;
        }
        self.random = runner.random.clone();
        Ok(())
    }

    pub fn bookmark(&self) -> Bookmark {
        let mut saved = Vec::new();
        dyn_clone::clone(&self.transition).save(&mut saved);
        Bookmark(Values(self.at.values()), self.random.clone(), saved)
    }

    pub fn pause(&self) -> Paused {
        Paused(self.bookmark(), self.monitor.readings(), self.has_moved)
    }

    /// Makes an attempt's warm-up again, and the first sample, which settles what the monitor reads.
    pub fn warm_up_again(
        &mut self,
        start: &Bookmark,
        attempt: Attempt,
        runner: &mut Runner,
    ) -> Result<(), Error> {
        self.go_to(start, runner)?;
        self.run(0..attempt.warmup + 1, attempt, runner, |_| {})?;
        self.transition.report(&mut Stats::default());
        Ok(())
    }

    /// Goes to where it was paused, with one in `sparser` of the monitor's readings.
    pub fn resume(
        &mut self,
        Paused(place, readings, has_moved): Paused,
        sparser: usize,
        runner: &mut Runner,
    ) -> Result<(), Error> {
        self.monitor.restore(readings, sparser);
        self.has_moved = has_moved;
        self.go_to(&place, runner)
    }

    fn go_to(
        &mut self,
        Bookmark(values, random, saved): &Bookmark,
        runner: &mut Runner,
    ) -> Result<(), Error> {
        let at = self.target.replay(&values.0, runner)?;
        self.at = at.ok_or(Error::ForeignCheckpoint("model or data set"))?;
        self.random = random.clone();
        self.transition.restore(&mut saved.iter())
    }
}
