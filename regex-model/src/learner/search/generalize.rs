//! From what an item was seen to match to a class or a count that covers it.

use super::dice::Dice;
use crate::learner::language::{Block, ClassKind, Count, Item, Symbols};
use crate::learner::score::Evidence;

const MAX_LISTED: usize = 10;

/// A class that holds `seen`, which must not be empty. Narrow and familiar ones are likelier.
pub(super) fn class(seen: Symbols, evidence: &Evidence, dice: &mut Dice) -> Symbols {
    let (classes, alphabet) = (&evidence.classes, &evidence.classes.alphabet);
    let mut options = Vec::with_capacity(32);
    let listed = match seen.len() {
        1 if seen.meets(alphabet.marks()) => 12.0,
        1 => 5.0,
        2 => 2.0,
        _ if seen.is_subset(alphabet.marks()) => 1.5,
        3..=5 => 0.7,
        6..=MAX_LISTED => 0.2,
        _ => 0.01,
    };
    options.push((seen, listed));
    let mut narrowest = None;
    for &(named, kind) in classes.named() {
        let (class, extra) = (named | seen, seen - named);
        let appeal = if kind == ClassKind::Space && seen == Symbols::one(b' ') {
            // It would only add tabs and returns, of which nobody has spoken.
            continue;
        } else if extra.is_empty() {
            appeal(kind, seen.meets(alphabet.block(Block::Digit)))
        } else if !kind.is_extensible() || !named.meets(seen) || extra.len() > MAX_LISTED {
            continue;
        } else if extra.is_subset(alphabet.marks()) {
            0.7
        } else if extra.len() == 1 {
            0.15
        } else {
            continue;
        };
        let size = alphabet.size(class) as f64;
        options.push((class, appeal * (*narrowest.get_or_insert(size) / size).sqrt().min(1.0)));
    }
    options.extend(ranges(seen).map(|range| (range & alphabet.universe(), 0.08)));
    // A character that the examples use elsewhere may be the one that this class must not hold.
    let elsewhere = evidence.symbols - seen;
    let suspects = if dice.chance(0.8) { elsewhere & alphabet.marks() } else { elsewhere };
    if let Some(suspect) = dice.any(suspects.iter()) {
        options.push((alphabet.universe() - Symbols::one(suspect), 0.3));
    }
    dice.pick(&options)
}

/// The class that `seen` most plainly suggests: itself if it is one character, or else the
/// narrowest common class that holds it.
pub(super) fn plain_class(seen: Symbols, evidence: &Evidence) -> Symbols {
    let has_digits = seen.meets(evidence.classes.alphabet.block(Block::Digit));
    let mut named = evidence.classes.named().iter();
    let narrowest =
        named.find(|&&(class, kind)| seen.is_subset(class) && appeal(kind, has_digits) > 0.7);
    narrowest.filter(|_| !evidence.classes.alphabet.is_literal(seen)).map_or(seen, |named| named.0)
}

fn appeal(kind: ClassKind, has_digits: bool) -> f64 {
    match kind {
        ClassKind::Digit | ClassKind::Lower | ClassKind::Upper => 5.0,
        ClassKind::Letter | ClassKind::Any => 3.0,
        ClassKind::CaseAndDigit | ClassKind::Alphanumeric if has_digits => 1.5,
        ClassKind::Hex if has_digits => 0.8,
        ClassKind::CaseAndDigit | ClassKind::Alphanumeric => 0.6,
        ClassKind::NonZero | ClassKind::NotBlock => 0.35,
        _ => 0.2,
    }
}

/// Ranges around `seen`, if it lies among the ASCII digits or the letters of one case.
fn ranges(seen: Symbols) -> impl Iterator<Item = Symbols> {
    let blocks = [(b'0', b'9'), (b'a', b'z'), (b'A', b'Z')].into_iter();
    let block = blocks.filter(move |&(first, last)| seen.is_subset(Symbols::range(first, last)));
    block.zip(seen.ends()).flat_map(|((first, last), (low, high))| {
        [(low, high), (first, high), (low, last)].map(|(from, to)| Symbols::range(from, to))
    })
}

/// A count that allows all of `seen`.
pub(super) fn count(seen: Count, dice: &mut Dice) -> Count {
    let Count { min, max } = seen;
    if seen.is_exact() && dice.chance(if min == 1 { 0.8 } else { 0.55 }) {
        return seen;
    }
    if seen == Count::OPTIONAL && dice.chance(0.7) {
        return seen;
    }
    let lower = [(min, 6.0), (1, 3.0), (0, 0.8), (min.saturating_sub(1), 1.0), (2, 0.5), (3, 0.4)];
    let open = if max > 4 { 8.0 } else { 4.0 };
    let upper = [(max, 5.0), (Count::UNBOUNDED, open), (max + 1, 0.7), (max + 2, 0.2), (4, 0.5)];
    Count { min: dice.pick(&lower).min(min), max: dice.pick(&upper).max(max) }
}

/// A run of `class` that allows each of `lengths`. Where some are zero, the others may have bounds
/// of their own, as in `(a{3,})?`.
pub(super) fn run(
    class: Symbols,
    lengths: impl Iterator<Item = usize> + Clone,
    dice: &mut Dice,
) -> Item {
    let seen = Count::spanning(lengths.clone()).unwrap_or(Count::ONCE);
    match Count::spanning(lengths.filter(|&length| length > 0)) {
        Some(filled) if seen.min == 0 && filled.min > 1 && dice.chance(0.65) => {
            Item::optional(vec![Item::run(class, count(filled, dice))])
        }
        _ => Item::run(class, count(seen, dice)),
    }
}
