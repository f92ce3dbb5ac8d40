//! The limits and set values that all executions of one inference share.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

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
    /// How many inferences this one is nested in.
    pub depth: usize,
    /// The bits of a [`Trust`], which order as its parts do.
    relied_on: [AtomicU64; 3],
}

thread_local! {
    static ENCLOSING: RefCell<Option<Arc<Environment>>> = const { RefCell::new(None) };
}

/// Puts the outer environment back when it is dropped.
struct Enclosure(Option<Arc<Environment>>);

impl Drop for Enclosure {
    fn drop(&mut self) {
        ENCLOSING.set(self.0.take());
    }
}

impl Environment {
    /// Until the guard is dropped, this thread is inside this environment's inference. A default
    /// environment made there shares its `interrupt`, so that a timeout reaches nested inferences.
    #[must_use]
    pub fn enclose(self: &Arc<Self>) -> impl Drop + use<> {
        Enclosure(ENCLOSING.replace(Some(Arc::clone(self))))
    }

    /// The least [`Trust`] that its executions have relied on.
    pub fn trust(&self) -> Trust {
        let [error, unexplored] =
            [0, 1].map(|part| f64::from_bits(self.relied_on[part].load(Ordering::Relaxed)));
        Trust { error, unexplored, is_doubted: self.relied_on[2].load(Ordering::Relaxed) > 0 }
    }

    /// Far above real models, and reached in under a second by one that never ends.
    pub const DEFAULT_EFFECT_LIMIT: u64 = 20_000_000;
}

impl Default for Environment {
    fn default() -> Self {
        let outer = ENCLOSING.with_borrow(Clone::clone);
        Self {
            effect_limit: Self::DEFAULT_EFFECT_LIMIT,
            rejects_runaways: false,
            held: FxHashMap::default(),
            depth: outer.as_ref().map_or(0, |outer| outer.depth + 1),
            interrupt: outer.map(|outer| Arc::clone(&outer.interrupt)).unwrap_or_default(),
            relied_on: Default::default(),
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

/// How far a result that a model uses falls short of exact. The default is exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Trust {
    /// The Monte Carlo error of a mean, in standard deviations.
    pub error: f64,
    /// The prior mass that was left out.
    pub unexplored: f64,
    /// Whether it came with a warning.
    pub is_doubted: bool,
}

impl Trust {
    /// Whether this thread is inside an inference, which would take note.
    #[inline]
    pub fn is_wanted() -> bool {
        ENCLOSING.with_borrow(Option::is_some)
    }

    /// The worse of two in each part.
    #[must_use]
    pub fn least(self, other: Self) -> Self {
        Self {
            error: self.error.max(other.error),
            unexplored: self.unexplored.max(other.unexplored),
            is_doubted: self.is_doubted || other.is_doubted,
        }
    }

    /// Tells the inference that this thread is inside, if any, that its model uses such a result.
    #[inline]
    pub fn rely_on(self) {
        if self == Self::default() {
            return;
        }
        let parts = [self.error.to_bits(), self.unexplored.to_bits(), self.is_doubted.into()];
        ENCLOSING.with_borrow(|environment| {
            for (worst, part) in environment.iter().flat_map(|own| &own.relied_on).zip(parts) {
                // Writing only what is news keeps threads from fighting over the cache line.
                if worst.load(Ordering::Relaxed) < part {
                    worst.fetch_max(part, Ordering::Relaxed);
                }
            }
        });
    }
}
