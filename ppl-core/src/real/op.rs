//! The functions that are not linear, each with its derivatives.

use std::f64::consts::FRAC_2_SQRT_PI;

use super::polynomial;
use super::special::{
    LN_SQRT_TAU, digamma, less_ln_1p, ln_complement, ln_gamma, ln_normal_tail, ln_rising,
};

/// A function of one or two numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[rustfmt::skip]
pub enum Op {
    Mul, Max, Min, Pow, Atan2, LnAddExp, LnRising,
    Square, Recip, Sqrt, Cbrt, Abs, Signum, Floor, Ceil, Round, Trunc,
    Exp, ExpM1, Ln, Ln1p, Softplus, Logistic, LnComplement,
    Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh,
    LessLn1p, Erf, LnGamma, LnNormalTail,
}

/// How to work out the elementary functions.
pub trait Elementary {
    /// Whether the caller reads the derivatives.
    const SLOPES: bool = true;

    #[inline(always)]
    fn exp(x: f64) -> f64 {
        x.exp()
    }

    #[inline(always)]
    fn ln(x: f64) -> f64 {
        x.ln()
    }

    #[inline(always)]
    fn ln_1p(x: f64) -> f64 {
        x.ln_1p()
    }
}

/// The standard library's functions.
pub struct Exact<const SLOPES: bool>;

impl<const SLOPES: bool> Elementary for Exact<SLOPES> {
    const SLOPES: bool = SLOPES;
}

/// Functions that vectorise.
pub struct Polynomial;

impl Elementary for Polynomial {
    #[inline(always)]
    fn exp(x: f64) -> f64 {
        polynomial::exp(x)
    }

    #[inline(always)]
    fn ln(x: f64) -> f64 {
        polynomial::ln(x)
    }

    #[inline(always)]
    fn ln_1p(x: f64) -> f64 {
        polynomial::ln_1p(x)
    }
}

impl Op {
    #[inline(always)]
    pub(super) fn is_binary(self) -> bool {
        self < Self::Square
    }

    /// Not always inlined, so that a caller compiles only the arm that it needs.
    #[inline]
    pub(super) fn value(self, x: f64, y: f64) -> f64 {
        self.evaluate::<Exact<false>>(x, y)[0]
    }

    /// The value, and the derivatives by `x` and by `y`.
    #[inline(always)]
    pub(super) fn evaluate<E: Elementary>(self, x: f64, y: f64) -> [f64; 3] {
        #[inline(always)]
        fn with(value: f64, slope: impl Fn(f64) -> f64) -> [f64; 3] {
            [value, slope(value), 0.0]
        }
        match self {
            Self::Mul => [x * y, y, x],
            Self::Max => [x.max(y), f64::from(x >= y), f64::from(x < y)],
            Self::Min => [x.min(y), f64::from(x <= y), f64::from(x > y)],
            Self::Pow => {
                let power = x.powf(y);
                let by_x = if y == 0.0 { 0.0 } else { y * x.powf(y - 1.0) };
                [power, by_x, if x > 0.0 { power * x.ln() } else { 0.0 }]
            }
            Self::Atan2 => [x.atan2(y), y / (x * x + y * y), -x / (x * x + y * y)],
            Self::LnAddExp => {
                let [excess, share, rest] = softplus::<E>(gap(x, y));
                [if x > y { x } else { y } + excess, share, rest]
            }
            Self::LnRising if E::SLOPES => {
                let end = digamma(x + y);
                [ln_rising(x, y), end - digamma(x), end]
            }
            Self::LnRising => [ln_rising(x, y), 0.0, 0.0],
            Self::Square => [x * x, 2.0 * x, 0.0],
            Self::Recip => with(1.0 / x, |recip| -recip * recip),
            Self::Sqrt => with(x.sqrt(), |root| 0.5 / root),
            Self::Cbrt => with(x.cbrt(), |root| 1.0 / (3.0 * root * root)),
            Self::Abs => [x.abs(), 1.0_f64.copysign(x), 0.0],
            Self::Signum => [x.signum(), 0.0, 0.0],
            Self::Floor => [x.floor(), 0.0, 0.0],
            Self::Ceil => [x.ceil(), 0.0, 0.0],
            Self::Round => [x.round(), 0.0, 0.0],
            Self::Trunc => [x.trunc(), 0.0, 0.0],
            Self::Exp => with(E::exp(x), |exp| exp),
            Self::ExpM1 => with(x.exp_m1(), |less| less + 1.0),
            Self::Ln => [E::ln(x), 1.0 / x, 0.0],
            Self::Ln1p => [E::ln_1p(x), 1.0 / (1.0 + x), 0.0],
            Self::Softplus => {
                let [excess, share, _] = softplus::<E>(x);
                [if x > 0.0 { x } else { 0.0 } + excess, share, 0.0]
            }
            Self::Logistic => {
                let [share, rest] = shares(x, E::exp(-x.abs()));
                [share, share * rest, 0.0]
            }
            Self::LnComplement if E::SLOPES => [ln_complement(x), -1.0 / (-x).exp_m1(), 0.0],
            Self::LnComplement => [ln_complement(x), 0.0, 0.0],
            Self::Sin => [x.sin(), x.cos(), 0.0],
            Self::Cos => [x.cos(), -x.sin(), 0.0],
            Self::Tan => with(x.tan(), |tan| 1.0 + tan * tan),
            Self::Asin => [x.asin(), 1.0 / (1.0 - x * x).sqrt(), 0.0],
            Self::Acos => [x.acos(), -1.0 / (1.0 - x * x).sqrt(), 0.0],
            Self::Atan => [x.atan(), 1.0 / (1.0 + x * x), 0.0],
            Self::Sinh => with(x.sinh(), |sinh| (1.0 + sinh * sinh).sqrt()),
            Self::Cosh => [x.cosh(), 0.5 * (x.exp() - (-x).exp()), 0.0],
            Self::Tanh => with(x.tanh(), |tanh| 1.0 - tanh * tanh),
            Self::Asinh => [x.asinh(), 1.0 / (x * x + 1.0).sqrt(), 0.0],
            Self::Acosh => [x.acosh(), 1.0 / (x * x - 1.0).sqrt(), 0.0],
            Self::Atanh => [x.atanh(), 1.0 / (1.0 - x * x), 0.0],
            Self::LessLn1p => [less_ln_1p(x), x / (1.0 + x), 0.0],
            Self::Erf => [libm::erf(x), FRAC_2_SQRT_PI * (-x * x).exp(), 0.0],
            Self::LnGamma => [ln_gamma(x), if E::SLOPES { digamma(x) } else { 0.0 }, 0.0],
            Self::LnNormalTail => with(ln_normal_tail(x), |tail| {
                if x > 1e4 { -x } else { -(-0.5 * x * x - LN_SQRT_TAU - tail).exp() }
            }),
        }
    }

    /// The value as a term plus the logarithm of a factor between ½ and 2, and then the derivatives.
    #[inline(always)]
    pub(super) fn split(self, x: f64, y: f64) -> [f64; 4] {
        let y = if self == Self::Softplus { 0.0 } else { y };
        match self {
            Self::Ln => {
                let [term, factor] = polynomial::split(x);
                [term, factor, 1.0 / x, 0.0]
            }
            Self::Softplus | Self::LnAddExp => {
                let odds = polynomial::exp(-gap(x, y).abs());
                let [share, rest] = shares(gap(x, y), odds);
                [if x > y { x } else { y }, 1.0 + odds, share, rest]
            }
            _ => {
                let [value, by_x, by_y] = self.evaluate::<Polynomial>(x, y);
                [value, 1.0, by_x, by_y]
            }
        }
    }
}

/// Equal infinities have no difference.
#[inline(always)]
fn gap(x: f64, y: f64) -> f64 {
    if x == y { 0.0 } else { x - y }
}

/// ln(1 + exp(−|x|)), and the logistic function at `x` and at −`x`.
#[inline(always)]
fn softplus<E: Elementary>(x: f64) -> [f64; 3] {
    let odds = E::exp(-x.abs());
    let [share, rest] = shares(x, odds);
    [polynomial::ln_1p_of_fraction(odds), share, rest]
}

#[inline(always)]
fn shares(x: f64, odds: f64) -> [f64; 2] {
    let larger = 1.0 / (1.0 + odds);
    let smaller = odds * larger;
    [if x > 0.0 { larger } else { smaller }, if x > 0.0 { smaller } else { larger }]
}
