//! Probabilistic regular grammars with character classes (the paper's section 3.1).

use super::prior::log_rule;
use super::{Keyboard, Symbol};
use crate::automata::{Graph, Nfa};
use crate::{CharSet, Error, Language, Regex};

/// The most rules, beyond one for each nonterminal, in a grammar that is converted. Each is a choice
/// or a loop, and conversion slows sharply with their number.
const MAX_BRANCHES: usize = 100;

/// The number of a nonterminal. The start is 0.
pub type Nonterminal = u16;

/// `from → symbol to`, or `from → symbol` for the last character of a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rule {
    /// The nonterminal that is rewritten.
    pub from: Nonterminal,
    /// What is written.
    pub symbol: Symbol,
    /// The nonterminal that follows, if any.
    pub to: Option<Nonterminal>,
}

/// A regular grammar in which a nonterminal's rules are equally likely.
///
/// ```
/// use regex_model::Examples;
/// use regex_model::paper::{Grammar, Keyboard, Rule, Symbol::Char};
///
/// let grammar = Grammar::from_iter([
///     Rule { from: 0, symbol: Char('a'), to: Some(1) },
///     Rule { from: 1, symbol: Char('b'), to: Some(1) },
///     Rule { from: 1, symbol: Char('b'), to: None },
/// ]);
/// assert_eq!(grammar.to_regex()?.to_string(), "ab+");
/// let keyboard = Keyboard::new(&Examples::new(["abb"], ["a"])?);
/// assert!((grammar.log_likelihood("abb", &keyboard).exp() - 0.25).abs() < 1e-12);
/// # Ok::<(), regex_model::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Grammar {
    /// Sorted and distinct.
    rules: Vec<Rule>,
    highest: Nonterminal,
    derives_empty: bool,
}

impl Grammar {
    /// The grammar that `regex` stands for as a generator of strings: it has a nonterminal for each
    /// place in the regex, and a rule for each way to go on from there.
    ///
    /// # Errors
    /// [`Error::TooComplex`] for a regex of more than 20,000 places.
    pub fn of(regex: &Regex) -> Result<Self, Error> {
        let nfa = Nfa::new(regex)?;
        let mut grammar = Self { derives_empty: nfa.accepting[0], ..Self::default() };
        for (from, targets) in (0..).zip(&nfa.next) {
            for place in targets.iter().map(|&to| to as usize) {
                let goes_on = (!nfa.next[place].is_empty()).then_some(Some(place as Nonterminal));
                for to in goes_on.into_iter().chain(nfa.accepting[place].then_some(None)) {
                    for symbol in Symbol::spell(&nfa.sets[place]) {
                        grammar.add(Rule { from, symbol, to });
                    }
                }
            }
        }
        Ok(grammar)
    }

    /// Adds a rule, and says whether it is new.
    pub fn add(&mut self, rule: Rule) -> bool {
        let Err(place) = self.rules.binary_search(&rule) else { return false };
        self.rules.insert(place, rule);
        self.highest = self.highest.max(rule.from).max(rule.to.unwrap_or(0));
        true
    }

    /// The same grammar, which half of the time writes nothing. No rule can say that.
    #[must_use]
    pub fn or_empty(self) -> Self {
        Self { derives_empty: true, ..self }
    }

    /// The number of nonterminals.
    #[must_use]
    pub fn nonterminals(&self) -> usize {
        usize::from(self.highest) + 1
    }

    /// The rules that rewrite `from`.
    #[must_use]
    pub fn rules_of(&self, from: Nonterminal) -> &[Rule] {
        let rules = &self.rules[self.rules.partition_point(|rule| rule.from < from)..];
        &rules[..rules.iter().take_while(|rule| rule.from == from).count()]
    }

    /// The sum of [`log_rule`] over the rules, in whatever order they came.
    pub(super) fn log_prior_estimate(&self) -> f64 {
        let rules =
            self.rules.chunk_by(|a, b| a.from == b.from).flat_map(|rules| rules.iter().enumerate());
        rules.map(|(earlier, rule)| log_rule(rule.symbol, earlier)).sum()
    }

    /// Whether some derivation gives `text`.
    #[must_use]
    pub fn derives(&self, text: &str) -> bool {
        let (mut places, mut next) = (vec![Some(0)], Vec::new());
        for c in text.chars() {
            self.step(&places, c, &mut next);
            if next.is_empty() {
                return false;
            }
            std::mem::swap(&mut places, &mut next);
        }
        places.contains(&None) || (text.is_empty() && self.derives_empty)
    }

    /// Where derivations at `places` can be after writing `c`. `None` is the end of a string.
    fn step(&self, places: &[Option<Nonterminal>], c: char, next: &mut Vec<Option<Nonterminal>>) {
        next.clear();
        let rules = places.iter().flatten().flat_map(|&from| self.rules_of(from));
        next.extend(rules.filter(|rule| rule.symbol.contains(c)).map(|rule| rule.to));
        next.sort_unstable();
        next.dedup();
    }

    /// The log probability of generating `text`, summed over all of its derivations by the forward
    /// algorithm, which is what Earley parsing comes to for a regular grammar.
    #[must_use]
    pub fn log_likelihood(&self, text: &str, keyboard: &Keyboard) -> f64 {
        let mut log_scale = if self.derives_empty { 0.5_f64.ln() } else { 0.0 };
        if text.is_empty() && self.derives_empty {
            return log_scale;
        }
        // Only the places that hold mass are listed, which in a large grammar are few.
        let (mut masses, mut next) = (vec![(Some(0), 1.0)], Vec::new());
        for c in text.chars() {
            for (from, mass) in masses.drain(..) {
                let rules = from.map_or(&[][..], |from| self.rules_of(from));
                let fitting = rules.iter().filter(|rule| rule.symbol.contains(c));
                let share = mass / rules.len() as f64;
                next.extend(fitting.map(|rule| (rule.to, share * keyboard.chance(rule.symbol))));
            }
            let sum = |masses: &[(_, f64)]| masses.iter().map(|&(_, mass)| mass).sum::<f64>();
            let total = sum(&next);
            log_scale += total.ln();
            next.sort_by_key(|&(to, _)| to);
            masses.extend(
                next.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, sum(same) / total)),
            );
            next.clear();
        }
        masses
            .iter()
            .find(|(to, _)| to.is_none())
            .map_or(f64::NEG_INFINITY, |(_, mass)| log_scale + mass.ln())
    }

    /// The strings over `alphabet` that it derives.
    ///
    /// # Errors
    /// As [`Language::of`].
    pub fn language(&self, alphabet: &CharSet) -> Result<Language, Error> {
        let sets: Vec<CharSet> = self.rules.iter().map(|rule| rule.symbol.set()).collect();
        let start = if self.derives_empty { vec![None, Some(0)] } else { vec![Some(0)] };
        let step = |places: &Vec<_>, c| {
            let mut next = Vec::new();
            self.step(places, c, &mut next);
            Ok((!next.is_empty()).then_some(next))
        };
        Language::explore(&CharSet::partition(alphabet, &sets), start, step, |at| {
            at.contains(&None)
        })
    }

    /// The same language as a regex: the nonterminals eliminated, and the result simplified.
    ///
    /// # Errors
    /// [`Error::TooComplex`] when it would have over 100 nodes and four more for each rule, or the
    /// grammar has over 100 more rules than nonterminals.
    pub fn to_regex(&self) -> Result<Regex, Error> {
        if self.rules.len() > self.nonterminals() + MAX_BRANCHES {
            return Err(Error::TooComplex { limit: MAX_BRANCHES, unit: "branches" });
        }
        let mut graph = Graph::new(self.nonterminals());
        for rule in &self.rules {
            graph.connect(
                rule.from.into(),
                Regex::Set(rule.symbol.set()),
                rule.to.map(usize::from),
            );
        }
        let regex = graph.into_regex(100 + 4 * self.rules.len())?;
        Ok(if self.derives_empty { regex.optional().simplified() } else { regex })
    }
}

impl FromIterator<Rule> for Grammar {
    fn from_iter<I: IntoIterator<Item = Rule>>(rules: I) -> Self {
        let mut grammar = Self::default();
        for rule in rules {
            grammar.add(rule);
        }
        grammar
    }
}
