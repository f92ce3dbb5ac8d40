//! A regex as a row of counted items, kept in a normal form so that few spellings share a language.

use super::Symbols;

/// How many times an item occurs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Count {
    pub min: usize,
    pub max: usize,
}

impl Count {
    pub const UNBOUNDED: usize = u16::MAX as usize;
    pub const ONCE: Self = Self::exactly(1);
    pub const OPTIONAL: Self = Self { min: 0, max: 1 };

    pub const fn exactly(times: usize) -> Self {
        Self { min: times, max: times }
    }

    pub const fn at_least(min: usize) -> Self {
        Self { min, max: Self::UNBOUNDED }
    }

    /// The tightest count that allows each of `counts`.
    pub fn spanning(counts: impl IntoIterator<Item = usize>) -> Option<Self> {
        let widen = |a: Self, b: Self| Self { min: a.min.min(b.min), max: a.max.max(b.max) };
        counts.into_iter().map(Self::exactly).reduce(widen)
    }

    pub fn is_exact(self) -> bool {
        self.min == self.max
    }

    pub fn is_unbounded(self) -> bool {
        self.max == Self::UNBOUNDED
    }

    pub fn plus(self, other: Self) -> Self {
        Self { min: self.min + other.min, max: (self.max + other.max).min(Self::UNBOUNDED) }
    }

    /// The count of something that occurs `self` times in each of `outer` rounds, if it has no gap.
    fn times(self, outer: Self) -> Option<Self> {
        let gapless = outer.is_exact() || self.min * (outer.min + 1) <= self.max * outer.min + 1;
        let max = (self.max * outer.max).min(Self::UNBOUNDED);
        gapless.then_some(Self { min: (self.min * outer.min).min(max), max })
    }
}

/// Something, a number of times.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Item {
    pub atom: Atom,
    pub count: Count,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Atom {
    Class(Symbols),
    Group(Group),
}

/// A choice of rows. With a separator it is a list, `x(,x)*`, whose element is described once.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Group {
    pub branches: Vec<Vec<Item>>,
    /// One class for each character between two rounds.
    pub separator: Vec<Symbols>,
}

impl Item {
    pub fn run(class: Symbols, count: Count) -> Self {
        Self { atom: Atom::Class(class), count }
    }

    pub fn literal(symbol: u8) -> Self {
        Self::run(Symbols::one(symbol), Count::ONCE)
    }

    pub fn choice(branches: Vec<Vec<Self>>, count: Count) -> Self {
        Self { atom: Atom::Group(Group { branches, separator: Vec::new() }), count }
    }

    pub fn optional(row: Vec<Self>) -> Self {
        Self::choice(vec![row], Count::OPTIONAL)
    }

    pub fn list(element: Vec<Self>, separator: Vec<Symbols>, count: Count) -> Self {
        Self { atom: Atom::Group(Group { branches: vec![element], separator }), count }
    }

    pub fn class(&self) -> Option<Symbols> {
        match self.atom {
            Atom::Class(class) => Some(class),
            Atom::Group(_) => None,
        }
    }

    /// The symbol of a run whose class has no other.
    pub fn symbol(&self) -> Option<u8> {
        self.class()?.ends().and_then(|(first, last)| (first == last).then_some(first))
    }

    pub fn branches(&self) -> &[Vec<Self>] {
        match &self.atom {
            Atom::Class(_) => &[],
            Atom::Group(group) => &group.branches,
        }
    }

    pub fn separator(&self) -> &[Symbols] {
        match &self.atom {
            Atom::Class(_) => &[],
            Atom::Group(group) => &group.separator,
        }
    }

    /// The number of items in it, itself included.
    pub fn size(&self) -> usize {
        1 + self.branches().iter().flatten().map(Self::size).sum::<usize>()
    }

    /// Every symbol that it can match, separators aside.
    pub fn symbols(&self) -> Symbols {
        let inner = self.branches().iter().flatten();
        inner.fold(self.class().unwrap_or_default(), |all, item| all | item.symbols())
    }
}

/// A whole regex. Its items are numbered in the order in which they are written.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Pattern(Vec<Item>);

impl Pattern {
    pub fn new(row: Vec<Item>) -> Self {
        Self(normal_row(row))
    }

    pub fn items(&self) -> &[Item] {
        &self.0
    }

    pub fn size(&self) -> usize {
        self.0.iter().map(Item::size).sum()
    }

    /// The pattern with items replaced by the rows that `replace` gives for them and their numbers.
    pub fn rewritten(&self, mut replace: impl FnMut(usize, &Item) -> Option<Vec<Item>>) -> Self {
        Self::new(rewrite(&self.0, &mut 0, &mut replace))
    }
}

fn rewrite(
    row: &[Item],
    number: &mut usize,
    replace: &mut impl FnMut(usize, &Item) -> Option<Vec<Item>>,
) -> Vec<Item> {
    let mut rewritten = Vec::with_capacity(row.len() + 1);
    for item in row {
        if let Some(replacement) = replace(*number, item) {
            *number += item.size();
            rewritten.extend(replacement);
            continue;
        }
        *number += 1;
        let atom = match &item.atom {
            Atom::Class(class) => Atom::Class(*class),
            Atom::Group(group) => Atom::Group(Group {
                branches: group.branches.iter().map(|row| rewrite(row, number, replace)).collect(),
                separator: group.separator.clone(),
            }),
        };
        rewritten.push(Item { atom, count: item.count });
    }
    rewritten
}

fn normal_row(row: Vec<Item>) -> Vec<Item> {
    let mut normal = Vec::with_capacity(row.len());
    for Item { atom, count } in row.into_iter().filter(|item| item.count.max > 0) {
        match atom {
            Atom::Class(class) => push(&mut normal, Item::run(class, count)),
            Atom::Group(group) if group.separator.is_empty() => {
                push_choice(&mut normal, group.branches, count);
            }
            Atom::Group(group) => push_list(&mut normal, group, count),
        }
    }
    normal
}

/// Adds a normal item to a normal row.
fn push(row: &mut Vec<Item>, item: Item) {
    if let Some(last) = row.last_mut().filter(|last| last.atom == item.atom)
        && item.separator().is_empty()
        && (item.class().is_some() || !(item.count.is_exact() && last.count.is_exact()))
    {
        last.count = last.count.plus(item.count);
    } else if let Some((taken, list)) = as_list(row, &item) {
        row.truncate(row.len() - taken);
        row.push(list);
    } else {
        row.push(item);
    }
}

/// Reads `x(,x)*` as a list, if `row` ends with the `x`. Gives the length of that `x` too.
fn as_list(row: &[Item], item: &Item) -> Option<(usize, Item)> {
    let [body] = item.branches() else { return None };
    if item.count.max < 2 || !item.separator().is_empty() {
        return None;
    }
    let split = (1..body.len().min(4)).find(|&split| row.ends_with(&body[split..]))?;
    let (separator, element) = body.split_at(split);
    let once = |item: &Item| item.class().filter(|_| item.count == Count::ONCE);
    let separator = separator.iter().map(once).collect::<Option<_>>()?;
    Some((element.len(), Item::list(element.to_vec(), separator, item.count.plus(Count::ONCE))))
}

fn push_choice(row: &mut Vec<Item>, branches: Vec<Vec<Item>>, mut count: Count) {
    let mut singles = Symbols::NONE;
    let mut normal = Vec::with_capacity(branches.len());
    for mut branch in branches.into_iter().map(normal_row) {
        match branch.as_mut_slice() {
            [] => count.min = 0,
            [Item { atom: Atom::Class(class), count: Count::ONCE }] => singles |= *class,
            [Item { atom: Atom::Group(inner), count: Count::ONCE }] => {
                normal.append(&mut inner.branches);
            }
            _ => normal.push(branch),
        }
    }
    if !singles.is_empty() {
        normal.push(vec![Item::run(singles, Count::ONCE)]);
    }
    normal.sort_unstable();
    normal.dedup();
    match normal.as_mut_slice() {
        [] => {}
        [only] if count == Count::ONCE => only.drain(..).for_each(|item| push(row, item)),
        [only]
            if let [item] = only.as_slice()
                && item.separator().is_empty()
                && let Some(count) = item.count.times(count) =>
        {
            push(row, Item { count, ..only.remove(0) });
        }
        _ => push(row, Item::choice(normal, count)),
    }
}

fn push_list(row: &mut Vec<Item>, group: Group, count: Count) {
    let element = normal_row(vec![Item::choice(group.branches, Count::ONCE)]);
    if count.min == 0 {
        let list = Item::list(element, group.separator, Count { min: 1, ..count });
        push_choice(row, vec![vec![list]], Count::OPTIONAL);
    } else if count.max > 2 && !element.is_empty() {
        push(row, Item::list(element, group.separator, count));
    } else {
        let separator = group.separator.iter().map(|&class| Item::run(class, Count::ONCE));
        let later = separator.chain(element.iter().cloned()).collect();
        let max = if count.is_unbounded() { count.max } else { count.max - 1 };
        element.into_iter().for_each(|item| push(row, item));
        if max > 0 {
            push_choice(row, vec![later], Count { min: count.min - 1, max });
        }
    }
}
