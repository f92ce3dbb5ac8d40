//! What a sampler keeps in a checkpoint.

use ppl_core::Value;
use serde::de::DeserializeOwned;
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::error::Error;

/// Where a [`Sampler`](crate::algorithm::Sampler) stands, in a type of its own. Floats keep their
/// bits.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Saved(Vec<u8>);

impl Saved {
    /// Saves `position`.
    ///
    /// # Errors
    /// Says what in it cannot be serialised.
    pub fn of(position: &impl Serialize) -> Result<Self, Error> {
        rmp_serde::to_vec_named(position)
            .map(Self)
            .map_err(|why| Error::CannotSave(why.to_string()))
    }

    /// The position that was saved.
    ///
    /// # Errors
    /// Says that it has another type.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Error> {
        rmp_serde::from_slice(&self.0).map_err(|_| Error::ForeignCheckpoint("algorithm"))
    }
}

/// The values of an execution's choices. Those of the usual types can be serialised.
#[derive(Clone, Debug)]
pub(crate) struct Values(pub Vec<Value>);

macro_rules! typed {
    ($($variant:ident $kind:ty),*) => {
        #[derive(Serialize, Deserialize)]
        enum Typed {
            $($variant($kind)),*
        }

        impl Typed {
            fn of(value: &Value) -> Option<Self> {
                None$(.or_else(|| value.get().map(Self::$variant)))*
            }

            fn erased(self) -> Value {
                match self {
                    $(Self::$variant(own) => Value::new(own)),*
                }
            }
        }
    };
}

typed!(
    F64 f64, Bool bool, Usize usize, U64 u64, U32 u32, U16 u16, U8 u8, Isize isize, I64 i64, I32 i32,
    I16 i16, I8 i8, F32 f32, Char char, Text String, Reals Vec<f64>, Counts Vec<usize>
);

impl Serialize for Values {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let typed = |value: &Value| {
            Typed::of(value).ok_or_else(|| {
                S::Error::custom(format_args!(
                    "the model chooses `{:.60}`, which is not a number, `bool`, `char`, `String`, \
                     `Vec<f64>` or `Vec<usize>`; sample an index in its place",
                    format!("{value:?}")
                ))
            })
        };
        self.0.iter().map(typed).collect::<Result<Vec<_>, _>>()?.serialize(to)
    }
}

impl<'de> Deserialize<'de> for Values {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Ok(Self(Vec::deserialize(from)?.into_iter().map(Typed::erased).collect()))
    }
}

/// Serde for the choices of many draws.
pub(super) mod each {
    use super::{Deserialize, Deserializer, Serializer, Value, Values};

    pub fn serialize<S: Serializer>(all: &[Vec<Value>], to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(all.iter().cloned().map(Values))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Vec<Value>>, D::Error> {
        Ok(Vec::<Values>::deserialize(from)?.into_iter().map(|own| own.0).collect())
    }
}
