//! Which of an execution's choices are coordinates, and which stay as they are.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use ppl_core::handler::Stop;
use ppl_core::{Location, Move, Name, Random, Support, Value};
use rustc_hash::FxHasher;

use crate::execution::edit::{Decision, Edit, Request};
use crate::execution::record::Execution;
use crate::transition::Target;

/// The choices that every point of a density makes, in order. Where a model would make others, the
/// density is zero, and other moves must take it there.
#[derive(Clone, Default)]
pub(super) struct Layout {
    pub entries: Vec<Entry>,
    pub dimension: usize,
    /// Equal for layouts whose coordinates mean the same.
    pub key: u64,
    /// How many stages the model is run for.
    pub horizon: u64,
    pub is_finished: bool,
}

#[derive(Clone)]
pub(super) struct Entry {
    pub location: Location,
    pub name: Option<Name>,
    pub support: Support,
    /// Its value, unless it has coordinates.
    pub fixed: Option<Value>,
}

impl Layout {
    /// The layout of the selected continuous choices of `at`, and their coordinates.
    pub fn of(at: &Execution, target: &Target) -> (Self, Vec<f64>) {
        let (mut position, mut key) = (Vec::new(), FxHasher::default());
        let mut entries = Vec::with_capacity(at.count());
        for (place, choice) in at.choices() {
            let (location, name, support) = (choice.address.location, choice.name, choice.support);
            let is_free = support.dimension() > 0
                && target.selects(name, support, place.fold.is_some())
                && with_numbers(&choice.value, |own| support.unconstrain(own, &mut position));
            if is_free {
                (location.line(), location.column(), support.dimension()).hash(&mut key);
            }
            entries.push(Entry {
                location,
                name,
                support,
                fixed: (!is_free).then(|| choice.value.clone()),
            });
        }
        let (dimension, key, is_finished) = (position.len(), key.finish(), at.value().is_some());
        (Self { entries, dimension, key, horizon: at.horizon, is_finished }, position)
    }

    /// Whether a density is the same function under both.
    pub fn is_like(&self, other: &Self) -> bool {
        let is_alike = |(own, other): (&Entry, &Entry)| {
            own.fixed == other.fixed && own.admits(other.location, other.support)
        };
        (self.horizon, self.entries.len()) == (other.horizon, other.entries.len())
            && self.entries.iter().zip(&other.entries).all(is_alike)
    }

    /// The choice of each coordinate, and which of its coordinates it is.
    pub fn coordinates(&self) -> impl Iterator<Item = (&Entry, usize)> {
        let free = self.entries.iter().filter(|entry| entry.fixed.is_none());
        free.flat_map(|entry| (0..entry.support.dimension()).map(move |part| (entry, part)))
    }

    /// The edit that gives an execution these coordinates. Its ratio is their log Jacobian.
    pub fn placing<'a>(&'a self, position: &'a [f64]) -> Placing<'a> {
        Placing {
            entries: self.entries.iter(),
            position,
            numbers: Vec::new(),
            log_jacobian: 0.0,
            has_strayed: false,
        }
    }
}

impl Entry {
    /// Whether a choice at `location` is this one, though its bounds may have moved.
    #[inline]
    pub fn admits(&self, location: Location, support: Support) -> bool {
        let open_ends = |support| match support {
            Support::Interval { low, high } | Support::Sorted { low, high, .. } => {
                (low.is_infinite(), high.is_infinite())
            }
            _ => (false, false),
        };
        let is_alike = match self.support {
            // A value is scored in other units once a point mass has moved.
            Support::Mixed { .. } => self.support == support,
            own if own.dimension() == 0 => {
                support.dimension() == 0 && !matches!(support, Support::Mixed { .. })
            }
            own => {
                (discriminant(&own), own.dimension(), open_ends(own))
                    == (discriminant(&support), support.dimension(), open_ends(support))
            }
        };
        is_alike && (std::ptr::eq(self.location, location) || self.location == location)
    }

    /// How a message names it.
    pub fn describe(&self) -> String {
        match self.name {
            Some(name) => format!("`{name}`"),
            None => format!("the choice at {}", self.location),
        }
    }
}

/// Calls `read` on the numbers of a continuous value. False if it is of some other type.
fn with_numbers(value: &Value, read: impl FnOnce(&[f64])) -> bool {
    match value.get::<f64>() {
        Some(number) => {
            read(&[number]);
            true
        }
        None => value.with(|numbers: &Vec<f64>| read(numbers)).is_some(),
    }
}

/// The value of `support` that is made of `numbers`.
#[inline]
pub(super) fn value_of(support: Support, mut numbers: impl Iterator<Item = f64>) -> Value {
    match support {
        Support::Interval { .. } => Value::new(numbers.next().unwrap_or(f64::NAN)),
        _ => Value::new(numbers.collect::<Vec<f64>>()),
    }
}

/// See [`Layout::placing`].
pub(super) struct Placing<'a> {
    entries: std::slice::Iter<'a, Entry>,
    position: &'a [f64],
    numbers: Vec<f64>,
    pub log_jacobian: f64,
    has_strayed: bool,
}

impl Placing<'_> {
    /// Whether the execution came to a choice that the layout does not have.
    pub fn has_strayed(&self) -> bool {
        self.has_strayed
    }

    /// Whether the execution made every choice of the layout.
    pub fn is_complete(&self) -> bool {
        self.entries.len() == 0
    }
}

impl Edit for Placing<'_> {
    fn decide(&mut self, request: &Request, _: &mut Random) -> Result<Decision, Stop> {
        let support = request.support;
        let entry = self.entries.next().filter(|own| own.admits(request.address.location, support));
        self.has_strayed |= entry.is_none();
        if let Some(value) = &entry.ok_or(Stop::Reject)?.fixed {
            return Ok(Decision::Set(Move::symmetric(value.clone())));
        }
        let free = self.position.split_off(..support.dimension()).ok_or(Stop::Reject)?;
        self.numbers.clear();
        let log_ratio = support.constrain(None, free, &mut self.numbers);
        self.log_jacobian += log_ratio;
        let value = value_of(support, self.numbers.iter().copied());
        Ok(Decision::Set(Move { value, log_ratio }))
    }
}
