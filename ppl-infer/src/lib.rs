//! Inference for probabilistic models that are written as ordinary Rust closures.
//!
//! ```
//! use ppl_infer::prelude::*;
//!
//! let flips = [true, true, false, true];
//! let coin = |cx: &mut Context| {
//!     let bias = cx.sample(Beta::new(2.0, 2.0))?;
//!     for &flip in &flips {
//!         cx.observe(Bernoulli::new(bias), flip)?;
//!     }
//!     Ok(bias)
//! };
//! for line in ["rejection", "importance", "mh", "smc particles=5000", "pg sweeps=300"] {
//!     let posterior = infer(&coin, line)?;
//!     assert!((posterior.expectation(|&bias| bias) - 0.625).abs() < 0.02);
//! }
//! # Ok::<(), ppl_infer::Error>(())
//! ```
//!
//! [`infer`] runs a model under a [`Config`] line and gives a [`Posterior`]. [`Inference`] does the
//! same with more options. The [`prelude`] has everything that a model needs, and
//! [`algorithm`] everything that a new algorithm does.

#![forbid(unsafe_code)]

pub mod algorithm;
mod algorithms;
mod attempts;
mod cache;
pub mod config;
mod contract;
mod diagnostics;
mod driver;
mod enumerate;
mod error;
mod execution;
mod filter;
mod gradient;
mod independent;
mod inference;
mod marginalize;
mod mcmc;
mod particles;
mod posterior;
mod predict;
mod registry;
mod report;
mod resample;
mod sampler;
mod start;
pub mod summary;
mod text;
mod transition;
mod weights;

pub use cache::Cache;
pub use config::Config;
pub use contract::draws::Draws;
pub use contract::rates::{Acceptance, EssByStep, Moves};
pub use driver::checkpoint::Checkpoint;
pub use error::Error;
pub use filter::Filter;
pub use inference::{Inference, enumerate, infer};
pub use marginalize::Marginalize;
pub use posterior::{Draw, Marginal, MergeError, Posterior};
pub use ppl_core::{
    Address, Effect, Event, Failure, Fault, InvalidParameter, Items, Location, Model, Name, State,
    Value, distributions, handler, real,
};
pub use predict::predict_prior;
pub use registry::register;
pub use report::{MergedRun, Report};
pub use sampler::Progress;

/// Everything that a model and a call of [`infer`] need.
pub mod prelude {
    pub use ordered_float::OrderedFloat;
    pub use ppl_core::distributions::{
        Bernoulli, Beta, BetaBinomial, Binomial, Categorical, Cauchy, Censored, Cholesky, Delta,
        Dirichlet, DiscreteUniform, Exponential, Gamma, Geometric, HalfCauchy, HalfNormal, Hurdle,
        InverseGamma, Laplace, LkjCholesky, LogNormal, Mixture, Multinomial, MultivariateNormal,
        NegativeBinomial, Normal, OrderedLogistic, Poisson, Restaurant, Sorted, StudentT,
        Truncated, Uniform, Weibull, ZeroInflated, log_sum_exp,
    };
    pub use ppl_core::real::Ode;
    pub use ppl_core::{
        Change, Choices, Context, Distribution, Halt, LocalMove, Memo, Move, Point, Proposal,
        Random, Real, Support, Sweep, Trace,
    };

    pub use crate::algorithm::Jump;
    pub use crate::{
        Cache, Config, Filter, Inference, Marginal, Marginalize, Posterior, enumerate, infer,
        predict_prior,
    };
}
