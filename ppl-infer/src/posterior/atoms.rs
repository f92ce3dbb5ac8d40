//! The distinct values among draws, for a posterior to be a distribution.

use ppl_core::{Datum, Random, Support};
use rustc_hash::FxHashMap;

use crate::weights::Cumulative;

#[derive(Clone, Debug)]
pub(super) struct Atoms {
    groups: Groups,
    cumulative: Cumulative,
    pub support: Support,
}

impl Atoms {
    /// Of `draws`, which are indices into `values` with their weights.
    pub fn of<T: Datum>(values: &[T], draws: impl Iterator<Item = (usize, f64)> + Clone) -> Self {
        let groups = Groups::of(values, draws.clone(), FASTER_THAN_A_KEY)
            .or_else(|| Groups::of(values, draws, usize::MAX))
            .unwrap_or_default();
        Self {
            cumulative: groups.atoms.iter().map(|atom| atom.probability).collect(),
            support: Support::of(groups.atoms.iter().map(|atom| &values[atom.draw])),
            groups,
        }
    }

    /// The first draw of each value, and the value's probability.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (usize, f64)> {
        self.groups.atoms.iter().map(|atom| (atom.draw, atom.probability))
    }

    pub fn pick(&self, random: &mut Random) -> usize {
        self.groups.atoms[self.cumulative.pick(random)].draw
    }

    pub fn draw(&self, index: u64) -> Option<usize> {
        Some(self.groups.atoms.get(usize::try_from(index).ok()?)?.draw)
    }

    pub fn probability<T: Datum>(&self, values: &[T], value: &T) -> f64 {
        let groups = &self.groups;
        let keyed = (!groups.by_key.is_empty())
            .then(|| groups.look_up(values, Support::key_of(value), value));
        let atom = keyed.flatten().or_else(|| groups.search(values, 0, value));
        atom.map_or(0.0, |atom| groups.atoms[atom].probability)
    }
}

/// Draws, grouped by equality. They need not be hashable, so many are found by a key that comes from
/// their bits or from how they print.
#[derive(Clone, Debug, Default)]
struct Groups {
    atoms: Vec<Atom>,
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
    /// Groups after the first `unkeyed` are found by key. `None` if equal values turn out to print
    /// differently, as sets do. To see that, new values are compared with all others, as often as a
    /// time linear in the draws allows.
    fn of<T: Datum>(
        values: &[T],
        draws: impl Iterator<Item = (usize, f64)>,
        unkeyed: usize,
    ) -> Option<Self> {
        const COMPARISONS_FOR_EACH_DRAW: usize = 64;
        let (mut groups, mut comparisons_left) = (Self::default(), 500_000_usize);
        for (draw, probability) in draws {
            let value = &values[draw];
            let mut atom =
                groups.atoms.iter().take(unkeyed).position(|own| values[own.draw] == *value);
            if atom.is_none() && groups.atoms.len() >= unkeyed {
                let key = Support::key_of(value);
                atom = groups.look_up(values, key, value);
                comparisons_left += COMPARISONS_FOR_EACH_DRAW;
                if atom.is_none() {
                    if let Some(left) = comparisons_left.checked_sub(groups.atoms.len()) {
                        comparisons_left = left;
                        groups.search(values, unkeyed, value).is_none().then_some(())?;
                    }
                    groups.by_key.entry(key).or_default().push(groups.atoms.len());
                }
            }
            match atom {
                Some(atom) => groups.atoms[atom].probability += probability,
                None => groups.atoms.push(Atom { draw, probability }),
            }
        }
        Some(groups)
    }

    fn look_up<T: Datum>(&self, values: &[T], key: u64, value: &T) -> Option<usize> {
        self.by_key.get(&key)?.iter().copied().find(|&atom| values[self.atoms[atom].draw] == *value)
    }

    fn search<T: Datum>(&self, values: &[T], first: usize, value: &T) -> Option<usize> {
        (first..self.atoms.len()).find(|&atom| values[self.atoms[atom].draw] == *value)
    }
}
