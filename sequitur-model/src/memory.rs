//! Hints that hide the cost of random access to large arrays. Neither changes any result.
#![allow(unsafe_code)]

/// An empty vector which asks the system for huge pages. They spare most address translations.
pub fn roomy_vec<T>(capacity: usize) -> Vec<T> {
    #[allow(unused_mut)]
    let mut vector = Vec::<T>::with_capacity(capacity);
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let start = vector.as_mut_ptr().cast::<u8>();
        let skip = start.addr().next_multiple_of(HUGE_PAGE) - start.addr();
        let length = (capacity * size_of::<T>()).saturating_sub(skip) / HUGE_PAGE * HUGE_PAGE;
        if length > 0 {
            // SAFETY: the range is page-aligned and lies inside the vector's own allocation, and
            // this advice leaves its contents alone. A refusal only costs speed.
            unsafe { libc::madvise(start.wrapping_add(skip).cast(), length, libc::MADV_HUGEPAGE) };
        }
    }
    vector
}

/// Starts to load an item into the cache, without waiting for it. Any index is harmless, so none is
/// checked.
#[inline]
pub fn prefetch<T>(items: &[T], index: usize) {
    let address = items.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch of any address has no effect that a
    // program can see.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
