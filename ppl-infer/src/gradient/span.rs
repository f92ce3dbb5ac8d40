//! Whether a stretch of a trajectory has turned back: Betancourt's criterion (2017), also across the
//! seam of each two halves.

use ppl_core::real::Aligned;

use super::vector::{LANES, Lanes, keep_lanes, lanes, lanes_mut, total, update, zip};

/// The momenta at the ends of some steps in a row, and the sum of all of theirs.
#[derive(Clone, Default)]
pub(super) struct Span {
    first: Aligned,
    last: Aligned,
    sum: Aligned,
}

impl Span {
    /// Its first step. The rest is not set until it has a second.
    #[inline(always)]
    pub fn start(&mut self, momentum: &[f64]) {
        if self.first.len() != momentum.len() {
            [self.first, self.last, self.sum] = [(); 3].map(|()| momentum.into());
        }
        update(&mut self.first, momentum, |_, own| own);
    }

    pub fn reverse(&mut self) {
        std::mem::swap(&mut self.first, &mut self.last);
    }

    /// Adds its second step, and says whether the two have turned back.
    #[inline(always)]
    pub fn pair(&mut self, momentum: &[f64]) -> bool {
        let (mut at_first, mut at_last) = ([0.0; LANES], [0.0; LANES]);
        let results = lanes_mut(&mut self.last).iter_mut().zip(lanes_mut(&mut self.sum));
        for ((last, sum), (&first, &second)) in
            results.zip(lanes(&self.first).iter().zip(lanes(momentum)))
        {
            let both = zip(first, second, |x, y| x + y);
            (*last, *sum) = (second, both);
            at_first = zip(at_first, zip(both, first, |x, y| x * y), |x, y| x + y);
            at_last = zip(at_last, zip(both, second, |x, y| x * y), |x, y| x + y);
            keep_lanes();
        }
        total(at_first) <= 0.0 || total(at_last) <= 0.0
    }
}

/// Extends the span at `index` by the next one, and says whether the whole has turned back.
#[inline(always)]
pub(super) fn join(spans: &mut [Span], index: usize) -> bool {
    let [early, late, ..] = &mut spans[index..] else { return true };
    let add = |left: Lanes, right: Lanes| zip(left, right, |x, y| x + y);
    let mut dots = [[0.0; LANES]; 6];
    let early_sums = early.sum.as_chunks_mut::<LANES>().0;
    let count = early_sums.len();
    let [early_first, early_last, late_first, late_last, late_sums] =
        [&early.first, &early.last, &late.first, &late.last, &late.sum]
            .map(|own| &lanes(own)[..count]);
    for at in 0..count {
        let whole = add(early_sums[at], late_sums[at]);
        let (head, tail) =
            (add(early_sums[at], late_first[at]), add(early_last[at], late_sums[at]));
        let mut accumulate = |index: usize, sum: Lanes, end: Lanes| {
            dots[index] = add(dots[index], zip(sum, end, |x, y| x * y));
        };
        accumulate(0, whole, early_first[at]);
        accumulate(1, whole, late_last[at]);
        accumulate(2, head, early_first[at]);
        accumulate(3, head, late_first[at]);
        accumulate(4, tail, early_last[at]);
        accumulate(5, tail, late_last[at]);
        early_sums[at] = whole;
        keep_lanes();
    }
    std::mem::swap(&mut early.last, &mut late.last);
    dots.into_iter().any(|dot| total(dot) <= 0.0)
}
