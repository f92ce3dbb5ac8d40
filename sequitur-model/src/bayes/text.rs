//! The sequences to explain.

use std::ops::Range;
use std::sync::Arc;

use super::{Error, MAX_TOKENS};
use crate::TokenId;

/// Separate sequences over the tokens `0..alphabet`, end to end. There is at least one.
#[derive(Clone, Debug)]
pub(super) struct Text {
    pub tokens: Arc<[TokenId]>,
    pub sequences: Vec<Range<usize>>,
    pub alphabet: usize,
}

impl Text {
    pub fn new<'a>(sequences: impl IntoIterator<Item = &'a [TokenId]>) -> Result<Self, Error> {
        let (mut tokens, mut ranges) = (Vec::new(), Vec::new());
        for sequence in sequences {
            if tokens.len() + sequence.len() + ranges.len() > MAX_TOKENS {
                return Err(Error::TooLong);
            }
            ranges.push(tokens.len()..tokens.len() + sequence.len());
            tokens.extend_from_slice(sequence);
        }
        if ranges.is_empty() {
            ranges.push(0..0);
        }
        let alphabet = tokens.iter().max().map_or(1, |&last| last as usize + 1);
        if alphabet > MAX_TOKENS {
            return Err(Error::TooLong);
        }
        Ok(Self { tokens: tokens.into(), sequences: ranges, alphabet })
    }

    pub fn slices(&self) -> impl Iterator<Item = &[TokenId]> {
        self.sequences.iter().map(|range| &self.tokens[range.clone()])
    }

    /// Each token's share of the text, slightly smoothed. A token that does not occur has none.
    pub fn frequencies(&self) -> Vec<f64> {
        let mut occurs = vec![false; self.alphabet];
        self.tokens.iter().for_each(|&token| occurs[token as usize] = true);
        let distinct = occurs.iter().filter(|&&occurs| occurs).count();
        let share = 1.0 / (self.tokens.len() + distinct).max(1) as f64;
        let mut frequencies: Vec<_> = occurs.iter().map(|&it| share * f64::from(it)).collect();
        self.tokens.iter().for_each(|&token| frequencies[token as usize] += share);
        frequencies
    }
}
