//! Matching straight from the tree, with no automaton and no backtracking.

use super::Regex;

/// Places between characters, ascending and distinct.
type Places = Vec<usize>;

impl Regex {
    /// Whether the whole of `text` matches. For many strings, a [`Language`](crate::Language) is
    /// faster.
    #[must_use]
    pub fn matches(&self, text: &str) -> bool {
        let text: Vec<char> = text.chars().collect();
        self.ends(&text, vec![0]).last() == Some(&text.len())
    }

    /// Where in `text` a match can end that begins at one of `starts`.
    pub(crate) fn ends(&self, text: &[char], mut starts: Places) -> Places {
        if starts.is_empty() {
            return starts;
        }
        match self {
            Self::Set(set) => {
                starts.retain_mut(|place| {
                    *place += 1;
                    text.get(*place - 1).is_some_and(|&c| set.contains(c))
                });
                starts
            }
            Self::Concat(parts) => parts.iter().fold(starts, |at, part| part.ends(text, at)),
            Self::Alt(branches) => {
                let mut ends: Places =
                    branches.iter().flat_map(|branch| branch.ends(text, starts.clone())).collect();
                ends.sort_unstable();
                ends.dedup();
                ends
            }
            Self::Repeat { body, min, max } => {
                // Any other body takes a character each time, so the text's length bounds the loop.
                let required = if body.is_nullable() { 0 } else { *min };
                for _ in 0..(required as usize).min(text.len() + 1) {
                    starts = body.ends(text, starts);
                }
                body.ends_within(max.map_or(u32::MAX, |max| max - required), text, starts)
            }
        }
    }

    /// Where up to `rounds` matches in a row can end. Each place is extended only once.
    fn ends_within(&self, rounds: u32, text: &[char], mut fresh: Places) -> Places {
        let mut reached = vec![false; text.len() + 1];
        for round in 0..=rounds {
            fresh.retain(|&place| !std::mem::replace(&mut reached[place], true));
            if fresh.is_empty() || round == rounds {
                break;
            }
            fresh = self.ends(text, fresh);
        }
        (0..reached.len()).filter(|&place| reached[place]).collect()
    }
}
