//! The operators of `Real`. Each works out its value as `f64` would, and calls out only if an operand
//! has a tag.

use std::cmp::Ordering;
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use super::Real;
use super::nodes::{record_add, record_div, record_mul, record_order, record_sub};

/// Implements an operator for each mix of `Real`, `f64` and references to them.
macro_rules! operators {
    ($($trait:ident $method:ident $assign:ident $assign_method:ident $record:ident;)*) => {$(
        impl $trait for Real {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                let tag = if self.tag | other.tag == 0 { 0 } else { $record(self.value, other.value, self.tag, other.tag) };
                Self { value: self.value.$method(other.value), tag }
            }
        }
        operators!(@mixed $trait $method: Real, f64; Real, &f64; Real, &Real; &Real, Real;
            &Real, &Real; &Real, f64; &Real, &f64; f64, Real; f64, &Real; &f64, Real; &f64, &Real);
        impl<T> $assign<T> for Real where Self: $trait<T, Output = Self> {
            #[inline(always)]
            fn $assign_method(&mut self, other: T) { *self = self.$method(other); }
        }
    )*};
    (@mixed $trait:ident $method:ident: $($left:ty, $right:ty);*) => {$(
        impl $trait<$right> for $left {
            type Output = Real;
            #[inline(always)]
            fn $method(self, other: $right) -> Real {
                Real::from(self.to_owned()).$method(Real::from(other.to_owned()))
            }
        }
    )*};
}

operators! {
    Add add AddAssign add_assign record_add;
    Sub sub SubAssign sub_assign record_sub;
    Mul mul MulAssign mul_assign record_mul;
    Div div DivAssign div_assign record_div;
}

impl Neg for Real {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self * -1.0
    }
}

impl Neg for &Real {
    type Output = Real;

    #[inline(always)]
    fn neg(self) -> Real {
        -*self
    }
}

macro_rules! comparisons {
    ($($left:ty, $right:ty);*) => {$(
        impl PartialEq<$right> for $left {
            #[inline(always)]
            fn eq(&self, other: &$right) -> bool { self.partial_cmp(other) == Some(Ordering::Equal) }
        }
        impl PartialOrd<$right> for $left {
            #[inline(always)]
            fn partial_cmp(&self, other: &$right) -> Option<Ordering> {
                let (x, y) = (Real::from(*self), Real::from(*other));
                if x.tag | y.tag == 0 { x.value.partial_cmp(&y.value) } else { record_order(x.value, y.value, x.tag, y.tag) }
            }
        }
    )*};
}

comparisons!(Real, Real; Real, f64; f64, Real);

impl<T> Sum<T> for Real
where
    Self: Add<T, Output = Self>,
{
    #[inline]
    fn sum<I: Iterator<Item = T>>(terms: I) -> Self {
        terms.fold(Self::from(-0.0), Add::add)
    }
}

impl<T> Product<T> for Real
where
    Self: Mul<T, Output = Self>,
{
    #[inline]
    fn product<I: Iterator<Item = T>>(factors: I) -> Self {
        factors.fold(Self::from(1.0), Mul::mul)
    }
}
