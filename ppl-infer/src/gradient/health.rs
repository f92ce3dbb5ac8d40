//! What the trajectories of a chain say about whether it can be trusted.

use super::density::Density;
use super::leapfrog::End;
use super::point::Point;
use super::trajectory::Flight;
use super::tuning::Tuning;
use crate::contract::rates::Acceptance;
use crate::contract::stats::Stats;
use crate::contract::warning::Concern;
use crate::text::{count, percent, significant};

#[derive(Clone, Default)]
pub(super) struct Health {
    moves: Acceptance,
    gradients: u64,
    too_deep: u64,
    divergences: u64,
    /// The sum of the coordinates that divergent trajectories ended on, for one layout.
    trouble: Option<(u64, Vec<f64>, u64)>,
    energies: Vec<f64>,
    depths: Vec<f64>,
    diverging: Vec<f64>,
}

impl Health {
    pub fn note(&mut self, flight: &Flight, point: &Point, layout: u64) {
        self.moves.count(flight.has_moved);
        self.gradients += flight.gradients;
        self.too_deep += u64::from(flight.end == End::TooDeep);
        self.energies.push(flight.energy);
        self.depths.push(flight.depth.into());
        self.diverging.push(f64::from(flight.end == End::Diverged));
        if flight.end != End::Diverged {
            return;
        }
        self.divergences += 1;
        let nowhere = || (layout, vec![0.0; point.position.len()], 0);
        let (key, sums, count) = self.trouble.get_or_insert_with(nowhere);
        if *key == layout {
            sums.iter_mut().zip(&point.position).for_each(|(sum, own)| *sum += own);
            *count += 1;
        }
    }

    /// Adds itself to `stats`. A later chain's warning takes the place of an earlier one's. Only in
    /// a `chain` do the energies follow one another.
    pub fn report(
        self,
        stats: &mut Stats,
        density: &Density,
        tuning: Option<&Tuning>,
        is_chain: bool,
    ) {
        if self.moves.proposed == 0 {
            return;
        }
        stats.moves.add("trajectory", self.moves);
        let mut add = |what: &'static str, more: u64| {
            let total = stats.counts.entry(what.into()).or_default();
            *total += more;
            *total as f64
        };
        add("gradients", self.gradients);
        let (divergences, too_deep) =
            (add("divergences", self.divergences), add("deepest trees", self.too_deep));
        let all =
            stats.moves.iter().find(|own| own.0 == "trajectory").map_or(1, |own| own.1.proposed)
                as f64;
        let mut warn = |concern: Concern, message: Option<String>| {
            if let Some(message) = message {
                stats.warnings.retain(|warning| warning.concern != concern);
                stats.warnings.push(concern.warn(message));
            }
        };
        // Particles keep their weights, whatever their moves fail to reach.
        warn(Concern::Divergences, (is_chain && self.divergences > 0).then(|| {
            let place = tuning.and_then(|tuning| self.place(density, tuning)).unwrap_or_default();
            format!(
                "{} of the trajectories diverged{place}, so the draws may miss that part of the \
                 posterior. {}.",
                count(divergences),
                advice(density)
            )
        }));
        warn(Concern::DeepTrees, (self.too_deep > 0 && too_deep > 0.05 * all).then(|| {
            format!(
                "{} of the trajectories were cut off before they turned, so the chains are slow. \
                 Look for choices that the data cannot tell apart, or raise `depth`.",
                percent(too_deep / all)
            )
        }));
        warn(Concern::SlowEnergy, slow_mixing(&self.energies).filter(|_| is_chain).map(|own| {
            format!(
                "A chain's energy changes too little between trajectories (E-BFMI {own:.2}), so the \
                 draws may miss the tails. {}.",
                advice(density)
            )
        }));
        warn(Concern::FiniteDifferences, differences_advice(density));
        if is_chain {
            let series = [
                ("energy", self.energies),
                ("tree_depth", self.depths),
                ("diverging", self.diverging),
            ];
            series
                .into_iter()
                .for_each(|(name, own)| stats.series.entry(name.into()).or_default().push(own));
        }
    }

    /// The choice that is farthest from its usual value where trajectories diverge.
    fn place(&self, density: &Density, tuning: &Tuning) -> Option<String> {
        let (_, sums, count) = self.trouble.as_ref().filter(|own| own.0 == density.layout.key)?;
        let mean = |index: usize| sums[index] / *count as f64;
        let offset =
            |index: usize| (mean(index) - tuning.centre[index]) / tuning.metric.scales[index];
        let index = (0..tuning.centre.len())
            .max_by(|&a, &b| offset(a).abs().total_cmp(&offset(b).abs()))?;
        let (entry, _) = density.layout.coordinates().nth(index)?;
        let mut value = Vec::new();
        if entry.support.dimension() == 1 {
            entry.support.constrain(None, &[mean(index)], &mut value);
        }
        let about = if let [value] = value[..] {
            format!(" (about {})", significant(value, 2))
        } else {
            String::new()
        };
        let side = if offset(index) < 0.0 { "low" } else { "high" };
        Some(format!(", mostly near where {} is {side}{about}", entry.describe()))
    }
}

/// Betancourt's estimate of the Bayesian fraction of missing information, if enough `energies` show
/// that it is low.
pub(super) fn slow_mixing(energies: &[f64]) -> Option<f64> {
    if energies.len() < 100 {
        return None;
    }
    let mean = energies.iter().sum::<f64>() / energies.len() as f64;
    let spread: f64 = energies.iter().map(|energy| (energy - mean).powi(2)).sum();
    let change: f64 = energies.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum();
    Some(change / spread).filter(|&own| own < 0.3)
}

/// What to do about a posterior whose scale changes from place to place.
fn advice(density: &Density) -> String {
    const REWRITE: &str = "sample `z` from `Normal::new(0.0, 1.0)` and use `mean + scale * z`";
    match &density.centred {
        Some(choice) => {
            format!("The parameters of {choice} are choices too: in its place, {REWRITE}")
        }
        None if !density.opaque().is_empty() => format!("If a scale is itself a choice, {REWRITE}"),
        None => {
            "Look for a heavy tail, a cusp, or choices that the data cannot tell apart, and give \
                 those a tighter prior"
                .to_owned()
        }
    }
}

/// What `sample_real` would gain, if any gradient was by finite differences.
pub(super) fn differences_advice(density: &Density) -> Option<String> {
    let opaque = density.opaque();
    let (entry, _) = density.layout.coordinates().nth(*opaque.first()?)?;
    Some(format!(
        "Each gradient took {} runs of the model, for finite differences by {}{}. With `sample_real`, \
         and no `value()` before the last weight, it would take about as long as one.",
        count(opaque.len() as f64 + 1.0),
        entry.describe(),
        if opaque.len() > 1 { " and others" } else { "" },
    ))
}
