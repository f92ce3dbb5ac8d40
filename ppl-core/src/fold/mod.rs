//! `fold`, `scan` and `iterate`: loops whose state an algorithm may keep.

mod advance;
mod call;
mod rerun;
mod spread;
mod step;

pub use call::Items;
