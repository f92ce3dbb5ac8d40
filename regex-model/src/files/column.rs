//! A column of a table as positive examples, and how much of it a regex covers.

use ppl_input::{Table, Text};

use super::{in_file, is_blank};
use crate::examples::check_limits;
use crate::{Error, Regex};

/// The values in one column of a CSV or TSV file. Blank cells are counted, and are not examples.
///
/// ```
/// let file = ppl_input::Input::from_bytes("towns.csv", "town,zip\nA,02134\nB,\nC,n/a\nD,60614\n");
/// let column = regex_model::Column::read(file.text(), "ZIP")?;
/// let coverage = column.coverage(&"[0-9]{5}".parse()?);
/// assert_eq!((coverage.matched, coverage.values, column.blanks()), (2, 3, 1));
/// assert_eq!(coverage.outliers[0].line, 4);
/// # Ok::<(), regex_model::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Column {
    cells: Vec<Cell>,
    blanks: usize,
}

/// A value in a column.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cell {
    /// The line that its row starts on, counted from 1.
    pub line: u64,
    /// The value.
    pub text: String,
}

/// How a regex fares on a [`Column`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Coverage<'a> {
    /// The number of cells that are not blank.
    pub values: usize,
    /// How many of them match.
    pub matched: usize,
    /// The others, from the top down.
    pub outliers: Vec<&'a Cell>,
}

impl Column {
    /// Reads the column whose header is `name`, in any case.
    ///
    /// # Errors
    /// If there is no such column, it has no values, the table is malformed, or a limit of
    /// [`Examples`](crate::Examples) is passed.
    pub fn read(text: Text, name: &str) -> Result<Self, Error> {
        let file = text.name().to_owned();
        let mut table = Table::open(text, &[name])?;
        let mut column = Self { cells: Vec::new(), blanks: 0 };
        while let Some(row) = table.next_row()? {
            let value = row.cells[0];
            if is_blank(value) {
                column.blanks += 1;
            } else {
                check_limits(value, column.cells.len()).map_err(in_file(&file, row.line))?;
                column.cells.push(Cell { line: row.line, text: value.to_owned() });
            }
        }
        if column.cells.is_empty() {
            let file = ppl_input::visible(&file);
            return Err(Error::Malformed(format!("{file}: the column {name:?} has no values")));
        }
        Ok(column)
    }

    /// The values that are not blank, from the top down.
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
        let matches = regex.matcher(self.cells.len());
        let outliers: Vec<&Cell> = self.cells.iter().filter(|cell| !matches(&cell.text)).collect();
        Coverage { values: self.cells.len(), matched: self.cells.len() - outliers.len(), outliers }
    }
}

impl Coverage<'_> {
    /// The share of the values that match, from 0 to 1.
    #[must_use]
    pub fn share(&self) -> f64 {
        if self.values == 0 { 1.0 } else { self.matched as f64 / self.values as f64 }
    }
}
