//! Optional names for choices.

use std::fmt;

use rustc_hash::FxHashMap;

use crate::{Datum, Value};

/// The name of a choice or a recorded value: `"mu"`, or `("theta", 3)` for `theta[3]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name {
    label: &'static str,
    /// The index plus one, or zero for none.
    ordinal: usize,
}

impl From<&'static str> for Name {
    #[inline]
    fn from(label: &'static str) -> Self {
        Self { label, ordinal: 0 }
    }
}

impl From<(&'static str, usize)> for Name {
    #[inline]
    fn from((label, index): (&'static str, usize)) -> Self {
        Self { label, ordinal: index.saturating_add(1) }
    }
}

impl Name {
    /// The name without its index: `"theta"` for `theta[3]`.
    pub fn label(self) -> &'static str {
        self.label
    }

    /// Its index, if it has one.
    pub fn index(self) -> Option<usize> {
        self.ordinal.checked_sub(1)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.index() {
            Some(index) => write!(f, "{}[{index}]", self.label),
            None => f.write_str(self.label),
        }
    }
}

/// Values for named choices.
///
/// ```
/// let choices = ppl_core::Choices::new().with("mu", 0.5).with(("z", 3), true);
/// assert_eq!(choices.get::<bool>(("z", 3)), Some(true));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choices(FxHashMap<Name, Value>);

impl Choices {
    /// No values.
    pub fn new() -> Self {
        Self::default()
    }

    /// These values and one more, which replaces any earlier one of its name.
    #[must_use]
    pub fn with(mut self, name: impl Into<Name>, value: impl Datum) -> Self {
        self.0.insert(name.into(), Value::new(value));
        self
    }

    /// The value called `name`, if there is one of type `V`.
    pub fn get<V: Datum>(&self, name: impl Into<Name>) -> Option<V> {
        self.value(name.into())?.convert()
    }

    /// The value called `name`, of whatever type.
    #[inline]
    pub fn value(&self, name: Name) -> Option<&Value> {
        self.0.get(&name)
    }

    /// Each name with its value, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (Name, Value)> {
        self.0.iter().map(|(&name, value)| (name, value.clone()))
    }

    /// The names that have a value, in no particular order.
    pub fn names(&self) -> impl ExactSizeIterator<Item = Name> {
        self.0.keys().copied()
    }
}

impl FromIterator<(Name, Value)> for Choices {
    fn from_iter<I: IntoIterator<Item = (Name, Value)>>(values: I) -> Self {
        Self(values.into_iter().collect())
    }
}
