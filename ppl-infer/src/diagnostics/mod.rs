//! How far a set of draws can be trusted.

mod autocovariance;
mod chains;
mod moments;
mod pareto;

pub(crate) use chains::SplitChains;
pub(crate) use moments::{mean_and_sd, variance_of_mean, variance_of_sum};
pub(crate) use pareto::{fit as fit_pareto, has_heavy_tail};
