//! Named columns of a CSV or TSV file.

use crate::record::{NO_DELIMITER, Record};
use crate::{Error, Problem, Text, header};

/// Streams the named columns of a table.
///
/// The header is the first row, within 100 lines, that has all the names, in any case. It settles
/// the delimiter: a comma, semicolon, tab or bar. Blank rows and repeats of the header are skipped,
/// and a short row ends in blank cells. Only the cells that are asked for must be valid text.
pub struct Table {
    pub(crate) text: Text,
    header: Record,
    names: Vec<String>,
    columns: Vec<usize>,
    /// The header pads its names with spaces, so spaces around a value are padding too.
    is_padded: bool,
    /// No column was named, so nothing vouches for the header.
    is_blind: bool,
    record: Record,
}

/// The wanted cells of one row.
#[derive(Clone, Debug)]
pub struct Row<'a> {
    /// The line that the row starts on, counted from 1.
    pub line: u64,
    /// A value for each of the table's [names](Table::names).
    pub cells: Vec<&'a str>,
}

impl Table {
    /// Reads as far as the header. With no names, every column is wanted.
    ///
    /// # Errors
    /// If the text cannot be read, the header is unclear, or a name fits no column or several.
    pub fn open(mut text: Text, names: &[&str]) -> Result<Self, Error> {
        let header = header::find(&mut text, names)?;
        let mut columns = Vec::new();
        for &name in names {
            let named = header.columns_named(name);
            if let [first, second, ..] = named[..] {
                let (name, first, second) = (name.to_owned(), first + 1, second + 1);
                let problem = Problem::AmbiguousColumn { name, first, second };
                return Err(text.error(Some(header.line), problem));
            }
            columns.extend(named);
        }
        let is_blind = names.is_empty();
        columns.extend((0..header.ends.len()).filter(|_| is_blind));
        let name = |&column| Ok(text.check(header.cell(column), header.line)?.trim().to_owned());
        let names = columns.iter().map(name).collect::<Result<_, _>>()?;
        let is_padded = header.cells().map(<[u8]>::len).sum::<usize>() < header.bytes.len();
        let (text, record) = (text.of_records(), header.clone());
        Ok(Self { text, record, header, names, columns, is_padded, is_blind })
    }

    /// The wanted columns, as the header spells them.
    #[must_use]
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The next row that is not blank.
    ///
    /// # Errors
    /// If it cannot be read, has a stray quote, is wider than the header, or is another header.
    pub fn next_row(&mut self) -> Result<Option<Row<'_>>, Error> {
        let mut is_after_gap = false;
        while self.text.advance(true)? {
            let fed = self.record.feed(&self.text);
            let (line, is_blank) = (self.record.line, self.record.bytes.trim_ascii().is_empty());
            let is_data = fed.and_then(|()| {
                Ok(!self.record.is_open && !is_blank && self.is_data(is_after_gap)?)
            });
            if is_data.map_err(|problem| self.text.error(Some(line), problem))? {
                let cells = self.columns.iter().map(|&column| self.value(column));
                return Ok(Some(Row { line, cells: cells.collect::<Result<_, _>>()? }));
            }
            is_after_gap = is_blank;
        }
        let unclosed = self.text.error(Some(self.record.line), Problem::UnclosedQuote);
        if std::mem::take(&mut self.record.is_open) { Err(unclosed) } else { Ok(None) }
    }

    fn is_data(&self, is_after_gap: bool) -> Result<bool, Problem> {
        let Self { header, record, text, .. } = self;
        let (cells, columns) = (record.ends.len(), header.ends.len());
        // In a single column, a value may well equal the name.
        let may_be_header = || record.had_mark || header.filled() > 1;
        let has = |name: &[u8]| record.cells().any(|cell| cell.eq_ignore_ascii_case(name));
        let is_alike = header.cells().all(has) && may_be_header();
        if is_alike && header.cells().zip(record.cells()).all(|(a, b)| a.eq_ignore_ascii_case(b)) {
            return Ok(false);
        }
        let starts_anew = is_after_gap && may_be_header() && record.lacks(&self.names).is_none();
        if is_alike || starts_anew || record.had_mark {
            return Err(Problem::SecondHeader(header.line));
        }
        if header.delimiter == NO_DELIMITER && record.bytes == text.bytes {
            let pieces = text.bytes.split(|byte| b",;\t".contains(byte));
            let is_name = |piece: &[u8]| piece.trim_ascii().eq_ignore_ascii_case(header.cell(0));
            if pieces.clone().nth(1).is_some() && (self.is_blind || pieces.clone().any(is_name)) {
                return Err(Problem::TitleOrHeader(header.line));
            }
        }
        if cells > columns && record.cells().skip(columns).any(|cell| !cell.is_empty()) {
            let delimiter = header.delimiter.into();
            return Err(Problem::TooManyCells { cells, columns, delimiter });
        }
        // With tabs, a quoted cell that holds what would be whole rows is two stray quotes.
        let swallowed = (text.line - record.line) as usize * (columns - 1);
        let tabs = || memchr::memchr_iter(b'\t', &record.bytes).count();
        let is_stray = header.delimiter == b'\t' && swallowed > 0 && tabs() == swallowed;
        if is_stray { Err(Problem::StrayQuote(text.line)) } else { Ok(true) }
    }

    fn value(&self, column: usize) -> Result<&str, Error> {
        let value = self.text.check(self.record.cell(column), self.record.line)?;
        Ok(if self.is_padded { value.trim_matches(' ') } else { value })
    }
}
