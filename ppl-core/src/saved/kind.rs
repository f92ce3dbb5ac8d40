//! What sets `fold`, `scan` and `iterate` apart, which are otherwise one loop.

use std::any::Any;
use std::ops::ControlFlow;

/// A kind of loop over states of type `S`.
pub(crate) trait Kind<S: 'static>: 'static {
    /// Whether its result is its outputs, and not its last state.
    const HAS_OUTPUTS: bool = false;
    /// Whether a state can end it.
    const IS_OPEN: bool = false;

    /// Whether no step follows `state`.
    #[inline(always)]
    fn has_ended(_state: &S) -> bool {
        false
    }

    /// The model's own part of `state`.
    #[inline(always)]
    fn contents(state: &S) -> &dyn Any {
        state
    }
}

pub(crate) enum Folding {}
pub(crate) enum Scanning {}
pub(crate) enum Iterating {}

impl<S: 'static> Kind<S> for Folding {}

impl<S: 'static> Kind<S> for Scanning {
    const HAS_OUTPUTS: bool = true;
}

impl<B: 'static, S: 'static> Kind<ControlFlow<B, S>> for Iterating {
    const IS_OPEN: bool = true;

    #[inline(always)]
    fn has_ended(state: &ControlFlow<B, S>) -> bool {
        state.is_break()
    }

    fn contents(state: &ControlFlow<B, S>) -> &dyn Any {
        match state {
            ControlFlow::Break(result) => result,
            ControlFlow::Continue(state) => state,
        }
    }
}
