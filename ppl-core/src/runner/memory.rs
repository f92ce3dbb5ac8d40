//! Stacks for recursive models, and a test for free memory.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::LazyLock;

use crate::Failure;

/// Whether the system would grant `blocks` more allocations of `bytes` each. No page is touched.
///
/// An allocation that fails ends the process, so an algorithm asks this before a large one.
pub fn has_room_for(blocks: usize, bytes: usize) -> bool {
    let reserve = |_| {
        let mut block = Vec::<u8>::new();
        // The compiler may take an allocation that is never used to succeed.
        block.try_reserve_exact(bytes).map(|()| std::hint::black_box(block))
    };
    (0..blocks).map(reserve).collect::<Result<Vec<_>, _>>().is_ok()
}

/// The stack that a thread should have to run models on: 256 MiB, of which the pages that no model
/// reaches cost nothing. Where address space is limited, it is at most a quarter of that.
pub fn stack_size() -> usize {
    static SIZE: LazyLock<usize> = LazyLock::new(|| {
        let mut sizes = [256 << 20, 64 << 20, 16 << 20].into_iter();
        sizes.find(|&size| has_room_for(4, size)).unwrap_or(4 << 20)
    });
    *SIZE
}

/// Calls `work` on a stack with room for deeply recursive models. On an ordinary stack they fail
/// with [`Fault::TooDeep`](crate::Fault) much sooner.
///
/// # Errors
/// Reports a model that would not stop after it was halted.
#[expect(clippy::missing_panics_doc, reason = "`work` has returned unless it unwound")]
pub fn with_deep_stack<R>(work: impl FnOnce() -> R) -> Result<R, Failure> {
    let (mut work, mut result) = (Some(work), None);
    call_on_deep_stack(&mut || result = work.take().map(|work| work()))?;
    Ok(result.expect("the work was called once"))
}

fn call_on_deep_stack(work: &mut dyn FnMut()) -> Result<(), Failure> {
    let guarded = || catch_unwind(AssertUnwindSafe(work));
    stacker::maybe_grow(stack_size() / 2, stack_size(), guarded).map_err(|panic| {
        panic.downcast().map_or_else(|other| resume_unwind(other), |failure| *failure)
    })
}
