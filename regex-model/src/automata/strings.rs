//! Readable members of a language.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::{Language, State};
use crate::CharSet;

/// The search for a near string gives up after this many places.
const MAX_VISITS: usize = 500_000;
/// What one edit costs, beside at most 4 for an odd character.
const EDIT: u32 = 8;
/// A character that cannot be seen is worth many edits to avoid.
const INVISIBLE: u32 = 20 * EDIT;

impl CharSet {
    /// The member that is easiest to read: a letter or digit if there is one, then punctuation,
    /// then anything visible.
    #[must_use]
    pub fn readable(&self) -> Option<char> {
        let favourites = ('a'..='z').chain('1'..='9').chain('A'..='Z').chain("0-_.".chars());
        (favourites.filter(|&c| self.contains(c)))
            .chain(self.ranges().flat_map(|range| range.take(64)))
            .take(256)
            .min_by_key(|&c| oddness(c))
    }

    /// A readable member to stand in for `original`: of the same kind, if there is one.
    fn readable_like(&self, original: char) -> Option<char> {
        let kind = ['0'..='9', 'a'..='z', 'A'..='Z'].into_iter().find(|r| r.contains(&original));
        let alike =
            kind.and_then(|kind| (original..=*kind.end()).chain(kind).find(|&c| self.contains(c)));
        alike.or_else(|| self.readable())
    }
}

fn oddness(c: char) -> u32 {
    match c {
        _ if c.is_ascii_alphanumeric() => 0,
        _ if c.is_ascii_graphic() => 1,
        _ if c.is_alphanumeric() => 2,
        _ if crate::text::is_visible(c) => 4,
        _ => INVISIBLE,
    }
}

impl Language {
    /// A shortest string of the language, in readable characters; `None` if it has none.
    #[must_use]
    pub fn shortest(&self) -> Option<String> {
        self.nearest("")
    }

    /// The string of the language that the fewest edits make from `text`, with readable
    /// characters put in. It is `None` if the language is empty, or for a search past 500,000 pairs
    /// of a state and a place in `text`.
    ///
    /// ```
    /// let dates = regex_model::Language::of(&"[0-9]{4}-[0-9]{2}".parse()?)?;
    /// assert_eq!(dates.nearest("2024/07").as_deref(), Some("2024-07"));
    /// # Ok::<(), regex_model::Error>(())
    /// ```
    #[must_use]
    pub fn nearest(&self, text: &str) -> Option<String> {
        /// How many characters of `text` are left, and where the automaton is.
        type Node = (usize, State);
        let text: Vec<char> = text.chars().collect();
        let fillers: FxHashMap<&CharSet, char> =
            self.classes.iter().filter_map(|class| Some((class, class.readable()?))).collect();
        let start: Node = (text.len(), self.start()?);
        let mut came_from = FxHashMap::<Node, (Node, Option<char>)>::default();
        let mut queue = BinaryHeap::from([Reverse((0, start, start, None))]);
        while let Some(Reverse((cost, node, parent, written))) = queue.pop() {
            let Entry::Vacant(entry) = came_from.entry(node) else { continue };
            entry.insert((parent, written));
            let (left, state) = node;
            if left == 0 && self.is_accepting(state) {
                let path =
                    std::iter::successors(Some(node), |at| (*at != start).then(|| came_from[at].0));
                let backwards: Vec<char> = path.filter_map(|at| came_from[&at].1).collect();
                return Some(backwards.into_iter().rev().collect());
            }
            if came_from.len() > MAX_VISITS {
                break;
            }
            let mut offer = |extra, to, c| queue.push(Reverse((cost + extra, to, node, c)));
            let next = text.get(text.len() - left).copied();
            if next.is_some() {
                offer(EDIT + 1, (left - 1, state), None);
            }
            for (class, to) in self.edges(state) {
                let filler = fillers[class];
                offer(EDIT + 1 + oddness(filler), (left, to), Some(filler));
                match next {
                    Some(c) if class.contains(c) => offer(0, (left - 1, to), next),
                    Some(c) => {
                        offer(EDIT + oddness(filler), (left - 1, to), class.readable_like(c));
                    }
                    None => {}
                }
            }
        }
        None
    }
}
