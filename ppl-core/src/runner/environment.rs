//! The limits and set values that all executions of one inference share.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rustc_hash::FxHashMap;

use crate::{Name, Value};

/// What holds for every execution of one inference.
#[derive(Debug)]
pub struct Environment {
    /// The most effects in one step of a fold, and in the rest of an execution.
    pub effect_limit: u64,
    /// Whether an execution that is too long or too deep is rejected, or else a fault.
    pub rejects_runaways: bool,
    /// Named choices that take a set value.
    pub held: FxHashMap<Name, Held>,
    /// Once this is set, long executions end with [`Fault::Interrupted`](crate::Fault).
    pub interrupt: Arc<AtomicBool>,
}

thread_local! {
    static ENCLOSING: RefCell<Option<Arc<AtomicBool>>> = const { RefCell::new(None) };
}

/// Puts the outer interrupt back when it is dropped.
struct Enclosure(Option<Arc<AtomicBool>>);

impl Drop for Enclosure {
    fn drop(&mut self) {
        ENCLOSING.set(self.0.take());
    }
}

impl Environment {
    /// Until the guard is dropped, a default environment that is made on this thread shares this
    /// one's `interrupt`, so that a timeout reaches the inferences that are nested in a model.
    #[must_use]
    pub fn enclose(&self) -> impl Drop + use<> {
        Enclosure(ENCLOSING.replace(Some(Arc::clone(&self.interrupt))))
    }

    /// Far above real models, and reached in under a second by one that never ends.
    pub const DEFAULT_EFFECT_LIMIT: u64 = 20_000_000;
}

impl Default for Environment {
    fn default() -> Self {
        Self {
            effect_limit: Self::DEFAULT_EFFECT_LIMIT,
            rejects_runaways: false,
            held: FxHashMap::default(),
            interrupt: ENCLOSING.with_borrow(Clone::clone).unwrap_or_default(),
        }
    }
}

/// The set value of a named choice.
#[derive(Debug)]
pub struct Held {
    /// The value.
    pub value: Value,
    /// Whether its probability counts, as for an observation.
    pub observed: bool,
    /// Whether any execution has reached the choice.
    pub reached: AtomicBool,
}
