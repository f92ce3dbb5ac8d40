//! Vectors whose length is a whole number of lanes, so that no loop over them has a remainder.

pub(super) use ppl_core::real::LANES;

pub(super) type Lanes = [f64; LANES];

/// `numbers`, and zeros up to a whole number of lanes.
pub(super) fn padded(mut numbers: Vec<f64>) -> Vec<f64> {
    numbers.resize(numbers.len().next_multiple_of(LANES), 0.0);
    numbers
}

#[inline(always)]
pub(super) fn lanes(numbers: &[f64]) -> &[Lanes] {
    numbers.as_chunks().0
}

#[inline(always)]
pub(super) fn lanes_mut(numbers: &mut [f64]) -> &mut [Lanes] {
    numbers.as_chunks_mut().0
}

/// Ends the body of a loop over lanes. Without it the compiler vectorises across the rounds of the
/// loop, with gathers, which is ten times slower.
#[inline(always)]
pub(super) fn keep_lanes() {
    std::hint::black_box(());
}

/// Replaces each number of `target` by `change` of it and its counterpart in `source`.
#[inline(always)]
pub(super) fn update(target: &mut [f64], source: &[f64], change: impl Fn(f64, f64) -> f64) {
    for (target, source) in target.as_chunks_mut::<LANES>().0.iter_mut().zip(lanes(source)) {
        *target = zip(*target, *source, &change);
        keep_lanes();
    }
}

#[inline(always)]
pub(super) fn zip(mut left: Lanes, right: Lanes, combine: impl Fn(f64, f64) -> f64) -> Lanes {
    for lane in 0..LANES {
        left[lane] = combine(left[lane], right[lane]);
    }
    left
}

#[inline(always)]
pub(super) fn add_scaled(target: &mut [f64], factor: f64, source: &[f64]) {
    update(target, source, |own, other| own + factor * other);
}

#[inline(always)]
pub(super) fn dot(left: &[f64], right: &[f64]) -> f64 {
    let mut sums = [0.0; LANES];
    for (left, right) in lanes(left).iter().zip(lanes(right)) {
        sums = zip(sums, zip(*left, *right, |x, y| x * y), |x, y| x + y);
        keep_lanes();
    }
    total(sums)
}

#[inline(always)]
pub(super) fn total(sums: Lanes) -> f64 {
    // Through memory, or the compiler shapes the vectors of the loop before it after this tree.
    let sums = std::hint::black_box(&sums);
    ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]))
}
