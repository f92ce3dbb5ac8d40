//! `Real`, and its way into and out of a recording.

use std::fmt;

use super::nodes::{escape, record_apply};
use super::op::Op;
use super::recording::{Node, Recording, Tag, current};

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
    pub(super) value: f64,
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
                let index = recording.node_of(number.value, number.tag);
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

    /// Whether anything since `number` was made has used an older one that depends on an input.
    pub fn has_reached_before(number: Real) -> bool {
        current(|recording| {
            let Some(index) = recording.index(number.tag) else { return false };
            let mut operands =
                recording.nodes[index as usize..].iter().flat_map(|own| own.operands());
            operands.any(|operand| operand.is_some_and(|operand| operand < index))
        })
    }

    /// A recorded number's value. Unlike [`Real::value`], it is for the algorithm, which makes sure
    /// itself that the gradient loses nothing by it.
    #[inline]
    pub fn peek(number: Real) -> f64 {
        number.value
    }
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
