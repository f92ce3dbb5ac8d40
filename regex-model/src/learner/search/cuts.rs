//! Where the first item of a row could end, in each of some texts.

use super::agenda::{IndexSet, Reach, Search};
use crate::learner::pattern::{Sort, tokens};
use crate::learner::repertoire::MARKS;
use crate::learner::typing::Span;

/// How many of the first tokens of a text are tried as landmarks.
const LANDMARKS: usize = 4;
/// Up to this many characters are tried as an item of a fixed length.
const FIXED: usize = 4;

/// The length of the first part of each text.
pub(super) type Cut = Vec<usize>;

impl Search<'_> {
    /// Only a far reach cuts a run of one class in two.
    pub(super) fn cuts(&mut self, spans: &[Span], reach: Reach) -> IndexSet<Cut> {
        let (all, model) = (self.text.clone(), self.model);
        let texts: Vec<&[char]> = spans.iter().map(|span| &all[span.clone()]).collect();
        let mut cuts = IndexSet::default();
        let mut add = |cut: &dyn Fn(&[char]) -> usize| {
            cuts.insert(texts.iter().map(|text| cut(text).min(text.len())).collect::<Cut>());
        };
        let run = |text: &[char], test: &dyn Fn(char) -> bool| {
            text.iter().take_while(|&&c| test(c)).count()
        };
        let run_back = |text: &[char], test: &dyn Fn(char) -> bool| {
            text.iter().rev().take_while(|&&c| test(c)).count()
        };
        let token = |text: &[char]| tokens(text).next().map_or(0, <[_]>::len);
        let block = |c| model.repertoire.block(c);
        add(&|text| text.len());
        add(&token);
        add(&|text| run(text, &|c| c != ' '));

        // What all the texts start or end with.
        let first = texts[0];
        let shared = |text: &&[char]| text.iter().zip(first).take_while(|(a, b)| a == b).count();
        let prefix = texts.iter().map(shared).min().unwrap_or(0);
        let is_settled = texts.len() > 2
            && prefix > 0
            && Sort::of(first[0]) != Sort::Number
            && texts.iter().all(|text| token(text) <= prefix && text.get(1) != text.first());
        add(&|_| prefix.min(token(first)));
        let suffix = common_suffix(&texts);
        add(&|text| text.len() - suffix);

        if !is_settled {
            // A run of one character or class, less the end of it that may be another item.
            add(&|text| run(text, &|c| c == text[0] && reach == Reach::Far));
            let starts: IndexSet<char> =
                texts.iter().filter_map(|text| text.first().copied()).collect();
            for &start in
                starts.iter().take(3).filter(|&&c| reach == Reach::Far || Sort::of(c) == Sort::Mark)
            {
                add(&|text| run(text, &|c| c == start));
                add(&|text| usize::from(text.first() == Some(&start)));
            }
            let classes = model.prior.forms.named.iter().filter(|(sort, _)| {
                *sort != Sort::Set && (*sort != Sort::Wide || reach == Reach::Far)
            });
            for (sort, set) in classes {
                let length = |text: &[char]| run(text, &|c| set.contains(c));
                add(&length);
                if reach == Reach::Near
                    || *sort == Sort::Wide && !set.contains('a')
                    || !starts.iter().all(|&c| set.contains(c))
                {
                    continue;
                }
                let runs: Vec<&[char]> = texts.iter().map(|text| &text[..length(text)]).collect();
                let shortest = runs.iter().map(|run| run.len()).min().unwrap_or(0);
                for count in (1..=FIXED.min(shortest)).chain([shortest]) {
                    add(&|_| count);
                    add(&|text| length(text) - count);
                }
                let suffix = common_suffix(&runs);
                add(&|text| length(text) - suffix);
                let less_tail = |text: &[char], alike: &dyn Fn(char, char) -> bool| {
                    let run = &text[..length(text)];
                    run.len() - run_back(run, &|c| alike(c, run[run.len() - 1]))
                };
                add(&|text| less_tail(text, &|a, b| a == b));
                add(&|text| less_tail(text, &|a, b| block(a) == block(b)));
            }
            // Up to a character that every text holds.
            let is_common =
                |c: &&char| block(**c) != MARKS && texts.iter().all(|text| text.contains(c));
            let common: IndexSet<&char> = first.iter().take(24).filter(is_common).collect();
            for &&landmark in common.iter().take(LANDMARKS).filter(|_| reach == Reach::Far) {
                add(&|text| run(text, &|c| c != landmark));
            }
        }

        // Up to a token that all the texts hold, or up to and past a mark that some do.
        let mut landmarks = IndexSet::default();
        for text in [first, texts[texts.len() - 1]] {
            landmarks.extend(tokens(text).take(if is_settled { 1 } else { LANDMARKS }));
        }
        let holds = |text: &[char], wanted: &[char]| tokens(text).any(|token| token == wanted);
        let common = tokens(first).take(40).filter(|it| texts.iter().all(|text| holds(text, it)));
        if !is_settled {
            landmarks.extend(common.clone().take(2).chain(common.clone().find(|it| it.len() > 1)));
        }
        for landmark in landmarks {
            let until =
                |text: &[char]| tokens(text).take_while(|&it| it != landmark).map(<[_]>::len).sum();
            let is_everywhere = texts.iter().all(|text| holds(text, landmark));
            if is_everywhere {
                add(&until);
                add(&|text| {
                    let after = tokens(text).rev().take_while(|&it| it != landmark);
                    text.len() - landmark.len() - after.map(<[_]>::len).sum::<usize>()
                });
            } else if Sort::of(landmark[0]) == Sort::Mark {
                add(&until);
                add(&|text| if holds(text, landmark) { until(text) + 1 } else { 0 });
            } else {
                add(&|text| if text.starts_with(landmark) { landmark.len() } else { 0 });
            }
        }

        let filled: Vec<&Span> = spans.iter().filter(|span| !span.is_empty()).collect();
        for field in filled.first().map_or_else(Vec::new, |span| self.fields_at(span.start)) {
            let longest = |span: &Span| {
                self.field_ends(field, span.start).iter().copied().rfind(|&n| n <= span.len())
            };
            let cut: Option<Cut> = spans.iter().map(longest).collect();
            cuts.extend(cut);
        }
        cuts.retain(|cut| cut.iter().any(|&length| length > 0));
        self.reader.typist.work += 8 * cuts.len() * spans.len();
        cuts
    }
}

pub(super) fn common_suffix(texts: &[&[char]]) -> usize {
    let shared = |text: &&[char]| {
        text.iter().rev().zip(texts[0].iter().rev()).take_while(|(a, b)| a == b).count()
    };
    texts.iter().map(shared).min().unwrap_or(0)
}

/// The parts of `spans` before `cut` and after it.
pub(super) fn split(spans: &[Span], cut: &Cut) -> (Vec<Span>, Vec<Span>) {
    let parts = |(span, length): (&Span, &usize)| {
        (span.start..span.start + length, span.start + length..span.end)
    };
    spans.iter().zip(cut).map(parts).unzip()
}
