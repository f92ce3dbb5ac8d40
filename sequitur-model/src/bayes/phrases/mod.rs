//! The phrase model: a posterior over the hierarchical grammars of some sequences.

mod derivation;
mod editor;
mod findings;
mod fit;
mod generate;
mod guide;
mod hindsight;
mod prior;
mod recognise;
mod reparse;
mod rules;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Instant;

use editor::{to_forest, to_grammar};
use findings::Shortlist;
pub use findings::{Explanation, Findings};
use guide::Guide;
use hindsight::Hindsight;
use ppl_infer::Config;
use ppl_infer::prelude::{Context, Distribution, Random, Sweep};
pub use prior::Prior;

use super::engine::{AnyParse, algorithm, check_size, count, stream, with_defaults};
use super::text::Text;
use super::{Error, Progress};
use crate::TokenId;
use crate::{Grammar, Sequitur};

/// About how many tokens an algorithm reads by default, over all of its executions.
const WORK: usize = 2_000_000;
/// The same for `rejection`, which wastes most of them.
const PATIENCE: usize = 10_000_000;
/// A sweep makes a move for each token, up to this many.
const LONGEST_SWEEP: usize = 500_000;
/// Up to this many tokens, particles find the probable grammars without a plan.
const LONGEST_UNPLANNED: usize = 100;

const LOCAL: &str = "The draws cover only some of the probable grammars, so the evidence may be far \
                     too low, and the probabilities too high. Try `mh`.";

/// Some sequences, and a [`Prior`] over their grammars.
#[derive(Clone, Debug)]
pub struct PhraseModel {
    text: Text,
    prior: Prior,
    greedy: Grammar<TokenId>,
    guide: Guide,
}

impl PhraseModel {
    /// A model whose prior is fitted to SEQUITUR's grammar of the sequences. Its alphabet runs from
    /// 0 to their highest token.
    ///
    /// # Errors
    /// If there are more than [`MAX_TOKENS`](super::MAX_TOKENS).
    pub fn new<'a>(sequences: impl IntoIterator<Item = &'a [TokenId]>) -> Result<Self, Error> {
        Text::new(sequences).map(Self::of)
    }

    pub(super) fn of(text: Text) -> Self {
        let mut sequitur = Sequitur::new();
        for tokens in text.slices() {
            sequitur.extend(tokens.iter().copied());
            sequitur.end_sequence();
        }
        let greedy = sequitur.grammar();
        let (prior, guide) = (Prior::fitted(text.alphabet, &greedy), Guide::by_frequency(&text));
        Self { text, prior, greedy, guide }
    }

    /// The same sequences under another prior.
    ///
    /// # Errors
    /// If a parameter is out of range, or the alphabet lacks a token of the sequences.
    pub fn with_prior(self, prior: Prior) -> Result<Self, Error> {
        prior.check()?;
        if prior.alphabet < self.text.alphabet {
            return Err(Error::Prior("an alphabet that holds every token"));
        }
        Ok(Self { prior, text: Text { alphabet: prior.alphabet, ..self.text }, ..self })
    }

    /// Its prior.
    #[must_use]
    pub fn prior(&self) -> &Prior {
        &self.prior
    }

    /// The grammar that SEQUITUR builds.
    #[must_use]
    pub fn greedy(&self) -> &Grammar<TokenId> {
        &self.greedy
    }

    /// Parses a config line. The budgets that it leaves out suit the length of the sequences.
    ///
    /// # Errors
    /// Says what is wrong with the line.
    pub fn config(&self, line: &str) -> Result<Config, Error> {
        let tokens = self.text.tokens.len().max(1);
        // A few tokens have only a few grammars.
        let ample = 250 << (2 * tokens.min(8));
        let runs = |least, most| (WORK / tokens).min(ample).clamp(least, most);
        let defaults = match algorithm(&line.parse()?).as_str() {
            "mh" => {
                format!("chains=2 warmup={} samples={}", runs(16, 4000) / 8, runs(16, 40_000) / 4)
            }
            "smc" => format!("particles={}", runs(2, 20_000)),
            "pg" => {
                let particles = runs(8, 100).isqrt();
                let sweeps = runs(8, 40_000) / particles / 2;
                format!("chains=2 particles={particles} sweeps={sweeps} warmup={}", sweeps / 10)
            }
            "importance" => format!("samples={}", runs(2, 50_000)),
            "rejection" => format!("samples=10000 attempts={}", PATIENCE / tokens),
            _ => String::new(),
        };
        with_defaults(line, &defaults)
    }

    /// Infers the posterior, and lists the `top` grammars among those drawn and SEQUITUR's.
    ///
    /// `mh` starts from an annealed search, and each of its proposals is a sweep of moves with
    /// hindsight. Every other algorithm runs [`recognise`](Self::recognise). Past 100 tokens `smc`,
    /// `pg` and `importance` are guided by the result of the same search.
    ///
    /// # Errors
    /// If the config asks for too much memory, or its algorithm finds no answer.
    pub fn infer(
        &self,
        config: &Config,
        top: usize,
        on_progress: impl FnMut(Progress),
    ) -> Result<Findings, Error> {
        check_size(config, self.text.tokens.len())?;
        let mut shortlist = Shortlist::new(&self.prior, self.text.tokens.len(), top);
        shortlist.consider(&Arc::new(self.greedy.clone()));
        match algorithm(config).as_str() {
            "mh" => self.revise(config.clone(), shortlist, on_progress),
            _ => self.read(config.clone(), shortlist, on_progress),
        }
    }

    /// Lists the result of the search, and takes its time, which is at most half, off the timeout.
    fn search_first(
        &self,
        config: &mut Config,
        shortlist: &mut Shortlist,
        on_progress: &mut impl FnMut(Progress),
    ) -> Arc<Grammar<TokenId>> {
        let (started, half) = (Instant::now(), config.timeout.map(|timeout| timeout / 2));
        let best = Arc::new(self.search(config.seed, half, on_progress));
        config.timeout = half.map(|half| half + half.saturating_sub(started.elapsed()));
        shortlist.consider(&best);
        best
    }

    fn revise(
        &self,
        mut config: Config,
        mut shortlist: Shortlist,
        mut on_progress: impl FnMut(Progress),
    ) -> Result<Findings, Error> {
        let best = self.search_first(&mut config, &mut shortlist, &mut on_progress);
        let start = Arc::new(to_forest(&self.text, &best));
        let moves = self.text.tokens.len().min(LONGEST_SWEEP);
        let model = |cx: &mut Context| {
            let sweep = Sweep::new(Hindsight { prior: &self.prior, power: 1.0 }, moves);
            let forest =
                cx.sample(AnyParse(|_: &mut Random| Arc::clone(&start)).with_proposal(sweep))?;
            let grammar = to_grammar(&forest);
            cx.factor(self.prior.log_probability(&grammar))?;
            Ok(Arc::new(grammar))
        };
        let (report, digests) =
            stream(&model, config, on_progress, |grammar, weight| shortlist.add(grammar, weight))?;
        Ok(shortlist.finish(report, digests))
    }

    fn read(
        &self,
        mut config: Config,
        mut shortlist: Shortlist,
        mut on_progress: impl FnMut(Progress),
    ) -> Result<Findings, Error> {
        let tokens = self.text.tokens.len();
        let algorithm = algorithm(&config);
        if algorithm == "enumerate"
            && count(&config, "executions").is_none()
            && config.timeout.is_none()
            && tokens > super::MAX_ENUMERATED_TOKENS
        {
            return Err(Error::TooManyGrammars);
        }
        config.limit = config.limit.max(100 * tokens as u64);
        let guide = match algorithm.as_str() {
            "rejection" => &Guide::default(),
            "enumerate" => &self.guide,
            _ if tokens <= LONGEST_UNPLANNED => &self.guide,
            _ => {
                let plan = self.search_first(&mut config, &mut shortlist, &mut on_progress);
                // A longer text has more places to stray, and fewer particles to make up for it.
                let fine = 2.0 * (tokens as f64 / 50.0).ln();
                &Guide::by_plan(self, &plan, fine)
            }
        };
        let model = |cx: &mut Context| self.recognise_with(cx, guide).map(Arc::new);
        let (report, digests) =
            stream(&model, config, on_progress, |grammar, weight| shortlist.add(grammar, weight))?;
        // Particles that all miss a part of the posterior look healthy, so the search checks them.
        let is_local = algorithm != "enumerate"
            && (tokens > LONGEST_UNPLANNED || {
                let best = self.search(report.config.seed, None, &mut |_| {});
                self.prior.bits(&best) < shortlist.fewest_bits() - 1.0
            });
        let mut findings = shortlist.finish(report, digests);
        findings.warnings.extend(is_local.then(|| LOCAL.to_owned()));
        Ok(findings)
    }
}
