//! The recognition closure.

use ppl_infer::prelude::{Bernoulli, Categorical, Context, Halt};
use rpds::HashTrieMapSync;
use rustc_hash::FxBuildHasher;

use super::PhraseModel;
use super::derivation::Derivation;
use super::prior::Counts;
use crate::tokens::TokenId;
use crate::{Grammar, Symbol};

/// The most credit, in nats, for the tokens that a phrase covers ahead. More would leave the
/// other readings of a long repeat with no chance.
const MOST_CREDIT: f64 = 20.0;

/// Copies share the two maps, so a copy costs no more than its few open phrases.
#[derive(Clone, PartialEq)]
struct Reading {
    /// The end of the last symbol.
    covered: usize,
    counts: Counts,
    open: Vec<Open>,
    token_uses: HashTrieMapSync<TokenId, u32, FxBuildHasher>,
    /// The complete phrases, by their first two tokens.
    phrases: HashTrieMapSync<[TokenId; 2], Vec<Known>, FxBuildHasher>,
}

#[derive(Clone, Copy, PartialEq)]
struct Open {
    start: usize,
    has_a_part: bool,
}

#[derive(Clone, Copy, PartialEq)]
struct Known {
    rule: u32,
    start: u32,
    length: u32,
    uses: u32,
}

/// What began at one token: some new phrases, and within them a symbol that ended some phrases.
#[derive(Clone, Copy)]
struct Beginning {
    opened: u32,
    symbol: Symbol<TokenId>,
    closed: u32,
}

#[derive(Clone, Copy)]
enum Choice {
    Token,
    Reuse(usize),
    New,
}

impl PhraseModel {
    /// The same posterior and evidence as [`generate`](Self::generate), with no execution wasted:
    /// it reads a token a step, and proposes only the symbols that match and fit.
    ///
    /// # Errors
    /// Halts as any effect does.
    pub fn recognise(&self, cx: &mut Context) -> Result<Grammar<TokenId>, Halt> {
        self.recognise_with(cx, true)
    }

    /// With `looks_ahead`, a symbol is favoured by the surprise of the tokens that it covers, and
    /// its weight is spread over their steps. Without it no weight is above 1, as `rejection` needs.
    pub(super) fn recognise_with(
        &self,
        cx: &mut Context,
        looks_ahead: bool,
    ) -> Result<Grammar<TokenId>, Halt> {
        let reader =
            Reader { model: self, most_credit: if looks_ahead { MOST_CREDIT } else { 0.0 } };
        let start = Reading {
            covered: 0,
            counts: Counts::default(),
            open: Vec::new(),
            token_uses: HashTrieMapSync::new_with_hasher_and_ptr_kind(FxBuildHasher),
            phrases: HashTrieMapSync::new_with_hasher_and_ptr_kind(FxBuildHasher),
        };
        let steps = cx.scan(start, 0..self.text.tokens.len(), |cx, mut reading, position| {
            let owing = reader.credit(position, reading.covered);
            let is_new = position == reading.covered;
            let beginning = is_new.then(|| reader.begin(cx, &mut reading)).transpose()?;
            cx.factor(reader.credit(position + 1, reading.covered) - owing)?;
            Ok((reading, beginning))
        })?;
        cx.factor(self.text.sequences.len() as f64 * self.prior.stop.ln())?;

        let mut derivation = Derivation::default();
        for sequence in &self.text.sequences {
            for beginning in steps[sequence.clone()].iter().flatten() {
                (0..beginning.opened).for_each(|_| derivation.open());
                derivation.push(beginning.symbol);
                (0..beginning.closed).for_each(|_| derivation.close());
            }
            derivation.end_sequence();
        }
        Ok(derivation.finish())
    }
}

struct Reader<'a> {
    model: &'a PhraseModel,
    most_credit: f64,
}

impl Reader<'_> {
    /// About what the tokens `start..end` would cost one by one, in nats.
    fn credit(&self, start: usize, end: usize) -> f64 {
        (self.model.surprise[end] - self.model.surprise[start]).min(self.most_credit)
    }

    /// Reads the symbol that starts at the next token.
    fn begin(&self, cx: &mut Context, reading: &mut Reading) -> Result<Beginning, Halt> {
        let PhraseModel { text, prior, .. } = self.model;
        let position = reading.covered;
        let end = text.sequences[text.sequences.partition_point(|it| it.end <= position)].end;
        if reading.open.is_empty() {
            cx.factor((-prior.stop).ln_1p())?;
        }
        // Each open phrase with no part yet must leave a token for its second.
        let mut room = end - position - reading.open.iter().filter(|it| !it.has_a_part).count();
        let mut opened = 0;
        let token = text.tokens[position];
        let (symbol, length) = loop {
            match self.choose(cx, reading, &text.tokens[position..position + room])? {
                Choice::New => reading.open.push(Open { start: position, has_a_part: false }),
                Choice::Token => {
                    let uses = reading.token_uses.get(&token).map_or(1, |uses| uses + 1);
                    reading.token_uses.insert_mut(token, uses);
                    break (Symbol::Token(token), 1);
                }
                Choice::Reuse(index) => {
                    let alike = reading.phrases.get_mut(&[token, text.tokens[position + 1]]);
                    let known = &mut alike.expect("the choice came from this list")[index];
                    known.uses += 1;
                    break (Symbol::Rule(known.rule as usize), known.length as usize);
                }
            }
            (opened, room) = (opened + 1, room - 1);
        };
        reading.covered += length;
        let closed = self.close_phrases(cx, reading, room > length)?;
        Ok(Beginning { opened, symbol, closed })
    }

    /// Draws one of the choices that fit the start of `coming`, and corrects the weight.
    fn choose(
        &self,
        cx: &mut Context,
        reading: &Reading,
        coming: &[TokenId],
    ) -> Result<Choice, Halt> {
        let PhraseModel { text, prior, .. } = self.model;
        let uses = reading.token_uses.get(&coming[0]).copied().unwrap_or(0);
        let mut choices = vec![(Choice::Token, 1, prior.token(uses))];
        if let Some(pair) = coming.first_chunk() {
            choices.push((Choice::New, 0, prior.new_phrase(reading.counts.phrases)));
            for (index, known) in reading.phrases.get(pair).into_iter().flatten().enumerate() {
                let expansion = &text.tokens[known.start as usize..][..known.length as usize];
                if coming.starts_with(expansion) {
                    choices.push((Choice::Reuse(index), expansion.len(), prior.phrase(known.uses)));
                }
            }
        }
        let favour = |length| self.credit(reading.covered, reading.covered + length);
        let guide: Vec<_> =
            choices.iter().map(|&(_, length, weight)| weight * favour(length).exp()).collect();
        let (choice, length, _) = choices[cx.sample(Categorical::new(&guide))?];
        cx.factor(
            (guide.iter().sum::<f64>() / prior.total(reading.counts.symbols)).ln() - favour(length),
        )?;
        Ok(choice)
    }

    /// Gives a complete symbol to the innermost open phrase, and says how many phrases that ends.
    fn close_phrases(
        &self,
        cx: &mut Context,
        reading: &mut Reading,
        has_room: bool,
    ) -> Result<u32, Halt> {
        let before = reading.counts.phrases;
        reading.counts.symbols += 1;
        while let Some(open) = reading.open.last_mut() {
            if !std::mem::replace(&mut open.has_a_part, true) {
                break;
            }
            let closing = Bernoulli::new(reading.counts.closing());
            if !has_room {
                cx.observe(closing, true)?;
            } else if !cx.sample(closing)? {
                reading.counts.extensions += 1;
                break;
            }
            reading.counts.symbols += 1;
            reading.counts.phrases += 1;
            let (start, length) = (open.start as u32, (reading.covered - open.start) as u32);
            let known = Known { rule: reading.counts.phrases, start, length, uses: 1 };
            let pair = [0, 1].map(|index| self.model.text.tokens[open.start + index]);
            match reading.phrases.get_mut(&pair) {
                Some(alike) => alike.push(known),
                None => reading.phrases.insert_mut(pair, vec![known]),
            }
            reading.open.pop();
        }
        Ok(reading.counts.phrases - before)
    }
}
