//! The letters beyond ASCII, as ranges: Python's `re` has no `\p{…}`.

use std::ops::RangeInclusive;

use super::Block;
use crate::CharSet;

/// Scripts whose characters a person would put in one class.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Writing {
    Latin,
    Greek,
    Cyrillic,
    Han,
    Kana,
    Hangul,
    Arabic,
    Hebrew,
    Devanagari,
    Thai,
    Numerals,
}

/// Characters that every named class holds wholly or not at all.
pub(super) struct Script {
    pub writing: Writing,
    /// `Block::Uncased` also stands for ranges in which the two cases alternate.
    pub block: Block,
    ranges: &'static [RangeInclusive<char>],
}

impl Script {
    pub fn contains(&self, character: char) -> bool {
        self.ranges.iter().any(|range| range.contains(&character))
    }

    pub fn chars(&self) -> CharSet {
        self.ranges.iter().cloned().collect()
    }
}

const fn script(writing: Writing, block: Block, ranges: &'static [RangeInclusive<char>]) -> Script {
    Script { writing, block, ranges }
}

pub(super) const SCRIPTS: [Script; 17] = [
    script(Writing::Latin, Block::Lower, &['ß'..='ö', 'ø'..='ÿ']),
    script(Writing::Latin, Block::Upper, &['À'..='Ö', 'Ø'..='Þ']),
    script(Writing::Latin, Block::Uncased, &['Ā'..='ɏ', 'Ḁ'..='ỿ']),
    script(Writing::Greek, Block::Lower, &['ά'..='ώ']),
    script(Writing::Greek, Block::Upper, &['Ά'..='Ά', 'Έ'..='Ϋ']),
    script(Writing::Cyrillic, Block::Lower, &['а'..='џ', 'ґ'..='ґ']),
    script(Writing::Cyrillic, Block::Upper, &['Ѐ'..='Я', 'Ґ'..='Ґ']),
    script(Writing::Han, Block::Uncased, &['一'..='\u{9FFF}']),
    script(Writing::Kana, Block::Uncased, &['ぁ'..='ゖ', 'ァ'..='ー']),
    script(Writing::Hangul, Block::Uncased, &['가'..='힣']),
    script(Writing::Arabic, Block::Uncased, &['\u{621}'..='\u{652}', '\u{671}'..='\u{6D3}']),
    script(Writing::Hebrew, Block::Uncased, &['\u{5D0}'..='\u{5EA}']),
    script(Writing::Devanagari, Block::Uncased, &['\u{900}'..='\u{963}']),
    script(Writing::Thai, Block::Uncased, &['\u{E01}'..='\u{E4E}']),
    script(Writing::Numerals, Block::Digit, &['\u{660}'..='\u{669}', '\u{6F0}'..='\u{6F9}']),
    script(Writing::Numerals, Block::Digit, &['\u{966}'..='\u{96F}']),
    script(Writing::Numerals, Block::Digit, &['０'..='９']),
];
