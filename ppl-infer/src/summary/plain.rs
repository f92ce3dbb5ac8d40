//! Any serialisable value as plain data.

use std::borrow::Cow;
use std::fmt::{self, Display};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::TableError;
use super::capture::Capture;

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
    /// Any integer.
    Integer(i128),
    /// Any float.
    Real(f64),
    /// A string, a character, or the name of a variant without data.
    Text(Cow<'static, str>),
    /// A sequence or a tuple.
    List(Vec<Plain>),
    /// A struct or a map, in its own order.
    Record(Vec<(Cow<'static, str>, Plain)>),
    /// A variant with data.
    Variant(Cow<'static, str>, Box<Plain>),
}

const NOT_FINITE: [(&str, f64); 3] =
    [("NaN", f64::NAN), ("Infinity", f64::INFINITY), ("-Infinity", f64::NEG_INFINITY)];

impl Plain {
    /// `value` as plain data.
    ///
    /// # Errors
    /// Says that it is nested too deeply, or why it refused to be serialised.
    pub fn of(value: &(impl Serialize + ?Sized)) -> Result<Self, TableError> {
        value.serialize(Capture::default())
    }

    pub(super) fn has_reals(&self) -> bool {
        match self {
            Self::Real(_) => true,
            Self::List(items) => items.iter().any(Self::has_reals),
            Self::Record(fields) => fields.iter().any(|(_, value)| value.has_reals()),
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
            Self::Record(fields) => {
                let fields =
                    joined(fields, |(name, value), f| write!(f, "{name}: {}", inner(value)));
                write!(f, "{{{fields}}}")
            }
            Self::Variant(name, data) => match &**data {
                Self::List(items) => {
                    write!(f, "{name}({})", joined(items, |item, f| inner(item).fmt(f)))
                }
                Self::Record(_) => write!(f, "{name} {data}"),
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
            Self::Real(value) if value.is_finite() || !to.is_human_readable() => {
                to.serialize_f64(*value)
            }
            Self::Real(value) => {
                let named = NOT_FINITE.iter().find(|(_, number)| number.total_cmp(value).is_eq());
                to.serialize_str(named.map_or("NaN", |(name, _)| name))
            }
            Self::Text(text) => to.serialize_str(text),
            Self::List(items) => to.collect_seq(items),
            Self::Record(fields) => {
                to.collect_map(fields.iter().map(|(name, value)| (name, value)))
            }
            Self::Variant(name, data) => to.collect_map([(name, data)]),
        }
    }
}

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
        fields.collect::<Result<_, _>>().map(Plain::from_entries)
    }
}

impl Plain {
    /// Serde writes a variant as a map with one key, which only its capital letter gives away.
    pub(super) fn from_entries(mut entries: Vec<(Cow<'static, str>, Plain)>) -> Self {
        let is_alone = entries.len() == 1;
        match entries.pop_if(|(name, _)| is_alone && name.starts_with(char::is_uppercase)) {
            Some((name, data)) => Self::Variant(name, Box::new(data)),
            None => Self::Record(entries),
        }
    }
}
