//! Finds a table's header and delimiter from the names of the columns wanted.

use crate::record::{NO_DELIMITER, Record};
use crate::{Error, Problem, Text};

const MAX_TITLE_LINES: u64 = 100;
/// Of those that give as many cells, the last is taken.
const DELIMITERS: [u8; 5] = [b'|', b',', b';', b'\t', NO_DELIMITER];

/// Reads the first row that has all the names, unless the row after it shows it to be a title.
pub fn find(text: &mut Text, names: &[&str]) -> Result<Record, Error> {
    let mut rows = DELIMITERS.map(|delimiter| Record { delimiter, ..Record::default() });
    let (mut header, mut widest, mut above) = (None::<Record>, Record::default(), [0; 5]);
    while (header.is_some() || text.line < MAX_TITLE_LINES) && text.advance(true)? {
        if text.bytes.iter().all(|byte| *byte == b' ' || DELIMITERS.contains(byte)) {
            above = [0; 5];
            continue;
        }
        let is_whole = rows.each_mut().map(|row| row.feed(text).is_ok() && !row.is_open);
        if names.is_empty() && header.is_none() && rows.iter().any(|row| row.is_open) {
            continue;
        }
        let fits = |&way: &usize| is_whole[way] && rows[way].lacks(names).is_none();
        let way = (0..rows.len()).filter(fits).max_by_key(|&way| rows[way].ends.len());
        let is_rival = |row: &Record, first: &Record| match names {
            [] => first.filled() == 1 && !first.cell(0).is_empty() && row.filled() > 1,
            _ => row.filled() > 1 && !row.cells().eq(first.cells()),
        };
        let Some(way) =
            way.filter(|&way| header.as_ref().is_none_or(|it| is_rival(&rows[way], it)))
        else {
            text.is_put_back = header.is_some();
            if text.is_put_back {
                break;
            }
            above = rows.each_ref().map(Record::filled);
            let wider = rows.iter().max_by_key(|row| row.filled());
            widest = wider.filter(|row| row.filled() > widest.filled()).cloned().unwrap_or(widest);
            continue;
        };
        // Right under a row as full, or under one that could as well be the header, it may be data.
        let (row, least) = (&rows[way], if names.is_empty() { 1 } else { rows[way].filled() });
        if row.line == text.line && above[way] >= least {
            return Err(text.error(Some(row.line), Problem::UnclearHeader));
        }
        (header, above) = (Some(row.clone()), rows.each_ref().map(Record::filled));
    }
    if let Some(header) = header {
        return Ok(header);
    }
    text.check(&widest.bytes, widest.line)?;
    let shown = |cell| String::from_utf8_lossy(cell).chars().take(40).collect();
    let header = widest.cells().take(40).map(shown).collect();
    if let Some(row) = rows.iter().find(|row| row.is_open).filter(|row| row.line <= widest.line) {
        return Err(text.error(Some(row.line), Problem::UnclosedQuote));
    }
    let lacking = widest.lacks(names).filter(|_| widest.filled() > 0).map(String::from);
    Err(text.error(
        None,
        lacking.map_or(Problem::NoTable, |name| Problem::NoSuchColumn { name, header }),
    ))
}
