//! A table as the user's own structs.

use std::collections::HashMap;
use std::fmt::Display;
use std::hash::Hash;
use std::path::Path;
use std::sync::Arc;

use serde::de::value::{Error as Misfit, MapDeserializer};
use serde::de::{DeserializeOwned, Deserializer, Error as _, IntoDeserializer, Visitor};
use serde::ser::{self, Serialize, Serializer};

use crate::{Error, Input, Problem, Table, Text};

/// Reads a CSV or TSV file, which may be gzipped, as a struct for each row of its [`Table`].
///
/// Each field takes the column of its name, in any case, and other columns are ignored. A field is
/// a number, `bool`, `char`, `String` or plain enum, or an `Option` of one. An empty cell is `None`,
/// and so are `NA`, `N/A`, `NaN` and `null`, unless the type can hold them, as a `String` can.
///
/// ```
/// #[derive(serde::Deserialize)]
/// struct Home { county: String, radon: Option<f64> }
///
/// # let path = std::env::temp_dir().join(format!("homes-{}.csv", std::process::id()));
/// std::fs::write(&path, "County,Radon\nPine,2.2\nLake,NA\nPine,0.9\n")?;
/// let homes: Vec<Home> = ppl_input::read_csv(&path)?;
/// let counties = ppl_input::groups(homes.iter().map(|home| home.county.as_str()));
/// assert_eq!((counties.indices, counties.labels), (vec![0, 1, 0], vec!["Pine", "Lake"]));
/// assert_eq!(homes[1].radon, None);
/// # std::fs::remove_file(path)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// As a [`Table`], or with the line, column and value that does not fit its field.
pub fn read_csv<T: DeserializeOwned>(path: impl AsRef<Path>) -> Result<Vec<T>, Error> {
    Input::open(Some(path.as_ref()))?.text().rows()
}

impl Text {
    /// As [`read_csv`], for any [`Input`] and encoding.
    ///
    /// # Errors
    /// As [`read_csv`].
    pub fn rows<T: DeserializeOwned>(self) -> Result<Vec<T>, Error> {
        let mut fields: &[&str] = &[];
        if let (Err(misfit), []) = (T::deserialize(FieldNames(&mut fields)), fields) {
            return Err(self.error(None, Problem::BadRow(misfit.to_string())));
        }
        let (mut table, mut rows) = (Table::open(self, fields)?, Vec::new());
        while let Some(mut row) = table.next_row()? {
            let (line, parsed) = (Some(row.line), parse(fields, &mut row.cells));
            rows.push(parsed.map_err(|problem| table.text.error(line, problem))?);
        }
        Ok(rows)
    }
}

fn parse<T: DeserializeOwned>(fields: &[&str], cells: &mut [&str]) -> Result<T, Problem> {
    let mut reached = Some(0);
    let entries = (0..=fields.len()).map_while(|index| {
        reached = (index < fields.len()).then_some(index);
        reached.map(|index| (fields[index], Cell(cells[index].trim())))
    });
    let mut reason = match T::deserialize(MapDeserializer::new(entries)) {
        Ok(row) => return Ok(row),
        Err(misfit) => misfit.to_string(),
    };
    let Some(index) = reached else { return Err(Problem::BadRow(reason)) };
    let (column, value) = (fields[index].to_owned(), std::mem::take(&mut cells[index]).trim());
    if is_missing(value) && !value.is_empty() {
        match parse(fields, cells) {
            Err(Problem::BadValue { column: again, .. }) if again == column => {}
            as_empty => return as_empty,
        }
    }
    if is_missing(value) {
        reason += "; a field that may be missing is an `Option`";
    }
    Err(Problem::BadValue { column, value: value.chars().take(80).collect(), reason })
}

fn is_missing(value: &str) -> bool {
    ["", "NA", "N/A", "#N/A", "NaN", "-NaN", "null"]
        .iter()
        .any(|word| word.eq_ignore_ascii_case(value))
}

/// Learns the fields of a struct, by being asked for one.
struct FieldNames<'a>(&'a mut &'static [&'static str]);

impl<'de> Deserializer<'de> for FieldNames<'_> {
    type Error = Misfit;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Misfit> {
        Err(Misfit::custom("a row must be a struct with named fields, none of them flattened"))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&str],
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        *self.0 = fields;
        self.deserialize_any(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

struct Cell<'a>(&'a str);

/// Methods that parse a cell as a number, and leave it to the visitor to check its range.
macro_rules! numbers {
    ($visit:ident, $kind:literal: $($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
            // pandas writes 3.0 for 3, in a column that has gaps.
            let whole = || self.0.strip_suffix(".0").filter(|it| !it.contains('.'))?.parse().ok();
            let number = self.0.parse().ok().or_else(whole).filter(|_| !is_missing(self.0));
            visitor.$visit(number.ok_or_else(|| Misfit::custom(concat!("expected ", $kind)))?)
        }
    )*};
}

impl<'de> Deserializer<'de> for Cell<'_> {
    type Error = Misfit;

    numbers!(visit_f64, "a number, such as -1234.5": deserialize_f32 deserialize_f64);
    numbers!(visit_i64, "a whole number": deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64);
    numbers!(visit_u64, "a whole number, 0 or more": deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64);

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_str(self.0)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self.0.to_ascii_lowercase().as_str() {
            "true" | "yes" | "1" => visitor.visit_bool(true),
            "false" | "no" | "0" => visitor.visit_bool(false),
            _ => Err(Misfit::custom("expected true or false, yes or no, or 1 or 0")),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        if self.0.is_empty() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        visitor.visit_enum(self.0.into_deserializer())
    }

    serde::forward_to_deserialize_any! {
        char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map struct identifier
        ignored_any
    }
}

impl IntoDeserializer<'_> for Cell<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// A column of labels as numbers, for a model with a parameter for each group.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Groups<L> {
    /// Each row's group, as an index into `labels`.
    pub indices: Vec<usize>,
    /// The distinct labels, in order of first appearance.
    pub labels: Vec<L>,
    names: Arc<[String]>,
}

impl<L> Groups<L> {
    /// How many groups there are.
    pub fn count(&self) -> usize {
        self.labels.len()
    }

    /// A value for each group, as a model's result whose rows and columns are named by the labels.
    pub fn label<V>(&self, values: Vec<V>) -> Labelled<V> {
        Labelled { values, names: Arc::clone(&self.names) }
    }
}

/// A value for each of some [`Groups`]. It serialises as a map from their labels.
#[derive(Clone, Debug, PartialEq)]
pub struct Labelled<V> {
    /// In the order of the groups.
    pub values: Vec<V>,
    names: Arc<[String]>,
}

impl<V: Serialize> Serialize for Labelled<V> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let (values, names) = (self.values.len(), self.names.len());
        if values != names {
            return Err(ser::Error::custom(format!("{values} values for {names} labels")));
        }
        to.collect_map(self.names.iter().zip(&self.values))
    }
}

/// Numbers the distinct labels of a column from 0. [`read_csv`] has an example.
pub fn groups<L: Clone + Eq + Hash + Display>(column: impl IntoIterator<Item = L>) -> Groups<L> {
    let (mut numbers, mut labels) = (HashMap::new(), Vec::new());
    let number = |label| {
        *numbers.entry(label).or_insert_with_key(|label: &L| {
            labels.push(label.clone());
            labels.len() - 1
        })
    };
    let indices = column.into_iter().map(number).collect();
    Groups { indices, names: labels.iter().map(L::to_string).collect(), labels }
}
