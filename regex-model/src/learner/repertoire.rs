//! The characters that can be typed, in blocks.

use super::fields::Fields;
use super::pattern::{Atom, Item, Sort};
use crate::CharSet;

/// The first blocks are the digits, the small letters, the capitals, the space and the marks. Any
/// others are parts of scripts.
pub(super) const MARKS: usize = 4;

/// Printable ASCII, the scripts that the examples use, and their other characters. The model is
/// conditional on it.
#[derive(Clone, Debug)]
pub(super) struct Repertoire {
    pub keys: CharSet,
    pub blocks: Vec<CharSet>,
    /// The keys beyond printable ASCII that the examples use.
    pub unusual: CharSet,
    /// What is typed in place of a value that is missing.
    pub placeholders: Atom,
}

impl Repertoire {
    pub fn new(typed: &CharSet, alphabet: Option<&CharSet>, fields: &Fields) -> Self {
        let ascii = CharSet::printable_ascii();
        let unusual = typed.difference(&ascii);
        let scripts: Vec<&CharSet> = (fields.entries.iter())
            .filter_map(|entry| match &entry.atom {
                Atom::Class(_, set) if entry.kind == "script" => Some(set),
                _ => None,
            })
            .filter(|script| script.intersects(&unusual))
            .collect();
        let foreign = scripts.iter().fold(CharSet::default(), |all, script| all.union(script));
        let keys = foreign.union(&ascii).union(typed);
        let keys = alphabet.map_or_else(|| keys.clone(), |alphabet| keys.intersection(alphabet));
        let mut blocks: Vec<CharSet> = [('0', '9'), ('a', 'z'), ('A', 'Z'), (' ', ' ')]
            .map(|(first, last)| CharSet::range(first, last).intersection(&keys))
            .into();
        let foreign = foreign.difference(&ascii).intersection(&keys);
        blocks.push(blocks.iter().fold(keys.difference(&foreign), |left, it| left.difference(it)));
        blocks.extend(CharSet::partition(&foreign, scripts));
        let placeholders = fields.entries.iter().filter(|entry| entry.kind == "dirt");
        let placeholders =
            Atom::choice(placeholders.map(|it| [Item::once(it.atom.clone())].into()).collect());
        Self { keys, blocks, unusual, placeholders }
    }

    pub fn block(&self, c: char) -> usize {
        self.blocks.iter().position(|block| block.contains(c)).unwrap_or(MARKS)
    }

    /// The share of each block that is in `set`.
    pub fn shares(&self, set: &CharSet) -> Vec<f32> {
        let share = |it: &CharSet| it.intersection(set).len() as f32 / it.len().max(1) as f32;
        self.blocks.iter().map(share).collect()
    }

    /// The blocks that hold the characters of `sort`, less any others.
    pub fn blocks_of(&self, sort: Sort) -> Vec<CharSet> {
        let of_sort = |block: &CharSet| block.chars().filter(|&c| Sort::of(c) == sort).collect();
        self.blocks.iter().map(of_sort).filter(|block: &CharSet| !block.is_empty()).collect()
    }
}
