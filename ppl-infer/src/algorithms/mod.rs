//! The built-in algorithms, a file for each. They use only what [`crate::algorithm`] gives everyone.

mod enumerate;
mod importance;
mod limits;
mod mh;
mod pg;
mod rejection;
pub(crate) mod smc;
mod temper;

pub use enumerate::Enumerate;
pub use importance::Importance;
pub use mh::Mh;
pub use pg::Pg;
pub use rejection::Rejection;
pub use smc::Smc;
pub use temper::Tempering;

pub use crate::algorithm::{Resampling, Strategy};
