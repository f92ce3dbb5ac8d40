//! What a probabilistic model is: effects, distributions, traces and handlers.
//!
//! A model is a closure that takes a [`Context`] and asks it for random values and weights. What
//! those requests mean is up to whoever runs it, through the [`handler`] interface. Most programs
//! use this crate through `ppl_infer::prelude`.
//!
//! ```
//! use ppl_core::{Context, Trace, distributions::Normal};
//!
//! let model = |cx: &mut Context| {
//!     let mean = cx.sample(Normal::new(0.0, 1.0))?;
//!     cx.observe(Normal::new(mean, 0.5), 1.2)?;
//!     Ok(mean)
//! };
//! println!("{}", Trace::run(&model, 1)?);
//! # Ok::<(), ppl_core::Failure>(())
//! ```

mod context;
mod distribution;
pub mod distributions;
mod fold;
mod halt;
pub mod handler;
mod memo;
mod name;
mod point;
mod proposal;
mod random;
pub mod real;
mod runner;
mod saved;
#[cfg(feature = "scripted")]
pub mod scripted;
mod shorthand;
mod site;
mod support;
mod trace;
mod transform;
mod value;

pub use context::Context;
pub use distribution::{Distribution, Drift, InvalidParameter, Named, WithProposal};
pub use fold::Items;
pub use halt::{Failure, Fault, Halt, Location};
pub use memo::Memo;
pub use name::{Choices, Name};
pub use point::{Continuous, Point};
pub use proposal::{Change, Either, LocalMove, Move, Proposal, Sweep};
pub use random::Random;
pub use real::Real;
pub use saved::State;
pub use support::Support;
pub use trace::{Address, Effect, Event, Trace};
pub use value::{Datum, Value};

/// A model that returns `T`. Every `Fn(&mut Context) -> Result<T, Halt> + Sync` is one.
pub type Model<'m, T> = dyn Fn(&mut Context) -> Result<T, Halt> + Sync + 'm;
