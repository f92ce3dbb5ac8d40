//! What each candidate means, for someone who cannot read a regex.

mod reading;
mod samples;

use crate::{Answer, CharSet, Examples, Language, Regex};

/// A candidate in words and strings.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Explanation {
    /// The regex in plain English.
    pub reading: String,
    /// A few strings that it accepts, new ones where it has any.
    pub accepts: Vec<String>,
    /// A string on which it differs from the candidate above it.
    pub contrast: Option<Contrast>,
    /// Each branch of its choices, with the examples that take it.
    pub alternatives: Vec<Alternative>,
}

/// A string that only one of two neighbouring candidates accepts.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Contrast {
    /// The string.
    pub text: String,
    /// Whether the lower candidate is the one that accepts it.
    pub accepted: bool,
}

/// One branch of a choice.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Alternative {
    /// The branch alone.
    pub branch: Regex,
    /// How many distinct positive examples can match through it.
    pub count: usize,
    /// The first ten of them.
    pub examples: Vec<String>,
}

const EXAMPLES_LISTED: usize = 10;

impl Answer {
    /// An explanation of each candidate, in order.
    ///
    /// ```
    /// use regex_model::{Answer, Candidate, Examples};
    ///
    /// let examples = Examples::new(["123", "456"], ["12"])?;
    /// let candidates = [("[0-9]{3}", 0.7), ("[0-9]{3,}", 0.3)]
    ///     .map(|(regex, chance)| Candidate::new(regex.parse().unwrap(), chance, &examples));
    /// let explained = Answer { candidates: candidates.into(), question: None }.explain(&examples);
    /// assert_eq!(explained[1].reading, "3 or more digits");
    /// assert_eq!(explained[1].contrast.as_ref().unwrap().text.len(), 4);
    /// # Ok::<(), regex_model::Error>(())
    /// ```
    #[must_use]
    pub fn explain(&self, examples: &Examples) -> Vec<Explanation> {
        let alphabet = examples.alphabet().cloned().unwrap_or_else(CharSet::all);
        let familiar = samples::familiar_characters(examples);
        let mut above = None;
        let explain = |regex: &Regex| {
            let language = Language::over(regex, &alphabet).ok();
            let pair = language.as_ref().zip(above.as_ref());
            let contrast = pair.and_then(|(ours, theirs)| contrast(ours, theirs, examples));
            above = language;
            Explanation {
                reading: regex.reading(),
                accepts: samples::accepted(regex, &alphabet, &familiar, examples),
                contrast,
                alternatives: alternatives(regex, examples),
            }
        };
        self.candidates.iter().map(|candidate| &candidate.regex).map(explain).collect()
    }
}

fn contrast(ours: &Language, theirs: &Language, examples: &Examples) -> Option<Contrast> {
    let difference = ours.symmetric_difference(theirs).ok()?;
    let like = examples.labelled().map(|(text, _)| text).find(|text| !text.is_empty());
    let text = difference.nearest(like.unwrap_or_default()).or_else(|| difference.shortest())?;
    Some(Contrast { accepted: ours.contains(&text), text })
}

fn alternatives(regex: &Regex, examples: &Examples) -> Vec<Alternative> {
    let cover = |(branch, whole): (Regex, Regex)| {
        let matches = whole.matcher(examples.positive().len());
        let mut under = examples.positive().iter().filter(|text| matches(text));
        let examples: Vec<String> = under.by_ref().take(EXAMPLES_LISTED).cloned().collect();
        Alternative { branch, count: examples.len() + under.count(), examples }
    };
    through_each_branch(regex).into_iter().map(cover).collect()
}

/// Each branch of the outermost choices, beside the regex narrowed to the matches that use it.
fn through_each_branch(regex: &Regex) -> Vec<(Regex, Regex)> {
    if let Regex::Alt(branches) = regex {
        return branches.iter().map(|branch| (branch.clone(), branch.clone())).collect();
    }
    let narrow = |index: usize, narrowed: Regex| match regex {
        Regex::Repeat { max: Some(1), .. } => narrowed,
        // The examples match the whole regex, so the other rounds need no counting.
        Regex::Repeat { body, .. } => {
            let others = Regex::clone(body).star();
            Regex::concat([others.clone(), narrowed, others])
        }
        _ => regex.with_child(index, &narrowed),
    };
    let mut found = Vec::new();
    for (index, child) in regex.children().iter().enumerate() {
        let inner = through_each_branch(child).into_iter();
        found.extend(inner.map(|(branch, narrowed)| (branch, narrow(index, narrowed))));
    }
    found
}
