//! Spelling a regex so that a search finds each string whole.
//!
//! Most engines take the first branch that fits, and not the longest. So `[1-9]|3[01]` finds only
//! the `3` of `31`, though it matches all of it when it is anchored.

use std::cmp::Reverse;

use crate::{Examples, Finder, Language, Regex};

/// Of more examples than this, an even spread is tried.
const MAX_TRIED: usize = 20_000;
/// The most examples that are spelled out, where no order of the branches will do.
const MAX_SPELLED_OUT: usize = Examples::MAX_CHECKED;

impl Regex {
    /// A spelling of the same language in which a search finds the whole of each example that
    /// matches. It is this one, if that will do.
    ///
    /// ```
    /// let isbn: regex_model::Regex = "[0-9]+|[0-9]{9}X".parse()?;
    /// assert_eq!(isbn.searchable(&[]).to_string(), "[0-9]{9}X|[0-9]+");
    /// # Ok::<(), regex_model::Error>(())
    /// ```
    #[must_use]
    pub fn searchable(&self, examples: &[String]) -> Self {
        let spread = examples.iter().step_by(examples.len().div_ceil(MAX_TRIED).max(1));
        let (examples, probes) = (spread.collect::<Vec<_>>(), probes(self));
        let flaws =
            |regex: &Self| (cut_short(regex, &examples).len(), cut_short(regex, &probes).len());
        let rebuilt = std::iter::once_with(|| Language::of(self).ok()?.to_regex().ok()).flatten();
        let shapes = std::iter::once(self.clone()).chain(rebuilt.filter(|it| !it.may_backtrack()));
        let mut others =
            shapes.flat_map(|it| [sorted(&it, least_length), sorted(&it, Self::longest)]);
        let mut best = (flaws(self), self.clone());
        while best.0 != (0, 0)
            && let Some(other) = others.next()
        {
            best = std::cmp::min_by_key(best, (flaws(&other), other), |(flaws, _)| *flaws);
        }
        let ((missed, _), regex) = best;
        if missed == 0 { regex } else { with_examples_first(&regex, &examples) }
    }
}

/// Those of `texts` that match, but of which a search finds only a part.
fn cut_short<'a>(regex: &Regex, texts: &'a [impl AsRef<str>]) -> Vec<&'a str> {
    let Ok(finder) = Finder::new(regex) else { return Vec::new() };
    let is_cut = |text: &&str| {
        finder.first(text).is_some_and(|span| span.start == 0 && span.end < text.len())
    };
    let mut cut: Vec<_> = texts.iter().map(AsRef::as_ref).filter(is_cut).collect();
    let matches = regex.matcher(cut.len());
    cut.retain(|text| matches(text));
    cut
}

/// Puts the longer branches of every choice first.
fn sorted(regex: &Regex, length: fn(&Regex) -> u32) -> Regex {
    let regex = regex.map_children(|child| sorted(child, length));
    let mut branches = regex.branches().to_vec();
    branches.sort_by_key(|it| Reverse((length(it), least_length(it), it.longest())));
    Regex::alt(branches)
}

fn least_length(regex: &Regex) -> u32 {
    let lengths = regex.children().iter().map(least_length);
    match regex {
        Regex::Set(_) => 1,
        Regex::Alt(_) => lengths.min().unwrap_or(0),
        _ => lengths.fold(0, u32::saturating_add).saturating_mul(regex.as_repeat().1),
    }
}

/// An example that is spelled out may cut a longer one short, which must then be spelled out too.
fn with_examples_first(regex: &Regex, examples: &[&String]) -> Regex {
    let (mut spelled, mut first) = (regex.clone(), Vec::new());
    loop {
        let missed = cut_short(&spelled, examples);
        if missed.is_empty() || first.len() + missed.len() > MAX_SPELLED_OUT {
            return spelled;
        }
        first.extend(missed);
        first.sort_by_key(|text| Reverse(text.len()));
        spelled = Regex::alt(first.iter().map(|text| Regex::literal(text)).chain([regex.clone()]));
    }
}

/// Strings that match, and that between them take each branch, and skip and take each option. They
/// stand for the strings that are not among the examples.
pub(super) fn probes(regex: &Regex) -> Vec<String> {
    const MOST: usize = 64;
    let mut strings: Vec<String> = match regex {
        Regex::Set(set) => set.chars().take(1).map(String::from).collect(),
        Regex::Alt(branches) => branches.iter().flat_map(probes).collect(),
        Regex::Concat(parts) => parts.iter().fold(vec![String::new()], |starts, part| {
            let ends = probes(part);
            let rows =
                starts.iter().flat_map(|start| ends.iter().map(move |end| format!("{start}{end}")));
            let step = (starts.len() * ends.len()).div_ceil(MOST) | 1;
            rows.step_by(step).collect()
        }),
        Regex::Repeat { body, min, max } => {
            let counts = *min..=max.unwrap_or(u32::MAX).min(min.saturating_add(1));
            let bodies = probes(body);
            counts
                .flat_map(|count| bodies.iter().map(move |it| it.repeat(count as usize)))
                .collect()
        }
    };
    strings.dedup();
    strings
}
