//! What a workbench is to run.

use std::ffi::OsString;
use std::sync::atomic::{AtomicBool, Ordering};

use ppl_infer::{Config, Inference, MergeError};

use crate::exact::Exact;
use crate::{Checkpoints, Error, progress_bar};

/// A comparison with more options, or the whole of a program's `main`.
///
/// ```no_run
/// use ppl_infer::prelude::*;
///
/// fn main() -> std::process::ExitCode {
///     let model = |cx: &mut Context| cx.sample(Normal::new(0.0, 1.0));
///     ppl_report::Workbench::new("A bell").lines(["mh", "smc"]).main(&model)
/// }
/// ```
#[must_use]
pub struct Workbench<'a> {
    pub(super) title: String,
    pub(super) lines: Vec<String>,
    pub(super) seeds: Vec<u64>,
    pub(super) exact: Exact,
    pub(super) has_error_curves: bool,
    pub(super) shows_progress: bool,
    pub(super) keeps_traces: bool,
    pub(super) stop: Option<&'a AtomicBool>,
    pub(super) arguments: Option<Vec<OsString>>,
    pub(super) checkpoints: Option<Checkpoints>,
    prepare: Box<dyn Fn(Inference<'a>) -> Inference<'a> + 'a>,
}

impl<'a> Workbench<'a> {
    /// A workbench that runs `auto`, for a report with this `title`.
    pub fn new(title: &str) -> Self {
        Self {
            title: title.into(),
            lines: vec!["auto".into()],
            seeds: Vec::new(),
            exact: Exact::default(),
            has_error_curves: false,
            shows_progress: false,
            keeps_traces: false,
            stop: None,
            arguments: None,
            checkpoints: None,
            prepare: Box::new(|inference| inference),
        }
    }

    /// Runs these config lines, or [`Config`]s.
    pub fn lines(self, lines: impl IntoIterator<Item: ToString>) -> Self {
        Self { lines: lines.into_iter().map(|line| line.to_string()).collect(), ..self }
    }

    /// Runs each line once for each seed. An enumeration, or a line with its own seed, runs once.
    pub fn seeds(self, seeds: impl IntoIterator<Item = u64>) -> Self {
        Self { seeds: seeds.into_iter().collect(), ..self }
    }

    /// Gives the true mean and standard deviation of a column, to measure distances from. Without
    /// any, a complete `enumerate` among the lines is the exact answer.
    pub fn exact(mut self, column: &str, mean: f64, sd: f64) -> Self {
        self.exact.moments.push((column.into(), mean, sd));
        self
    }

    /// Gives the true log evidence, to show beside the estimates.
    pub fn exact_log_evidence(mut self, log_evidence: f64) -> Self {
        self.exact.log_evidence = Some(log_evidence);
        self
    }

    /// Also runs each line at 1/64, 1/16 and 1/4 of its size, for the plot of error against time.
    pub fn with_error_curves(self) -> Self {
        Self { has_error_curves: true, ..self }
    }

    /// Once `flag` is set, ends the current run with what it has, and starts no other.
    pub fn stop_when(self, flag: &'a AtomicBool) -> Self {
        Self { stop: Some(flag), ..self }
    }

    /// Passes each run's [`Inference`] through `prepare`, to add `given`, `start`, `proposal`,
    /// `identity` or `on_progress`.
    pub fn prepare(self, prepare: impl Fn(Inference<'a>) -> Inference<'a> + 'a) -> Self {
        Self { prepare: Box::new(prepare), ..self }
    }

    /// Has `main` read these flags in place of the program's own, of which you may then take some
    /// for yourself. They do not begin with the program's name.
    pub fn arguments(self, flags: impl IntoIterator<Item: Into<OsString>>) -> Self {
        Self { arguments: Some(flags.into_iter().map(Into::into).collect()), ..self }
    }

    /// Each distinct line with its seeds, enumerations first so that they can judge the others.
    pub(super) fn plan(&self) -> Result<Vec<Line>, Error> {
        let mut sorted = self.seeds.clone();
        sorted.sort_unstable();
        if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(MergeError::RepeatedSeed(pair[0]).into());
        }
        let mut plan = Vec::new();
        for text in &self.lines {
            let mut config: Config = text.parse()?;
            config.traces |= self.keeps_traces;
            let runs_once =
                self.seeds.is_empty() || has_seed(text) || !config.algorithm.is_random();
            let line = Line {
                seeds: if runs_once { vec![config.seed] } else { self.seeds.clone() },
                config,
            };
            if !plan.contains(&line) {
                plan.push(line);
            }
        }
        plan.sort_by_key(|line| line.config.algorithm.is_random());
        Ok(plan)
    }

    pub(super) fn inference(&self, config: &Config) -> Result<Inference<'a>, Error> {
        let mut inference = Inference::new(config)?;
        if self.shows_progress {
            inference = inference.on_progress(progress_bar(&config.to_string()));
        }
        if let Some(flag) = self.stop {
            inference = inference.stop_when(flag);
        }
        Ok((self.prepare)(inference))
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.stop.is_some_and(|flag| flag.load(Ordering::Relaxed))
    }
}

#[derive(PartialEq)]
pub(super) struct Line {
    pub config: Config,
    pub seeds: Vec<u64>,
}

impl Line {
    pub fn configs(&self) -> impl Iterator<Item = Config> {
        self.seeds.iter().map(|&seed| Config { seed, ..self.config.clone() })
    }
}

pub(super) fn has_seed(line: &str) -> bool {
    line.split_whitespace().any(|word| word.starts_with("seed="))
}
