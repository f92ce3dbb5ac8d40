//! The contract between an algorithm and the driver.

use std::fmt::Debug;

use ppl_core::Choices;
use ppl_core::handler::{Runner, has_room_for};

use crate::contract::key::Key;
use crate::contract::program::{Batch, Program};
use crate::contract::saved::Saved;
use crate::contract::stats::Stats;
use crate::error::Error;
use crate::transition::{Mix, Target, Transition};

/// The effective draws that a line with no size reaches: enough for errors of a twentieth of an sd.
pub const USUAL_EFFECTIVE: f64 = 400.0;

/// An inference algorithm, as its settings. Once it is [registered](crate::register), config lines
/// can name it.
pub trait Algorithm: Clone + Debug + Default + Send + Sync + 'static {
    /// The first word of its line.
    const NAME: &'static str;
    /// Whether its result depends on its seed.
    const IS_RANDOM: bool = true;
    /// Whether it runs a model again with the same choices, which must then go the same way.
    const REPLAYS: bool = true;

    /// The keys of its line. Those of every algorithm, such as `seed`, are added for it.
    fn keys(&mut self) -> Vec<Key<'_>>;

    /// Begins a run.
    ///
    /// # Errors
    /// Says why it cannot run the model.
    fn start<'a>(&self, problem: Problem<'a>, runner: &mut Runner) -> Started<'a>;
}

/// A run that has begun, or why it cannot.
pub type Started<'a> = Result<Box<dyn Sampler + 'a>, Error>;

/// A run in progress. It has no clock and starts no thread. Its draws must depend only on
/// [`Problem::seed`], and not on how its work is cut into rounds or spread over threads.
pub trait Sampler: Send {
    /// Does about `round.work` more units of work, and at least one, and puts any draws in `out`. It
    /// is called until its progress [is complete](Progress::is_complete).
    ///
    /// # Errors
    /// After [`Error::Interrupted`], which is due once the runner `is_interrupted`, the run is
    /// finished as a partial one. Any other error ends the inference.
    fn advance(
        &mut self,
        round: Round,
        runner: &mut Runner,
        out: &mut Vec<Batch>,
    ) -> Result<Progress, Error>;

    /// Gives up the draws that it still has, and says how the run went.
    ///
    /// # Errors
    /// Says why there is no result.
    fn finish(self: Box<Self>, runner: &mut Runner, out: &mut Vec<Batch>) -> Result<Stats, Error>;

    /// The fewest units that it does side by side. At 1 it has no use for threads.
    fn width(&self) -> u64 {
        1
    }

    /// Where it stands between two rounds, if the problem [is saved](Problem::is_saved). It must
    /// have put out every draw so far. `None` keeps the last checkpoint for now.
    ///
    /// # Errors
    /// Says that it cannot be saved, as by default. It is first asked before its first round.
    fn save(&self) -> Result<Option<Saved>, Error> {
        Err(Error::CannotSave("only Markov chains and independent samplers can be".into()))
    }

    /// Before its first round, goes to where a run with the same seed was `saved`. That one's line
    /// may have been shorter. The runner's tally is restored for it.
    ///
    /// # Errors
    /// Says that it cannot, or passes on an interruption.
    fn restore(&mut self, _saved: &Saved, _round: Round, _: &mut Runner) -> Result<(), Error> {
        Err(Error::ForeignCheckpoint("algorithm"))
    }
}

/// What the driver asks of a [`Sampler`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Round {
    /// How many units of work to do.
    pub work: u64,
    /// How many threads it may use, through [`Runner::map`].
    pub threads: usize,
    /// The share of the timeout that has passed, if there is one.
    pub time_used: Option<f64>,
    /// The seconds that a unit has lately taken.
    pub(crate) pace: f64,
}

impl Round {
    /// Whether this much work is worth sharing among threads.
    pub fn shares(self, units: u64) -> bool {
        self.threads > 1 && self.pace * units as f64 > 100e-6
    }
}

/// How far an inference has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The units of work done.
    pub done: u64,
    /// The units in all, where that is known. It grows when a line with no size goes on.
    pub total: Option<u64>,
    /// What a unit is, in the plural: "samples", "proposals", "steps" and so on.
    pub unit: &'static str,
}

impl Progress {
    /// Whether all of the work is done.
    pub fn is_complete(self) -> bool {
        self.total == Some(self.done)
    }
}

/// What an algorithm is asked to solve.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Problem<'a> {
    /// The model.
    pub model: &'a dyn Program,
    /// The source of all of the run's randomness. Give each piece of work that may go to a thread its
    /// own `Random::stream` of it.
    pub seed: u64,
    /// Whether each draw must come with its choices.
    pub keeps_choices: bool,
    /// Whether the caller keeps every draw in memory.
    pub keeps_draws: bool,
    /// Whether the caller keeps checkpoints, so that the run may be continued.
    pub is_saved: bool,
    /// The values that the caller wants chains to start from.
    pub start: &'a Choices,
    /// The size of a small execution, or zero if that is not known.
    pub size: Size,
    /// The effective draws that a line with no size should reach.
    pub effective: f64,
    pub(crate) own_transition: Option<&'a dyn Transition>,
    pub(crate) proposals: &'a [(f64, Box<dyn Transition + 'a>)],
}

/// How many choices an execution makes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    /// In all.
    pub choices: usize,
    /// Outside any `fold`.
    pub parameters: usize,
}

impl<'a> Problem<'a> {
    /// The posterior, for transitions to move on.
    pub fn target(&self) -> Target<'a> {
        Target::new(self.model)
    }

    /// The transition that the caller [gave](crate::Inference::transition), or else `usual`, mixed
    /// with any [proposals](crate::Inference::proposal).
    pub fn transition(&self, usual: impl Transition + 'a) -> Box<dyn Transition + 'a> {
        let main = self.own_transition.map_or_else(|| Box::new(usual) as _, dyn_clone::clone_box);
        if self.proposals.is_empty() {
            return main;
        }
        let rest = 1.0 - self.proposals.iter().map(|(share, _)| share).sum::<f64>();
        let others = self.proposals.iter().cloned();
        Box::new(others.fold(Mix::of(rest.max(0.0), main), |mix, (share, own)| mix.or(share, own)))
    }

    /// Whether the caller gave a transition or a proposal.
    pub fn has_own_moves(&self) -> bool {
        self.own_transition.is_some() || !self.proposals.is_empty()
    }
}

/// Refuses `count` of `what`, at about `bytes` each, if the system would not grant that. An
/// allocation that fails later would end the process.
///
/// # Errors
/// Says how much memory is wanted.
pub fn require_room(count: usize, bytes: usize, what: &'static str) -> Result<(), Error> {
    // Asking takes some microseconds, so less than this is taken to be free.
    const SMALL: f64 = 4e7;
    let bytes = count as f64 * bytes as f64;
    let is_free = bytes < SMALL || has_room_for(1, bytes as usize);
    if is_free { Ok(()) } else { Err(Error::OutOfMemory { what, bytes }) }
}
