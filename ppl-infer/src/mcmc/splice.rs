//! Draws a stretch of the parameters afresh, and keeps those after it although their addresses shift.
//!
//! That regrows one subtree of a program (Goodman et al., 2008), or switches one term of a loop on or
//! off, where a single move would hand the later values to the wrong choices.

use ppl_core::handler::{Runner, Stop};
use ppl_core::{Random, Support};

use crate::execution::edit::{Decision, Edit, Request};
use crate::execution::record::{Choice, Execution};
use crate::transition::{Moved, Target};

/// The chance that the old stretch goes on for one more choice.
const LONGER: f64 = 0.7;

struct Splice<'a> {
    /// How many choices are still to come before the stretch.
    before: usize,
    /// The old choices that are still to come after it.
    after: &'a [Choice],
    /// The length of the new stretch, and its visits to the place where it is to end.
    length: usize,
    visits: usize,
    has_ended: bool,
}

/// Whether the `draws` differ in their number of parameters, and leave their moves to the engine.
pub(super) fn suits(draws: &[&Execution]) -> bool {
    draws.windows(2).any(|pair| pair[0].parameters().len() != pair[1].parameters().len())
        && !draws.iter().flat_map(|own| own.parameters()).any(|own| own.has_proposal)
}

/// The stretch begins at a discrete choice. The new one ends, by a fair coin at each visit, at the
/// place in the source that followed the old one.
pub(super) fn splice(target: &mut Target, at: &mut Execution, runner: &mut Runner) -> Moved {
    let (old, random) = (at.parameters(), &mut runner.random);
    let start = random.below(old.len());
    let is_apt = |own: &Choice| own.support.is_listed();
    let end = old
        .get(start)
        .filter(|own| is_apt(own))
        .and_then(|_| (start + 1..old.len()).find(|_| !random.flip(LONGER)));
    let Some(end) = end else { return Ok(false) };
    let passed =
        old[start + 1..end].iter().filter(|own| own.address.is_at(old[end].address.location));
    let (visits, after) = (passed.count(), &old[end..]);
    let mut edit = Splice { before: start, after, length: 0, visits: 0, has_ended: false };
    let log_gain = target.update(at, &mut edit, runner)?;

    let may_move = |own: &Choice| target.selects(own.name, own.support, false);
    let reverses = target.proposed(at).is_some_and(|all| {
        let new = all.map(|(_, own)| own);
        // An estimate is renewed by any update, which could change what comes before the stretch.
        !new.clone()
            .chain(at.choices().map(|(_, own)| own))
            .any(|own| matches!(own.support, Support::Seed { .. }))
            && new.skip(start).take(edit.length).chain(&old[start..end]).all(may_move)
    });
    let picking = (old.len() as f64 / (start + edit.length + after.len()) as f64).ln();
    let ending = (edit.length as f64 - (end - start) as f64) * LONGER.ln()
        + (edit.visits as f64 - visits as f64) * std::f64::consts::LN_2;
    let (is_whole, log_ratio) = (edit.after.is_empty(), log_gain + picking + ending);
    Ok(is_whole && reverses && target.accept(at, log_ratio, &mut runner.random))
}

impl Edit for Splice<'_> {
    fn decide(&mut self, request: &Request, random: &mut Random) -> Result<Decision, Stop> {
        if request.fold.is_some() {
            return Ok(Decision::Carry);
        } else if self.before > 0 {
            self.before -= 1;
            return Ok(Decision::Carry);
        }
        let (next, rest) = self.after.split_first().ok_or(Stop::Reject)?;
        let is_next = request.address.is_at(next.address.location);
        if !self.has_ended {
            let may_end = is_next && self.length > 0;
            self.has_ended = may_end && random.flip(0.5);
            if !self.has_ended {
                (self.length, self.visits) = (self.length + 1, self.visits + usize::from(may_end));
                return Ok(Decision::Draw);
            }
        }
        let is_typed = request.site.distribution.score(&next.value).is_some();
        (is_next && is_typed && request.support == next.support)
            .then_some(())
            .ok_or(Stop::Reject)?;
        self.after = rest;
        Ok(request.relocate(next.value.clone(), next.log_prob))
    }
}
