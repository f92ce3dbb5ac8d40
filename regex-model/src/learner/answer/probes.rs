//! Strings worth asking about: the user's own, changed to test one item of a pattern at a time.

use crate::learner::language::{Block, Count, Item, Matcher, Pattern, Symbols, Verdict};
use crate::learner::score::Evidence;

/// Longer runs than this are not spelled out to test a bound.
const MAX_RUN: usize = 80;

/// Variations on a short positive that test each bound and each class of `pattern`.
pub(super) fn around(pattern: &Pattern, evidence: &Evidence) -> Vec<Vec<u8>> {
    let mut matcher = Matcher::new(pattern);
    let mut parses = Vec::new();
    let spelled = spell(pattern.items(), evidence, Extreme::Most);
    for text in evidence.positive_texts().chain([spelled.as_slice()]) {
        if matcher.parse(text) == Verdict::Accepted {
            parses.extend(matcher.visits().iter().map(|&visit| (text, visit)));
        }
    }
    let shortest = |(text, _): &&(&[u8], _)| (*text == spelled, text.len());
    let mut probes = Vec::new();
    for (number, node) in matcher.nodes().iter().enumerate() {
        let uses = parses.iter().filter(|(_, visit)| visit.node == number);
        let Some(seen) = Count::spanning(uses.clone().map(|(_, visit)| visit.count)) else {
            continue;
        };
        let filled = uses.clone().filter(|(_, visit)| visit.end > visit.start);
        let Some(&(source, filling)) = filled.min_by_key(shortest) else { continue };
        // An item that no positive uses is still tried inside a positive, where there is a place.
        let place = uses.min_by_key(shortest).filter(|_| source == spelled);
        let &(text, visit) = place.unwrap_or(&(source, filling));
        let (before, own, after) =
            (&text[..visit.start], &source[filling.start..filling.end], &text[visit.end..]);
        let mut variants = recounted(node.item, own, seen, evidence);
        if let Some(class) = node.item.class() {
            for symbol in stand_ins(class, own[0], evidence) {
                variants.push([&[symbol], &own[1..]].concat());
                variants.push([&own[..own.len() - 1], &[symbol]].concat());
            }
        }
        probes.extend(variants.iter().map(|variant| [before, variant, after].concat()));
    }
    probes
}

/// A positive with all but its ends replaced by a bit of everything. When nearly every answer is
/// yes, the rule may be far looser than any candidate, and small steps would take long to show it.
pub(super) fn leaps(evidence: &Evidence) -> Vec<Vec<u8>> {
    const MEDLEY: &[u8] = b"Z9 a!";
    let is_mostly_yes = evidence.positives.len() >= 2 * evidence.negatives.len() + 5;
    let longest = evidence.positive_texts().last().filter(|_| is_mostly_yes);
    let Some(&[first, .., last]) = longest else { return Vec::new() };
    let leaps = [[&[first], MEDLEY, &[last]].concat(), [MEDLEY, &[last]].concat()];
    let was_refused = |text: &Vec<u8>| text.windows(MEDLEY.len()).any(|part| part == MEDLEY);
    if evidence.negatives.iter().any(was_refused) { Vec::new() } else { leaps.into() }
}

/// The strings that take every count of `pattern` at one extreme: each tests them all at once.
pub(super) fn extremes(pattern: &Pattern, evidence: &Evidence) -> [Vec<u8>; 3] {
    [Extreme::Fewest, Extreme::FewestButOne, Extreme::Most]
        .map(|at| spell(pattern.items(), evidence, at))
}

#[derive(Clone, Copy, PartialEq)]
enum Extreme {
    Fewest,
    /// As few as can be, without leaving an optional item out.
    FewestButOne,
    Most,
}

fn spell(row: &[Item], evidence: &Evidence, extreme: Extreme) -> Vec<u8> {
    let spell_item = |item: &Item| {
        let times = match extreme {
            Extreme::Fewest => item.count.min,
            Extreme::FewestButOne => item.count.min.max(1),
            Extreme::Most if item.count.is_unbounded() && item.class().is_none() => {
                item.count.min + 1
            }
            Extreme::Most if item.count.is_unbounded() => item.count.min.max(4) + 1,
            Extreme::Most => item.count.max,
        };
        rounds(item, times, evidence, extreme)
    };
    row.iter().flat_map(spell_item).collect()
}

fn rounds(item: &Item, times: usize, evidence: &Evidence, extreme: Extreme) -> Vec<u8> {
    if let Some(class) = item.class() {
        let members = familiar(class, evidence);
        let blocks = Block::ALL.map(|block| members & evidence.classes.alphabet.block(block));
        let varied = blocks.iter().filter_map(|block| block.iter().last());
        return match extreme {
            Extreme::Most => varied.cycle().take(times).collect(),
            _ => members.iter().cycle().take(times).collect(),
        };
    }
    let separator: Vec<u8> =
        item.separator().iter().filter_map(|class| class.iter().next()).collect();
    let branches = item.branches().iter().cycle().skip(usize::from(extreme == Extreme::Most));
    let rounds: Vec<Vec<u8>> =
        branches.take(times).map(|row| spell(row, evidence, extreme)).collect();
    rounds.join(separator.as_slice())
}

/// The members of `class` that the examples use, or failing that all but its white space.
fn familiar(class: Symbols, evidence: &Evidence) -> Symbols {
    let visible = class - Symbols::WHITE_SPACE - evidence.classes.alphabet.vague();
    [visible & evidence.symbols, visible].into_iter().find(|set| !set.is_empty()).unwrap_or(class)
}

/// What `item` matched, `own`, with counts at and beyond its bounds and those that were `seen`.
fn recounted(item: &Item, own: &[u8], seen: Count, evidence: &Evidence) -> Vec<Vec<u8>> {
    let Count { min, max } = item.count;
    let mut counts = vec![0, 1, 2, min.saturating_sub(1), min, min + 1, seen.min.saturating_sub(1)];
    counts.extend([max, max + 1, seen.max + 1, seen.max + 2, seen.max + 5, 2 * seen.max + 6]);
    counts.retain(|&count| count <= if item.class().is_some() { MAX_RUN } else { seen.max + 2 });
    counts.sort_unstable();
    counts.dedup();
    let spelled = |count| match item.class() {
        Some(_) => own.iter().copied().cycle().take(count).collect(),
        None => rounds(item, count, evidence, Extreme::FewestButOne),
    };
    counts.into_iter().map(spelled).collect()
}

/// Symbols to try in the place of `own`: from each block, inside and outside `class`, at its ends
/// and among those that the examples use.
fn stand_ins(class: Symbols, own: u8, evidence: &Evidence) -> impl Iterator<Item = u8> {
    let alphabet = &evidence.classes.alphabet;
    let askable = alphabet.universe() - alphabet.vague() - Symbols::range(b'\t', b'\r');
    let mut chosen = (Symbols::of(b"!_-. ") | (evidence.symbols & alphabet.marks())) & askable;
    for block in Block::ALL {
        let members = alphabet.block(block) & askable;
        let parts = [members & class, members - class, (members - class) & evidence.symbols];
        let is_own = block == alphabet.block_of(own);
        for (first, last) in parts.into_iter().filter_map(Symbols::ends) {
            chosen |= if is_own { Symbols::of(&[first, last]) } else { Symbols::one(last) };
        }
    }
    (chosen - Symbols::one(own)).iter()
}
