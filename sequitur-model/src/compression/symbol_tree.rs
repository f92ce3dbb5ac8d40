//! The symbols known so far, as a binary tree over the codes of their bytes with a fork only where
//! two of them differ (a crit-bit tree). A symbol is named by the turns that lead to it, so the
//! first turns tell its first byte, and every turn can be predicted from the context.

use std::hint::select_unpredictable;

use super::alphabet::Alphabet;
use super::channel::Channel;
use super::context::{CONTEXTS, Context};
use super::counter::Counter;
use super::mixer::{Kind, Mixer};
use crate::memory::prefetch;

/// Marks a link to a phrase rather than to a fork.
const PHRASE: u32 = 1 << 31;

/// A bit in the codes of a phrase: 32 for each byte before it, plus its place in its own code.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Place(u32);

impl Place {
    #[inline]
    fn bit(self, alphabet: &Alphabet, phrase: &[u8]) -> bool {
        alphabet.code_at(phrase, self.0 as usize / 32) << (self.0 % 32) >> 31 == 1
    }

    fn is_past_first_byte(self) -> bool {
        self.0 >= 32
    }

    #[inline]
    fn kind(self) -> Kind {
        const KINDS: [Kind; 4] =
            [Kind::FirstByte, Kind::FirstByte, Kind::LaterByte, Kind::PhraseEnds];
        KINDS[2 * usize::from(self.is_past_first_byte()) + usize::from(self.0.is_multiple_of(32))]
    }
}

#[derive(Clone, Copy)]
struct Fork {
    links: [u32; 2],
    place: Place,
    counter: Counter,
}

#[derive(Clone, Copy)]
struct Entry {
    start: u32,
    length: u32,
    uses: u32,
}

pub(super) struct SymbolTree {
    alphabet: Alphabet,
    /// The first is no real fork: its first link is the root.
    forks: Vec<Fork>,
    entries: Vec<Entry>,
    spellings: Vec<u8>,
}

impl SymbolTree {
    /// Starts with the bytes of the alphabet.
    pub fn new(alphabet: Alphabet) -> Self {
        let bytes: Vec<u8> = alphabet.bytes().collect();
        let above_root = Fork { links: [PHRASE; 2], place: Place(0), counter: Counter::NEW };
        let mut phrases =
            Self { alphabet, forks: vec![above_root], entries: Vec::new(), spellings: Vec::new() };
        phrases.store(&bytes[..1], 0);
        for byte in bytes.chunks(1) {
            phrases.insert(byte, |_, _| {});
        }
        for fork in &mut phrases.forks {
            fork.counter = Counter::NEW;
        }
        phrases
    }

    /// Passes one phrase, and gives it with its number of uses.
    #[inline]
    pub fn pass(
        &mut self,
        channel: &mut impl Channel,
        mixer: &mut Mixer,
        contexts: [Context; CONTEXTS],
        truth: &[u8],
    ) -> (&[u8], u32) {
        let mut link = self.forks[0].links[0];
        while link & PHRASE == 0 {
            let links = self.forks[link as usize].links;
            for next in links {
                self.expect(next);
                mixer.expect(next, contexts);
            }
            let Fork { place, counter, .. } = &mut self.forks[link as usize];
            let truth = || place.bit(&self.alphabet, truth);
            let turn = mixer.pass(channel, (place.kind(), link), counter, contexts, truth);
            link = select_unpredictable(turn, links[1], links[0]);
        }
        let phrase = &mut self.entries[(link ^ PHRASE) as usize];
        phrase.uses += 1;
        let uses = phrase.uses;
        (self.spelling(link), uses)
    }

    /// Starts to load what the turns to a first byte will need. Those forks were made first.
    #[inline]
    pub fn expect_first_byte(&self, mixer: &Mixer, contexts: [Context; CONTEXTS]) {
        mixer.expect(self.forks[0].links[0], contexts);
        for fork in [1, 32, 64] {
            mixer.expect(fork, contexts);
        }
    }

    /// Adds a phrase, and learns from it as if it had just been passed in these contexts.
    pub fn define(&mut self, phrase: &[u8], mixer: &mut Mixer, contexts: [Context; CONTEXTS]) {
        self.insert(phrase, |fork, turn| mixer.learn(fork, contexts, turn));
    }

    /// Starts to load whatever a link leads to.
    #[inline]
    fn expect(&self, link: u32) {
        let is_fork = link & PHRASE == 0;
        prefetch(&self.forks, select_unpredictable(is_fork, link, 0) as usize);
        prefetch(&self.entries, select_unpredictable(is_fork, 0, link ^ PHRASE) as usize);
    }

    fn spelling(&self, link: u32) -> &[u8] {
        let Entry { start, length, .. } = self.entries[(link ^ PHRASE) as usize];
        &self.spellings[start as usize..][..length as usize]
    }

    fn store(&mut self, phrase: &[u8], uses: u32) -> u32 {
        let (start, length) = (self.spellings.len() as u32, phrase.len() as u32);
        self.spellings.extend_from_slice(phrase);
        self.entries.push(Entry { start, length, uses });
        PHRASE | (self.entries.len() as u32 - 1)
    }

    /// Where `phrase` parts from the known phrase most like it. `None` if it is known itself.
    fn parting(&self, phrase: &[u8]) -> Option<Place> {
        let mut link = self.forks[0].links[0];
        while link & PHRASE == 0 {
            let fork = &self.forks[link as usize];
            link = fork.links[usize::from(fork.place.bit(&self.alphabet, phrase))];
        }
        let nearest = self.spelling(link);
        let shared = nearest.iter().zip(phrase).take_while(|(old, new)| old == new).count();
        let differing =
            self.alphabet.code_at(nearest, shared) ^ self.alphabet.code_at(phrase, shared);
        (differing != 0).then(|| Place(32 * shared as u32 + differing.leading_zeros()))
    }

    /// Adds a phrase unless it is known, and reports each fork on the way with the turn taken.
    fn insert(&mut self, phrase: &[u8], mut on_turn: impl FnMut(u32, bool)) {
        let Some(place) = self.parting(phrase) else { return };
        let (mut parent, mut side) = (0, 0);
        let mut link = self.forks[0].links[0];
        while link & PHRASE == 0 && self.forks[link as usize].place < place {
            let fork = &mut self.forks[link as usize];
            let turn = fork.place.bit(&self.alphabet, phrase);
            // The first byte was learnt when the phrase's first part was passed.
            if fork.place.is_past_first_byte() {
                fork.counter.learn(turn);
                on_turn(link, turn);
            }
            (parent, side) = (link as usize, usize::from(turn));
            link = fork.links[side];
        }

        let uses_of_others = match link & PHRASE {
            0 => u32::from(self.forks[link as usize].counter.seen()),
            _ => self.entries[(link ^ PHRASE) as usize].uses,
        };
        let turn = place.bit(&self.alphabet, phrase);
        let mut links = [link; 2];
        links[usize::from(turn)] = self.store(phrase, 1);
        let fork = self.forks.len() as u32;
        self.forks.push(Fork {
            links,
            place,
            counter: Counter::after_exception(turn, uses_of_others),
        });
        self.forks[parent].links[side] = fork;
        on_turn(fork, turn);
    }
}
