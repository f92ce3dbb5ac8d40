//! What `f64` and `Real` have in common, so that a formula is written once for both.

use std::f64::consts::{LN_2, LOG2_E, LOG10_E};
use std::fmt::Debug;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use super::Real;
use super::op::Op;
use super::polynomial::ln_1p_of_fraction;

/// The part of [`Number`] that only this crate can name.
pub trait Sealed: Sized {
    /// Whether it is `Real`.
    const RECORDS: bool;
    fn apply(op: Op, x: Self, y: Self) -> Self;
    fn of(real: Real) -> Self;
    /// See [`Real::raw`].
    fn raw(self) -> f64;
}

impl Sealed for f64 {
    const RECORDS: bool = false;

    #[inline(always)]
    fn apply(op: Op, x: Self, y: Self) -> Self {
        op.value(x, y)
    }

    #[inline(always)]
    fn of(real: Real) -> Self {
        real.value()
    }

    #[inline(always)]
    fn raw(self) -> f64 {
        self
    }
}

impl Sealed for Real {
    const RECORDS: bool = true;

    #[inline(always)]
    fn apply(op: Op, x: Self, y: Self) -> Self {
        Self::apply(op, x, y)
    }

    #[inline(always)]
    fn of(real: Real) -> Self {
        real
    }

    #[inline(always)]
    fn raw(self) -> f64 {
        Self::raw(self)
    }
}

/// Defines `Number`, and gives `Real` the same methods so that they need no import.
macro_rules! methods {
    ($($(#[$doc:meta])* $name:ident $op:ident),*; $($(#[$doc2:meta])* $name2:ident $op2:ident),*) => {
        /// `f64` or [`Real`]. A function that is generic over it serves both.
        pub trait Number:
            Sealed + Copy + Debug + Send + Sync + 'static + From<f64> + Into<Real> + Sum
            + PartialOrd + PartialOrd<f64> + Neg<Output = Self> + AddAssign + SubAssign
            + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
            + Add<f64, Output = Self> + Sub<f64, Output = Self>
            + Mul<f64, Output = Self> + Div<f64, Output = Self>
        {
            $(#[doc = concat!("See [`Real::", stringify!($name), "`].")]
            #[inline(always)]
            fn $name(self) -> Self { Self::apply(Op::$op, self, self) })*
            $(#[doc = concat!("See [`Real::", stringify!($name2), "`].")]
            #[inline(always)]
            fn $name2(self, other: Self) -> Self { Self::apply(Op::$op2, self, other) })*
        }

        impl Real {
            $($(#[$doc])* #[doc = concat!("\n\nThe function `", stringify!($name), "`.")]
            #[inline(always)]
            pub fn $name(self) -> Self { Self::apply(Op::$op, self, self) })*
            $($(#[$doc2])* #[doc = concat!("\n\nThe function `", stringify!($name2), "`.")]
            #[inline(always)]
            pub fn $name2(self, other: impl Into<Self>) -> Self {
                Self::apply(Op::$op2, self, other.into())
            })*
        }
    };
}

methods! {
    recip Recip, sqrt Sqrt, cbrt Cbrt, abs Abs, signum Signum,
    floor Floor, ceil Ceil, round Round, trunc Trunc, exp Exp, exp_m1 ExpM1, ln Ln, ln_1p Ln1p,
    sin Sin, cos Cos, tan Tan, asin Asin, acos Acos, atan Atan,
    sinh Sinh, cosh Cosh, tanh Tanh, asinh Asinh, acosh Acosh, atanh Atanh,
    /// x².
    square Square,
    /// 1 / (1 + exp(−x)).
    logistic Logistic,
    /// ln(1 + exp(x)).
    softplus Softplus,
    /// ln(1 − exp(x)), for x ≤ 0.
    ln_complement LnComplement,
    /// ln P(Z > x), for a standard normal Z.
    ln_normal_tail LnNormalTail,
    /// x − ln(1 + x).
    less_ln_1p LessLn1p,
    /// The error function.
    error_function Erf,
    /// ln Γ(x).
    log_gamma LnGamma;
    powf Pow, atan2 Atan2,
    /// The larger of two.
    larger Max,
    /// The smaller of two.
    smaller Min,
    /// ln(exp(x) + exp(`other`)).
    ln_add_exp LnAddExp,
    /// ln Γ(x + `other`) − ln Γ(x).
    ln_rising LnRising
}

impl Number for f64 {}
impl Number for Real {}

/// The rest of `f64`'s methods, with the same meaning.
#[expect(missing_docs)]
impl Real {
    #[inline(always)]
    pub fn powi(self, power: i32) -> Self {
        match power {
            1 => self,
            2 => self.square(),
            3 => self.square() * self,
            4 => self.square().square(),
            -4..=-1 => self.powi_slowly(-power).recip(),
            _ => self.powf(f64::from(power)),
        }
    }

    fn powi_slowly(self, power: i32) -> Self {
        self.powi(power)
    }

    #[inline(always)]
    pub fn max(self, other: impl Into<Self>) -> Self {
        self.larger(other)
    }

    #[inline(always)]
    pub fn min(self, other: impl Into<Self>) -> Self {
        self.smaller(other)
    }

    #[inline]
    pub fn clamp(self, low: impl Into<Self>, high: impl Into<Self>) -> Self {
        if self.raw().is_nan() { self } else { self.max(low).min(high) }
    }

    #[inline]
    pub fn mul_add(self, factor: impl Into<Self>, term: impl Into<Self>) -> Self {
        self * factor.into() + term.into()
    }

    #[inline]
    pub fn hypot(self, other: impl Into<Self>) -> Self {
        (self.square() + other.into().square()).sqrt()
    }

    #[inline]
    pub fn midpoint(self, other: impl Into<Self>) -> Self {
        self * 0.5 + other.into() * 0.5
    }

    #[inline]
    pub fn copysign(self, sign: impl Into<Self>) -> Self {
        self.abs() * sign.into().signum()
    }

    #[inline]
    pub fn fract(self) -> Self {
        self - self.trunc()
    }

    #[inline]
    pub fn exp2(self) -> Self {
        (self * LN_2).exp()
    }

    #[inline]
    pub fn log(self, base: impl Into<Self>) -> Self {
        self.ln() / base.into().ln()
    }

    #[inline]
    pub fn log2(self) -> Self {
        self.ln() * LOG2_E
    }

    #[inline]
    pub fn log10(self) -> Self {
        self.ln() * LOG10_E
    }

    #[inline]
    pub fn sin_cos(self) -> (Self, Self) {
        (self.sin(), self.cos())
    }

    #[inline]
    pub fn to_radians(self) -> Self {
        self * 1.0_f64.to_radians()
    }

    #[inline]
    pub fn to_degrees(self) -> Self {
        self * 1.0_f64.to_degrees()
    }

    #[inline]
    pub fn is_finite(self) -> bool {
        self.abs() < f64::INFINITY
    }

    #[inline]
    pub fn is_infinite(self) -> bool {
        self.abs() == f64::INFINITY
    }

    #[inline]
    pub fn is_nan(self) -> bool {
        !self.is_finite() && !self.is_infinite()
    }

    #[inline]
    pub fn total_cmp(&self, other: &Self) -> std::cmp::Ordering {
        let order = self.partial_cmp(other).filter(|order| order.is_ne());
        order.unwrap_or_else(|| self.raw().total_cmp(&other.raw()))
    }
}

/// A [`Number`], or a reference to one.
pub trait Term {
    /// Which kind of number.
    type Number: Number;
    /// The number itself.
    fn number(self) -> Self::Number;
}

macro_rules! terms {
    ($($term:ty => $number:ty),*) => {$(
        impl Term for $term {
            type Number = $number;
            #[inline(always)]
            fn number(self) -> $number { self.to_owned() }
        }
    )*};
}

terms!(f64 => f64, &f64 => f64, Real => Real, &Real => Real);

/// ln Σ exp(term), without overflow. It is -∞ for no terms, and for terms that are all -∞.
///
/// ```
/// use ppl_core::{Real, distributions::log_sum_exp};
/// assert!((log_sum_exp([-1000.0, -1000.0]) - (2.0_f64.ln() - 1000.0)).abs() < 1e-12);
/// let terms = vec![Real::from(0.0), Real::from(f64::NEG_INFINITY)];
/// assert_eq!(log_sum_exp(&terms), 0.0);
/// ```
#[inline]
pub fn log_sum_exp<T: Term>(terms: impl IntoIterator<Item = T>) -> T::Number {
    ln_sum_exp(terms.into_iter().map(T::number))
}

/// [`log_sum_exp`] for code that is itself generic over the number.
#[inline]
pub(crate) fn ln_sum_exp<N: Number>(terms: impl IntoIterator<Item = N>) -> N {
    let is_recorded = |term: N| N::RECORDS && !term.into().is_constant();
    let mut terms = terms.into_iter().filter(|&x| x.raw() != f64::NEG_INFINITY || is_recorded(x));
    let Some(mut largest) = terms.next() else { return f64::NEG_INFINITY.into() };
    // The constants take one logarithm for all. A recorded term must not depend on which is largest.
    let with = |largest: N, others: f64| match others {
        0.0 => largest,
        ..=1.0 => largest + ln_1p_of_fraction(others),
        _ => largest + (1.0 + others).ln(),
    };
    let mut others = 0.0;
    for term in terms {
        if is_recorded(term) || is_recorded(largest) {
            largest = with(largest, others);
            (largest, others) = (largest.ln_add_exp(term), 0.0);
            continue;
        }
        let gap = if term.raw() == largest.raw() { 0.0 } else { term.raw() - largest.raw() };
        let ratio = (-gap.abs()).exp();
        (largest, others) =
            if gap > 0.0 { (term, (others + 1.0) * ratio) } else { (largest, others + ratio) };
    }
    with(largest, others)
}
