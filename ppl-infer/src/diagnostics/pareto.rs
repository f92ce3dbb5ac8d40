//! How heavy the tail of a set of terms is (Vehtari, Simpson, Gelman, Yao and Gabry, 2024).

/// Whether a sum of `terms` rests on rare, large ones: their tail has no variance, and it is not so
/// well sampled that the largest hardly counts.
pub(crate) fn has_heavy_tail(terms: &[f64]) -> bool {
    const NO_VARIANCE: f64 = 0.5;
    const NOTABLE_SHARE: f64 = 0.02;
    let mut sizes: Vec<f64> = terms.iter().map(|term| term.abs()).collect();
    let largest = sizes.iter().copied().fold(0.0, f64::max);
    let squares: f64 = sizes.iter().map(|size| (size / largest).powi(2)).sum();
    let length = (sizes.len() / 5).min(3 * sizes.len().isqrt());
    // A largest term that recurs is a bound, as for a discrete value.
    let recurs = sizes.iter().filter(|&&size| size == largest).count() > 2;
    if length < 20 || recurs || squares.recip() < NOTABLE_SHARE {
        return false;
    }
    let (tail, &mut threshold, _) =
        sizes.select_nth_unstable_by(length, |left, right| right.total_cmp(left));
    tail.sort_unstable_by(f64::total_cmp);
    tail.iter_mut().for_each(|size| *size = (*size - threshold) / largest);
    fit_pareto(tail).0 > NO_VARIANCE
}

/// The shape k and the scale of a generalised Pareto distribution for `excesses`, which are sorted
/// (Zhang and Stephens, 2009). The shape is drawn toward ½ as by ten more points.
///
/// # Panics
/// If there are under two.
pub fn fit_pareto(excesses: &[f64]) -> (f64, f64) {
    let count = excesses.len() as f64;
    let (quartile, largest) =
        (excesses[(count / 4.0 + 0.5) as usize - 1], excesses[excesses.len() - 1]);
    let shape =
        |slope: f64| excesses.iter().map(|excess| (-slope * excess).ln_1p()).sum::<f64>() / count;
    let points = 30 + excesses.len().isqrt();
    let slope = |point| {
        largest.recip() + (1.0 - (points as f64 / (point as f64 + 0.5)).sqrt()) / (3.0 * quartile)
    };
    let slopes: Vec<f64> = (0..points).map(slope).collect();
    let fitness = |&slope: &f64| {
        let shape = shape(slope);
        count * ((-slope / shape).ln() - shape - 1.0)
    };
    let mut weights: Vec<f64> = slopes.iter().map(fitness).collect();
    crate::weights::normalise(&mut weights);
    let slope: f64 = slopes.iter().zip(&weights).map(|(slope, weight)| slope * weight).sum();
    let shape = shape(slope);
    ((count * shape + 5.0) / (count + 10.0), -shape / slope)
}
