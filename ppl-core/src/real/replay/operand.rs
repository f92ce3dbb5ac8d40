//! Where a batch finds one operand of each of its members.

use std::hint::black_box;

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

    /// Adds its values, times `factors`, to `sums`.
    #[inline(always)]
    pub fn add_to(&self, values: &[f64], factors: &[f64], sums: &mut [f64]) {
        let terms = sums.iter_mut().zip(factors);
        match self {
            Self::Same(slot) => {
                let value = values[*slot];
                terms.for_each(|(sum, factor)| *sum += factor * value);
            }
            Self::Run(first) => {
                terms.zip(&values[*first..]).for_each(|((sum, factor), x)| *sum += factor * x);
            }
            Self::List(slots) => {
                terms
                    .zip(slots)
                    .for_each(|((sum, factor), &at)| *sum += factor * values[at as usize]);
            }
        }
    }

    /// Adds `incoming`, times `slopes`, to its adjoints.
    #[inline(always)]
    pub fn pass_back(&self, adjoints: &mut [f64], incoming: &[f64], slopes: &[f64]) {
        let terms = incoming.iter().zip(slopes).map(|(adjoint, slope)| adjoint * slope);
        match self {
            Self::Same(slot) => adjoints[*slot] += dot(incoming, slopes),
            Self::Run(first) => {
                adjoints[*first..].iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
            }
            Self::List(slots) => {
                slots.iter().zip(terms).for_each(|(&slot, term)| adjoints[slot as usize] += term);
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

/// Keeps many sums at once, since the compiler may not reorder one.
#[inline(always)]
pub(super) fn dot(left: &[f64], right: &[f64]) -> f64 {
    let ((left_blocks, left), (right_blocks, right)) =
        (left.as_chunks::<8>(), right[..left.len()].as_chunks::<8>());
    let rest: f64 = left.iter().zip(right).map(|(x, y)| x * y).sum();
    let mut sums = [0.0; 8];
    for (left, right) in left_blocks.iter().zip(right_blocks) {
        sums = std::array::from_fn(|lane| sums[lane] + left[lane] * right[lane]);
        // Or the compiler vectorises across the blocks, with gathers.
        black_box(());
    }
    // Or it shapes the loop's vectors after this tree.
    let sums = black_box(sums);
    ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7])) + rest
}
