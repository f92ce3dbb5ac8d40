//! Named columns of a CSV or TSV file.

use std::io::{self, Cursor, Read};

use csv::StringRecord;

use crate::{Error, MAX_LINE_BYTES, Problem, Text, header};

/// Streams the named columns of a table.
///
/// The header is the first row, within 100 lines, that has all the names. Case and padding in a
/// name do not matter unless they tell two columns apart. The header also settles the delimiter:
/// a comma, semicolon, tab or bar. Blank rows and repeats of the header are skipped, and a short
/// row ends in blank cells.
pub struct Table {
    reader: csv::Reader<Feed>,
    delimiter: u8,
    lines_above: u64,
    header: StringRecord,
    columns: Vec<usize>,
    /// The header pads its names with spaces, so spaces around a value are padding too.
    padded: bool,
    record: StringRecord,
}

/// The wanted cells of one row.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    /// The line that the row starts on, counted from 1.
    pub line: u64,
    table: &'a Table,
}

impl<'a> Row<'a> {
    /// The value under `names[index]`, of the names that the table was opened with.
    ///
    /// # Panics
    /// If there were not that many names.
    #[must_use]
    pub fn cell(&self, index: usize) -> &'a str {
        let cell = self.table.record.get(self.table.columns[index]).unwrap_or_default();
        if self.table.padded { cell.trim() } else { cell }
    }
}

impl Table {
    /// Reads as far as the header.
    ///
    /// # Errors
    /// If the text cannot be read, or a name fits no column or several.
    pub fn open(mut text: Text, names: &[&str]) -> Result<Self, Error> {
        let start = header::find(&mut text, names)?;
        let waiting = Cursor::new(start.text.into_bytes());
        let feed = Feed { text, waiting, row_bytes: 0, stop: None };
        let mut table = Self {
            reader: header::dialect(start.delimiter).from_reader(feed),
            delimiter: start.delimiter,
            lines_above: start.line - 1,
            header: StringRecord::new(),
            columns: Vec::new(),
            padded: false,
            record: StringRecord::new(),
        };
        let line = table.read_record()?;
        table.header = table.record.clone();
        table.padded =
            table.header.len() > 1 && table.header.iter().skip(1).all(|name| name.starts_with(' '));
        for &name in names {
            let columns = header::columns_named(&table.header, name);
            if let [first, second, ..] = columns[..] {
                let (name, first, second) = (name.to_owned(), first + 1, second + 1);
                return Err(table.error(line, Problem::AmbiguousColumn { name, first, second }));
            }
            let Some(&column) = columns.first() else {
                return Err(table.error(line, Problem::UnclosedQuote));
            };
            table.columns.push(column);
        }
        Ok(table)
    }

    /// The next row that is not blank.
    ///
    /// # Errors
    /// If the text cannot be read, a quote never closes, or the row is wider than the header.
    pub fn next_row(&mut self) -> Result<Option<Row<'_>>, Error> {
        while let Some(line) = self.read_record()? {
            let is_blank = |cell: &str| cell.trim().is_empty();
            let (cells, columns) = (self.record.len(), self.header.len());
            if cells > columns && !self.record.iter().skip(columns).all(is_blank) {
                let delimiter = char::from(self.delimiter);
                let problem = Problem::TooManyCells { cells, columns, delimiter };
                return Err(self.error(Some(line), problem));
            }
            // In a single column, a value may well equal the name.
            let repeats_header = columns > 1 && self.record == self.header;
            if !repeats_header && !is_blank(self.record.as_slice()) {
                return Ok(Some(Row { line, table: self }));
            }
        }
        Ok(None)
    }

    /// Reads a record, and gives the line that it starts on.
    fn read_record(&mut self) -> Result<Option<u64>, Error> {
        self.reader.get_mut().row_bytes = 0;
        // The feed holds back its own errors, and gives only valid text.
        let found = self.reader.read_record(&mut self.record);
        let found = found.map_err(|error| self.error(None, Problem::Io(error.into())))?;
        // The record's own position is that of any blank lines before it, so count back.
        let inner_lines = memchr::memchr_iter(b'\n', self.record.as_slice().as_bytes()).count();
        let after = self.lines_above + self.reader.position().line() - inner_lines as u64;
        match self.reader.get_mut().stop.take() {
            Some(Stop::Failed(error)) => Err(error),
            Some(Stop::TooLong) => Err(self.error(Some(after), Problem::TooLong)),
            Some(Stop::Ended) if found => Err(self.error(Some(after), Problem::UnclosedQuote)),
            _ => Ok(found.then(|| after - 1)),
        }
    }

    fn error(&self, line: Option<u64>, problem: Problem) -> Error {
        self.reader.get_ref().text.error(line, problem)
    }
}

/// Gives the CSV parser a line at a time, each with its line end. So the parser meets the end of
/// the input inside a record only if a quote is open.
struct Feed {
    text: Text,
    waiting: Cursor<Vec<u8>>,
    row_bytes: usize,
    stop: Option<Stop>,
}

enum Stop {
    Ended,
    TooLong,
    Failed(Error),
}

impl Read for Feed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.waiting.position() == self.waiting.get_ref().len() as u64 {
            match self.text.next_line() {
                Ok(Some(line)) if self.row_bytes + line.text.len() <= MAX_LINE_BYTES => {
                    self.row_bytes += line.text.len() + 1;
                    self.waiting.set_position(0);
                    let waiting = self.waiting.get_mut();
                    waiting.clear();
                    waiting.extend_from_slice(line.text.as_bytes());
                    waiting.push(b'\n');
                }
                Ok(Some(_)) => self.stop = Some(Stop::TooLong),
                Ok(None) => self.stop = Some(Stop::Ended),
                Err(error) => self.stop = Some(Stop::Failed(error)),
            }
        }
        self.waiting.read(buffer)
    }
}
