//! Jumps between structures and modes, through a fit of each (Hastie and Green, 2012).

use ppl_core::distributions::log_sum_exp;
use ppl_core::handler::Runner;

use super::chart::Chart;
use crate::error::Error;
use crate::execution::record::{Choice, Execution};
use crate::execution::structure::Structures;
use crate::transition::{Moved, Target};

/// An execution with more choices than this is too unlikely to be guessed whole.
pub(super) const MOST_CHOICES: usize = 128;

/// A mixture of charts, each of which proposes only within its own class of structure.
pub(super) struct Atlas {
    structures: Structures,
    charts: Vec<(usize, Chart)>,
    shares: Vec<f64>,
}

impl Atlas {
    /// Of charts with their classes and their estimated shares of the target. Every one gets a turn,
    /// in case that estimate is too low.
    pub fn new(
        structures: Structures,
        charts: impl IntoIterator<Item = ((usize, Chart), f64)>,
    ) -> Self {
        let (charts, masses): (Vec<_>, Vec<f64>) = charts.into_iter().unzip();
        let shares = masses.iter().map(|mass| 0.7 * mass + 0.3 / masses.len() as f64).collect();
        Self { structures, charts, shares }
    }

    /// Of particles that are spread as the target is. `None` unless they differ in structure.
    pub fn of(target: &Target, population: &[&Execution]) -> Option<Self> {
        let structures = target
            .tilt
            .as_ref()
            .map_or_else(|| Structures::of(population), |own| own.structures.clone());
        (structures.count() > 1 && population.iter().all(|own| Self::covers(target, own)))
            .then(|| Self::fit(structures, population))
    }

    /// With a chart for each class that `population` has.
    pub fn fit(structures: Structures, population: &[&Execution]) -> Self {
        const MOST_FITTED: usize = 2000;
        let mut classes = vec![Vec::new(); structures.count()];
        population.iter().for_each(|&own| classes[structures.class(own)].push(own));
        let chart = |(class, all): (usize, &Vec<&Execution>)| {
            let some: Vec<_> =
                all.iter().copied().step_by(all.len().div_ceil(MOST_FITTED)).collect();
            ((class, Chart::fit(&some)), all.len() as f64 / population.len() as f64)
        };
        let charts: Vec<_> =
            classes.iter().enumerate().filter(|(_, all)| !all.is_empty()).map(chart).collect();
        Self::new(structures, charts)
    }

    /// Whether a jump may replace all of the choices of `execution`.
    pub fn covers(target: &Target, execution: &Execution) -> bool {
        execution.count() <= MOST_CHOICES
            && target.count(execution) == execution.count()
            && execution.choices().all(|(_, own)| !own.has_proposal)
    }

    /// Proposes a draw of the mixture. With r its density over the prior's, the ratio is
    /// (L′/L)^β · r(x)/r(x′).
    pub fn jump(
        &self,
        point: &mut Vec<f64>,
        target: &mut Target,
        at: &mut Execution,
        runner: &mut Runner,
    ) -> Moved {
        let back =
            self.log_ratio(self.structures.class(at), at.choices().map(|(_, own)| own), point);
        let picked @ (_, chart) = &self.charts[runner.random.pick(&self.shares)];
        let log_gain = target.update(at, &mut chart.draw(point, &mut runner.random), runner)?;
        let Some(proposed) = target.proposed(at) else { return Ok(false) };
        let class = target.proposed_class(at, &self.structures);
        let forth = self.log_ratio_of_draw(picked, class, proposed.map(|(_, own)| own), point);
        Ok(forth
            .is_some_and(|forth| target.accept(at, log_gain + back - forth, &mut runner.random)))
    }

    /// The log importance weight of `execution`, as a draw of the mixture.
    pub fn log_weight(&self, execution: &Execution, point: &mut Vec<f64>) -> f64 {
        let choices = execution.choices().map(|(_, own)| own);
        execution.log_weight() - self.log_ratio(self.structures.class(execution), choices, point)
    }

    /// The log importance weight of a new draw of the mixture.
    pub fn offer(
        &self,
        point: &mut Vec<f64>,
        target: &mut Target,
        runner: &mut Runner,
    ) -> Result<f64, Error> {
        let picked @ (_, chart) = &self.charts[runner.random.pick(&self.shares)];
        let drawn = target.make(&mut chart.draw(point, &mut runner.random), runner)?;
        let log_weight = drawn.and_then(|own| {
            let (class, choices) = (self.structures.class(&own), own.choices().map(|(_, own)| own));
            Some(own.log_weight() - self.log_ratio_of_draw(picked, class, choices, point)?)
        });
        Ok(log_weight.unwrap_or(f64::NEG_INFINITY))
    }

    /// A draw that missed some of the chart that was `picked`, or left its class, is no draw of the
    /// mixture.
    fn log_ratio_of_draw<'c>(
        &self,
        picked: &(usize, Chart),
        class: usize,
        choices: impl Iterator<Item = &'c Choice> + Clone,
        point: &mut Vec<f64>,
    ) -> Option<f64> {
        (class == picked.0 && picked.1.log_ratio(choices.clone(), point).is_finite())
            .then(|| self.log_ratio(class, choices, point))
    }

    fn log_ratio<'c>(
        &self,
        class: usize,
        choices: impl Iterator<Item = &'c Choice> + Clone,
        point: &mut Vec<f64>,
    ) -> f64 {
        let own = self.charts.iter().zip(&self.shares).filter(|((own, _), _)| *own == class);
        let terms =
            own.map(|((_, chart), share)| share.ln() + chart.log_ratio(choices.clone(), point));
        terms.reduce(|sum, term| log_sum_exp([sum, term])).unwrap_or(f64::NEG_INFINITY)
    }
}
