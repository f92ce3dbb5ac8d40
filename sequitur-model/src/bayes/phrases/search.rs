//! The local moves of a grammar, and the annealed search that they make.

use std::time::{Duration, Instant};

use ppl_infer::prelude::{Change, LocalMove, Proposal, Random, Sweep};

use super::derivation::{Step, grammar_of};
use super::editor::{to_forest, to_grammar};
use super::reparse::reparse;
use super::rules::{dissolve, form};
use super::{PhraseModel, Prior};
use crate::bayes::Progress;
use crate::bayes::forest::Forest;
use crate::{Grammar, TokenId};

/// The search's budget.
const MOVES_PER_TOKEN: usize = 150;
const MOST_MOVES: usize = 8_000_000;
/// It cools from this temperature to zero, in so many rounds.
const HEAT: f64 = 0.8;
const ROUNDS: u64 = 50;
/// Up to this many tokens, finding the smallest grammar to start from is not worth its time.
const SHORT: usize = 2000;

/// Parses a stretch again, forms a rule or dissolves one, for the prior raised to `power`.
pub(super) struct Rephrase<'a> {
    pub prior: &'a Prior,
    pub power: f64,
}

impl LocalMove<Forest> for Rephrase<'_> {
    type Undo = ();

    fn apply(&self, forest: &mut Forest, random: &mut Random) -> Option<Change<()>> {
        const REACHES: [f64; 3] = [0.0, 0.5, 1.0];
        const REACH_SHARES: [f64; 3] = [0.3, 0.1, 0.6];
        forest.settle();
        let change = if random.flip(0.3) {
            reparse(forest, self.prior, random)
        } else {
            let reach = REACHES[random.pick(&REACH_SHARES)];
            let change = if random.flip(0.5) { form } else { dissolve };
            change(forest, self.prior, reach, random)
        }?;
        Some(Change { log_gain: self.power * change.log_gain, ..change })
    }

    fn undo(&self, forest: &mut Forest, (): ()) {
        forest.roll_back();
    }
}

impl PhraseModel {
    /// The most probable grammar that annealing finds, with work in proportion to the text.
    pub(super) fn search(
        &self,
        seed: u64,
        timeout: Option<Duration>,
        on_progress: &mut impl FnMut(Progress),
    ) -> Grammar<TokenId> {
        let started = Instant::now();
        let tokens = self.text.tokens.len().max(1);
        let moves = (MOVES_PER_TOKEN * tokens).min(MOST_MOVES);
        // With few moves for each token, there is no time to cool down again.
        let heat = HEAT * (3.0 * moves as f64 / (MOVES_PER_TOKEN * tokens) as f64).min(1.0);

        let scored = |grammar| (self.prior.bits(&grammar), grammar);
        let better = |one: (f64, _), other: (f64, _)| if other.0 < one.0 { other } else { one };
        let smallest = (tokens > SHORT && timeout.is_none()).then(|| self.greedy.smallest().ok());
        let flat = grammar_of(&self.text, self.text.tokens.iter().copied().map(Step::Token));
        let starts = smallest.flatten().into_iter().chain([flat]);
        let mut best = starts.map(scored).fold(scored(self.greedy.clone()), better);
        let mut forest = to_forest(&self.text, &best.1);
        let mut random = Random::stream(seed, u64::MAX);
        for round in 0..ROUNDS {
            on_progress(Progress { stage: "searching", done: round, total: Some(ROUNDS) });
            let time_used =
                timeout.map_or(0.0, |timeout| started.elapsed().div_duration_f64(timeout));
            if time_used >= 1.0 {
                break;
            }
            let temperature = heat * (1.0 - time_used.max(round as f64 / ROUNDS as f64));
            let rephrase = Rephrase { prior: &self.prior, power: 1.0 / temperature };
            let sweep = Sweep::new(rephrase, moves / ROUNDS as usize);
            forest = sweep.propose(&forest, &mut random).map_or(forest, |moved| moved.value);
            best = better(best, scored(to_grammar(&forest)));
        }
        best.1
    }
}
