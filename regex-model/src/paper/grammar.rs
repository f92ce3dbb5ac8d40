//! Probabilistic regular grammars with character classes (the paper's section 3.1).

use crate::automata::Graph;
use crate::{CharSet, Error, Examples, Language, Regex};

/// What a rule writes: one character, or any member of one of the paper's three classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Symbol {
    /// That character.
    Char(char),
    /// `[a-z]`.
    Letter,
    /// `[0-9]`.
    Digit,
    /// `.`.
    Any,
}

impl Symbol {
    /// The classes, widest first.
    pub const CLASSES: [Self; 3] = [Self::Any, Self::Letter, Self::Digit];

    /// Whether it can write `c`.
    #[must_use]
    pub fn contains(self, c: char) -> bool {
        match self {
            Self::Char(own) => own == c,
            Self::Letter => c.is_ascii_lowercase(),
            Self::Digit => c.is_ascii_digit(),
            Self::Any => c != '\n',
        }
    }

    /// The characters that it matches.
    #[must_use]
    pub fn set(self) -> CharSet {
        match self {
            Self::Char(c) => CharSet::single(c),
            Self::Letter => CharSet::range('a', 'z'),
            Self::Digit => CharSet::range('0', '9'),
            Self::Any => CharSet::dot(),
        }
    }
}

/// The characters that a class draws from, each as likely as the next.
#[derive(Clone, Debug)]
pub struct Keyboard {
    /// The natural log of the size of each of [`Symbol::CLASSES`].
    log_sizes: [f64; 3],
}

impl Keyboard {
    /// The examples' alphabet or, as in the paper, the 95 characters of a QWERTY keyboard, along
    /// with any others that the positive examples use.
    #[must_use]
    pub fn new(examples: &Examples) -> Self {
        let keys = examples.alphabet().cloned().unwrap_or_else(CharSet::all);
        let typed: CharSet = examples.positive().iter().flat_map(|text| text.chars()).collect();
        let keys = keys.intersection(&CharSet::printable_ascii()).union(&typed);
        let log_size = |class: Symbol| (class.set().intersection(&keys).len() as f64).ln();
        Self { log_sizes: Symbol::CLASSES.map(log_size) }
    }

    /// The log probability that `symbol` writes a given one of its characters.
    #[must_use]
    pub fn log_chance(&self, symbol: Symbol) -> f64 {
        Symbol::CLASSES
            .iter()
            .position(|&class| class == symbol)
            .map_or(0.0, |at| -self.log_sizes[at])
    }
}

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
        // The mass at each nonterminal, and last the mass that has ended.
        let ended = self.nonterminals();
        let (mut mass, mut next) = (vec![0.0; ended + 1], vec![0.0; ended + 1]);
        mass[0] = 1.0;
        for c in text.chars() {
            next.fill(0.0);
            for rules in self.rules.chunk_by(|a, b| a.from == b.from) {
                let share = mass[usize::from(rules[0].from)] / rules.len() as f64;
                for rule in rules.iter().filter(|rule| share > 0.0 && rule.symbol.contains(c)) {
                    next[rule.to.map_or(ended, usize::from)] +=
                        share * keyboard.log_chance(rule.symbol).exp();
                }
            }
            let total: f64 = next.iter().sum();
            if total == 0.0 {
                return f64::NEG_INFINITY;
            }
            log_scale += total.ln();
            mass.iter_mut().zip(&next).for_each(|(mass, next)| *mass = next / total);
        }
        log_scale + mass[ended].ln()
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
    /// [`Error::TooComplex`] when it would have more than 5,000 nodes.
    pub fn to_regex(&self) -> Result<Regex, Error> {
        let mut graph = Graph::new(self.nonterminals());
        for rule in &self.rules {
            graph.connect(
                rule.from.into(),
                Regex::Set(rule.symbol.set()),
                rule.to.map(usize::from),
            );
        }
        let regex = graph.into_regex()?;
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
