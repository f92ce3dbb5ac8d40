//! The regex tree.

use std::sync::Arc;

use super::CharSet;

/// A regular expression, matched against whole strings. Cloning shares the subtrees.
///
/// Equality compares spellings; [`Language`](crate::Language) compares meanings. It prints in the
/// syntax that Rust's `regex` and Python's `re` share, and parses from Rust's.
///
/// ```
/// use regex_model::{CharSet, Regex};
///
/// let digits = Regex::Set(CharSet::range('0', '9')).repeat(1, None);
/// let version = Regex::concat([Regex::literal("v."), digits]);
/// assert_eq!(version.to_string(), r"v\.[0-9]+");
/// assert!(version.matches("v.12") && !version.matches("v.12b"));
/// assert_eq!(version, r"v\.[0-9]+".parse()?);
/// # Ok::<(), regex_model::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Regex {
    /// One character of the set.
    Set(CharSet),
    /// The parts one after another. With no parts, the empty string.
    Concat(Arc<[Regex]>),
    /// Any one of the branches.
    Alt(Arc<[Regex]>),
    /// The body, from `min` to `max` times.
    Repeat {
        /// What is repeated.
        body: Arc<Regex>,
        /// The fewest repeats.
        min: u32,
        /// The most repeats, at least `min`; `None` for no bound.
        max: Option<u32>,
    },
}

impl Regex {
    /// Matches the empty string alone.
    #[must_use]
    pub fn empty() -> Self {
        Self::Concat(Arc::default())
    }

    /// Matches no string.
    #[must_use]
    pub fn nothing() -> Self {
        Self::Set(CharSet::default())
    }

    /// Matches the character `c`.
    #[must_use]
    pub fn char(c: char) -> Self {
        Self::Set(CharSet::single(c))
    }

    /// Matches `text` alone.
    #[must_use]
    pub fn literal(text: &str) -> Self {
        Self::concat(text.chars().map(Self::char))
    }

    /// The parts in a row, with nested rows flattened.
    pub fn concat(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for part in parts {
            match part {
                Self::Concat(inner) => flat.extend_from_slice(&inner),
                _ if part.is_nothing() => return part,
                _ => flat.push(part),
            }
        }
        if flat.len() == 1 { flat.swap_remove(0) } else { Self::Concat(flat.into()) }
    }

    /// A choice of the branches, with nested choices flattened.
    pub fn alt(branches: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for branch in branches {
            flat.extend(branch.branches().iter().filter(|inner| !inner.is_nothing()).cloned());
        }
        match flat.len() {
            0 => Self::nothing(),
            1 => flat.swap_remove(0),
            _ => Self::Alt(flat.into()),
        }
    }

    /// This regex from `min` to `max` times, or without bound for `None`.
    #[must_use]
    pub fn repeat(self, min: u32, max: Option<u32>) -> Self {
        match (min, max) {
            (_, Some(max)) if max < min => Self::nothing(),
            (1, Some(1)) => self,
            (_, Some(0)) => Self::empty(),
            (0, _) if self.is_nothing() => Self::empty(),
            _ if self.is_nothing() || self.parts().is_empty() => self,
            _ => Self::Repeat { body: Arc::new(self), min, max },
        }
    }

    /// This regex or the empty string.
    #[must_use]
    pub fn optional(self) -> Self {
        self.repeat(0, Some(1))
    }

    /// This regex any number of times.
    #[must_use]
    pub fn star(self) -> Self {
        self.repeat(0, None)
    }

    /// The regex seen as a row: its parts if it is one, or else itself.
    #[must_use]
    pub fn parts(&self) -> &[Self] {
        if let Self::Concat(parts) = self { parts } else { std::slice::from_ref(self) }
    }

    /// The regex seen as a choice: its branches if it is one, or else itself.
    #[must_use]
    pub fn branches(&self) -> &[Self] {
        if let Self::Alt(branches) = self { branches } else { std::slice::from_ref(self) }
    }

    /// The regex seen as a repeat: its body and bounds if it is one, or else itself, once.
    #[must_use]
    pub fn as_repeat(&self) -> (&Self, u32, Option<u32>) {
        match self {
            Self::Repeat { body, min, max } => (body, *min, *max),
            _ => (self, 1, Some(1)),
        }
    }

    /// The direct subtrees.
    #[must_use]
    pub fn children(&self) -> &[Self] {
        match self {
            Self::Set(_) => &[],
            Self::Concat(children) | Self::Alt(children) => children,
            Self::Repeat { body, .. } => std::slice::from_ref(body),
        }
    }

    /// The same node over changed subtrees.
    #[must_use]
    pub fn map_children(&self, mut change: impl FnMut(&Self) -> Self) -> Self {
        match self {
            Self::Set(_) => self.clone(),
            Self::Concat(parts) => Self::concat(parts.iter().map(change)),
            Self::Alt(branches) => Self::alt(branches.iter().map(change)),
            Self::Repeat { body, min, max } => change(body).repeat(*min, *max),
        }
    }

    /// The same node with the subtree at `index` replaced.
    #[must_use]
    pub fn with_child(&self, index: usize, new: &Self) -> Self {
        let mut places = 0..;
        self.map_children(|old| if places.next() == Some(index) { new } else { old }.clone())
    }

    /// The same tree with each character set changed.
    #[must_use]
    pub fn map_sets(&self, change: &impl Fn(&CharSet) -> CharSet) -> Self {
        match self {
            Self::Set(set) => Self::Set(change(set)),
            _ => self.map_children(|child| child.map_sets(change)),
        }
    }

    /// The regex of the same strings, each read from its end.
    pub(crate) fn reversed(&self) -> Self {
        match self {
            Self::Concat(parts) => Self::concat(parts.iter().rev().map(Self::reversed)),
            _ => self.map_children(Self::reversed),
        }
    }

    /// The number of nodes.
    #[must_use]
    pub fn size(&self) -> usize {
        1 + self.children().iter().map(Self::size).sum::<usize>()
    }

    /// Every character that occurs in one of its sets.
    #[must_use]
    pub fn chars(&self) -> CharSet {
        match self {
            Self::Set(set) => set.clone(),
            _ => self.children().iter().fold(CharSet::default(), |all, c| all.union(&c.chars())),
        }
    }

    /// Whether it matches the empty string.
    #[must_use]
    pub fn is_nullable(&self) -> bool {
        match self {
            Self::Set(_) => false,
            Self::Concat(parts) => parts.iter().all(Self::is_nullable),
            Self::Alt(branches) => branches.iter().any(Self::is_nullable),
            Self::Repeat { body, min, .. } => *min == 0 || body.is_nullable(),
        }
    }

    /// The length of its longest match, or `u32::MAX` when there is no bound.
    pub(crate) fn longest(&self) -> u32 {
        match self {
            Self::Set(_) => 1,
            Self::Concat(parts) => parts.iter().map(Self::longest).fold(0, u32::saturating_add),
            Self::Alt(branches) => branches.iter().map(Self::longest).max().unwrap_or(0),
            Self::Repeat { body, max, .. } => {
                body.longest().saturating_mul(max.unwrap_or(u32::MAX))
            }
        }
    }

    /// The text that it spells, if it is only characters in a row, each a fixed number of times.
    #[must_use]
    pub fn as_literal(&self) -> Option<String> {
        let mut text = String::new();
        for part in self.parts() {
            let (Self::Set(set), min, max) = part.as_repeat() else { return None };
            let c = set.as_single().filter(|_| max == Some(min))?;
            text.extend(std::iter::repeat_n(c, min as usize));
        }
        Some(text)
    }

    fn is_nothing(&self) -> bool {
        matches!(self, Self::Set(set) if set.is_empty())
    }
}
