//! The offline search for a grammar with few symbols.

use std::hash::Hash;

use indexmap::IndexSet;
use ppl_infer::prelude::Random;
use rustc_hash::FxBuildHasher;

use crate::draft::{Draft, Prices};
use crate::{Grammar, Sequitur};

/// The most tokens that [`Grammar::smallest`] takes, counting each break between sequences as one.
pub const MAX_SMALLEST_TOKENS: u64 = 1 << 26;

/// The input is too long for [`Grammar::smallest`].
#[derive(Debug, thiserror::Error)]
#[error("the search for the smallest grammar takes at most {MAX_SMALLEST_TOKENS} tokens")]
pub struct TooLong;

/// Longer rules keep their places, which bounds the parser's work at each token.
const LONGEST_REPARSED: u16 = 1024;

/// About how many tokens all rounds together go through.
const EFFORT: u64 = 8_000_000;

/// Up to this many tokens, there is time to try every start and to leave local minima.
const SHORT: u64 = 1 << 14;

impl<T: Clone + Eq + Hash> Grammar<T> {
    /// Searches for the grammar of the same sequences with the least [`size`](Self::size).
    ///
    /// It parses the input optimally over the rules, drops the rules that do not pay, adds those
    /// that do, and repeats. The true minimum is NP-hard to find; the result is never larger than
    /// `self` or the generous grammar, and is the same on every run.
    ///
    /// ```
    /// use sequitur_model::Sequitur;
    ///
    /// let online = "bcdbcdbcefacef".chars().collect::<Sequitur<_>>().grammar();
    /// assert_eq!((online.size(), online.smallest()?.size()), (13, 12));
    /// # Ok::<(), sequitur_model::TooLong>(())
    /// ```
    ///
    /// # Errors
    /// If there are more than [`MAX_SMALLEST_TOKENS`].
    pub fn smallest(&self) -> Result<Self, TooLong> {
        let length = self.length(0).saturating_add(self.sequences().len() as u64);
        if length - 1 > MAX_SMALLEST_TOKENS {
            return Err(TooLong);
        }
        let mut tokens = IndexSet::<&T, FxBuildHasher>::default();
        let numbered = self.map(|token| tokens.insert_full(token).0 as u32);
        let best = search(numbered, tokens.len() as u32, length);
        Ok(best.to_grammar(|token| tokens[token as usize].clone()))
    }
}

fn search(given: Grammar<u32>, terminals: u32, length: u64) -> Draft {
    // Pairing afresh is the best start on text, and generous parsing on highly regular input.
    let draft = |grammar| Draft::from_grammar(&grammar, terminals).tidied();
    let sequences = given.sequences().map(|it| given.expand_symbols(it).copied());
    let generous = Sequitur::generous().with_sequences(sequences).grammar();
    let (generous, given) = (draft(generous), draft(given));
    let mut starts = [complete(&given.drop_rules(|_, _| false)), generous, given];
    starts.sort_by_key(Draft::size);
    let [start, other_starts @ ..] = starts;

    let mut random = Random::new(0);
    let rounds = (EFFORT / length).clamp(3, 24);
    let mut best = (0..rounds).fold(start, |draft, _| round(&draft, &mut random));
    if length <= SHORT {
        let shakes = (EFFORT / 16 / length).min(100);
        let starts = other_starts.into_iter().chain([best.clone()]);
        let results =
            starts.map(|start| (0..shakes).fold(start, |draft, _| shake(draft, &mut random)));
        best = results.fold(best, smaller);
    }
    best
}

/// The smaller of the two, or the new one in a tie.
fn smaller(old: Draft, new: Draft) -> Draft {
    if new.size() <= old.size() { new } else { old }
}

/// Makes a rule of every repeated pair, the most frequent first.
fn complete(draft: &Draft) -> Draft {
    draft.add_rules(|pair| pair.count).tidied()
}

/// No step of a round enlarges the grammar. Steps that keep its size still help: chance breaks
/// their ties, so each round meets new pairs.
fn round(draft: &Draft, random: &mut Random) -> Draft {
    let mut reparse =
        |draft: &Draft| draft.reparse(LONGEST_REPARSED, &OneEach::new(draft, random)).tidied();
    let parsed = reparse(draft);
    let saves = |rule, uses| (uses as usize - 1) * (parsed.body(rule).len() - 1) > 1;
    complete(&reparse(&parsed.drop_rules(saves)))
}

/// Tries to leave a local minimum by dropping about one rule that pays, and offering the parser
/// some that pairing would never make.
fn shake(draft: Draft, random: &mut Random) -> Draft {
    let rules = draft.rules().len() + 2;
    let mut shaken = draft.drop_rules(|_, _| random.below(rules) > 0);
    for _ in 0..3 {
        let start = random.below(shaken.size() + shaken.rules().len());
        shaken.propose_rule(start..start + 2 + random.below(2));
    }
    smaller(draft, round(&shaken, random))
}

/// Every symbol costs one. Between parses of equal length, the one that avoids rare rules wins,
/// since they may then be dropped.
struct OneEach(Vec<u16>);

impl OneEach {
    fn new(draft: &Draft, random: &mut Random) -> Self {
        let tie_break = |uses: u32| (256 / uses.max(1)) as u16 + random.below(128) as u16;
        Self(draft.uses().into_iter().map(tie_break).collect())
    }
}

impl Prices for OneEach {
    /// More than the tie-breaks of 2²⁶ symbols, and small enough that no sum overflows.
    const FLAT: u64 = 1 << 35;

    fn symbol(&self, symbol: u32) -> u16 {
        self.0[symbol as usize]
    }
}
