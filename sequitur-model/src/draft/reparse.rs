//! Rewrites every body as the cheapest sequence of the present symbols that spells it: the
//! "minimal grammar parsing" of Carrascosa, Coste, Gallé and Infante-Lopez (2011), with prices.

use std::ops::Range;

use super::matcher::{Matcher, START};
use super::{BREAK, Draft, Extent};

/// What a body costs: the sum over its symbols, and over the joints between them.
pub(crate) trait Prices {
    /// What any symbol costs, beside its own price.
    const FLAT: u64 = 0;

    fn symbol(&self, symbol: u32) -> u16;

    /// The cost of a joint between two terminals, whichever symbols they end and begin.
    fn joint(&self, _before: u32, _after: u32) -> u16 {
        0
    }
}

impl Draft {
    /// Parses all bodies again. Rules of over `longest` terminals stay just where they are, which
    /// bounds the work at each position.
    pub fn reparse(&self, longest: u16, prices: &impl Prices) -> Self {
        let spellings = Spellings::new(self, longest);
        let phrases = self.rules().filter(|&rule| spellings.of(rule).len() > 1).map(|rule| {
            let spelling = spellings.of(rule);
            (
                spelling,
                Choice { symbol: rule, length: spelling.len() as u16, price: prices.symbol(rule) },
            )
        });
        let matcher = Matcher::new(phrases.collect());
        let mut parser = Reparser {
            matcher: &matcher,
            found: Vec::new(),
            spellings: &spellings,
            costs: vec![0; (usize::from(longest) + 1).next_power_of_two()],
            choices: Vec::new(),
        };
        let mut draft = Self::without_rules(self.terminals);
        let mut text = Vec::new();
        for rule in self.rules() {
            for sequence in self.body(rule).split(|&symbol| symbol == BREAK) {
                text.clear();
                for &symbol in sequence {
                    text.extend_from_slice(spellings.of(symbol));
                }
                let shorter_than = if rule == self.start() { usize::MAX } else { text.len() };
                parser.parse(&text, shorter_than, prices, &mut draft.symbols);
                draft.symbols.push(BREAK);
            }
            draft.offsets.push(draft.symbols.len());
        }
        draft
    }
}

/// Each short rule's terminals. Any other symbol is spelt as itself.
struct Spellings {
    extents: Vec<Extent>,
    text: Vec<u32>,
    places: Vec<Range<usize>>,
}

impl Spellings {
    fn new(draft: &Draft, longest: u16) -> Self {
        let extents = draft.extents();
        let mut text: Vec<u32> = (0..draft.symbol_count() as u32).collect();
        let mut places: Vec<_> = (0..text.len()).map(|symbol| symbol..symbol + 1).collect();
        for rule in draft.parents_first().into_iter().rev() {
            if extents[rule as usize].length <= u32::from(longest) {
                let start = text.len();
                for &part in draft.body(rule) {
                    text.extend_from_within(places[part as usize].clone());
                }
                places[rule as usize] = start..text.len();
            }
        }
        Self { extents, text, places }
    }

    fn of(&self, symbol: u32) -> &[u32] {
        &self.text[self.places[symbol as usize].clone()]
    }
}

/// A symbol that a parse could end with.
#[derive(Clone, Copy)]
struct Choice {
    symbol: u32,
    length: u16,
    price: u16,
}

struct Reparser<'a> {
    matcher: &'a Matcher<Choice>,
    spellings: &'a Spellings,
    found: Vec<&'a [Choice]>,
    /// A ring of the least costs of the latest prefixes.
    costs: Vec<u64>,
    /// The last symbol in the cheapest parse of each prefix.
    choices: Vec<u32>,
}

impl Reparser<'_> {
    fn parse<P: Prices>(
        &mut self,
        text: &[u32],
        shorter_than: usize,
        prices: &P,
        parsed: &mut Vec<u32>,
    ) {
        let extents = &self.spellings.extents;
        let ring = self.costs.len() - 1;
        self.costs[0] = 0;
        self.choices.clear();
        let mut state = START;
        for stretch in text.chunks(256) {
            self.matcher.read(&mut state, stretch, &mut self.found);
            for (&token, &(mut rules)) in stretch.iter().zip(&self.found) {
                let end = self.choices.len() + 1;
                if rules.first().is_some_and(|rule| usize::from(rule.length) >= shorter_than) {
                    rules = &rules[1..];
                }
                let ending_in = |Choice { symbol, length, price }| {
                    (self.costs[(end - usize::from(length)) & ring] + u64::from(price), symbol)
                };
                let mut best =
                    ending_in(Choice { symbol: token, length: 1, price: prices.symbol(token) });
                for other in rules.iter().copied().map(ending_in) {
                    best = std::hint::select_unpredictable(other.0 < best.0, other, best);
                }
                let joint = text.get(end).map_or(0, |&next| {
                    prices.joint(extents[token as usize].last, extents[next as usize].first)
                });
                self.costs[end & ring] = best.0 + P::FLAT + u64::from(joint);
                self.choices.push(best.1);
            }
        }

        let start = parsed.len();
        let mut end = text.len();
        while end > 0 {
            let symbol = self.choices[end - 1];
            parsed.push(symbol);
            end -= self.spellings.of(symbol).len();
        }
        parsed[start..].reverse();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Uneven;

    impl Prices for Uneven {
        fn symbol(&self, symbol: u32) -> u16 {
            (5 + symbol * 7 % 11) as u16
        }

        fn joint(&self, before: u32, after: u32) -> u16 {
            (3 * before + after) as u16
        }
    }

    /// The least cost of `text`, by trying every phrase at every place.
    fn least_cost(text: &[u32], phrases: &[(u32, &[u32])]) -> u16 {
        let mut least = vec![0];
        for end in 1..=text.len() {
            let fitting = phrases.iter().filter(|(_, phrase)| text[..end].ends_with(phrase));
            let costs =
                fitting.map(|(symbol, phrase)| least[end - phrase.len()] + Uneven.symbol(*symbol));
            let joint = text.get(end).map_or(0, |&next| Uneven.joint(text[end - 1], next));
            least.push(costs.min().unwrap() + joint);
        }
        least[text.len()]
    }

    #[test]
    fn every_body_gets_its_cheapest_parse() {
        let mut random = ppl_infer::prelude::Random::new(1);
        for length in 0..300 {
            let input: Vec<u32> =
                (0..length).map(|_| random.below(2 + length % 2) as u32).collect();
            let draft = Draft::flat(3, input.iter().copied()).add_rules(|pair| pair.count).tidied();
            let (spellings, parsed) = (Spellings::new(&draft, 300), draft.reparse(300, &Uneven));
            let spell = |body: &[u32]| {
                body.iter().flat_map(|&part| spellings.of(part)).copied().collect::<Vec<_>>()
            };
            for rule in draft.rules() {
                let text = if rule == draft.start() { &input[..] } else { spellings.of(rule) };
                let mut phrases: Vec<(u32, &[u32])> = Vec::new();
                for symbol in (0..3).chain(draft.rules().skip(1)) {
                    let phrase = spellings.of(symbol);
                    let is_first = phrases.iter().all(|known| known.1 != phrase);
                    if is_first && (rule == draft.start() || phrase != text) {
                        phrases.push((symbol, phrase));
                    }
                }
                let body = parsed.body(rule);
                let joints = body.windows(2).map(|pair| {
                    let [left, right] =
                        [pair[0], pair[1]].map(|part| spellings.extents[part as usize]);
                    Uneven.joint(left.last, right.first)
                });
                let cost: u16 = body.iter().map(|&part| Uneven.symbol(part)).chain(joints).sum();
                assert_eq!((&spell(body)[..], cost), (text, least_cost(text, &phrases)));
            }
        }
    }
}
