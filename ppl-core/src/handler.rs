//! The interface on which algorithms are built.
//!
//! A [`Runner`] runs a model once. Left alone, it draws each choice from its distribution and adds
//! up the weights. A [`Plan`] changes that in three ways: it replays recorded values, it hands the
//! other choices to a [`Handler`], and it runs only a range of stages.
//!
//! A **stage** ends after each `observe`, `factor` or `condition` outside a `fold`, and after each
//! step of a `fold` that is not itself inside one. Stages are where an execution can pause.
//!
//! ```
//! use ppl_core::handler::{Handler, Outcome, Plan, Runner, Site, Stop};
//! use ppl_core::{Context, Random, Value, distributions::Poisson};
//!
//! /// Answers every choice with its first outcome.
//! struct Least;
//!
//! impl Handler for Least {
//!     fn choose(&mut self, site: &Site, _: &mut Random) -> Result<Value, Stop> {
//!         site.distribution.outcome(0).map(|(value, _)| value).ok_or(Stop::Reject)
//!     }
//! }
//!
//! let model = |cx: &mut Context| cx.sample(Poisson::new(4.0));
//! let outcome = Runner::new(1).run_with(&model, Plan::handled_by(&mut Least))?;
//! assert!(matches!(outcome, Outcome::Finished { value: 0, .. }));
//! # Ok::<(), ppl_core::Failure>(())
//! ```

pub use crate::context::{Fold, Handler, Plan, Reached, Series, Spread};
pub use crate::runner::{
    Environment, Held, Outcome, Runner, Sums, Tally, Trust, has_room_for, stack_size,
    with_deep_stack,
};
pub use crate::saved::{Advance, Checkpoints, Cohort, Rerun};
pub use crate::site::{AnyDistribution, Position, Site, Stop, Weight};
