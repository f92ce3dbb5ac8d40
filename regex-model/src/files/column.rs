//! A column of values as positive examples, and how much of it a regex covers.

use std::sync::Arc;

use indexmap::IndexMap;
use ppl_input::{Table, Text};

use super::{each_value, in_file, is_blank};
use crate::examples::check_limits;
use crate::{Error, Regex};

/// What a value takes in memory beside its text.
const CELL_BYTES: usize = 80;

/// The values in one column of CSV or TSV files, or the lines of files. Blank ones are counted, and
/// are not examples.
///
/// ```
/// let file = ppl_input::Input::from_bytes("towns.csv", "town,zip\nA,02134\nB,\nC,n/a\nD,60614\n");
/// let column = regex_model::Column::read(file.text(), "ZIP")?;
/// let coverage = column.coverage(&"[0-9]{5}".parse()?);
/// assert_eq!((coverage.matched, coverage.values, column.blanks()), (2, 3, 1));
/// assert_eq!(coverage.outliers[0].line, 4);
/// # Ok::<(), regex_model::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Column {
    cells: Vec<Cell>,
    blanks: usize,
    bytes: usize,
}

/// The name of a column, and its values or why they cannot be examples.
pub type NamedColumn = (String, Result<Column, Error>);

/// A value in a column.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cell {
    /// The name of its file.
    pub file: Arc<str>,
    /// The line that its row starts on, counted from 1.
    pub line: u64,
    /// The value.
    pub text: String,
}

/// How a regex fares on some values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Coverage<'a> {
    /// The number of cells that are not blank.
    pub values: usize,
    /// The number that are.
    pub blanks: usize,
    /// How many of the values match.
    pub matched: usize,
    /// The others, from the top down.
    pub outliers: Vec<&'a Cell>,
}

impl Column {
    /// The most memory for a column: its text, and 80 bytes for each value.
    pub const MAX_BYTES: usize = 256 << 20;
    /// The same for [every column](Self::read_all) of a table together.
    pub const MAX_TABLE_BYTES: usize = 2 << 30;

    /// Reads the column whose header is `name`, in any case.
    ///
    /// # Errors
    /// As [`extend`](Self::extend), or if the column has no values.
    pub fn read(text: Text, name: &str) -> Result<Self, Error> {
        let (file, mut column) = (ppl_input::visible(text.name()).into_owned(), Self::default());
        column.extend(text, Some(name))?;
        if column.cells.is_empty() {
            return Err(Error::Malformed(format!("{file}: the column {name:?} has no values")));
        }
        Ok(column)
    }

    /// Adds the column whose header is `name`, or without one the lines of `text`.
    ///
    /// # Errors
    /// If there is no such column, the file is malformed, or as soon as it passes
    /// [`MAX_BYTES`](Self::MAX_BYTES) or a limit of [`Examples`](crate::Examples).
    pub fn extend(&mut self, text: Text, name: Option<&str>) -> Result<(), Error> {
        let file = text.name().into();
        each_value(text, name, |line, value| self.push(&file, line, value))
    }

    /// Adds the values of `other`.
    pub fn append(&mut self, other: Self) {
        self.cells.extend(other.cells);
        (self.blanks, self.bytes) = (self.blanks + other.blanks, self.bytes + other.bytes);
    }

    /// Reads every column of some tables, with its name. One that passes a limit is an error alone.
    ///
    /// # Errors
    /// If a table is malformed, or all pass [`MAX_TABLE_BYTES`](Self::MAX_TABLE_BYTES).
    pub fn read_all(
        tables: impl IntoIterator<Item = Result<Text, ppl_input::Error>>,
    ) -> Result<Vec<NamedColumn>, Error> {
        // A name may be repeated, so a column is known by its name and its rank among those.
        let (mut columns, mut bytes) = (IndexMap::new(), 0);
        for text in tables {
            let text = text?;
            let (file, mut ranks) = (text.name().into(), IndexMap::new());
            let mut table = Table::open(text, &[])?;
            let place = |name: &String| {
                let rank = *ranks.entry(name.clone()).and_modify(|rank| *rank += 1).or_insert(0);
                let entry = columns.entry((name.clone(), rank));
                let place = entry.index();
                entry.or_insert_with(|| Ok(Self::default()));
                place
            };
            let places: Vec<_> = table.names().iter().map(place).collect();
            while let Some(row) = table.next_row()? {
                for (&place, value) in places.iter().zip(row.cells) {
                    let Ok(column) = &mut columns[place] else { continue };
                    bytes -= column.bytes;
                    match column.push(&file, row.line, value) {
                        Ok(()) => bytes += column.bytes,
                        Err(fault @ Error::TooManyExamples) => {
                            return Err(in_file(&file, row.line)(fault));
                        }
                        Err(fault) => columns[place] = Err(in_file(&file, row.line)(fault)),
                    }
                }
                within(bytes, Self::MAX_TABLE_BYTES).map_err(in_file(&file, row.line))?;
            }
        }
        // A delimiter at the end of each row makes no column.
        columns.retain(|(name, _), it| {
            !name.is_empty() || !it.as_ref().is_ok_and(|it| it.cells.is_empty())
        });
        Ok(columns.into_iter().map(|((name, _), column)| (name, column)).collect())
    }

    fn push(&mut self, file: &Arc<str>, line: u64, value: &str) -> Result<(), Error> {
        if is_blank(value) {
            self.blanks += 1;
            return Ok(());
        }
        check_limits(value, self.cells.len())?;
        self.keep(file, line, value)
    }

    /// Adds a value that need not be fit for an example.
    pub(super) fn keep(&mut self, file: &Arc<str>, line: u64, value: &str) -> Result<(), Error> {
        self.bytes += value.len() + CELL_BYTES;
        within(self.bytes, Self::MAX_BYTES)?;
        self.cells.push(Cell { file: Arc::clone(file), line, text: value.to_owned() });
        Ok(())
    }

    /// The cells that are not blank, from the top down.
    #[must_use]
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// Whether they come from more than one file.
    #[must_use]
    pub fn has_several_files(&self) -> bool {
        self.cells.first().map(|cell| &cell.file) != self.cells.last().map(|cell| &cell.file)
    }

    /// The text of the cells.
    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|cell| cell.text.as_str())
    }

    /// The number of cells that are empty or only white space.
    #[must_use]
    pub fn blanks(&self) -> usize {
        self.blanks
    }

    /// Checks every value against `regex`.
    #[must_use]
    pub fn coverage(&self, regex: &Regex) -> Coverage<'_> {
        let (values, matches) = (self.cells.len(), regex.matcher(self.cells.len()));
        let outliers: Vec<&Cell> = self.cells.iter().filter(|cell| !matches(&cell.text)).collect();
        Coverage { values, blanks: self.blanks, matched: values - outliers.len(), outliers }
    }
}

fn within(bytes: usize, limit: usize) -> Result<(), Error> {
    let fault = || Error::Malformed(format!("the values pass the limit of {} MiB", limit >> 20));
    if bytes <= limit { Ok(()) } else { Err(fault()) }
}

impl<'a> Coverage<'a> {
    /// The share of the values that match, from 0 to 1.
    #[must_use]
    pub fn share(&self) -> f64 {
        if self.values == 0 { 1.0 } else { self.matched as f64 / self.values as f64 }
    }

    /// The outliers in groups of equal text, the largest first, and then from the top down.
    #[must_use]
    pub fn groups(&self) -> Vec<Vec<&'a Cell>> {
        let mut groups = IndexMap::<&str, Vec<_>>::new();
        for &cell in &self.outliers {
            groups.entry(&cell.text).or_default().push(cell);
        }
        groups.sort_by_key(|_, cells| std::cmp::Reverse(cells.len()));
        groups.into_values().collect()
    }
}
