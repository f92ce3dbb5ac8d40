//! The online algorithm.
//!
//! From the bottom up: `arena` holds the rules; `digrams`, `pairs` and `uses` index them; `store`
//! keeps those in step and undoes edits; `rewrite` enforces the two constraints; `generous` tries
//! to grow rules.

mod arena;
mod digrams;
mod generous;
mod pairs;
mod rewrite;
mod store;
mod uses;
mod value;

use std::hash::Hash;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::{Grammar, Symbol};
use generous::Generosity;
use rewrite::Rewriter;
use store::Store;
use value::{START, Value};

/// Builds a grammar a token at a time, in linear time.
///
/// After every push, no pair of adjacent symbols occurs twice without overlapping (digram
/// uniqueness), and every rule is used at least twice (rule utility).
///
/// ```
/// use sequitur_model::Sequitur;
///
/// let mut sequitur = Sequitur::new();
/// for line in ["abc", "abc", "abd"] {
///     sequitur.extend(line.chars());
///     sequitur.end_sequence();
/// }
/// assert_eq!(sequitur.grammar().to_string(), "S → R1 | R1 | R2 d\nR1 → R2 c\nR2 → a b\n");
/// ```
#[derive(Clone)]
pub struct Sequitur<T> {
    tokens: IndexSet<T, FxBuildHasher>,
    rewriter: Rewriter,
    generosity: Option<Generosity>,
    length: u64,
    /// The last sequence was ended, and no other has begun.
    ended: bool,
}

impl<T> Default for Sequitur<T> {
    fn default() -> Self {
        Self {
            tokens: IndexSet::default(),
            rewriter: Rewriter::new(Store::new(false)),
            generosity: None,
            length: 0,
            ended: false,
        }
    }
}

impl<T: Eq + Hash> Sequitur<T> {
    /// Starts with an empty start rule.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts a generous parse: a rule also grows when all its uses have the same neighbour, even
    /// one hidden at the edge of another rule, if that makes the grammar smaller. Call
    /// [`Sequitur::finish`] after the last token.
    ///
    /// ```
    /// let mut sequitur = sequitur_model::Sequitur::generous();
    /// sequitur.extend("bcdbcdbcefacef".chars());
    /// assert_eq!(sequitur.grammar().to_string(), "S → R1 R1 b R2 a R2\nR1 → b c d\nR2 → c e f\n");
    /// ```
    #[must_use]
    pub fn generous() -> Self {
        Self {
            rewriter: Rewriter::new(Store::new(true)),
            generosity: Some(Generosity::new()),
            ..Self::default()
        }
    }

    /// Appends a token, and restores both constraints.
    ///
    /// # Panics
    /// If the grammar outgrows 2³⁰ symbols and rules, which takes over a billion tokens.
    pub fn push(&mut self, token: T) {
        self.begin_sequence();
        self.length += 1;
        let known = self.tokens.get_index_of(&token);
        let index = known.unwrap_or_else(|| self.tokens.insert_full(token).0);
        self.rewriter.push(Value::token(index));
        if let Some(generosity) = &mut self.generosity {
            generosity.after_push(&mut self.rewriter);
        }
    }

    /// Ends the current sequence, which may be empty. No rule will cross this point.
    pub fn end_sequence(&mut self) {
        self.begin_sequence();
        self.ended = true;
    }

    /// Pushes and ends each of these sequences, and then [finishes](Self::finish).
    #[must_use]
    pub fn with_sequences(
        mut self,
        sequences: impl IntoIterator<Item: IntoIterator<Item = T>>,
    ) -> Self {
        for sequence in sequences {
            self.extend(sequence);
            self.end_sequence();
        }
        self.finish();
        self
    }

    /// Lets a generous parse take the small gains that it passed over for the sake of tokens still
    /// to come. More may be pushed afterwards. A plain parse has nothing to do.
    pub fn finish(&mut self) {
        if self.generosity.is_some() {
            generous::finish(&mut self.rewriter);
        }
    }

    fn begin_sequence(&mut self) {
        if std::mem::take(&mut self.ended) {
            self.rewriter.push(Value::BOUNDARY);
        }
    }
}

impl<T> Sequitur<T> {
    /// How many tokens have been pushed.
    #[must_use]
    pub fn len(&self) -> u64 {
        self.length
    }

    /// Whether no token has been pushed.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// The number of rules, the start rule included.
    #[must_use]
    pub fn rule_count(&self) -> usize {
        self.rewriter.arena().rule_count()
    }

    /// The total length of all right-hand sides.
    #[must_use]
    pub fn size(&self) -> usize {
        self.rewriter.arena().size()
    }

    /// A copy of the grammar so far, in time proportional to its size. Rules are numbered in order
    /// of first mention.
    #[must_use]
    pub fn grammar(&self) -> Grammar<T>
    where
        T: Clone,
    {
        let arena = self.rewriter.arena();
        let (mut sequence_ends, mut symbols) = (Vec::new(), 0);
        for value in arena.body(START) {
            if value == Value::BOUNDARY {
                sequence_ends.push(symbols);
            } else {
                symbols += 1;
            }
        }
        sequence_ends.push(symbols);
        let symbol = |value: Value| match value.as_rule() {
            Some(rule) => Symbol::Rule(rule as usize),
            None => Symbol::Token(self.tokens[value.number()].clone()),
        };
        let body = |rule| arena.body(rule as u32).filter(|value| value.is_symbol()).map(symbol);
        Grammar::by_first_mention(arena.extent() as usize, body, sequence_ends)
    }
}

impl<T: Eq + Hash> Extend<T> for Sequitur<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, tokens: I) {
        for token in tokens {
            self.push(token);
        }
    }
}

impl<T: Eq + Hash> FromIterator<T> for Sequitur<T> {
    fn from_iter<I: IntoIterator<Item = T>>(tokens: I) -> Self {
        let mut sequitur = Self::new();
        sequitur.extend(tokens);
        sequitur
    }
}
