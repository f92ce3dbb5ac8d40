//! Loops that are cut into blocks of lanes by hand, since those that the compiler makes take long to
//! start, and it may not reorder a sum.

use std::hint::black_box;

use crate::real::LANES;

/// A number for each member of a batch.
#[derive(Clone, Copy)]
pub(super) enum Numbers<'a> {
    Same(f64),
    Each(&'a [f64]),
}

/// The sum of `term` of each of `left` and its counterpart.
#[inline(always)]
pub(super) fn sum_pairs(left: &[f64], right: Numbers, term: impl Fn(f64, f64) -> f64) -> f64 {
    match right {
        Numbers::Same(right) => sum_lists(left, left, |left, _| term(left, right)),
        Numbers::Each(right) => sum_lists(left, right, term),
    }
}

/// Replaces each of the first of `own` by `new` of it and its counterparts in `left` and `right`.
#[inline(always)]
pub(super) fn update_pairs(
    own: &mut [f64],
    left: &[f64],
    right: Numbers,
    new: impl Fn(f64, f64, f64) -> f64,
) {
    match right {
        Numbers::Same(right) => update_lists(own, left, left, |own, left, _| new(own, left, right)),
        Numbers::Each(right) => update_lists(own, left, right, new),
    }
}

#[inline(always)]
pub(super) fn product(factors: &[f64]) -> f64 {
    let (blocks, rest) = factors.as_chunks::<LANES>();
    let mut products = [1.0; LANES];
    for block in blocks {
        products = std::array::from_fn(|lane| products[lane] * block[lane]);
        black_box(());
    }
    black_box(products).iter().product::<f64>() * rest.iter().product::<f64>()
}

#[inline(always)]
fn sum_lists(left: &[f64], right: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let ((left_blocks, left), (right_blocks, right)) =
        (left.as_chunks::<LANES>(), right[..left.len()].as_chunks::<LANES>());
    let rest: f64 =
        (0..LANES - 1).map_while(|at| Some(term(*left.get(at)?, *right.get(at)?))).sum();
    let mut sums = [0.0; LANES];
    for (left, right) in left_blocks.iter().zip(right_blocks) {
        sums = std::array::from_fn(|lane| sums[lane] + term(left[lane], right[lane]));
        // Or the compiler vectorises across the blocks, with gathers.
        black_box(());
    }
    // Or it shapes the loop's vectors after this tree.
    let sums = black_box(sums);
    ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7])) + rest
}

#[inline(always)]
fn update_lists(own: &mut [f64], left: &[f64], right: &[f64], new: impl Fn(f64, f64, f64) -> f64) {
    let (blocks, own) = own[..left.len()].as_chunks_mut::<LANES>();
    let ((left_blocks, left), (right_blocks, right)) =
        (left.as_chunks::<LANES>(), right[..left.len()].as_chunks::<LANES>());
    for (block, (&left, &right)) in blocks.iter_mut().zip(left_blocks.iter().zip(right_blocks)) {
        *block = std::array::from_fn(|lane| new(block[lane], left[lane], right[lane]));
        black_box(());
    }
    for (own, (&x, &y)) in own.iter_mut().zip(left.iter().zip(right)) {
        *own = new(*own, x, y);
    }
}
