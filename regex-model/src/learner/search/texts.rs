//! What the guide needs to know about a few strings.

use crate::learner::language::{Count, Item, Symbols};

const MAX_WORDS: usize = 12;
/// The most symbols that are taken as constant at a time.
const MAX_CONSTANT: usize = 80;

pub(super) type Texts<'t> = Vec<&'t [u8]>;

/// An end of a text.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Front,
    Back,
}

impl Side {
    pub fn symbol(self, text: &[u8], offset: usize) -> Option<u8> {
        let index =
            if self == Self::Front { offset } else { text.len().checked_sub(offset + 1)? };
        text.get(index).copied()
    }

    pub fn run(self, text: &[u8], class: Symbols) -> usize {
        (0..).take_while(|&at| self.symbol(text, at).is_some_and(|s| class.contains(s))).count()
    }

    pub fn take(self, text: &[u8], length: usize) -> &[u8] {
        if self == Self::Front { &text[..length] } else { &text[text.len() - length..] }
    }

    pub fn strip(self, text: &[u8], length: usize) -> &[u8] {
        if self == Self::Front { &text[length..] } else { &text[..text.len() - length] }
    }
}

/// The item that matches `texts` and nothing else.
pub(super) fn listing(texts: &[&[u8]]) -> Item {
    let spell = |text: &&[u8]| text.iter().copied().map(Item::literal).collect();
    Item::choice(texts.iter().map(spell).collect(), Count::ONCE)
}

/// The listing of `texts`, if it has something to list and is short.
pub(super) fn few_words(mut texts: Texts) -> Option<Item> {
    texts.sort_unstable();
    texts.dedup();
    (1..=MAX_WORDS).contains(&texts.len()).then(|| listing(&texts))
}

pub(super) fn symbols(texts: &[&[u8]]) -> Symbols {
    texts.iter().flat_map(|text| text.iter().copied()).collect()
}

/// How many symbols at one side are the same in all the texts.
pub(super) fn common_length(texts: &[&[u8]], side: Side) -> usize {
    let agrees = |&at: &usize| {
        let symbol = side.symbol(texts[0], at);
        symbol.is_some() && texts.iter().all(|text| side.symbol(text, at) == symbol)
    };
    (0..MAX_CONSTANT).take_while(agrees).count()
}

/// Cuts `text` into pieces that run from one `bracket` to the next, and the symbols between them.
pub(super) fn paired(text: &[u8], bracket: u8) -> impl Iterator<Item = &[u8]> {
    let mut is_inside = false;
    text.split_inclusive(move |&symbol| {
        is_inside ^= symbol == bracket;
        !is_inside
    })
}
