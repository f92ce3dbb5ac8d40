//! Finite automata: what a regex means, apart from how it is spelled.

mod ambiguity;
mod elimination;
mod language;
mod minimize;
mod nfa;
mod respell;
mod strings;

pub(crate) use elimination::Graph;
pub use language::{Language, State};
pub(crate) use nfa::Nfa;

use crate::Error;

/// Passes while `count` is within `limit`.
fn within(count: usize, limit: usize, unit: &'static str) -> Result<(), Error> {
    if count <= limit { Ok(()) } else { Err(Error::TooComplex { limit, unit }) }
}
