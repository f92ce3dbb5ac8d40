//! What a model talks to.

mod effects;
mod limits;
mod real;
mod run;
mod slow;
mod state;

pub use run::{Plan, Series};
pub use state::{Context, Fold, Handler, Reached, Spread};
