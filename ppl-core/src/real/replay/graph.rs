//! The simplified operations of a recording. None is made twice.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use crate::real::op::Op;

/// The index of a definition.
pub(super) type Atom = u32;
/// An atom times a constant.
pub(super) type Term = (Atom, f64);

/// Operations that are this many steps from the inputs are part of a chain, such as a recurrence.
const DEEP: u32 = 12;
/// The most terms of a sum that may be taken apart.
const FEW_TERMS: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Definition {
    Input,
    Constant(f64),
    Linear(Box<[Term]>, f64),
    /// The sum of the squares of atoms, each times its constant.
    Squares(Box<[Term]>),
    /// A function of one number has it as both operands.
    Apply(Op, [Atom; 2]),
    /// x · y + z, where y is the deepest.
    MulAdd([Atom; 3]),
}

impl Definition {
    pub fn operands(&self) -> impl Iterator<Item = Atom> + Clone {
        let (atoms, terms): (&[Atom], &[Term]) = match self {
            Self::Input | Self::Constant(_) => (&[], &[]),
            Self::Linear(terms, _) | Self::Squares(terms) => (&[], terms),
            Self::Apply(op, operands) => (&operands[..1 + usize::from(op.is_binary())], &[]),
            Self::MulAdd(operands) => (operands, &[]),
        };
        atoms.iter().copied().chain(terms.iter().map(|term| term.0))
    }

    fn key(&self) -> u64 {
        let mut hasher = FxHasher::default();
        self.operands().for_each(|atom| hasher.write_u32(atom));
        // The hasher mixes only upward, and round numbers differ in their high bits alone.
        let mut add = |number: f64| hasher.write_u64(number.to_bits() ^ number.to_bits() >> 32);
        match self {
            Self::Input | Self::MulAdd(_) => {}
            Self::Constant(value) => add(*value),
            Self::Linear(terms, constant) => {
                terms.iter().map(|term| term.1).chain([*constant]).for_each(add);
            }
            Self::Squares(terms) => terms.iter().map(|term| term.1).for_each(add),
            Self::Apply(op, _) => op.hash(&mut hasher),
        }
        hasher.finish()
    }
}

/// Each definition comes after its operands.
#[derive(Default)]
pub(super) struct Graph {
    pub definitions: Vec<Definition>,
    /// The longest way from an input to each.
    pub depths: Vec<u32>,
    /// The links of chains that only a product uses, and that add to the link before them.
    pub offsets: FxHashSet<Atom>,
    /// The first definition with each key. A collision only costs a duplicate.
    known: FxHashMap<u64, Atom>,
}

impl Graph {
    pub fn get(&self, atom: Atom) -> &Definition {
        &self.definitions[atom as usize]
    }

    fn depth(&self, atom: Atom) -> u32 {
        self.depths[atom as usize]
    }

    pub fn define(&mut self, definition: Definition) -> Atom {
        let atom = self.definitions.len() as Atom;
        if definition != Definition::Input {
            let known = *self.known.entry(definition.key()).or_insert(atom);
            if self.definitions.get(known as usize) == Some(&definition) {
                return known;
            }
        }
        self.depths.push(definition.operands().map(|x| self.depth(x) + 1).max().unwrap_or(0));
        self.definitions.push(definition);
        atom
    }

    /// A term as an atom of its own.
    pub fn atom(&mut self, (atom, scale): Term) -> Atom {
        let form = match self.get(atom) {
            _ if scale == 1.0 => return atom,
            // So short a form is no dearer to work out again, and may have no other user.
            Definition::Linear(terms, constant) if terms.len() <= 2 => Definition::Linear(
                terms.iter().map(|&(atom, by)| (atom, scale * by)).collect(),
                scale * constant,
            ),
            _ => Definition::Linear([(atom, scale)].into(), 0.0),
        };
        self.define(form)
    }

    /// Replaces the short linear forms in a long sum by their terms, unless that adds more than a
    /// few, and gives their constant. Σ yᵢ (xᵢ · β) then has a term for each column.
    pub fn open_forms(&self, terms: &mut Vec<Term>) -> f64 {
        let (mut opened, mut constant) = (Vec::new(), 0.0);
        if terms.len() <= FEW_TERMS {
            return 0.0;
        }
        for &(atom, scale) in terms.iter() {
            match self.get(atom) {
                Definition::Linear(own, offset) if own.len() <= FEW_TERMS => {
                    opened.extend(own.iter().map(|&(atom, by)| (atom, scale * by)));
                    constant += scale * offset;
                }
                _ => opened.push((atom, scale)),
            }
        }
        collect_like(&mut opened);
        if opened.len() > terms.len() + FEW_TERMS {
            return 0.0;
        }
        *terms = opened;
        constant
    }

    /// `constant` plus `terms`, which are sorted and distinct.
    pub fn linear(&mut self, terms: &[Term], constant: f64) -> Term {
        let deepest = (0..terms.len()).max_by_key(|&index| self.depth(terms[index].0));
        let Some(deepest) = deepest else {
            return (self.define(Definition::Constant(constant)), 1.0);
        };
        let (atom, scale) = terms[deepest];
        if terms.len() == 1 && constant == 0.0 {
            return (atom, scale);
        }
        if self.depth(atom) < DEEP || terms.len() > FEW_TERMS {
            return (self.define(Definition::Linear(terms.into(), constant)), 1.0);
        }
        // The other terms need not wait for the chain, so they can go in a batch.
        let rest = self.linear(&[&terms[..deepest], &terms[deepest + 1..]].concat(), constant);
        let mut rest = self.atom(rest);
        let (mut factor, mut link) = match *self.get(atom) {
            Definition::Apply(Op::Mul, [x, y]) => {
                let (factor, link) = if self.depth(x) < self.depth(y) { (x, y) } else { (y, x) };
                (self.atom((factor, scale)), link)
            }
            _ => (self.define(Definition::Constant(scale)), atom),
        };
        // f · (c · x + d) + r is the one link f·c · x + (f·d + r).
        if let Definition::MulAdd([by, before, offset]) = *self.get(link)
            && let Definition::Constant(by) = *self.get(by)
            && self.offsets.contains(&link)
        {
            rest = self.define(Definition::MulAdd([factor, offset, rest]));
            (factor, link) = (self.atom((factor, by)), before);
        }
        (self.define(Definition::MulAdd([factor, link, rest])), 1.0)
    }

    /// The function that gives `atom`, and its first operand.
    fn inner(&self, atom: Atom) -> Option<(Op, Atom)> {
        if let Definition::Apply(op, [x, _]) = *self.get(atom) { Some((op, x)) } else { None }
    }

    /// The other factor of `product`, if it is one and has this `factor`.
    fn cofactor(&self, product: Atom, factor: Atom) -> Option<Atom> {
        match *self.get(product) {
            Definition::Apply(Op::Mul, [x, y] | [y, x]) if x == factor => Some(y),
            _ => None,
        }
    }

    /// The square of a standardised value, without its sd where that is a root or an exponential.
    fn square_of_ratio(&mut self, atom: Atom) -> Option<Term> {
        let divisor = |atom| self.inner(self.inner(atom).filter(|own| own.0 == Op::Recip)?.1);
        if let Some((Op::Exp, log_sd)) = divisor(atom) {
            return Some(self.apply(Op::Exp, (log_sd, -2.0), (log_sd, -2.0)));
        }
        let Definition::Apply(Op::Mul, [x, y]) = *self.get(atom) else { return None };
        let over_root = |top, recip| Some((top, divisor(recip).filter(|own| own.0 == Op::Sqrt)?.1));
        let (top, variance) = over_root(x, y).or(over_root(y, x))?;
        let square = self.apply(Op::Square, (top, 1.0), (top, 1.0));
        let precision = self.apply(Op::Recip, (variance, 1.0), (variance, 1.0));
        Some(self.apply(Op::Mul, square, precision))
    }

    /// A function of `x`, or of `x` and `y`. Products and powers pass the constants on.
    pub fn apply(&mut self, op: Op, x: Term, y: Term) -> Term {
        let inner = self.inner(x.0);
        if op == Op::Square
            && let Some((square, scale)) = self.square_of_ratio(x.0)
        {
            return (square, scale * x.1 * x.1);
        }
        let (operands, scale) = match (op, inner) {
            (Op::Mul, _) if x.0 == y.0 => {
                let (square, scale) = self.apply(Op::Square, (x.0, 1.0), (x.0, 1.0));
                return (square, scale * x.1 * y.1);
            }
            (Op::Mul, _) if let Some(other) = self.cofactor(x.0, y.0) => {
                let square = self.apply(Op::Square, (y.0, 1.0), (y.0, 1.0));
                return self.apply(Op::Mul, (other, x.1 * y.1), square);
            }
            (Op::Mul, _) => ([x.0.min(y.0), x.0.max(y.0)], x.1 * y.1),
            (Op::Square, Some((Op::Sqrt, operand))) => return (operand, x.1 * x.1),
            (Op::Square, _) => ([x.0; 2], x.1 * x.1),
            (Op::Recip, _) => ([x.0; 2], 1.0 / x.1),
            (Op::Ln, Some((Op::Exp, operand))) if x.1 == 1.0 => return (operand, 1.0),
            (Op::Ln, Some((Op::Sqrt, operand))) if x.1 == 1.0 => {
                let (ln, scale) = self.apply(Op::Ln, (operand, 1.0), (operand, 1.0));
                return (ln, 0.5 * scale);
            }
            _ => ([self.atom(x), self.atom(y)], 1.0),
        };
        (self.define(Definition::Apply(op, operands)), scale)
    }
}

/// Sorts `terms`, and adds up those of one atom. Zeros stay, so that like sums keep one shape.
pub(super) fn collect_like(terms: &mut Vec<Term>) {
    terms.sort_by_key(|term| term.0);
    terms.dedup_by(|later, first| {
        let is_like = later.0 == first.0;
        first.1 += if is_like { later.1 } else { 0.0 };
        is_like
    });
}
