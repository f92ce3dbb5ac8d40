//! The data of a model, as its executions show it.

use ppl_infer::Value;
use ppl_infer::prelude::Trace;

use crate::Error;

/// The values that every execution so far has observed.
#[derive(Default)]
pub(super) struct Data {
    values: Option<Vec<Value>>,
    varies: bool,
}

impl Data {
    pub fn note<R>(&mut self, trace: &Trace<R>) {
        let own = || trace.observations().map(|(value, _)| value);
        self.varies |=
            !own().eq(self.values.get_or_insert_with(|| own().cloned().collect()).iter());
    }

    pub fn finish(self) -> Result<Vec<Value>, Error> {
        match self.values.filter(|values| !values.is_empty()) {
            None => Err(Error::CannotCheck("the model has no `observe`")),
            Some(_) if self.varies => Err(Error::CannotCheck(
                "the model must observe the same values, in the same order, in every execution; \
                 observe `y` under `Normal::new(mean, sd)`, say, and not `y - mean`",
            )),
            Some(values) => Ok(values),
        }
    }
}

pub(super) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The root of the mean squared distance from the mean.
pub(super) fn spread(values: &[f64]) -> f64 {
    let centre = mean(values);
    (values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / values.len() as f64).sqrt()
}
