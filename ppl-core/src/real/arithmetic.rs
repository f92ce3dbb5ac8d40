//! `Real`, and how each operation on it is recorded.
//!
//! An operation works out its value as `f64` would. Only if an operand has a tag does it call out.

use std::cmp::Ordering;
use std::fmt;
use std::iter::{Product, Sum};
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use super::op::Op;
use super::recording::{Guard, Node, Recording, Tag, current};

/// A number that reads like an `f64`, and that algorithms can differentiate.
///
/// [`Context::sample_real`](crate::Context::sample_real) gives one, and every distribution takes
/// one for a parameter. One that outlives its execution is a constant.
///
/// ```
/// use ppl_core::Real;
/// let x = Real::from(2.0);
/// assert!(1.0 + x.powi(3) / 4.0 == 3.0);
/// ```
#[derive(Clone, Copy, Default)]
pub struct Real {
    value: f64,
    pub(super) tag: Tag,
}

impl Real {
    /// The number as an `f64`, which has no derivative. Take it for results, after the last choice
    /// and weight; any earlier, and gradients need finite differences.
    #[inline(always)]
    pub fn value(self) -> f64 {
        if self.tag != 0 {
            escape(self.tag);
        }
        self.value
    }

    /// The number, for a use that cannot sway the density: to check it, or to choose between two
    /// ways of writing one function.
    #[inline(always)]
    pub(crate) fn raw(self) -> f64 {
        self.value
    }

    #[inline(always)]
    pub(crate) fn into_parts(self) -> (f64, Tag) {
        (self.value, self.tag)
    }

    #[inline(always)]
    pub(crate) fn from_parts(value: f64, tag: Tag) -> Self {
        Self { value, tag }
    }

    /// Whether it depends on no input of any recording.
    #[inline(always)]
    pub(crate) fn is_constant(self) -> bool {
        self.tag == 0
    }

    /// The result of a function that you work out yourself, from its value and its derivative by
    /// each operand. The model is then recorded anew for each gradient.
    ///
    /// ```
    /// # use ppl_core::Real;
    /// # let x = Real::from(0.5);
    /// let cube = Real::through([x], |[x]| (x * x * x, [3.0 * x * x]));
    /// ```
    pub fn through<const K: usize>(
        operands: [Self; K],
        function: impl FnOnce([f64; K]) -> (f64, [f64; K]),
    ) -> Self {
        let (value, slopes) = function(operands.map(Self::raw));
        let change: Self = operands.iter().zip(slopes).map(|(x, slope)| *x * slope).sum();
        change.pinned_at(value)
    }

    /// A number with this one's derivatives and another value, so no replay can give it.
    pub(crate) fn pinned_at(self, value: f64) -> Self {
        if self.is_constant() {
            return value.into();
        }
        let tag = current(|recording| {
            let Some(index) = recording.index(self.tag) else { return 0 };
            recording.is_local = true;
            let index = recording.push(Node::Shift(index, value - self.value), value);
            recording.tag(index)
        });
        Self { value, tag }
    }

    #[inline(always)]
    pub(super) fn apply(op: Op, x: Self, y: Self) -> Self {
        let value = op.value(x.value, y.value);
        Self {
            value,
            tag: if x.tag | y.tag == 0 {
                0
            } else {
                record_apply(op, x.value, y.value, x.tag, y.tag, value)
            },
        }
    }
}

impl Recording {
    /// A new input of this thread's recording. Gradients list the inputs in the order made.
    pub fn input(value: f64) -> Real {
        current(|recording| {
            if recording.tag(0) == 0 {
                return value.into();
            }
            let index = recording.push(Node::Input, value);
            recording.inputs.push(index);
            Real { value, tag: recording.tag(index) }
        })
    }

    /// For a handler: says that these are the numbers of the value that it is about to choose.
    /// `sample_real` gives them to the model; after `sample` they count as escaped.
    pub fn offer(numbers: &[Real]) {
        current(|recording| {
            recording.settle();
            for &number in numbers {
                let index = recording.node_of(number);
                recording.offered.push(index);
            }
        });
    }

    /// Takes what was offered since the last effect.
    pub(crate) fn claim() -> Vec<Real> {
        current(|recording| {
            let real = |&index: &u32| Real {
                value: recording.values[index as usize],
                tag: recording.tag(index),
            };
            let claimed = recording.offered.iter().map(real).collect();
            recording.offered.clear();
            claimed
        })
    }

    /// The gradient of the sum of `outputs`, each times its weight.
    pub fn gradient(&mut self, outputs: &[(Real, f64)], gradient: &mut [f64]) {
        self.sweep(outputs.iter().map(|&(output, weight)| (output.tag, weight)), gradient);
    }

    /// Whether `number` depends on an input of this thread's recording.
    pub fn has(number: Real) -> bool {
        current(|recording| recording.index(number.tag).is_some())
    }

    /// A recorded number's value. Unlike [`Real::value`], it is for the algorithm, which makes sure
    /// itself that the gradient loses nothing by it.
    #[inline]
    pub fn peek(number: Real) -> f64 {
        number.value
    }

    #[inline]
    pub(super) fn node_of(&mut self, number: Real) -> u32 {
        self.index(number.tag).unwrap_or_else(|| self.push(Node::Constant, number.value))
    }
}

/// Defines a function that the usual run of a model never calls.
///
/// The usual convention on x86-64 lets a call overwrite every float register, so even such a call
/// would keep a model's running sums in memory. That of Windows spares ten of them.
macro_rules! out_of_line {
    ($name:ident($($parameter:ident: $type:ty),*) -> $result:ty = $body:expr) => {
        #[cold]
        #[inline(never)]
        #[cfg(target_arch = "x86_64")]
        #[allow(improper_ctypes_definitions, reason = "only Rust calls it")]
        extern "win64-unwind" fn $name($($parameter: $type),*) -> $result { $body }

        #[cold]
        #[inline(never)]
        #[cfg(not(target_arch = "x86_64"))]
        fn $name($($parameter: $type),*) -> $result { $body }
    };
}

out_of_line!(escape(tag: Tag) -> () = current(|own| {
    own.escaped.extend(own.index(tag).filter(|_| !own.overlooks));
}));
out_of_line!(record_apply(op: Op, x: f64, y: f64, x_tag: Tag, y_tag: Tag, value: f64) -> Tag =
    applied(op, Real::from_parts(x, x_tag), Real::from_parts(y, y_tag), value));

/// Makes `$name` call `$record` out of line. The numbers go in parts, which fit in registers.
macro_rules! entries {
    ($($name:ident $record:ident $result:ty),*) => {$(
        out_of_line!($name(x: f64, y: f64, x_tag: Tag, y_tag: Tag) -> $result =
            $record(Real::from_parts(x, x_tag), Real::from_parts(y, y_tag)));
    )*};
}

entries!(record_add added Tag, record_sub subtracted Tag, record_mul multiplied Tag,
    record_div divided Tag, record_order compared Option<Ordering>);

/// Records the node that `make` chooses, given the operands' indices, unless both are constants.
#[inline(always)]
fn recorded(
    [x, y]: [Real; 2],
    value: f64,
    make: impl FnOnce(&mut Recording, [Option<u32>; 2]) -> Node,
) -> Tag {
    current(|recording| {
        let indices = [recording.index(x.tag), recording.index(y.tag)];
        if indices == [None, None] {
            return 0;
        }
        let node = make(recording, indices);
        let index = recording.push(node, value);
        recording.tag(index)
    })
}

#[inline(always)]
fn applied(op: Op, x: Real, y: Real, value: f64) -> Tag {
    recorded([x, y], value, |recording, _| {
        Node::Apply(op, recording.node_of(x), recording.node_of(y))
    })
}

#[inline(always)]
fn added(x: Real, y: Real) -> Tag {
    recorded([x, y], x.value + y.value, |_, indices| match indices {
        [Some(x), Some(y)] => Node::Add(x, y),
        [Some(x), None] => Node::Shift(x, y.value),
        [_, y] => Node::Shift(y.unwrap_or_default(), x.value),
    })
}

#[inline(always)]
fn subtracted(x: Real, y: Real) -> Tag {
    recorded([x, y], x.value - y.value, |recording, indices| match indices {
        [Some(x), None] => Node::Shift(x, -y.value),
        [_, y] => Node::Sub(recording.node_of(x), y.unwrap_or_default()),
    })
}

#[inline(always)]
fn multiplied(x: Real, y: Real) -> Tag {
    recorded([x, y], x.value * y.value, |_, indices| match indices {
        [Some(x), Some(y)] => Node::Apply(if x == y { Op::Square } else { Op::Mul }, x, y),
        [Some(x), None] => Node::Scale(x, y.value),
        [_, y] => Node::Scale(y.unwrap_or_default(), x.value),
    })
}

/// As a product, so that a replay inverts a divisor once however often it divides by it.
#[inline(always)]
fn divided(x: Real, y: Real) -> Tag {
    recorded([x, y], x.value / y.value, |recording, [top, bottom]| {
        let recip = bottom.map(|at| recording.push(Node::Apply(Op::Recip, at, at), 1.0 / y.value));
        match (top, recip) {
            (Some(top), Some(recip)) => Node::Apply(Op::Mul, top, recip),
            (Some(top), None) => Node::Scale(top, 1.0 / y.value),
            (None, recip) => Node::Scale(recip.unwrap_or_default(), x.value),
        }
    })
}

#[inline(always)]
fn compared(x: Real, y: Real) -> Option<Ordering> {
    let order = x.value.partial_cmp(&y.value);
    current(|recording| {
        if recording.index(x.tag) == recording.index(y.tag) {
            return order;
        }
        if recording.compares_tags {
            return None;
        }
        let (left, right) = (recording.node_of(x), recording.node_of(y));
        recording.guards.push(Guard { left, right, order });
        order
    })
}

impl From<f64> for Real {
    #[inline(always)]
    fn from(value: f64) -> Self {
        Self { value, tag: 0 }
    }
}

impl From<Real> for f64 {
    #[inline(always)]
    fn from(real: Real) -> Self {
        real.value()
    }
}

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

impl fmt::Debug for Real {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(&self.value(), f)
    }
}

impl fmt::Display for Real {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(&self.value(), f)
    }
}

impl serde::Serialize for Real {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.value())
    }
}

impl<'de> serde::Deserialize<'de> for Real {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        f64::deserialize(deserializer).map(Self::from)
    }
}
