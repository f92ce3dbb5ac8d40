//! Runs a schedule. Each step fills the slots after those of the step before.

use std::ops::Mul;

use multiversion::multiversion;

use super::operand::{Operand, add_pairs, sum_pairs, update_pairs};
use crate::real::op::{Op, Polynomial};

/// The most members of a batch, so that its arrays stay in the nearest cache.
pub(super) const BATCH: usize = 512;

/// The first slot of each run, and a factor for each of its slots.
pub(super) type Runs = Vec<(usize, Box<[f64]>)>;

pub(super) struct Step {
    pub first: usize,
    pub count: usize,
    pub work: Work,
}

pub(super) enum Work {
    /// A column for each term, and the constants.
    Linear(Vec<(Operand, Box<[f64]>)>, Box<[f64]>),
    Apply(Op, [Operand; 2]),
    /// A product, and a term to add to it. Its slopes are its operands, and are not stored.
    Product([Operand; 2], Option<Operand>),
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
    pub values: Vec<f64>,
    pub adjoints: Vec<f64>,
    /// The derivative of each slot by its first operand, and by its second.
    slopes: [Vec<f64>; 2],
    spare: Box<[[f64; BATCH]; 2]>,
}

impl Step {
    /// In multiplications within a loop over arrays, which does several at once.
    pub fn work(&self) -> usize {
        const ALONE: usize = 16;
        8 * ALONE
            + match &self.work {
                Work::Linear(columns, _) => 4 * columns.len() * self.count,
                Work::Sum(runs, terms, _) | Work::Squares(runs, terms) => {
                    runs.iter().map(|run| 2 * run.1.len()).sum::<usize>() + ALONE * terms.len()
                }
                Work::Singles(singles) => {
                    let terms = |single: &Single| {
                        if let Single::Linear(terms, _) = single { terms.len() } else { 4 }
                    };
                    ALONE * singles.iter().map(terms).sum::<usize>()
                }
                Work::Apply(..) | Work::Product(..) | Work::Recurrence(_) => ALONE * self.count,
            }
    }
}

impl Slots {
    pub fn new(values: Vec<f64>) -> Self {
        let zeros = || vec![0.0; values.len()];
        let spare = Box::new([[0.0; BATCH]; 2]);
        Self { adjoints: zeros(), slopes: [zeros(), zeros()], spare, values }
    }
}

/// Finds every value, and then every adjoint, given those of the outputs.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
pub(super) fn run(steps: &[Step], slots: &mut Slots, outputs: &[u32], weights: &[f64]) {
    for step in steps {
        forward(step, slots);
    }
    slots.adjoints.fill(0.0);
    for (&output, weight) in outputs.iter().zip(weights) {
        slots.adjoints[output as usize] += weight;
    }
    for step in steps.iter().rev() {
        backward(step, slots);
    }
}

#[inline(always)]
fn forward(&Step { first, count, ref work }: &Step, slots: &mut Slots) {
    let Slots { values, slopes: [by_x, by_y], spare, .. } = slots;
    let (by_x, by_y) = (&mut by_x[first..][..count], &mut by_y[first..][..count]);
    let [spare_x, spare_y] = &mut **spare;
    let (earlier, results) = values[..first + count].split_at_mut(first);
    match work {
        Work::Linear(columns, constants) => {
            let Some(((operand, factors), others)) = columns.split_first() else { return };
            match operand {
                Operand::Same(slot) => {
                    let value = earlier[*slot];
                    update_pairs(results, constants, factors, |_, constant, factor| {
                        constant + factor * value
                    });
                }
                _ => {
                    update_pairs(results, constants, constants, |_, constant, _| constant);
                    operand.update(earlier, results, factors, |sum, factor, x| sum + factor * x);
                }
            }
            for (operand, factors) in others {
                operand.update(earlier, results, factors, |sum, factor, x| sum + factor * x);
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
        Work::Product([x, y], term) => {
            let y = y.gather(earlier, &mut spare_y[..count]);
            x.update(earlier, results, y, |_, y, x| x * y);
            if let Some(term) = term {
                term.update(earlier, results, y, |product, _, term| product + term);
            }
        }
        Work::Recurrence([factors, terms]) => {
            let factors = factors.gather(earlier, &mut spare_x[..count]);
            terms.update(earlier, results, factors, |_, _, term| term);
            recur::<false>(earlier[first - 1], results, factors);
        }
        Work::Sum(runs, terms, constant) => {
            let mut sum = constant + combine(terms, earlier);
            for (start, factors) in runs {
                sum += sum_pairs(factors, &earlier[*start..], |factor, x| factor * x);
            }
            results[0] = sum;
        }
        Work::Squares(runs, terms) => {
            let square = |&(slot, factor): &(u32, f64)| factor * earlier[slot as usize].powi(2);
            let mut sum = terms.iter().map(square).sum();
            for (start, factors) in runs {
                sum += sum_pairs(factors, &earlier[*start..], |factor, x| factor * x * x);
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
    let (by_x, by_y) = (&by_x[first..][..count], &by_y[first..][..count]);
    let spare = &mut spare[0][..count.min(BATCH)];
    let (earlier, incoming) = adjoints[..first + count].split_at_mut(first);
    match work {
        Work::Linear(columns, _) => {
            for (operand, factors) in columns {
                operand.pass_back(earlier, incoming, factors, Mul::mul);
            }
        }
        Work::Apply(op, [x, y]) => {
            x.pass_back(earlier, incoming, by_x, Mul::mul);
            if op.is_binary() {
                y.pass_back(earlier, incoming, by_y, Mul::mul);
            }
        }
        Work::Product([x, y], term) => {
            x.pass_back_times(earlier, incoming, (y, values), spare);
            y.pass_back_times(earlier, incoming, (x, values), spare);
            if let Some(term) = term {
                term.pass_back(earlier, incoming, incoming, |adjoint, _| adjoint);
            }
        }
        Work::Recurrence([factors, terms]) => {
            let gathered = factors.gather(values, spare);
            let (last, others) = (incoming[count - 1], &mut incoming[..count - 1]);
            recur::<true>(last, others, &gathered[1..]);
            earlier[first - 1] += incoming[0] * gathered[0];
            factors.pass_back(earlier, incoming, &values[first - 1..], Mul::mul);
            terms.pass_back(earlier, incoming, incoming, |adjoint, _| adjoint);
        }
        Work::Sum(runs, terms, _) => {
            let adjoint = incoming[0];
            for (start, factors) in runs {
                add_pairs(&mut earlier[*start..], factors, factors, |factor, _| factor * adjoint);
            }
            terms.iter().for_each(|&(slot, factor)| earlier[slot as usize] += factor * adjoint);
        }
        Work::Squares(runs, terms) => {
            let twice = 2.0 * incoming[0];
            for (start, factors) in runs {
                add_pairs(&mut earlier[*start..], factors, &values[*start..], |factor, x| {
                    twice * factor * x
                });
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

/// Adds to each of `terms` its factor times the one before it, or after it if `BACKWARD`. Four links
/// are composed at a time, which leaves a quarter of the operations that must wait for each other.
#[inline(always)]
fn recur<const BACKWARD: bool>(mut last: f64, terms: &mut [f64], factors: &[f64]) {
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
