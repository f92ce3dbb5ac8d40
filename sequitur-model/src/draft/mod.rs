//! A grammar under offline revision, and the three moves that improve one: adding rules, dropping
//! rules and parsing again. Each move takes its prices from the caller, so the same moves serve the
//! search for few symbols and the search for few bits.

mod convert;
mod matcher;
mod pairs;
mod reparse;

use std::ops::Range;

pub(crate) use pairs::Pair;
pub(crate) use reparse::Prices;

/// Ends every body, and separates the sequences in the start rule. No rule crosses one.
pub(crate) const BREAK: u32 = (1 << 31) - 1;

/// A straight-line grammar over numbered symbols: the terminals first, then the rules, of which the
/// first is the start rule.
#[derive(Clone)]
pub(crate) struct Draft {
    terminals: u32,
    /// All the bodies, each followed by a [`BREAK`].
    symbols: Vec<u32>,
    /// Where each body starts, and where the next one would.
    offsets: Vec<usize>,
}

/// The length and the ends of what a symbol expands to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extent {
    pub length: u32,
    pub first: u32,
    pub last: u32,
}

/// One step in sending a grammar along with its sequence.
#[derive(Clone, Copy)]
pub(crate) enum Visit {
    /// A terminal, a break, or a rule that has been defined.
    Symbol(u32),
    /// The first use of this rule has just been spelt out.
    Defined(u32),
}

impl Draft {
    /// The grammar whose only rule is `input`, a sequence of terminals and breaks.
    pub fn flat(terminals: u32, input: impl IntoIterator<Item = u32>) -> Self {
        let mut draft = Self::without_rules(terminals);
        draft.symbols.extend(input);
        draft.end_body();
        draft
    }

    fn without_rules(terminals: u32) -> Self {
        Self { terminals, symbols: Vec::new(), offsets: vec![0] }
    }

    fn end_body(&mut self) {
        self.symbols.push(BREAK);
        self.offsets.push(self.symbols.len());
    }

    pub fn start(&self) -> u32 {
        self.terminals
    }

    /// Every rule, the start rule first.
    pub fn rules(&self) -> Range<u32> {
        self.terminals..self.symbol_count() as u32
    }

    pub fn is_rule(&self, symbol: u32) -> bool {
        (self.terminals..BREAK).contains(&symbol)
    }

    /// The number of terminals and rules.
    pub fn symbol_count(&self) -> usize {
        self.terminals as usize + self.offsets.len() - 1
    }

    pub fn body(&self, rule: u32) -> &[u32] {
        let index = (rule - self.terminals) as usize;
        &self.symbols[self.offsets[index]..self.offsets[index + 1] - 1]
    }

    /// The total length of the bodies.
    pub fn size(&self) -> usize {
        self.symbols.len() - self.rules().len()
    }

    /// How many times each symbol stands in a body.
    pub fn uses(&self) -> Vec<u32> {
        let mut uses = vec![0; self.symbol_count()];
        for &symbol in self.symbols.iter().filter(|&&symbol| symbol != BREAK) {
            uses[symbol as usize] += 1;
        }
        uses
    }

    /// The rules other than the start rule, each before all those in its body.
    fn parents_first(&self) -> Vec<u32> {
        let mut waiting = vec![0_u32; self.symbol_count()];
        for &symbol in self.rules().skip(1).flat_map(|rule| self.body(rule)) {
            waiting[symbol as usize] += 1;
        }
        let is_top = |rule: &u32| waiting[*rule as usize] == 0;
        let mut order: Vec<u32> = self.rules().skip(1).filter(is_top).collect();
        let mut done = 0;
        while let Some(&rule) = order.get(done) {
            done += 1;
            for &child in self.body(rule).iter().filter(|&&child| self.is_rule(child)) {
                waiting[child as usize] -= 1;
                if waiting[child as usize] == 0 {
                    order.push(child);
                }
            }
        }
        order
    }

    /// The extent of each symbol but the start rule.
    pub fn extents(&self) -> Vec<Extent> {
        let of_terminal = |terminal| Extent { length: 1, first: terminal, last: terminal };
        let mut extents: Vec<_> = (0..self.terminals).map(of_terminal).collect();
        extents.resize(self.symbol_count(), Extent::default());
        for rule in self.parents_first().into_iter().rev() {
            let parts = self.body(rule).iter().map(|&part| extents[part as usize]);
            let join = |left: Extent, right: Extent| Extent {
                length: left.length + right.length,
                first: left.first,
                last: right.last,
            };
            extents[rule as usize] = parts.reduce(join).unwrap_or_default();
        }
        extents
    }

    /// Goes through the start rule, entering each other rule at its first use only.
    pub fn walk(&self, mut visit: impl FnMut(Visit)) {
        let mut is_new: Vec<bool> =
            (0..self.symbol_count() as u32).map(|symbol| self.is_rule(symbol)).collect();
        let mut enclosing = Vec::new();
        let (mut rule, mut rest) = (self.start(), self.body(self.start()).iter());
        loop {
            if let Some(&symbol) = rest.next() {
                if is_new.get_mut(symbol as usize).is_some_and(std::mem::take) {
                    enclosing.push((rule, rest));
                    (rule, rest) = (symbol, self.body(symbol).iter());
                } else {
                    visit(Visit::Symbol(symbol));
                }
            } else if let Some(outer) = enclosing.pop() {
                visit(Visit::Defined(rule));
                (rule, rest) = outer;
            } else {
                return;
            }
        }
    }

    /// Replaces by its body each rule that fails `pays(rule, uses)`, and each that is used only once
    /// or merely renames a symbol. A rule is judged after the rules that use it, so `uses` is final.
    pub fn drop_rules(&self, mut pays: impl FnMut(u32, u32) -> bool) -> Self {
        let mut uses = self.uses();
        let mut kept = vec![true; self.symbol_count()];
        for rule in self.parents_first() {
            let (body, copies) = (self.body(rule), uses[rule as usize]);
            if copies < 2 || body.len() < 2 || !pays(rule, copies) {
                kept[rule as usize] = false;
                for &child in body {
                    uses[child as usize] = uses[child as usize] - 1 + copies;
                }
            }
        }
        self.keeping(&kept)
    }

    /// Adds a rule, as yet unused, for a stretch of the bodies laid end to end, unless that stretch
    /// crosses a break.
    pub fn propose_rule(&mut self, stretch: Range<usize>) {
        if self.symbols.get(stretch.clone()).is_some_and(|body| !body.contains(&BREAK)) {
            self.symbols.extend_from_within(stretch);
            self.end_body();
        }
    }

    /// Drops only the rules that can never pay.
    pub fn tidied(&self) -> Self {
        self.drop_rules(|_, _| true)
    }

    fn keeping(&self, kept: &[bool]) -> Self {
        let mut kept_so_far = 0;
        let mut rename = |&is_kept: &bool| {
            kept_so_far += u32::from(is_kept);
            is_kept.then(|| kept_so_far - 1)
        };
        let names: Vec<Option<u32>> = kept.iter().map(&mut rename).collect();

        let mut draft = Self::without_rules(self.terminals);
        draft.symbols.reserve(self.symbols.len());
        let mut pending = Vec::new();
        for rule in self.rules().filter(|&rule| kept[rule as usize]) {
            pending.push(self.body(rule).iter());
            while let Some(mut rest) = pending.pop() {
                while let Some(&symbol) = rest.next() {
                    match names.get(symbol as usize) {
                        Some(Some(name)) => draft.symbols.push(*name),
                        Some(None) => {
                            pending.push(std::mem::replace(&mut rest, self.body(symbol).iter()));
                        }
                        None => draft.symbols.push(BREAK),
                    }
                }
            }
            draft.end_body();
        }
        draft
    }
}
