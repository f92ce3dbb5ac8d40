//! Everything that an algorithm is made of. The built-in ones use nothing else.
//!
//! An [`Algorithm`] is its settings, and starts a [`Sampler`], which the engine advances in rounds.
//! [`Independent`], [`Chains`] and [`Ladder`] are samplers that need only a way to draw, a
//! [`Transition`] or a population. `docs/extending.md` is the guide.

pub use ppl_core::handler::{Runner, Stop};

pub use crate::attempts::{Attempts, Candidate};
pub use crate::contract::forward::Forward;
pub use crate::contract::key::{Key, OPEN, Setting, Word};
pub use crate::contract::program::{Batch, Program, Returned, Typed};
pub use crate::contract::rates::Acceptance;
pub use crate::contract::saved::Saved;
pub use crate::contract::stats::{Dependence, Stats};
pub use crate::contract::warning::Concern;
pub use crate::enumerate::frontier::Strategy;
pub use crate::enumerate::search::Search;
pub use crate::error::Error;
pub use crate::execution::edit::{At, Decision, Edit, Reach, Request};
pub use crate::execution::record::{Address, Choice, Execution, Place};
pub use crate::execution::structure::{Structures, Tilt};
pub use crate::gradient::approximation::{Approximation, Fit};
pub use crate::gradient::no_u_turn::NoUTurn;
pub use crate::gradient::normal::Family;
pub use crate::gradient::start::has_gradients;
pub use crate::independent::Independent;
pub use crate::mcmc::bridge::bridge;
pub use crate::mcmc::chains::{Chains, Length};
pub use crate::mcmc::gibbs::Gibbs;
pub use crate::mcmc::involution::Jump;
pub use crate::mcmc::redraw::Redraw;
pub use crate::mcmc::second_opinion::SecondOpinion;
pub use crate::mcmc::single::Single;
pub use crate::mcmc::survey::Survey;
pub use crate::mcmc::tuned::Tuned;
pub use crate::particles::ladder::Ladder;
pub use crate::particles::replicas::Replicas;
pub use crate::particles::swarm::Swarm;
pub use crate::particles::sweep::Conditional;
pub use crate::resample::{Resampler, Resampling};
pub use crate::sampler::{
    Algorithm, Problem, Progress, Round, Sampler, Size, Started, USUAL_EFFECTIVE, require_room,
};
pub use crate::start::find_start;
pub use crate::transition::{Cycle, Mix, Moved, On, Selection, Target, Transition};
pub use crate::weights::Weights;
