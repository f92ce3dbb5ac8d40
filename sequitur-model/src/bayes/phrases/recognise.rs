//! The recognition closure.

use ppl_infer::prelude::{Categorical, Context, Distribution, Halt};
use rpds::HashTrieMapSync;
use rustc_hash::FxBuildHasher;

use super::PhraseModel;
use super::derivation::{STEP, Step, grammar_of};
use super::prior::Counts;
use crate::{Grammar, TokenId};

/// A chain keeps the state after each stage. So that those stay small together, a stage reads one
/// more token for each unit of the cube of the text's length over this.
const LONG: f64 = 32_768.0;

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
    number: u32,
    start: u32,
    length: u32,
    uses: u32,
}

/// The steps of one stage, each with the nats that it was fined for departing from the guide's plan.
type Taken = Vec<(Step, f64)>;

/// A step that fits, with its probability under the prior and what the guide makes of it.
#[derive(Clone, Copy)]
struct Bid {
    step: Step,
    probability: f64,
    /// A factor on its chance of being drawn, which the execution's weight undoes at once.
    favour: f64,
    /// The same in nats against it, which are undone only at the end.
    fine: f64,
}

impl PhraseModel {
    /// The same posterior and evidence as [`generate`](Self::generate), with no execution wasted:
    /// it reads a token a stage (several, past 32,767), and proposes only what matches and fits.
    ///
    /// # Errors
    /// Halts as any effect does.
    pub fn recognise(&self, cx: &mut Context) -> Result<Grammar<TokenId>, Halt> {
        // Narrow nodes make a change cheap.
        fn map<K: Eq + std::hash::Hash, V>() -> HashTrieMapSync<K, V, FxBuildHasher> {
            HashTrieMapSync::new_with_hasher_and_degree_and_ptr_kind(FxBuildHasher, 8)
        }
        let (covered, counts, open) = Default::default();
        let start = Reading { covered, counts, open, token_uses: map(), phrases: map() };
        let length = self.text.tokens.len();
        let stride = 1 + (length as f64 / LONG).powi(3) as usize;
        let stages = cx.scan(start, (0..length).step_by(stride), |cx, mut reading, position| {
            // A symbol is favoured by the credit for its tokens, so its weight is spread over them.
            let owing = self.guide.credit(position, reading.covered);
            let (end, mut taken) = (length.min(position + stride), Taken::new());
            while reading.covered < end {
                self.read_symbol(cx, &mut reading, &mut taken)?;
            }
            cx.factor(self.guide.credit(end, reading.covered) - owing)?;
            Ok((reading, taken))
        })?;
        let fines: f64 = stages.iter().flatten().map(|&(_, fine)| fine).sum();
        cx.factor(self.text.sequences.len() as f64 * self.prior.stop.ln() + fines)?;
        Ok(grammar_of(&self.text, stages.iter().flatten().map(|&(step, _)| step)))
    }

    /// Reads the symbol that starts at the next token, with the phrases that it opens and ends.
    fn read_symbol(
        &self,
        cx: &mut Context,
        reading: &mut Reading,
        taken: &mut Taken,
    ) -> Result<(), Halt> {
        let (Self { text, prior, .. }, start) = (self, reading.covered);
        let end = text.sequences[text.sequences.partition_point(|it| it.end <= start)].end;
        if reading.open.is_empty() {
            cx.factor((-prior.stop).ln_1p())?;
        }
        // Each open phrase with no part yet must leave a token for its second.
        let mut limit = end - reading.open.iter().filter(|it| !it.has_a_part).count();
        while reading.covered == start {
            let step = choose(cx, &self.symbols(reading, &text.tokens[start..limit]), taken)?;
            reading.take(step, &text.tokens);
            limit -= usize::from(step == Step::Open);
        }
        while let Some(open) = reading.open.last_mut()
            && std::mem::replace(&mut open.has_a_part, true)
        {
            let (depth, closing) = (reading.open.len(), reading.counts.closing());
            let bids = [(true, closing), (false, 1.0 - closing)].map(|(ends, probability)| {
                let fine = self.guide.fine_to_close(reading.covered, depth, ends);
                Bid { step: Step::Ends(ends), probability, favour: 1.0, fine }
            });
            let step = choose(cx, &bids[..if reading.covered < limit { 2 } else { 1 }], taken)?;
            reading.take(step, &text.tokens);
            if step == Step::Ends(false) {
                break;
            }
        }
        Ok(())
    }

    /// The symbols that fit the start of `coming`.
    fn symbols(&self, reading: &Reading, coming: &[TokenId]) -> Vec<Bid> {
        let Self { text, prior, guide, .. } = self;
        let (start, depth) = (reading.covered, reading.open.len());
        let total = prior.total(reading.counts.symbols);
        let bid = |step, length: usize, weight: f64| Bid {
            step,
            probability: weight / total,
            favour: guide.credit(start, start + length).exp(),
            fine: guide.fine_to_cover(start, start + length, depth),
        };
        let uses = reading.token_uses.get(&coming[0]).copied().unwrap_or(0);
        let mut bids = vec![bid(Step::Token(coming[0]), 1, prior.token(uses))];
        let Some(pair) = coming.first_chunk() else { return bids };
        for known in reading.phrases.get(pair).into_iter().flatten() {
            let made = &text.tokens[known.start as usize..][..known.length as usize];
            if coming.starts_with(made) {
                bids.push(bid(Step::Reuse(known.number), made.len(), prior.phrase(known.uses)));
            }
        }
        // A new phrase must start with one of those symbols, so it shares their prospects.
        let probability = prior.new_phrase(reading.counts.phrases) / total;
        let prospects: f64 = bids.iter().map(|it| it.probability * it.favour).sum();
        let (favour, fine) = (prospects / (1.0 - probability), guide.fine_to_open(start, depth));
        bids.push(Bid { step: Step::Open, probability, favour, fine });
        bids
    }
}

/// Draws one of the bids as the guide weighs them, and corrects the weight but for the fine.
fn choose(cx: &mut Context, bids: &[Bid], taken: &mut Taken) -> Result<Step, Halt> {
    let guided = |it: &Bid| (it.step.number(), it.probability * it.favour * (-it.fine).exp());
    let (numbers, weights): (Vec<_>, Vec<_>) = bids.iter().map(guided).unzip();
    let drawn = cx.sample(Categorical::new(&weights).over(&numbers).named(STEP))?;
    let Bid { step, favour, fine, .. } =
        bids[numbers.iter().take_while(|&&number| number != drawn).count()];
    cx.factor((weights.iter().sum::<f64>() / favour).ln())?;
    taken.push((step, fine));
    Ok(step)
}

impl Reading {
    fn take(&mut self, step: Step, tokens: &[TokenId]) {
        let pair = |start: usize| [tokens[start], tokens[start + 1]];
        self.counts.add(step);
        match step {
            Step::Open => self.open.push(Open { start: self.covered, has_a_part: false }),
            Step::Token(token) => {
                self.token_uses.insert_mut(token, self.token_uses.get(&token).map_or(1, |n| n + 1));
                self.covered += 1;
            }
            Step::Reuse(number) => {
                let mut alike = self.phrases.get_mut(&pair(self.covered)).into_iter().flatten();
                let known = alike.find(|it| it.number == number).expect("it was among the bids");
                known.uses += 1;
                self.covered += known.length as usize;
            }
            Step::Ends(false) => {}
            Step::Ends(true) => {
                let Open { start, .. } = self.open.pop().expect("a phrase is open");
                let (number, length) = (self.counts.phrases, (self.covered - start) as u32);
                let known = Known { number, start: start as u32, length, uses: 1 };
                match self.phrases.get_mut(&pair(start)) {
                    Some(alike) => alike.push(known),
                    None => self.phrases.insert_mut(pair(start), vec![known]),
                }
            }
        }
    }
}
