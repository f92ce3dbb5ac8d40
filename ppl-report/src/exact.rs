//! The right answer, and distances from it.

use std::collections::BTreeMap;

use ppl_infer::Posterior;
use ppl_infer::summary::{Plain, Table};
use serde::Serialize;

use crate::Error;

/// What is known of the right answer.
#[derive(Clone, Debug, Default)]
pub(crate) struct Exact {
    /// Columns with their means and standard deviations.
    pub moments: Vec<(String, f64, f64)>,
    /// The probability of each result, by its text.
    pub probabilities: Option<BTreeMap<String, f64>>,
    pub log_evidence: Option<f64>,
}

impl Exact {
    /// Takes a complete enumeration as the answer, unless one is known.
    pub fn adopt<T: Serialize>(&mut self, enumerated: &Posterior<T>) -> Result<(), Error> {
        if self.measure().is_none() {
            self.probabilities = Some(probabilities(enumerated)?);
        }
        Ok(())
    }

    pub fn measure(&self) -> Option<&'static str> {
        if self.probabilities.is_some() {
            return Some("total variation from the enumeration");
        }
        (!self.moments.is_empty())
            .then_some("largest error of a mean, in exact standard deviations")
    }

    pub fn distance<T: Serialize>(
        &self,
        posterior: &Posterior<T>,
        table: &Table,
    ) -> Result<Option<f64>, Error> {
        if let Some(exact) = &self.probabilities {
            let excess =
                |(text, own): (&String, &f64)| (own - exact.get(text).unwrap_or(&0.0)).max(0.0);
            return Ok(Some(probabilities(posterior)?.iter().map(excess).sum()));
        }
        let mut errors = Vec::new();
        for (name, mean, sd) in &self.moments {
            let column = table.numbers(name).ok_or_else(|| Error::UnknownColumn(name.clone()))?;
            let own = column.expectation(|value| value.unwrap_or(0.0))
                / column.probability(Option::is_some);
            errors.push(((own - mean) / sd).abs());
        }
        Ok(errors.into_iter().max_by(f64::total_cmp))
    }
}

fn probabilities<T: Serialize>(posterior: &Posterior<T>) -> Result<BTreeMap<String, f64>, Error> {
    let mut probabilities = BTreeMap::new();
    for (value, weight) in posterior.iter() {
        *probabilities.entry(Plain::of(value)?.to_string()).or_default() += weight;
    }
    Ok(probabilities)
}
