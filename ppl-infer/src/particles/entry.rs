//! The handlers that lead a replayed model back to where its particles are.

use ppl_core::handler::{Advance, Cohort, Fold, Handler, Site, Stop};
use ppl_core::{Context, Fault, Halt, Random, Value};

use super::group::FinishedFold;

/// Makes the particles' choices, in place of plain draws.
pub(crate) trait Source {
    fn choose(&mut self, particle: usize, site: &Site, random: &mut Random) -> Result<Value, Stop>;

    /// Whether particles that are outside a fold run to their end, and not just through the stage.
    fn runs_to_end(&self) -> bool {
        false
    }

    /// Hears that a particle did more than return after a `scan`, so its outputs may weigh on it.
    fn note_effect_after_scan(&mut self) {}
}

/// Enters the model to reach the fold that a cohort is in.
pub(super) struct FoldEntry<'a, 's> {
    pub finished: std::slice::Iter<'a, FinishedFold>,
    pub members: Option<Members<'a, 's>>,
    pub step: Option<(&'a mut Cohort, Advance<'a>)>,
    pub has_stepped: bool,
}

impl Handler for FoldEntry<'_, '_> {
    fn choose(&mut self, _: &Site, _: &mut Random) -> Result<Value, Stop> {
        Err(Fault::NotRepeatable.into())
    }

    fn fold(&mut self, fold: &mut dyn Fold, cx: &mut Context) -> Result<(), Halt> {
        if let Some(finished) = self.finished.next() {
            return fold.finish_as(cx, &finished.cohort, finished.member);
        }
        if let Some((cohort, how)) = self.step.take() {
            self.has_stepped = match &mut self.members {
                Some(members) => cx.with_handler(members, |cx| fold.advance(cx, cohort, how))?,
                None => fold.advance(cx, cohort, how)?,
            };
        }
        Err(cx.halt(Stop::Pause))
    }
}

/// Passes the choices of a cohort's members to a source.
pub(super) struct Members<'a, 's> {
    pub source: &'a mut (dyn Source + 's),
    pub first: usize,
    pub particle: usize,
}

impl Handler for Members<'_, '_> {
    fn choose(&mut self, site: &Site, random: &mut Random) -> Result<Value, Stop> {
        self.source.choose(self.particle, site, random)
    }

    fn begin_member(&mut self, member: usize) {
        self.particle = self.first + member;
    }
}

/// Enters the model to carry one particle on outside any fold.
pub(super) struct PlainEntry<'a, 's> {
    pub finished: std::slice::Iter<'a, FinishedFold>,
    pub leaving: Option<(&'a Cohort, usize)>,
    pub source: Option<&'a mut (dyn Source + 's)>,
    pub particle: usize,
    pub fresh: &'a mut Vec<Value>,
    /// `None` to run a new fold as a plain loop.
    pub sharing: Option<usize>,
    pub entered: Option<Cohort>,
}

impl Handler for PlainEntry<'_, '_> {
    fn choose(&mut self, site: &Site, random: &mut Random) -> Result<Value, Stop> {
        let value = match &mut self.source {
            Some(source) => source.choose(self.particle, site, random),
            None => Ok(site.distribution.draw(random)),
        };
        // Even a refused choice is this particle's own, so its fate is not the whole group's.
        self.fresh.push(value.as_ref().map_or(Value::new(false), Value::clone));
        value
    }

    fn fold(&mut self, fold: &mut dyn Fold, cx: &mut Context) -> Result<(), Halt> {
        let finished = self.finished.next().map(|finished| (&*finished.cohort, finished.member));
        if let Some((cohort, member)) = finished.or_else(|| self.leaving.take()) {
            return fold.finish_as(cx, cohort, member);
        }
        let Some(sharing) = self.sharing else { return Ok(()) };
        self.entered = Some(fold.cohort(if self.fresh.is_empty() { sharing } else { 1 }));
        Err(cx.halt(Stop::Pause))
    }
}
