//! Runs a schedule. Each step fills the slots after those of the step before.

use multiversion::multiversion;

use super::operand::{Operand, dot};
use crate::real::op::{Op, Polynomial};

/// The most members of a batch, so that its arrays stay in the nearest cache.
pub(super) const BATCH: usize = 512;

pub(super) struct Step {
    pub first: usize,
    pub count: usize,
    pub work: Work,
}

pub(super) enum Work {
    /// A column for each term, and the constants.
    Linear(Vec<(Operand, Box<[f64]>)>, Box<[f64]>),
    Apply(Op, [Operand; 2]),
    MulAdd([Operand; 3]),
    /// A factor times the slot before, plus a term.
    Recurrence([Operand; 2]),
    /// One long sum: its runs of neighbouring slots, its other terms, and its constant.
    Sum(Vec<(usize, Box<[f64]>)>, Vec<(u32, f64)>, f64),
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
    spare: Box<[[f64; BATCH]; 3]>,
}

impl Step {
    /// In multiplications within a loop over arrays, which does several at once.
    pub fn work(&self) -> usize {
        const ALONE: usize = 16;
        8 * ALONE
            + match &self.work {
                Work::Linear(columns, _) => 4 * columns.len() * self.count,
                Work::Sum(runs, terms, _) => {
                    runs.iter().map(|run| 2 * run.1.len()).sum::<usize>() + ALONE * terms.len()
                }
                Work::Singles(singles) => {
                    let terms = |single: &Single| {
                        if let Single::Linear(terms, _) = single { terms.len() } else { 4 }
                    };
                    ALONE * singles.iter().map(terms).sum::<usize>()
                }
                Work::Apply(..) | Work::MulAdd(_) | Work::Recurrence(_) => ALONE * self.count,
            }
    }
}

impl Slots {
    pub fn new(values: Vec<f64>) -> Self {
        let zeros = || vec![0.0; values.len()];
        let spare = Box::new([[0.0; BATCH]; 3]);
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
    let [spare_x, spare_y, spare_z] = &mut **spare;
    let (earlier, results) = values[..first + count].split_at_mut(first);
    match work {
        Work::Linear(columns, constants) => {
            results.copy_from_slice(constants);
            for (operand, factors) in columns {
                operand.add_to(earlier, factors, results);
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
            vectorise!(Mul Square Recip Sqrt Abs Max Min Exp Ln Ln1p Softplus Logistic LnAddExp);
        }
        Work::MulAdd([x, y, z]) => {
            let x = x.gather(earlier, &mut spare_x[..count]);
            let y = y.gather(earlier, &mut spare_y[..count]);
            apply(Op::Mul, x, y, results, by_x, by_y);
            let z = z.gather(earlier, &mut spare_z[..count]);
            results.iter_mut().zip(z).for_each(|(result, z)| *result += z);
        }
        Work::Recurrence([factors, terms]) => {
            let factors = factors.gather(earlier, &mut spare_x[..count]);
            let terms = terms.gather(earlier, &mut spare_y[..count]);
            let links = results.iter_mut().zip(factors).zip(terms);
            recur(earlier[first - 1], links.map(|((result, &a), &b)| (result, a, b)));
        }
        Work::Sum(runs, terms, constant) => {
            let mut sum = constant + combine(terms, earlier);
            for (start, factors) in runs {
                sum += dot(factors, &earlier[*start..]);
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
    let (earlier, incoming) = adjoints[..first + count].split_at_mut(first);
    match work {
        Work::Linear(columns, _) => {
            for (operand, factors) in columns {
                operand.pass_back(earlier, incoming, factors);
            }
        }
        Work::Apply(op, [x, y]) => {
            x.pass_back(earlier, incoming, by_x);
            if op.is_binary() {
                y.pass_back(earlier, incoming, by_y);
            }
        }
        Work::MulAdd([x, y, z]) => {
            x.pass_back(earlier, incoming, by_x);
            y.pass_back(earlier, incoming, by_y);
            z.pass_back(earlier, incoming, &ONES[..count]);
        }
        Work::Recurrence([factors, terms]) => {
            let gathered = factors.gather(values, &mut spare[0][..count]);
            let (last, others) = (incoming[count - 1], &mut incoming[..count - 1]);
            let links = others.iter_mut().zip(&gathered[1..]).rev();
            recur(
                last,
                links.map(|(adjoint, &factor)| {
                    let own = *adjoint;
                    (adjoint, factor, own)
                }),
            );
            earlier[first - 1] += incoming[0] * gathered[0];
            factors.pass_back(earlier, incoming, &values[first - 1..][..count]);
            terms.pass_back(earlier, incoming, &ONES[..count]);
        }
        Work::Sum(runs, terms, _) => {
            let adjoint = incoming[0];
            for (start, factors) in runs {
                let sums = earlier[*start..].iter_mut().zip(factors);
                sums.for_each(|(sum, factor)| *sum += factor * adjoint);
            }
            terms.iter().for_each(|&(slot, factor)| earlier[slot as usize] += factor * adjoint);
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

static ONES: [f64; BATCH] = [1.0; BATCH];

#[inline(always)]
fn combine(terms: &[(u32, f64)], values: &[f64]) -> f64 {
    terms.iter().map(|&(slot, factor)| factor * values[slot as usize]).sum()
}

/// Sets each result to its factor times the one before, plus its term. It takes two links at a
/// time, which halves the chain of operations that must wait for each other.
#[inline(always)]
fn recur<'a>(mut last: f64, mut links: impl Iterator<Item = (&'a mut f64, f64, f64)>) {
    while let Some((result, factor, term)) = links.next() {
        *result = factor * last + term;
        let Some((next, next_factor, next_term)) = links.next() else { return };
        last = (next_factor * factor) * last + (next_factor * term + next_term);
        *next = last;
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
