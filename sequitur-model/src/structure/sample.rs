//! A structure as a model on the engine.

use std::hash::Hash;

use ppl_infer::handler::{Outcome, Runner};
use ppl_infer::prelude::{Categorical, Context, Halt};

use super::{Structure, StructureError};

/// The most tokens that one call may generate.
pub const MAX_SAMPLED_TOKENS: usize = 20_000_000;

impl<T: Clone + Eq + Hash> Structure<T> {
    /// Generates a sequence, with a random choice for each branch and each turn of a loop.
    ///
    /// A closure that calls this is a model, so it can be conditioned and run by any algorithm:
    ///
    /// ```
    /// use ppl_infer::prelude::*;
    /// use sequitur_model::structure::Structure;
    ///
    /// let traces = ["ax", "ay", "bx", "by", "ax", "ay"].repeat(3);
    /// let structure = Structure::learn(traces.iter().map(|trace| trace.chars()))?;
    /// let ends_in_x = |cx: &mut Context| {
    ///     let trace = structure.generate(cx)?;
    ///     cx.condition(trace.last() == Some(&'x'))?;
    ///     Ok(trace[0])
    /// };
    /// let first = infer(&ends_in_x, "enumerate")?;
    /// assert!((first.probability(|&token| token == 'a') - 2.0 / 3.0).abs() < 1e-12);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// Passes on the engine's halts, and fails past [`MAX_SAMPLED_TOKENS`].
    pub fn generate(&self, cx: &mut Context) -> Result<Vec<T>, Halt> {
        let mut sequence = Vec::new();
        let emit = |number| {
            if sequence.len() == MAX_SAMPLED_TOKENS {
                return Err(StructureError::SamplesTooLong.into());
            }
            sequence.push(self.token(number));
            Ok(())
        };
        self.model.generate(|odds| cx.sample(Categorical::new(odds)), emit)?;
        Ok(sequence)
    }
}

impl<T: Clone + Eq + Hash + Sync> Structure<T> {
    /// So many independent runs of [`Structure::generate`].
    ///
    /// # Errors
    /// Past [`MAX_SAMPLED_TOKENS`] in all, or if one run is past the engine's limit on choices.
    pub fn samples(&self, count: usize, seed: u64) -> Result<Vec<Vec<T>>, StructureError> {
        let (mut runner, mut room) = (Runner::new(seed), MAX_SAMPLED_TOKENS);
        let mut sample = || {
            let outcome = runner.run(&|cx: &mut Context| self.generate(cx));
            let Ok(Outcome::Finished { value, .. }) = outcome else { return None };
            room = room.checked_sub(value.len().max(1))?;
            Some(value)
        };
        (0..count).map(|_| sample().ok_or(StructureError::SamplesTooLong)).collect()
    }
}
