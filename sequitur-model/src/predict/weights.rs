//! The mixture's weights: a network with one hidden layer, which scores each candidate.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::evidence::{Evidence, FEATURES};
use crate::version::Version;

pub(super) const HIDDEN: usize = 32;

pub(super) type Layer = [f32; HIDDEN];

/// Far above any fitted weight, and low enough that no score overflows.
pub(super) const MAX_WEIGHT: f32 = 100.0;

/// What the network makes of some evidence: each candidate's hidden layer and its probability.
#[derive(Clone, Default)]
pub(super) struct Pass {
    pub layers: Vec<Layer>,
    pub odds: Vec<f32>,
}

/// How much each kind of evidence counts. They describe kinds of evidence and not tokens, so weights
/// fitted to some histories serve for others. They are saved and loaded through serde.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Saved", into = "Saved")]
pub struct Weights {
    /// A row for each feature, and last the row that turns the hidden layer into a score.
    pub(super) rows: Vec<Layer>,
}

/// Why weights could not be fitted or loaded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WeightsError {
    /// There are too few or too many, or one is absurdly large.
    #[error("weights must be {rows} rows of numbers within ±{MAX_WEIGHT}", rows = FEATURES + 1)]
    Malformed,
    /// The histories were empty, or past [`MAX_FITTED_TOKENS`](super::MAX_FITTED_TOKENS).
    #[error("weights are fitted to between 1 and {} tokens", super::MAX_FITTED_TOKENS)]
    TokenCount,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    /// Raise this whenever the features change.
    version: Version<1>,
    rows: Vec<Layer>,
}

impl From<Weights> for Saved {
    fn from(weights: Weights) -> Self {
        Self { version: Version, rows: weights.rows }
    }
}

impl TryFrom<Saved> for Weights {
    type Error = WeightsError;

    fn try_from(Saved { rows, .. }: Saved) -> Result<Self, WeightsError> {
        let are_sane = rows.as_flattened().iter().all(|weight| weight.abs() <= MAX_WEIGHT);
        (are_sane && rows.len() == FEATURES + 1)
            .then_some(Self { rows })
            .ok_or(WeightsError::Malformed)
    }
}

pub(super) fn add_scaled(sum: &mut Layer, row: &Layer, scale: f32) {
    sum.iter_mut().zip(*row).for_each(|(sum, weight)| *sum += scale * weight);
}

impl Weights {
    /// The weights that ship with the crate, fitted to Unix command histories (Greenberg, 1988).
    #[must_use]
    pub fn standard() -> Self {
        static STANDARD: LazyLock<Weights> = LazyLock::new(|| {
            serde_json::from_str(include_str!("weights.json")).expect("they match the features")
        });
        STANDARD.clone()
    }

    pub(super) fn weigh(&self, evidence: &Evidence, Pass { layers, odds }: &mut Pass) {
        let mut shared = [0.0; HIDDEN];
        for (row, &value) in self.rows.iter().zip(&evidence.situation) {
            add_scaled(&mut shared, row, value);
        }
        layers.clear();
        layers.resize(evidence.candidate_count(), shared);
        for clue in &evidence.clues {
            add_scaled(
                &mut layers[usize::from(clue.candidate)],
                &self.rows[usize::from(clue.feature)],
                clue.value,
            );
        }
        odds.clear();
        odds.extend(layers.iter().map(|layer| self.score(layer)));
        let best = odds.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        odds.iter_mut().for_each(|score| *score = (*score - best).max(-40.0).exp());
        let total: f32 = odds.iter().sum();
        odds.iter_mut().for_each(|odds| *odds /= total);
    }

    fn score(&self, layer: &Layer) -> f32 {
        // Separate sums for each lane let the compiler use vector instructions.
        let mut lanes = [0.0; 8];
        for (units, weights) in
            layer.as_chunks::<8>().0.iter().zip(self.rows[FEATURES].as_chunks::<8>().0)
        {
            lanes = std::array::from_fn(|lane| lanes[lane] + units[lane].max(0.0) * weights[lane]);
        }
        lanes.iter().sum()
    }
}
