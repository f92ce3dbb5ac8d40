//! The regexes that the learner considers, in a form that is quick to edit and to match.

mod classes;
mod convert;
pub(super) mod layout;
mod matcher;
mod pattern;
mod scripts;
mod symbols;

pub(super) use classes::{ClassKind, Classes, Description};
pub(super) use matcher::{Fault, Matcher, Next, Verdict};
pub(super) use pattern::{Atom, Count, Item, Pattern};
pub(super) use symbols::{Alphabet, Block, Symbols};
