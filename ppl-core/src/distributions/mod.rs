//! The built-in distributions, a file for each.
//!
//! Constructors never fail. An effect checks the parameters, and reports a bad one with the model's
//! file and line. Counts are `usize`, and vectors are `Vec`s.

mod bernoulli;
mod beta;
mod binomial;
mod categorical;
mod cauchy;
mod counts;
mod delta;
mod dirichlet;
mod discrete_uniform;
mod exponential;
mod gamma;
mod geometric;
mod half;
mod incomplete;
mod inverse_gamma;
mod laplace;
mod log_normal;
mod mixture;
mod multinomial;
mod multivariate_normal;
mod negative_binomial;
mod normal;
mod panels;
mod poisson;
mod require;
mod restaurant;
mod special;
mod student_t;
mod tails;
mod truncated;
mod uniform;

pub use bernoulli::Bernoulli;
pub use beta::Beta;
pub use binomial::Binomial;
pub use categorical::{Categorical, CategoricalOver};
pub use cauchy::Cauchy;
pub use delta::Delta;
pub use dirichlet::Dirichlet;
pub use discrete_uniform::{DiscreteUniform, Integer};
pub use exponential::Exponential;
pub use gamma::Gamma;
pub use geometric::Geometric;
pub use half::{Half, HalfCauchy, HalfNormal};
pub use inverse_gamma::InverseGamma;
pub use laplace::Laplace;
pub use log_normal::LogNormal;
pub use mixture::{Components, Mixture};
pub use multinomial::Multinomial;
pub use multivariate_normal::{Cholesky, MultivariateNormal};
pub use negative_binomial::NegativeBinomial;
pub use normal::Normal;
pub use poisson::Poisson;
pub use restaurant::Restaurant;
pub use special::log_sum_exp;
pub use student_t::StudentT;
pub use tails::{Ordered, Tails, Truncatable};
pub use truncated::Truncated;
pub use uniform::Uniform;
