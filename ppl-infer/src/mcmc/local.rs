//! Moves within a structure, in a mixture that tunes itself (Haario, Saksman and Tamminen, 2001).

use std::sync::Arc;

use ppl_core::handler::Runner;
use rustc_hash::FxHashSet;

use super::joint::{Joint, Layout, Moments, Shift};
use super::redraw::Redraw;
use super::single::Single;
use super::step_size::StepSize;
use crate::contract::rates::Acceptance;
use crate::contract::stats::Stats;
use crate::error::Error;
use crate::execution::record::{Address, Execution};
use crate::transition::{Moved, Target, Transition};

/// Where the windows of warm-up end. Each fits the covariance to its own draws alone: short ones
/// follow the chain in from its start, a long one measures, and the rest tries the result out.
const WINDOW_ENDS: [f64; 11] = [0.04, 0.08, 0.12, 0.16, 0.2, 0.25, 0.3, 0.36, 0.42, 0.5, 0.9];

/// [`Single`] moves, [`Redraw`]s, and walks and jumps of the continuous parameters together. Their
/// sizes and shares are learnt from a warm-up or from a population.
#[derive(Clone)]
pub(super) struct Local {
    single: Single,
    redraw: Redraw,
    set_redraw_share: Option<f64>,
    redraw_share: f64,
    joint: Option<Arc<Joint>>,
    /// Of the moves that are not redraws.
    joint_share: f64,
    /// Of the joint moves.
    jump_share: f64,
    walk_size: StepSize,
    walks: Acceptance,
    jumps: Acceptance,
    shift: Shift,
    /// The window of warm-up that is being measured.
    window: Option<(usize, Moments)>,
    /// Choices that some execution lacked. They stay out of joint moves.
    transient: FxHashSet<Address>,
}

impl Local {
    /// With this share of full redraws, or with one that suits the model.
    pub fn with_redraws(share: Option<f64>) -> Self {
        Self {
            single: Single::default(),
            redraw: Redraw::default(),
            set_redraw_share: share,
            redraw_share: share.unwrap_or(0.1),
            joint: None,
            joint_share: 0.0,
            jump_share: 0.0,
            walk_size: StepSize::new(1.0),
            walks: Acceptance::default(),
            jumps: Acceptance::default(),
            shift: Shift::default(),
            window: None,
            transient: FxHashSet::default(),
        }
    }

    #[inline]
    fn attempt(
        &mut self,
        learns: bool,
        target: &mut Target,
        at: &mut Execution,
        runner: &mut Runner,
    ) -> Moved {
        let Self { shift, .. } = self;
        if runner.random.flip(self.redraw_share) {
            return self.redraw.step(target, at, runner);
        }
        let Some(joint) = self.joint.as_ref().filter(|_| runner.random.flip(self.joint_share))
        else {
            return self.single.attempt(learns, target, at, runner);
        };
        if runner.random.flip(self.jump_share) {
            let Some(hastings) = joint.jump(at.parameters(), shift, &mut runner.random) else {
                return Ok(self.jumps.count(false));
            };
            let log_ratio = target.update(at, shift, runner)? + hastings;
            let is_whole = shift.shifted == joint.dimension();
            return Ok(self
                .jumps
                .count(is_whole && target.accept(at, log_ratio, &mut runner.random)));
        }
        joint.walk(self.walk_size.size, at.parameters(), shift, &mut runner.random);
        let log_ratio = target.update(at, shift, runner)?;
        if learns {
            self.walk_size.learn_under(
                self.single.renewal.attainable(),
                log_ratio,
                joint.dimension(),
            );
        }
        Ok(self.walks.count(target.accept(at, log_ratio, &mut runner.random)))
    }

    /// No draws yet of the selected continuous parameters that every execution so far has had.
    fn moments(&self, target: &Target, at: &Execution) -> Moments {
        Moments::new(Layout::of(at.parameters(), |own| {
            !self.transient.contains(&own.address) && target.selects(own.name, own.support, false)
        }))
    }

    fn adopt(&mut self, moments: &Moments) -> bool {
        let Some(joint) = moments.fit() else { return false };
        (self.joint, self.walk_size) = (Some(Arc::new(joint)), StepSize::new(1.0));
        self.single.sizes.values_mut().for_each(StepSize::loosen);
        true
    }

    /// Shares the proposals out by how much of the model each kind covers and how it has fared, and
    /// starts the statistics afresh.
    fn share_out(&mut self, target: &Target, at: &Execution, is_final: bool) {
        let (jumps, redraws) = (self.jumps.rate(), self.redraw.tally.rate());
        self.report(&mut Stats::default());
        // Full redraws should cost about as much as the other moves.
        let count = target.count(at).max(1) as f64;
        let most = if at.parameters().iter().any(|own| own.has_proposal) { 0.01 } else { 0.15 };
        self.redraw_share = self.set_redraw_share.unwrap_or(count.recip().min(most));
        let Some(joint) = &self.joint else { return };

        let covered = joint.layout.members().len() as f64 / count;
        // Single moves keep a larger share while the covariance may still be missing a direction.
        let most = if is_final && joint.dimension() <= 30 { 0.9 } else { 0.6 };
        self.joint_share = most * (4.0 * covered / (1.0 + 3.0 * covered)).min(1.0);
        self.jump_share =
            jumps.filter(|_| is_final).map_or(0.3, |rate| (3.0 * rate).clamp(0.05, 0.8));
        // With only continuous choices left to move, redraws that never land are not needed often.
        let never_lands = redraws.is_some_and(|rate| rate < 0.005);
        if is_final && covered >= 1.0 && never_lands && self.set_redraw_share.is_none() {
            self.redraw_share /= 10.0;
        }
    }
}

impl Transition for Local {
    fn step(&mut self, target: &mut Target, at: &mut Execution, runner: &mut Runner) -> Moved {
        self.attempt(false, target, at, runner)
    }

    fn warm_up(
        &mut self,
        progress: f64,
        target: &mut Target,
        at: &mut Execution,
        runner: &mut Runner,
    ) -> Moved {
        let has_moved = self.attempt(true, target, at, runner)?;
        let Some((index, moments)) = &mut self.window else {
            self.share_out(target, at, false);
            self.window = Some((0, self.moments(target, at)));
            return Ok(has_moved);
        };
        let Some(&end) = WINDOW_ENDS.get(*index) else { return Ok(has_moved) };
        if !moments.add(at.parameters()) {
            self.transient.extend(moments.layout.missing(at.parameters()));
            self.window = Some((*index, self.moments(target, at)));
        } else if progress >= end {
            let (next, moments) = (*index + 1, std::mem::take(moments));
            self.adopt(&moments);
            self.share_out(target, at, false);
            self.window = Some((next, self.moments(target, at)));
        }
        Ok(has_moved)
    }

    fn settle(&mut self, target: &mut Target, at: &Execution) {
        self.share_out(target, at, true);
        self.window = None;
    }

    fn fit(
        &mut self,
        target: &mut Target,
        population: &[&Execution],
        _: &mut Runner,
    ) -> Result<(), Error> {
        let Some(first) = population.first() else { return Ok(()) };
        self.transient.clear();
        let moments = loop {
            let mut moments = self.moments(target, first);
            let mut all = population.iter().map(|own| own.parameters());
            let Some(lacking) = all.find(|choices| !moments.add(choices)) else { break moments };
            let known = self.transient.len();
            self.transient.extend(moments.layout.missing(lacking));
            if self.transient.len() == known {
                return Ok(());
            }
        };
        let is_fitted = self.adopt(&moments);
        for member in moments.layout.members().iter().filter(|_| is_fitted) {
            let size = StepSize::new(moments.spread.variance(member.offset).sqrt());
            self.single.sizes.insert(member.key, size);
        }
        if is_fitted || first.parameters().iter().any(|own| own.has_proposal) {
            self.share_out(target, first, false);
        }
        Ok(())
    }

    fn report(&mut self, stats: &mut Stats) {
        self.single.report(stats);
        self.redraw.report(stats);
        stats.moves.add("walk", std::mem::take(&mut self.walks));
        stats.moves.add("jump", std::mem::take(&mut self.jumps));
    }
}
