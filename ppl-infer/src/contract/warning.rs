//! Reasons to doubt a result.

use serde::{Deserialize, Serialize};

/// A reason to doubt a result, or to expect better of another config.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Warning {
    /// Its kind.
    pub concern: Concern,
    /// What was seen, and what to try.
    pub message: String,
}

/// The kinds of [`Warning`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Concern {
    /// The run was stopped early.
    Partial,
    /// A timeout shortened the warm-up, or a short one could not be checked.
    ShortWarmup,
    /// An enumeration left executions out.
    Unexplored,
    /// Executions were rejected for being too long or too deep.
    Runaways,
    /// The model uses a posterior that is in doubt.
    Inner,
    /// An R-hat is above 1.01, or merged runs disagree.
    NotConverged,
    /// A short search found weight that the draws have missed.
    MissedMode,
    /// An effective sample size is under 400 for Markov chains, or under 100 otherwise.
    FewEffectiveDraws,
    /// The weights are worth under 100 draws.
    UnevenWeights,
    /// A mean rests on rare, large terms, so its error is too small.
    HeavyTail,
    /// At some step, SMC's weights were worth under 20 particles.
    Bottleneck,
    /// SMC's parameters have under 100 distinct histories.
    FewHistories,
    /// Under 5% of the sweeps of particle Gibbs changed the first choice.
    RarelyRenewed,
    /// Under 1% of the proposals were accepted.
    RarelyAccepted,
    /// Under 20% of fresh estimates in `marginalize` were accepted, with all else the same.
    NoisyEstimate,
    /// A column has one value in all draws.
    Constant,
    /// A column has infinite values or NaNs.
    NotFinite,
    /// Trajectories lost their way, at a place that the draws may miss.
    Divergences,
    /// A chain's energy changed too little from one trajectory to the next.
    SlowEnergy,
    /// The weights of a fitted approximation's draws show that it misses much.
    PoorApproximation,
    /// An algorithm's own reason for doubt.
    Other,
    /// A `fold` would be faster. The result is not in doubt.
    SlowReplay,
    /// Over 5% of the trajectories were cut off. The result is not in doubt.
    DeepTrees,
    /// `sample_real` would be faster. The result is not in doubt.
    FiniteDifferences,
}

impl Concern {
    /// A warning of this kind.
    pub fn warn(self, message: impl Into<String>) -> Warning {
        Warning { concern: self, message: message.into() }
    }

    /// Whether it bears on the answer, and not only on the time that it took.
    pub fn casts_doubt(self) -> bool {
        !matches!(self, Self::SlowReplay | Self::DeepTrees | Self::FiniteDifferences)
    }
}
