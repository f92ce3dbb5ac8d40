//! `ppl regex teach`: the learner asks, the user answers, and the ranking moves.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;
use regex_model::{Answer, Error, Label, Lesson, Options, quoted};

use super::arguments::{Learning, Printing};
use super::learn::write_alone;
use super::replies::Replies;
use super::sources::{Sources, is_stdin};
use super::table::Table;
use crate::terminal::{BOLD, Colour, DIM, note, output, shown, wrong_call};

const KEYS: &str = "y yes · n no · s skip · +TEXT must match · -TEXT must not · u undo · q quit";

#[derive(clap::Args)]
#[command(after_help = "Examples:
  ppl regex teach -y 02134 -y 60614 --save zip.json
  ppl regex learn --examples zip.json")]
pub struct Teach {
    /// A new file to keep the examples in [default: the --examples file, or else examples.json,
    /// numbered if that is taken]
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    learning: Learning,
    #[command(flatten)]
    printing: Printing,
}

/// What a typed line asks for.
enum Reply<'a> {
    /// A label for the open question, or `None` to skip it.
    Answer(Option<Label>),
    Example(&'a str, Label),
    Undo,
    Quit,
}

impl<'a> Reply<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        Some(match (line.split_at_checked(1), line.trim().to_lowercase().as_str()) {
            (Some(("+", text)), _) => Self::Example(text, Label::Positive),
            (Some(("-", text)), _) => Self::Example(text, Label::Negative),
            (_, "y" | "yes") => Self::Answer(Some(Label::Positive)),
            (_, "n" | "no") => Self::Answer(Some(Label::Negative)),
            (_, "s" | "skip") => Self::Answer(None),
            (_, "u" | "undo") => Self::Undo,
            (_, "q" | "quit") => Self::Quit,
            _ => return None,
        })
    }
}

impl Teach {
    pub fn run(self) -> anyhow::Result<()> {
        if self.sources.uses_of_stdin() > 0 {
            return Err(wrong_call(
                "teach reads your replies from standard input, so name each file",
            ));
        }
        let file = destination(self.save, self.sources.examples.as_deref())?;
        let options = self.learning.options(5)?;
        let (lesson, _) = self.sources.read()?;
        let mut class =
            Class { lesson, options, printing: self.printing, file, answer: Answer::default() };
        let mut out = output();
        class.update(&mut out)?;
        let (mut replies, colour) = (Replies::open()?, Colour::for_stdout());
        loop {
            writeln!(out, "\n{}", colour.paint(DIM, KEYS))?;
            let line =
                replies.ask(&format!("{} ", colour.paint(BOLD, class.request())), &mut out)?;
            match line.as_deref().map_or(Some(Reply::Quit), Reply::parse) {
                Some(Reply::Quit) => return class.finish(&mut out),
                Some(reply) => class.take(&reply, &mut out)?,
                None => writeln!(out, "That is not one of the replies.")?,
            }
        }
    }
}

/// Where to save. A file that was not read first is never overwritten.
fn destination(save: Option<PathBuf>, resumed: Option<&Path>) -> anyhow::Result<PathBuf> {
    match (save, resumed) {
        (Some(file), _) if is_stdin(&file) => {
            Err(wrong_call("--save needs a file, since the questions go to standard output"))
        }
        (Some(file), _) if file.exists() && Some(file.as_path()) != resumed => {
            Err(wrong_call(format_args!(
                "{} exists: go on from it with --examples, or save to another file",
                shown(&file)
            )))
        }
        (Some(file), _) => Ok(file),
        (None, Some(file)) => Ok(file.to_owned()),
        (None, None) => {
            let numbered = (2..u32::MAX).map(|number| format!("examples-{number}.json"));
            let mut names =
                std::iter::once("examples.json".into()).chain(numbered).map(PathBuf::from);
            names.find(|name| !name.exists()).context("no file name is free")
        }
    }
}

/// A lesson in progress.
struct Class {
    lesson: Lesson,
    options: Options,
    printing: Printing,
    file: PathBuf,
    answer: Answer,
}

impl Class {
    fn request(&self) -> String {
        let has_positive =
            self.lesson.examples().is_ok_and(|examples| !examples.positive().is_empty());
        match &self.answer.question {
            Some(question) => format!("Should {} match?", quoted(question)),
            None if has_positive => "No question is left. Add an example, or quit:".into(),
            None => "Type + and a string that must match:".into(),
        }
    }

    fn take(&mut self, reply: &Reply, out: &mut impl Write) -> anyhow::Result<()> {
        let (text, label) = match (reply, &self.answer.question) {
            (Reply::Example(text, label), _) => ((*text).to_owned(), Some(*label)),
            (Reply::Answer(label), Some(question)) => (question.clone(), *label),
            (Reply::Answer(_), None) => return Ok(writeln!(out, "No question is open.")?),
            (Reply::Undo | Reply::Quit, _) => {
                let Some(text) = self.lesson.undo() else {
                    return Ok(writeln!(out, "There is nothing to undo.")?);
                };
                writeln!(out, "Took back {}.\n", quoted(&text))?;
                return self.update(out);
            }
        };
        let before = self.lesson.clone();
        let outcome =
            self.lesson.record(&text, label).map_err(anyhow::Error::from).and_then(|()| {
                let verdict = match label {
                    Some(Label::Positive) => "must match",
                    Some(Label::Negative) => "must not match",
                    None => "is skipped",
                };
                writeln!(out, "{} {verdict}.\n", quoted(&text))?;
                self.update(out)
            });
        // An example that the learner refuses must not end the lesson.
        match outcome {
            Err(error) if error.is::<Error>() => {
                self.lesson = before;
                Ok(writeln!(out, "Not added: {error}.")?)
            }
            outcome => outcome,
        }
    }

    /// Learns from the lesson as it stands, saves it, and shows the ranking.
    fn update(&mut self, out: &mut impl Write) -> anyhow::Result<()> {
        let examples = match self.lesson.examples() {
            Err(Error::NoExamples) => {
                self.answer = Answer::default();
                return if self.file.exists() { self.save() } else { Ok(()) };
            }
            examples => examples?,
        };
        let answer = self.printing.learn(&examples, &self.options)?;
        let (printing, previous) = (&self.printing, Some(&self.answer));
        Table { answer: &answer, examples: &examples, printing, column: None, picked: 0, previous }
            .write(out)?;
        self.answer = answer;
        self.save()
    }

    fn save(&self) -> anyhow::Result<()> {
        ppl_output::save(&self.file, self.lesson.to_json())
            .with_context(|| format!("cannot save {}", shown(&self.file)))
    }

    fn finish(&self, out: &mut impl Write) -> anyhow::Result<()> {
        if let Some(best) = self.answer.candidates.first() {
            writeln!(out)?;
            write_alone(out, best, &self.lesson.examples()?, None, &self.printing)?;
        }
        out.flush()?;
        if self.file.exists() {
            note(format_args!(
                "the examples are saved: give --examples {} to learn or teach",
                shown(&self.file)
            ));
        }
        Ok(())
    }
}
