//! Whether a model fits its data, predicts better than another, and is inferred rightly.

mod calibration;
mod data;
mod loo;
mod predictive;
mod psis;
mod ranking;
mod ranks;

pub(crate) use calibration::calibrate_until;
pub use calibration::{Calibration, calibrate, calibrate_with};
pub use loo::{Loo, loo};
pub use predictive::{Check, Test, check_posterior, check_prior};
pub(crate) use predictive::{check_prior_on, interval};
pub use ranking::{Ranking, Score};
pub use ranks::Ranks;
