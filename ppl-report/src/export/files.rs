//! Draws in files, whose names say their format.

use std::cell::OnceCell;
use std::io::Write;
use std::path::Path;

use ppl_infer::prelude::{Context, Halt};
use ppl_infer::{Draws, Inference, Posterior, Report};
use ppl_output::{Existing, Output};
use serde::Serialize;

use super::csv::{CsvStream, write_csv};
use super::json::{JsonWriter, write_json};
use crate::Error;

pub(super) enum Format {
    Csv,
    Json,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self, Error> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("csv") => Ok(Self::Csv),
            Some("json") => Ok(Self::Json),
            _ => Err(Error::UnknownExtension.in_file(path)),
        }
    }
}

/// Saves `posterior` as [CSV](write_csv) or [JSON](write_json), as the end of `path` says. A file
/// that it replaces keeps its mode and group, and a symbolic link stays one.
///
/// ```
/// use ppl_infer::prelude::*;
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("draws.json");
/// let posterior = infer(&|cx: &mut Context| cx.sample(Normal::new(0.0, 1.0)), "mh samples=50")?;
/// ppl_report::save(&posterior, &path)?;
/// let loaded: Posterior<f64> = ppl_report::load(&path)?;
/// assert_eq!(loaded.draws().count(), 200);
/// # Ok::<(), ppl_report::Error>(())
/// ```
///
/// # Errors
/// Says why the file cannot be written. An older file of that name is then left as it was.
pub fn save<T: Serialize>(posterior: &Posterior<T>, path: impl AsRef<Path>) -> Result<(), Error> {
    let path = path.as_ref();
    match Format::of(path)? {
        Format::Csv => replace_file(path, |out| write_csv(posterior, out)),
        Format::Json => replace_file(path, |out| write_json(posterior, out)),
    }
}

/// Runs `inference`, and writes its draws to `path` as they come, in constant memory.
///
/// The file is as from [`save`], but the chains take turns, and a CSV file has `log_weight` in
/// place of `weight`, since the total is not known until the end. Until then it is called
/// `NAME.XXXXXX.part`, and what a killed program leaves of a JSON file [loads](crate::load).
///
/// # Errors
/// Says why the inference failed, or why the file cannot be written.
pub fn stream<T: Clone + Send + Sync + Serialize + 'static>(
    inference: Inference,
    model: &(impl Fn(&mut Context) -> Result<T, Halt> + Sync),
    path: impl AsRef<Path>,
) -> Result<Report, Error> {
    let start = OnceCell::new();
    let inference = inference.on_start(|report| _ = start.set(report.clone()));
    write_stream(path.as_ref(), &start, |receive| Ok(inference.stream(model, receive)?))
}

/// Writes the draws that `run` delivers, and the report that it ends with.
pub(super) fn write_stream<T: Serialize>(
    path: &Path,
    start: &OnceCell<Report>,
    run: impl FnOnce(&mut dyn FnMut(Draws<T>) -> Result<(), Error>) -> Result<Report, Error>,
) -> Result<Report, Error> {
    let format = Format::of(path)?;
    write_file(path, Output::open_in_view, |out| match format {
        Format::Csv => {
            let mut writer = CsvStream::new(out);
            let report = run(&mut |draws| writer.add(&draws))?;
            writer.finish().map(|()| report)
        }
        Format::Json => {
            let mut writer = JsonWriter::new(out);
            let report = run(&mut |draws| writer.add(&draws, start.get()))?;
            writer.finish(&report).map(|()| report)
        }
    })
}

/// Writes a file whole or not at all, and makes its folder if need be.
pub(crate) fn replace_file<R>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<R, Error>,
) -> Result<R, Error> {
    write_file(path, |path| Output::open(path, Existing::Replace, None), write)
}

fn write_file<R>(
    path: &Path,
    open: fn(&Path) -> std::io::Result<Output>,
    write: impl FnOnce(&mut dyn Write) -> Result<R, Error>,
) -> Result<R, Error> {
    let attempt = || {
        std::fs::create_dir_all(path.parent().unwrap_or(path))?;
        let mut out = open(path)?;
        let result = write(&mut out)?;
        out.finish()?;
        Ok(result)
    };
    attempt().map_err(|error| match error {
        Error::Infer(ref cause) if !matches!(cause, ppl_infer::Error::Stream(_)) => error,
        _ => error.in_file(path),
    })
}

pub(crate) fn save_text(path: &Path, text: &str) -> Result<(), Error> {
    replace_file(path, |out| Ok(out.write_all(text.as_bytes())?))
}
