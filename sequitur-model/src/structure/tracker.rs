//! Follows a live stream through a structure, and finds its place again when the stream departs.

use rustc_hash::FxHashMap;

use super::program::{Follower, Place};
use super::{Structure, StructureLearner};

/// The search's effort for each token that it learns from: about 20 µs.
const EFFORT_A_TOKEN: f64 = 8e-6;

/// How many places are remembered for each token, to pick up from.
const LANDMARKS: usize = 4;

/// How many readings are followed at once.
const READINGS: usize = 64;

#[derive(Clone, Debug)]
pub(crate) struct Tracker {
    structure: Structure<u32>,
    /// The token that stands for the end of a sequence.
    end: u32,
    /// Whether the stream has had one. Otherwise the program's end is only where learning stopped.
    has_ended: bool,
    follower: Follower,
    /// The first few places at which each token was read.
    landmarks: FxHashMap<u32, Vec<Place>>,
    expected: Vec<(u32, f64)>,
}

impl Tracker {
    /// Learns the structure of the latest stretch of a stream, and follows it to the present.
    pub fn learn(stream: &[u32], end: u32) -> Option<Self> {
        let mut sequences: Vec<_> = stream.split(|&token| token == end).collect();
        // The first may have lost its beginning, and the last has no end yet.
        if sequences.len() > 3 {
            sequences = sequences[1..sequences.len() - 1].to_vec();
        }
        let mut learner = StructureLearner::new().with_effort(EFFORT_A_TOKEN * stream.len() as f64);
        for sequence in sequences {
            sequence.iter().try_for_each(|&token| learner.push(token)).ok()?;
            learner.end_sequence().ok()?;
        }
        let structure = learner.structure().ok()?.clone();
        let follower = Follower::new(&structure.model).ok()?;
        let mut tracker = Self {
            structure,
            end,
            has_ended: false,
            follower,
            landmarks: FxHashMap::default(),
            expected: Vec::new(),
        };
        let (&last, earlier) = stream.split_last()?;
        earlier.iter().for_each(|&token| tracker.follow(token));
        tracker.read(last);
        Some(tracker)
    }

    /// What may come next, likeliest first. It is empty while the tracker is lost.
    pub fn expected(&self) -> &[(u32, f64)] {
        &self.expected
    }

    pub fn read(&mut self, token: u32) {
        self.follow(token);
        let spell =
            |next: Option<u32>| next.map_or(self.end, |number| self.structure.token(number));
        let mut expected = self.follower.expected();
        if !self.has_ended {
            expected.retain(|(next, _)| next.is_some());
        }
        let total: f64 = expected.iter().map(|(_, odds)| odds).sum::<f64>().max(f64::MIN_POSITIVE);
        self.expected =
            expected.into_iter().map(|(next, odds)| (spell(next), odds / total)).collect();
    }

    fn follow(&mut self, token: u32) {
        let model = &self.structure.model;
        let number = self.structure.number(&token);
        let followed = if token == self.end {
            self.has_ended = true;
            self.follower.restart(model)
        } else {
            let mut readings: Vec<_> = self.follower.expecting(number).take(READINGS).collect();
            let landmarks = self.landmarks.entry(number.unwrap_or(u32::MAX)).or_default();
            match readings.first() {
                None => readings.extend(landmarks.iter().map(|&place| (place, 0.0))),
                Some((place, _)) if landmarks.len() < LANDMARKS && !landmarks.contains(place) => {
                    landmarks.push(*place);
                }
                Some(_) => {}
            }
            self.follower.read_from(model, readings)
        };
        if followed.is_err() {
            self.follower.clear();
        }
    }
}
