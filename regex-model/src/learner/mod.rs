//! The default learner: a generative model of a person who gives examples of a regex.
//!
//! | module | its job |
//! |---|---|
//! | `model` | the closure, [`Model::run`]: start here |
//! | `pattern`, `prior`, `fields` | the regexes that a person may have in mind, and those known by name |
//! | `typing`, `repertoire` | the strings that they type for one |
//! | `odds` | the parameters of both, which `fit` makes |
//! | `search`, `guide` | where the engine should look |
//! | `sample`, `question` | which of many examples are read, and what to ask next |

mod fields;
#[cfg(feature = "fit")]
#[doc(hidden)]
pub mod fit;
mod guide;
mod model;
mod odds;
mod pattern;
mod prior;
mod question;
mod repertoire;
mod sample;
mod search;
#[cfg(test)]
mod tests;
mod typing;

use std::sync::Arc;

use indexmap::IndexMap;
use ppl_infer::prelude::*;
use rustc_hash::FxBuildHasher;

pub use self::fields::Fields;
pub use self::guide::Found;
pub use self::model::{Guide, Model};
pub use self::odds::USERS;
use self::odds::{Logs, Odds};
pub use self::pattern::Pattern;
pub use self::question::question;
use self::sample::Sample;
use self::search::Search;
use crate::{Answer, Candidate, CharSet, Error, Examples, Language, Regex};

/// How many times a sample is widened by the examples that its best regex gets wrong.
const MAX_WIDENINGS: usize = 8;
/// How many patterns go to the engine, and how many languages vote on the question, beyond the list.
const MORE_PATTERNS: usize = 400;
const MORE_LANGUAGES: usize = 30;

/// The `top` languages of the posterior: among the patterns that the search, and `infer`, meet.
/// It is given that the user is of the kind `user`, if there is one.
pub(crate) fn learn(
    examples: &Examples,
    fields: &Fields,
    user: Option<&str>,
    top: usize,
    infer: Option<&Config>,
) -> Result<Answer, Error> {
    let odds = user.map_or_else(Odds::fitted, |user| Arc::new(Odds::fitted().of(user)));
    let (model, ranked) = explore(examples, fields, &odds, 1.0, top);
    let languages = posterior(model, ranked, examples, top, infer)?;
    let voters: Vec<_> = languages.iter().map(|(language, it)| (language, it.1)).collect();
    let question = question::best(&voters, examples);
    let candidate = |(regex, probability): (Regex, f64)| {
        Candidate::new(regex.simplified(), probability, examples)
    };
    Ok(Answer {
        candidates: languages.into_iter().take(top).map(|it| candidate(it.1)).collect(),
        question,
    })
}

/// The model of a sample that agrees with the rest of the examples, and its likeliest patterns.
fn explore(
    examples: &Examples,
    fields: &Fields,
    odds: &Arc<Odds>,
    effort: f64,
    top: usize,
) -> (Model, Vec<(Pattern, Logs)>) {
    let (mut sample, mut seeds, mut widenings) = (Sample::new(examples), Vec::new(), 0);
    loop {
        let mut model = Model::of(&sample.strings, examples, fields, odds.clone());
        let effort = if widenings == 0 { effort } else { effort / 2.0 };
        let mut ranked = Search::new(&model).run(seeds, effort, top.saturating_mul(10));
        model.heed_labels(&mut ranked);
        let best = ranked.first().map(|(pattern, _)| pattern.to_regex());
        if widenings == MAX_WIDENINGS || !best.as_ref().is_some_and(|it| sample.widen(it)) {
            return (model, ranked);
        }
        seeds = ranked.into_iter().take(20).map(|(pattern, _)| pattern).collect();
        widenings += 1;
    }
}

/// A language's likeliest regex, and the probability of all its regexes.
type Spelling = (Regex, f64);

/// The likeliest languages, best first: `top` of them, and then some more.
fn posterior(
    mut model: Model,
    mut ranked: Vec<(Pattern, Logs)>,
    examples: &Examples,
    top: usize,
    config: Option<&Config>,
) -> Result<Vec<(Language, Spelling)>, Error> {
    let exact = "enumerate threads=1".parse().map_err(ppl_infer::Error::from)?;
    let (sampler, exact) = match config {
        Some(config) if !config.algorithm.is_random() => (None, config),
        sampler => (sampler, &exact),
    };
    if let Some(sampler) = sampler {
        // Scoring what a sampler meets is as cheap as counting it, and has no Monte Carlo error.
        let guide = Found::new(&model, ranked.clone());
        infer(&|cx: &mut Context| model.run(cx, &guide), sampler.shrunk(1))?;
        drop(guide);
        let mut met: Vec<Pattern> = model.reader().readings.keys().cloned().collect();
        met.sort_unstable();
        ranked = Search::new(&model).score_all(met);
        model.heed_labels(&mut ranked);
    }
    ranked.truncate(top.saturating_mul(3).saturating_add(MORE_PATTERNS));
    let guide = Found::new(&model, ranked).listed();
    let regexes = infer(&|cx: &mut Context| model.run(cx, &guide), exact)?.marginal(Clone::clone);

    let alphabet = examples.alphabet().cloned().unwrap_or_else(CharSet::all);
    // Over a small alphabet, `[01]` says more than `.`.
    let is_small = alphabet.len() < CharSet::printable_ascii().len();
    let narrowed = |set: &CharSet| if is_small { set.intersection(&alphabet) } else { set.clone() };
    let mut languages = IndexMap::<Language, Spelling, FxBuildHasher>::default();
    for (regex, probability) in regexes.iter() {
        if languages.len() < top.saturating_add(MORE_LANGUAGES)
            && let Some(regex) = regex
            && let Ok(language) = Language::over(regex, &alphabet)
        {
            languages.entry(language).or_insert((regex.map_sets(&narrowed), 0.0)).1 += probability;
        }
    }
    Ok(languages.sorted_by(|_, a, _, b| b.1.total_cmp(&a.1)).collect())
}
