//! Terminals and the three character classes.

use crate::{CharSet, Examples};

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

    /// `set` as a choice of the classes that it holds whole, and of the characters left over.
    pub(super) fn spell(set: &CharSet) -> Vec<Self> {
        let (mut left, mut symbols) = (set.clone(), Vec::new());
        for class in Self::CLASSES {
            if class.set().is_subset(&left) {
                left = left.difference(&class.set());
                symbols.push(class);
            }
        }
        symbols.extend(left.chars().map(Self::Char));
        symbols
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
    /// One over the size of each of [`Symbol::CLASSES`].
    chances: [f64; 3],
}

impl Keyboard {
    /// The examples' alphabet or, as in the paper, the 95 characters of a QWERTY keyboard, along
    /// with any others that the positive examples use.
    #[must_use]
    pub fn new(examples: &Examples) -> Self {
        let keys = examples.alphabet().cloned().unwrap_or_else(CharSet::all);
        let typed: CharSet = examples.positive().iter().flat_map(|text| text.chars()).collect();
        let keys = keys.intersection(&CharSet::printable_ascii()).union(&typed);
        let size = |class: Symbol| class.set().intersection(&keys).len().max(1);
        Self { chances: Symbol::CLASSES.map(|class| 1.0 / size(class) as f64) }
    }

    /// The probability that `symbol` writes a given one of its characters.
    #[must_use]
    pub fn chance(&self, symbol: Symbol) -> f64 {
        Symbol::CLASSES.iter().position(|&class| class == symbol).map_or(1.0, |at| self.chances[at])
    }
}
