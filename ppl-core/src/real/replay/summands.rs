//! Terms of a log density that nothing else uses: each a constant times a function of linear forms.
//!
//! Only their derivatives are kept, so they take no slots. Logarithms are added by multiplying.

use std::ops::Mul;

use super::functions::apply;
use super::lanes::Numbers::Same;
use super::lanes::{product, sum_pairs, update_pairs};
use super::operand::Operand;
use super::products::Products;
use crate::real::Aligned;
use crate::real::op::Op;

/// A batch of them.
pub(super) struct Summands {
    pub op: Op,
    /// One for each operand of the function.
    pub sides: Vec<Products>,
    pub weights: Operand,
    pub count: usize,
    /// Where its derivatives are kept.
    pub first_slope: usize,
}

impl Summands {
    /// For all of them; see [`Step::work`](super::steps::Step::work).
    pub fn work(&self) -> usize {
        self.count * (16 + self.sides.iter().map(Products::work).sum::<usize>())
    }

    /// Their sum.
    #[inline(always)]
    pub fn forward(
        &self,
        values: &[f64],
        [by_x, by_y]: &mut [Aligned; 2],
        [x, y, terms, factors]: &mut [Aligned; 4],
    ) -> f64 {
        let (count, first) = (self.count, self.first_slope);
        let (by_x, by_y) = (&mut by_x[first..][..count], &mut by_y[first..][..count]);
        let (terms, factors) = (&mut terms[..count], &mut factors[..count]);
        for (side, operands) in self.sides.iter().zip([&mut *x, &mut *y]) {
            side.forward(values, &mut operands[..count], [terms, factors]);
        }
        let (x, y) = (&x[..count], &y[..count]);
        if let Operand::Constant(weight) = self.weights {
            macro_rules! multiply {
                ($($op:ident)*) => {$(if self.op == Op::$op {
                    split(Op::$op, x, y, terms, factors, by_x, by_y);
                    return weight * (sum_pairs(terms, Same(1.0), Mul::mul) + product(factors).ln());
                })*};
            }
            multiply!(Ln Softplus LnAddExp);
        }
        apply(self.op, x, y, terms, by_x, by_y);
        sum_pairs(terms, self.weights.read(values, factors), Mul::mul)
    }

    #[inline(always)]
    pub fn backward(
        &self,
        values: &[f64],
        (adjoint, to): (f64, &mut [f64]),
        slopes: &[Aligned; 2],
        [incoming, spare, ..]: &mut [Aligned; 4],
    ) {
        let incoming = &mut incoming[..self.count];
        for (side, slopes) in self.sides.iter().zip(slopes) {
            let slopes = &slopes[self.first_slope..][..self.count];
            let weights = self.weights.read(values, spare);
            update_pairs(incoming, slopes, weights, |_, slope, weight| adjoint * weight * slope);
            side.backward(values, incoming, to, spare);
        }
    }
}

/// Like [`apply`], with each result as a term plus the logarithm of a factor.
#[inline(always)]
fn split(
    op: Op,
    x: &[f64],
    y: &[f64],
    terms: &mut [f64],
    factors: &mut [f64],
    by_x: &mut [f64],
    by_y: &mut [f64],
) {
    for index in 0..terms.len() {
        let [term, factor, first, second] = op.split(x[index], y[index]);
        (terms[index], factors[index], by_x[index]) = (term, factor, first);
        if op.is_binary() {
            by_y[index] = second;
        }
    }
}
