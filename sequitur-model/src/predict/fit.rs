//! Fits the weights to histories by maximum likelihood, with Adam.

use ppl_infer::prelude::Random;
use rand::seq::SliceRandom;

use super::evidence::{Evidence, FEATURES, Witnesses};
use super::weights::{HIDDEN, Layer, MAX_WEIGHT, Pass, add_scaled};
use super::{END, Weights, WeightsError};
use crate::tokens::Corpus;

/// The most tokens that weights are fitted to. Each takes about 3 kB while fitting.
pub const MAX_FITTED_TOKENS: usize = 500_000;

const EPOCHS: usize = 12;
const BATCH: usize = 64;
const LEARNING_RATE: f32 = 0.006;
const WEIGHT_DECAY: f32 = 0.02;

/// The rate at which a predictor's own weights go on learning.
const ADAPTATION_RATE: f32 = 0.003;

impl Weights {
    /// The weights that best predict these histories, each from a fresh start.
    ///
    /// # Errors
    /// If there are no tokens, or more than [`MAX_FITTED_TOKENS`].
    pub fn fit(histories: &[Corpus]) -> Result<Self, WeightsError> {
        let size =
            |history: &Corpus| history.tokens().len() + history.sequences().len().saturating_sub(1);
        if !(1..=MAX_FITTED_TOKENS).contains(&histories.iter().map(size).sum()) {
            return Err(WeightsError::TokenCount);
        }
        let mut cases: Vec<_> = histories.iter().flat_map(cases).collect();
        let mut random = Random::new(0);
        let random_row = |_| std::array::from_fn(|_| 0.6 * random.uniform() as f32 - 0.3);
        let mut weights = Self { rows: (0..=FEATURES).map(random_row).collect() };
        let mut moments = vec![(0.0, 0.0); (FEATURES + 1) * HIDDEN];
        let mut pass = Pass::default();
        let (mut step, steps) = (0_i32, EPOCHS * cases.len().div_ceil(BATCH));
        for _ in 0..EPOCHS {
            cases.shuffle(&mut random);
            for batch in cases.chunks(BATCH) {
                let mut gradient = vec![[0.0; HIDDEN]; FEATURES + 1];
                for (evidence, truth) in batch {
                    weights.weigh(evidence, &mut pass);
                    pass.add_gradient(
                        evidence,
                        *truth,
                        &weights.rows[FEATURES],
                        1.0,
                        &mut gradient,
                    );
                }
                let rate = LEARNING_RATE * (1.0 - step as f32 / steps as f32);
                step += 1;
                weights.descend(&gradient, &mut moments, rate, step);
            }
        }
        // Four decimals predict as well, and keep the saved file small.
        weights.rows.as_flattened_mut().iter_mut().for_each(|it| *it = (*it * 1e4).round() / 1e4);
        Ok(weights)
    }

    /// Takes one small step towards having predicted `truth`, to suit the history at hand.
    pub(super) fn adapt(&mut self, evidence: &Evidence, pass: &mut Pass, truth: usize) {
        let output = self.rows[FEATURES];
        pass.add_gradient(evidence, truth, &output, -ADAPTATION_RATE, &mut self.rows);
        // Every other step is in proportion to this row, so bounding it keeps them all finite.
        self.rows[FEATURES] =
            self.rows[FEATURES].map(|weight| weight.clamp(-MAX_WEIGHT, MAX_WEIGHT));
    }

    fn descend(&mut self, gradient: &[Layer], moments: &mut [(f32, f32)], rate: f32, step: i32) {
        const MEMORY: [f32; 2] = [0.9, 0.999];
        let [mean_scale, square_scale] = MEMORY.map(|memory| 1.0 / (1.0 - memory.powi(step)));
        let weights = self.rows.as_flattened_mut().iter_mut();
        for ((weight, slope), (mean, square)) in weights.zip(gradient.as_flattened()).zip(moments) {
            *mean += (1.0 - MEMORY[0]) * (slope - *mean);
            *square += (1.0 - MEMORY[1]) * (slope * slope - *square);
            let stride = *mean * mean_scale / ((*square * square_scale).sqrt() + 1e-8);
            *weight -= rate * (stride + WEIGHT_DECAY * *weight);
        }
    }
}

impl Pass {
    /// Adds `scale` times the gradient of −ln P(`truth`) to `sum`, and uses the pass up.
    fn add_gradient(
        &mut self,
        evidence: &Evidence,
        truth: usize,
        output: &Layer,
        scale: f32,
        sum: &mut [Layer],
    ) {
        let errors = &mut self.odds;
        errors[truth] -= 1.0;
        let mut shared = [0.0; HIDDEN];
        for (layer, error) in self.layers.iter_mut().zip(&*errors) {
            add_scaled(&mut sum[FEATURES], &layer.map(|unit| unit.max(0.0)), scale * error);
            for (unit, weight) in layer.iter_mut().zip(output) {
                *unit = if *unit > 0.0 { scale * error * weight } else { 0.0 };
            }
            add_scaled(&mut shared, layer, 1.0);
        }
        for (row, &value) in sum.iter_mut().zip(&evidence.situation) {
            add_scaled(row, &shared, value);
        }
        for clue in &evidence.clues {
            add_scaled(
                &mut sum[usize::from(clue.feature)],
                &self.layers[usize::from(clue.candidate)],
                clue.value,
            );
        }
    }
}

/// The evidence before each token of a history, with the index of the candidate that came.
fn cases(history: &Corpus) -> impl Iterator<Item = (Evidence, usize)> {
    let numbers = history
        .sequences()
        .flat_map(|tokens| [END].into_iter().chain(tokens.iter().map(|it| it + 1)));
    let (mut witnesses, mut evidence) = (Witnesses::default(), Evidence::default());
    numbers.skip(1).map(move |number| {
        witnesses.testify(&mut evidence);
        witnesses.push(number);
        (evidence.without_indices(), evidence.index_of(number))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Adding the same to every score changes nothing, so an inexact gradient lets weights drift.
    #[test]
    fn the_standard_weights_have_not_drifted() {
        assert!(Weights::standard().rows.as_flattened().iter().all(|weight| weight.abs() < 5.0));
    }

    #[test]
    fn the_gradient_agrees_with_finite_differences() {
        let (mut witnesses, mut evidence) = (Witnesses::default(), Evidence::default());
        [1, 2, 3, 1, 2, 4, 1, 2].into_iter().for_each(|token| witnesses.push(token));
        witnesses.testify(&mut evidence);
        let (weights, truth) = (Weights::standard(), evidence.index_of(3));
        let mut gradient = vec![[0.0; HIDDEN]; FEATURES + 1];
        let mut pass = Pass::default();
        weights.weigh(&evidence, &mut pass);
        pass.add_gradient(&evidence, truth, &weights.rows[FEATURES], 1.0, &mut gradient);
        let mut loss_after = |distance: f32| {
            let mut moved = weights.clone();
            moved
                .rows
                .iter_mut()
                .zip(&gradient)
                .for_each(|(row, slope)| add_scaled(row, slope, distance));
            moved.weigh(&evidence, &mut pass);
            -pass.odds[truth].ln()
        };
        let measured = (loss_after(1e-4) - loss_after(-1e-4)) / 2e-4;
        let expected: f32 = gradient.as_flattened().iter().map(|slope| slope * slope).sum();
        assert!((measured / expected - 1.0).abs() < 0.02, "{measured} against {expected}");
    }
}
