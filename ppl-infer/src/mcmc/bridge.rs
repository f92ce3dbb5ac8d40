//! The evidence from draws of the posterior, by bridge sampling (Meng and Wong, 1996).

use ppl_core::handler::Runner;

use super::atlas::Atlas;
use crate::diagnostics::variance_of_mean;
use crate::error::Error;
use crate::execution::record::Execution;
use crate::execution::structure::Structures;
use crate::transition::Target;

/// Draws of the fit for each draw of the posterior. They are much the cheaper.
const OFFERS: usize = 8;

/// The log evidence and its error, from `draws` of equal weight in which only neighbours are related.
/// Half of them are fitted, and the rest compared with draws of that fit. `None` if those hardly
/// overlap.
///
/// # Errors
/// Says that it was interrupted.
pub fn bridge(
    target: &mut Target,
    draws: &[&Execution],
    runner: &mut Runner,
) -> Result<Option<(f64, f64)>, Error> {
    let (fitted, held) = draws.split_at(draws.len() / 2);
    // A fit of discrete choices alone only repeats the particles, and so hides what they have lost.
    let is_smooth = |own: &&Execution| own.choices().any(|(_, own)| own.support.dimension() > 0);
    if fitted.len() < 100
        || !fitted.iter().any(is_smooth)
        || !draws.iter().all(|own| Atlas::covers(target, own))
    {
        return Ok(None);
    }
    let (atlas, point) = (Atlas::fit(Structures::of(fitted), fitted), &mut Vec::new());
    let of_posterior: Vec<f64> = held.iter().map(|own| atlas.log_weight(own, point)).collect();
    let offers = (0..OFFERS * held.len()).map(|_| atlas.offer(point, target, runner));
    let of_fit = match offers.collect::<Result<Vec<f64>, _>>() {
        // The fit's tails reach where the model's own draws never go.
        Err(Error::Model(_)) => return Ok(None),
        other => other?,
    };
    // The chance that a draw with this weight is the posterior's, and not the fit's.
    let chance = |log_weight: f64, log_evidence: f64| {
        (1.0 + OFFERS as f64 * (log_evidence - log_weight).exp()).recip()
    };
    let mistakes = |log_evidence: f64| -> [Vec<f64>; 2] {
        [
            of_posterior.iter().map(|&own| 1.0 - chance(own, log_evidence)).collect(),
            of_fit.iter().map(|&own| chance(own, log_evidence)).collect(),
        ]
    };
    // At the evidence, each kind is taken for the other as often.
    let finite = of_posterior.iter().copied().filter(|own| own.is_finite());
    let mut low = finite.clone().fold(f64::INFINITY, f64::min) - 20.0;
    let mut high = finite.fold(f64::NEG_INFINITY, f64::max) + 20.0;
    for _ in 0..32 {
        let middle = low.midpoint(high);
        let [under, over] = mistakes(middle).map(|own| own.iter().sum::<f64>());
        (low, high) = if under < over { (middle, high) } else { (low, middle) };
    }
    let [under, over] = mistakes(low);
    let overlap: f64 = over.iter().sum();
    let variance = |terms: Vec<f64>, batches| {
        let even = (terms.len() as f64).recip();
        variance_of_mean(terms.iter().map(|own| own / overlap - even).collect(), batches)
    };
    Ok((overlap > 30.0).then(|| (low, (variance(under, Some(16)) + variance(over, None)).sqrt())))
}
