//! Effects that are written in terms of the others.

use std::panic::Location as Caller;

use crate::distributions::DiscreteUniform;
use crate::{Context, Failure, Fault, Halt};

#[expect(clippy::missing_errors_doc, reason = "every effect halts alike, as the type's doc says")]
impl Context<'_> {
    /// Chooses one of `options`, each as likely as any other.
    #[inline]
    #[track_caller]
    pub fn choose<'o, T>(&mut self, options: &'o [T]) -> Result<&'o T, Halt> {
        if options.is_empty() {
            return Err(Halt::from("there are no options to choose from"));
        }
        let location = Caller::caller();
        let index = self.sample(DiscreteUniform::new(0, options.len() - 1))?;
        options
            .get(index)
            .ok_or_else(|| self.fail_with(Failure::new(Fault::NotRepeatable, Some(location))))
    }

    /// Runs `draw` `count` times and collects the results.
    #[inline]
    pub fn repeat<T>(
        &mut self,
        count: usize,
        mut draw: impl FnMut(&mut Context) -> Result<T, Halt>,
    ) -> Result<Vec<T>, Halt> {
        // A count past this is more likely to meet the limit on effects than to be needed.
        const MOST_RESERVED: usize = 1 << 16;
        let mut results = Vec::with_capacity(count.min(MOST_RESERVED));
        for _ in 0..count {
            results.push(draw(self)?);
        }
        Ok(results)
    }
}
