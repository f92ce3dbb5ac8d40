//! Several models of one data set.

use std::fmt::Debug;
use std::io::{self, Write};
use std::process::ExitCode;

use ppl_infer::prelude::{Context, Halt};
use ppl_infer::{Config, Inference, Model, Posterior};
use serde::Serialize;

use super::bench::Workbench;
use super::command::{conclude, tell};
use crate::checks::{calibrate_until, check_prior_on};
use crate::comparison::save_draws;
use crate::conclusions::SaveDraws;
use crate::export::save_text;
use crate::names::UniqueNames;
use crate::{
    Calibration, Chapter, Comparison, Conclusions, Error, Loo, Ranking, Score, check_posterior, loo,
};

/// Models of the same data, each to be fitted under a workbench's lines, checked, and ranked by
/// cross-validation. [`Workbench::model`] begins one.
///
/// ```
/// use ppl_infer::prelude::*;
///
/// let data = [0.9, 1.4, 0.2, 1.1, 0.7, 1.8];
/// let zero = |cx: &mut Context| cx.observe_all(Normal::new(0.0, 0.5), &data);
/// let free = |cx: &mut Context| {
///     let mean = cx.sample(Normal::new(0.0, 2.0))?;
///     cx.observe_all(Normal::new(mean, 0.5), &data)?;
///     Ok(mean)
/// };
/// let study = ppl_report::Workbench::new("Is the mean zero?").model("zero", &zero).model("free", &free);
/// let conclusions = study.evidence("importance samples=5000").run()?;
/// println!("{conclusions}");
/// assert_eq!(conclusions.ranking?.scores()[0].name, "free");
/// # Ok::<(), ppl_report::Error>(())
/// ```
#[must_use]
pub struct Study<'a> {
    bench: Workbench<'a>,
    plan: Plan<'a>,
}

#[derive(Default)]
struct Plan<'a> {
    models: Vec<Entry<'a>>,
    evidence: Option<String>,
}

struct Entry<'a> {
    name: String,
    fit: Box<Fit<'a>>,
    weigh: Box<Weigh<'a>>,
    calibrate: Option<Box<Calibrate<'a>>>,
}

type Fit<'a> = dyn Fn(&Workbench, &str, &str) -> Result<(Chapter, Score, SaveDraws), Error> + 'a;
type Weigh<'a> = dyn Fn(Inference) -> Result<Posterior<()>, Error> + 'a;
type Calibrate<'a> = dyn Fn(&Workbench) -> Result<Calibration, Error> + 'a;

impl<'a> Workbench<'a> {
    /// Begins a [`Study`] with its first model.
    pub fn model<T: Clone + Send + Sync + Serialize + 'static>(
        self,
        name: &str,
        model: &'a (impl Fn(&mut Context) -> Result<T, Halt> + Sync),
    ) -> Study<'a> {
        Study { bench: self, plan: Plan::default() }.model(name, model)
    }
}

impl<'a> Study<'a> {
    /// Adds a model, whose result may be of any type.
    pub fn model<T: Clone + Send + Sync + Serialize + 'static>(
        mut self,
        name: &str,
        model: &'a (impl Fn(&mut Context) -> Result<T, Halt> + Sync),
    ) -> Self {
        let fit = move |bench: &Workbench, name: &str, folder: &str| {
            let effects = &|cx: &mut Context| model(cx).map(drop);
            Ok(match &bench.checkpoints {
                Some(all) => {
                    examine(name, folder, bench.resume(&all.within(folder), model)?, effects)
                }
                None => examine(name, folder, bench.run(model)?, effects),
            })
        };
        let weigh = move |inference: Inference| Ok(inference.run(model)?.map(|_| ()));
        let (fit, weigh) = (Box::new(fit), Box::new(weigh));
        self.plan.models.push(Entry { name: name.into(), fit, weigh, calibrate: None });
        self
    }

    /// Also runs each model once under `line`, such as `smc temper=true`, for its evidence alone.
    /// That run keeps no checkpoints.
    pub fn evidence(mut self, line: impl ToString) -> Self {
        self.plan.evidence = Some(line.to_string());
        self
    }

    /// Also [calibrates](crate::calibrate) the model that was added last, which `model` is as a
    /// function of its data.
    pub fn calibrate<V, T>(
        mut self,
        model: &'a (impl Fn(&mut Context, &[V]) -> Result<T, Halt> + Sync),
        data: &'a [V],
        line: impl ToString,
        runs: u64,
    ) -> Self
    where
        V: Clone + PartialEq + Debug + Send + Sync + 'static,
        T: Clone + Send + Sync + Serialize + 'static,
    {
        let line = line.to_string();
        let calibrate = move |bench: &Workbench| {
            calibrate_until(model, data, line.parse()?, runs, &|| bench.is_stopped())
        };
        if let Some(last) = self.plan.models.last_mut() {
            last.calibrate = Some(Box::new(calibrate));
        }
        self
    }

    /// Runs the study. A run that fails goes among its chapter's failures, and the others go on.
    ///
    /// # Errors
    /// Says, before anything runs, that a line is wrong or that a seed or a name is repeated.
    pub fn run(mut self) -> Result<Conclusions, Error> {
        self.plan.run(&mut self.bench)
    }

    /// The whole of a program's `main`, as [`Workbench::main`] is, but for `--stream` and `--merge`.
    #[must_use]
    pub fn main(self) -> ExitCode {
        self.bench.command(true, |bench, arguments| {
            let conclusions = self.plan.run(bench)?;
            let printed = writeln!(io::stdout().lock(), "{conclusions}");
            let mut is_complete = conclusions.ranking.is_ok();
            for chapter in &conclusions.chapters {
                for (line, error) in chapter.failures() {
                    tell(format_args!("error: {}: {line}: {error}", chapter.name()));
                    is_complete = false;
                }
            }
            let has_draws = conclusions.chapters.iter().any(|own| !own.analyses().is_empty());
            let out = arguments.out.as_deref().filter(|_| has_draws);
            conclude(printed, out, |folder| conclusions.save_in(folder)).map(|()| is_complete)
        })
    }
}

impl Plan<'_> {
    fn run(&self, bench: &mut Workbench) -> Result<Conclusions, Error> {
        let evidence = self.evidence.as_deref().map(str::parse::<Config>).transpose()?;
        let mut names = UniqueNames::default();
        for (place, Entry { name, .. }) in self.models.iter().enumerate() {
            if self.models[..place].iter().any(|other| other.name == *name) {
                return Err(Error::RepeatedName(name.clone()));
            }
        }
        bench.keeps_traces = true;
        let (mut chapters, mut scores, mut draws) = (Vec::new(), Vec::new(), Vec::new());
        for entry in self.models.iter().take_while(|_| !bench.is_stopped()) {
            let folder = names.claim(&folder_of(&entry.name));
            let (mut chapter, mut score, save) = (entry.fit)(bench, &entry.name, &folder)?;
            let failures = &mut chapter.findings.failures;
            if let Some(config) = evidence.as_ref().filter(|_| !bench.is_stopped()) {
                const NONE: &str = "this algorithm gives no evidence; try `smc temper=true`";
                match bench.inference(config).and_then(&entry.weigh) {
                    Ok(run) if run.log_evidence().is_some() => score = score.with_evidence(&run),
                    Ok(_) => failures.push((config.to_string(), Error::CannotCheck(NONE))),
                    Err(error) => failures.push((config.to_string(), error)),
                }
            }
            if let Some(calibrate) = entry.calibrate.as_ref().filter(|_| !bench.is_stopped()) {
                let failed = |error| failures.push(("calibration".into(), error));
                chapter.calibration = calibrate(bench).map_err(failed).ok();
            }
            chapters.push(chapter);
            scores.push(score);
            draws.push(save);
        }
        Ok(Conclusions {
            chapters,
            ranking: Ranking::of(scores),
            title: bench.title.clone(),
            draws,
        })
    }
}

/// The name of a model's folder, in any script, which cannot lead out of the study's.
fn folder_of(name: &str) -> String {
    let words = name.split(|own: char| !own.is_alphanumeric()).filter(|word| !word.is_empty());
    let joined: String = words.collect::<Vec<_>>().join("_").chars().take(50).collect();
    if joined.is_empty() { "model".into() } else { joined }
}

/// Checks and scores a model by the first of its posteriors.
fn examine<T: Serialize + 'static>(
    name: &str,
    folder: &str,
    Comparison { mut findings, posteriors }: Comparison<T>,
    model: &Model<()>,
) -> (Chapter, Score, SaveDraws) {
    findings.title = name.into();
    let (mut chapter, mut score) =
        (Chapter { findings, ..Chapter::default() }, Score::new(name, None));
    if let Some(first) = posteriors.first() {
        let runner = first.report().clone().next_runner();
        chapter.prior = chapter.attempt("prior check", check_prior_on(model, runner));
        chapter.posterior = chapter.attempt("posterior check", check_posterior(first, &model));
        score.loo = chapter.attempt("cross-validation", loo(first, &model));
    }
    let score = posteriors.iter().fold(score, Score::with_evidence);
    let points = score.loo.as_ref().map(Loo::csv);
    let prefix = format!("{folder}/");
    let save: SaveDraws = Box::new(move |chapter, folder| {
        save_draws(chapter.analyses(), &posteriors, &prefix, folder)?;
        points
            .iter()
            .try_for_each(|csv| save_text(&folder.claim(&format!("{prefix}loo.csv"))?, csv))
    });
    (chapter, score, save)
}
