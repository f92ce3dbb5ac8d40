//! Values that JSON cannot hold as they are: floats that are not finite, `Some(None)`, keys that are
//! not text, and a map that looks like a variant. Here a map is `{"$map": [[key, value], …]}`.

use ppl_infer::summary::Plain;
use serde::de::value::{Error, MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, IntoDeserializer, Visitor};

const MAP: &str = "$map";

pub fn is_needed(value: &Plain) -> bool {
    let is_scalar =
        |key: &Plain| matches!(key, Plain::Text(_) | Plain::Integer(_) | Plain::Bool(_));
    match value {
        Plain::Real(real) => !real.is_finite(),
        Plain::List(items) => items.iter().any(is_needed),
        Plain::Variant(_, data) => value.is_nothing() || is_needed(data),
        Plain::Map(pairs) if !pairs.iter().all(|(key, _)| is_scalar(key)) => true,
        _ => {
            let is_alone = value.entries().nth(1).is_none();
            value.entries().any(|(name, own)| {
                is_alone && name.starts_with(char::is_uppercase) || is_needed(own)
            })
        }
    }
}

pub fn escape(value: Plain) -> Plain {
    match value {
        Plain::List(items) => Plain::List(items.into_iter().map(escape).collect()),
        Plain::Variant(name, data) => Plain::Variant(name, Box::new(escape(*data))),
        Plain::Record(fields) if fields.len() > 1 => {
            Plain::Record(fields.into_iter().map(|(name, own)| (name, escape(own))).collect())
        }
        Plain::Record(only) => escape(Plain::Map(
            only.into_iter().map(|(name, own)| (Plain::Text(name), own)).collect(),
        )),
        Plain::Map(pairs) => {
            let pairs =
                pairs.into_iter().map(|(key, own)| Plain::List(vec![escape(key), escape(own)]));
            Plain::Record(vec![(MAP.into(), Plain::List(pairs.collect()))])
        }
        other => other,
    }
}

/// Gives what [`escape`] made to a type's `Deserialize`.
pub struct Escaped(pub Plain);

impl Escaped {
    fn entries<'de>(self) -> MapDeserializer<'de, std::vec::IntoIter<(Self, Self)>, Error> {
        let pair = |own| match own {
            Plain::List(both) => <[Plain; 2]>::try_from(both).ok().map(|[key, value]| (key, value)),
            _ => None,
        };
        let entries = match self.0 {
            Plain::Variant(name, data) => vec![(Plain::Text(name), *data)],
            Plain::Record(fields) => (fields.into_iter())
                .flat_map(|field| match field {
                    (name, Plain::List(pairs)) if name == MAP => {
                        pairs.into_iter().filter_map(pair).collect()
                    }
                    (name, own) => vec![(Plain::Text(name), own)],
                })
                .collect(),
            _ => Vec::new(),
        };
        let entries = entries.into_iter().map(|(key, value)| (Self(key), Self(value)));
        MapDeserializer::new(entries.collect::<Vec<_>>().into_iter())
    }
}

impl IntoDeserializer<'_> for Escaped {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Escaped {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            Plain::Nothing => visitor.visit_unit(),
            Plain::Bool(own) => visitor.visit_bool(own),
            Plain::Integer(own) if own < 0 => visitor.visit_i64(own as i64),
            Plain::Integer(own) => visitor.visit_u64(own as u64),
            Plain::Real(own) => visitor.visit_f64(own),
            Plain::Text(own) => visitor.visit_str(&own),
            Plain::List(items) => {
                SeqDeserializer::new(items.into_iter().map(Self)).deserialize_any(visitor)
            }
            // This is how a `Plain` is told that it is a map.
            Plain::Record(mut only) if only.first().is_some_and(|(name, _)| name == MAP) => {
                visitor.visit_newtype_struct(Self(only.swap_remove(0).1))
            }
            _ => self.deserialize_map(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            Plain::Nothing => visitor.visit_none(),
            Plain::Variant(name, data) if name == "Some" && data.is_nothing() => {
                visitor.visit_some(Self(*data))
            }
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_map(self.entries())
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.0 {
            Plain::Text(name) => visitor.visit_enum(name.into_deserializer()),
            _ => visitor.visit_enum(MapAccessDeserializer::new(self.entries())),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit
        unit_struct seq tuple tuple_struct identifier ignored_any
    }
}
