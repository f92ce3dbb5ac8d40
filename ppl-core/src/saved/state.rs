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

/// Whether a word of one value is the sign bit alone, where the other has zero. Padding that happens
/// to look so only costs a skip.
#[inline]
fn holds_opposite_zeros<S>(left: &S, right: &S) -> bool {
    (0..size_of::<S>() / 4).any(|index| {
        let pair = word_of(left, index).zip(word_of(right, index));
        matches!(pair, None | Some((0, 0x8000_0000) | (0x8000_0000, 0)))
    })
}

/// Four bytes of `value`, with zeros past its end, and with any bits at all for padding.
///
/// No safe code can see the floats in a value of any type, or hash it. Never skipping steps makes MH
/// on 100 floats 20 times slower, and merging states by comparison alone is quadratic.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[inline]
#[expect(unsafe_code)]
#[allow(asm_sub_register, reason = "the register is named only in a comment")]
pub(super) fn word_of<S: ?Sized>(value: &S, index: usize) -> Option<u32> {
    let left = size_of_val(value).checked_sub(index.checked_mul(4)?).filter(|&left| left > 0)?;
    let mut word = std::mem::MaybeUninit::<u32>::zeroed();
    let settled: u32;
    // SAFETY: the bytes lie within `value` and fit in `word`, and are copied as maybe uninitialised,
    // which suits padding. The empty assembly gives back whatever bits its register held.
    unsafe {
        let start = std::ptr::from_ref(value).cast::<u8>().add(4 * index);
        start.copy_to_nonoverlapping(word.as_mut_ptr().cast(), left.min(4));
        std::arch::asm!(
            "/* {0} */",
            inout(reg) word => settled,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    Some(settled)
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
pub(super) fn word_of<S: ?Sized>(_: &S, _: usize) -> Option<u32> {
    None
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
