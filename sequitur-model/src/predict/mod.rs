//! What comes next.
//!
//! A [`Predictor`] mixes recent contexts, analogies and the longest match with fitted [`Weights`],
//! and gives the learned structure a share that follows its record.
//!
//! ```
//! use sequitur_model::predict::Predictor;
//!
//! let mut predictor = Predictor::new();
//! predictor.extend("edit make test edit make test edit".split(' '));
//! assert_eq!(predictor.likeliest(1)[0].0, &"make");
//! assert_eq!(predictor.continuation(2), [Some("make"), Some("test")]);
//! ```

mod analogies;
mod contexts;
mod continuation;
mod evidence;
mod fit;
mod matches;
mod review;
mod score;
mod table;
mod weights;

use std::collections::VecDeque;
use std::hash::Hash;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

pub use fit::MAX_FITTED_TOKENS;
pub use score::{Score, Surprise};
pub use weights::{Weights, WeightsError};

use evidence::{END, Evidence, Witnesses};
use review::Reviewer;
use weights::Pass;

/// The chance, at each token, that the structure starts or stops being the better guide.
const SWITCH: f64 = 0.0002;

/// Predicts each token from those before it, in time and memory that do not grow with the history.
///
/// Now and then it starts a short-lived thread to learn the structure again. Its results do not
/// depend on timing.
#[derive(Clone)]
pub struct Predictor<T> {
    tokens: IndexSet<T, FxBuildHasher>,
    weights: Weights,
    witnesses: Witnesses,
    evidence: Evidence,
    pass: Pass,
    reviewer: Reviewer,
    /// The probability that the structure is the better guide.
    trust: f64,
}

impl<T: Clone + Eq + Hash> Default for Predictor<T> {
    fn default() -> Self {
        Self::with_weights(Weights::standard())
    }
}

impl<T: Clone + Eq + Hash> Predictor<T> {
    /// Starts with no history, and the [standard](Weights::standard) weights.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts with no history.
    #[must_use]
    pub fn with_weights(weights: Weights) -> Self {
        let mut predictor = Self {
            tokens: IndexSet::default(),
            weights,
            witnesses: Witnesses::default(),
            evidence: Evidence::default(),
            pass: Pass::default(),
            reviewer: Reviewer::new(),
            trust: SWITCH,
        };
        predictor.look_ahead();
        predictor
    }

    /// Appends a token to the history.
    pub fn push(&mut self, token: T) {
        let number = self.tokens.insert_full(token).0 as u32 + 1;
        self.advance(number);
    }

    /// Ends the current sequence. What was learned from it carries over to the next.
    pub fn end_sequence(&mut self) {
        self.advance(END);
    }

    /// Appends separate sequences. The first carries on from the history, and the last is left open.
    ///
    /// Of a long input, all but the last 32,768 tokens are only counted, which is much quicker.
    pub fn learn<S: IntoIterator<Item = T>>(&mut self, sequences: impl IntoIterator<Item = S>) {
        let mut latest = VecDeque::new();
        let mut has_skimmed = false;
        for (index, sequence) in sequences.into_iter().enumerate() {
            let tokens = sequence.into_iter().map(|it| self.tokens.insert_full(it).0 as u32 + 1);
            for number in (index > 0).then_some(END).into_iter().chain(tokens) {
                latest.push_back(number);
                if latest.len() > review::INTERVAL
                    && let Some(oldest) = latest.pop_front()
                {
                    self.witnesses.push(oldest);
                    has_skimmed = true;
                }
            }
        }
        if has_skimmed {
            self.reviewer = Reviewer::overdue();
            self.look_ahead();
        }
        for number in latest {
            self.advance(number);
        }
    }

    fn advance(&mut self, number: u32) {
        let by_structure = self.reviewer.expected.iter().find(|&&(next, _)| next == number);
        if !self.reviewer.expected.is_empty() {
            let share = by_structure.map_or(0.0, |&(_, odds)| self.trust * odds);
            let posterior = share / (share + (1.0 - self.trust) * self.weighted_odds(number));
            self.trust = SWITCH + (1.0 - 2.0 * SWITCH) * posterior;
        }
        self.weights.adapt(&self.evidence, &mut self.pass, self.evidence.index_of(number));
        self.witnesses.push(number);
        self.reviewer.read(number, self.witnesses.recent(review::WINDOW));
        self.look_ahead();
    }

    fn look_ahead(&mut self) {
        self.witnesses.testify(&mut self.evidence);
        self.weights.weigh(&self.evidence, &mut self.pass);
    }

    /// The weights' probability for a number. The first candidate stands for all the others: each
    /// known number that is no candidate has an equal part of it, and one more part is for new ones.
    fn weighted_odds(&self, number: u32) -> f64 {
        let outsiders = self.tokens.len() + 3 - self.pass.odds.len();
        let odds = match self.evidence.index_of(number) {
            0 => f64::from(self.pass.odds[0]) / outsiders as f64,
            index => f64::from(self.pass.odds[index]),
        };
        odds.max(f64::MIN_POSITIVE)
    }

    fn mixed_odds(&self, number: u32) -> f64 {
        let structure = &self.reviewer.expected;
        let trust = if structure.is_empty() { 0.0 } else { self.trust };
        let by_structure =
            structure.iter().find(|&&(next, _)| next == number).map_or(0.0, |it| it.1);
        trust * by_structure + (1.0 - trust) * self.weighted_odds(number)
    }

    /// The probability that `token` is next. For one never seen, it is that of any such token.
    #[must_use]
    pub fn probability(&self, token: &T) -> f64 {
        self.mixed_odds(self.tokens.get_index_of(token).map_or(u32::MAX, |index| index as u32 + 1))
    }

    /// The probability that the sequence ends here.
    #[must_use]
    pub fn probability_of_end(&self) -> f64 {
        self.mixed_odds(END)
    }

    /// The `count` likeliest next tokens, best first. They are drawn from a few dozen candidates.
    #[must_use]
    pub fn likeliest(&self, count: usize) -> Vec<(&T, f64)> {
        let token =
            |(number, odds): (u32, _)| Some((&self.tokens[number.checked_sub(1)? as usize], odds));
        self.ranking().into_iter().filter_map(token).take(count).collect()
    }

    fn ranking(&self) -> Vec<(u32, f64)> {
        let mut numbers: Vec<_> = self.evidence.candidates().collect();
        let favoured = self.reviewer.expected.iter().map(|&(number, _)| number).take(8);
        numbers.extend(favoured.filter(|&number| self.evidence.index_of(number) == 0));
        let mut ranking: Vec<_> = numbers.into_iter().map(|it| (it, self.mixed_odds(it))).collect();
        ranking.sort_by(|left, right| right.1.total_cmp(&left.1));
        ranking
    }
}

impl<T: Clone + Eq + Hash> Extend<T> for Predictor<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, tokens: I) {
        self.learn([tokens]);
    }
}
