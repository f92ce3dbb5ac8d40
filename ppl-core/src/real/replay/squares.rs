//! Shrinks a sum of squares of linear forms, so that a normal regression's gradient does not grow
//! with its rows.
//!
//! Σ (aᵢ · x)² is |Ax|², and that is |Rx|² for the triangle of A = QR. Givens rotations find R
//! row by row (George and Heath, 1980), and keep it sparse when each row names only its own group.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::graph::{Atom, Definition, Graph, Term, collect_like};
use crate::real::op::Op;

/// Fewer squares than this are not worth a look.
const FEW: usize = 8;
/// The work to spend on a triangle, for each entry of the rows. It allows 200 dense columns.
const PATIENCE: usize = 100;
/// Stands for the number 1 among the atoms of a row.
const ONE: Atom = Atom::MAX;

/// What a group of squares is multiplied by.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Factor {
    None,
    Plain(Atom),
    Squared(Atom),
}

/// Replaces the squares among `terms` by fewer terms with the same sum.
pub(super) fn shrink(graph: &mut Graph, terms: &mut Vec<Term>) {
    if terms.len() < FEW {
        return;
    }
    let mut shared = FxHashMap::<Atom, usize>::default();
    for factors in terms.iter().filter_map(|term| product(graph, squared(graph, term.0)?)) {
        factors.into_iter().for_each(|factor| *shared.entry(factor).or_default() += 1);
    }
    let split = |atom: Atom| {
        if let Some([x, y]) = product(graph, atom) {
            let either = |x, y| Some((Factor::Plain(y), squared(graph, x)?));
            return either(y, x).or(either(x, y));
        }
        let base = squared(graph, atom)?;
        Some(match product(graph, base) {
            Some([x, y]) if shared[&x] > shared[&y] => (Factor::Squared(x), y),
            Some([x, y]) => (Factor::Squared(y), x),
            None => (Factor::None, base),
        })
    };
    let mut groups = BTreeMap::<_, Vec<(usize, Atom)>>::new();
    for (place, &(atom, scale)) in terms.iter().enumerate() {
        if let Some((factor, base)) = split(atom) {
            groups.entry((factor, scale < 0.0)).or_default().push((place, base));
        }
    }

    let mut is_replaced = vec![false; terms.len()];
    for ((factor, is_negative), members) in groups.into_iter().filter(|group| group.1.len() >= FEW)
    {
        let bases: Vec<Term> =
            members.iter().map(|&(at, base)| (base, terms[at].1.abs())).collect();
        let mut squares = match triangle(graph, &bases) {
            Some(rows) => rows
                .iter()
                .map(|row| define_row(graph, row))
                .map(|(row, by)| (row, by * by))
                .collect(),
            None => bases,
        };
        collect_like(&mut squares);
        let sum = (graph.define(Definition::Squares(squares.into())), 1.0);
        let (atom, scale) = match factor {
            Factor::None => sum,
            Factor::Plain(factor) => graph.apply(Op::Mul, (factor, 1.0), sum),
            Factor::Squared(root) => {
                let factor = graph.apply(Op::Square, (root, 1.0), (root, 1.0));
                graph.apply(Op::Mul, factor, sum)
            }
        };
        members.iter().for_each(|&(place, _)| is_replaced[place] = true);
        terms.push((atom, if is_negative { -scale } else { scale }));
    }
    let mut is_replaced = is_replaced.into_iter();
    terms.retain(|_| is_replaced.next() != Some(true));
    collect_like(terms);
}

fn squared(graph: &Graph, atom: Atom) -> Option<Atom> {
    if let Definition::Apply(Op::Square, [base, _]) = *graph.get(atom) { Some(base) } else { None }
}

fn product(graph: &Graph, atom: Atom) -> Option<[Atom; 2]> {
    if let Definition::Apply(Op::Mul, factors) = *graph.get(atom) { Some(factors) } else { None }
}

fn define_row(graph: &mut Graph, row: &[Term]) -> Term {
    match row {
        [terms @ .., (ONE, constant)] => graph.linear(terms, *constant),
        terms => graph.linear(terms, 0.0),
    }
}

/// Rows whose squares have the same sum as the weighted squares of `bases`, if they are smaller.
fn triangle(graph: &Graph, bases: &[Term]) -> Option<Vec<Vec<Term>>> {
    let row_of = |&(base, weight): &Term| {
        let (terms, last): (&[Term], _) = match graph.get(base) {
            Definition::Linear(terms, constant) => (terms, (ONE, *constant)),
            _ => (&[], (base, 1.0)),
        };
        let entries = terms.iter().copied().chain([last]).filter(|entry| entry.1 != 0.0);
        entries.map(move |(atom, entry)| (atom, entry * weight.sqrt()))
    };
    let mut counts = FxHashMap::<Atom, usize>::default();
    bases.iter().flat_map(row_of).for_each(|(atom, _)| *counts.entry(atom).or_default() += 1);
    let entries: usize = counts.values().sum();
    if 3 * counts.len() > 2 * bases.len() {
        return None;
    }
    // The rarest columns go first, so that a rotation spreads only those that all rows share.
    let mut atoms: Vec<Atom> = counts.keys().copied().collect();
    atoms.sort_by_key(|atom| (*atom == ONE, counts[atom], *atom));
    let columns: FxHashMap<Atom, u32> = atoms.iter().copied().zip(0..).collect();

    let mut triangle = vec![Vec::<Term>::new(); atoms.len()];
    let (mut row, mut budget) = (Vec::<Term>::new(), PATIENCE * entries);
    for base in bases {
        row.clear();
        row.extend(row_of(base).map(|(atom, entry)| (columns[&atom], entry)));
        row.sort_by_key(|entry| entry.0);
        let mut start = 0;
        while let Some(&(column, entry)) = row.get(start) {
            let pivot = &mut triangle[column as usize];
            if entry != 0.0 && pivot.is_empty() {
                pivot.extend(&row[start..]);
                break;
            } else if entry != 0.0 {
                if !pivot.iter().map(|own| own.0).eq(row[start..].iter().map(|own| own.0)) {
                    row.drain(..std::mem::take(&mut start));
                    align(pivot, &mut row);
                }
                budget = budget.checked_sub(pivot.len())?;
                rotate(pivot, &mut row[start..]);
            }
            start += 1;
        }
    }

    let is_finite = triangle.iter().flatten().all(|entry| entry.1.is_finite());
    let is_smaller = 4 * triangle.iter().map(Vec::len).sum::<usize>() < 3 * entries;
    let mut rows: Vec<_> = atoms.iter().zip(triangle).filter(|(_, row)| !row.is_empty()).collect();
    // In the order of the atoms, so that a batch of rows reads neighbouring slots.
    rows.sort_by_key(|&(&atom, _)| atom);
    let named = |(_, mut row): (_, Vec<Term>)| {
        row.iter_mut().for_each(|entry| entry.0 = atoms[entry.0 as usize]);
        collect_like(&mut row);
        row
    };
    (is_finite && is_smaller).then(|| rows.into_iter().map(named).collect())
}

/// Gives both rows the same columns.
fn align(pivot: &mut Vec<Term>, row: &mut Vec<Term>) {
    let own = pivot.len();
    pivot.extend(row.iter().map(|entry| (entry.0, 0.0)));
    row.extend(pivot[..own].iter().map(|entry| (entry.0, 0.0)));
    collect_like(pivot);
    collect_like(row);
}

/// Turns the two rows so that the first entry of `row` goes into `pivot`.
fn rotate(pivot: &mut [Term], row: &mut [Term]) {
    let (x, y) = (pivot[0].1, row[0].1);
    let length = (x * x + y * y).sqrt();
    // NaN gives the triangle up, where the squares overflow.
    let (cos, sin) = if length.is_finite() { (x / length, y / length) } else { (f64::NAN, 0.0) };
    for ((_, x), (_, y)) in pivot.iter_mut().zip(row) {
        (*x, *y) = (cos * *x + sin * *y, cos * *y - sin * *x);
    }
}
