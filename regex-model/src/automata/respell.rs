//! Other spellings of a regex, found by trying small edits and keeping those that change nothing.

use crate::{CharSet, Language, Regex};

/// Each edit tried builds an automaton, so large regexes get only this many.
const MAX_EDITS: usize = 400;

impl Regex {
    /// A spelling of the same language that cannot [backtrack](Self::may_backtrack) badly: this
    /// one if it is safe, or `None` if none of a usable size is found.
    ///
    /// ```
    /// let risky: regex_model::Regex = ".*a.*b.*".parse()?;
    /// assert_eq!(risky.safe_spelling().unwrap().to_string(), r"[^a\n]*a.*b.*");
    /// # Ok::<(), regex_model::Error>(())
    /// ```
    #[must_use]
    pub fn safe_spelling(&self) -> Option<Self> {
        if !self.may_backtrack() {
            return Some(self.clone());
        }
        let language = Language::of(self).ok()?;
        let narrowed =
            self.simplified().edited(&language, narrowings, |regex| !regex.may_backtrack());
        let safe = |regex: &Self| !regex.may_backtrack();
        Some(narrowed).filter(safe).or_else(|| language.to_regex().ok().filter(safe))
    }

    /// The same language without the parts that others make needless: `.*s(.*s)*` becomes `.*s`.
    /// It builds an automaton for each part, so it is far slower than
    /// [`simplified`](Self::simplified).
    #[must_use]
    pub fn pruned(&self) -> Self {
        let prune = |language| self.edited(&language, deletions, |_| false);
        Language::of(self).map_or_else(|_| self.clone(), prune).simplified()
    }

    /// Applies `edits` that keep the language, anywhere in the tree, until `done` or none is left.
    fn edited(&self, language: &Language, edits: Edits, done: fn(&Self) -> bool) -> Self {
        let (mut regex, mut tries) = (self.clone(), 0..MAX_EDITS);
        let keeps_language = |edit: &Self| Language::of(edit).is_ok_and(|new| new == *language);
        while !done(&regex) {
            let Some(edit) = everywhere(&regex, edits)
                .zip(&mut tries)
                .map(|(edit, _)| edit)
                .find(keeps_language)
            else {
                break;
            };
            regex = edit;
        }
        regex
    }
}

/// The changed forms of one node.
type Edits = fn(&Regex) -> Vec<Regex>;

fn everywhere(regex: &Regex, edits: Edits) -> Box<dyn Iterator<Item = Regex> + '_> {
    let below = regex.children().iter().enumerate().flat_map(move |(index, child)| {
        everywhere(child, edits).map(move |edited| regex.with_child(index, &edited))
    });
    Box::new(edits(regex).into_iter().chain(below))
}

/// Removes a branch or an optional part, or takes a repeat at its minimum.
fn deletions(regex: &Regex) -> Vec<Regex> {
    match regex {
        Regex::Alt(branches) => {
            (0..branches.len()).map(|index| regex.with_child(index, &Regex::nothing())).collect()
        }
        Regex::Repeat { body, min, max } if *max != Some(*min) => {
            let fewest = Regex::clone(body).repeat(*min, Some(*min));
            let once = (*min == 0 && *max != Some(1)).then(|| Regex::clone(body).optional());
            std::iter::once(fewest).chain(once).collect()
        }
        _ => Vec::new(),
    }
}

/// Makes a run stop at the first character of the part after it, as `[^,]*,` does.
fn narrowings(regex: &Regex) -> Vec<Regex> {
    let narrow = |(index, pair): (usize, &[Regex])| {
        let (Regex::Set(set), min, None) = pair[0].as_repeat() else { return None };
        let rest: CharSet = set.difference(&pair[1].as_repeat().0.parts().first()?.chars());
        let required = Regex::Set(set.clone()).repeat(min, Some(min));
        let run = Regex::concat([required, Regex::Set(rest.clone()).star()]);
        (rest != *set).then(|| regex.with_child(index, &run))
    };
    regex.parts().windows(2).enumerate().filter_map(narrow).chain(deletions(regex)).collect()
}
