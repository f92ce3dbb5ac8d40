//! Finds a table's header and delimiter from the names of the columns wanted.

use csv::{ReaderBuilder, StringRecord, Terminator};

use crate::{Error, Problem, Text};

/// How far down the header may be.
const MAX_TITLE_LINES: usize = 100;
const MAX_TITLE_BYTES: usize = 1 << 20;
const DELIMITERS: [u8; 4] = *b",;\t|";
/// The delimiter of a table with one column, whose values may hold any of the others. No valid
/// text contains it.
const NO_DELIMITER: u8 = 0xFF;

/// Where a table starts.
pub(crate) struct Start {
    pub delimiter: u8,
    /// The number of the header's line.
    pub line: u64,
    /// The text that was read, from the header on.
    pub text: String,
}

pub(crate) fn dialect(delimiter: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).terminator(Terminator::Any(b'\n'));
    builder.has_headers(false).flexible(true);
    builder
}

/// The columns that `name` fits: those spelled the same, or else those that differ only in case.
pub(crate) fn columns_named(header: &StringRecord, name: &str) -> Vec<usize> {
    let fitting = |spelling: fn(&str) -> String| -> Vec<usize> {
        let name = spelling(name);
        (0..header.len()).filter(|&column| spelling(&header[column]) == name).collect()
    };
    let exact = fitting(|cell| cell.trim().to_owned());
    if exact.is_empty() {
        fitting(|cell| cell.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase())
    } else {
        exact
    }
}

/// Reads up to the first row that has all the names.
pub(crate) fn find(text: &mut Text, names: &[&str]) -> Result<Start, Error> {
    let mut head = String::new();
    let mut widest = StringRecord::new();
    // A row with only the name in it may be a title, so the row after it gets a look too.
    let mut solitary: Option<(u8, usize)> = None;
    let mut found = None;
    for _ in 0..MAX_TITLE_LINES {
        let Some(line) = text.next_line()? else { break };
        head.extend([line.text, "\n"]);
        if line.text.bytes().all(|byte| byte == b' ' || DELIMITERS.contains(&byte)) {
            continue;
        }
        let had_solitary = solitary.is_some();
        for (delimiter, row) in DELIMITERS.map(|delimiter| (delimiter, last_row(&head, delimiter)))
        {
            if names.iter().all(|name| !columns_named(&row, name).is_empty()) {
                let offset = row.position().map_or(0, |position| position.byte() as usize);
                if filled(&row) > 1 {
                    found = Some((delimiter, offset));
                } else if !had_solitary {
                    solitary = Some((if row.len() > 1 { delimiter } else { NO_DELIMITER }, offset));
                }
            }
            if filled(&row) > filled(&widest) {
                widest = row;
            }
        }
        if found.is_some() || had_solitary || head.len() > MAX_TITLE_BYTES {
            break;
        }
    }
    let Some((delimiter, offset)) = found.or(solitary) else {
        return Err(text.error(None, no_such_column(&widest, names)));
    };
    let line = 1 + head[..offset].matches('\n').count() as u64;
    let table = head.split_off(offset);
    if continues_table(&head, &table, delimiter) {
        return Err(text.error(Some(line), Problem::UnclearHeader));
    }
    Ok(Start { delimiter, line, text: table })
}

/// Whether a row lies right under another as full. Two cells may be a title with a comma in it.
fn continues_table(above: &str, row: &str, delimiter: u8) -> bool {
    let width = filled(&last_row(row, delimiter));
    !row.starts_with('\n') && width > 2 && filled(&last_row(above, delimiter)) >= width
}

fn last_row(head: &str, delimiter: u8) -> StringRecord {
    let rows = dialect(delimiter).from_reader(head.as_bytes()).into_records();
    rows.map_while(Result::ok).last().unwrap_or_default()
}

fn filled(row: &StringRecord) -> usize {
    row.iter().filter(|cell| !cell.trim().is_empty()).count()
}

fn no_such_column(header: &StringRecord, names: &[&str]) -> Problem {
    if filled(header) == 0 {
        return Problem::NoTable;
    }
    let missing = names.iter().find(|name| columns_named(header, name).is_empty());
    Problem::NoSuchColumn {
        name: missing.copied().unwrap_or_default().to_owned(),
        header: header.iter().take(40).map(|cell| cell.trim().chars().take(40).collect()).collect(),
    }
}
