//! The value of a choice, with its type erased.

use std::any::{Any, TypeId};
use std::fmt::{self, Debug};
use std::sync::Arc;

/// A type that a distribution can range over. Every type with these bounds is one.
pub trait Datum: Clone + PartialEq + Debug + Send + Sync + 'static {}

impl<V: Clone + PartialEq + Debug + Send + Sync + 'static> Datum for V {}

/// Any [`Datum`]. Reals, booleans and integers are held without allocating.
///
/// ```
/// let value = ppl_core::Value::new(3_usize);
/// assert_eq!(value.get::<usize>(), Some(3));
/// assert_eq!(value.get::<f64>(), None);
/// ```
#[derive(Clone, PartialEq)]
pub struct Value(Stored);

trait Shared: Any + Debug + Send + Sync {
    fn equals(&self, other: &dyn Any) -> bool;
}

impl<V: Datum> Shared for V {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

impl PartialEq for dyn Shared {
    fn eq(&self, other: &Self) -> bool {
        self.equals(other)
    }
}

#[inline(always)]
fn is<V: Any, Other: Any>() -> bool {
    TypeId::of::<V>() == TypeId::of::<Other>()
}

/// Views `value` as a `V`. Both types are known at compile time, so this costs nothing.
#[inline(always)]
fn cast<V: Any>(value: &impl Any) -> Option<&V> {
    (value as &dyn Any).downcast_ref()
}

macro_rules! stored {
    ($($variant:ident $integer:ty),*) => {
        /// Every variant holds one word, so that a value travels in two registers.
        #[derive(Clone, PartialEq)]
        enum Stored {
            Real(u64),
            Bool(u64),
            $($variant(u64),)*
            Shared(Arc<Box<dyn Shared>>),
        }

        impl Stored {
            #[inline(always)]
            fn pack(value: &impl Any) -> Option<Self> {
                $(if let Some(&value) = cast::<$integer>(value) {
                    return Some(Self::$variant(value as u64));
                })*
                let real = cast::<f64>(value).map(|real| Self::Real(real.to_bits()));
                real.or(cast::<bool>(value).map(|&truth| Self::Bool(truth.into())))
            }

            #[inline(always)]
            fn unpack<V: Clone + Any>(&self) -> Option<V> {
                match *self {
                    Self::Real(bits) if is::<V, f64>() => cast(&f64::from_bits(bits)).cloned(),
                    Self::Bool(bits) if is::<V, bool>() => cast(&(bits != 0)).cloned(),
                    $(Self::$variant(bits) if is::<V, $integer>() => cast(&(bits as $integer)).cloned(),)*
                    _ => None,
                }
            }

            #[inline(always)]
            fn packs<V: Any>() -> bool {
                is::<V, f64>() || is::<V, bool>() $(|| is::<V, $integer>())*
            }

            #[inline]
            fn integer(&self) -> Option<i128> {
                match *self {
                    $(Self::$variant(bits) => Some(bits as $integer as i128),)*
                    _ => None,
                }
            }

            /// `integer` in the type of this one.
            #[inline]
            fn alike(&self, integer: i128) -> Option<Self> {
                match self {
                    $(Self::$variant(_) => Self::pack(&<$integer>::try_from(integer).ok()?),)*
                    _ => None,
                }
            }

            /// `integer` as a `V`, if that is a type of number that holds it.
            fn number<V: Datum>(integer: i128) -> Option<V> {
                $(if is::<V, $integer>() {
                    return cast(&<$integer>::try_from(integer).ok()?).cloned();
                })*
                cast(&(integer as f64)).cloned()
            }
        }
    };
}

stored!(Usize usize, U64 u64, U32 u32, U16 u16, U8 u8, Isize isize, I64 i64, I32 i32, I16 i16, I8 i8);

impl Value {
    /// Erases the type of `value`.
    #[inline(always)]
    pub fn new<V: Datum>(value: V) -> Self {
        Self(Stored::pack(&value).unwrap_or_else(|| Stored::Shared(Arc::new(Box::new(value)))))
    }

    /// A real, a boolean or an integer, out of a value of any type.
    #[inline(always)]
    pub fn of_primitive(value: &impl Any) -> Option<Self> {
        Stored::pack(value).map(Self)
    }

    /// The inverse of [`of_primitive`](Self::of_primitive).
    #[inline(always)]
    pub fn primitive<V: Clone + Any>(&self) -> Option<V> {
        self.0.unpack()
    }

    /// The value as a number, if it is a real, a boolean or an integer.
    #[inline]
    pub fn number(&self) -> Option<f64> {
        self.get().or_else(|| self.get::<bool>().map(f64::from)).or_else(|| self.convert())
    }

    /// Its [`number`](Self::number), or the elements of a vector of reals or counts.
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        let counts = || self.with(|all: &Vec<usize>| all.iter().map(|&own| own as f64).collect());
        self.number().into_iter().chain(self.get::<Vec<f64>>().or_else(counts).unwrap_or_default())
    }

    /// A copy of the value, if its type is `V`.
    #[inline(always)]
    pub fn get<V: Datum>(&self) -> Option<V> {
        if Stored::packs::<V>() { self.0.unpack() } else { self.with(V::clone) }
    }

    /// Calls `read` on the value, if its type is `V`, without copying a large one.
    #[inline(always)]
    pub fn with<V: Datum, R>(&self, read: impl FnOnce(&V) -> R) -> Option<R> {
        if Stored::packs::<V>() {
            return self.0.unpack().as_ref().map(read);
        }
        let Stored::Shared(shared) = &self.0 else { return None };
        (&***shared as &dyn Any).downcast_ref().map(read)
    }

    /// Like [`get`](Self::get), but an integer also converts to any numeric type that holds it.
    /// This is for values that people type, where `3` may mean `3_usize` or `3.0`.
    pub fn convert<V: Datum>(&self) -> Option<V> {
        self.0.integer().map_or_else(|| self.get(), Stored::number)
    }

    /// Something that is equal for values of one type, and only for those.
    pub fn kind(&self) -> impl PartialEq + use<> {
        let shared = if let Stored::Shared(own) = &self.0 {
            Some((&***own as &dyn Any).type_id())
        } else {
            None
        };
        (std::mem::discriminant(&self.0), shared)
    }

    /// Whether the value is of a primitive integer type.
    #[inline]
    pub fn is_integer(&self) -> bool {
        self.0.integer().is_some()
    }

    /// An integer plus `offset`, in its own type. `None` for other values and on overflow.
    #[inline]
    pub fn offset_by(&self, offset: i64) -> Option<Self> {
        self.0.alike(self.0.integer()? + i128::from(offset)).map(Self)
    }

    /// The bits of a real, an integer or a boolean.
    pub(crate) fn bits_of(value: &impl Any) -> Option<u64> {
        match Stored::pack(value)? {
            Stored::Real(bits) | Stored::Bool(bits) => Some(bits),
            other => other.integer().map(|integer| integer as u64),
        }
    }
}

impl Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Stored::Real(bits) => f64::from_bits(*bits).fmt(f),
            Stored::Bool(bits) => (*bits != 0).fmt(f),
            Stored::Shared(shared) => shared.fmt(f),
            other => other.integer().unwrap_or_default().fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_comes_back_only_as_its_own_type() {
        assert_eq!(Value::new(-3_i8).get::<i8>(), Some(-3));
        assert_eq!(Value::new(-3_i8).get::<i32>(), None);
        assert_eq!(Value::new(u64::MAX).get::<u64>(), Some(u64::MAX));
        assert_eq!(Value::new(vec![1.0]).get::<Vec<f64>>(), Some(vec![1.0]));
        assert_eq!(Value::new(vec![1.0]).get::<String>(), None);
        assert_eq!(Value::new("a"), Value::new("a"));
        assert_ne!(Value::new("a"), Value::new("b"));
    }

    #[test]
    fn integers_convert_and_shift_only_within_range() {
        assert_eq!(Value::new(3).convert::<usize>(), Some(3));
        assert_eq!(Value::new(3).convert::<f64>(), Some(3.0));
        assert_eq!(Value::new(-3).convert::<usize>(), None);
        assert_eq!(Value::new(0_usize).offset_by(-1), None);
        assert_eq!(Value::new(0_i32).offset_by(-1), Some(Value::new(-1_i32)));
    }
}
