//! A posterior as a distribution, for nested inference.

use ppl_core::{Datum, Distribution, Random, Support};
use rustc_hash::FxHashMap;

use super::Posterior;
use crate::cumulative::Cumulative;

/// The distinct values of a posterior.
#[derive(Clone, Debug)]
pub(super) struct Atoms {
    groups: Groups,
    cumulative: Cumulative,
    support: Support,
}

impl Atoms {
    fn of<T: Datum>(posterior: &Posterior<T>) -> Self {
        let groups = Groups::by_comparing(posterior, FASTER_THAN_A_KEY)
            .or_else(|| Groups::by_key(posterior))
            .or_else(|| Groups::by_comparing(posterior, usize::MAX))
            .unwrap_or_default();
        Self {
            cumulative: groups.atoms.iter().map(|atom| atom.probability).collect(),
            support: Support::of(groups.atoms.iter().map(|atom| &posterior.values[atom.draw])),
            groups,
        }
    }
}

/// Draws, grouped by equality. They need not be hashable, so many are found by a key that comes from
/// their bits or from how they print.
#[derive(Clone, Debug, Default)]
struct Groups {
    atoms: Vec<Atom>,
    /// Empty if they were grouped by comparing.
    by_key: FxHashMap<u64, Vec<usize>>,
}

#[derive(Clone, Copy, Debug)]
struct Atom {
    /// The first draw of its value.
    draw: usize,
    probability: f64,
}

/// Among this many values, comparing with each is faster than making a key.
const FASTER_THAN_A_KEY: usize = 32;

impl Groups {
    /// `None` if there are over `most` groups.
    fn by_comparing<T: Datum>(posterior: &Posterior<T>, most: usize) -> Option<Self> {
        let (values, mut groups) = (&posterior.values, Self::default());
        for (draw, weight) in posterior.weighted_indices() {
            groups.add(groups.search(values, &values[draw]), draw, weight);
            if groups.atoms.len() > most {
                return None;
            }
        }
        Some(groups)
    }

    /// `None` if equal values turn out to print differently, as sets do. To see that, new values are
    /// compared with all others, as often as a time linear in the draws allows.
    fn by_key<T: Datum>(posterior: &Posterior<T>) -> Option<Self> {
        const COMPARISONS_FOR_EACH_DRAW: usize = 64;
        let (values, mut groups) = (&posterior.values, Self::default());
        let mut comparisons_left: usize = 500_000;
        for (draw, weight) in posterior.weighted_indices() {
            let key = Support::key_of(&values[draw]);
            let atom = groups.look_up(values, key, &values[draw]);
            comparisons_left += COMPARISONS_FOR_EACH_DRAW;
            if atom.is_none() {
                if let Some(left) = comparisons_left.checked_sub(groups.atoms.len()) {
                    comparisons_left = left;
                    if groups.search(values, &values[draw]).is_some() {
                        return None;
                    }
                }
                groups.by_key.entry(key).or_default().push(groups.atoms.len());
            }
            groups.add(atom, draw, weight);
        }
        Some(groups)
    }

    fn add(&mut self, atom: Option<usize>, draw: usize, probability: f64) {
        match atom {
            Some(atom) => self.atoms[atom].probability += probability,
            None => self.atoms.push(Atom { draw, probability }),
        }
    }

    fn look_up<T: Datum>(&self, values: &[T], key: u64, value: &T) -> Option<usize> {
        self.by_key.get(&key)?.iter().copied().find(|&atom| values[self.atoms[atom].draw] == *value)
    }

    fn search<T: Datum>(&self, values: &[T], value: &T) -> Option<usize> {
        self.atoms.iter().position(|atom| values[atom.draw] == *value)
    }

    fn find<T: Datum>(&self, values: &[T], value: &T) -> Option<Atom> {
        let has_keys = !self.by_key.is_empty();
        let keyed = has_keys.then(|| self.look_up(values, Support::key_of(value), value));
        Some(self.atoms[keyed.flatten().or_else(|| self.search(values, value))?])
    }
}

impl<T: Datum> Posterior<T> {
    fn atoms(&self) -> &Atoms {
        self.atoms.get_or_init(|| Atoms::of(self))
    }
}

/// The discrete distribution over its values. An observation must equal one of them.
impl<T: Datum> Distribution for Posterior<T> {
    type Value = T;

    fn sample(&self, random: &mut Random) -> T {
        let Atoms { groups, cumulative, .. } = self.atoms();
        self.values[groups.atoms[cumulative.pick(random)].draw].clone()
    }

    fn log_prob(&self, value: &T) -> f64 {
        let atom = self.atoms().groups.find(&self.values, value);
        atom.map_or(f64::NEG_INFINITY, |atom| atom.probability.ln())
    }

    fn support(&self) -> Support {
        self.atoms().support
    }

    fn outcome(&self, index: u64) -> Option<T> {
        let atom = self.atoms().groups.atoms.get(usize::try_from(index).ok()?)?;
        Some(self.values[atom.draw].clone())
    }
}
