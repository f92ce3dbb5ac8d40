//! The answer of `ppl regex learn --marked`.

use std::io::Write;

use anyhow::ensure;
use regex_model::Extractor;
use serde::Serialize;

use super::arguments::Printing;
use super::words::percent;
use crate::terminal::{note, output, visible, write_json};

/// The table leaves out the candidates under this probability, as that of whole strings does.
const LEAST_SHOWN: f64 = 0.001;

#[derive(Serialize)]
struct Entry<'a> {
    regex: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    flags: Option<&'static str>,
    probability: f64,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    wrong_lines: &'a [u64],
}

#[derive(Serialize)]
struct Extraction<'a> {
    candidates: Vec<Entry<'a>>,
    question: Option<String>,
}

pub fn write(
    extractors: &[Extractor],
    printing: &Printing,
    is_json: bool,
    is_best: bool,
) -> anyhow::Result<()> {
    let (style, mut out, mut candidates) = (printing.style(), output(), Vec::new());
    ensure!(printing.names.len() < 2, "--marked has one group, so give one name");
    for it in extractors {
        let regex = it.pattern(style, printing.names.first().map(String::as_str))?;
        candidates.push(Entry {
            regex,
            flags: style.flags(),
            probability: it.probability,
            wrong_lines: &it.wrong_lines,
        });
    }
    if is_json {
        return write_json(&mut out, &Extraction { candidates, question: None });
    }
    ensure!(
        !candidates.is_empty(),
        "no regex finds just what is marked: is every occurrence of one field marked?"
    );
    let fault = |entry: &Entry| {
        let lines: Vec<String> = entry.wrong_lines.iter().map(u64::to_string).collect();
        (!lines.is_empty())
            .then(|| format!("disagrees with the marks in line {}", lines.join(", ")))
    };
    if is_best {
        fault(&candidates[0]).inspect(|fault| note(format_args!("this regex {fault}")));
        writeln!(out, "{}", style.delimited(candidates.swap_remove(0).regex))?;
        return Ok(out.flush()?);
    }
    writeln!(out, "probability  regex")?;
    for ((place, entry), extractor) in
        (1..).zip(&candidates).zip(extractors).filter(|it| it.1.probability >= LEAST_SHOWN)
    {
        let regex = style.delimited(entry.regex.clone());
        writeln!(out, "{place:<4} {:>6}  {}", percent(entry.probability), visible(&regex))?;
        let reading = (!printing.brief).then(|| format!("captures {}", extractor.field.reading()));
        for line in reading.into_iter().chain(fault(entry)) {
            writeln!(out, "{:13}{line}", "")?;
        }
    }
    Ok(out.flush()?)
}
