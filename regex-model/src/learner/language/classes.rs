//! The classes that people have names for, and how any other set is built from them.

use super::scripts::{SCRIPTS, Writing};
use super::{Alphabet, Block, Symbols};

/// What sort of class a set is. The prior has a weight for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ClassKind {
    OneLetter,
    OneDigit,
    OneMark,
    /// A few characters, listed.
    Listed,
    /// Part of a block, such as `[0-5]`.
    Range,
    NonZero,
    Digit,
    Lower,
    Upper,
    Letter,
    /// One case of letters, and digits.
    CaseAndDigit,
    Alphanumeric,
    Word,
    Hex,
    MixedHex,
    Punctuation,
    Space,
    Any,
    NotSpace,
    /// All but the digits, the letters or one case.
    NotBlock,
    /// All but a few listed characters.
    Except,
}

impl ClassKind {
    pub const COUNT: usize = Self::Except as usize + 1;

    /// Whether people add characters to it, as in `[a-z.-]`.
    pub fn is_extensible(self) -> bool {
        (Self::Digit as usize..=Self::Word as usize).contains(&(self as usize))
    }
}

/// The shortest way to describe a set.
#[derive(Clone, Copy)]
pub(crate) struct Description {
    pub kind: ClassKind,
    /// The characters that have to be listed: added to the kind, or taken from everything.
    pub listed: Symbols,
}

/// One task's alphabet, with its named classes.
pub(crate) struct Classes {
    pub alphabet: Alphabet,
    /// Distinct, and smallest first.
    named: Vec<(Symbols, ClassKind)>,
}

const DIGITS: Symbols = Symbols::range(b'0', b'9');
const LOWER: Symbols = Symbols::range(b'a', b'z');
const UPPER: Symbols = Symbols::range(b'A', b'Z');

impl Classes {
    pub fn new(alphabet: Alphabet) -> Self {
        let any = alphabet.universe();
        let (hex_lower, hex_upper) = (Symbols::range(b'a', b'f'), Symbols::range(b'A', b'F'));
        let mut named = vec![(any, ClassKind::Any), (DIGITS, ClassKind::Digit)];
        named.push((alphabet.block(Block::Digit), ClassKind::Digit));
        for (lower, upper) in cases(&alphabet) {
            let alphanumeric = lower | upper | DIGITS;
            named.extend([
                (lower, ClassKind::Lower),
                (upper, ClassKind::Upper),
                (lower | upper, ClassKind::Letter),
                (alphanumeric, ClassKind::Alphanumeric),
                (lower | DIGITS, ClassKind::CaseAndDigit),
                (upper | DIGITS, ClassKind::CaseAndDigit),
                (alphanumeric | Symbols::one(b'_'), ClassKind::Word),
            ]);
        }
        named.extend([DIGITS, LOWER, UPPER, LOWER | UPPER].map(|b| (any - b, ClassKind::NotBlock)));
        named.extend([
            (Symbols::range(b'1', b'9'), ClassKind::NonZero),
            (DIGITS | hex_lower, ClassKind::Hex),
            (DIGITS | hex_upper, ClassKind::Hex),
            (DIGITS | hex_lower | hex_upper, ClassKind::MixedHex),
            (Symbols::range(b'!', b'~') - DIGITS - LOWER - UPPER, ClassKind::Punctuation),
            (Symbols::WHITE_SPACE, ClassKind::Space),
            (any - Symbols::WHITE_SPACE, ClassKind::NotSpace),
        ]);
        let mut distinct: Vec<(Symbols, ClassKind)> = Vec::new();
        for (class, kind) in named {
            let class = class & any;
            if alphabet.size(class) > 1 && distinct.iter().all(|&(other, _)| other != class) {
                distinct.push((class, kind));
            }
        }
        distinct.sort_by_key(|&(class, _)| alphabet.size(class));
        Self { alphabet, named: distinct }
    }

    /// The named classes, smallest first.
    pub fn named(&self) -> &[(Symbols, ClassKind)] {
        &self.named
    }

    pub fn describe(&self, class: Symbols) -> Description {
        let whole = |kind| Description { kind, listed: Symbols::NONE };
        let Some((first, last)) = class.ends() else { return whole(ClassKind::Listed) };
        if self.alphabet.is_literal(class) {
            return whole(match self.alphabet.block_of(first) {
                Block::Digit => ClassKind::OneDigit,
                Block::Space | Block::Mark => ClassKind::OneMark,
                _ => ClassKind::OneLetter,
            });
        }
        if let Some(&(_, kind)) = self.named.iter().find(|&&(named, _)| named == class) {
            return whole(kind);
        }
        let is_run = class == Symbols::range(first, last) && class.len() > 2;
        if is_run && [DIGITS, LOWER, UPPER].iter().any(|&block| class.is_subset(block)) {
            return whole(ClassKind::Range);
        }
        let bases =
            self.named.iter().filter(|(b, kind)| kind.is_extensible() && b.is_subset(class));
        bases
            .map(|&(base, kind)| (kind, class - base))
            .chain([
                (ClassKind::Listed, class),
                (ClassKind::Except, self.alphabet.universe() - class),
            ])
            .min_by_key(|(_, listed)| listed.len())
            .map_or(whole(ClassKind::Listed), |(kind, listed)| Description { kind, listed })
    }
}

/// The lower and upper case of ASCII, of each writing system in use, and of all together.
fn cases(alphabet: &Alphabet) -> Vec<(Symbols, Symbols)> {
    let letters = |writings: &[Writing], other_case: Block| {
        let scripts = SCRIPTS.iter().filter(|script| writings.contains(&script.writing));
        let scripts = scripts.filter(|script| ![other_case, Block::Digit].contains(&script.block));
        let symbols = scripts.map(|script| alphabet.symbols_in(&script.chars()));
        symbols.fold(Symbols::NONE, |all, symbols| all | symbols) - alphabet.block(Block::Mark)
    };
    let mut writings: Vec<Writing> = SCRIPTS.iter().map(|script| script.writing).collect();
    writings.dedup();
    let together: [&[Writing]; 2] = [&[Writing::Han, Writing::Kana], &writings];
    let mut cases = vec![(LOWER, UPPER)];
    for group in writings.chunks(1).chain(together) {
        let (lower, upper) = (letters(group, Block::Upper), letters(group, Block::Lower));
        if lower.is_empty() {
            continue;
        }
        let is_latin = group.contains(&Writing::Latin);
        cases.push(if is_latin { (lower | LOWER, upper | UPPER) } else { (lower, upper) });
    }
    cases
}
