//! The built-in algorithms, a file for each. They use only what [`crate::algorithm`] gives everyone.

mod auto;
mod enumerate;
mod importance;
mod limits;
mod map;
mod mh;
mod nuts;
mod pg;
mod rejection;
pub(crate) mod smc;
mod temper;
mod vi;

pub use auto::Auto;
pub use enumerate::Enumerate;
pub use importance::Importance;
pub use map::Map;
pub use mh::Mh;
pub use nuts::Nuts;
pub use pg::Pg;
pub use rejection::Rejection;
pub use smc::Smc;
pub use temper::Tempering;
pub use vi::Vi;

pub use crate::algorithm::{Family, Resampling, Strategy};
