//! Fits a metric to draws and their gradients.
//!
//! The covariance of the draws and the inverse of that of the gradients both estimate a normal
//! posterior's. Their geometric mean is exact for it after as many draws as it has dimensions, and
//! otherwise minimises the Fisher divergence (Seyboldt, Carlson and Carpenter's nutpie).

use super::bend::Bend;
use super::matrix::{Matrix, dots, eigen, identity, orthonormalise, scale_rows, times, transpose};
use super::metric::Metric;
use super::vector::add_scaled;

/// Up to this many coordinates, a dense metric costs next to nothing.
const FEW: usize = 16;
/// Up to this many it costs little, once there are the draws for it.
const SOME: usize = 48;
/// Added to both covariances, so that a direction which no draw has explored keeps its scale.
const RIDGE: f64 = 1e-7;

/// What it may cost, in multiplications.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub fitting: usize,
    pub each_step: usize,
}

/// A coordinate that has not varied keeps its `old` scale.
pub(super) fn fit(
    [mut draws, mut gradients]: [Matrix; 2],
    dimension: usize,
    old: &Metric,
    budget: Budget,
) -> Metric {
    let bends = Bend::fit(&draws, &gradients, dimension);
    for (draw, gradient) in draws.iter_mut().zip(&mut gradients) {
        bends.iter().for_each(|bend| _ = bend.straighten(draw, gradient));
    }
    let is_small = dimension <= FEW || dimension <= SOME.min(draws.len() / 2);
    // Among many coordinates, the step can bear a few that are too narrow, while one that is too wide
    // holds up the whole chain.
    let lean = if is_small { 0.5 } else { 0.75 };
    let (spread, steepness) = (centre(&mut draws), centre(&mut gradients));
    let own_scale = |index: usize| {
        scale(spread[index], steepness[index], lean).unwrap_or_else(|| old.scales[index])
    };
    let mut metric = Metric { bends, ..Metric::diagonal((0..dimension).map(own_scale).collect()) };
    for (draw, gradient) in draws.iter_mut().zip(&mut gradients) {
        for ((x, slope), scale) in
            draw.iter_mut().zip(gradient).zip(&*metric.scales).take(dimension)
        {
            (*x, *slope) = (*x / scale, *slope * scale);
        }
    }

    // With many coordinates, most directions that stand out are noise. So the stretch along each is
    // measured on draws that had no part in finding it.
    let held = if is_small { 0 } else { draws.len() / 3 };
    let mut held_out =
        [&mut draws, &mut gradients].map(|rows| rows.drain(..held).collect::<Matrix>());
    let cost = |size: usize| 100 * size.pow(3) + 12 * size * draws.len() * dimension;
    // A good metric makes trajectories cheap, which must not leave too little to find it again.
    let needed = if old.directions.is_empty() { 0 } else { 2 * old.directions.len() + 6 };
    let is_affordable = |&size: &usize| is_small || size <= needed || cost(size) <= budget.fitting;
    let size = (2..=dimension.min(2 * draws.len())).take_while(is_affordable).last();
    let Some(size) = size.filter(|&size| is_small || size >= 4 && held >= 3) else { return metric };
    let (mut stretches, directions) = directions([&mut draws, &mut gradients], dimension, size);
    if !is_small {
        let bulk = remeasure(&mut stretches, &directions, &mut held_out, (dimension, lean));
        metric.scales.iter_mut().for_each(|scale| *scale *= bulk);
    }

    // A direction that is nearly right is not worth its cost.
    let notable = if is_small { 0.25 } else { 0.55 };
    let mut found: Vec<_> = directions.into_iter().zip(stretches).collect();
    found.retain(|(_, stretch)| stretch.is_normal() && stretch.ln().abs() > notable);
    found.sort_by(|left, right| right.1.ln().abs().total_cmp(&left.1.ln().abs()));
    let affordable = if is_small { dimension } else { (budget.each_step / (4 * dimension)).max(4) };
    let is_needed =
        |(rank, (_, stretch)): &(usize, (_, f64))| *rank < affordable || stretch.ln().abs() > 1.0;
    let needed = found.into_iter().enumerate().filter(is_needed);
    metric.directions =
        needed.map(|(_, (direction, stretch))| (direction[..].into(), stretch - 1.0)).collect();
    metric
}

/// Sets each direction's stretch from `rows`, relative to that of the bulk of all directions, which it
/// gives. One very narrow direction makes every coordinate look narrow, and all the others wide.
fn remeasure(
    stretches: &mut [f64],
    directions: &Matrix,
    rows: &mut [Matrix; 2],
    (dimension, lean): (usize, f64),
) -> f64 {
    let [spread, steepness] = rows.each_mut().map(|rows| centre(&mut dots(rows, directions)));
    let [other_spread, other_steepness] = [(0, &spread), (1, &steepness)].map(|(side, along)| {
        let rest = centre(&mut rows[side]).iter().sum::<f64>() - along.iter().sum::<f64>();
        rest / (dimension - directions.len()) as f64
    });
    let along = (0..directions.len()).map(|index| scale(spread[index], steepness[index], lean));
    let others = std::iter::repeat_n(
        scale(other_spread, other_steepness, lean),
        dimension - directions.len(),
    );
    let mut all: Vec<f64> = along.clone().chain(others).flatten().collect();
    all.sort_unstable_by(f64::total_cmp);
    let bulk = all.get(all.len() / 2).copied().unwrap_or(1.0);
    stretches
        .iter_mut()
        .zip(along)
        .for_each(|(stretch, own)| *stretch = own.map_or(1.0, |own| own / bulk));
    bulk
}

/// A scale between the spread of the draws, by the share `lean`, and that which their gradients show.
fn scale(spread: f64, steepness: f64, lean: f64) -> Option<f64> {
    // Where the density is flat or linear, the draws alone must say.
    let narrow = steepness.recip().min(1e4 * spread);
    let scale = if steepness > 0.0 { spread.powf(lean) * narrow.powf(1.0 - lean) } else { spread };
    Some(scale.sqrt()).filter(|scale| scale.is_normal())
}

/// Up to `size` orthonormal directions that hold the widest and the narrowest, and their scales.
fn directions(
    [draws, gradients]: [&mut Matrix; 2],
    dimension: usize,
    size: usize,
) -> (Vec<f64>, Matrix) {
    centre(draws);
    centre(gradients);
    let basis = if size == dimension {
        identity(dimension)
    } else {
        orthonormalise([leading(draws, size / 2), leading(gradients, size / 2)].concat())
    };
    let (variances, directions) =
        geometric_mean(covariance(&basis, draws), covariance(&basis, gradients));
    (variances.into_iter().map(f64::sqrt).collect(), times(&directions, &basis))
}

/// Subtracts the mean row from each, and gives the variance of each column.
fn centre(rows: &mut Matrix) -> Vec<f64> {
    let share = 1.0 / rows.len() as f64;
    // From the first row, so that a constant column comes out as exactly zero.
    let first = rows[0].clone();
    let (mut mean, mut variances) = (vec![0.0; first.len()], vec![0.0; first.len()]);
    for row in rows.iter_mut() {
        add_scaled(row, -1.0, &first);
        add_scaled(&mut mean, share, row);
    }
    for row in rows {
        add_scaled(row, -1.0, &mean);
        variances.iter_mut().zip(&*row).for_each(|(sum, entry)| *sum += share * entry * entry);
    }
    variances
}

/// Nearly the `count` directions in which `rows` vary most, by subspace iteration.
fn leading(rows: &Matrix, count: usize) -> Matrix {
    let spaced = rows.iter().step_by((rows.len() / count).max(1)).take(count).cloned().collect();
    (0..3).fold(spaced, |basis: Matrix, _| orthonormalise(times(&dots(&basis, rows), rows)))
}

/// The covariance of centred `rows` within `basis`.
fn covariance(basis: &Matrix, rows: &Matrix) -> Matrix {
    let projections = dots(basis, rows);
    let share = std::iter::repeat(1.0 / rows.len() as f64);
    let mut covariance = scale_rows(dots(&projections, &projections), share);
    covariance.iter_mut().enumerate().for_each(|(index, row)| row[index] += RIDGE);
    covariance
}

/// The eigenvalues and eigenvectors of the Σ for which Σ · `steepness` · Σ = `spread`.
fn geometric_mean(spread: Matrix, steepness: Matrix) -> (Vec<f64>, Matrix) {
    let size = spread.len();
    let (values, vectors) = eigen(steepness);
    let root = scale_rows(vectors.clone(), values.iter().map(|value| value.sqrt()));
    let inverse_root = scale_rows(vectors, values.iter().map(|value| value.sqrt().recip()));
    let (values, vectors) = eigen(dots(&times(&root, &spread), &root));
    let quarter_powers = values.iter().map(|value| value.max(RIDGE * RIDGE).sqrt().sqrt());
    let factor = transpose(&scale_rows(times(&vectors, &inverse_root), quarter_powers), size);
    eigen(dots(&factor, &factor))
}

#[cfg(test)]
mod tests {
    use ppl_core::Random;

    use super::*;
    use crate::gradient::vector::{dot, padded};

    /// Coordinate i has the scale i + 1, and their scaled sum is `narrowness` times too certain.
    fn fits(dimension: usize, count: usize, narrowness: f64) -> Metric {
        let random = &mut Random::new(1);
        let mut pair = || {
            let z: Vec<f64> = (0..dimension).map(|_| random.normal()).collect();
            let mean = z.iter().sum::<f64>() / dimension as f64;
            let along = |factor: f64| z.iter().map(move |z| z + (factor - 1.0) * mean).zip(1..);
            let draw = along(1.0 / narrowness).map(|(x, scale)| x * f64::from(scale));
            let gradient = along(narrowness).map(|(x, scale)| -x / f64::from(scale));
            (padded(draw.collect()), padded(gradient.collect()))
        };
        let (draws, gradients): (Matrix, Matrix) = (0..count).map(|_| pair()).unzip();
        let budget = Budget { fitting: 10_000_000, each_step: 0 };
        let metric = fit([draws, gradients], dimension, &Metric::default(), budget);
        // Under the right metric, the forces are standard normals.
        let (mut force, mut spare) = (metric.scales.clone(), metric.scales.clone());
        let mut square = |_| {
            metric.kick(0.0, &pair().1, [&mut force.clone(), &mut force, &mut spare]);
            dot(&force, &force) / dimension as f64
        };
        let mean = (0..200).map(&mut square).sum::<f64>() / 200.0;
        assert!((0.5..2.0).contains(&mean), "{mean}");
        metric
    }

    #[test]
    fn the_metric_is_as_dense_as_the_posterior_needs() {
        assert_eq!(fits(5, 8, 1.0).directions.len(), 0);
        assert_eq!(fits(300, 100, 1.0).directions.len(), 0);
        assert!(!fits(5, 8, 100.0).directions.is_empty());
        assert!((1..20).contains(&fits(300, 100, 30.0).directions.len()));
    }
}
