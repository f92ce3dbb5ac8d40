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
mod search;
#[cfg(test)]
mod tests;

use std::time::Instant;

use findings::Shortlist;
pub use findings::{Explanation, Findings};
use guide::Guide;
use ppl_infer::algorithm::Dependence;
use ppl_infer::config::{Smc, Tempering};
use ppl_infer::prelude::{Config, Context, Inference};
pub use prior::Prior;

use super::engine::{check_size, in_place_of_auto, stream, with_defaults};
use super::text::Text;
use super::{Error, MAX_ENUMERATED_TOKENS, Progress};
use crate::{Grammar, Sequitur, TokenId};

/// About how many tokens an algorithm reads by default, over all of its executions.
const WORK: usize = 2_000_000;
/// The same for `rejection`, which wastes most of them.
const PATIENCE: usize = 10_000_000;
/// Up to this many tokens, `auto` enumerates.
const QUICKLY_ENUMERATED: usize = 7;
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
    /// What the search found, once it has run.
    plan: Option<Grammar<TokenId>>,
    guide: Guide,
}

impl PhraseModel {
    /// A model whose prior is fitted to SEQUITUR's grammar of the sequences. Its alphabet runs from
    /// 0 to their highest token.
    ///
    /// # Errors
    /// If there are more than [`MAX_TOKENS`](super::MAX_TOKENS).
    pub fn new<'a>(sequences: impl IntoIterator<Item = &'a [TokenId]>) -> Result<Self, Error> {
        let text = Text::new(sequences)?;
        let greedy =
            Sequitur::new().with_sequences(text.slices().map(|it| it.iter().copied())).grammar();
        let (prior, guide) = (Prior::fitted(text.alphabet, &greedy)?, Guide::by_frequency(&text));
        Ok(Self { text, prior, greedy, plan: None, guide })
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

    /// The same model, steered by an annealed search: [`hindsight`](Self::hindsight) warms up from
    /// its result, and past 100 tokens [`recognise`](Self::recognise) proposes grammars like it.
    #[must_use]
    pub fn with_search(self, seed: u64) -> Self {
        let plan = self.search(seed, None, &mut |_| {});
        self.with_plan(plan)
    }

    fn with_plan(mut self, plan: Grammar<TokenId>) -> Self {
        let tokens = self.text.tokens.len();
        if tokens > LONGEST_UNPLANNED {
            // A longer text has more places to stray, and fewer particles to make up for it.
            self.guide = Guide::by_plan(&self, &plan, 2.0 * (tokens as f64 / 50.0).ln());
        }
        Self { plan: Some(plan), ..self }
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

    /// Parses a config line. The budgets that it leaves out suit the length of the sequences, and
    /// so does the algorithm that stands in for `auto`.
    ///
    /// # Errors
    /// Says what is wrong with the line.
    pub fn config(&self, line: &str) -> Result<Config, Error> {
        let tokens = self.text.tokens.len().max(1);
        // A few tokens have only a few grammars.
        let ample = 250 << (2 * tokens.min(8));
        let runs = |least, most| (WORK / tokens).min(ample).clamp(least, most);
        let config: Config = line.parse()?;
        let has_moves = |smc: &Smc| smc.temper != Tempering::Off || smc.rejuvenate > Some(0);
        let defaults = match config.algorithm.name() {
            "auto" => {
                let line = if tokens > QUICKLY_ENUMERATED { "mh" } else { "enumerate" };
                return Ok(in_place_of_auto(config, self.config(line)?));
            }
            "mh" | "nuts" => {
                format!("chains=2 warmup={} samples={}", runs(16, 4000) / 8, runs(16, 40_000) / 4)
            }
            "smc" if config.algorithm.get().is_some_and(has_moves) => {
                let moves = config.number("rejuvenate").unwrap_or(1.0) as usize;
                format!(
                    "rejuvenate=1 particles={}",
                    (runs(2, 20_000) / (1 + moves * tokens / 8)).max(2)
                )
            }
            "smc" => format!("particles={}", runs(2, 20_000)),
            "pg" => {
                let particles = runs(8, 100).isqrt();
                let sweeps = runs(8, 40_000) / particles / 2;
                let warmup = sweeps.div_ceil(10);
                format!(
                    "chains=2 particles={particles} sweeps={sweeps} warmup={warmup} rejuvenate=1"
                )
            }
            "importance" => format!("samples={}", runs(2, 50_000)),
            "rejection" => format!("samples=10000 attempts={}", PATIENCE / tokens),
            _ => String::new(),
        };
        with_defaults(line, &defaults)
    }

    /// Infers the posterior, and lists the `top` grammars among those drawn, the search's and
    /// SEQUITUR's.
    ///
    /// Every algorithm runs [`recognise`](Self::recognise), steered [by the search](Self::with_search),
    /// and those that have moves take them from [`hindsight`](Self::hindsight).
    ///
    /// # Errors
    /// If the config asks for too much memory, or its algorithm finds no answer.
    pub fn infer(
        &self,
        config: &Config,
        top: usize,
        mut on_progress: impl FnMut(Progress),
    ) -> Result<Findings, Error> {
        let (tokens, algorithm) = (self.text.tokens.len(), config.algorithm.name());
        check_size(config, tokens)?;
        let is_bounded = config.number("executions").is_some() || config.timeout.is_some();
        if algorithm == "enumerate" && !is_bounded && tokens > MAX_ENUMERATED_TOKENS {
            return Err(Error::TooManyGrammars);
        }
        // The search may take half of the time.
        let (started, half) = (Instant::now(), config.timeout.map(|timeout| timeout / 2));
        let plan = self.search(config.seed, half, &mut on_progress);
        let timeout = half.map(|half| half + half.saturating_sub(started.elapsed()));
        let mut shortlist = Shortlist::new(&self.prior, tokens, top);
        let [_, planned_bits] = [&self.greedy, &plan].map(|grammar| shortlist.consider(grammar));
        let model = match algorithm {
            "rejection" => Self { guide: Guide::default(), ..self.clone() },
            _ => self.clone().with_plan(plan),
        };
        let inference = Inference::new(Config { timeout, ..config.clone() })?;
        let (report, digests) = stream(
            inference.transition(model.hindsight()),
            &|cx: &mut Context| model.recognise(cx),
            on_progress,
            |grammar, log_weight| shortlist.add(grammar, log_weight),
        )?;
        // Particles that all miss a part of the posterior look healthy, so the search checks them.
        let roams = report.dependence == Dependence::Chains && report.moves.total().proposed > 0;
        let is_local = !(roams || report.is_exact())
            && (tokens > LONGEST_UNPLANNED || planned_bits < shortlist.best_drawn - 1.0);
        let mut findings = shortlist.finish(report, digests);
        findings.warnings.extend(is_local.then(|| LOCAL.to_owned()));
        Ok(findings)
    }
}
