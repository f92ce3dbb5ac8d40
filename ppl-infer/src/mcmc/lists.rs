//! Finds the lists of choices that grow and shrink together, such as a mixture's means and weights.

use ppl_core::{Location, Support};

use crate::execution::record::{Choice, Execution};

/// The choices that describe K parts, where K varies: segments, clusters or terms.
#[derive(Clone)]
pub(super) struct Lists(pub Vec<(Location, Role)>);

/// What the choices at one place in the source are to those parts.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// One for each part, with their spread under the prior if they are reals.
    Each(Option<f64>),
    /// One between each two parts.
    Between,
    /// One simplex over the parts.
    Shares,
    /// One integer that is K, give or take a constant.
    Count,
    /// The part that each item belongs to.
    Labels,
    /// The same, where the parts are numbered as they first come up and none is empty.
    Seats,
    /// A set number of coins. Each that shows `on` stands for a part, after the `first` that need none.
    Switches { on: bool, first: usize },
}

impl Lists {
    /// Those that all of `draws` bear out.
    pub fn of(draws: &[&Execution]) -> Vec<Self> {
        const MOST_PLACES: usize = 32;
        // For each place, its choices in each draw.
        let mut places: Vec<(Location, Vec<Vec<&Choice>>)> = Vec::new();
        for (index, draw) in draws.iter().enumerate() {
            for (_, choice) in draw.choices() {
                let location = choice.address.location;
                let known = places.iter().position(|own| choice.address.is_at(own.0));
                if choice.has_proposal || known.is_none() && places.len() == MOST_PLACES {
                    return Vec::new();
                }
                let at = known.unwrap_or(places.len());
                places.extend(known.is_none().then(|| (location, vec![Vec::new(); draws.len()])));
                places[at].1[index].push(choice);
            }
        }
        // The numbers of parts that each place could stand for, the largest first.
        let visits = |own: &[Vec<&Choice>]| Some(own.iter().map(Vec::len).collect());
        let tables = |own: &[Vec<&Choice>]| own.iter().map(|own| tables(own)).collect();
        let candidates = places.iter().flat_map(|(_, own)| [tables(own), visits(own)]).flatten();
        let mut candidates: Vec<Vec<usize>> = candidates
            .filter(|sizes: &Vec<usize>| sizes.iter().any(|&size| size != sizes[0]))
            .collect();
        candidates.sort_by_key(|sizes| std::cmp::Reverse(sizes.iter().sum::<usize>()));
        let mut all = Vec::new();
        for sizes in candidates {
            let taken = places.extract_if(.., |(_, own)| role(own, &sizes).is_some());
            let lists =
                Self(taken.filter_map(|(at, own)| Some((at, role(&own, &sizes)?))).collect());
            let number_of = |role| lists.0.iter().filter(|own| own.1 == role).count();
            let [seats, labels, shares] = [Role::Seats, Role::Labels, Role::Shares].map(number_of);
            let is_plain =
                seats == 0 || shares + number_of(Role::Between) + number_of(Role::Count) == 0;
            let others = lists.0.iter().filter(|own| !matches!(own.1, Role::Each(_)));
            let is_switched_alone = lists.switches().is_none() || others.count() == 1;
            if !lists.0.is_empty()
                && seats + labels <= 1
                && shares <= 1
                && is_plain
                && is_switched_alone
            {
                all.push(lists);
            }
        }
        all
    }

    /// The index of its switches, and their `on` and `first`.
    pub fn switches(&self) -> Option<(usize, bool, usize)> {
        self.0.iter().enumerate().find_map(|(index, own)| match own.1 {
            Role::Switches { on, first } => Some((index, on, first)),
            _ => None,
        })
    }

    pub fn has(&self, role: Role) -> bool {
        self.0.iter().any(|own| own.1 == role)
    }
}

fn role(choices: &[Vec<&Choice>], sizes: &[usize]) -> Option<Role> {
    let always = |holds: &dyn Fn(&[&Choice], usize) -> bool| {
        choices.iter().zip(sizes).all(|(own, &size)| holds(own, size))
    };
    let excess = |own: &[&Choice], size| match own {
        [only] if only.value.is_integer() => Some(only.value.number()? - size as f64),
        _ => None,
    };
    let is_label = |own: &Choice, size| {
        own.value.is_integer()
            && matches!(own.support, Support::Finite { count, .. } if count == size as u64)
    };
    let is_shares = |own: &Choice, size| {
        own.support == Support::Simplex(size) || size == 1 && own.value.get() == Some(vec![1.0])
    };
    let switches = |(on, first)| {
        let stand_for = |own: &[&Choice], size| {
            let coins =
                own.iter().map(|own| own.value.get::<bool>().map(|own| usize::from(own == on)));
            own.len() == choices[0].len()
                && coins.sum::<Option<usize>>().map(|sum| first + sum) == Some(size)
        };
        always(&stand_for).then_some(Role::Switches { on, first })
    };
    let ways = [(true, 0), (true, 1), (false, 0), (false, 1)];
    Some(if let Some(switches) = ways.into_iter().find_map(switches) {
        switches
    } else if always(&|own, size| tables(own) == Some(size)) {
        Role::Seats
    } else if always(&|own, size| own.len() == size) {
        Role::Each(spread(choices))
    } else if always(&|own, size| own.len() + 1 == size) {
        Role::Between
    } else if always(&|own, size| matches!(own, [only] if is_shares(only, size))) {
        Role::Shares
    } else if always(&|own, size| {
        excess(own, size).is_some_and(|own| Some(own) == excess(&choices[0], sizes[0]))
    }) {
        Role::Count
    } else {
        always(&|own, size| !own.is_empty() && own.iter().all(|own| is_label(own, size)))
            .then_some(Role::Labels)?
    })
}

/// The number of tables, if each choice is among those so far and one more.
fn tables(seats: &[&Choice]) -> Option<usize> {
    seats
        .iter()
        .try_fold(0, |open, seat| {
            let table = seat.value.convert::<usize>().filter(|&table| table <= open)?;
            matches!(seat.support, Support::Finite { count, .. } if count == open as u64 + 1)
                .then_some(open.max(table + 1))
        })
        .filter(|&open| open > 0)
}

/// The distance between the quartiles.
fn spread(choices: &[Vec<&Choice>]) -> Option<f64> {
    let real = |own: &&Choice| own.value.get::<f64>().filter(|_| own.support.dimension() == 1);
    let mut reals: Vec<f64> = choices.iter().flatten().map(real).collect::<Option<_>>()?;
    reals.sort_unstable_by(f64::total_cmp);
    Some(reals.get(reals.len() * 3 / 4)? - reals[reals.len() / 4])
        .filter(|spread| spread.is_normal())
}
