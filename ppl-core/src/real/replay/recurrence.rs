//! Linear recurrences, a few links at a time, so that few operations must wait for each other.

use std::array::from_fn;
use std::hint::black_box;

use crate::real::LANES;

/// Adds to each of `terms` its factor times the one before it, or after it if `BACKWARD`.
#[inline(always)]
pub(super) fn recur<const BACKWARD: bool>(mut last: f64, terms: &mut [f64], factors: &[f64]) {
    let count = terms.len();
    let place = |link: usize, length: usize| if BACKWARD { length - 1 - link } else { link };
    for start in (0..count / 4).map(|block| place(4 * block, count) - place(0, 4)) {
        let (terms, factors) = (&mut terms[start..start + 4], &factors[start..start + 4]);
        let (mut factor, mut term) = (1.0, -0.0);
        for at in (0..4).map(|link| place(link, 4)) {
            (factor, term) = (factors[at] * factor, factors[at] * term + terms[at]);
            terms[at] = factor * last + term;
        }
        last = terms[place(3, 4)];
    }
    for at in (count / 4 * 4..count).map(|link| place(link, count)) {
        terms[at] += factors[at] * last;
        last = terms[at];
    }
}

/// The same with one factor for all. A block is then a triangle of its powers times the terms.
#[inline(always)]
pub(super) fn recur_evenly<const BACKWARD: bool>(mut last: f64, terms: &mut [f64], factor: f64) {
    let place = |link: usize, length: usize| if BACKWARD { length - 1 - link } else { link };
    let mut powers = [0.0; 2 * LANES];
    let mut power = 1.0;
    for exponent in 0..=LANES {
        powers[place(LANES - 1 + exponent, 2 * LANES)] = power;
        power *= factor;
    }
    let window = |start: usize| -> [f64; LANES] { from_fn(|lane| powers[start + lane]) };
    let columns: [_; LANES] = from_fn(|term| window(LANES - term - usize::from(!BACKWARD)));
    // Or the compiler makes them anew for each block, by shuffling.
    let (columns, carried) = black_box((columns, window(if BACKWARD { 0 } else { LANES })));

    // The next block need not wait for a lane to be taken out of this one.
    let across = black_box(carried[place(LANES - 1, LANES)]);

    let (blocks, rest) = terms.as_chunks_mut::<LANES>();
    let count = rest.len();
    let mut one_by_one = |mut last: f64| {
        for at in (0..count).map(|link| place(link, count)) {
            rest[at] += factor * last;
            last = rest[at];
        }
        last
    };
    if BACKWARD {
        last = one_by_one(last);
    }
    for link in 0..blocks.len() {
        let block = &mut blocks[place(link, blocks.len())];
        let part = |term: usize, lane: usize| columns[term][lane] * block[term];
        let four = |first: usize, lane: usize| {
            (part(first, lane) + part(first + 1, lane))
                + (part(first + 2, lane) + part(first + 3, lane))
        };
        let own: [f64; LANES] = from_fn(|lane| four(0, lane) + four(4, lane));
        *block = from_fn(|lane| own[lane] + carried[lane] * last);
        last = own[place(LANES - 1, LANES)] + across * last;
        black_box(());
    }
    if !BACKWARD {
        one_by_one(last);
    }
}
