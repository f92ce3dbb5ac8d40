//! Examples from files, and regexes tried on files.

mod check;
mod column;
mod finder;
mod task;

use ppl_input::{Table, Text};

pub use check::Check;
pub use column::{Cell, Column, Coverage, NamedColumn};
pub use finder::Finder;
pub use task::Task;

use crate::Error;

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
/// As [`Column::extend`].
pub fn read_examples(text: Text) -> Result<Vec<String>, Error> {
    let mut lines = Column::default();
    lines.extend(text, None)?;
    Ok(lines.values().map(String::from).collect())
}

/// Visits each cell of the column `name`, or without one each line, with its line's number.
fn each_value(
    text: Text,
    name: Option<&str>,
    mut visit: impl FnMut(u64, &str) -> Result<(), Error>,
) -> Result<(), Error> {
    let file = text.name().to_owned();
    if let Some(name) = name {
        let mut table = Table::open(text, &[name])?;
        while let Some(row) = table.next_row()? {
            visit(row.line, row.cells[0]).map_err(in_file(&file, row.line))?;
        }
        return Ok(());
    }
    let mut text = text.of_records();
    while let Some(line) = text.next_line()? {
        visit(line.line, line.text).map_err(in_file(&file, line.line))?;
    }
    Ok(())
}

fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}

fn in_file(name: &str, line: u64) -> impl FnOnce(Error) -> Error {
    move |fault| Error::InFile { input: name.to_owned(), line, fault: Box::new(fault) }
}
