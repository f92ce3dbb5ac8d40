//! `fold` and `scan`: loops whose state an algorithm may keep.

mod advance;
mod call;
mod rerun;
mod step;

pub use call::Items;
