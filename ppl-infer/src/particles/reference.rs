//! The execution that a conditional sweep must keep, and the two ways in which its values are used.

use ppl_core::handler::{Fold, Handler, Outcome, Plan, Runner, Site, Stop, Weight};
use ppl_core::{Context, Failure, Fault, Halt, Random, Value};

use super::entry::Source;
use super::history::History;
use crate::contract::program::Program;

/// An execution's choices, by value.
pub(crate) struct Reference {
    values: Vec<Value>,
    shapes: Vec<Shape>,
    /// Whether it has any effect after a `scan`, if that was asked.
    pub outputs_matter: bool,
    watches: bool,
    has_met_scan: bool,
}

/// What another execution must share with a choice to be scored on its value. Densities of
/// different dimensions do not compare.
#[derive(Clone, Copy, PartialEq)]
struct Shape {
    stage: u64,
    dimension: usize,
}

impl Shape {
    #[inline]
    fn of(site: &Site) -> Self {
        Self { stage: site.position.stage, dimension: site.distribution.support().dimension() }
    }
}

impl Reference {
    /// Runs `model` with `values` for its choices. If it `watches`, it finds whether outputs matter.
    pub fn of(
        model: &dyn Program,
        values: Vec<Value>,
        watches: bool,
        runner: &mut Runner,
    ) -> Result<Self, Failure> {
        let shapes = Vec::with_capacity(values.len());
        let mut reference =
            Self { shapes, values, watches, outputs_matter: false, has_met_scan: false };
        match runner.run_with(|cx| model.run(cx, &mut None), Plan::handled_by(&mut reference))? {
            Outcome::Finished { .. } if reference.shapes.len() == reference.values.len() => {
                Ok(reference)
            }
            _ => Err(Failure::new(Fault::NotRepeatable, None)),
        }
    }

    /// Its choices from `stage` on.
    pub fn values_from(&self, stage: u64) -> &[Value] {
        &self.values[self.choices_before(stage)..]
    }

    /// How many of its choices come before `stage`.
    fn choices_before(&self, stage: u64) -> usize {
        self.shapes.partition_point(|shape| shape.stage < stage)
    }
}

impl Handler for Reference {
    fn choose(&mut self, site: &Site, _: &mut Random) -> Result<Value, Stop> {
        let value = self.values.get(self.shapes.len()).ok_or(Fault::NotRepeatable)?;
        self.shapes.push(Shape::of(site));
        self.outputs_matter |= self.has_met_scan && site.position.step.is_none();
        Ok(value.clone())
    }

    fn watches(&self) -> bool {
        self.watches
    }

    fn weigh(&mut self, weight: &Weight, _: &mut Random) -> f64 {
        self.outputs_matter |= self.has_met_scan && weight.position.step.is_none();
        weight.log_weight
    }

    fn fold(&mut self, fold: &mut dyn Fold, _: &mut Context) -> Result<(), Halt> {
        self.outputs_matter |= self.has_met_scan;
        self.has_met_scan |= fold.has_outputs();
        Ok(())
    }
}

/// One particle replays the reference, and all others draw, its own children included.
pub(crate) struct Pinned<'a> {
    pub history: &'a mut History,
    pub particle: usize,
    pub values: std::slice::Iter<'a, Value>,
    pub outputs_matter: &'a mut bool,
}

impl Source for Pinned<'_> {
    #[inline]
    fn choose(&mut self, particle: usize, site: &Site, random: &mut Random) -> Result<Value, Stop> {
        if particle != self.particle {
            return self.history.choose(particle, site, random);
        }
        let value = self.values.next().ok_or(Fault::NotRepeatable)?;
        Ok(self.history.record(particle, value.clone()))
    }

    fn note_effect_after_scan(&mut self) {
        *self.outputs_matter = true;
    }
}

/// Every particle takes the reference's remaining choices, and is scored on them.
pub(crate) struct Future<'a> {
    reference: &'a Reference,
    /// For each particle, the index of its next value and the log probability of those taken.
    taken: Vec<(usize, f64)>,
}

impl<'a> Future<'a> {
    pub fn new(reference: &'a Reference, stage: u64, particles: usize) -> Self {
        Self { reference, taken: vec![(reference.choices_before(stage), 0.0); particles] }
    }

    /// Adds each particle's score to its weight. One that has not taken exactly the choices before
    /// `stage` gets zero.
    pub fn add_scores(self, stage: u64, log_weights: &mut [f64]) {
        let expected = self.reference.choices_before(stage);
        for (log_weight, (next, log_prob)) in log_weights.iter_mut().zip(self.taken) {
            *log_weight += if next == expected { log_prob } else { f64::NEG_INFINITY };
        }
    }
}

impl Source for Future<'_> {
    fn choose(&mut self, particle: usize, site: &Site, _: &mut Random) -> Result<Value, Stop> {
        let (next, total) = &mut self.taken[particle];
        if self.reference.shapes.get(*next) != Some(&Shape::of(site)) {
            return Err(Stop::Reject);
        }
        let value = &self.reference.values[*next];
        *total +=
            site.distribution.score(value).filter(|score| score.is_finite()).ok_or(Stop::Reject)?;
        *next += 1;
        Ok(value.clone())
    }

    fn runs_to_end(&self) -> bool {
        true
    }
}
