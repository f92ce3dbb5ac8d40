//! A distribution over whole executions that is fitted to one structure or mode.

use ppl_core::handler::Stop;
use ppl_core::{Random, Value};
use rustc_hash::FxHashMap;

use super::bell::{Bell, Spread};
use crate::execution::coordinates;
use crate::execution::edit::{Decision, Edit, Request};
use crate::execution::record::{Address, Choice, Execution};

/// The continuous choices that all of its draws had come from one bell, each discrete one by how
/// often it took each value, and any other from its prior.
#[derive(Default)]
pub(super) struct Chart {
    entries: FxHashMap<(Address, u32), Entry>,
    bell: Option<Bell>,
    /// The chance that a discrete choice comes from its prior after all.
    slip: f64,
}

enum Entry {
    /// Its coordinates in the bell.
    Member(std::ops::Range<usize>),
    /// Its values, and their shares.
    Table(Vec<Value>, Vec<f64>),
}

impl Chart {
    pub fn fit(draws: &[&Execution]) -> Self {
        let mut seen = FxHashMap::<_, Vec<&Choice>>::default();
        for (_, choice) in draws.iter().flat_map(|draw| draw.choices()) {
            seen.entry((choice.address, choice.step)).or_default().push(choice);
        }
        let (mut chart, mut dimension, mut tables) = (Self::default(), 0, 0.0);
        for (key, choices) in seen {
            let own = choices[0].support.dimension();
            if choices[0].support.is_listed() {
                chart.entries.insert(key, Entry::table(&choices));
                tables += 1.0;
            } else if own > 0
                && choices.len() == draws.len()
                && choices.iter().all(|other| other.support.dimension() == own)
            {
                chart.entries.insert(key, Entry::Member(dimension..dimension + own));
                dimension += own;
            }
        }
        chart.slip = f64::min(0.02, 0.5 / tables);
        let (mut spread, mut point) = (Spread::new(dimension), vec![0.0; dimension]);
        for draw in draws {
            if chart.read(draw.choices().map(|(_, own)| own), &mut point).is_some() {
                spread.add(&mut point);
            }
        }
        chart.bell = spread.fit().filter(|_| draws.len() > 2 * dimension);
        if chart.bell.is_none() {
            chart.entries.retain(|_, entry| matches!(entry, Entry::Table(..)));
        }
        chart
    }

    /// The log density of an execution with these `choices`, over that of its prior.
    pub fn log_ratio<'c>(
        &self,
        choices: impl Iterator<Item = &'c Choice>,
        point: &mut Vec<f64>,
    ) -> f64 {
        point.resize(self.bell.as_ref().map_or(0, Bell::dimension), 0.0);
        let Some(log_ratio) = self.read(choices, point) else { return f64::NEG_INFINITY };
        log_ratio + self.bell.as_ref().map_or(0.0, |bell| bell.log_density(point))
    }

    /// Writes the members' coordinates, and gives all of the log ratio but the bell's. `None` unless
    /// each member is there once.
    fn read<'c>(
        &self,
        choices: impl Iterator<Item = &'c Choice>,
        point: &mut [f64],
    ) -> Option<f64> {
        let mut log_ratio = 0.0;
        point.fill(f64::NAN);
        for Choice { address, step, value, support, log_prob, .. } in choices {
            match self.entries.get(&(*address, *step)) {
                Some(Entry::Member(range)) => {
                    (range.len() == support.dimension() && point[range.start].is_nan())
                        .then_some(())?;
                    log_ratio -=
                        coordinates::read(*support, value, &mut point[range.clone()])? + log_prob;
                }
                Some(Entry::Table(values, shares)) if support.is_listed() => {
                    let share =
                        values.iter().position(|own| own == value).map_or(0.0, |at| shares[at]);
                    log_ratio +=
                        ((1.0 - self.slip) * share + self.slip * log_prob.exp()).ln() - log_prob;
                }
                _ => {}
            }
        }
        point.iter().all(|x| !x.is_nan()).then_some(log_ratio)
    }

    /// The edit that replaces an execution with a draw. Its ratio has no part from the prior.
    pub fn draw<'a>(&'a self, point: &'a mut Vec<f64>, random: &mut Random) -> impl Edit + use<'a> {
        self.bell.iter().for_each(|bell| _ = bell.draw(point, random));
        Draw { chart: self, point }
    }
}

impl Entry {
    fn table(choices: &[&Choice]) -> Self {
        let (mut values, mut shares) = (Vec::new(), Vec::new());
        for Choice { value, .. } in choices {
            let at = values.iter().position(|own| own == value).unwrap_or(values.len());
            if at == values.len() {
                values.push(value.clone());
                shares.push(0.0);
            }
            shares[at] += (choices.len() as f64).recip();
        }
        Self::Table(values, shares)
    }
}

struct Draw<'a> {
    chart: &'a Chart,
    point: &'a [f64],
}

impl Edit for Draw<'_> {
    fn decide(&mut self, request: &Request, random: &mut Random) -> Result<Decision, Stop> {
        let step = request.site.position.step.map_or(0, |(_, step)| step as u32);
        let value = match self.chart.entries.get(&(request.address, step)) {
            Some(Entry::Member(range)) if range.len() != request.support.dimension() => None,
            Some(Entry::Member(range)) => {
                coordinates::value_at(request.support, &self.point[range.clone()])
            }
            Some(Entry::Table(values, shares))
                if request.support.is_listed() && !random.flip(self.chart.slip) =>
            {
                Some(values[random.pick(shares)].clone())
            }
            _ => return Ok(Decision::Draw),
        };
        request.replace(value.ok_or(Stop::Reject)?)
    }
}
