//! Pareto-smoothed importance sampling (Vehtari, Simpson, Gelman, Yao and Gabry, 2024).

use ppl_infer::summary::fit_pareto;

/// Replaces the largest of `log_weights` by the quantiles of a generalised Pareto distribution, and
/// gives its shape k. The draws are worth `efficiency` times their number. With too few distinct
/// weights for a fit, k is infinite.
pub(super) fn smooth(log_weights: &mut [f64], efficiency: f64) -> f64 {
    const SHORTEST_TAIL: usize = 5;
    let count = log_weights.len() as f64;
    let largest = log_weights.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    log_weights.iter_mut().for_each(|own| *own -= largest);
    if log_weights.iter().all(|&own| own > -1e-12) {
        return 0.0;
    }
    let length = (count / 5.0).min(3.0 * (count / efficiency).sqrt()).ceil() as usize;
    let mut order: Vec<usize> = (0..log_weights.len()).collect();
    let (tail, &mut edge, _) = order.select_nth_unstable_by(length, |&left, &right| {
        log_weights[right].total_cmp(&log_weights[left])
    });
    let cutoff = log_weights[edge].max(f64::MIN_POSITIVE.ln());
    tail.sort_unstable_by(|&left, &right| log_weights[left].total_cmp(&log_weights[right]));
    let tail = &tail[tail.partition_point(|&own| log_weights[own] <= cutoff)..];
    if tail.len() < SHORTEST_TAIL {
        return f64::INFINITY;
    }
    let excesses: Vec<_> = tail.iter().map(|&own| log_weights[own].exp() - cutoff.exp()).collect();
    let (shape, scale) = fit_pareto(&excesses);
    if !(shape.is_finite() && scale > 0.0) {
        return f64::INFINITY;
    }
    for (rank, &own) in tail.iter().enumerate() {
        let depth = -(-(rank as f64 + 0.5) / tail.len() as f64).ln_1p();
        let quantile = if shape == 0.0 { depth } else { (shape * depth).exp_m1() / shape };
        log_weights[own] = (scale * quantile + cutoff.exp()).ln().min(0.0);
    }
    shape
}
