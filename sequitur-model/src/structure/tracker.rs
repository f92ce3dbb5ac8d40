//! Follows a live stream through a structure, and finds its place again when the stream departs.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::budget::Budget;
use super::judge::Judge;
use super::program::{Follower, Machine, Model, Place};
use super::search::search;
use super::transformation::Vetoes;

/// The search's steps for each token that it learns from: about 20 µs.
const STEPS_A_TOKEN: u64 = 5600;

/// How many places are remembered for each token, to pick up from.
const LANDMARKS: usize = 4;

/// How many readings are kept, and how many places are tried from them. That bounds a token's time.
const READINGS: usize = 64;
const PLACES: usize = 1000;

#[derive(Clone, Debug)]
pub(crate) struct Tracker {
    model: Arc<Model>,
    tokens: Arc<IndexSet<u32, FxBuildHasher>>,
    /// The token that stands for the end of a sequence.
    end: u32,
    /// Whether the stream has had one. Otherwise the program's end is only where learning stopped.
    has_ended: bool,
    follower: Follower,
    /// The first few places that each of the structure's tokens led to.
    landmarks: Vec<[Option<Place>; LANDMARKS]>,
}

impl Tracker {
    /// Learns the structure of the latest stretch of a stream, and follows it to its end.
    pub fn learn(stream: &[u32], end: u32) -> Self {
        let mut sequences: Vec<_> = stream.split(|&token| token == end).collect();
        // The first may have lost its beginning, and the last has no end yet.
        if sequences.len() > 3 {
            sequences = sequences[1..sequences.len() - 1].to_vec();
        }
        let mut tokens = IndexSet::<_, FxBuildHasher>::default();
        let number = |it: &[u32]| it.iter().map(|&it| tokens.insert_full(it).0 as u32).collect();
        let numbered: Vec<Vec<_>> = sequences.into_iter().map(number).collect();
        let (sequences, vetoes) =
            (Vec::from_iter(numbered.iter().map(Vec::as_slice)), Vetoes::default());
        let mut budget = Budget(STEPS_A_TOKEN * stream.len() as u64);
        let fit = search(&Judge::new(&sequences, tokens.len(), &vetoes), None, &mut budget);
        let model = Arc::new(Model::new(Machine::new(&fit.program), &fit.usage));
        let follower = Follower::new(&model, PLACES);
        let (landmarks, tokens) = (vec![[None; LANDMARKS]; tokens.len()], Arc::new(tokens));
        let mut tracker = Self { model, tokens, end, has_ended: false, follower, landmarks };
        stream.iter().for_each(|&token| tracker.read(token));
        tracker
    }

    /// What may come next, likeliest first. It is empty while the tracker is lost.
    pub fn expected(&mut self) -> Vec<(u32, f64)> {
        let mut expected = self.follower.expected(&self.model).unwrap_or_default();
        expected.retain(|(next, _)| self.has_ended || next.is_some());
        let total: f64 = expected.iter().map(|(_, odds)| odds).sum::<f64>().max(f64::MIN_POSITIVE);
        let spell = |next: Option<u32>| next.map_or(self.end, |it| self.tokens[it as usize]);
        expected.into_iter().map(|(next, odds)| (spell(next), odds / total)).collect()
    }

    pub fn read(&mut self, token: u32) {
        let (model, follower) = (&*self.model, &mut self.follower);
        if token == self.end {
            self.has_ended = true;
            return follower.restart(model);
        }
        let Some(number) = self.tokens.get_index_of(&token) else {
            return follower.readings.clear();
        };
        let landmarks = &mut self.landmarks[number];
        if follower.read(model, number as u32).unwrap_or(false) {
            follower.readings.truncate(READINGS);
            let place = Some(follower.readings[0].0);
            if let Some(slot) = landmarks.iter_mut().find(|it| it.is_none() || **it == place) {
                *slot = place;
            }
        } else {
            follower.readings = landmarks.iter().flatten().map(|&place| (place, 0.0)).collect();
        }
    }
}
