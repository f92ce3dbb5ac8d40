//! A structure as a model on the engine.

use std::hash::Hash;

use ppl_infer::prelude::{Categorical, Context, Halt, Random};

use super::process::Process;
use super::{Structure, StructureError};

/// The most tokens that one call may generate.
pub const MAX_SAMPLED_TOKENS: usize = 20_000_000;

/// How many runs of the program may be unusual, for one sample.
const MAX_ATTEMPTS: usize = 100_000;

impl<T: Clone + Eq + Hash> Structure<T> {
    /// Generates a sequence, with a random choice for each branch and each turn of a loop. It is
    /// conditioned on [`Structure::check`] accepting it.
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
        let run = self.run(|odds| cx.sample(Categorical::new(odds)))?;
        cx.condition(run.is_some())?;
        Ok(run.unwrap_or_default())
    }

    /// So many independent draws from [`Structure::generate`].
    ///
    /// # Errors
    /// Past [`MAX_SAMPLED_TOKENS`] in all, or if hardly any run is accepted.
    pub fn samples(&self, count: usize, seed: u64) -> Result<Vec<Vec<T>>, StructureError> {
        let (mut random, mut room) = (Random::new(seed), MAX_SAMPLED_TOKENS);
        let sample = |_| {
            let run = |_| self.run(|odds| Ok::<_, StructureError>(random.pick(odds))).transpose();
            let sample = (0..MAX_ATTEMPTS).find_map(run).ok_or(StructureError::TooLoose)??;
            room = room.checked_sub(sample.len().max(1)).ok_or(StructureError::SamplesTooLong)?;
            Ok(sample)
        };
        (0..count).map(sample).collect()
    }

    /// One run of the program, if a check would accept it.
    fn run<E: From<StructureError>>(
        &self,
        mut choose: impl FnMut(&[f64]) -> Result<usize, E>,
    ) -> Result<Option<Vec<T>>, E> {
        let mut room = 0..MAX_SAMPLED_TOKENS;
        let mut emit =
            || room.next().map(drop).ok_or_else(|| StructureError::SamplesTooLong.into());
        let numbers = self.process.generate(&mut choose, &mut emit)?;
        // Two stretches of an interleaving that touch are read as one.
        let is_read =
            matches!(self.process, Process::Program(..)) || self.process.produces(&numbers);
        let is_accepted = is_read && self.precedents.doubt(&numbers).is_none();
        Ok(is_accepted.then(|| numbers.into_iter().map(|number| self.token(number)).collect()))
    }
}
