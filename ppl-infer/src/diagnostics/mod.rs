//! How far a set of draws can be trusted.

mod autocovariance;
mod chains;
mod moments;
mod pareto;

pub(crate) use chains::SplitChains;
pub(crate) use moments::{mean_and_sd, variance_of_mean, variance_of_sum};
pub use pareto::fit_pareto;
pub(crate) use pareto::has_heavy_tail;
