//! Flattens results into named columns.

use std::fmt::Write;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::{Plain, TableError};

/// The names of the columns that results flatten into: `value`, `mu`, `theta[3]`, `fit.slope`.
///
/// A variant whose data holds a float gives a column for its name, and columns for the data under
/// that name. Any other variant is one cell of text, so that a program stays whole.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    names: IndexSet<String, FxBuildHasher>,
    path: String,
}

/// The name of a result that is not a struct.
pub(super) const WHOLE: &str = "value";
const MOST_COLUMNS: usize = 1_000_000;

impl Columns {
    /// Calls `cell` with the column and content of each `Bool`, `Integer`, `Real` and `Text` in
    /// `value`. Columns are numbered in the order in which they are first met.
    ///
    /// # Errors
    /// Says that there are too many columns.
    pub fn flatten(
        &mut self,
        value: &Plain,
        mut cell: impl FnMut(usize, &Plain),
    ) -> Result<(), TableError> {
        self.path.clear();
        if !matches!(value, Plain::Record(_)) {
            self.path.push_str(WHOLE);
        }
        self.walk(value, &mut cell);
        if self.names.len() > MOST_COLUMNS {
            Err(TableError::TooWide(MOST_COLUMNS))
        } else {
            Ok(())
        }
    }

    fn walk(&mut self, value: &Plain, cell: &mut impl FnMut(usize, &Plain)) {
        let length = self.path.len();
        match value {
            Plain::Nothing => {}
            Plain::List(items) => {
                for (index, item) in items.iter().enumerate() {
                    _ = write!(self.path, "[{index}]");
                    self.walk(item, cell);
                    self.path.truncate(length);
                }
            }
            Plain::Record(fields) => {
                for (name, field) in fields {
                    self.walk_field(name, field, cell);
                }
            }
            Plain::Variant(name, data) if data.has_reals() => {
                cell(self.column(), &Plain::Text(name.clone()));
                self.walk_field(name, data, cell);
            }
            Plain::Variant(..) => cell(self.column(), &Plain::Text(value.to_string().into())),
            _ => cell(self.column(), value),
        }
    }

    fn walk_field(&mut self, name: &str, field: &Plain, cell: &mut impl FnMut(usize, &Plain)) {
        let length = self.path.len();
        if length > 0 {
            self.path.push('.');
        }
        // A key of a map must not pass for a path.
        if name.is_empty() || name.contains(['.', '[', '"']) {
            _ = write!(self.path, "{name:?}");
        } else {
            self.path.push_str(name);
        }
        self.walk(field, cell);
        self.path.truncate(length);
    }

    fn column(&mut self) -> usize {
        let known = self.names.get_index_of(&self.path);
        known.unwrap_or_else(|| self.names.insert_full(self.path.clone()).0)
    }

    /// Each column's number and name, with the elements of each vector together.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &str)> {
        let families = families(self.names.iter().map(String::as_str));
        families.into_iter().flatten().map(|index| (index, self.names[index].as_str()))
    }
}

/// The positions of `names`, grouped by the name without its indices.
pub(super) fn families<'a>(names: impl Iterator<Item = &'a str>) -> Vec<Vec<usize>> {
    let mut families = IndexMap::<Vec<&str>, Vec<usize>, FxBuildHasher>::default();
    for (position, name) in names.enumerate() {
        let around_indices: Vec<_> = name.split(['[', ']']).step_by(2).collect();
        families.entry(around_indices).or_default().push(position);
    }
    families.into_values().collect()
}
