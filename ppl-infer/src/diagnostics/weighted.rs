//! The Monte Carlo error of a weighted mean.

/// Of values with weights that sum to one.
pub(crate) fn mean_and_variance(points: impl Iterator<Item = (f64, f64)> + Clone) -> (f64, f64) {
    // Measuring from one of the values keeps the variance of a constant at exactly zero.
    let origin =
        points.clone().map(|(value, _)| value).find(|value| value.is_finite()).unwrap_or(0.0);
    let mean =
        origin + points.clone().map(|(value, weight)| weight * (value - origin)).sum::<f64>();
    (mean, points.map(|(value, weight)| weight * (value - mean).powi(2)).sum())
}

/// The variance of a self-normalised mean, from each draw's weight × (value − mean).
///
/// For independent draws it is the sum of their squares. SMC's particles are not independent, but
/// resampling keeps them in the order of their ancestors, so each family is a run of neighbours.
/// Summing a family's terms before squaring gives its true share of the variance (Chan and Lai,
/// 2013). Runs of 1, 2, 4, … neighbours stand in for the families of each generation, down to
/// `fewest_batches` runs, and the largest estimate is taken, as each misses the older kinship.
pub(crate) fn variance_of_mean(mut terms: Vec<f64>, fewest_batches: Option<usize>) -> f64 {
    let estimate = |terms: &[f64]| {
        let count = terms.len() as f64;
        terms.iter().map(|term| term * term).sum::<f64>() * count / (count - 1.0)
    };
    let mut largest = estimate(&terms);
    let Some(fewest) = fewest_batches else { return largest };
    let batched =
        |terms: &[f64], size| terms.chunks(size).map(|run| run.iter().sum()).collect::<Vec<f64>>();
    if terms.len() > fewest {
        largest = largest.max(estimate(&batched(&terms, terms.len().div_ceil(fewest))));
    }
    while terms.len() >= 4 * fewest {
        terms = batched(&terms, 2);
        largest = largest.max(estimate(&terms));
    }
    largest
}
