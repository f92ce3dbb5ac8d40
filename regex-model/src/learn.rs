//! The way in: examples to an answer, by either learner.

use ppl_infer::Config;
use rustc_hash::FxHashSet;

use crate::{Answer, Candidate, Error, Examples, Regex, case, learner, paper};

/// Which model to learn with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Learner {
    /// The [`learner`]'s model of a person who gives examples.
    #[default]
    Default,
    /// The model of the [`paper`].
    Paper(paper::Settings),
}

/// How to learn.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The model.
    pub learner: Learner,
    /// The most candidates to return; 10 by default.
    pub top: usize,
    /// An inference algorithm to use in place of the model's own.
    pub infer: Option<Config>,
    /// Whether capitals and small letters count as the same.
    pub ignore_case: bool,
    /// What the default learner knows by name.
    pub fields: learner::Fields,
}

impl Options {
    /// The most particles, in all chains together. Each holds a regex or a grammar.
    pub const MAX_PARTICLES: u64 = crate::limits::PARTICLES;
    /// The most samples, in all chains together, unless there is a `timeout`. All are kept.
    pub const MAX_SAMPLES: u64 = crate::limits::SAMPLES;

    /// Refuses an algorithm that would not fit in memory. [`learn`] does this too.
    ///
    /// # Errors
    /// If [`infer`](Self::infer) passes either limit.
    pub fn check(&self) -> Result<(), Error> {
        let Some(config) = &self.infer else { return Ok(()) };
        let chains = config.number("chains").unwrap_or(1.0);
        let in_all = |key| config.number(key).map_or(0, |each| (each * chains) as u64);
        let (particles, samples) = (in_all("particles"), in_all("samples") + in_all("sweeps"));
        if particles > Self::MAX_PARTICLES {
            Err(Error::TooManyParticles(particles))
        } else if samples > Self::MAX_SAMPLES && config.timeout.is_none() {
            Err(Error::TooManySamples(samples))
        } else {
            Ok(())
        }
    }
}

impl Default for Options {
    fn default() -> Self {
        let fields = learner::Fields::default();
        Self { learner: Learner::Default, top: 10, infer: None, ignore_case: false, fields }
    }
}

/// Ranks regexes by how well they explain `examples`. None of them can
/// [backtrack](crate::Regex::may_backtrack) catastrophically, and each is
/// [spelled](crate::Regex::searchable) so that a search finds the examples whole.
///
/// # Errors
/// When the algorithm is too large or cannot run the model, the examples are beyond the paper's
/// model, or two with different labels differ only in a case that is ignored.
pub fn learn(examples: &Examples, options: &Options) -> Result<Answer, Error> {
    options.check()?;
    let folded = options.ignore_case.then(|| case::folded(examples)).transpose()?;
    let mut answer = run(folded.as_ref().unwrap_or(examples), options)?;
    let mut seen = FxHashSet::default();
    let finish = |candidate: Candidate| {
        let Candidate { regex, probability, contradicts } = candidate;
        let spelled = |regex: Regex| Some(regex.safe_spelling()?.searchable(examples.positive()));
        if !options.ignore_case {
            return Some(Candidate { regex: spelled(regex)?, probability, contradicts });
        }
        let regex = spelled(case::unfolded(&regex))?;
        seen.insert(regex.clone()).then(|| Candidate::new(regex, probability, examples))
    };
    answer.candidates = answer.candidates.into_iter().filter_map(finish).collect();
    Ok(answer)
}

fn run(examples: &Examples, options: &Options) -> Result<Answer, Error> {
    let Options { top, infer, .. } = options;
    match options.learner {
        Learner::Default => learner::learn(examples, &options.fields, None, *top, infer.as_ref()),
        Learner::Paper(settings) => {
            let candidates = paper::learn(examples, settings, infer.as_ref(), *top)?;
            Ok(Answer { question: learner::question(&candidates, examples), candidates })
        }
    }
}
