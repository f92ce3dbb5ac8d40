//! The serialiser that makes a [`Plain`].

use std::borrow::Cow;

use serde::ser::{self, Serialize};

use super::plain::{Plain, REAL, TableError, VARIANT};

type Captured = Result<Plain, TableError>;

/// A value this deep can still be read back: `serde_json` stops at 128 levels.
const DEEPEST: usize = 120;

impl Plain {
    /// `value` as plain data.
    ///
    /// # Errors
    /// Says that it is too deep or holds too large an integer, or why it refused to be serialised.
    pub fn of(value: &(impl Serialize + ?Sized)) -> Result<Self, TableError> {
        value.serialize(Capture::default())
    }
}

#[derive(Clone, Copy, Default)]
struct Capture {
    depth: usize,
}

impl Capture {
    fn deeper(self, levels: usize) -> Result<Self, TableError> {
        let depth = self.depth + levels;
        if depth > DEEPEST { Err(TableError::TooDeep(DEEPEST)) } else { Ok(Self { depth }) }
    }

    fn parts<P>(self, variant: Option<&'static str>, count: usize) -> Result<Parts<P>, TableError> {
        let capture = self.deeper(1 + usize::from(variant.is_some()))?;
        Ok(Parts { capture, variant, so_far: Vec::with_capacity(count) })
    }
}

/// A list, struct or map in the making.
struct Parts<P> {
    capture: Capture,
    variant: Option<&'static str>,
    so_far: Vec<P>,
}

type Items = Parts<Plain>;
type Pairs = Parts<(Plain, Plain)>;
type Fields = Parts<(Cow<'static, str>, Plain)>;

impl<P> Parts<P> {
    fn finish(self, whole: fn(Vec<P>) -> Plain) -> Plain {
        match self.variant {
            Some(name) => Plain::Variant(name.into(), Box::new(whole(self.so_far))),
            None => whole(self.so_far),
        }
    }
}

macro_rules! scalars {
    ($kind:ident: $($method:ident $type:ty),*) => {$(
        fn $method(self, value: $type) -> Captured {
            Ok(Plain::$kind(value.into()))
        }
    )*};
}

impl ser::Serializer for Capture {
    type Ok = Plain;
    type Error = TableError;
    type SerializeSeq = Items;
    type SerializeTuple = Items;
    type SerializeTupleStruct = Items;
    type SerializeTupleVariant = Items;
    type SerializeMap = Pairs;
    type SerializeStruct = Fields;
    type SerializeStructVariant = Fields;

    scalars!(Bool: serialize_bool bool);
    scalars!(Real: serialize_f32 f32, serialize_f64 f64);
    scalars!(Integer: serialize_i8 i8, serialize_i16 i16, serialize_i32 i32, serialize_i64 i64);
    scalars!(Integer: serialize_u8 u8, serialize_u16 u16, serialize_u32 u32, serialize_u64 u64);
    scalars!(Integer: serialize_i128 i128);

    fn serialize_u128(self, value: u128) -> Captured {
        value.try_into().map(Plain::Integer).or(Err(TableError::TooLarge(value)))
    }

    fn serialize_char(self, value: char) -> Captured {
        Ok(Plain::Text(value.to_string().into()))
    }

    fn serialize_str(self, text: &str) -> Captured {
        Ok(Plain::Text(text.to_owned().into()))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Captured {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Captured {
        Ok(Plain::Nothing)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Captured {
        let plain = value.serialize(self)?;
        Ok(if plain.is_nothing() { Plain::Variant("Some".into(), Box::new(plain)) } else { plain })
    }

    fn serialize_unit(self) -> Captured {
        Ok(Plain::Nothing)
    }

    fn serialize_unit_struct(self, _: &str) -> Captured {
        Ok(Plain::Nothing)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, name: &'static str) -> Captured {
        Ok(Plain::Text(name.into()))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Captured {
        Ok(match (name, value.serialize(self)?) {
            (REAL, Plain::Text(name)) => Plain::Real(name.parse().unwrap_or(f64::NAN)),
            (VARIANT, Plain::Map(mut pairs)) if pairs.len() == 1 => {
                let (name, data) = pairs.swap_remove(0);
                Plain::Variant(name.to_string().into(), Box::new(data))
            }
            (_, plain) => plain,
        })
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        name: &'static str,
        value: &T,
    ) -> Captured {
        Ok(Plain::Variant(name.into(), Box::new(value.serialize(self.deeper(1)?)?)))
    }

    fn serialize_seq(self, count: Option<usize>) -> Result<Items, TableError> {
        self.parts(None, count.unwrap_or(0))
    }

    fn serialize_tuple(self, count: usize) -> Result<Items, TableError> {
        self.parts(None, count)
    }

    fn serialize_tuple_struct(self, _: &str, count: usize) -> Result<Items, TableError> {
        self.parts(None, count)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        name: &'static str,
        count: usize,
    ) -> Result<Items, TableError> {
        self.parts(Some(name), count)
    }

    fn serialize_map(self, count: Option<usize>) -> Result<Pairs, TableError> {
        self.parts(None, count.unwrap_or(0))
    }

    fn serialize_struct(self, _: &str, count: usize) -> Result<Fields, TableError> {
        self.parts(None, count)
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        name: &'static str,
        count: usize,
    ) -> Result<Fields, TableError> {
        self.parts(Some(name), count)
    }
}

impl Items {
    fn push(&mut self, value: &(impl Serialize + ?Sized)) -> Result<(), TableError> {
        self.so_far.push(value.serialize(self.capture)?);
        Ok(())
    }
}

impl Fields {
    fn push(
        &mut self,
        name: &'static str,
        value: &(impl Serialize + ?Sized),
    ) -> Result<(), TableError> {
        self.so_far.push((name.into(), value.serialize(self.capture)?));
        Ok(())
    }
}

macro_rules! compounds {
    ($($kind:ident for $parts:ident: $method:ident($($name:ident)?) -> $whole:ident;)*) => {$(
        impl ser::$kind for $parts {
            type Ok = Plain;
            type Error = TableError;

            fn $method<T: Serialize + ?Sized>(
                &mut self,
                $($name: &'static str,)?
                value: &T,
            ) -> Result<(), TableError> {
                self.push($($name,)? value)
            }

            fn end(self) -> Captured {
                Ok(self.finish(Plain::$whole))
            }
        }
    )*};
}

compounds! {
    SerializeSeq for Items: serialize_element() -> List;
    SerializeTuple for Items: serialize_element() -> List;
    SerializeTupleStruct for Items: serialize_field() -> List;
    SerializeTupleVariant for Items: serialize_field() -> List;
    SerializeStruct for Fields: serialize_field(name) -> Record;
    SerializeStructVariant for Fields: serialize_field(name) -> Record;
}

impl ser::SerializeMap for Pairs {
    type Ok = Plain;
    type Error = TableError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), TableError> {
        self.so_far.push((key.serialize(self.capture)?, Plain::Nothing));
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), TableError> {
        if let Some((_, slot)) = self.so_far.last_mut() {
            *slot = value.serialize(self.capture)?;
        }
        Ok(())
    }

    fn end(self) -> Captured {
        Ok(self.finish(Plain::Map))
    }
}

impl ser::Error for TableError {
    fn custom<M: std::fmt::Display>(message: M) -> Self {
        Self::Refused(message.to_string())
    }
}
