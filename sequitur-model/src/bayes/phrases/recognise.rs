//! The recognition closure.

use ppl_infer::prelude::{Bernoulli, Categorical, Context, Halt};
use rpds::HashTrieMapSync;
use rustc_hash::FxBuildHasher;

use super::PhraseModel;
use super::derivation::Derivation;
use super::guide::Guide;
use super::prior::Counts;
use crate::TokenId;
use crate::{Grammar, Symbol};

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
    /// The nats that it was fined for departing from the guide's plan. They come back at the end.
    fines: f64,
}

#[derive(Clone, Copy)]
enum Choice {
    Token,
    Reuse(usize),
    New,
}

/// A choice that fits, with its weight under the prior and what the guide makes of it.
#[derive(Clone, Copy)]
struct Candidate {
    choice: Choice,
    weight: f64,
    /// A factor on its chance of being drawn, which the execution's weight undoes at once.
    favour: f64,
    fine: f64,
}

impl PhraseModel {
    /// The same posterior and evidence as [`generate`](Self::generate), with no execution wasted:
    /// it reads a token a step, and proposes only the symbols that match and fit.
    ///
    /// # Errors
    /// Halts as any effect does.
    pub fn recognise(&self, cx: &mut Context) -> Result<Grammar<TokenId>, Halt> {
        self.recognise_with(cx, &self.guide)
    }

    /// A symbol is favoured by the guide's credit for the tokens that it covers, and its weight is
    /// spread over their steps.
    pub(super) fn recognise_with(
        &self,
        cx: &mut Context,
        guide: &Guide,
    ) -> Result<Grammar<TokenId>, Halt> {
        let reader = Reader { model: self, guide };
        let start = Reading {
            covered: 0,
            counts: Counts::default(),
            open: Vec::new(),
            token_uses: HashTrieMapSync::new_with_hasher_and_ptr_kind(FxBuildHasher),
            phrases: HashTrieMapSync::new_with_hasher_and_ptr_kind(FxBuildHasher),
        };
        let steps = cx.scan(start, 0..self.text.tokens.len(), |cx, mut reading, position| {
            let owing = guide.credit(position, reading.covered);
            let is_new = position == reading.covered;
            let beginning = is_new.then(|| reader.begin(cx, &mut reading)).transpose()?;
            cx.factor(guide.credit(position + 1, reading.covered) - owing)?;
            Ok((reading, beginning))
        })?;
        let fines: f64 = steps.iter().flatten().map(|beginning| beginning.fines).sum();
        cx.factor(self.text.sequences.len() as f64 * self.prior.stop.ln() + fines)?;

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
    guide: &'a Guide,
}

impl Reader<'_> {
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
        let (mut opened, mut fines) = (0, 0.0);
        let token = text.tokens[position];
        let (symbol, length) = loop {
            let (choice, fine) =
                self.choose(cx, reading, &text.tokens[position..position + room])?;
            fines += fine;
            match choice {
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
        let (closed, fine) = self.close_phrases(cx, reading, room > length)?;
        Ok(Beginning { opened, symbol, closed, fines: fines + fine })
    }

    /// Draws one of the choices that fit the start of `coming`, corrects the weight, and gives the
    /// choice with its fine.
    fn choose(
        &self,
        cx: &mut Context,
        reading: &Reading,
        coming: &[TokenId],
    ) -> Result<(Choice, f64), Halt> {
        let PhraseModel { text, prior, .. } = self.model;
        let (start, depth) = (reading.covered, reading.open.len());
        let symbol = |choice, length: usize, weight| Candidate {
            choice,
            weight,
            favour: self.guide.credit(start, start + length).exp(),
            fine: self.guide.fine_to_cover(start, start + length, depth),
        };
        let uses = reading.token_uses.get(&coming[0]).copied().unwrap_or(0);
        let total = prior.total(reading.counts.symbols);
        let mut candidates = vec![symbol(Choice::Token, 1, prior.token(uses))];
        if let Some(pair) = coming.first_chunk() {
            for (index, known) in reading.phrases.get(pair).into_iter().flatten().enumerate() {
                let expansion = &text.tokens[known.start as usize..][..known.length as usize];
                if coming.starts_with(expansion) {
                    let weight = prior.phrase(known.uses);
                    candidates.push(symbol(Choice::Reuse(index), expansion.len(), weight));
                }
            }
            // A new phrase must start with one of those symbols, so it shares their prospects.
            let weight = prior.new_phrase(reading.counts.phrases);
            let prospects: f64 = candidates.iter().map(|it| it.weight * it.favour).sum();
            let (favour, fine) =
                (prospects / (total - weight), self.guide.fine_to_open(start, depth));
            candidates.push(Candidate { choice: Choice::New, weight, favour, fine });
        }
        let guided = |it: &Candidate| it.weight * it.favour * (-it.fine).exp();
        let weights: Vec<f64> = candidates.iter().map(guided).collect();
        let Candidate { choice, favour, fine, .. } =
            candidates[cx.sample(Categorical::new(&weights))?];
        cx.factor((weights.iter().sum::<f64>() / (total * favour)).ln())?;
        Ok((choice, fine))
    }

    /// Gives a complete symbol to the innermost open phrase, and gives the number of phrases that
    /// this ends, with the fine for it.
    fn close_phrases(
        &self,
        cx: &mut Context,
        reading: &mut Reading,
        has_room: bool,
    ) -> Result<(u32, f64), Halt> {
        let (before, mut fines) = (reading.counts.phrases, 0.0);
        reading.counts.symbols += 1;
        while let (depth, Some(open)) = (reading.open.len(), reading.open.last_mut()) {
            if !std::mem::replace(&mut open.has_a_part, true) {
                break;
            }
            let closing = reading.counts.closing();
            let fine = |closes| self.guide.fine_to_close(reading.covered, depth, closes);
            let ends = closing * (-fine(true)).exp();
            let goes_on = if has_room { (1.0 - closing) * (-fine(false)).exp() } else { 0.0 };
            let closes = !has_room || cx.sample(Bernoulli::new(ends / (ends + goes_on)))?;
            cx.factor((ends + goes_on).min(1.0).ln())?;
            fines += fine(closes);
            if !closes {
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
        Ok((reading.counts.phrases - before, fines))
    }
}
