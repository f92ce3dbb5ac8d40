//! The built-in distributions, a file for each.
//!
//! Constructors never fail. An effect checks the parameters, and reports a bad one with the model's
//! file and line. Counts are `usize`, and vectors are `Vec`s. Each real parameter is an `f64` or a
//! [`Real`](crate::Real).

mod bernoulli;
mod beta;
mod beta_binomial;
mod binomial;
mod bounds;
mod categorical;
mod cauchy;
mod censored;
mod chance;
mod cholesky;
mod counts;
mod delta;
mod density;
mod dirichlet;
mod discrete_uniform;
mod exponential;
mod gamma;
mod geometric;
mod half;
mod incomplete;
mod inverse_gamma;
mod laplace;
mod lkj;
mod log_normal;
mod mixture;
mod multinomial;
mod multivariate_normal;
mod negative_binomial;
mod normal;
mod ordered_logistic;
mod panels;
mod poisson;
mod require;
mod restaurant;
mod sorted;
mod special;
mod student_t;
mod tails;
mod truncated;
mod uniform;
mod weibull;
mod zero_inflated;

pub use bernoulli::Bernoulli;
pub use beta::Beta;
pub use beta_binomial::BetaBinomial;
pub use binomial::Binomial;
pub use bounds::Bound;
pub use categorical::{Categorical, CategoricalOver};
pub use cauchy::Cauchy;
pub use censored::Censored;
pub use cholesky::Cholesky;
pub use delta::Delta;
pub use dirichlet::Dirichlet;
pub use discrete_uniform::{DiscreteUniform, Integer};
pub use exponential::Exponential;
pub use gamma::Gamma;
pub use geometric::Geometric;
pub use half::{Half, HalfCauchy, HalfNormal};
pub use inverse_gamma::InverseGamma;
pub use laplace::Laplace;
pub use lkj::LkjCholesky;
pub use log_normal::LogNormal;
pub use mixture::{Components, Mixture};
pub use multinomial::Multinomial;
pub use multivariate_normal::MultivariateNormal;
pub use negative_binomial::NegativeBinomial;
pub use normal::Normal;
pub use ordered_logistic::OrderedLogistic;
pub use poisson::Poisson;
pub use restaurant::Restaurant;
pub use sorted::Sorted;
pub use student_t::StudentT;
pub use tails::{Ordered, Tails, Truncatable};
pub use truncated::Truncated;
pub use uniform::Uniform;
pub use weibull::Weibull;
pub use zero_inflated::{Hurdle, ZeroInflated};

pub use crate::real::log_sum_exp;
