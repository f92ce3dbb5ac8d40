//! Any serialisable value as plain data.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::{self, Display};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Why results cannot be laid out as columns, or saved.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TableError {
    /// A result is nested too deeply.
    #[error("a result is nested more than {0} levels deep; `map` it to a string, or to its parts")]
    TooDeep(usize),
    /// The results have too many columns.
    #[error("the results have more than {0} columns; `map` them to the parts that matter")]
    TooWide(usize),
    /// A result holds a `u128` that no `i128` can.
    #[error("a result holds {0}, and no integer may pass `i128::MAX`; `map` it to a string")]
    TooLarge(u128),
    /// A result's `Serialize` failed.
    #[error("a result cannot be serialised: {0}")]
    Refused(String),
}

/// A result without its Rust type, as serde sees it. It prints much as `Debug` would.
///
/// JSON has no numbers that are not finite, so they serialise as `"NaN"`, `"Infinity"` and
/// `"-Infinity"`, and those strings deserialise as numbers.
#[derive(Clone, Debug, PartialEq)]
pub enum Plain {
    /// `None` or `()`.
    Nothing,
    /// A `bool`.
    Bool(bool),
    /// An integer, up to `i128::MAX`.
    Integer(i128),
    /// Any float.
    Real(f64),
    /// A string, a character, or the name of a variant without data.
    Text(Cow<'static, str>),
    /// A sequence or a tuple.
    List(Vec<Plain>),
    /// A struct, or an object of JSON.
    Record(Vec<(Cow<'static, str>, Plain)>),
    /// A map, in its own order.
    Map(Vec<(Plain, Plain)>),
    /// A variant with data. A `Some` counts as one where it would otherwise pass for `None`.
    Variant(Cow<'static, str>, Box<Plain>),
}

const NOT_FINITE: [(&str, f64); 3] =
    [("NaN", f64::NAN), ("Infinity", f64::INFINITY), ("-Infinity", f64::NEG_INFINITY)];

impl Plain {
    /// The fields of a struct, or the entries of a map with their keys as text.
    pub fn entries(&self) -> impl Iterator<Item = (Cow<'_, str>, &Self)> {
        let fields = if let Self::Record(fields) = self { &fields[..] } else { &[] };
        let pairs = if let Self::Map(pairs) = self { &pairs[..] } else { &[] };
        let pairs = pairs.iter().map(|(key, value)| (key.to_string().into(), value));
        fields.iter().map(|(name, value)| (Cow::from(&**name), value)).chain(pairs)
    }

    /// The same with every key as text, as JSON needs.
    #[must_use]
    pub fn for_json(&self) -> Self {
        match self {
            Self::List(items) => Self::List(items.iter().map(Self::for_json).collect()),
            Self::Variant(name, data) => Self::Variant(name.clone(), Box::new(data.for_json())),
            Self::Record(_) | Self::Map(_) => Self::Record(
                self.entries()
                    .map(|(name, own)| (name.into_owned().into(), own.for_json()))
                    .collect(),
            ),
            other => other.clone(),
        }
    }

    /// Whether it is `None`, `()`, or a `Some` of one of those.
    pub fn is_nothing(&self) -> bool {
        match self {
            Self::Variant(name, data) => name == "Some" && data.is_nothing(),
            other => *other == Self::Nothing,
        }
    }

    pub(super) fn has_reals(&self) -> bool {
        match self {
            Self::Real(_) => true,
            Self::List(items) => items.iter().any(Self::has_reals),
            Self::Record(fields) => fields.iter().any(|(_, value)| value.has_reals()),
            Self::Map(pairs) => pairs.iter().any(|(_, value)| value.has_reals()),
            Self::Variant(_, data) => data.has_reals(),
            _ => false,
        }
    }
}

impl Display for Plain {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Nothing => f.write_str("none"),
            Self::Bool(value) => value.fmt(f),
            Self::Integer(value) => value.fmt(f),
            Self::Real(value) => write!(f, "{value:?}"),
            Self::Text(text) => f.write_str(text),
            Self::List(items) => write!(f, "[{}]", joined(items, |item, f| inner(item).fmt(f))),
            Self::Record(_) | Self::Map(_) => {
                let entries: Vec<_> = self.entries().collect();
                let fields =
                    joined(&entries, |(name, value), f| write!(f, "{name}: {}", inner(value)));
                write!(f, "{{{fields}}}")
            }
            Self::Variant(name, data) => match &**data {
                Self::List(items) => {
                    write!(f, "{name}({})", joined(items, |item, f| inner(item).fmt(f)))
                }
                Self::Record(_) | Self::Map(_) => write!(f, "{name} {data}"),
                _ => write!(f, "{name}({})", inner(data)),
            },
        }
    }
}

/// A part of a larger value. Text is quoted where it could be read as something else.
fn inner(value: &Plain) -> impl Display {
    let is_word = |text: &str| {
        text.starts_with(char::is_alphabetic)
            && text.chars().all(char::is_alphanumeric)
            && text != "none"
    };
    fmt::from_fn(move |f| match value {
        Plain::Text(text) if !is_word(text) => write!(f, "{text:?}"),
        _ => value.fmt(f),
    })
}

fn joined<T>(items: &[T], write: impl Fn(&T, &mut fmt::Formatter) -> fmt::Result) -> impl Display {
    fmt::from_fn(move |f| {
        items.iter().enumerate().try_for_each(|(index, item)| {
            f.write_str(if index > 0 { ", " } else { "" })?;
            write(item, f)
        })
    })
}

impl Serialize for Plain {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Nothing => to.serialize_none(),
            Self::Bool(value) => to.serialize_bool(*value),
            Self::Integer(value) => to.serialize_i128(*value),
            Self::Real(value) if value.is_finite() => to.serialize_f64(*value),
            Self::Real(value) => to.serialize_newtype_struct(REAL, &name_of(*value)),
            Self::Text(text) => to.serialize_str(text),
            Self::List(items) => to.collect_seq(items),
            Self::Record(fields) => {
                to.collect_map(fields.iter().map(|(name, value)| (name, value)))
            }
            Self::Map(pairs) => to.collect_map(pairs.iter().map(|(key, value)| (key, value))),
            Self::Variant(name, data) => {
                to.serialize_newtype_struct(VARIANT, &BTreeMap::from([(name, data)]))
            }
        }
    }
}

fn name_of(value: f64) -> &'static str {
    NOT_FINITE.iter().find(|(_, number)| *number == value).map_or("NaN", |(name, _)| name)
}

/// Marks the name of a number that is not finite.
pub(super) const REAL: &str = "$real";
/// Marks a map of one entry as a variant. Serde takes only names that live for ever as variants.
pub(super) const VARIANT: &str = "$variant";

impl<'de> Deserialize<'de> for Plain {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(AnyValue)
    }
}

struct AnyValue;

impl<'de> de::Visitor<'de> for AnyValue {
    type Value = Plain;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<Plain, E> {
        Ok(Plain::Nothing)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Plain, E> {
        Ok(Plain::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Plain, E> {
        Ok(Plain::Integer(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Plain, E> {
        Ok(Plain::Integer(value.into()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Plain, E> {
        Ok(Plain::Real(value))
    }

    fn visit_str<E>(self, text: &str) -> Result<Plain, E> {
        let number = NOT_FINITE.iter().find(|(name, _)| *name == text);
        Ok(number
            .map_or_else(|| Plain::Text(text.to_owned().into()), |&(_, value)| Plain::Real(value)))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<Plain, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(items)).map(Plain::List)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut entries: A) -> Result<Plain, A::Error> {
        let fields = std::iter::from_fn(|| entries.next_entry().transpose());
        let mut fields: Vec<(Cow<str>, Plain)> = fields.collect::<Result<_, _>>()?;
        // JSON has a variant as a map with one key, which only its capital letter gives away.
        let is_alone = fields.len() == 1;
        let variant = fields.pop_if(|(name, _)| is_alone && name.starts_with(char::is_uppercase));
        Ok(variant
            .map_or(Plain::Record(fields), |(name, data)| Plain::Variant(name, Box::new(data))))
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, pairs: D) -> Result<Plain, D::Error> {
        Vec::deserialize(pairs).map(Plain::Map)
    }
}
