//! Rewrites that keep the language and make a regex read as a person would write it.

use std::cmp::Reverse;

use super::{CharSet, Regex};

impl Regex {
    /// The same language, tidied by local rules: `abb*` becomes `ab+`, and `a|b|()` `[ab]?`.
    ///
    /// ```
    /// let regex: regex_model::Regex = "[0-9][0-9]*(ab|cb)x?x?".parse()?;
    /// assert_eq!(regex.simplified().to_string(), "[0-9]+(ab|cb)x{0,2}");
    /// # Ok::<(), regex_model::Error>(())
    /// ```
    #[must_use]
    pub fn simplified(&self) -> Self {
        match self {
            Self::Set(_) => self.clone(),
            Self::Concat(parts) => {
                let parts = parts.iter().map(|part| without_common_end(part.simplified()));
                with_units_counted(row(parts).parts())
            }
            Self::Alt(branches) => choice(branches.iter().map(Self::simplified)),
            Self::Repeat { body, min, max } => repeat(body.simplified(), *min, *max),
        }
    }
}

/// A choice inside a row has its parentheses anyway, so a mark that ends every branch can follow it.
fn without_common_end(part: Regex) -> Regex {
    let ends: Option<Vec<_>> = part.branches().iter().map(|it| it.parts().split_last()).collect();
    match ends.as_deref() {
        Some(ends @ [(last, _), _, ..])
            if !is_word(last) && ends.iter().all(|(other, _)| other == last) =>
        {
            let starts = ends.iter().map(|(_, start)| Regex::concat(start.iter().cloned()));
            Regex::concat([choice(starts), (*last).clone()])
        }
        _ => part,
    }
}

/// The row with each unit of letters and digits that comes three times or more counted: `(ha){3}`.
fn with_units_counted(mut parts: &[Regex]) -> Regex {
    let is_plain = |part: &Regex| part.chars().chars().all(char::is_alphanumeric);
    let mut counted = Vec::new();
    while let Some(first) = parts.first() {
        let rounds =
            |width| parts.chunks(width).take_while(|&unit| unit == &parts[..width]).count();
        let width = (2..=LONGEST_BODY.min(parts.len() / 3))
            .find(|&width| rounds(width) >= 3 && parts[..width].iter().all(is_plain));
        let (part, taken) = width.map_or((first.clone(), 1), |width| {
            let (unit, times) = (Regex::concat(parts[..width].to_vec()), rounds(width));
            (repeat(unit, times as u32, Some(times as u32)), width * times)
        });
        counted.push(part);
        parts = &parts[taken..];
    }
    Regex::concat(counted)
}

/// Simplified parts in a row, simplified.
pub(crate) fn row(parts: impl IntoIterator<Item = Regex>) -> Regex {
    let mut done: Vec<Regex> = Vec::new();
    for part in parts {
        for part in part.parts() {
            done.push(part.clone());
            while let Some((taken, merged)) = merge_tail(&done) {
                done.truncate(done.len() - taken);
                done.extend_from_slice(merged.parts());
            }
        }
    }
    Regex::concat(done)
}

/// A shorter spelling of the last few parts of a row, and how many of them it replaces.
fn merge_tail(parts: &[Regex]) -> Option<(usize, Regex)> {
    let [.., before, last] = parts else { return None };
    let ((first, first_min, first_max), (second, min, max)) =
        (before.as_repeat(), last.as_repeat());
    if first == second {
        let sum = first_max.zip(max).map(|(a, b)| a.checked_add(b));
        let max = sum.map_or(Some(None), |sum| sum.map(Some))?;
        return Some((2, repeat(first.clone(), first_min.checked_add(min)?, max)));
    }
    // Beside `.*` or `.+`, a repeat need not go past its minimum: `.*s+` is `.*s`.
    if first_max != Some(first_min) && absorbs(last, before) {
        return Some((2, row([first.clone().repeat(first_min, Some(first_min)), last.clone()])));
    }
    if max != Some(min) && absorbs(before, last) {
        return Some((2, row([before.clone(), second.clone().repeat(min, Some(min))])));
    }
    if let Some(words) = whole_words(before, last) {
        return Some((2, words));
    }
    // `ab(ab)*` and `(ab)*ab` are `(ab)+`.
    let once_more = |repeated: &Regex| {
        let (body, min, max) = repeated.as_repeat();
        let max = max.map_or(Some(None), |max| max.checked_add(1).map(Some))?;
        Some((body.parts().len() + 1, body.clone().repeat(min.checked_add(1)?, max)))
    };
    if second.parts().len() > 1 && parts[..parts.len() - 1].ends_with(second.parts()) {
        return once_more(last);
    }
    let is_followed_by_body = |&at: &usize| matches!(&parts[at], Regex::Repeat { body, .. } if body.parts() == &parts[at + 1..]);
    once_more(&parts[(0..parts.len() - 2).rev().take(LONGEST_BODY).find(is_followed_by_body)?])
}

/// Takes a neighbouring letter into a short choice of words: `(jp|pn)g` becomes `jpg|png`.
fn whole_words(left: &Regex, right: &Regex) -> Option<Regex> {
    let (lefts, rights) = (left.branches(), right.branches());
    let is_one_short_choice =
        lefts.len().min(rights.len()) == 1 && (3..=5).contains(&(lefts.len() + rights.len()));
    let words = lefts.iter().flat_map(|a| rights.iter().map(move |b| row([a.clone(), b.clone()])));
    (is_one_short_choice && lefts.iter().chain(rights).all(is_word))
        .then(|| plain_choice(words.collect()))
}

/// Whether it spells a fixed text of letters.
fn is_word(regex: &Regex) -> bool {
    regex.as_literal().is_some_and(|text| text.chars().all(char::is_alphabetic))
}

/// How far back a row is searched for a repeat, which keeps long rows linear.
const LONGEST_BODY: usize = 32;

/// Whether `wide` is an unbounded run of a set that holds every character of `other`.
fn absorbs(wide: &Regex, other: &Regex) -> bool {
    matches!(wide.as_repeat(), (Regex::Set(set), _, None) if other.chars().is_subset(set))
}

/// A repeat of a simplified body, simplified.
pub(crate) fn repeat(body: Regex, min: u32, max: Option<u32>) -> Regex {
    let min = if body.is_nullable() { 0 } else { min };
    if (min, max) == (0, Some(1)) && body.is_nullable() {
        return body;
    }
    if let Regex::Repeat { body: inner, min: low, max: high } = &body {
        // The counts k·low..=k·high leave no gap if the first two such ranges touch.
        let reach =
            |k: u32| high.map_or(if k == 0 { 0 } else { u32::MAX }, |h| h.saturating_mul(k));
        let gapless = max == Some(min)
            || low.saturating_mul(min.saturating_add(1)) <= reach(min).saturating_add(1);
        let most = high.zip(max).map_or(Some(None), |(a, b)| a.checked_mul(b).map(Some));
        if let (true, Some(least), Some(most)) = (gapless, low.checked_mul(min), most) {
            return repeat(Regex::clone(inner), least, most);
        }
    }
    if max.is_none() {
        let loose = loosened(&body);
        if loose != body {
            return repeat(loose, min, None);
        }
    }
    body.repeat(min, max)
}

/// A body with the same star, less the repeats that the star makes needless: `a*b*` gives `[ab]`.
fn loosened(body: &Regex) -> Regex {
    match body {
        Regex::Repeat { body, min: 0 | 1, .. } => loosened(body),
        Regex::Alt(branches) => {
            let loose: Vec<Regex> = branches.iter().map(loosened).collect();
            // Merging could bring a repeat back, so it waits until one has gone.
            if loose == **branches { body.clone() } else { plain_choice(loose) }
        }
        Regex::Concat(parts) if !parts.is_empty() && body.is_nullable() => {
            plain_choice(parts.iter().map(loosened).collect())
        }
        _ => body.clone(),
    }
}

/// The branches in order, without repeats, and with all single characters in one set.
fn plain_choice(branches: Vec<Regex>) -> Regex {
    let (mut singles, mut others) = (CharSet::default(), Vec::new());
    for branch in Regex::alt(branches).branches() {
        match branch {
            Regex::Set(set) => singles = singles.union(set),
            _ => others.push(branch.clone()),
        }
    }
    others.push(Regex::Set(singles));
    // Most engines take the first branch that fits, so inside a text `ab|a` finds more than `a|ab`.
    others.sort_by_cached_key(|branch| (Reverse(branch.longest()), branch.to_string()));
    others.dedup();
    Regex::alt(others)
}

/// A choice of simplified branches, simplified.
pub(crate) fn choice(branches: impl IntoIterator<Item = Regex>) -> Regex {
    let (mut optional, mut required) = (false, Vec::new());
    for branch in Regex::alt(branches).branches() {
        match branch.as_repeat() {
            _ if branch.parts().is_empty() => optional = true,
            (body, 0, Some(1)) => {
                optional = true;
                required.push(body.clone());
            }
            _ => required.push(branch.clone()),
        }
    }
    let mut done: Vec<Regex> = Vec::new();
    for branch in plain_choice(required).branches() {
        let mut branch = branch.clone();
        while let Some((index, merged)) = (done.iter().enumerate())
            .find_map(|(index, other)| Some((index, merge_branches(other, &branch)?)))
        {
            done.remove(index);
            branch = merged;
        }
        done.push(branch);
    }
    let whole = plain_choice(done);
    if optional { repeat(whole, 0, Some(1)) } else { whole }
}

/// One branch for two, where that reads better.
fn merge_branches(left: &Regex, right: &Regex) -> Option<Regex> {
    let ((body, left_min, left_max), (other, right_min, right_max)) =
        (left.as_repeat(), right.as_repeat());
    let reaches = |max: Option<u32>, min: u32| max.is_none_or(|max| max.saturating_add(1) >= min);
    if body == other && reaches(left_max, right_min) && reaches(right_max, left_min) {
        let max = left_max.zip(right_max).map(|(a, b)| a.max(b));
        return Some(repeat(body.clone(), left_min.min(right_min), max));
    }
    let covers = |wide: &Regex, other: &Regex| {
        (wide.is_nullable() && absorbs(wide, other))
            || other.as_literal().is_some_and(|text| wide.matches(&text))
    };
    if covers(left, right) || covers(right, left) {
        return Some(if covers(left, right) { left } else { right }.clone());
    }
    let (ours, theirs) = (left.parts(), right.parts());
    let prefix = ours.iter().zip(theirs).take_while(|(a, b)| a == b).count();
    let (ours, theirs) = (&ours[prefix..], &theirs[prefix..]);
    let suffix = ours.iter().rev().zip(theirs.iter().rev()).take_while(|(a, b)| a == b).count();
    // Words read best whole, as `June|July`, unless one only adds a letter, as in `https?`.
    let adds_a_letter = left.longest().min(right.longest()) > 3
        && ours.iter().chain(theirs).map(Regex::longest).eq([1]);
    let has_word =
        |it: &Regex| it.as_literal().is_some_and(|text| text.contains(char::is_alphabetic));
    if prefix + suffix == 0 || (has_word(left) && has_word(right) && !adds_a_letter) {
        return None;
    }
    let middle = |parts: &[Regex]| Regex::concat(parts[..parts.len() - suffix].iter().cloned());
    let (before, after) = (&left.parts()[..prefix], &ours[ours.len() - suffix..]);
    let differing = choice([middle(ours), middle(theirs)]);
    let merged = row(before.iter().cloned().chain([differing]).chain(after.iter().cloned()));
    let width = |regex: &Regex| regex.to_string().chars().count();
    (width(&merged) <= width(left) + "|".len() + width(right)).then_some(merged)
}
