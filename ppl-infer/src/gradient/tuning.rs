//! What warm-up learns: a metric, and the size of a step.

use std::collections::VecDeque;

use super::density::{Density, Model};
use super::fit::{Budget, fit};
use super::layout::Layout;
use super::metric::Metric;
use super::point::Point;
use super::trajectory::{Course, Flight, Trajectory};
use crate::error::Error;

/// The mean acceptance to aim for.
const USUAL_TARGET: f64 = 0.82;
/// The share of a warm-up after which the metric stays as it is.
const LAST_FIT: f64 = 0.8;
/// The most numbers to keep for a fit.
const MOST_KEPT: usize = 1 << 22;

#[derive(Clone, Debug)]
pub(super) struct Tuning {
    pub metric: Metric,
    pub step: f64,
    /// The mean of the draws that the metric was fitted to.
    pub centre: Vec<f64>,
    /// The latest half of the draws, with their gradients.
    window: VecDeque<[Vec<f64>; 2]>,
    draws: usize,
    next_fit: usize,
    is_final: bool,
    since_fit: Spell,
}

#[derive(Clone, Copy, Debug, Default)]
struct Spell {
    flights: u32,
    gradients: u64,
    /// The sum of the log steps, each times the number of its flight.
    log_steps: f64,
}

impl Tuning {
    /// Before any draw, a steep slope is the only hint of a small scale.
    pub fn at(point: &Point, dimension: usize) -> Self {
        let scale = |slope: &f64| slope.abs().clamp(1.0, 1e200).sqrt().recip();
        Self::with(Metric::diagonal(point.gradient[..dimension].iter().map(scale).collect()))
    }

    pub fn with(metric: Metric) -> Self {
        let (centre, window, since_fit) = Default::default();
        Self {
            metric,
            step: 0.25,
            centre,
            window,
            draws: 0,
            next_fit: 5,
            is_final: false,
            since_fit,
        }
    }

    /// One for a population of `size`, from some of its `points`, whose coordinates mean the same.
    pub fn of_sample(
        points: &[(Layout, Point)],
        size: usize,
        target: Option<f64>,
        (trajectory, density): (&mut Trajectory, &mut Density),
        model: &mut Model,
    ) -> Result<Self, Error> {
        const TRIALS: usize = 30;
        let (layout, first) = &points[0];
        density.set_layout(layout.clone());
        let mut tuning = Self::at(first, layout.dimension);
        points.iter().for_each(|(_, point)| tuning.remember(point, points.len()));
        tuning.refit(density, 4 * size * (density.work + tuning.metric.work()));
        density.scales = tuning.metric.scales.to_vec();
        tuning.search_step(first, trajectory, density, model)?;
        for (layout, point) in points.iter().cycle().take(TRIALS) {
            density.set_layout(layout.clone());
            let flight =
                trajectory.fly(&mut point.clone(), tuning.course(3, false), density, model)?;
            tuning.learn_step(&flight, target);
        }
        tuning.settle();
        Ok(tuning)
    }

    /// Early trajectories are kept short, since they will soon have a better metric, and their
    /// steps are left whole, since the chain may still be falling.
    pub fn course(&self, depth: u32, is_warming_up: bool) -> Course<'_> {
        let most = if is_warming_up { 5 + self.draws as u32 / 20 } else { depth };
        let cuts = !is_warming_up || self.draws > 50;
        Course { metric: &self.metric, step: self.step, depth: depth.min(most), cuts }
    }

    /// Learns from a flight that ended at `point`. True if the step should be searched for again.
    pub fn learn(
        &mut self,
        progress: f64,
        flight: &Flight,
        point: &Point,
        density: &Density,
        target: Option<f64>,
    ) -> bool {
        self.learn_step(flight, target);
        // A second warm-up follows the first if the chains did not agree.
        self.is_final &= progress >= LAST_FIT;
        if self.is_final {
            return false;
        }
        self.draws += 1;
        self.remember(point, (self.draws / 2 + 2).min((MOST_KEPT / point.position.len()).max(100)));
        self.is_final = progress >= LAST_FIT;
        // A fit just before the last one would be wasted.
        if !self.is_final && (self.draws < self.next_fit || progress > 0.8 * LAST_FIT)
            || self.window.len() < 3
        {
            return false;
        }
        self.next_fit =
            self.draws + if self.draws < 40 { (self.draws / 2).max(4) } else { self.draws * 3 / 4 };
        self.refit(
            density,
            self.since_fit.gradients as usize * (density.work + self.metric.work()),
        );
        progress < 0.5
    }

    fn remember(&mut self, point: &Point, most: usize) {
        self.window.push_back([point.position.clone(), point.gradient.clone()]);
        self.window.drain(..self.window.len().saturating_sub(most));
    }

    /// Fits the metric to the draws that it remembers, for a share of the `work` that they took.
    fn refit(&mut self, density: &Density, work: usize) {
        let rows = [0, 1].map(|side| self.window.iter().map(|pair| pair[side].clone()).collect());
        let budget = Budget { fitting: work / 8, each_step: density.work / 4 };
        self.metric = fit(rows, density.layout.dimension, &self.metric, budget);
        let mean = |index: usize| self.window.iter().map(|pair| pair[0][index]).sum::<f64>();
        self.centre = (0..density.layout.dimension)
            .map(|index| mean(index) / self.window.len() as f64)
            .collect();
        self.since_fit = Spell::default();
    }

    /// Robbins and Monro's rule, on the logarithm of the step.
    fn learn_step(&mut self, flight: &Flight, target: Option<f64>) {
        let (spell, target) = (&mut self.since_fit, target.unwrap_or(USUAL_TARGET));
        spell.flights += 1;
        spell.gradients += flight.gradients;
        // The nearer the target is to 1, the less the acceptance can say about the step.
        let gain = 0.5 / (1.0 - target).sqrt() / (f64::from(spell.flights) + 3.0).powf(0.6);
        self.step = (self.step * (gain * (flight.acceptance - target)).exp()).clamp(1e-12, 10.0);
        spell.log_steps += f64::from(spell.flights) * self.step.ln();
    }

    /// Takes the mean of the latest steps, which is steadier than the last one.
    pub fn settle(&mut self) {
        let Spell { flights, log_steps, .. } = std::mem::take(&mut self.since_fit);
        if flights > 0 {
            self.step = (2.0 * log_steps / (f64::from(flights) * (f64::from(flights) + 1.0))).exp();
        }
        self.is_final = false;
    }

    /// Doubles or halves the step until a single one from `point` is just about accepted.
    pub fn search_step(
        &mut self,
        point: &Point,
        trajectory: &mut Trajectory,
        density: &mut Density,
        model: &mut Model,
    ) -> Result<(), Error> {
        let mut was_good = None;
        for _ in 0..60 {
            let course = Course { cuts: false, ..self.course(1, false) };
            let flight = trajectory.fly(&mut point.clone(), course, density, model)?;
            let is_good = flight.acceptance > 0.7;
            if is_good && (was_good == Some(false) || self.step >= 1.0) {
                break;
            }
            self.step *= if is_good { 2.0 } else { 0.5 };
            if was_good.replace(is_good) == Some(true) && !is_good {
                break;
            }
        }
        Ok(())
    }
}
