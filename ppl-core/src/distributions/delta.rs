use crate::{Datum, Distribution, Random, Support};

/// Always the same value.
///
/// ```
/// # use ppl_core::{Distribution, distributions::Delta};
/// assert_eq!(Delta::new("yes").log_prob(&"yes"), 0.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Delta<V>(V);

impl<V: Datum> Delta<V> {
    /// All of the mass on `value`.
    pub fn new(value: V) -> Self {
        Self(value)
    }
}

impl<V: Datum> Distribution for Delta<V> {
    type Value = V;

    fn sample(&self, _: &mut Random) -> V {
        self.0.clone()
    }

    fn log_prob(&self, value: &V) -> f64 {
        if *value == self.0 { 0.0 } else { f64::NEG_INFINITY }
    }

    fn support(&self) -> Support {
        Support::of([&self.0])
    }

    fn is_atom(&self, value: &V) -> bool {
        Support::is_real::<V>() && *value == self.0
    }

    fn outcome(&self, index: u64) -> Option<V> {
        (index == 0).then(|| self.0.clone())
    }
}
