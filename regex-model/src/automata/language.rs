//! A set of strings, as its minimal deterministic automaton.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::nfa::Nfa;
use super::{minimize, within};
use crate::{CharSet, Error, Regex};

const MAX_STATES: usize = 10_000;
const MAX_STEPS: usize = 20_000_000;

/// The strings that a regex matches. Two languages are equal, and hash alike, exactly when they
/// hold the same strings, so a `Language` is the key that merges the spellings of one regex.
///
/// ```
/// use regex_model::Language;
///
/// let language = |pattern: &str| Language::of(&pattern.parse()?);
/// assert_eq!(language("ab*b")?, language("ab+")?);
/// let extra = language("ab*")?.difference(&language("ab+")?)?;
/// assert_eq!(extra.shortest().as_deref(), Some("a"));
/// # Ok::<(), regex_model::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Language {
    /// The fewest disjoint sets, in order, whose members act alike. Others are in no string.
    pub(super) classes: Vec<CharSet>,
    /// A row for each state and a column for each class. States are numbered breadth first.
    table: Vec<Option<State>>,
    accepting: Vec<bool>,
    /// The class of each ASCII character.
    ascii: Box<[Option<u32>; 128]>,
}

/// A state of a [`Language`]'s automaton, from which some string leads to a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct State(pub(super) u32);

impl State {
    /// Its number, below [`Language::state_count`].
    #[must_use]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Language {
    /// The strings that `regex` matches.
    ///
    /// # Errors
    /// [`Error::TooComplex`] past 10,000 states, here and in every operation that builds one.
    pub fn of(regex: &Regex) -> Result<Self, Error> {
        Self::over(regex, &CharSet::all())
    }

    /// The strings over `alphabet` that `regex` matches.
    ///
    /// # Errors
    /// As [`of`](Self::of).
    pub fn over(regex: &Regex, alphabet: &CharSet) -> Result<Self, Error> {
        let nfa = Nfa::new(regex)?;
        let mut sets: Vec<&CharSet> = nfa.sets.iter().collect();
        sets.sort_unstable();
        sets.dedup();
        let mut steps = 0;
        let step = |states: &Vec<u32>, c: char| {
            let mut next = Vec::new();
            for &state in states {
                let targets = &nfa.next[state as usize];
                steps += targets.len();
                next.extend(targets.iter().filter(|&&to| nfa.sets[to as usize].contains(c)));
            }
            within(steps, MAX_STEPS, "steps")?;
            next.sort_unstable();
            next.dedup();
            Ok((!next.is_empty()).then_some(next))
        };
        let accepts = |states: &Vec<u32>| states.iter().any(|&at| nfa.accepting[at as usize]);
        Self::explore(&CharSet::partition(alphabet, sets), vec![0], step, accepts)
    }

    fn new(classes: Vec<CharSet>, table: Vec<Option<State>>, accepting: Vec<bool>) -> Self {
        let mut ascii = Box::new([None; 128]);
        for (number, class) in (0..).zip(&classes) {
            class.chars().take_while(char::is_ascii).for_each(|c| ascii[c as usize] = Some(number));
        }
        Self { classes, table, accepting, ascii }
    }

    /// The language of any deterministic machine that treats the members of each class alike.
    pub(crate) fn explore<S: Clone + Eq + Hash>(
        classes: &[CharSet],
        start: S,
        mut step: impl FnMut(&S, char) -> Result<Option<S>, Error>,
        accepts: impl Fn(&S) -> bool,
    ) -> Result<Self, Error> {
        let members: Vec<char> = classes.iter().filter_map(|class| class.chars().next()).collect();
        let mut numbers = FxHashMap::from_iter([(start.clone(), 0)]);
        let (mut states, mut table, mut accepting) = (vec![start], Vec::new(), Vec::new());
        while let Some(state) = states.get(accepting.len()).cloned() {
            within(states.len(), MAX_STATES, "states")?;
            within(table.len(), MAX_STEPS, "steps")?;
            accepting.push(accepts(&state));
            for &member in &members {
                table.push(step(&state, member)?.map(|next| {
                    *numbers.entry(next).or_insert_with_key(|next| {
                        states.push(next.clone());
                        states.len() as u32 - 1
                    })
                }));
            }
        }
        let (classes, table, accepting) = minimize::canonical(classes, &table, &accepting);
        Ok(Self::new(classes, table.into_iter().map(|next| next.map(State)).collect(), accepting))
    }

    /// Whether `text` is one of the strings.
    #[must_use]
    pub fn contains(&self, text: &str) -> bool {
        let end = self.start().and_then(|at| text.chars().try_fold(at, |at, c| self.step(at, c)));
        end.is_some_and(|state| self.is_accepting(state))
    }

    /// Whether there is no string at all.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.accepting.is_empty()
    }

    /// The strings in this language and not in `other`.
    ///
    /// # Errors
    /// As [`of`](Self::of).
    pub fn difference(&self, other: &Self) -> Result<Self, Error> {
        self.product(other, |ours, theirs| ours && !theirs)
    }

    /// The strings in both languages.
    ///
    /// # Errors
    /// As [`of`](Self::of).
    pub fn intersection(&self, other: &Self) -> Result<Self, Error> {
        self.product(other, |ours, theirs| ours && theirs)
    }

    /// The strings in exactly one of the two languages.
    ///
    /// # Errors
    /// As [`of`](Self::of).
    pub fn symmetric_difference(&self, other: &Self) -> Result<Self, Error> {
        self.product(other, |ours, theirs| ours != theirs)
    }

    fn product(&self, other: &Self, keep: fn(bool, bool) -> bool) -> Result<Self, Error> {
        type Pair = (Option<State>, Option<State>);
        let classes =
            CharSet::partition(&CharSet::all(), self.classes.iter().chain(&other.classes));
        let step = |&(ours, theirs): &Pair, c| {
            let next =
                (ours.and_then(|at| self.step(at, c)), theirs.and_then(|at| other.step(at, c)));
            Ok((next != (None, None)).then_some(next))
        };
        let accepts = |&(ours, theirs): &Pair| {
            keep(
                ours.is_some_and(|at| self.is_accepting(at)),
                theirs.is_some_and(|at| other.is_accepting(at)),
            )
        };
        Self::explore(&classes, (self.start(), other.start()), step, accepts)
    }

    /// The number of states, without the one from which nothing matches.
    #[must_use]
    pub fn state_count(&self) -> usize {
        self.accepting.len()
    }

    /// Every state, in order of distance from the start.
    pub fn states(&self) -> impl Iterator<Item = State> + Clone + use<> {
        (0..self.state_count() as u32).map(State)
    }

    /// The state before any character; `None` for the empty language.
    #[must_use]
    pub fn start(&self) -> Option<State> {
        self.states().next()
    }

    /// The state after reading `c`; `None` when no match can follow.
    #[inline]
    #[must_use]
    pub fn step(&self, state: State, c: char) -> Option<State> {
        let class = match self.ascii.get(c as usize) {
            Some(&class) => class? as usize,
            None => self.classes.iter().position(|class| class.contains(c))?,
        };
        self.table[state.index() * self.classes.len() + class]
    }

    /// Whether a string that ends in `state` is in the language.
    #[must_use]
    pub fn is_accepting(&self, state: State) -> bool {
        self.accepting[state.index()]
    }

    /// The ways out of `state`: disjoint sets, of which several may share a target.
    pub fn edges(&self, state: State) -> impl Iterator<Item = (&CharSet, State)> {
        self.classes.iter().zip(self.row(state)).filter_map(|(class, &to)| Some((class, to?)))
    }

    fn row(&self, state: State) -> &[Option<State>] {
        &self.table[state.index() * self.classes.len()..][..self.classes.len()]
    }
}

impl Regex {
    /// The quickest whole-string test for that many strings: an automaton pays only over many.
    pub(crate) fn matcher(&self, strings: usize) -> impl Fn(&str) -> bool + use<> {
        let (regex, language) =
            (self.clone(), (strings > 50).then(|| Language::of(self).ok()).flatten());
        move |text| language.as_ref().map_or_else(|| regex.matches(text), |it| it.contains(text))
    }
}
