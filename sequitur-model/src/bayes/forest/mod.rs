//! A parse that can be edited in place, and put back as it was.

mod lexicon;
mod roster;

use std::iter::successors;
use std::ops::Range;
use std::sync::Arc;

use lexicon::Lexicon;
pub use lexicon::{NodeId, SymbolId};
use ppl_infer::prelude::Random;
use roster::{Roster, store};

use super::text::Text;
use crate::TokenId;

/// One place in a right-hand side.
pub type SlotId = u32;

/// The most tokens that one move parses again. Longer phrases are not in the lexicon.
pub const WIDEST: usize = 32;

const NONE: u32 = u32::MAX;

fn link(number: u32) -> Option<u32> {
    (number != NONE).then_some(number)
}

#[derive(Clone, Debug, PartialEq)]
pub struct Forest {
    pub tokens: Arc<[TokenId]>,
    pub lexicon: Lexicon,
    sequences: Range<SymbolId>,
    symbols: Vec<Entry>,
    slots: Vec<Slot>,
    phrases_in_use: Roster,
    slots_in_use: Roster,
    top_slots: usize,
    journal: Vec<Edit>,
}

/// What is known of a symbol.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry {
    /// Where in the text its expansion can be read.
    pub offset: u32,
    pub length: u32,
    pub uses: u32,
    pub parts: u32,
    /// Which kind of phrase it is, in a model that has several.
    pub level: u8,
    node: NodeId,
    first_part: SlotId,
    first_use: SlotId,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slot {
    pub symbol: SymbolId,
    pub gap: Gap,
    next: SlotId,
    previous_use: SlotId,
    next_use: SlotId,
}

/// The place before a part, or at the end of a right-hand side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gap {
    pub owner: SymbolId,
    /// Where it is in the text, within the owner's own stretch.
    pub offset: u32,
    previous: SlotId,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Edit {
    Inserted(SlotId),
    Removed(Gap, SymbolId),
    Created(SymbolId),
    Destroyed { offset: u32, length: u32, level: u8 },
}

impl Entry {
    fn new(offset: u32, length: u32, level: u8) -> Self {
        let (node, first_part, first_use) = (NONE, NONE, NONE);
        Self { offset, length, uses: 0, parts: 0, level, node, first_part, first_use }
    }

    pub fn node(&self) -> Option<NodeId> {
        link(self.node)
    }
}

impl Forest {
    /// A forest whose sequences, of level `level`, have no parts yet.
    pub fn new(text: &Text, level: u8) -> Self {
        let mut symbols = vec![Entry::new(0, 1, 0); text.alphabet];
        let entry =
            |range: &Range<usize>| Entry::new(range.start as u32, range.len() as u32, level);
        symbols.extend(text.sequences.iter().map(entry));
        Self {
            tokens: Arc::clone(&text.tokens),
            lexicon: Lexicon::new(),
            sequences: text.alphabet as SymbolId..symbols.len() as SymbolId,
            symbols,
            slots: Vec::new(),
            phrases_in_use: Roster::default(),
            slots_in_use: Roster::default(),
            top_slots: 0,
            journal: Vec::new(),
        }
    }

    pub fn sequences(&self) -> Range<SymbolId> {
        self.sequences.clone()
    }

    pub fn is_phrase(&self, symbol: SymbolId) -> bool {
        symbol >= self.sequences.end
    }

    /// A bound on the numbers of symbols.
    pub fn symbol_limit(&self) -> usize {
        self.symbols.len()
    }

    pub fn phrase_count(&self) -> usize {
        self.phrases_in_use.len()
    }

    pub fn slot_count(&self) -> usize {
        self.slots_in_use.len()
    }

    /// How many parts the sequences have.
    pub fn top_slot_count(&self) -> usize {
        self.top_slots
    }

    pub fn entry(&self, symbol: SymbolId) -> &Entry {
        &self.symbols[symbol as usize]
    }

    pub fn slot(&self, slot: SlotId) -> &Slot {
        &self.slots[slot as usize]
    }

    pub fn stretch(&self, offset: u32, length: u32) -> &[TokenId] {
        &self.tokens[offset as usize..][..length as usize]
    }

    pub fn pick_slot(&self, random: &mut Random) -> Option<SlotId> {
        self.slots_in_use.pick(random)
    }

    pub fn pick_phrase(&self, random: &mut Random) -> Option<SymbolId> {
        Some(self.phrases_in_use.pick(random)? + self.sequences.end)
    }

    /// The gap before a symbol's first part.
    pub fn start_of(&self, owner: SymbolId) -> Gap {
        Gap { owner, offset: self.entry(owner).offset, previous: NONE }
    }

    /// The slots from a gap to the end of its right-hand side.
    pub fn after(&self, gap: Gap) -> impl Iterator<Item = SlotId> + Clone {
        successors(link(self.next_slot(gap)), |&slot| link(self.slot(slot).next))
    }

    /// The symbols from a gap to the end of its right-hand side.
    pub fn symbols_after(&self, gap: Gap) -> impl Iterator<Item = SymbolId> + Clone {
        self.after(gap).map(|slot| self.slot(slot).symbol)
    }

    pub fn parts(&self, owner: SymbolId) -> impl Iterator<Item = SymbolId> + Clone {
        self.symbols_after(self.start_of(owner))
    }

    /// The slot that is `count` parts before this one.
    pub fn back(&self, slot: SlotId, count: usize) -> Option<SlotId> {
        (0..count).try_fold(slot, |slot, _| link(self.slot(slot).gap.previous))
    }

    pub fn uses(&self, symbol: SymbolId) -> impl Iterator<Item = SlotId> {
        successors(link(self.entry(symbol).first_use), |&slot| link(self.slot(slot).next_use))
    }

    /// The parts after a gap that fit in `width` tokens, and their length. However those are
    /// parsed again, the same gap and width give the same stretch, so a move on it is reversible.
    pub fn window(&self, gap: Gap, width: usize) -> (Vec<SymbolId>, u32) {
        let mut length = 0;
        let fits = |&symbol: &SymbolId| {
            let longer = length + self.entry(symbol).length;
            (longer as usize <= width).then(|| length = longer).is_some()
        };
        (self.symbols_after(gap).take_while(fits).collect(), length)
    }

    fn next_slot(&self, gap: Gap) -> SlotId {
        link(gap.previous).map_or(self.entry(gap.owner).first_part, |slot| self.slot(slot).next)
    }

    fn set_next_slot(&mut self, gap: Gap, slot: SlotId) {
        match link(gap.previous) {
            Some(previous) => self.slots[previous as usize].next = slot,
            None => self.symbols[gap.owner as usize].first_part = slot,
        }
    }

    /// Puts a symbol in a gap, and gives the gap after it.
    pub fn insert(&mut self, gap: Gap, symbol: SymbolId) -> Gap {
        let slot = self.slots_in_use.take();
        let (next, next_use) = (self.next_slot(gap), self.entry(symbol).first_use);
        store(&mut self.slots, slot, Slot { symbol, gap, next, previous_use: NONE, next_use });
        self.set_next_slot(gap, slot);
        if next != NONE {
            self.slots[next as usize].gap.previous = slot;
        }
        if next_use != NONE {
            self.slots[next_use as usize].previous_use = slot;
        }
        self.symbols[gap.owner as usize].parts += 1;
        self.top_slots += usize::from(!self.is_phrase(gap.owner));
        let entry = &mut self.symbols[symbol as usize];
        (entry.first_use, entry.uses) = (slot, entry.uses + 1);
        self.journal.push(Edit::Inserted(slot));
        Gap { owner: gap.owner, offset: gap.offset + entry.length, previous: slot }
    }

    /// Takes out the symbol after a gap.
    pub fn remove(&mut self, gap: Gap) -> SymbolId {
        let slot = self.next_slot(gap);
        let Slot { symbol, gap, next, previous_use, next_use } = *self.slot(slot);
        self.set_next_slot(gap, next);
        if next != NONE {
            self.slots[next as usize].gap.previous = gap.previous;
        }
        if next_use != NONE {
            self.slots[next_use as usize].previous_use = previous_use;
        }
        match link(previous_use) {
            Some(previous) => self.slots[previous as usize].next_use = next_use,
            None => self.symbols[symbol as usize].first_use = next_use,
        }
        self.symbols[gap.owner as usize].parts -= 1;
        self.top_slots -= usize::from(!self.is_phrase(gap.owner));
        self.symbols[symbol as usize].uses -= 1;
        self.slots_in_use.give_back(slot);
        self.journal.push(Edit::Removed(gap, symbol));
        symbol
    }

    /// A phrase for a stretch of the text, with no parts and no uses yet.
    pub fn create(&mut self, offset: u32, length: u32, level: u8) -> SymbolId {
        let phrase = self.phrases_in_use.take() + self.sequences.end;
        let mut entry = Entry::new(offset, length, level);
        if length as usize <= WIDEST {
            let expansion = &self.tokens[offset as usize..][..length as usize];
            entry.node = self.lexicon.insert(expansion, phrase);
        }
        store(&mut self.symbols, phrase, entry);
        self.journal.push(Edit::Created(phrase));
        phrase
    }

    /// Drops a phrase that has no parts and no uses left.
    pub fn destroy(&mut self, phrase: SymbolId) {
        let entry @ Entry { offset, length, level, .. } = *self.entry(phrase);
        if let Some(node) = entry.node() {
            self.lexicon.remove(node, phrase);
        }
        self.phrases_in_use.give_back(phrase - self.sequences.end);
        self.journal.push(Edit::Destroyed { offset, length, level });
    }

    /// Makes the edits so far permanent.
    pub fn settle(&mut self) {
        self.journal.clear();
    }

    /// Reverses the edits since [`settle`](Self::settle).
    pub fn roll_back(&mut self) {
        while let Some(edit) = self.journal.pop() {
            match edit {
                Edit::Inserted(slot) => _ = self.remove(self.slot(slot).gap),
                Edit::Removed(gap, symbol) => _ = self.insert(gap, symbol),
                Edit::Created(phrase) => self.destroy(phrase),
                Edit::Destroyed { offset, length, level } => _ = self.create(offset, length, level),
            }
            // The reversal made an entry of its own.
            self.journal.pop();
        }
    }
}
