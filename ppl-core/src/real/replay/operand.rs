//! Where a batch finds one operand of each of its members.

use std::ops::Mul;

use super::lanes::{Numbers, sum_pairs, update_pairs};
use crate::real::Aligned;

/// Constants, or the slots of an operand.
pub(super) enum Operand {
    Constant(f64),
    Constants(Aligned),
    Same(usize),
    /// Neighbours, from this one on.
    Run(usize),
    List(Box<[u32]>),
}

impl Operand {
    pub fn of_slots(slots: &[u32]) -> Self {
        let first = slots.first().map_or(0, |&slot| slot as usize);
        match slots {
            _ if regular_length(slots.iter().copied()) < slots.len() => Self::List(slots.into()),
            [first, second, ..] if first == second => Self::Same(*first as usize),
            _ => Self::Run(first),
        }
    }

    pub fn of_constants(constants: Aligned) -> Self {
        match constants[..] {
            [first, ref rest @ ..] if rest.iter().all(|&own| own == first) => Self::Constant(first),
            _ => Self::Constants(constants),
        }
    }

    /// Whether all members have the same.
    pub fn is_shared(&self) -> bool {
        matches!(self, Self::Constant(_) | Self::Same(_))
    }

    #[inline(always)]
    pub fn is_constant(&self) -> bool {
        matches!(self, Self::Constant(_) | Self::Constants(_))
    }

    /// Its value for the first member.
    #[inline(always)]
    pub fn first(&self, values: &[f64]) -> f64 {
        match self {
            Self::Constant(value) => *value,
            Self::Constants(constants) => constants[0],
            Self::Same(slot) | Self::Run(slot) => values[*slot],
            Self::List(slots) => values[slots[0] as usize],
        }
    }

    /// Its values, one for each of `spare`, to which they are copied unless they lie together.
    #[inline(always)]
    pub fn read<'a>(&'a self, values: &'a [f64], spare: &'a mut [f64]) -> Numbers<'a> {
        match self {
            Self::Constant(value) => Numbers::Same(*value),
            Self::Same(slot) => Numbers::Same(values[*slot]),
            _ => Numbers::Each(self.gather(values, spare)),
        }
    }

    /// The same as a list, even if they are all one.
    #[inline(always)]
    pub fn gather<'a>(&'a self, values: &'a [f64], spare: &'a mut [f64]) -> &'a [f64] {
        match self {
            Self::Constants(constants) => return constants,
            Self::Run(first) => return &values[*first..][..spare.len()],
            Self::List(slots) => {
                spare.iter_mut().zip(slots).for_each(|(to, &slot)| *to = values[slot as usize]);
            }
            Self::Constant(_) | Self::Same(_) => spare.fill(self.first(values)),
        }
        spare
    }

    /// Adds to its adjoints each of `incoming` times its slope.
    #[inline(always)]
    pub fn pass_back(&self, adjoints: &mut [f64], incoming: &[f64], slopes: Numbers) {
        match (self, slopes) {
            (Self::Same(slot), slopes) => adjoints[*slot] += sum_pairs(incoming, slopes, Mul::mul),
            (Self::Run(first), slopes) => {
                update_pairs(&mut adjoints[*first..], incoming, slopes, |sum, x, y| sum + x * y);
            }
            (Self::List(slots), Numbers::Same(slope)) => {
                for (&slot, adjoint) in slots.iter().zip(incoming) {
                    adjoints[slot as usize] += adjoint * slope;
                }
            }
            (Self::List(slots), Numbers::Each(slopes)) => {
                for ((&slot, adjoint), slope) in slots.iter().zip(incoming).zip(slopes) {
                    adjoints[slot as usize] += adjoint * slope;
                }
            }
            (Self::Constant(_) | Self::Constants(_), _) => {}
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
