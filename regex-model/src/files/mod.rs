//! Examples from files, and regexes tried on files.

mod column;
mod finder;
mod task;

use ppl_input::Text;

pub use column::{Cell, Column, Coverage};
pub use finder::Finder;
pub use task::Task;

use crate::Error;
use crate::examples::check_limits;

/// Reads an example from each line, exactly as it stands, spaces included. A line with nothing on
/// it, or only white space, is skipped.
///
/// ```
/// let file = ppl_input::Input::from_bytes("yes.txt", "-1\r\n\r\n 2\r\n");
/// assert_eq!(regex_model::read_examples(file.text())?, ["-1", " 2"]);
/// # Ok::<(), regex_model::Error>(())
/// ```
///
/// # Errors
/// If the file is not text, or as soon as it passes a limit of [`Examples`](crate::Examples).
pub fn read_examples(text: Text) -> Result<Vec<String>, Error> {
    let (name, mut examples) = (text.name().to_owned(), Vec::new());
    for line in text {
        let line = line?;
        if !is_blank(&line.text) {
            check_limits(&line.text, examples.len()).map_err(in_file(&name, line.number))?;
            examples.push(line.text);
        }
    }
    Ok(examples)
}

fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}

fn in_file(name: &str, line: u64) -> impl FnOnce(Error) -> Error {
    move |fault| Error::InFile { input: name.to_owned(), line, fault: Box::new(fault) }
}
