//! The fixed distributions of atoms, among which the prior chooses.

use std::sync::Arc;

use ppl_infer::prelude::Random;
use rustc_hash::FxHashMap;

use crate::CharSet;
use crate::learner::fields::Fields;
use crate::learner::odds::Spread;
use crate::learner::pattern::{Atom, Field, Origin, Sort};
use crate::learner::repertoire::Repertoire;

/// The marks that regexes mostly use, and how much likelier each is than another.
const COMMON_MARKS: (&str, f64) = (" -.,:/_", 6.0);
/// How many marks a set of them is expected to hold.
const MARKS_IN_A_SET: f64 = 1.5;
/// The chance that a word's next letter is of the block of the last, without drawing one afresh.
const STAYS_IN_BLOCK: f64 = 0.7;
const TOKEN_LENGTH: Spread = Spread::Tail(2, 8.0);
const SET_SIZE: Spread = Spread::Tail(2, 2.5);
/// A range of integers starts at 0 or 1 this often, and ends on a round number or just before one.
const ROUND: f64 = 0.8;
const PADDED: f64 = 0.3;
const RANGE_END: Spread = Spread::Tail(2, 200.0);

/// A distribution of atoms of one sort.
pub(super) enum Form {
    Listed(Vec<(Atom, f64)>, FxHashMap<Atom, f64>),
    /// A token of this length, whose characters come from these blocks.
    Spelled(Spread, Vec<CharSet>),
    /// Some marks, with one of these classes: added to it, or taken from it if it is wide.
    Marked(Sort, Vec<CharSet>),
    /// A few characters of one of these sets.
    Subset(Spread, Vec<CharSet>),
    Integers,
    /// A word, whose letters may each be small or capital.
    AnyCase(Box<Form>),
}

pub(in crate::learner) struct Forms {
    /// By sort, in the order of the tables of [`Topic::Form`](crate::learner::odds::Topic).
    pub(super) by_sort: [Vec<Form>; 9],
    /// Each mark, and the chance that a set holds it.
    marks: Vec<(char, f64)>,
    /// The log chance that a set holds no mark.
    log_unmarked: f64,
    /// The classes that have names, smallest first.
    pub named: Vec<(Sort, CharSet)>,
    /// Those that may take marks.
    pub bases: Vec<CharSet>,
    /// Each field, with the characters that it can hold.
    pub fields: Vec<(Arc<Field>, CharSet)>,
}

impl Forms {
    pub fn new(repertoire: &Repertoire, fields: &Fields) -> Self {
        let entries = fields.entries.iter().filter(|entry| match &entry.atom {
            Atom::Class(_, set) if entry.kind == "script" => set.intersects(&repertoire.unusual),
            Atom::Class(_, set) => set.intersects(&repertoire.keys),
            _ => true,
        });
        let named = |kind: &str| {
            listed(
                entries.clone().filter(|it| it.kind == kind).map(|it| (it.atom.clone(), it.weight)),
            )
        };
        let (mut classes, mut bases, mut known) = (Vec::new(), Vec::new(), Vec::new());
        for entry in entries.clone() {
            match &entry.atom {
                Atom::Class(sort, set) => {
                    classes.push((*sort, set.clone()));
                    let is_base = !["hex", "any", "not-class", "set"].contains(&entry.kind);
                    bases.extend((is_base && !set.contains('_')).then(|| set.clone()));
                }
                Atom::Field(field) if entry.kind == "field" => {
                    known.push((field.clone(), field.regex.chars()))
                }
                _ => {}
            }
        }
        classes.sort_by_key(|(_, set)| set.len());
        bases.sort_by_key(CharSet::len);

        let weight = |c| if COMMON_MARKS.0.contains(c) { COMMON_MARKS.1 } else { 1.0 };
        let marks = repertoire.blocks_of(Sort::Mark);
        let marks = marks.iter().flat_map(CharSet::chars).map(|c| (c, weight(c)));
        let total: f64 = marks.clone().map(|(_, weight)| weight).sum();
        let text = |(c, weight)| (Atom::Text([c].into()), weight);
        let [letters, digits] = [Sort::Word, Sort::Number].map(|sort| repertoire.blocks_of(sort));
        let one = Spread::Even(1, 1);
        let alike = repertoire.blocks.iter().filter(|block| block.len() > 1).cloned().collect();
        let cased = |block: usize| {
            let blocks = [repertoire.blocks[block].clone()].into_iter().filter(|it| !it.is_empty());
            Form::Spelled(TOKEN_LENGTH, blocks.collect())
        };
        let usual = |keys: &str| {
            listed(keys.chars().filter(|&c| repertoire.keys.contains(c)).map(|c| text((c, 1.0))))
        };
        let keys = repertoire.keys.chars().filter(char::is_ascii_alphanumeric);
        let all_but = |c| (Atom::Class(Sort::Wide, CharSet::single(c).complement()), 1.0);
        let by_sort = [
            vec![
                Form::Spelled(one, letters.clone()),
                usual("aaabbcxyz"),
                cased(1),
                cased(2),
                Form::Spelled(TOKEN_LENGTH, letters),
                named("word"),
            ],
            vec![
                Form::Spelled(one, digits.clone()),
                usual("01"),
                Form::Spelled(TOKEN_LENGTH, digits),
            ],
            vec![
                listed(marks.clone().filter(|it| it.0 == ' ').map(text)),
                listed(marks.clone().filter(|it| it.0 != ' ').map(text)),
                Form::Marked(Sort::Mark, vec![CharSet::default()]),
            ],
            vec![named("digit"), listed(ranges(Sort::Digits, "0123456789"))],
            vec![
                named("lower"),
                named("upper"),
                named("both"),
                named("script"),
                listed(
                    ranges(Sort::Letters, "abcdefghijklmnopqrstuvwxyz")
                        .chain(ranges(Sort::Letters, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")),
                ),
            ],
            vec![named("alnum"), named("hex"), Form::Marked(Sort::Mixed, bases.clone())],
            vec![
                named("any"),
                Form::Marked(Sort::Wide, vec![CharSet::all()]),
                listed(keys.map(all_but)),
                named("not-class"),
            ],
            vec![
                Form::Subset(SET_SIZE, alike),
                Form::Subset(SET_SIZE, vec![repertoire.keys.clone()]),
                Form::Subset(Spread::Even(2, 2), vec![repertoire.keys.clone()]),
                named("set"),
            ],
            vec![named("field"), Form::Integers, Form::AnyCase(cased(1).into())],
        ];
        let held = |(c, weight): (char, f64)| (c, (MARKS_IN_A_SET * weight / total).min(0.5));
        let marks: Vec<(char, f64)> = marks.map(held).collect();
        let log_unmarked = marks.iter().map(|(_, held)| (1.0 - held).ln()).sum();
        Self { by_sort, marks, log_unmarked, named: classes, bases, fields: known }
    }

    /// Whether `form` has any atom on this repertoire.
    pub(super) fn is_open(&self, form: &Form) -> bool {
        match form {
            Form::Listed(atoms, _) => !atoms.is_empty(),
            Form::Spelled(_, sets) => !sets.is_empty(),
            Form::Marked(_, sets) => !sets.is_empty() && !self.marks.is_empty(),
            Form::Subset(_, sets) => sets.iter().any(|set| set.len() > 1),
            Form::Integers => true,
            Form::AnyCase(words) => self.is_open(words),
        }
    }

    /// The log probability of `atom`, which is of the sort of `form`.
    pub(super) fn log_chance(&self, form: &Form, atom: &Atom) -> f64 {
        let mean = |sets: &[CharSet], chance: &dyn Fn(&CharSet) -> f64| {
            sets.iter().map(chance).sum::<f64>() / sets.len().max(1) as f64
        };
        match (form, atom) {
            (Form::Listed(_, chances), _) => chances.get(atom).map_or(0.0, |&it| it).ln(),
            (Form::Spelled(length, blocks), Atom::Text(text)) => {
                let (mut log, mut last) = (length.chance(text.len()).ln(), None);
                for &c in text.iter().take(if log.is_finite() { usize::MAX } else { 0 }) {
                    let Some(block) = blocks.iter().position(|block| block.contains(c)) else {
                        return f64::NEG_INFINITY;
                    };
                    let stays = if last.is_some() { STAYS_IN_BLOCK } else { 0.0 };
                    let chance = (1.0 - stays) / blocks.len() as f64
                        + stays * f64::from(last == Some(block));
                    log += (chance / blocks[block].len() as f64).ln();
                    last = Some(block);
                }
                log
            }
            (Form::Marked(sort, bases), Atom::Class(_, set)) => {
                let chance = |base: &CharSet| match sort {
                    Sort::Wide => self.chance_of_marks(&base.difference(set)),
                    _ if base.is_subset(set) => self.chance_of_marks(&set.difference(base)),
                    _ => 0.0,
                };
                mean(bases, &chance).ln()
            }
            (Form::Subset(sizes, wholes), Atom::Class(_, set)) => {
                let chance = |whole: &CharSet| {
                    if !set.is_subset(whole) {
                        return 0.0;
                    }
                    // A size too large for the whole stands for all of it.
                    let smaller = || (0..set.len()).map(|size| sizes.chance(size)).sum::<f64>();
                    let size = if set == whole { 1.0 - smaller() } else { sizes.chance(set.len()) };
                    (0..set.len()).fold(size, |p, n| p * (n + 1) as f64 / (whole.len() - n) as f64)
                };
                mean(wholes, &chance).ln()
            }
            (_, Atom::Field(field)) => match (form, &field.origin) {
                (Form::Integers, &Origin::Range(low, high, width)) => {
                    let start = ROUND * Spread::Even(0, 1).chance(low)
                        + (1.0 - ROUND) * RANGE_END.chance(low);
                    let round = round_numbers(low).filter(|&end| end == high).count() as f64;
                    let end = ROUND * round / ROUND_NUMBERS as f64
                        + (1.0 - ROUND) * RANGE_END.chance(high - low);
                    // Zeros in front change nothing where both ends are equally long.
                    let padded = if width > 1 { PADDED } else { 1.0 - PADDED };
                    (start * end * if digits(low) < digits(high) { padded } else { 1.0 }).ln()
                }
                (Form::AnyCase(words), Origin::AnyCase(word)) => self.log_chance(words, word),
                _ => f64::NEG_INFINITY,
            },
            _ => f64::NEG_INFINITY,
        }
    }

    /// Each mark is in the set or not by itself, given that one is.
    fn chance_of_marks(&self, set: &CharSet) -> f64 {
        let held = self.marks.iter().filter(|(mark, _)| set.contains(*mark));
        let (count, odds) = held.fold((0, 1.0), |(n, odds), (_, p)| (n + 1, odds * p / (1.0 - p)));
        if count > 0 && count == set.len() { odds / (-self.log_unmarked).exp_m1() } else { 0.0 }
    }

    pub(super) fn draw(&self, form: &Form, random: &mut Random) -> Atom {
        let member = |set: &CharSet, random: &mut Random| set.chars().nth(random.below(set.len()));
        match form {
            Form::Listed(atoms, _) => {
                atoms[random.pick(&atoms.iter().map(|it| it.1).collect::<Vec<_>>())].0.clone()
            }
            Form::Spelled(length, blocks) => {
                let mut block = random.below(blocks.len());
                let text = (0..length.draw(random)).filter_map(|_| {
                    let c = member(&blocks[block], random);
                    if !random.flip(STAYS_IN_BLOCK) {
                        block = random.below(blocks.len());
                    }
                    c
                });
                Atom::Text(text.collect())
            }
            Form::Marked(sort, bases) => {
                let mut marks = CharSet::default();
                while marks.is_empty() {
                    marks =
                        self.marks.iter().filter(|it| random.flip(it.1)).map(|it| it.0).collect();
                }
                let base = &bases[random.below(bases.len())];
                let set =
                    if *sort == Sort::Wide { base.difference(&marks) } else { base.union(&marks) };
                Atom::Class(*sort, set)
            }
            Form::Subset(sizes, wholes) => {
                let (whole, mut set) = (&wholes[random.below(wholes.len())], CharSet::default());
                for _ in 0..sizes.draw(random) {
                    set = set.union(&member(&whole.difference(&set), random).into_iter().collect());
                }
                Atom::Class(Sort::Set, set)
            }
            Form::Integers => {
                let low = if random.flip(ROUND) { random.below(2) } else { RANGE_END.draw(random) };
                let round = round_numbers(low).nth(random.below(ROUND_NUMBERS));
                let high = round.filter(|_| random.flip(ROUND));
                let high = high.unwrap_or_else(|| low + RANGE_END.draw(random));
                let width = if random.flip(PADDED) { digits(high) } else { 1 };
                Atom::Field(Arc::new(Field::integers(low, high, width)))
            }
            Form::AnyCase(words) => match self.draw(words, random) {
                Atom::Text(word) => Atom::Field(Arc::new(Field::any_case(&word))),
                other => other,
            },
        }
    }
}

fn digits(n: usize) -> usize {
    n.to_string().len()
}

const ROUND_NUMBERS: usize = 50;

/// The first numbers above `low` that are a digit and zeros, or one less.
pub(in crate::learner) fn round_numbers(low: usize) -> impl Iterator<Item = usize> {
    let round = (1..18).flat_map(|zeros| (1..10).map(move |digit| digit * 10_usize.pow(zeros)));
    round.flat_map(|n| [n - 1, n]).filter(move |&n| n > low).take(ROUND_NUMBERS)
}

fn listed(atoms: impl Iterator<Item = (Atom, f64)>) -> Form {
    let atoms: Vec<(Atom, f64)> = atoms.collect();
    let (total, mut chances) = (atoms.iter().map(|it| it.1).sum::<f64>(), FxHashMap::default());
    for (atom, weight) in &atoms {
        *chances.entry(atom.clone()).or_default() += weight / total;
    }
    Form::Listed(atoms, chances)
}

/// The ranges of `chars`, which mostly start where counting does: at 0, 1 or A.
fn ranges(sort: Sort, chars: &'static str) -> impl Iterator<Item = (Atom, f64)> {
    chars.chars().flat_map(move |first| {
        let weight = if "01aA".contains(first) { 2.0 * chars.len() as f64 } else { 1.0 };
        chars.chars().filter(move |&last| last > first).map(move |last| {
            let nonzero = if (first, last) == ('1', '9') { 5.0 } else { 1.0 };
            (Atom::Class(sort, CharSet::range(first, last)), weight * nonzero)
        })
    })
}
