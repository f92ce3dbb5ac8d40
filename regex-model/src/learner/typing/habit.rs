//! The keys that a person types when the regex leaves a choice.
//!
//! Habit knows nothing of the regex, which only rules keys out. So a narrow class gains just the
//! mass of the keys that it excludes: `aaa`, `123` and `hello` say little against a wide one.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::learner::odds::{Chance, Odds, Topic};
use crate::learner::repertoire::{MARKS, Repertoire};

/// How many earlier places a key may be copied from.
const MAX_SOURCES: usize = 16;

/// The commonest letters of Western languages, each about as often as it comes.
const COMMON_LETTERS: &str = "eeeaattooiinnssrrlducmh";

/// A stretch of all that has been typed.
pub(in crate::learner) type Span = Range<usize>;

/// All the strings so far, end to end, and what was in mind before each key.
pub(in crate::learner) struct Habit {
    repertoire: Arc<Repertoire>,
    /// The first and the last keys of the blocks, which teachers like to show, and common letters.
    favourites: [Vec<char>; 3],
    pub text: Vec<char>,
    pub strings: Vec<Span>,
    /// One for each key, and one for the key to come.
    cues: Vec<Cue>,
    /// The keys that came in each context.
    followers: FxHashMap<u64, Vec<char>>,
    /// A hash of the marks and the changes of block in this string, and the keys since the last.
    layout: (u64, usize),
    blocks: Vec<f32>,
}

struct Cue {
    is_negative: bool,
    last: Option<char>,
    last_block: Option<usize>,
    /// By how much the last key was past the one before.
    stride: Option<i64>,
    /// How many keys of this string are of each block.
    blocks: Vec<f32>,
    /// Earlier keys: any, those after the same few keys, and those at this place in this layout.
    sources: [Vec<char>; 5],
    contexts: [u64; 5],
}

impl Habit {
    pub fn new(repertoire: Arc<Repertoire>) -> Self {
        let (text, strings, cues, followers) = Default::default();
        let favourites = ["01aA", "9zZ", COMMON_LETTERS]
            .map(|keys| keys.chars().filter(|&c| repertoire.keys.contains(c)).collect());
        let blocks = vec![0.0; repertoire.blocks.len()];
        Self { repertoire, favourites, text, strings, cues, followers, layout: (0, 0), blocks }
    }

    pub fn begin(&mut self, is_negative: bool) {
        self.strings.push(self.text.len()..self.text.len());
        self.layout = (0, 0);
        self.blocks.fill(0.0);
        self.cues.truncate(self.text.len());
        self.prepare(is_negative);
    }

    pub fn push(&mut self, c: char) {
        let cue = &self.cues[self.text.len()];
        for context in cue.contexts {
            self.followers.entry(context).or_default().push(c);
        }
        let block = self.repertoire.block(c);
        self.blocks[block] += 1.0;
        self.layout = match self.layout {
            (hash, _) if block == MARKS => (FxBuildHasher.hash_one((hash, c)), 0),
            (hash, run) if cue.last_block == Some(block) => (hash, run + 1),
            (hash, _) => (FxBuildHasher.hash_one((hash, block)), 0),
        };
        let is_negative = cue.is_negative;
        self.text.push(c);
        if let Some(string) = self.strings.last_mut() {
            string.end += 1;
        }
        self.prepare(is_negative);
    }

    fn prepare(&mut self, is_negative: bool) {
        let typed = &self.text[self.strings.last().map_or(0, |string| string.start)..];
        let after = |keys: usize| {
            FxBuildHasher.hash_one((keys, &typed[typed.len().saturating_sub(keys)..]))
        };
        let contexts = [0, after(1), after(3), after(7), FxBuildHasher.hash_one((2, self.layout))];
        let sources = contexts.map(|context| {
            let keys = self.followers.get(&context).map_or(&[][..], Vec::as_slice);
            keys[keys.len().saturating_sub(MAX_SOURCES)..].to_vec()
        });
        let last = typed.last().copied();
        let stride = typed.last_chunk().map(|&[a, b]| b as i64 - a as i64);
        let last_block = last.map(|c| self.repertoire.block(c));
        let blocks = self.blocks.clone();
        self.cues.push(Cue { is_negative, last, last_block, stride, blocks, sources, contexts });
    }

    /// The chance of `c` at `at`, among the keys that `allows` passes, which are `share` of each block.
    pub fn key<C: Chance>(
        &self,
        odds: &Odds,
        at: usize,
        c: char,
        allows: impl Fn(char) -> bool,
        share: impl Fn(usize) -> f32,
    ) -> C {
        let (cue, blocks, own) =
            (&self.cues[at], &self.repertoire.blocks, self.repertoire.block(c));
        let hit = 1.0 / blocks[own].len() as f32;
        let in_block = |block: usize| (if block == own { hit } else { 0.0 }, share(block));
        let foreign = MARKS + 1..blocks.len();
        let scripts = foreign.len().max(1) as f32;
        let foreign = foreign.map(in_block).fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
        let one_of = |keys: &[char]| {
            let hits = keys.iter().filter(|&&key| key == c).count();
            (hits as f32, keys.iter().filter(|&&key| allows(key)).count() as f32)
        };
        let next = cue.last.and_then(|last| char::from_u32(last as u32 + 1));
        let next = next.filter(|&next| self.repertoire.keys.contains(next));
        let ways = [
            in_block(0),
            in_block(1),
            in_block(2),
            in_block(3),
            in_block(MARKS),
            (foreign.0 / scripts, foreign.1 / scripts),
            cue.last_block.map_or((0.0, 0.0), in_block),
            (
                cue.blocks[own] * hit,
                cue.blocks.iter().enumerate().map(|(block, used)| used * share(block)).sum(),
            ),
            one_of(cue.last.as_slice()),
            one_of(cue.last.filter(|_| cue.stride == Some(0)).as_slice()),
            one_of(next.as_slice()),
            one_of(next.filter(|_| cue.stride == Some(1)).as_slice()),
            one_of(&self.favourites[0]),
            one_of(&self.favourites[1]),
            one_of(&self.favourites[2]),
            one_of(&cue.sources[0]),
            one_of(&cue.sources[1]),
            one_of(&cue.sources[2]),
            one_of(&cue.sources[3]),
            one_of(&cue.sources[4]),
        ];
        // Where nearly anything goes, people write text, and do not show off the class.
        let is_text = share(1) > 0.5 && share(MARKS) > 0.5;
        C::choice(
            odds,
            odds.table(Topic::Key, 2 * usize::from(is_text) + usize::from(cue.is_negative)),
            &ways,
        )
    }
}
