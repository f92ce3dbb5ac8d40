//! How well a predictor does on a history, and where it is most surprised.

use std::hash::Hash;

use serde::Serialize;

use super::Predictor;

/// A token that the predictor did not see coming.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Surprise<T> {
    /// Its offset among the scored tokens, counted from 0.
    pub position: usize,
    /// What came.
    pub token: T,
    /// What was thought likeliest.
    pub expected: T,
    /// −log₂ of the probability that it had.
    pub bits: f64,
}

/// The record of predicting each token from those before it. A token never seen is a miss.
#[derive(Clone, Debug, PartialEq)]
pub struct Score<T> {
    /// How many tokens were predicted.
    pub tokens: usize,
    /// How many were the likeliest.
    pub top_1: usize,
    /// How many were among the five likeliest.
    pub top_5: usize,
    /// The sum of −log₂ of their probabilities. It does not include spelling out new tokens.
    pub bits: f64,
    /// The misses with the most bits, worst first.
    pub surprises: Vec<Surprise<T>>,
}

impl<T: Clone + Eq + Hash> Predictor<T> {
    /// Predicts and then learns each token, and keeps the `surprises` worst misses. The first
    /// sequence carries on from the history, and the last is left open.
    pub fn score<S>(&mut self, sequences: impl IntoIterator<Item = S>, surprises: usize) -> Score<T>
    where
        S: IntoIterator<Item = T>,
    {
        let mut score = Score { tokens: 0, top_1: 0, top_5: 0, bits: 0.0, surprises: Vec::new() };
        let keep_worst = |misses: &mut Vec<Surprise<T>>| {
            misses.sort_by(|left, right| right.bits.total_cmp(&left.bits));
            misses.truncate(surprises);
        };
        for (index, sequence) in sequences.into_iter().enumerate() {
            if index > 0 {
                self.end_sequence();
            }
            for token in sequence {
                let (likeliest, bits) = (self.likeliest(5), 0.0 - self.probability(&token).log2());
                let rank = likeliest.iter().position(|&(guess, _)| *guess == token);
                if let Some(&(expected, _)) = likeliest.first().filter(|_| rank != Some(0)) {
                    let (token, expected) = (token.clone(), expected.clone());
                    score.surprises.push(Surprise {
                        position: score.tokens,
                        token,
                        expected,
                        bits,
                    });
                }
                if score.surprises.len() / 2 > surprises {
                    keep_worst(&mut score.surprises);
                }
                score.tokens += 1;
                score.top_1 += usize::from(rank == Some(0));
                score.top_5 += usize::from(rank.is_some());
                score.bits += bits;
                self.push(token);
            }
        }
        keep_worst(&mut score.surprises);
        score
    }
}
