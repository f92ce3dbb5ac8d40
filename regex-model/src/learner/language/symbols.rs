//! One task's characters as 128 symbols, so that a class is one machine word.
//!
//! Printable ASCII and white space stand for themselves. The codes of the other control characters
//! go to the scripts that the examples use, and to their commonest other characters.

use std::cmp::Reverse;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use rustc_hash::FxHashMap;

use super::scripts::{SCRIPTS, Script};
use crate::{CharSet, Examples};

/// A set of symbols.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Symbols(u128);

impl Symbols {
    pub const NONE: Self = Self(0);
    pub const WHITE_SPACE: Self = Self(1 << b' ' | 1 << b'\t' | 1 << b'\n' | 1 << b'\r');

    pub const fn one(symbol: u8) -> Self {
        Self(1 << symbol)
    }

    pub const fn range(first: u8, last: u8) -> Self {
        Self((u128::MAX << first) & (u128::MAX >> (127 - last)))
    }

    pub fn of(symbols: &[u8]) -> Self {
        symbols.iter().copied().collect()
    }

    #[inline]
    pub fn contains(self, symbol: u8) -> bool {
        self.0 >> (symbol & 127) & 1 == 1
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn is_subset(self, other: Self) -> bool {
        (self - other).is_empty()
    }

    pub fn meets(self, other: Self) -> bool {
        !(self & other).is_empty()
    }

    /// The lowest and the highest member.
    pub fn ends(self) -> Option<(u8, u8)> {
        self.0.checked_ilog2().map(|last| (self.0.trailing_zeros() as u8, last as u8))
    }

    pub fn iter(mut self) -> impl Iterator<Item = u8> + Clone {
        std::iter::from_fn(move || {
            let (first, _) = self.ends()?;
            self.0 &= self.0 - 1;
            Some(first)
        })
    }
}

impl FromIterator<u8> for Symbols {
    fn from_iter<I: IntoIterator<Item = u8>>(symbols: I) -> Self {
        symbols.into_iter().fold(Self::NONE, |set, symbol| set | Self::one(symbol))
    }
}

impl BitOr for Symbols {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Symbols {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Symbols {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Symbols {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// A part of the keyboard that a typist tends to stay within.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Block {
    Digit,
    Lower,
    Upper,
    Uncased,
    Space,
    Mark,
}

impl Block {
    pub const ALL: [Self; 6] =
        [Self::Digit, Self::Lower, Self::Upper, Self::Uncased, Self::Space, Self::Mark];

    pub fn of(character: char) -> Self {
        match character {
            '0'..='9' => Self::Digit,
            'a'..='z' => Self::Lower,
            'A'..='Z' => Self::Upper,
            ' ' | '\t' | '\n' | '\r' => Self::Space,
            _ if character.is_ascii() => Self::Mark,
            _ => script_of(character).map_or(Self::Mark, |script| script.block),
        }
    }
}

fn script_of(character: char) -> Option<&'static Script> {
    SCRIPTS.iter().find(|script| script.contains(character))
}

/// The symbol of every character that has no other.
const OTHER: u8 = 127;
const NEWLINE: Symbols = Symbols::one(b'\n');
const PLAIN: Symbols = Symbols(Symbols::range(b' ', b'~').0 | Symbols::WHITE_SPACE.0);
/// How many characters the symbol for the rest of a script counts as.
const SCRIPT_SIZE: usize = 24;

/// The characters that each symbol stands for.
pub(crate) struct Alphabet {
    /// The symbols beyond the plain ones. No character is in two of them.
    foreign: Vec<(u8, CharSet)>,
    /// The symbols that stand for the rest of a script.
    pooled: Symbols,
    universe: Symbols,
    blocks: [Symbols; Block::ALL.len()],
    block_of: [Block; 128],
}

impl Alphabet {
    pub fn new(examples: &Examples) -> Self {
        let mut counts: FxHashMap<char, usize> = FxHashMap::default();
        let characters = examples.labelled().flat_map(|(text, _)| text.chars());
        for character in characters.filter(|character| !matches!(character, ' '..='~')) {
            *counts.entry(character).or_default() += 1;
        }
        let has_newline = counts.contains_key(&'\n');
        let mut counts: Vec<_> = counts.into_iter().filter(|&(c, _)| plain(c).is_none()).collect();
        // A character outside every script has no class to fall back on, so it goes first.
        counts.sort_by_cached_key(|&(c, count)| (script_of(c).is_some(), Reverse(count), c));

        let used = |script: &&Script| {
            let writes = |c| script_of(c).is_some_and(|other| other.writing == script.writing);
            counts.iter().any(|&(c, _)| writes(c))
        };
        let scripts: Vec<&Script> = SCRIPTS.iter().filter(used).collect();
        let free = Symbols::range(0, 31) - PLAIN;
        let singled: CharSet =
            counts.iter().take(free.len() - scripts.len()).map(|&(c, _)| c).collect();
        let rests = scripts.iter().map(|script| script.chars().difference(&singled));
        let foreign = free.iter().zip(rests.chain(singled.chars().map(CharSet::single)));

        let mut alphabet = Self {
            foreign: foreign.filter(|(_, chars)| !chars.is_empty()).collect(),
            pooled: free.iter().take(scripts.len()).collect(),
            universe: Symbols::NONE,
            blocks: Default::default(),
            block_of: [Block::Mark; 128],
        };
        for symbol in alphabet.symbols().iter() {
            let block = alphabet.character(symbol).map_or(Block::Mark, Block::of);
            alphabet.block_of[usize::from(symbol)] = block;
            alphabet.blocks[block as usize] |= Symbols::one(symbol);
        }
        let allowed = examples.alphabet().map_or(alphabet.symbols(), |it| alphabet.symbols_in(it));
        alphabet.universe = if has_newline { allowed } else { allowed - NEWLINE };
        alphabet
    }

    fn symbols(&self) -> Symbols {
        PLAIN | Symbols::one(OTHER) | self.foreign.iter().map(|&(symbol, _)| symbol).collect()
    }

    /// What the widest class holds.
    pub fn universe(&self) -> Symbols {
        self.universe
    }

    pub fn encode(&self, text: &str) -> Vec<u8> {
        let foreign = |c| self.foreign.iter().find(|(_, chars)| chars.contains(c));
        text.chars().map(|c| plain(c).or_else(|| Some(foreign(c)?.0)).unwrap_or(OTHER)).collect()
    }

    /// A character that `symbol` stands for; none for the catch-all symbol.
    pub fn character(&self, symbol: u8) -> Option<char> {
        if PLAIN.contains(symbol) {
            return Some(symbol.into());
        }
        self.foreign.iter().find(|entry| entry.0 == symbol)?.1.chars().next()
    }

    /// Whether `class` is one character.
    pub fn is_literal(&self, class: Symbols) -> bool {
        class.len() == 1 && !class.meets(self.vague())
    }

    /// The symbols that stand for many characters.
    pub fn vague(&self) -> Symbols {
        self.pooled | Symbols::one(OTHER)
    }

    /// The characters of a class. One that holds the catch-all symbol is spelled by what it lacks.
    pub fn chars(&self, class: Symbols) -> CharSet {
        if class.contains(OTHER) {
            let lacking = self.universe - class;
            // `.` and "not white space" leave out the line feed; `[^,]` does not.
            let is_dot = lacking.is_empty() || lacking.contains(b'\r');
            let lacking = if is_dot { lacking | (NEWLINE - class) } else { lacking };
            return self.chars(lacking).complement();
        }
        let plain: CharSet = (class & PLAIN).iter().map(char::from).collect();
        let foreign = self.foreign.iter().filter(|&&(symbol, _)| class.contains(symbol));
        foreign.fold(plain, |all, (_, chars)| all.union(chars))
    }

    /// The symbols that stand for some member of `chars`.
    pub fn symbols_in(&self, chars: &CharSet) -> Symbols {
        let foreign = self.foreign.iter().filter(|(_, others)| others.intersects(chars));
        let known = (Symbols(chars.ascii_bits()) & PLAIN) | foreign.map(|entry| entry.0).collect();
        let has_others = !chars.is_subset(&self.chars(known));
        if has_others { known | Symbols::one(OTHER) } else { known }
    }

    #[inline]
    pub fn block_of(&self, symbol: u8) -> Block {
        self.block_of[usize::from(symbol & 127)]
    }

    pub fn block(&self, block: Block) -> Symbols {
        self.blocks[block as usize]
    }

    /// Punctuation and white space: what separates fields.
    pub fn marks(&self) -> Symbols {
        self.block(Block::Mark) | self.block(Block::Space)
    }

    /// How many blocks `class` reaches into.
    pub fn block_count(&self, class: Symbols) -> usize {
        self.blocks.iter().filter(|block| block.meets(class)).count()
    }

    /// About how many characters a typist has to choose from in `class`.
    pub fn size(&self, class: Symbols) -> usize {
        class.len() + SCRIPT_SIZE * (class & self.pooled).len()
    }
}

fn plain(character: char) -> Option<u8> {
    u8::try_from(character).ok().filter(|&code| code < 128 && PLAIN.contains(code))
}
