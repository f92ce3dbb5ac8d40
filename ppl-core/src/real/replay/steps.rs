//! Runs a schedule. Each step fills the slots after those of the step before.

use std::ops::{Mul, Range};

use multiversion::multiversion;

use super::functions::apply;
use super::lanes::Numbers::{Each, Same};
use super::lanes::{sum_pairs, update_pairs};
use super::operand::Operand;
use super::products::Products;
use super::recurrence::{recur, recur_evenly};
use super::summands::Summands;
use crate::real::Aligned;
use crate::real::op::{Op, Polynomial};

/// The most members of a batch, so that its arrays stay in the nearest cache. A product of that
/// many factors between ½ and 2 cannot overflow.
pub(super) const BATCH: usize = 512;

/// Neighbouring slots, and the constants that they are multiplied by.
pub(super) type Runs = Vec<(Range<usize>, Operand)>;

pub(super) struct Step {
    pub first: usize,
    pub count: usize,
    pub work: Work,
}

pub(super) enum Work {
    Products(Products),
    Apply(Op, [Operand; 2]),
    /// A factor times the slot before, plus a term.
    Recurrence([Operand; 2]),
    /// One long sum: its runs of neighbouring slots, its other terms, its constant, and the rest.
    Sum(Runs, Vec<(u32, f64)>, f64, Vec<Summands>),
    /// A long sum of squares.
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
    /// The same of each summand.
    summand_slopes: [Aligned; 2],
    spare: [Aligned; 4],
}

impl Step {
    /// In multiplications within a loop over arrays, which does several at once.
    pub fn work(&self) -> usize {
        const ALONE: usize = 16;
        let sum = |runs: &Runs, terms: &[_]| {
            runs.iter().map(|run| 2 * run.0.len()).sum::<usize>() + ALONE * terms.len()
        };
        8 * ALONE
            + match &self.work {
                Work::Products(products) => products.work() * self.count,
                Work::Squares(runs, terms) => sum(runs, terms),
                Work::Sum(runs, terms, _, summands) => {
                    sum(runs, terms) + summands.iter().map(Summands::work).sum::<usize>()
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
    pub fn new(given: &[f64], [slots, summands]: [usize; 2]) -> Self {
        let [mut values, adjoints, by_x, by_y] = [slots; 4].map(Aligned::zeros);
        values[..given.len()].copy_from_slice(given);
        let summand_slopes = [summands; 2].map(Aligned::zeros);
        let spare = [BATCH; 4].map(Aligned::zeros);
        Self { values, adjoints, slopes: [by_x, by_y], summand_slopes, spare }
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
    let Slots { values, slopes: [by_x, by_y], summand_slopes, spare, .. } = slots;
    let values = &mut **values;
    let (earlier, results) = values[..first + count].split_at_mut(first);
    let [spare_x, spare_y, ..] = spare;
    match work {
        Work::Products(products) => products.forward(earlier, results, [spare_x, spare_y]),
        Work::Apply(op, [x, y]) => {
            let x = x.gather(earlier, &mut spare_x[..count]);
            let y = if op.is_binary() { y.gather(earlier, &mut spare_y[..count]) } else { x };
            apply(*op, x, y, results, &mut by_x[first..], &mut by_y[first..]);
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
        Work::Sum(runs, terms, constant, summands) => {
            let mut sum = combine(*constant, terms, earlier);
            for (run, factors) in runs {
                sum += sum_pairs(&earlier[run.clone()], factors.read(&[], &mut []), Mul::mul);
            }
            for batch in summands {
                sum += batch.forward(earlier, summand_slopes, spare);
            }
            results[0] = sum;
        }
        Work::Squares(runs, terms) => {
            let square = |&(slot, factor): &(u32, f64)| factor * earlier[slot as usize].powi(2);
            let mut sum = terms.iter().map(square).sum();
            for (run, factors) in runs {
                let factors = factors.read(&[], &mut []);
                sum += sum_pairs(&earlier[run.clone()], factors, |x, factor| factor * x * x);
            }
            results[0] = sum;
        }
        Work::Singles(singles) => {
            let (by_x, by_y) = (&mut by_x[first..][..count], &mut by_y[first..][..count]);
            for (index, single) in singles.iter().enumerate() {
                let value = |slot: u32| values[slot as usize];
                values[first + index] = match *single {
                    Single::Linear(ref terms, constant) => combine(constant, terms, values),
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
    let Slots { values, adjoints, slopes: [by_x, by_y], summand_slopes, spare } = slots;
    let (values, adjoints) = (&**values, &mut **adjoints);
    let (earlier, incoming) = adjoints[..first + count].split_at_mut(first);
    match work {
        Work::Products(products) => products.backward(values, incoming, earlier, &mut spare[0]),
        Work::Apply(op, [x, y]) => {
            x.pass_back(earlier, incoming, Each(&by_x[first..]));
            if op.is_binary() {
                y.pass_back(earlier, incoming, Each(&by_y[first..]));
            }
        }
        Work::Recurrence([factors, terms]) => {
            match factors.read(values, &mut spare[0][..count]) {
                Same(factor) => recur_evenly::<true>(0.0, incoming, factor),
                Each(factors) => {
                    recur::<true>(incoming[count - 1], &mut incoming[..count - 1], &factors[1..]);
                }
            }
            earlier[first - 1] += incoming[0] * factors.first(values);
            factors.pass_back(earlier, incoming, Each(&values[first - 1..]));
            terms.pass_back(earlier, incoming, Same(1.0));
        }
        Work::Sum(runs, terms, _, summands) => {
            let adjoint = incoming[0];
            for (run, factors) in runs {
                let (to, factors) = (&mut earlier[run.clone()], factors.read(&[], &mut []));
                update_pairs(to, &values[run.clone()], factors, |sum, _, by| sum + adjoint * by);
            }
            terms.iter().for_each(|&(slot, factor)| earlier[slot as usize] += factor * adjoint);
            for batch in summands {
                batch.backward(values, (adjoint, earlier), summand_slopes, spare);
            }
        }
        Work::Squares(runs, terms) => {
            let twice = 2.0 * incoming[0];
            for (run, factors) in runs {
                let (to, factors) = (&mut earlier[run.clone()], factors.read(&[], &mut []));
                update_pairs(to, &values[run.clone()], factors, |sum, x, by| sum + twice * by * x);
            }
            for &(slot, factor) in terms {
                earlier[slot as usize] += twice * factor * values[slot as usize];
            }
        }
        Work::Singles(singles) => {
            let (by_x, by_y) = (&by_x[first..][..count], &by_y[first..][..count]);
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
fn combine(constant: f64, terms: &[(u32, f64)], values: &[f64]) -> f64 {
    terms.iter().fold(constant, |sum, &(slot, factor)| sum + factor * values[slot as usize])
}
