//! A function of each member of a batch, with its derivatives.

use multiversion::multiversion;

use crate::real::op::{Op, Polynomial};

/// Sets `results`, and the derivatives by `x` and by `y`.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
pub(super) fn apply(
    op: Op,
    x: &[f64],
    y: &[f64],
    results: &mut [f64],
    by_x: &mut [f64],
    by_y: &mut [f64],
) {
    // A loop for each of these, in which the compiler knows the function.
    macro_rules! vectorise {
        ($($op:ident)*) => { match op {
            $(Op::$op => each(Op::$op, x, y, results, by_x, by_y),)*
            _ => each_slowly(op, x, y, results, by_x, by_y),
        } };
    }
    vectorise!(Mul Square Recip Sqrt Abs Max Min Exp Ln Ln1p Softplus Logistic LnAddExp);
}

#[inline(always)]
fn each(op: Op, x: &[f64], y: &[f64], results: &mut [f64], by_x: &mut [f64], by_y: &mut [f64]) {
    let count = results.len();
    let (x, y, by_x, by_y) = (&x[..count], &y[..count], &mut by_x[..count], &mut by_y[..count]);
    for index in 0..count {
        let [value, first, second] = op.evaluate::<Polynomial>(x[index], y[index]);
        (results[index], by_x[index]) = (value, first);
        if op.is_binary() {
            by_y[index] = second;
        }
    }
}

#[inline(never)]
fn each_slowly(op: Op, x: &[f64], y: &[f64], to: &mut [f64], by_x: &mut [f64], by_y: &mut [f64]) {
    each(op, x, y, to, by_x, by_y);
}
