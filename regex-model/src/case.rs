//! Learning without regard to case: fold the examples, learn, and unfold the regexes.
//!
//! Both cases are then written into each set. A case-blind flag would be shorter, but engines
//! disagree on what it means: under it, some match `ſ` or `ı` with `[a-z]`.

use std::sync::LazyLock;

use crate::{CharSet, Error, Examples, Regex};

/// The last character with a case is in the Adlam script.
const LAST_CASED: char = '\u{1E943}';

/// The character that stands for `c` and its other cases.
fn fold(c: char) -> char {
    if c == 'ς' {
        return 'σ';
    }
    // The Kelvin sign lowers to `k`, but is not its capital.
    c.to_lowercase().next().filter(|lower| lower.to_uppercase().eq([c])).unwrap_or(c)
}

/// Each character that folds to another, with that other.
static FOLDS: LazyLock<Vec<(char, char)>> = LazyLock::new(|| {
    let capitals = ('A'..=LAST_CASED).filter(|&c| c.is_uppercase() || c == 'ς');
    capitals.map(|c| (c, fold(c))).filter(|(c, folded)| c != folded).collect()
});

/// The examples in lower case, over an alphabet without the ASCII capitals.
pub(crate) fn folded(examples: &Examples) -> Result<Examples, Error> {
    let alphabet = match examples.alphabet() {
        Some(alphabet) => alphabet.chars().map(fold).collect(),
        None => CharSet::range('A', 'Z').complement(),
    };
    let lower = examples.map(|text| text.chars().map(fold).collect());
    let lower = lower.map_err(|error| match error {
        Error::BothLabels(text) => Error::BothCases(text),
        other => other,
    });
    lower?.with_alphabet(alphabet)
}

/// Matches the strings whose lower case `regex` matches.
pub(crate) fn unfolded(regex: &Regex) -> Regex {
    let capitals: CharSet = FOLDS.iter().map(|&(capital, _)| capital).collect();
    regex.map_sets(&|set| {
        let gained = FOLDS.iter().filter(|&&(_, lower)| set.contains(lower));
        set.difference(&capitals).union(&gained.map(|&(capital, _)| capital).collect())
    })
}
