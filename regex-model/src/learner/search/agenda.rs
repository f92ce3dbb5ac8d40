//! What a search has found, and what it means to do next.

use std::collections::BinaryHeap;
use std::ops::Range;
use std::rc::Rc;
use std::sync::MutexGuard;

use ppl_infer::prelude::OrderedFloat;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::CharSet;
use crate::learner::model::{Model, Reader};
use crate::learner::odds::Logs;
use crate::learner::pattern::{Item, Pattern, Row, Sort};
use crate::learner::prior::{Edge, SORTS};
use crate::learner::typing::Span;

pub(super) type IndexSet<T> = indexmap::IndexSet<T, FxBuildHasher>;

pub(super) type IndexMap<K, V> = indexmap::IndexMap<K, V, FxBuildHasher>;

/// The typist's steps that a search may take. It counts work, so it is the same on every machine.
pub(super) const BUDGET: f64 = 1.2e6;

/// How far afield to look for other rows.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Reach {
    /// The obvious few.
    Near,
    /// Any single item.
    Wide,
    /// Any two items, or a group.
    Far,
}

pub(in crate::learner) struct Search<'a> {
    pub(super) model: &'a Model,
    pub(super) reader: MutexGuard<'a, Reader>,
    /// All the examples end to end, the positives first.
    pub(super) text: Rc<[char]>,
    pub(super) positives: Vec<Span>,
    /// The keys that only negatives hold: marks, and any other that all of them do.
    pub(super) suspects: CharSet,
    /// The chance of the text up to each place, with no regex.
    pub(super) free: Vec<Logs>,
    pub(super) links: Vec<[Logs; SORTS.len()]>,
    pub(super) known: FxHashMap<(Vec<Span>, usize, Option<Reach>), Pieces>,
    pub(super) field_ends: FxHashMap<(usize, usize), Rc<[usize]>>,
    pub(super) scores: IndexMap<Pattern, Logs>,
    /// What to do next, by the score that it is expected to give.
    pub(super) agenda: BinaryHeap<(OrderedFloat<f32>, usize)>,
    pub(super) jobs: Vec<Job>,
    pub(super) best: f32,
    pub(super) horizon: f32,
    /// Where the count of work must stop.
    pub(super) limit: f64,
}

#[derive(Clone)]
pub(super) enum Job {
    Score(Pattern),
    Survey(Pattern),
    Edit(Rc<Site>, Reach),
    Swap(Rc<Site>, Row),
}

/// Some items of a pattern, the text that they gave each time, and their neighbours.
pub(super) struct Site {
    pub(super) pattern: Pattern,
    pub(super) place: Place,
    pub(super) items: Row,
    pub(super) spans: Vec<Span>,
    pub(super) before: Edge,
    pub(super) after: Option<Sort>,
}

pub(super) enum Place {
    /// Some items of the row that is reached by going into each item's branch in turn.
    Stretch(Vec<(usize, usize)>, Range<usize>),
    Every(Item),
}

/// A row, with its prior times the chance that it gives the texts in question.
#[derive(Clone)]
pub(super) struct Piece {
    pub row: Row,
    pub chance: Logs,
}

pub(super) type Pieces = Rc<[Piece]>;
