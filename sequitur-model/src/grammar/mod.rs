//! A grammar as a value: checked once, then only read.

mod check;
mod excerpt;
mod expand;
mod print;
mod ranking;
mod saved;

pub use check::GrammarError;
pub use expand::Expansion;
pub use print::{JsonRules, RuleName, TokenName};
pub use ranking::Phrase;

/// One item of a rule's right-hand side.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Symbol<T> {
    /// A token of the input.
    Token(T),
    /// The rule of this number.
    Rule(usize),
}

impl<T> Symbol<T> {
    /// The rule's number, if this is a rule.
    pub fn rule(&self) -> Option<usize> {
        match *self {
            Self::Token(_) => None,
            Self::Rule(rule) => Some(rule),
        }
    }

    /// The same symbol with its token, if it is one, converted.
    pub fn map<'a, U>(&'a self, convert: impl FnOnce(&'a T) -> U) -> Symbol<U> {
        match self {
            Self::Token(token) => Symbol::Token(convert(token)),
            Self::Rule(rule) => Symbol::Rule(*rule),
        }
    }
}

/// A grammar that produces exactly one input, which may be several separate sequences.
///
/// Rule 0 is the start rule, and holds the sequences end to end. Rules are numbered without gaps,
/// and none reaches itself. No method recurses, so a grammar may be of any depth. Methods that
/// take a rule's number panic if there is no such rule.
///
/// ```
/// use sequitur_model::Grammar;
/// use sequitur_model::Symbol::{Rule, Token};
///
/// let grammar = Grammar::from_rules([
///     vec![Rule(1), Token('c'), Rule(1)],
///     vec![Token('a'), Token('b')],
/// ])?;
/// assert_eq!(grammar.expand(0).collect::<String>(), "abcab");
/// assert_eq!((grammar.size(), grammar.length(1), grammar.uses(1)), (5, 2, 2));
/// assert_eq!(grammar.offsets(1).collect::<Vec<_>>(), [0, 3]);
/// # Ok::<(), sequitur_model::GrammarError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Grammar<T> {
    /// Every right-hand side, end to end.
    symbols: Vec<Symbol<T>>,
    /// Rule `n` is `symbols[bounds[n]..bounds[n + 1]]`.
    bounds: Vec<usize>,
    /// Where each sequence ends in the start rule.
    sequence_ends: Vec<usize>,
    facts: Vec<Facts>,
    /// Every rule's number, each after those of the rules that it uses.
    bottom_up: Vec<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Facts {
    length: u64,
    occurrences: u64,
    uses: usize,
    depth: usize,
}

impl<T> Grammar<T> {
    /// The number of rules, the start rule included.
    #[must_use]
    pub fn rule_count(&self) -> usize {
        self.bounds.len() - 1
    }

    /// The total length of all right-hand sides.
    #[must_use]
    pub fn size(&self) -> usize {
        self.symbols.len()
    }

    /// A rule's right-hand side.
    #[must_use]
    pub fn rule(&self, rule: usize) -> &[Symbol<T>] {
        &self.symbols[self.bounds[rule]..self.bounds[rule + 1]]
    }

    /// Every right-hand side, in order of number.
    #[must_use]
    pub fn rules(&self) -> impl ExactSizeIterator<Item = &[Symbol<T>]> + Clone {
        (0..self.rule_count()).map(|rule| self.rule(rule))
    }

    /// The start rule, cut into its separate sequences. There is at least one.
    #[must_use]
    pub fn sequences(&self) -> impl ExactSizeIterator<Item = &[Symbol<T>]> + Clone {
        let ends = &self.sequence_ends;
        (0..ends.len()).map(|index| {
            &self.symbols[index.checked_sub(1).map_or(0, |before| ends[before])..ends[index]]
        })
    }

    /// Where each sequence ends, as an index into the start rule.
    #[must_use]
    pub fn sequence_ends(&self) -> &[usize] {
        &self.sequence_ends
    }

    /// How many tokens a rule expands to. For rule 0, that is the whole input.
    #[must_use]
    pub fn length(&self, rule: usize) -> u64 {
        self.facts[rule].length
    }

    /// How many tokens a symbol expands to.
    pub fn symbol_length(&self, symbol: &Symbol<T>) -> u64 {
        symbol.rule().map_or(1, |rule| self.length(rule))
    }

    /// How many times right-hand sides name a rule.
    #[must_use]
    pub fn uses(&self, rule: usize) -> usize {
        self.facts[rule].uses
    }

    /// How many times a rule is expanded in producing the input.
    #[must_use]
    pub fn occurrences(&self, rule: usize) -> u64 {
        self.facts[rule].occurrences
    }

    /// How many levels of rules a rule spans: 1 if it holds only tokens.
    #[must_use]
    pub fn depth(&self, rule: usize) -> usize {
        self.facts[rule].depth
    }

    /// The same grammar with each token converted.
    pub fn map<'a, U>(&'a self, mut convert: impl FnMut(&'a T) -> U) -> Grammar<U> {
        Grammar {
            symbols: self.symbols.iter().map(|symbol| symbol.map(&mut convert)).collect(),
            bounds: self.bounds.clone(),
            sequence_ends: self.sequence_ends.clone(),
            facts: self.facts.clone(),
            bottom_up: self.bottom_up.clone(),
        }
    }

    /// The same grammar without unreachable rules, and numbered in order of first mention, as
    /// [`Sequitur`](crate::Sequitur) numbers them. Grammars that differ only in their numbering
    /// become equal.
    #[must_use]
    pub fn canonical(&self) -> Self
    where
        T: Clone,
    {
        let body = |rule| self.rule(rule).iter().cloned();
        Self::by_first_mention(self.rule_count(), body, self.sequence_ends.clone())
    }

    /// Gathers the rules that rule 0 reaches. They must be sound, and numbered below `limit`.
    pub(crate) fn by_first_mention<Body: Iterator<Item = Symbol<T>>>(
        limit: usize,
        body: impl Fn(usize) -> Body,
        sequence_ends: Vec<usize>,
    ) -> Self {
        let mut new_numbers = vec![0; limit];
        let mut old_numbers = vec![0];
        let (mut symbols, mut bounds) = (Vec::new(), vec![0]);
        while let Some(&rule) = old_numbers.get(bounds.len() - 1) {
            symbols.extend(body(rule).map(|symbol| {
                let Symbol::Rule(old) = symbol else { return symbol };
                if new_numbers[old] == 0 {
                    new_numbers[old] = old_numbers.len();
                    old_numbers.push(old);
                }
                Symbol::Rule(new_numbers[old])
            }));
            bounds.push(symbols.len());
        }
        Self::checked(symbols, bounds, sequence_ends).expect("renumbering keeps rules sound")
    }
}
