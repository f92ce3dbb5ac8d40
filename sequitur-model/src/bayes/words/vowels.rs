//! Finds the vowels of an alphabet from the way that they alternate with the consonants.

use rustc_hash::FxHashSet;

use crate::bayes::text::Text;

/// A script with more signs than this writes syllables or words.
pub const LARGEST_ALPHABET: usize = 256;
/// With fewer distinct contexts for each token, some split alternates by chance.
const CONTEXTS_PER_TOKEN: usize = 20;
/// The correlation of neighbours' classes must be below this. In English it is about −0.5.
const ALTERNATION: f64 = -0.3;

/// Whether each token is a vowel, or `None` if the tokens do not fall into two alternating classes.
pub fn find(text: &Text) -> Option<Vec<bool>> {
    if text.alphabet > LARGEST_ALPHABET {
        return None;
    }
    // Counting each context once keeps a few frequent words from deciding.
    let contexts: FxHashSet<_> = text.slices().flat_map(|tokens| tokens.windows(4)).collect();
    let distinct = text.frequencies().iter().filter(|&&share| share > 0.0).count();
    if contexts.len() < CONTEXTS_PER_TOKEN * distinct {
        return None;
    }
    let mut neighbours = vec![vec![0.0; text.alphabet]; text.alphabet];
    for context in contexts.iter().filter(|context| context[1] != context[2]) {
        neighbours[context[1] as usize][context[2] as usize] += 1.0;
        neighbours[context[2] as usize][context[1] as usize] += 1.0;
    }
    let totals: Vec<f64> = neighbours.iter().map(|row| row.iter().sum()).collect();
    let sides: Vec<bool> = opposed(&neighbours, &totals).iter().map(|&sign| sign > 0.0).collect();

    let total: f64 = totals.iter().sum();
    let members = |side| (0..text.alphabet).filter(|&it| sides[it] == side).collect::<Vec<_>>();
    let share = |side| members(side).iter().map(|&token| totals[token]).sum::<f64>() / total;
    let class = members(true);
    let within: f64 = class
        .iter()
        .flat_map(|&one| class.iter().map(move |&other| (one, other)))
        .map(|(one, other)| neighbours[one][other])
        .sum();
    let correlation = (within / total - share(true).powi(2)) / (share(true) * share(false));

    // Vowels are fewer than consonants, in the text or in the alphabet.
    let bulk = |side| {
        let squares: f64 = members(side).iter().map(|&token| (totals[token] / total).powi(2)).sum();
        share(side).powi(3) / squares
    };
    let vowel_side = bulk(true) < bulk(false);
    (correlation < ALTERNATION).then(|| sides.iter().map(|&side| side == vowel_side).collect())
}

/// A number for each token that is as unlike its neighbours' as can be: the last eigenvector of
/// the walk from neighbour to neighbour, by power iteration.
fn opposed(neighbours: &[Vec<f64>], totals: &[f64]) -> Vec<f64> {
    const ROUNDS: usize = 200;
    (0..ROUNDS).fold(totals.to_vec(), |signs, _| {
        let contrast = |(token, row): (usize, &Vec<f64>)| {
            let around: f64 = row.iter().zip(&signs).map(|(count, sign)| count * sign).sum();
            if totals[token] > 0.0 { signs[token] - around / totals[token] } else { 0.0 }
        };
        neighbours.iter().enumerate().map(contrast).collect()
    })
}
