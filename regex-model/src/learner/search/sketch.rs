//! The guide: a random row of items that matches all of some strings, found by aligning them.
//!
//! Each step takes a common piece off one end of the strings, or cuts them all at a landmark and
//! sketches the pieces. So a sketch fits its strings by construction, however long they are.

use super::dice::Dice;
use super::generalize;
use super::texts::{Side, Texts, common_length, few_words, paired, symbols};
use crate::learner::language::{Count, Item, Symbols};
use crate::learner::score::Evidence;

/// After this many steps, one run covers whatever is left.
const MAX_STEPS: usize = 48;
/// The boldness of a sketch that takes the obvious class and count every time.
const PLAIN: f64 = 0.03;

#[derive(Clone, Copy)]
enum Step {
    Peel(Side),
    Constant(Side),
    Cover,
    Split,
    Keyword,
    List,
    Repeat,
    Branch,
}

pub(super) struct Sketcher<'a, 'r> {
    evidence: &'a Evidence,
    dice: &'a mut Dice<'r>,
    /// How readily it departs from the plainest reading. Long strings need many plain steps.
    boldness: f64,
    steps_left: usize,
}

impl<'a, 'r> Sketcher<'a, 'r> {
    pub fn new(evidence: &'a Evidence, dice: &'a mut Dice<'r>) -> Self {
        let boldness = dice.pick(&[(PLAIN, 0.8), (0.15, 0.7), (0.6, 1.0), (2.0, 1.0)]);
        Self { evidence, dice, boldness, steps_left: MAX_STEPS }
    }

    /// A row that matches each of `texts`.
    pub fn row(&mut self, mut texts: Texts) -> Vec<Item> {
        let (mut front, mut back) = (Vec::new(), Vec::new());
        while texts.iter().any(|text| !text.is_empty()) {
            let rest = match self.step(&texts) {
                None => {
                    texts.retain(|text| !text.is_empty());
                    Some(vec![Item::optional(self.row(texts.clone()))])
                }
                Some(step @ (Step::Peel(side) | Step::Constant(side))) => {
                    let row = if side == Side::Front { &mut front } else { &mut back };
                    match step {
                        Step::Peel(_) => row.push(self.peel(&mut texts, side)),
                        _ => row.extend(self.constant(&mut texts, side)),
                    }
                    None
                }
                Some(Step::Cover) => Some(vec![self.cover(&texts)]),
                Some(Step::Split) => self.split(&texts),
                Some(Step::Keyword) => self.keyword(&texts),
                Some(Step::List) => self.list(&texts),
                Some(Step::Repeat) => self.repeat(&texts),
                Some(Step::Branch) => self.branch(&texts),
            };
            if let Some(rest) = rest {
                front.extend(rest);
                break;
            }
        }
        front.extend(back.into_iter().rev());
        front
    }

    /// One run that matches each of `texts`, not all of which may be empty.
    pub fn cover(&mut self, texts: &[&[u8]]) -> Item {
        let class = self.class(symbols(texts));
        self.run(class, texts.iter().map(|text| text.len()))
    }

    fn class(&mut self, seen: Symbols) -> Symbols {
        if self.boldness > PLAIN {
            return generalize::class(seen, self.evidence, self.dice);
        }
        generalize::plain_class(seen, self.evidence)
    }

    fn run(&mut self, class: Symbols, lengths: impl Iterator<Item = usize> + Clone) -> Item {
        match Count::spanning(lengths.clone()) {
            Some(seen) if self.boldness <= PLAIN && seen.is_exact() => Item::run(class, seen),
            _ => generalize::run(class, lengths, self.dice),
        }
    }

    /// The next step, or `None` to make the rest optional.
    fn step(&mut self, texts: &[&[u8]]) -> Option<Step> {
        if self.steps_left == 0 {
            return Some(Step::Cover);
        }
        self.steps_left -= 1;
        if texts.iter().any(|text| text.is_empty()) && self.dice.chance(0.6) {
            return None;
        }
        let marks = symbols(texts) & self.evidence.classes.alphabet.marks();
        let if_marks = |with: f64, without: f64| if marks.is_empty() { without } else { with };
        let constant = |side| if common_length(texts, side) > 1 { 2.0 } else { 0.0 };
        let bold = self.boldness;
        let is_tiny_alphabet = self.evidence.symbols.len() <= 4;
        let has_keyword = texts[0].len() > 2 && !self.evidence.keywords.is_empty();
        Some(self.dice.pick(&[
            (Step::Peel(Side::Front), 4.0),
            (Step::Peel(Side::Back), 2.5),
            (Step::Constant(Side::Front), constant(Side::Front)),
            (Step::Constant(Side::Back), constant(Side::Back)),
            (Step::Cover, if_marks(bold, 1.0 + bold)),
            (Step::Split, if_marks(if bold > PLAIN { 4.0 } else { 30.0 }, 0.6 * bold)),
            (Step::Keyword, if has_keyword { 3.0 } else { 0.0 }),
            (Step::List, if_marks(2.0, 0.0)),
            (Step::Repeat, if is_tiny_alphabet { 3.0 } else { 0.1 + 0.3 * bold }),
            (Step::Branch, 0.6 * bold),
        ]))
    }

    fn dares(&mut self, odds: f64) -> bool {
        self.dice.chance(odds * self.boldness / (1.0 + odds * self.boldness))
    }

    /// Takes a run of one class off a side of the texts.
    fn peel(&mut self, texts: &mut [&[u8]], side: Side) -> Item {
        let alphabet = &self.evidence.classes.alphabet;
        let edges = texts.iter().filter_map(|text| side.symbol(text, 0));
        let mut seen: Symbols = edges.clone().collect();
        let odds = if alphabet.block_count(seen) > 1 { 2.0 } else { 0.2 };
        if seen.len() > 1 && self.dares(odds) {
            // Some of the texts lack this run.
            let edge = self.dice.any(edges).unwrap_or_default();
            let block = alphabet.block(alphabet.block_of(edge));
            seen = if self.dice.chance(0.5) { Symbols::one(edge) } else { seen & block };
        }
        let class = self.class(seen);
        let mut lengths: Vec<usize> = texts.iter().map(|text| side.run(text, class)).collect();
        let is_wide = alphabet.block_count(class) > 2;
        if self.dares(if is_wide { 3.0 } else { 0.5 }) {
            let filled = lengths.iter().copied().filter(|&length| length > 0);
            let shortest = filled.min().unwrap_or(1);
            let some = 1 + self.dice.below(shortest.min(4));
            // The next item may share characters with this one, so take fewer, or leave some.
            let ways = [((1, 0), 3.0), ((shortest, 0), 2.0), ((some, 0), 2.0), ((4, 0), 0.5)];
            let (most, spare) =
                if self.dice.chance(0.75) { self.dice.pick(&ways) } else { (usize::MAX, some) };
            for length in &mut lengths {
                *length = length.saturating_sub(spare).min(most);
            }
        }
        let is_word = alphabet.size(class) > 1 && lengths.iter().any(|&length| length > 1);
        let mut runs: Texts = Vec::new();
        let lists_words = is_word && self.dares(0.08);
        for (text, &length) in texts.iter_mut().zip(&lengths) {
            if lists_words {
                runs.push(side.take(text, length));
            }
            *text = side.strip(text, length);
        }
        if let Some(words) = few_words(runs) {
            return words;
        }
        self.run(class, lengths.into_iter())
    }

    /// Takes off some of what all the texts have at one side, as literals from the outside in.
    fn constant(&mut self, texts: &mut [&[u8]], side: Side) -> Vec<Item> {
        let common = common_length(texts, side);
        let length = if self.dice.chance(0.6) { common } else { 1 + self.dice.below(common) };
        let literals = (0..length).filter_map(|at| side.symbol(texts[0], at));
        let literals = literals.map(Item::literal).collect();
        texts.iter_mut().for_each(|text| *text = side.strip(text, length));
        literals
    }

    /// Cuts each text at its first or last occurrence of a string that they all hold.
    fn split(&mut self, texts: &[&[u8]]) -> Option<Vec<Item>> {
        let shared = texts.iter().map(|text| Symbols::of(text)).reduce(|a, b| a & b)?;
        let marks = shared & self.evidence.classes.alphabet.marks();
        let landmarks = if marks.is_empty() || self.dares(0.3) { shared } else { marks };
        let first = texts[0];
        let start = self.dice.any((0..first.len()).filter(|&at| landmarks.contains(first[at])))?;
        let is_shared = |end: &usize| {
            let wanted = &first[start..*end];
            texts.iter().all(|text| text.windows(wanted.len()).any(|window| window == wanted))
        };
        let longest = if self.dice.chance(0.5) { 1 } else { 8 };
        let end = (start + 1..=first.len()).take(longest).take_while(is_shared).last()?;
        let (landmark, is_first) = (&first[start..end], self.dice.chance(0.6));
        let cuts = texts.iter().filter_map(|text| {
            let mut windows = text.windows(landmark.len());
            let holds = |window: &[u8]| window == landmark;
            let at = if is_first { windows.position(holds) } else { windows.rposition(holds) }?;
            Some((&text[..at], &text[at + landmark.len()..]))
        });
        let (before, after) = cuts.unzip();
        let mut row = self.row(before);
        row.extend(landmark.iter().copied().map(Item::literal));
        row.extend(self.row(after));
        Some(row)
    }

    /// Cuts each text at a word that they all hold, each in a case of its own.
    fn keyword(&mut self, texts: &[&[u8]]) -> Option<Vec<Item>> {
        let keyword = self.dice.any(self.evidence.keywords.iter())?;
        let cut = |text: &&'_ [u8]| {
            text.windows(keyword.len()).position(|window| window.eq_ignore_ascii_case(keyword))
        };
        let cuts: Vec<usize> = texts.iter().map(cut).collect::<Option<_>>()?;
        let pieces = texts.iter().zip(cuts);
        let spellings = pieces.clone().map(|(text, at)| &text[at..at + keyword.len()]);
        let mut row = self.row(pieces.clone().map(|(text, at)| &text[..at]).collect());
        row.push(few_words(spellings.collect())?);
        row.extend(self.row(pieces.map(|(text, at)| &text[at + keyword.len()..]).collect()));
        Some(row)
    }

    /// Reads the texts as elements between separators.
    fn list(&mut self, texts: &[&[u8]]) -> Option<Vec<Item>> {
        let marks = symbols(texts) & self.evidence.classes.alphabet.marks();
        let mark = self.dice.any(marks.iter())?;
        let class = if self.dares(0.3) { marks } else { Symbols::one(mark) };
        let mut elements: Texts = Vec::new();
        let mut counts = Vec::new();
        // Spaces around every separator, as in `a, b` or `1 + 2`, are part of it.
        let pieces = texts.iter().map(|text| text.split(|&symbol| class.contains(symbol)));
        let space_after =
            pieces.clone().all(|pieces| pieces.skip(1).all(|it| it.starts_with(b" ")));
        let space_before = space_after
            && pieces
                .clone()
                .all(|pieces| pieces.rev().skip(1).all(|it| it.len() > 1 && it.ends_with(b" ")));
        for pieces in pieces {
            let count = pieces.clone().count();
            elements.extend(pieces.enumerate().map(|(index, piece)| {
                let start = usize::from(space_after && index > 0);
                &piece[start..piece.len() - usize::from(space_before && index + 1 < count)]
            }));
            counts.push(count);
        }
        let space = Symbols::one(b' ');
        let separator = [space_before.then_some(space), Some(class), space_after.then_some(space)];
        let seen = Count::spanning(counts)?;
        let count = if self.dice.chance(0.4) {
            Count::at_least(1)
        } else {
            generalize::count(seen, self.dice)
        };
        Some(vec![Item::list(self.row(elements), separator.into_iter().flatten().collect(), count)])
    }

    /// Reads the texts as rounds of a fixed width, or that start or end with one symbol.
    fn repeat(&mut self, texts: &[&[u8]]) -> Option<Vec<Item>> {
        let text = self.dice.any(texts.iter().filter(|text| !text.is_empty()))?;
        let (first, last, width) = (text[0], text[text.len() - 1], 2 + self.dice.below(3));
        let alphabet = &self.evidence.classes.alphabet;
        let (way, block) = (self.dice.below(6), alphabet.block(alphabet.block_of(first)));
        let (mut rounds, mut counts): (Texts, _) = (Vec::new(), Vec::new());
        for text in texts {
            let before = rounds.len();
            match way {
                0 => rounds.extend(text.chunks(width)),
                1 => rounds.extend(text.chunk_by(|_, &next| next != first)),
                2 => rounds.extend(text.chunk_by(|&end, _| end != last)),
                3 => rounds.extend(text.chunk_by(|&end, &next| end != last || next == last)),
                4 => rounds.extend(
                    text.chunk_by(|&end, &next| block.contains(end) || !block.contains(next)),
                ),
                _ => rounds.extend(paired(text, first)),
            }
            counts.push(rounds.len() - before);
        }
        let seen = Count::spanning(counts).filter(|seen| seen.max > 1)?;
        rounds.sort_unstable();
        rounds.dedup();
        let count = generalize::count(seen, self.dice);
        Some(vec![Item::choice(vec![self.row(rounds)], count)])
    }

    /// Sorts the texts into groups, by one trait, and sketches a branch for each.
    fn branch(&mut self, texts: &[&[u8]]) -> Option<Vec<Item>> {
        let alphabet = &self.evidence.classes.alphabet;
        let side = if self.dice.chance(0.7) { Side::Front } else { Side::Back };
        let (way, pivot) = (self.dice.below(6), texts[self.dice.below(texts.len())]);
        if way == 0 {
            return Some(vec![few_words(texts.to_vec())?]);
        }
        let mut sorted = texts.to_vec();
        sorted.sort_unstable();
        sorted.dedup();
        let key = |text: &[u8]| match (way, side.symbol(text, 0)) {
            (1, edge) => edge.map(usize::from),
            (2, edge) => edge.map(|edge| alphabet.block_of(edge) as usize),
            (3, _) => Some(text.len()),
            (4, edge) => Some(usize::from(edge == side.symbol(pivot, 0))),
            _ => Some(usize::from(text == pivot)),
        };
        sorted.sort_by_key(|text| key(text));
        let groups = sorted.chunk_by(|a, b| key(a) == key(b));
        if !(2..=4).contains(&groups.clone().count()) {
            return None;
        }
        let branches = groups.map(|group| self.row(group.to_vec())).collect();
        Some(vec![Item::choice(branches, Count::ONCE)])
    }
}
