//! A recorded execution, and the one way to change it.

pub mod coordinates;
pub mod draft;
pub mod edit;
mod matcher;
pub mod record;
mod revise;
pub mod structure;
