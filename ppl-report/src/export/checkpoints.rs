//! Runs that survive their program.

use std::cell::{OnceCell, RefCell};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use ppl_infer::handler::{Outcome, Runner, with_deep_stack};
use ppl_infer::prelude::{Context, Halt};
use ppl_infer::summary::{Columns, Plain};
use ppl_infer::{Checkpoint, Config, Inference, Model, Posterior, Report};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::files::{Format, replace_file, write_stream};
use super::journal::{DAMAGED, Extent, Journal};
use crate::Error;
use crate::names::file_stem;

/// The first line of a checkpoint. The CRC-32 of the rest follows, and then MessagePack.
const FORMAT: &str = concat!("ppl-checkpoint/1 ", env!("CARGO_PKG_VERSION"), "\n");

/// A folder in which runs keep checkpoints, and from which they go on.
///
/// However often a run is killed, it ends with the draws of one that never was. A line that is
/// longer than one in the folder goes on from where that one ended.
///
/// ```
/// use ppl_infer::prelude::*;
///
/// # let folder = tempfile::tempdir()?;
/// let model = |cx: &mut Context| cx.sample(Normal::new(0.0, 1.0));
/// let checkpoints = ppl_report::Checkpoints::new(folder.path());
/// checkpoints.run(Inference::new("mh samples=1000")?, &model)?;
/// let topped_up = checkpoints.run(Inference::new("mh samples=3000")?, &model)?;
/// assert_eq!(topped_up.draws().count(), 12_000);
/// # Ok::<(), ppl_report::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Checkpoints {
    folder: PathBuf,
    every: Duration,
}

#[derive(Serialize, Deserialize)]
struct State {
    run: Checkpoint,
    draws: Extent,
    likeness: Option<u32>,
}

impl Checkpoints {
    /// Checkpoints in `folder`, ten seconds apart.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), every: Duration::from_secs(10) }
    }

    /// The same, this far apart.
    #[must_use]
    pub fn every(self, every: Duration) -> Self {
        Self { every, ..self }
    }

    pub(crate) fn within(&self, name: &str) -> Self {
        Self { folder: self.folder.join(name), ..*self }
    }

    /// Starts `inference`, or goes on with it.
    ///
    /// # Errors
    /// Says why the inference failed or cannot be saved, or that its checkpoint is damaged, in use,
    /// or of another model.
    pub fn run<T: Clone + Send + Sync + Serialize + DeserializeOwned + 'static>(
        &self,
        inference: Inference,
        model: &(impl Fn(&mut Context) -> Result<T, Halt> + Sync),
    ) -> Result<Posterior<T>, Error> {
        self.run_as(inference, model)
    }

    pub(crate) fn run_as<T: Clone + Send + Sync + Serialize + 'static, U: DeserializeOwned>(
        &self,
        inference: Inference,
        model: &(impl Fn(&mut Context) -> Result<T, Halt> + Sync),
    ) -> Result<Posterior<U>, Error> {
        let (journal, report) = self.advance(inference, model)?;
        let mut batches = Vec::new();
        journal.replay(report.attempt, |draws| {
            batches.push(draws);
            Ok(())
        })?;
        Ok(Posterior::restore(batches, report)?)
    }

    /// Like [`run`](Self::run), but writes the draws to `path` as [`stream`](crate::stream) does.
    ///
    /// # Errors
    /// As for those.
    pub fn stream<T: Clone + Send + Sync + Serialize + 'static>(
        &self,
        inference: Inference,
        model: &(impl Fn(&mut Context) -> Result<T, Halt> + Sync),
        path: impl AsRef<Path>,
    ) -> Result<Report, Error> {
        Format::of(path.as_ref())?;
        let (journal, report) = self.advance(inference, model)?;
        write_stream::<Plain>(path.as_ref(), &OnceCell::new(), |receive| {
            journal.replay(report.attempt, receive).map(|()| report)
        })
    }

    fn advance<T: Clone + Send + Sync + Serialize + 'static>(
        &self,
        inference: Inference,
        model: &(impl Fn(&mut Context) -> Result<T, Halt> + Sync),
    ) -> Result<(Journal, Report), Error> {
        let config = Config { threads: None, timeout: None, ..inference.config().clone() };
        let path = self.folder.join(file_stem(&config.to_string()) + ".checkpoint");
        let likeness = likeness(model).filter(|&first| likeness(model) == Some(first));
        let (journal, source, state) = self.open(&path, &config)?;
        let foreign =
            |what| Error::from(ppl_infer::Error::ForeignCheckpoint(what)).in_file(&source);
        let earlier = state.as_ref().and_then(|state| state.likeness);
        if earlier.zip(likeness).is_some_and(|(earlier, now)| earlier != now) {
            return Err(foreign("model or data set"));
        }
        let journal = RefCell::new(journal);
        let keep = |run: &Checkpoint| {
            let state = State { run: run.clone(), draws: journal.borrow().secure()?, likeness };
            let body = rmp_serde::to_vec_named(&state).map_err(io::Error::other)?;
            let parts = [FORMAT.as_bytes(), &crc32fast::hash(&body).to_le_bytes(), &body];
            replace_file(&path, |out| Ok(out.write_all(&parts.concat())?))
        };
        let inference = inference.checkpoints(state.map(|state| state.run), self.every, keep);
        match inference.stream(model, |draws| journal.borrow_mut().add(draws)) {
            Ok(report) => Ok((journal.into_inner(), report)),
            Err(ppl_infer::Error::ForeignCheckpoint(what)) => Err(foreign(what)),
            Err(error) => {
                if !path.exists() {
                    _ = std::fs::remove_file(draws_of(&path));
                }
                Err(error.into())
            }
        }
    }

    /// The journal of the run whose checkpoint is `path`, with the state to go on from and its file.
    fn open(
        &self,
        path: &Path,
        config: &Config,
    ) -> Result<(Journal, PathBuf, Option<State>), Error> {
        std::fs::create_dir_all(&self.folder)
            .map_err(|why| Error::from(why).in_file(&self.folder))?;
        let mut journal = Journal::lock(&draws_of(path)).map_err(|error| error.in_file(path))?;
        let (source, state) = match State::read(path) {
            Err(Error::Io(error)) if error.kind() == ErrorKind::NotFound => self
                .furthest_toward(config)
                .map_or((path.into(), None), |(at, own)| (at, Some(own))),
            own => (path.into(), Some(own.map_err(|error| error.in_file(path))?)),
        };
        let extent = state.as_ref().map_or(Extent::default(), |state| state.draws);
        let other = (source != path).then(|| draws_of(&source));
        journal.begin_at(extent, other.as_deref()).map_err(|error| error.in_file(&source))?;
        Ok((journal, source, state))
    }

    /// The longest of the shorter runs that `config` can top up.
    fn furthest_toward(&self, config: &Config) -> Option<(PathBuf, State)> {
        let paths = self.folder.read_dir().ok()?.flatten().map(|entry| entry.path());
        paths
            .filter(|path| path.extension().is_some_and(|own| own == "checkpoint"))
            .filter_map(|path| Some((State::read(&path).ok()?, path)))
            .filter(|(state, _)| state.run.leads_to(config))
            .max_by_key(|(state, _)| state.run.config().split_length().0)
            .map(|(state, path)| (path, state))
    }
}

impl State {
    fn read(path: &Path) -> Result<Self, Error> {
        let bytes = std::fs::read(path)?;
        let Some(rest) = bytes.strip_prefix(FORMAT.as_bytes()) else {
            return Err(Error::BadCheckpoint(
                "not a checkpoint of this version of ppl; remove it to start the run again",
            ));
        };
        let (sum, body) = rest.split_first_chunk().ok_or(DAMAGED)?;
        let is_whole = u32::from_le_bytes(*sum) == crc32fast::hash(body);
        is_whole.then(|| rmp_serde::from_slice(body).ok()).flatten().ok_or(DAMAGED)
    }
}

fn draws_of(checkpoint: &Path) -> PathBuf {
    checkpoint.with_extension("draws")
}

/// A hash of one result's columns and cells, in any order. The engine's fingerprint knows the model's
/// choices and data, but not what it returns.
fn likeness<T: Serialize>(model: &Model<T>) -> Option<u32> {
    const ATTEMPTS: usize = 16;
    let mut runner = Runner::new(0);
    let mut outcomes =
        (0..ATTEMPTS).map_while(|_| with_deep_stack(|| runner.run(model)).ok()?.ok());
    let value = outcomes.find_map(|outcome| match outcome {
        Outcome::Finished { value, .. } => Some(value),
        _ => None,
    })?;
    let (mut columns, mut words) = (Columns::default(), Vec::new());
    let cell = |_, cell: &Plain| match *cell {
        // The last bits differ between maths libraries.
        Plain::Real(real) => words.push(format!("{real:.4e}")),
        _ => words.push(cell.to_string()),
    };
    columns.flatten(&Plain::of(&value).ok()?, cell).ok()?;
    words.extend(columns.iter().map(|(_, name)| name.to_owned()));
    words.sort_unstable();
    Some(crc32fast::hash(words.join("\n").as_bytes()))
}
