//! The stored form of a structure: its shape and its distinct sequences, which give back its odds.

use std::hash::Hash;
use std::iter::repeat_n;

use indexmap::IndexSet;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::budget::Budget;
use super::judge::Judge;
use super::process::{Process, Shape};
use super::transformation::Vetoes;
use super::{MAX_TOKENS, Structure};
use crate::version::Version;

#[derive(Serialize, Deserialize)]
struct Saved<T> {
    version: Version<1>,
    tokens: Vec<T>,
    shape: Shape,
    /// Each with its number of copies.
    sequences: Vec<(Vec<u32>, u32)>,
}

impl<T: Serialize> Serialize for Structure<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (tokens, shape) = (self.tokens.iter().collect(), self.process.shape());
        let sequences = self.precedents.sequences.clone().into_iter().collect();
        Saved { version: Version, tokens, shape, sequences }.serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de> + Clone + Eq + Hash> Deserialize<'de> for Structure<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Saved { tokens, shape, sequences, .. } = Saved::<T>::deserialize(deserializer)?;
        let (alphabet, tokens) = (tokens.len(), IndexSet::from_iter(tokens));
        let sizes =
            sequences.iter().map(|(it, copies)| (it.len() as f64 + 1.0) * f64::from(*copies));
        let is_sound = tokens.len() == alphabet
            && (1.0..=MAX_TOKENS as f64 + 1.0).contains(&sizes.sum::<f64>())
            && sequences.iter().flat_map(|it| &it.0).all(|&token| (token as usize) < alphabet);
        let damaged =
            || D::Error::custom("the structure is damaged: it does not fit its own sequences");
        is_sound.then_some(()).ok_or_else(damaged)?;
        let copies = sequences.iter().flat_map(|(it, copies)| repeat_n(&it[..], *copies as usize));
        let (sequences, vetoes) = (Vec::from_iter(copies), Vetoes::default());
        let judge = Judge::new(&sequences, alphabet, &vetoes);
        let process = Process::fit(shape, &judge, &mut Budget::unlimited()).ok_or_else(damaged)?;
        Ok(Self::new(tokens, process, &judge))
    }
}
