//! Keeps the results of nested inference across executions.

use std::hash::Hash;
use std::sync::{Arc, PoisonError, RwLock};

use ppl_core::{Context, Halt};
use rustc_hash::FxHashMap;

use crate::config::Config;
use crate::error::Error;
use crate::inference::infer;
use crate::posterior::Posterior;

/// Posteriors by key, shared by all executions and threads. Create it outside the model.
///
/// It holds distributions, never draws from them, so it cannot freeze a random choice. The key must
/// determine the inner model.
///
/// ```
/// use ppl_infer::prelude::*;
///
/// let listeners = Cache::new();
/// let speaker = |cx: &mut Context| {
///     let at_least = cx.sample(DiscreteUniform::new(1, 3))?;
///     let listener = |cx: &mut Context| {
///         let count = cx.sample(DiscreteUniform::new(1, 3))?;
///         cx.condition(count >= at_least)?;
///         Ok(count)
///     };
///     cx.observe(listeners.infer(at_least, &listener, "enumerate")?, 3)?;
///     Ok(at_least)
/// };
/// let said = infer(&speaker, "enumerate")?;
/// assert!((said.probability(|&at_least| at_least == 3) - 6.0 / 11.0).abs() < 1e-12);
/// # Ok::<(), ppl_infer::Error>(())
/// ```
pub struct Cache<K, T>(RwLock<FxHashMap<K, Arc<Posterior<T>>>>);

impl<K: Eq + Hash, T: Clone + Send + Sync + 'static> Cache<K, T> {
    /// An empty cache.
    pub fn new() -> Self {
        Self(RwLock::default())
    }

    /// The posterior for `key`, which is inferred from `model` the first time.
    ///
    /// # Errors
    /// As for [`infer`].
    pub fn infer(
        &self,
        key: K,
        model: &(impl Fn(&mut Context) -> Result<T, Halt> + Sync),
        config: impl TryInto<Config, Error: Into<Error>>,
    ) -> Result<Arc<Posterior<T>>, Error> {
        if let Some(known) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return Ok(Arc::clone(known));
        }
        // No lock is held meanwhile, since the model may use this cache too.
        let posterior = Arc::new(infer(model, config)?);
        let mut known = self.0.write().unwrap_or_else(PoisonError::into_inner);
        Ok(Arc::clone(known.entry(key).or_insert(posterior)))
    }
}

impl<K: Eq + Hash, T: Clone + Send + Sync + 'static> Default for Cache<K, T> {
    fn default() -> Self {
        Self::new()
    }
}
