//! A posterior's draws as columns.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use serde::Serialize;

use super::columns::{Columns, WHOLE};
use super::plain::{Plain, TableError};
use crate::posterior::Posterior;
use crate::report::Report;

/// A posterior's draws, flattened into [`Columns`]. Summaries and plots are made from it.
/// Copies share their cells.
#[derive(Clone, Debug)]
pub struct Table {
    /// The weights and chains, with each draw's row in place of its value.
    pub(super) rows: Arc<Posterior<usize>>,
    row_count: usize,
    pub(super) columns: Vec<Arc<Column>>,
    /// Each result as one label, if none holds a float and they have several parts.
    pub(super) whole: Option<Arc<Column>>,
    /// How many columns [`Table::thinned`] has dropped.
    pub(super) left_out: usize,
}

/// What a column holds. One that holds several kinds counts as the last of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Truth values, which count as 0 and 1.
    #[default]
    Bool,
    /// Whole numbers.
    Integer,
    /// Floats.
    Real,
    /// Strings, variants, and whole numbers past 2⁵³.
    Text,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Column {
    pub name: String,
    pub kind: Kind,
    /// For text, indices into `labels`.
    values: Vec<f64>,
    /// The row of each value. Empty while no row has been skipped.
    rows: Vec<usize>,
    labels: IndexSet<String, FxBuildHasher>,
}

impl Table {
    /// Flattens `posterior`.
    ///
    /// # Errors
    /// Says that a result is too deep, wide or large, or why it refused to be serialised.
    pub fn of<T: Serialize>(posterior: &Posterior<T>) -> Result<Self, TableError> {
        let whole = Some(Column { name: WHOLE.into(), ..Column::default() });
        let mut builder = Builder { whole, ..Builder::default() };
        let rows = posterior.try_map(|value| builder.add(&Plain::of(value)?))?;
        Ok(builder.finish(rows))
    }

    /// A copy with at most `most` columns: every lone field if it can, and evenly spaced elements of
    /// each vector or map.
    #[must_use]
    pub fn thinned(&self, most: usize) -> Self {
        let families: Vec<_> = self.positions_by_family().into_values().collect();
        let fits =
            |&quota: &usize| families.iter().map(|own| own.len().min(quota)).sum::<usize>() <= most;
        let quota = (1..=most.min(self.columns.len())).take_while(fits).last().unwrap_or(1);
        let spread = |family: Vec<usize>| {
            let count = family.len().min(quota);
            (0..count).map(move |step| family[step * (family.len() - 1) / (count - 1).max(1)])
        };
        let mut kept: Vec<_> = families.into_iter().flat_map(spread).take(most).collect();
        kept.sort_unstable();
        let columns: Vec<_> =
            kept.into_iter().map(|index| Arc::clone(&self.columns[index])).collect();
        Self {
            left_out: self.left_out + self.columns.len() - columns.len(),
            columns,
            ..self.clone()
        }
    }

    /// The columns by the vector, map or inner struct that they are part of: `theta[]` for `theta[3]`,
    /// and `slope.` for `slope.IBM`. Any other is alone under its own name.
    pub fn families(&self) -> impl Iterator<Item = (String, Vec<&str>)> {
        let names = |all: Vec<usize>| all.into_iter().map(|own| &*self.columns[own].name).collect();
        self.positions_by_family().into_iter().map(move |(family, all)| (family, names(all)))
    }

    fn positions_by_family(&self) -> IndexMap<String, Vec<usize>, FxBuildHasher> {
        let mut families = IndexMap::<_, Vec<_>, _>::default();
        for (position, Column { name, .. }) in self.columns.iter().map(|own| &**own).enumerate() {
            // A key in quotes may hold any character.
            let path = name.split('"').next().unwrap_or_default();
            let family = match path.rfind('.') {
                _ if path.contains('[') => {
                    name.split(['[', ']']).step_by(2).collect::<Vec<_>>().join("[]")
                }
                Some(dot) => path[..=dot].to_owned(),
                None => name.clone(),
            };
            families.entry(family).or_default().push(position);
        }
        families
    }

    /// Each column's name and kind.
    pub fn columns(&self) -> impl ExactSizeIterator<Item = (&str, Kind)> {
        self.columns.iter().map(|column| (column.name.as_str(), column.kind))
    }

    /// The posterior of the column `name`, if there is one and it holds numbers or truth values.
    /// A draw that lacks it, as a short vector does, has `None`.
    pub fn numbers(&self, name: &str) -> Option<Posterior<Option<f64>>> {
        let column = self.columns.iter().find(|own| own.name == name && own.kind != Kind::Text)?;
        Some(self.rows.map(|&row| column.get(row)))
    }

    /// What the inference says about itself.
    pub fn report(&self) -> &Report {
        self.rows.report()
    }

    pub(super) fn is_in_every_row(&self, column: &Column) -> bool {
        column.values.len() == self.row_count
    }
}

#[derive(Default)]
struct Builder {
    names: Columns,
    columns: Vec<Column>,
    whole: Option<Column>,
    rows: usize,
}

impl Builder {
    /// Adds a row, and gives its index.
    fn add(&mut self, value: &Plain) -> Result<usize, TableError> {
        let row = self.rows;
        self.rows += 1;
        self.names.flatten(value, |index, cell| {
            if index >= self.columns.len() {
                self.columns.resize_with(index + 1, Column::default);
            }
            self.columns[index].push(row, cell);
        })?;
        self.whole.take_if(|_| value.has_reals());
        if let Some(whole) = &mut self.whole {
            whole.push(row, &Plain::Text(value.to_string().into()));
        }
        Ok(row)
    }

    fn finish(mut self, rows: Posterior<usize>) -> Table {
        let with_name = |(index, name): (usize, &str)| {
            Arc::new(Column { name: name.into(), ..std::mem::take(&mut self.columns[index]) })
        };
        let columns: Vec<_> = self.names.iter().map(with_name).collect();
        let is_one_column = matches!(&columns[..], [only] if only.values.len() == self.rows);
        let whole = self.whole.filter(|_| !is_one_column).map(Arc::new);
        Table { rows: Arc::new(rows), row_count: self.rows, columns, whole, left_out: 0 }
    }
}

impl Column {
    fn push(&mut self, row: usize, cell: &Plain) {
        let value = match *cell {
            Plain::Bool(value) if self.kind != Kind::Text => f64::from(value),
            // A float would round larger ones, and so count different values as one.
            Plain::Integer(value) if self.kind != Kind::Text && value.unsigned_abs() <= 1 << 53 => {
                self.kind = self.kind.max(Kind::Integer);
                value as f64
            }
            Plain::Real(value) if self.kind != Kind::Text => {
                self.kind = Kind::Real;
                value
            }
            _ => {
                if self.kind != Kind::Text {
                    let earlier = std::mem::take(&mut self.values).into_iter();
                    self.values = earlier.map(|value| self.code(self.label(value))).collect();
                    self.kind = Kind::Text;
                }
                self.code(cell.to_string())
            }
        };
        if self.rows.is_empty() && row > self.values.len() {
            self.rows.extend(0..self.values.len());
            self.rows.push(row);
        } else if !self.rows.is_empty() {
            self.rows.push(row);
        }
        self.values.push(value);
    }

    fn code(&mut self, label: String) -> f64 {
        self.labels.insert_full(label).0 as f64
    }

    pub fn get(&self, row: usize) -> Option<f64> {
        let index = if self.rows.is_empty() { row } else { self.rows.binary_search(&row).ok()? };
        self.values.get(index).copied()
    }

    pub fn label(&self, value: f64) -> String {
        match self.kind {
            Kind::Bool => (value != 0.0).to_string(),
            Kind::Integer | Kind::Real => value.to_string(),
            Kind::Text => self.labels[value as usize].clone(),
        }
    }
}
