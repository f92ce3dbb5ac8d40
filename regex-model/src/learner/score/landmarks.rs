//! What every positive holds. A person expects a regex to spell that out, wherever it stands.

use rustc_hash::FxHashSet;

use crate::learner::language::Alphabet;

/// Shorter strings than this are shared by chance.
const SHORTEST: usize = 3;

/// Why a character of a positive stands out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Landmark {
    /// A letter of a string that every positive holds, in one case or another.
    Word,
    /// Any other character of such a string.
    Phrase,
    /// Punctuation that every positive has equally often, as addresses have one `@`.
    Separator,
}

impl Landmark {
    pub const COUNT: usize = 3;
}

/// For each symbol of each text, the landmark that it is part of. One text alone has none.
pub(super) fn find(texts: &[Vec<u8>], alphabet: &Alphabet) -> Vec<Vec<Option<Landmark>>> {
    let folded: Vec<Vec<u8>> = texts.iter().map(|text| text.to_ascii_lowercase()).collect();
    let pieces = |text: &Vec<u8>| text.array_windows().copied().collect();
    let shared: FxHashSet<[u8; SHORTEST]> =
        folded.iter().map(pieces).reduce(|a, b| &a & &b).unwrap_or_default();
    let is_steady = |&mark: &u8| {
        let mut times = texts.iter().map(|text| text.iter().filter(|&&it| it == mark).count());
        times.next().is_some_and(|first| first > 0 && times.all(|other| other == first))
    };
    let separators: Vec<u8> = alphabet.marks().iter().filter(is_steady).collect();
    let mark_out = |text: &Vec<u8>| {
        let mut landmarks = vec![None; text.len()];
        if texts.len() < 2 {
            return landmarks;
        }
        for (landmark, symbol) in landmarks.iter_mut().zip(text) {
            *landmark = separators.contains(symbol).then_some(Landmark::Separator);
        }
        let starts = text.array_windows().enumerate().filter(|(_, piece)| shared.contains(*piece));
        for at in starts.flat_map(|(start, _)| start..start + SHORTEST) {
            let kind =
                if text[at].is_ascii_alphabetic() { Landmark::Word } else { Landmark::Phrase };
            landmarks[at].get_or_insert(kind);
        }
        landmarks
    };
    folded.iter().map(mark_out).collect()
}
