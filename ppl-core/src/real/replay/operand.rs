//! Where a batch finds one operand of each of its members.

use std::hint::black_box;
use std::ops::Mul;

/// The slots of an operand.
pub(super) enum Operand {
    Same(usize),
    /// Neighbours, from this one on.
    Run(usize),
    List(Box<[u32]>),
}

impl Operand {
    pub fn of(slots: &[u32]) -> Self {
        let first = slots.first().map_or(0, |&slot| slot as usize);
        match slots {
            _ if regular_length(slots.iter().copied()) < slots.len() => Self::List(slots.into()),
            [first, second, ..] if first == second => Self::Same(*first as usize),
            _ => Self::Run(first),
        }
    }

    /// Its values, copied to `spare` unless they lie together already.
    #[inline(always)]
    pub fn gather<'a>(&self, values: &'a [f64], spare: &'a mut [f64]) -> &'a [f64] {
        match self {
            Self::Same(slot) => spare.fill(values[*slot]),
            Self::Run(first) => return &values[*first..][..spare.len()],
            Self::List(slots) => {
                spare.iter_mut().zip(slots).for_each(|(to, &slot)| *to = values[slot as usize]);
            }
        }
        spare
    }

    /// Replaces each of `own` by `new` of it, its counterpart in `other`, and the operand's value.
    #[inline(always)]
    pub fn update(
        &self,
        values: &[f64],
        own: &mut [f64],
        other: &[f64],
        new: impl Fn(f64, f64, f64) -> f64,
    ) {
        match self {
            Self::Same(slot) => {
                let value = values[*slot];
                update_pairs(own, other, other, |own, other, _| new(own, other, value));
            }
            Self::Run(first) => update_pairs(own, other, &values[*first..], new),
            Self::List(slots) => {
                for ((own, &other), &slot) in own.iter_mut().zip(other).zip(slots) {
                    *own = new(*own, other, values[slot as usize]);
                }
            }
        }
    }

    /// Adds to its adjoints `term` of each of `incoming` and its counterpart in `other`.
    #[inline(always)]
    pub fn pass_back(
        &self,
        adjoints: &mut [f64],
        incoming: &[f64],
        other: &[f64],
        term: impl Fn(f64, f64) -> f64,
    ) {
        match self {
            Self::Same(slot) => adjoints[*slot] += sum_pairs(incoming, other, term),
            Self::Run(first) => add_pairs(&mut adjoints[*first..], incoming, other, term),
            Self::List(slots) => {
                for ((&slot, &adjoint), &other) in slots.iter().zip(incoming).zip(other) {
                    adjoints[slot as usize] += term(adjoint, other);
                }
            }
        }
    }

    /// Adds to its adjoints `incoming` times the values of `factor`. `spare` is overwritten.
    #[inline(always)]
    pub fn pass_back_times(
        &self,
        adjoints: &mut [f64],
        incoming: &[f64],
        factor: (&Self, &[f64]),
        spare: &mut [f64],
    ) {
        match factor {
            (Self::Same(slot), values) => {
                let factor = values[*slot];
                self.pass_back(adjoints, incoming, incoming, |adjoint, _| adjoint * factor);
            }
            (factor, values) => {
                self.pass_back(adjoints, incoming, factor.gather(values, spare), Mul::mul)
            }
        }
    }
}

/// How many of the first slots are all the same, or are all neighbours.
pub(super) fn regular_length(mut slots: impl Iterator<Item = u32>) -> usize {
    let Some(first) = slots.next() else { return 0 };
    match slots.next().map(|second| second.wrapping_sub(first)) {
        Some(stride @ (0 | 1)) => {
            2 + slots.zip(2..).take_while(|&(slot, index)| slot == first + index * stride).count()
        }
        _ => 1,
    }
}

/// The numbers that the widest processors work on at once. Loops are cut into such blocks by hand,
/// since those that the compiler makes take long to start, and it may not reorder a sum.
const LANES: usize = 8;

/// The sum of `term` of each of `left` and its counterpart.
#[inline(always)]
pub(super) fn sum_pairs(left: &[f64], right: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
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

/// Adds `term` of each of `left` and its counterpart to the first of `sums`.
#[inline(always)]
pub(super) fn add_pairs(
    sums: &mut [f64],
    left: &[f64],
    right: &[f64],
    term: impl Fn(f64, f64) -> f64,
) {
    update_pairs(sums, left, right, |sum, x, y| sum + term(x, y));
}

#[inline(always)]
pub(super) fn update_pairs(
    own: &mut [f64],
    left: &[f64],
    right: &[f64],
    new: impl Fn(f64, f64, f64) -> f64,
) {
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
