//! Stochastic memoisation.

use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::saved::are_alike;
use crate::{Context, Halt};

/// A random function: each key's value is drawn when it is first asked for, and then kept.
///
/// Create it inside the model, so that each execution has its own. Asking needs `&mut`, so the
/// compiler makes you keep it in a `fold`'s state, where checkpoints include it, and stops a nested
/// model from drawing into the table of the model around it. Copies share their table until one of
/// them grows.
///
/// ```
/// use ppl_core::{Context, Halt, Memo, distributions::Normal};
///
/// fn alice_wins_twice(cx: &mut Context) -> Result<bool, Halt> {
///     let mut strength = Memo::new();
///     let mut pull = |cx: &mut Context, player| {
///         let usual = strength.get(cx, player, |cx, _| cx.sample(Normal::new(0.0, 1.0)))?;
///         cx.sample(Normal::new(usual, 0.3))
///     };
///     Ok(pull(cx, "alice")? > pull(cx, "bob")? && pull(cx, "alice")? > pull(cx, "carol")?)
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Memo<K, V>(Arc<FxHashMap<K, V>>);

impl<K: Clone + Eq + Hash, V: Clone> Memo<K, V> {
    /// A function of which no value is drawn yet.
    pub fn new() -> Self {
        Self(Arc::default())
    }

    /// The value for `key`. `draw` makes it the first time, and gets the table for recursion.
    ///
    /// # Errors
    /// Passes on the halts of `draw`.
    #[track_caller]
    pub fn get(
        &mut self,
        cx: &mut Context,
        key: K,
        draw: impl FnOnce(&mut Context, &mut Self) -> Result<V, Halt>,
    ) -> Result<V, Halt> {
        if let Some(value) = self.0.get(&key) {
            return Ok(value.clone());
        }
        // A recursion through the table may have no other effect to be stopped at.
        cx.count_effect(std::panic::Location::caller())?;
        let value = draw(cx, self)?;
        Ok(Arc::make_mut(&mut self.0).entry(key).or_insert(value).clone())
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Default for Memo<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: Eq + Hash, V: PartialEq + 'static> PartialEq for Memo<K, V> {
    fn eq(&self, other: &Self) -> bool {
        let is_shared = |(key, value)| other.0.get(key).is_some_and(|own| are_alike(own, value));
        Arc::ptr_eq(&self.0, &other.0)
            || self.0.len() == other.0.len() && self.0.iter().all(is_shared)
    }
}
