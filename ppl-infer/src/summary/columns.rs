//! Flattens results into named columns.

use std::fmt::{self, Display};

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

use super::plain::{Plain, TableError};

/// The names of the columns that results flatten into: `value`, `mu`, `theta[3]`, `fit.slope`.
///
/// A variant whose data holds a float gives a column for its name, and columns for the data under
/// that name. Any other variant is one cell of text, so that a program stays whole.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    names: Names,
    root: Place,
}

type Names = IndexSet<String, FxBuildHasher>;

/// A place within the results, with the places inside it. Following these saves spelling out a name
/// for each cell.
#[derive(Clone, Debug, Default)]
struct Place {
    column: Option<usize>,
    items: Vec<Place>,
    fields: IndexMap<String, Place, FxBuildHasher>,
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
        let mut walk = Walk { names: &mut self.names, cell: &mut cell };
        match value {
            Plain::Record(_) | Plain::Map(_) => walk.fields(&mut self.root, &"", value),
            _ => walk.field(&mut self.root, &"", WHOLE, value),
        }
        if self.names.len() > MOST_COLUMNS {
            Err(TableError::TooWide(MOST_COLUMNS))
        } else {
            Ok(())
        }
    }

    /// Each column's number and name, with the elements of each vector together.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &str)> {
        let families = families(self.names.iter().map(String::as_str));
        families.into_iter().flatten().map(|index| (index, self.names[index].as_str()))
    }
}

struct Walk<'a> {
    names: &'a mut Names,
    cell: &'a mut dyn FnMut(usize, &Plain),
}

impl Walk<'_> {
    fn value(&mut self, place: &mut Place, path: &dyn Display, value: &Plain) {
        match value {
            _ if value.is_nothing() => {}
            Plain::List(items) => {
                place.items.resize_with(place.items.len().max(items.len()), Place::default);
                for (index, (place, item)) in place.items.iter_mut().zip(items).enumerate() {
                    self.value(place, &format_args!("{path}[{index}]"), item);
                }
            }
            Plain::Record(_) | Plain::Map(_) => self.fields(place, &format_args!("{path}."), value),
            Plain::Variant(name, data) if data.has_reals() => {
                self.leaf(place, path, &Plain::Text(name.clone()));
                self.field(place, &format_args!("{path}."), name, data);
            }
            Plain::Variant(..) => self.leaf(place, path, &Plain::Text(value.to_string().into())),
            _ => self.leaf(place, path, value),
        }
    }

    fn fields(&mut self, place: &mut Place, prefix: &dyn Display, value: &Plain) {
        value.entries().for_each(|(name, field)| self.field(place, prefix, &name, field));
    }

    fn field(&mut self, outer: &mut Place, prefix: &dyn Display, name: &str, value: &Plain) {
        let known = outer.fields.get_index_of(name);
        let index =
            known.unwrap_or_else(|| outer.fields.insert_full(name.into(), Place::default()).0);
        let path = fmt::from_fn(|f| {
            // A key of a map must not pass for a path.
            let needs_quotes = name.is_empty() || name.contains(['.', '[', '"']);
            if needs_quotes { write!(f, "{prefix}{name:?}") } else { write!(f, "{prefix}{name}") }
        });
        self.value(&mut outer.fields[index], &path, value);
    }

    fn leaf(&mut self, place: &mut Place, path: &dyn Display, content: &Plain) {
        let column = place.column.get_or_insert_with(|| self.names.insert_full(path.to_string()).0);
        (self.cell)(*column, content);
    }
}

/// The positions of `names`, grouped by the name without its indices.
fn families<'a>(names: impl Iterator<Item = &'a str>) -> Vec<Vec<usize>> {
    let mut families = IndexMap::<Vec<&str>, Vec<usize>, FxBuildHasher>::default();
    for (position, name) in names.enumerate() {
        let around_indices: Vec<_> = name.split(['[', ']']).step_by(2).collect();
        families.entry(around_indices).or_default().push(position);
    }
    families.into_values().collect()
}
