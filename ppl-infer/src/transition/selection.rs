//! Some of a model's choices.

use std::sync::Arc;

use ppl_core::{Name, Support};

type Test = dyn Fn(Option<Name>, Support) -> bool + Send + Sync;

/// The choices that a transition is [restricted to](super::Transition::on). It goes by a choice's
/// name and support and never by its value, so a move cannot select itself out of reach.
#[derive(Clone)]
pub struct Selection(
    /// `None` for the parameters, which can be counted without looking at each choice.
    pub(super) Option<Arc<Test>>,
);

impl Selection {
    /// The choices that pass `test`.
    pub fn of(test: impl Fn(Option<Name>, Support) -> bool + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(test)))
    }

    /// The choices with one of these labels: `"theta"` selects every `theta[j]`.
    pub fn named(labels: impl IntoIterator<Item = &'static str>) -> Self {
        let labels: Vec<_> = labels.into_iter().collect();
        Self::of(move |name, _| name.is_some_and(|name| labels.contains(&name.label())))
    }

    /// The choices over reals, vectors of reals and simplices.
    pub fn continuous() -> Self {
        Self::of(|_, support| support.dimension() > 0)
    }

    /// The choices that are not continuous.
    pub fn discrete() -> Self {
        Self::of(|_, support| support.dimension() == 0)
    }

    /// The choices outside any `fold`.
    pub fn parameters() -> Self {
        Self(None)
    }

    /// Whether it has a choice with this name and support.
    #[inline]
    pub fn has(&self, name: Option<Name>, support: Support, is_in_fold: bool) -> bool {
        self.0.as_ref().map_or(!is_in_fold, |test| test(name, support))
    }
}
