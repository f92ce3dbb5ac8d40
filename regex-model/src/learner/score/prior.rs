//! The prior's features: what a pattern is made of, and how its items sit together.

use super::{Feature, Tally, bucket, ln};
use crate::learner::language::{
    Atom, Block, ClassKind, Classes, Count, Description, Item, Pattern, Symbols,
};

/// What an item is, coarsely: first the families of classes, then the sorts of group.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Literal,
    Mark,
    Small,
    /// A class within one block.
    Plain,
    Mixed,
    Wide,
    Optional,
    Repeated,
    List,
    Choice,
}

pub(super) const FAMILIES: usize = Role::Optional as usize;
pub(super) const ROLES: usize = Role::Choice as usize + 1;
pub(super) const COUNT_FORMS: usize = 16;

impl Role {
    pub fn of_class(Description { kind, listed }: Description) -> Self {
        use ClassKind as Kind;
        match kind {
            Kind::OneLetter | Kind::OneDigit => Self::Literal,
            Kind::OneMark => Self::Mark,
            Kind::Listed | Kind::Range | Kind::Space => Self::Small,
            Kind::NonZero | Kind::Digit | Kind::Lower | Kind::Upper if listed.is_empty() => {
                Self::Plain
            }
            Kind::Any | Kind::NotSpace | Kind::NotBlock | Kind::Except => Self::Wide,
            _ => Self::Mixed,
        }
    }

    fn of_group(group: &Item) -> Self {
        match group.count {
            _ if !group.separator().is_empty() => Self::List,
            Count { max: 2.., .. } => Self::Repeated,
            _ if group.branches().len() > 1 => Self::Choice,
            _ => Self::Optional,
        }
    }

    pub fn is_literal(self) -> bool {
        matches!(self, Self::Literal | Self::Mark)
    }
}

pub(super) fn assess(pattern: &Pattern, classes: &Classes, tally: &mut impl Tally) {
    let earlier = Vec::with_capacity(16);
    let mut reader = Reader { classes, tally, earlier, free: 0, gives_up: false };
    reader.row(pattern.items(), true);
    for (index, usual) in [3, 6].into_iter().enumerate() {
        reader.tally.add(Feature::Intricacy, index, reader.free.saturating_sub(usual) as f32);
    }
    if reader.gives_up {
        reader.tally.add(Feature::Patchy, 0, reader.free.saturating_sub(2) as f32);
        fringes(pattern.items(), classes, tally);
    }
    tally.count(Feature::Length, bucket(pattern.items().len(), &[2, 3, 4, 5, 6, 9]));
}

/// Detail at the edge of a run of any text is mostly there by chance.
fn fringes(row: &[Item], classes: &Classes, tally: &mut impl Tally) {
    let is_wide = |item: &Item| {
        let role = item.class().map(|class| Role::of_class(classes.describe(class)));
        item.count.is_unbounded() && role == Some(Role::Wide)
    };
    let is_detail = |item: &&Item| item.symbol().is_none();
    let is_outside_words =
        |item: &&Item| !is_wide(item) && !item.symbol().is_some_and(|it| it.is_ascii_alphabetic());
    for at in (0..row.len()).filter(|&at| is_wide(&row[at])) {
        let before = row[..at].iter().rev().take_while(is_outside_words).filter(is_detail);
        let after = row[at + 1..].iter().take_while(is_outside_words).filter(is_detail);
        for (side, details) in [before.count(), after.count()].into_iter().enumerate() {
            tally.add(Feature::Fringe, side, details.min(4) as f32);
        }
    }
}

/// The [`Feature::Listing`] values of a pattern that only lists words. Someone who lists every
/// string does not compose a regex, so such a pattern is priced by its letters alone.
pub(super) fn listing(pattern: &Pattern, classes: &Classes) -> Option<[usize; 4]> {
    let [Item { atom: Atom::Group(group), count: Count::ONCE }] = pattern.items() else {
        return None;
    };
    let alphabet = &classes.alphabet;
    let not_letters = alphabet.marks() | alphabet.block(Block::Digit);
    let mut values = [1, 0, 0, 0];
    for branch in &group.branches {
        // The words of one character have been merged into a class.
        let is_merged = branch.len() == 1 && branch[0].count == Count::ONCE;
        values[1] += if is_merged { branch[0].symbols().len() } else { 1 };
        for item in branch {
            let class = item.class().filter(|&class| is_merged || alphabet.is_literal(class))?;
            let count = item.count.is_exact().then_some(item.count.min)?;
            values[2] += count * alphabet.size(class - not_letters);
            values[3] += count * alphabet.size(class & not_letters);
        }
    }
    Some(values)
}

/// Reads a pattern from left to right.
struct Reader<'a, T> {
    classes: &'a Classes,
    tally: &'a mut T,
    earlier: Vec<&'a Item>,
    /// How many of the earlier items are not literals.
    free: usize,
    /// Whether one of them is a run of any text.
    gives_up: bool,
}

impl<'a, T: Tally> Reader<'a, T> {
    fn row(&mut self, row: &'a [Item], is_top: bool) {
        let pair = |first: usize, second: usize| first * (ROLES + 1) + second;
        self.tally.add(Feature::Unpaired, 0, unpaired_brackets(row) as f32);
        let mut previous: Option<(&Item, Role)> = None;
        for item in row {
            let role = self.item(item, is_top);
            if let Some((before, its_role)) = previous {
                self.tally.count(Feature::Neighbours, pair(its_role as usize, role as usize));
                self.overlap(before, item, role.is_literal() || its_role.is_literal());
            } else if is_top {
                self.tally.count(Feature::Neighbours, pair(ROLES, role as usize));
            }
            previous = Some((item, role));
        }
        if let (Some((_, role)), true) = (previous, is_top) {
            self.tally.count(Feature::Neighbours, pair(role as usize, ROLES));
        }
    }

    fn item(&mut self, item: &'a Item, is_top: bool) -> Role {
        let described = item.class().map(|class| (class, self.classes.describe(class)));
        let role = described.map_or_else(|| Role::of_group(item), |(_, it)| Role::of_class(it));
        if self.earlier.contains(&item) {
            self.tally.count(Feature::Copy, role as usize);
            return role;
        }
        if let Some((class, description)) = described {
            self.class(class, description);
            let is_ragged = role == Role::Mixed && description.listed.len() > 1;
            if (role == Role::Wide || is_ragged) && item.count.min > 4 {
                self.tally.count(Feature::Oddity, 2);
            }
            if self.earlier.iter().any(|earlier| earlier.class() == Some(class)) {
                self.tally.count(Feature::SameClass, role as usize);
            }
        } else {
            self.group(item, role, is_top);
        }
        self.count(item.count, role);
        self.earlier.push(item);
        self.gives_up |= role == Role::Wide && item.count.is_unbounded();
        self.free += usize::from(!role.is_literal());
        role
    }

    fn class(&mut self, class: Symbols, Description { kind, listed }: Description) {
        self.tally.count(Feature::Class, kind as usize);
        if let (ClassKind::Range, Some((first, _))) = (kind, class.ends()) {
            self.tally.add(Feature::RoundRange, 0, f32::from(b"01aA".contains(&first)));
            self.tally.add(Feature::RoundRange, 1, f32::from(first.is_ascii_alphabetic()));
        }
        if listed.is_empty() {
            return;
        }
        let place = match kind {
            ClassKind::Listed => {
                self.tally.count(Feature::SetSize, bucket(listed.len(), &[3, 4]));
                let is_cased = listed.ends().is_some_and(|(a, b)| a.eq_ignore_ascii_case(&b));
                self.tally.add(Feature::EitherCase, 0, f32::from(is_cased));
                0
            }
            ClassKind::Except => 4,
            _ => 2,
        };
        let alphabet = &self.classes.alphabet;
        self.tally.add(Feature::Oddity, 3, listed.len().saturating_sub(3) as f32);
        let marks = (listed & alphabet.marks()) - alphabet.vague();
        self.tally.add(Feature::Member, place, marks.len() as f32);
        self.tally.add(Feature::Member, place + 1, alphabet.size(listed - marks) as f32);
    }

    fn group(&mut self, group: &'a Item, role: Role, is_top: bool) {
        let sort = role as usize - FAMILIES;
        let branches = group.branches();
        self.tally.count(Feature::Group, sort);
        if role != Role::Choice && branches.len() > 1 {
            self.tally.count(Feature::Group, Role::Choice as usize - FAMILIES);
        }
        self.tally.add(Feature::Branch, 0, branches.len().saturating_sub(2) as f32);
        if !is_top {
            self.tally.count(Feature::Nesting, 0);
        }
        if group.count.max > 1 && has_unclear_rounds(group) {
            self.tally.count(Feature::Nesting, 1);
        }
        if role == Role::Repeated {
            let is_one_run = matches!(branches, [only] if only.len() == 1);
            let free = branches.iter().flatten().filter(|item| !item.count.is_exact());
            self.tally.add(Feature::Oddity, 0, f32::from(is_one_run));
            self.tally.add(Feature::Oddity, 1, free.count() as f32);
        }
        if role == Role::List {
            let element = branches.iter().flatten();
            let oddities = [
                element.clone().all(|item| item.count.min == 0),
                element.clone().any(|item| !item.separator().is_empty()),
                element.clone().any(|item| item.branches().len() > 1),
            ];
            for (index, holds) in oddities.into_iter().enumerate() {
                self.tally.add(Feature::OddList, index, f32::from(holds));
            }
        }
        for &class in group.separator() {
            self.class(class, self.classes.describe(class));
        }
        for (index, branch) in branches.iter().enumerate() {
            if branches[..index].iter().any(|earlier| differ_in_case_alone(earlier, branch)) {
                self.tally.count(Feature::OtherCase, 0);
                continue;
            }
            self.tally.count(Feature::InnerLength, 3 * sort + bucket(branch.len(), &[2, 3]));
            self.row(branch, false);
        }
        let is_letter = |item: &Item| item.count.is_exact() && item.symbol().is_some();
        for [first, second] in branches.array_windows() {
            if first.iter().chain(second).all(is_letter) {
                self.tally.count(Feature::Parallel, 1);
            } else if first.iter().map(|item| item.count).eq(second.iter().map(|item| item.count)) {
                self.tally.count(Feature::Parallel, 0);
            }
        }
    }

    fn count(&mut self, count: Count, role: Role) {
        let form = count_form(count);
        self.tally.count(Feature::Count, form);
        self.tally.count(Feature::CountOf, role as usize * COUNT_FORMS + form);
        let excess = |bound| (ln(bound) - ln(4)).max(0.0);
        self.tally.add(Feature::LargeBound, usize::from(!count.is_exact()), excess(count.min));
        if !count.is_exact() && !count.is_unbounded() {
            self.tally.add(Feature::LargeBound, 2, excess(count.max));
        }
    }

    fn overlap(&mut self, first: &Item, second: &Item, has_literal: bool) {
        let (before, after) = (edge(first, <[Item]>::last), edge(second, <[Item]>::first));
        if before.meets(after) {
            let wider = (before.len().cmp(&after.len()) as i8 + 1) as usize;
            let free = [first, second].iter().filter(|item| !item.count.is_exact()).count();
            self.tally.count(Feature::Overlap, (wider * 2 + usize::from(has_literal)) * 3 + free);
        }
    }
}

/// Whether two rows spell one text.
fn differ_in_case_alone(first: &[Item], second: &[Item]) -> bool {
    let folded = |item: &Item| Some((item.symbol()?.to_ascii_lowercase(), item.count));
    first.len() == second.len()
        && first.iter().zip(second).all(|(a, b)| folded(a).is_some() && folded(a) == folded(b))
}

fn unpaired_brackets(row: &[Item]) -> usize {
    let mut depths = [0_isize; 3];
    for symbol in row.iter().filter_map(Item::symbol) {
        if let Some(at) = b"()[]{}".iter().position(|&bracket| bracket == symbol) {
            depths[at / 2] += if at % 2 == 0 { 1 } else { -1 };
        }
    }
    depths.iter().map(|depth| depth.unsigned_abs()).sum()
}

/// The symbols of the classes at one end of an item.
fn edge(item: &Item, end: fn(&[Item]) -> Option<&Item>) -> Symbols {
    let ends = item.branches().iter().filter_map(|branch| end(branch));
    ends.fold(item.class().unwrap_or_default(), |all, inner| all | edge(inner, end))
}

/// Whether a round of `group` could run on into the next, as in `([a-z]+1?)+`.
fn has_unclear_rounds(group: &Item) -> bool {
    if let Some(separator) = group.separator().first() {
        return separator.meets(group.symbols());
    }
    let is_loose = |item: &Item| !item.count.is_exact();
    group.branches().iter().any(|branch| {
        let fixed = branch.iter().filter(|item| item.count.min > 0);
        let mut landmarks = fixed.filter(|&item| {
            let others = branch.iter().filter(|&other| other != item && is_loose(other));
            !others.fold(Symbols::NONE, |all, other| all | other.symbols()).meets(item.symbols())
        });
        branch.iter().any(is_loose) && landmarks.next().is_none()
    })
}

/// Which of the [`COUNT_FORMS`] ways to write a count this is.
fn count_form(Count { min, max }: Count) -> usize {
    match (min, max) {
        (1, 1) => 0,
        (0, 1) => 1,
        (0 | 1, Count::UNBOUNDED) => 2 + min,
        _ if min == max => 4 + bucket(min, &[3, 5]),
        (_, Count::UNBOUNDED) => 7 + bucket(min, &[3, 4]),
        (0, _) => 10,
        (1, ..=4) => 11,
        (_, ..=4) => 12,
        (1, _) => 13,
        _ if max == min + 1 => 14,
        _ => 15,
    }
}
