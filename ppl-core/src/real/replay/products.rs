//! A sum of products for each member of a batch.

use std::ops::Mul;

use super::lanes::Numbers::{Each, Same};
use super::lanes::{sum_pairs, update_pairs};
use super::operand::Operand;

pub(super) struct Products {
    /// Those that are the same for all members.
    shared: Vec<[Operand; 2]>,
    /// The others, whose first factor is not shared.
    own: Vec<[Operand; 2]>,
}

impl FromIterator<[Operand; 2]> for Products {
    fn from_iter<I: IntoIterator<Item = [Operand; 2]>>(products: I) -> Self {
        let ordered =
            products.into_iter().map(|[x, y]| if x.is_shared() { [y, x] } else { [x, y] });
        let (shared, own) = ordered.partition(|[x, _]| x.is_shared());
        Self { shared, own }
    }
}

impl Products {
    /// For each member; see [`Step::work`](super::steps::Step::work).
    pub fn work(&self) -> usize {
        4 * self.own.len()
    }

    #[inline(always)]
    pub fn forward(&self, values: &[f64], results: &mut [f64], spare: [&mut [f64]; 2]) {
        let ([spare_x, spare_y], count) = (spare, results.len());
        let mut offset = 0.0;
        for [x, y] in &self.shared {
            offset += x.first(values) * y.first(values);
        }
        if self.own.is_empty() {
            results.fill(offset);
        }
        for (index, [x, y]) in self.own.iter().enumerate() {
            let x = x.gather(values, &mut spare_x[..count]);
            let y = y.read(values, &mut spare_y[..count]);
            match index {
                0 => update_pairs(results, x, y, |_, x, y| offset + x * y),
                _ => update_pairs(results, x, y, |sum, x, y| sum + x * y),
            }
        }
    }

    #[inline(always)]
    pub fn backward(&self, values: &[f64], incoming: &[f64], to: &mut [f64], spare: &mut [f64]) {
        let (spare, mut total) = (&mut spare[..incoming.len()], None);
        for [x, y] in &self.shared {
            for (x, y) in [(x, y), (y, x)] {
                let Operand::Same(slot) = x else { continue };
                if total.is_none() {
                    total = Some(sum_pairs(incoming, Same(1.0), Mul::mul));
                }
                to[*slot] += total.unwrap_or_default() * y.first(values);
            }
        }
        for [x, y] in &self.own {
            if !x.is_constant() {
                x.pass_back(to, incoming, y.read(values, spare));
            }
            if !y.is_constant() {
                y.pass_back(to, incoming, Each(x.gather(values, spare)));
            }
        }
    }
}
