//! Weighted moments, and the Monte Carlo error of a weighted mean.

/// Of values with weights that sum to one. Nothing cancels or overflows that need not.
pub(crate) fn mean_and_sd(points: impl Iterator<Item = (f64, f64)> + Clone) -> (f64, f64) {
    // Measuring from the heaviest value keeps a constant exact, and the digits where the weight is.
    let finite = points.clone().filter(|(value, _)| value.is_finite());
    let origin =
        finite.reduce(|best, own| if own.1 > best.1 { own } else { best }).map_or(0.0, |own| own.0);
    // The distance between two floats may not be one, but half of it is.
    let halves =
        |from: f64| points.clone().map(move |(value, weight)| (value / 2.0 - from / 2.0, weight));
    let (sum, total) = halves(origin)
        .fold((0.0, 0.0), |all, (half, weight)| (all.0 + weight * half, all.1 + weight));
    let mean = origin + sum / total + sum / total;
    let terms = || halves(mean).map(|(half, weight)| half.abs() * weight.sqrt());
    let scale = terms().fold(f64::MIN_POSITIVE, f64::max);
    (mean, 2.0 * (scale * terms().map(|term| (term / scale).powi(2)).sum::<f64>().sqrt()))
}

/// The variance of a sum of independent terms, which have been centred on their own mean.
pub(crate) fn variance_of_sum(terms: &[f64]) -> f64 {
    let count = terms.len() as f64;
    terms.iter().map(|term| term * term).sum::<f64>() * count / (count - 1.0)
}

/// The variance of a self-normalised mean, from each draw's weight × (value − mean).
///
/// For independent draws it is the sum of their squares. SMC's particles are not independent, but
/// resampling keeps them in the order of their ancestors, so each family is a run of neighbours.
/// Summing a family's terms before squaring gives its true share of the variance (Chan and Lai,
/// 2013). Runs of 1, 2, 4, … neighbours stand in for the families of each generation, down to
/// `fewest_batches` runs, and the largest estimate is taken, as each misses the older kinship.
pub(crate) fn variance_of_mean(mut terms: Vec<f64>, fewest_batches: Option<usize>) -> f64 {
    let mut largest = variance_of_sum(&terms);
    let Some(fewest) = fewest_batches else { return largest };
    let batched =
        |terms: &[f64], size| terms.chunks(size).map(|run| run.iter().sum()).collect::<Vec<f64>>();
    if terms.len() > fewest {
        largest = largest.max(variance_of_sum(&batched(&terms, terms.len().div_ceil(fewest))));
    }
    while terms.len() >= 4 * fewest {
        terms = batched(&terms, 2);
        largest = largest.max(variance_of_sum(&terms));
    }
    largest
}
