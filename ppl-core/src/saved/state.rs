//! What may be kept between two steps of a fold, and when two such states are alike.

use std::any::Any;

/// The state of a `fold`. Every type with these bounds is one. Equal states must behave alike.
pub trait State: Clone + PartialEq + Send + Sync + 'static {}

impl<S: Clone + PartialEq + Send + Sync + 'static> State for S {}

/// The output of a step.
pub(crate) trait Output: Clone + Send + Sync + 'static {}

impl<O: Clone + Send + Sync + 'static> Output for O {}

/// Whether the steps to come cannot tell two states apart. Equality is not enough, since -0.0 equals
/// 0.0 and yet has another `signum`, reciprocal and angle.
#[inline]
pub(crate) fn are_alike<S: PartialEq + 'static>(left: &S, right: &S) -> bool {
    let lists =
        (left as &dyn Any).downcast_ref::<Vec<f64>>().zip((right as &dyn Any).downcast_ref());
    let same_signs = |(left, right): (&Vec<f64>, &Vec<f64>)| {
        left.iter().zip(right).all(|(left, right)| left.to_bits() == right.to_bits())
    };
    left == right && !holds_opposite_zeros(left, right) && lists.is_none_or(same_signs)
}

/// How many steps in a row must end in alike states before the rest are skipped. The zeros behind a
/// pointer cannot be seen, so a state that owns memory has to prove itself in one more step.
pub(crate) const fn alike_steps_needed<S>() -> usize {
    1 + std::mem::needs_drop::<S>() as usize
}

/// Whether a word of one value is the sign bit alone, where the other has zero. No safe code can see
/// the floats in a value of any type, and never skipping steps makes MH on 100 of them 20 times
/// slower. Padding that happens to look so only costs a skip.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[inline]
#[expect(unsafe_code)]
#[allow(asm_sub_register, reason = "the register is named only in a comment")]
fn holds_opposite_zeros<S>(left: &S, right: &S) -> bool {
    let word = |value: &S, index: usize| {
        let start = std::ptr::from_ref(value).cast::<std::mem::MaybeUninit<u32>>();
        let settled: u32;
        // SAFETY: the word lies within `value`, and is read as maybe uninitialised, which suits
        // padding. The empty assembly gives back whatever bits its register held.
        unsafe {
            std::arch::asm!(
                "/* {0} */",
                inout(reg) start.add(index).read_unaligned() => settled,
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        settled
    };
    (0..size_of::<S>() / 4).any(|index| {
        matches!((word(left, index), word(right, index)), (0, 0x8000_0000) | (0x8000_0000, 0))
    })
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn holds_opposite_zeros<S>(_: &S, _: &S) -> bool {
    size_of::<S>() >= 4
}

#[cfg(test)]
mod tests {
    use super::are_alike;

    #[test]
    fn the_sign_of_a_zero_counts_wherever_it_is() {
        assert!(!are_alike(&0.0, &-0.0) && are_alike(&-0.0, &-0.0));
        assert!(!are_alike(&(true, Some([1.0_f32, -0.0])), &(true, Some([1.0, 0.0]))));
        assert!(!are_alike(&vec![2.0, -0.0], &vec![2.0, 0.0]));
        assert!(are_alike(&(7_i64, vec![2.0, 0.0]), &(7, vec![2.0, 0.0])));
    }
}
