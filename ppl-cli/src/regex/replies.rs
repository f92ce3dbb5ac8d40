//! The lines with which a person answers `teach`.

use std::io::{self, IsTerminal, Write};

use ppl_input::{Input, Problem, Text};
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use crate::terminal::visible;

pub enum Replies {
    /// At a terminal, with line editing and a history.
    Typed(Box<DefaultEditor>),
    Plain(Box<Text>),
}

impl Replies {
    pub fn open() -> anyhow::Result<Self> {
        if !(io::stdin().is_terminal() && io::stdout().is_terminal()) {
            return Ok(Self::Plain(Box::new(Input::open(None)?.text())));
        }
        // Lines that are pasted together are so many replies.
        let config = rustyline::Config::builder().auto_add_history(true).bracketed_paste(false);
        Ok(Self::Typed(Box::new(DefaultEditor::with_config(config.build())?)))
    }

    /// The reply to `prompt`, or `None` at the end. A line that is not text is asked for again.
    pub fn ask(&mut self, prompt: &str, out: &mut impl Write) -> anyhow::Result<Option<String>> {
        loop {
            out.flush()?;
            let problem = match self {
                Self::Typed(editor) => match editor.readline(prompt) {
                    Ok(line) => return Ok(Some(line)),
                    Err(ReadlineError::Eof) => return Ok(None),
                    Err(ReadlineError::Interrupted) => {
                        ppl_output::signals::interrupt();
                        return Ok(None);
                    }
                    Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                        Problem::InvalidText("UTF-8")
                    }
                    Err(error) => return Err(error.into()),
                },
                Self::Plain(text) => {
                    write!(out, "{prompt}").and_then(|()| out.flush())?;
                    match text.next_line() {
                        Ok(line) => {
                            let line = line.map(|line| line.text.to_owned());
                            if line.is_none() || !io::stdin().is_terminal() {
                                writeln!(out, "{}", visible(line.as_deref().unwrap_or_default()))?;
                            }
                            return Ok(line);
                        }
                        Err(error) if error.line.is_none() => return Err(error.into()),
                        Err(error) => error.problem,
                    }
                }
            };
            let fault = if let Problem::TooLong = problem { "too long" } else { "not UTF-8 text" };
            writeln!(out, "That line was {fault}.")?;
        }
    }
}
