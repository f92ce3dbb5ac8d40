//! How far a set of draws can be trusted.

mod autocovariance;
mod chains;
mod weighted;

pub(crate) use chains::SplitChains;
pub(crate) use weighted::{mean_and_variance, variance_of_mean};
