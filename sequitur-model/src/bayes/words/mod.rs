//! The word model: words, and three levels of collocations above them.

mod chart;
mod generate;
mod layers;
mod level;
mod moves;
mod seating;
mod spelling;
mod start;
#[cfg(test)]
mod tests;
mod vowels;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use layers::Layers;
use moves::Revise;
use ppl_infer::prelude::{Context, Distribution, Inference, Random, Sweep};
use ppl_infer::{Config, Report};

use super::boundaries::Boundaries;
use super::engine::{check_size, in_place_of_auto, stream, warnings, with_defaults};
use super::text::Text;
use super::{Error, Progress};
use crate::TokenId;

/// Level 0 is spelt from tokens. The levels above take up the dependence between neighbouring words, which
/// would otherwise be explained by joining them.
const LEVELS: usize = 4;

/// About how many moves all chains together make by default.
const WORK: usize = 8_000_000;

/// The fewest sweeps that a chain makes by default.
const CHAIN_SWEEPS: usize = 40;

/// Some sequences to cut into words.
///
/// ```
/// use sequitur_model::bayes::WordModel;
///
/// let words = ["red", "black", "fish", "cow", "pink", "hat"];
/// let line = |n: usize| [n % 6, n / 6 % 6, n / 36].map(|word| words[word]).concat();
/// let lines: Vec<Vec<u32>> = (0..216).map(|n| line(n).chars().map(u32::from).collect()).collect();
///
/// let model = WordModel::new(lines.iter().map(Vec::as_slice))?;
/// let found = model.segment(&model.config("mh chains=1")?, |_| {})?;
/// assert_eq!(found.words(1).map(<[u32]>::len).collect::<Vec<_>>(), [5, 3, 3]); // black red red
/// # Ok::<(), sequitur_model::bayes::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct WordModel {
    text: Text,
    /// For each token, whether it is a vowel.
    vowels: Option<Vec<bool>>,
}

/// What [`WordModel::segment`] found.
#[derive(Clone, Debug)]
pub struct Segmentation {
    /// For each token, the probability that a word ends with it.
    pub boundaries: Vec<f64>,
    /// How the algorithm fared.
    pub report: Report,
    /// The engine's reasons to doubt the probabilities.
    pub warnings: Vec<String>,
    text: Text,
}

impl WordModel {
    /// A model that looks for vowels: if the tokens fall into two classes that alternate, every
    /// word must have a token of the smaller class.
    ///
    /// # Errors
    /// If there are more than [`MAX_TOKENS`](super::MAX_TOKENS).
    pub fn new<'a>(sequences: impl IntoIterator<Item = &'a [TokenId]>) -> Result<Self, Error> {
        let text = Text::new(sequences)?;
        Ok(Self { vowels: vowels::find(&text), text })
    }

    /// The same model with these vowels. With none, any string may be a word.
    #[must_use]
    pub fn with_vowels(self, vowels: &[TokenId]) -> Self {
        let tokens = 0..self.text.alphabet as TokenId;
        let vowels =
            (!vowels.is_empty()).then(|| tokens.map(|token| vowels.contains(&token)).collect());
        Self { vowels, ..self }
    }

    /// The tokens of which every word must have one, if any.
    pub fn vowels(&self) -> impl Iterator<Item = TokenId> {
        (0..)
            .zip(self.vowels.iter().flatten())
            .filter_map(|(token, is_vowel)| is_vowel.then_some(token))
    }

    /// Parses a config line. The budgets that it leaves out suit the length of the sequences.
    ///
    /// # Errors
    /// Says what is wrong with the line, or that it is not for `mh` or `auto`.
    pub fn config(&self, line: &str) -> Result<Config, Error> {
        let config: Config = line.parse()?;
        if config.algorithm.name() == "auto" {
            return Ok(in_place_of_auto(config, self.config("mh")?));
        }
        require_mh(&config)?;
        // Several short chains place boundaries better than one long one.
        // Where each sign is a syllable, words are a few signs long and settle sooner.
        let most =
            if self.text.alphabet > vowels::LARGEST_ALPHABET { 4 } else { 12 } * CHAIN_SWEEPS;
        let sweeps = (WORK / self.sweep_length()).clamp(CHAIN_SWEEPS, most);
        let chains = (sweeps / CHAIN_SWEEPS).min(4);
        let half = sweeps / chains / 2;
        with_defaults(line, &format!("chains={chains} warmup={half} samples={half}"))
    }

    fn sweep_length(&self) -> usize {
        (self.text.tokens.len() / 2).max(20)
    }

    /// Infers where the words end.
    ///
    /// Each chain starts from a random parse, and each proposal is a sweep of local moves.
    ///
    /// # Errors
    /// If the config is not for `mh`, or asks for too much memory.
    pub fn segment(
        &self,
        config: &Config,
        on_progress: impl FnMut(Progress),
    ) -> Result<Segmentation, Error> {
        let text = self.text.clone();
        require_mh(config)?;
        check_size(config, text.tokens.len())?;
        let moves = self.sweep_length();
        let model = |cx: &mut Context| {
            let layers = cx.sample(
                AnyParse(self).with_proposal(Sweep::new(Revise::in_sweeps_of(moves), moves)),
            )?;
            cx.factor(layers.seating.score())?;
            Ok(layers.ends())
        };
        let mut levels: [_; LEVELS] = std::array::from_fn(|_| Boundaries::new(text.tokens.len()));
        let inference = Inference::new(with_defaults("mh redraw=0", &config.to_string())?)?;
        let (report, digests) = stream(inference, &model, on_progress, |ends, log_weight| {
            for (level, ends) in levels.iter_mut().zip(ends) {
                level.add(ends.iter().copied(), log_weight);
            }
            BTreeMap::from([("words", ends[0].len())])
        })?;
        let mut levels = levels.map(Boundaries::finish);
        let chosen = level::of_words(&text, &levels);
        let boundaries = std::mem::take(&mut levels[chosen]);
        // The engine goes on to advise other algorithms, which cannot run here.
        let finding = |warning: String| warning.split_inclusive(". ").take(1).collect::<String>();
        let advise = |warning| finding(warning) + "More `chains` and `samples` place words better.";
        let warnings = warnings(digests.as_ref()).into_iter().map(advise).collect();
        Ok(Segmentation { boundaries, report, warnings, text })
    }
}

fn require_mh(config: &Config) -> Result<(), Error> {
    let algorithm = config.algorithm.name();
    if algorithm == "mh" { Ok(()) } else { Err(Error::NeedsMh(algorithm.to_owned())) }
}

/// Gives every parse the same weight, and leaves the rest to a `factor`. Its draws are not of that
/// distribution: they only start chains, which must never redraw.
struct AnyParse<'a>(&'a WordModel);

impl Distribution for AnyParse<'_> {
    type Value = Arc<Layers>;

    fn sample(&self, random: &mut Random) -> Arc<Layers> {
        Arc::new(Layers::random(&self.0.text, self.0.vowels.as_deref(), random))
    }

    fn log_prob(&self, _: &Arc<Layers>) -> f64 {
        0.0
    }
}

impl Segmentation {
    /// One sequence's words: it is cut wherever a boundary is more likely than not.
    ///
    /// # Panics
    /// If there is no such sequence.
    pub fn words(&self, sequence: usize) -> impl Iterator<Item = &[TokenId]> {
        cut(&self.text, self.text.sequences[sequence].clone(), &self.boundaries)
    }
}

fn cut<'a>(
    text: &'a Text,
    sequence: Range<usize>,
    boundaries: &[f64],
) -> impl Iterator<Item = &'a [TokenId]> {
    let mut start = sequence.start;
    let ends = sequence.filter(|&last| boundaries[last] > 0.5).map(|last| last + 1);
    ends.map(move |end| &text.tokens[std::mem::replace(&mut start, end)..end])
}
