//! Runs a schedule. Each step fills the slots after those of the step before.

use std::ops::Mul;

use multiversion::multiversion;

use super::lanes::Numbers::{Each, Same};
use super::lanes::{sum_pairs, update_pairs};
use super::operand::Operand;
use super::recurrence::{recur, recur_evenly};
use crate::real::Aligned;
use crate::real::op::{Op, Polynomial};

/// The most members of a batch, so that its arrays stay in the nearest cache.
pub(super) const BATCH: usize = 512;

/// The first slot of each run, and a factor for each of its slots.
pub(super) type Runs = Vec<(usize, Aligned)>;

pub(super) struct Step {
    pub first: usize,
    pub count: usize,
    pub work: Work,
}

pub(super) enum Work {
    /// A sum of products: those that all members share, and the others, whose first factor is not.
    Products([Vec<[Operand; 2]>; 2]),
    Apply(Op, [Operand; 2]),
    /// A factor times the slot before, plus a term.
    Recurrence([Operand; 2]),
    /// One long sum: its runs of neighbouring slots, its other terms, and its constant.
    Sum(Runs, Vec<(u32, f64)>, f64),
    /// The same of their squares.
    Squares(Runs, Vec<(u32, f64)>),
    /// Operations too unlike, or too dependent on each other, for a batch.
    Singles(Vec<Single>),
}

pub(super) enum Single {
    Linear(Box<[(u32, f64)]>, f64),
    Mul([u32; 2]),
    MulAdd([u32; 3]),
    Apply(Op, [u32; 2]),
}

pub(super) struct Slots {
    pub values: Aligned,
    pub adjoints: Aligned,
    /// The derivative of each slot by its first operand, and by its second.
    slopes: [Aligned; 2],
    spare: [Aligned; 2],
}

impl Step {
    /// In multiplications within a loop over arrays, which does several at once.
    pub fn work(&self) -> usize {
        const ALONE: usize = 16;
        8 * ALONE
            + match &self.work {
                Work::Products([_, products]) => 4 * products.len() * self.count,
                Work::Sum(runs, terms, _) | Work::Squares(runs, terms) => {
                    runs.iter().map(|run| 2 * run.1.len()).sum::<usize>() + ALONE * terms.len()
                }
                Work::Singles(singles) => {
                    let terms = |single: &Single| {
                        if let Single::Linear(terms, _) = single { terms.len() } else { 4 }
                    };
                    ALONE * singles.iter().map(terms).sum::<usize>()
                }
                Work::Apply(..) | Work::Recurrence(_) => ALONE * self.count,
            }
    }
}

impl Slots {
    pub fn new(given: &[f64], steps: &[Step]) -> Self {
        let count = steps.last().map_or(given.len(), |last| last.first + last.count);
        let [mut values, adjoints, by_x, by_y] = [count; 4].map(Aligned::zeros);
        values[..given.len()].copy_from_slice(given);
        Self { values, adjoints, slopes: [by_x, by_y], spare: [BATCH; 2].map(Aligned::zeros) }
    }
}

/// Finds every value, and then every adjoint, given those of the outputs. True if the gradient is
/// finite.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
pub(super) fn run(
    steps: &[Step],
    slots: &mut Slots,
    ends: (&[f64], &mut [f64]),
    outputs: &[u32],
    weights: &[f64],
) -> bool {
    let (inputs, gradient) = ends;
    slots.values[..inputs.len()].copy_from_slice(inputs);
    for step in steps {
        forward(step, slots);
    }
    if weights.is_empty() {
        return true;
    }
    slots.adjoints.fill(0.0);
    for (&output, weight) in outputs.iter().zip(weights) {
        slots.adjoints[output as usize] += weight;
    }
    for step in steps.iter().rev() {
        backward(step, slots);
    }
    let slopes = &slots.adjoints[..gradient.len()];
    gradient.copy_from_slice(slopes);
    sum_pairs(slopes, Same(0.0), Mul::mul) == 0.0
}

#[inline(always)]
fn forward(&Step { first, count, ref work }: &Step, slots: &mut Slots) {
    let Slots { values, slopes: [by_x, by_y], spare, .. } = slots;
    let values = &mut **values;
    let (by_x, by_y) = (&mut by_x[first..][..count], &mut by_y[first..][..count]);
    let [spare_x, spare_y] = spare;
    let (earlier, results) = values[..first + count].split_at_mut(first);
    match work {
        Work::Products([shared, products]) => {
            let offset: f64 = shared.iter().map(|[x, y]| x.first(earlier) * y.first(earlier)).sum();
            if products.is_empty() {
                results.fill(offset);
            }
            for (index, [x, y]) in products.iter().enumerate() {
                let x = x.gather(earlier, &mut spare_x[..count]);
                let y = y.read(earlier, &mut spare_y[..count]);
                match index {
                    0 => update_pairs(results, x, y, |_, x, y| offset + x * y),
                    _ => update_pairs(results, x, y, |sum, x, y| sum + x * y),
                }
            }
        }
        Work::Apply(op, [x, y]) => {
            let x = x.gather(earlier, &mut spare_x[..count]);
            let y = if op.is_binary() { y.gather(earlier, &mut spare_y[..count]) } else { x };
            // A loop for each of these, in which the compiler knows the function.
            macro_rules! vectorise {
                ($($op:ident)*) => { match op {
                    $(Op::$op => apply(Op::$op, x, y, results, by_x, by_y),)*
                    _ => apply_slowly(*op, x, y, results, by_x, by_y),
                } };
            }
            vectorise!(Square Recip Sqrt Abs Max Min Exp Ln Ln1p Softplus Logistic LnAddExp);
        }
        Work::Recurrence([factors, terms]) => {
            let last = earlier[first - 1];
            let terms = terms.gather(earlier, &mut spare_x[..count]);
            update_pairs(results, terms, Same(0.0), |_, term, _| term);
            match factors.read(earlier, &mut spare_x[..count]) {
                Same(factor) => recur_evenly::<false>(last, results, factor),
                Each(factors) => recur::<false>(last, results, factors),
            }
        }
        Work::Sum(runs, terms, constant) => {
            let mut sum = constant + combine(terms, earlier);
            for (start, factors) in runs {
                sum += sum_pairs(factors, Each(&earlier[*start..]), |factor, x| factor * x);
            }
            results[0] = sum;
        }
        Work::Squares(runs, terms) => {
            let square = |&(slot, factor): &(u32, f64)| factor * earlier[slot as usize].powi(2);
            let mut sum = terms.iter().map(square).sum();
            for (start, factors) in runs {
                sum += sum_pairs(factors, Each(&earlier[*start..]), |factor, x| factor * x * x);
            }
            results[0] = sum;
        }
        Work::Singles(singles) => {
            for (index, single) in singles.iter().enumerate() {
                let value = |slot: u32| values[slot as usize];
                values[first + index] = match *single {
                    Single::Linear(ref terms, constant) => constant + combine(terms, values),
                    Single::Mul([x, y]) => value(x) * value(y),
                    Single::MulAdd([x, y, z]) => value(x) * value(y) + value(z),
                    Single::Apply(op, [x, y]) => {
                        let result;
                        [result, by_x[index], by_y[index]] =
                            op.evaluate::<Polynomial>(value(x), value(y));
                        result
                    }
                };
            }
        }
    }
}

#[inline(always)]
fn backward(&Step { first, count, ref work }: &Step, slots: &mut Slots) {
    let Slots { values, adjoints, slopes: [by_x, by_y], spare } = slots;
    let (values, adjoints) = (&**values, &mut **adjoints);
    let (by_x, by_y) = (&by_x[first..][..count], &by_y[first..][..count]);
    let spare = &mut spare[0][..count.min(BATCH)];
    let (earlier, incoming) = adjoints[..first + count].split_at_mut(first);
    match work {
        Work::Products([shared, products]) => {
            if shared.iter().flatten().any(|factor| matches!(factor, Operand::Same(_))) {
                let total = sum_pairs(incoming, Same(1.0), Mul::mul);
                for (x, y) in shared.iter().flat_map(|[x, y]| [(x, y), (y, x)]) {
                    if let Operand::Same(slot) = x {
                        earlier[*slot] += total * y.first(values);
                    }
                }
            }
            for [x, y] in products {
                x.pass_back(earlier, incoming, || y.read(values, spare));
                y.pass_back(earlier, incoming, || Each(x.gather(values, spare)));
            }
        }
        Work::Apply(op, [x, y]) => {
            x.pass_back(earlier, incoming, || Each(by_x));
            if op.is_binary() {
                y.pass_back(earlier, incoming, || Each(by_y));
            }
        }
        Work::Recurrence([factors, terms]) => {
            match factors.read(values, spare) {
                Same(factor) => recur_evenly::<true>(0.0, incoming, factor),
                Each(factors) => {
                    recur::<true>(incoming[count - 1], &mut incoming[..count - 1], &factors[1..]);
                }
            }
            earlier[first - 1] += incoming[0] * factors.first(values);
            factors.pass_back(earlier, incoming, || Each(&values[first - 1..]));
            terms.pass_back(earlier, incoming, || Same(1.0));
        }
        Work::Sum(runs, terms, _) => {
            let adjoint = incoming[0];
            for (start, factors) in runs {
                update_pairs(&mut earlier[*start..], factors, Same(adjoint), |sum, x, y| {
                    sum + x * y
                });
            }
            terms.iter().for_each(|&(slot, factor)| earlier[slot as usize] += factor * adjoint);
        }
        Work::Squares(runs, terms) => {
            let twice = 2.0 * incoming[0];
            for (start, factors) in runs {
                update_pairs(
                    &mut earlier[*start..],
                    factors,
                    Each(&values[*start..]),
                    |sum, factor, x| sum + twice * factor * x,
                );
            }
            for &(slot, factor) in terms {
                earlier[slot as usize] += twice * factor * values[slot as usize];
            }
        }
        Work::Singles(singles) => {
            for (index, single) in singles.iter().enumerate().rev() {
                let adjoint = adjoints[first + index];
                let mut pass = |slot: u32, slope: f64| adjoints[slot as usize] += slope * adjoint;
                match *single {
                    Single::Linear(ref terms, _) => terms.iter().for_each(|&(x, by)| pass(x, by)),
                    Single::Mul([x, y]) | Single::MulAdd([x, y, _]) => {
                        pass(y, values[x as usize]);
                        pass(x, values[y as usize]);
                        if let Single::MulAdd([_, _, z]) = *single {
                            pass(z, 1.0);
                        }
                    }
                    Single::Apply(op, [x, y]) => {
                        pass(x, by_x[index]);
                        if op.is_binary() {
                            pass(y, by_y[index]);
                        }
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn combine(terms: &[(u32, f64)], values: &[f64]) -> f64 {
    terms.iter().map(|&(slot, factor)| factor * values[slot as usize]).sum()
}

#[inline(always)]
fn apply(op: Op, x: &[f64], y: &[f64], results: &mut [f64], by_x: &mut [f64], by_y: &mut [f64]) {
    let count = results.len();
    let (x, y, by_x, by_y) = (&x[..count], &y[..count], &mut by_x[..count], &mut by_y[..count]);
    for index in 0..count {
        let [value, first, second] = op.evaluate::<Polynomial>(x[index], y[index]);
        (results[index], by_x[index]) = (value, first);
        if op.is_binary() {
            by_y[index] = second;
        }
    }
}

#[inline(never)]
fn apply_slowly(op: Op, x: &[f64], y: &[f64], to: &mut [f64], by_x: &mut [f64], by_y: &mut [f64]) {
    apply(op, x, y, to, by_x, by_y);
}
