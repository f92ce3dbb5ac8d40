//! What a candidate matches inside the lines of a file.

use std::io::{self, Write};
use std::ops::Range;

use ppl_input::Text;
use regex_model::{Finder, Regex};
use serde::Serialize;

use super::words::{counted, shortened};
use crate::terminal::{ACCENT, Colour, DIM};

const LINES_SHOWN: usize = 20;
const MATCHES_SHOWN: usize = 10;
/// How many characters are kept on each side of a match.
const CONTEXT: usize = 40;

#[derive(Default, Serialize)]
pub struct Preview {
    lines: u64,
    matching_lines: usize,
    first: Vec<Hit>,
}

#[derive(Serialize)]
struct Hit {
    line: u64,
    matches: Vec<String>,
    #[serde(skip)]
    text: String,
    #[serde(skip)]
    spans: Vec<Range<usize>>,
}

impl Preview {
    pub fn new(regex: &Regex, mut text: Text) -> anyhow::Result<Self> {
        let (finder, mut preview) = (Finder::new(regex)?, Self::default());
        while let Some(line) = text.next_line()? {
            preview.lines = line.line;
            let mut spans = finder.spans(line.text).take(MATCHES_SHOWN).peekable();
            if spans.peek().is_none() {
                continue;
            }
            preview.matching_lines += 1;
            if preview.first.len() < LINES_SHOWN {
                let spans: Vec<_> = spans.collect();
                let matches = spans.iter().map(|span| line.text[span.clone()].to_owned()).collect();
                preview.first.push(Hit {
                    line: line.line,
                    matches,
                    text: line.text.to_owned(),
                    spans,
                });
            }
        }
        Ok(preview)
    }

    pub fn write(&self, out: &mut impl Write, place: usize) -> io::Result<()> {
        let colour = Colour::for_stdout();
        let lines = counted(self.lines as usize, "line");
        writeln!(out, "\nCandidate {place} matches in {} of {lines}.", self.matching_lines)?;
        for hit in &self.first {
            write!(out, "{}", colour.paint(DIM, format!("{:>6}  ", hit.line)))?;
            let mut done = 0;
            for span in &hit.spans {
                let before = shortened(
                    &hit.text[done..span.start],
                    if done == 0 { 0 } else { CONTEXT },
                    CONTEXT,
                );
                let found = shortened(&hit.text[span.clone()], CONTEXT, CONTEXT);
                write!(out, "{before}{}", colour.paint(ACCENT.bold(), format!("«{found}»")))?;
                done = span.end;
            }
            writeln!(out, "{}", shortened(&hit.text[done..], CONTEXT, 0))?;
        }
        match self.matching_lines - self.first.len() {
            0 => Ok(()),
            more => writeln!(out, "{:8}and {more} more", ""),
        }
    }
}
