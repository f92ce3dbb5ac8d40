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

#[derive(Clone, PartialEq)]
enum Stored {
    Real(f64),
    Bool(bool),
    Integer(IntegerType, u64),
    Shared(Arc<dyn Shared>),
}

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

/// Views `value` as a `V`. Both types are known at compile time, so this costs nothing.
#[inline(always)]
fn cast<V: Any>(value: &impl Any) -> Option<&V> {
    (value as &dyn Any).downcast_ref()
}

macro_rules! integer_types {
    ($($variant:ident $integer:ty),*) => {
        #[derive(Clone, Copy, PartialEq)]
        enum IntegerType { $($variant),* }

        impl IntegerType {
            #[inline(always)]
            fn of<V: Any>() -> Option<Self> {
                $(if TypeId::of::<V>() == TypeId::of::<$integer>() { return Some(Self::$variant) })*
                None
            }

            #[inline(always)]
            fn pack(value: &impl Any) -> Option<Stored> {
                $(if let Some(&value) = cast::<$integer>(value) {
                    return Some(Stored::Integer(Self::$variant, value as u64));
                })*
                None
            }

            #[inline(always)]
            fn unpack<V: Datum>(self, bits: u64) -> Option<V> {
                match self { $(Self::$variant => cast(&(bits as $integer)).cloned()),* }
            }

            fn widen(self, bits: u64) -> i128 {
                match self { $(Self::$variant => bits as $integer as i128),* }
            }

            fn narrow(self, wide: i128) -> Option<Stored> {
                match self { $(Self::$variant => Self::pack(&<$integer>::try_from(wide).ok()?)),* }
            }
        }
    };
}

integer_types!(Usize usize, U64 u64, U32 u32, U16 u16, U8 u8, Isize isize, I64 i64, I32 i32, I16 i16, I8 i8);

impl Value {
    /// Erases the type of `value`.
    #[inline(always)]
    pub fn new<V: Datum>(value: V) -> Self {
        Self::unshared(&value).unwrap_or_else(|| Self(Stored::Shared(Arc::new(value))))
    }

    #[inline(always)]
    fn unshared(value: &impl Any) -> Option<Self> {
        let real = cast(value).copied().map(Stored::Real);
        let truth = cast(value).copied().map(Stored::Bool);
        real.or(truth).or(IntegerType::pack(value)).map(Self)
    }

    /// A copy of the value, if its type is `V`.
    #[inline(always)]
    pub fn get<V: Datum>(&self) -> Option<V> {
        let own_type = IntegerType::of::<V>();
        match &self.0 {
            Stored::Real(real) => cast(real).cloned(),
            Stored::Bool(truth) => cast(truth).cloned(),
            &Stored::Integer(kind, bits) if own_type == Some(kind) => own_type?.unpack(bits),
            _ => self.shared().cloned(),
        }
    }

    /// Calls `read` on the value, if its type is `V`, without copying a large one.
    #[inline(always)]
    pub fn with<V: Datum, R>(&self, read: impl FnOnce(&V) -> R) -> Option<R> {
        let small;
        let value = if let Some(shared) = self.shared() {
            shared
        } else {
            small = self.get()?;
            &small
        };
        Some(read(value))
    }

    #[inline(always)]
    fn shared<V: Datum>(&self) -> Option<&V> {
        let never_shared = TypeId::of::<V>() == TypeId::of::<f64>()
            || TypeId::of::<V>() == TypeId::of::<bool>()
            || IntegerType::of::<V>().is_some();
        match &self.0 {
            Stored::Shared(shared) if !never_shared => (&**shared as &dyn Any).downcast_ref(),
            _ => None,
        }
    }

    /// Like [`get`](Self::get), but an integer also converts to any numeric type that holds it.
    /// This is for values that people type, where `3` may mean `3_usize` or `3.0`.
    pub fn convert<V: Datum>(&self) -> Option<V> {
        let Stored::Integer(kind, bits) = self.0 else { return self.get() };
        let wide = kind.widen(bits);
        match IntegerType::of::<V>() {
            Some(wanted) => Self(wanted.narrow(wide)?).get(),
            None => cast(&(wide as f64)).cloned(),
        }
    }

    /// The value as a number, if it is a real, an integer or a boolean (0 or 1).
    pub fn as_number(&self) -> Option<f64> {
        match self.0 {
            Stored::Real(real) => Some(real),
            Stored::Bool(truth) => Some(f64::from(truth)),
            Stored::Integer(kind, bits) => Some(kind.widen(bits) as f64),
            Stored::Shared(_) => None,
        }
    }

    /// Whether the value is of a primitive integer type.
    pub fn is_integer(&self) -> bool {
        matches!(self.0, Stored::Integer(..))
    }

    /// An integer plus `offset`, in its own type. `None` for other values and on overflow.
    pub fn offset_by(&self, offset: i64) -> Option<Self> {
        let Stored::Integer(kind, bits) = self.0 else { return None };
        kind.narrow(kind.widen(bits) + i128::from(offset)).map(Self)
    }

    /// The bits of a real, an integer or a boolean.
    pub(crate) fn bits_of(value: &impl Any) -> Option<u64> {
        match Self::unshared(value)?.0 {
            Stored::Real(real) => Some(real.to_bits()),
            Stored::Bool(truth) => Some(u64::from(truth)),
            Stored::Integer(_, bits) => Some(bits),
            Stored::Shared(_) => None,
        }
    }
}

impl Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Stored::Real(real) => real.fmt(f),
            Stored::Bool(truth) => truth.fmt(f),
            Stored::Integer(kind, bits) => kind.widen(*bits).fmt(f),
            Stored::Shared(shared) => shared.fmt(f),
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
