//! The mixture of moves, and the one acceptance test.

use std::sync::Arc;

use ppl_core::handler::Runner;
use ppl_core::{Choices, Model, Move, Random, Support};
use rustc_hash::FxHashMap;

use super::execution::{Choice, Execution, Place, Record, keeping};
use super::joint::{Joint, Scratch};
use super::matcher::Key;
use super::revise::{Edit, Way};
use super::rewrite::Draft;
use crate::program::{Program, Returned, Run};
use crate::{Error, Moves};

type Propose<'a> = dyn Fn(&Choices, &mut Random) -> Option<Move<Choices>> + Sync + 'a;

/// A user's proposal over several named choices.
pub(crate) struct NamedProposal<'a> {
    pub share: f64,
    pub propose: Box<Propose<'a>>,
}

impl NamedProposal<'_> {
    pub fn check_shares(proposals: &[Self]) -> Result<(), Error> {
        let total: f64 = proposals.iter().map(|proposal| proposal.share).sum();
        if total <= 1.0 + 1e-12 && proposals.iter().all(|proposal| proposal.share >= 0.0) {
            return Ok(());
        }
        Err(Error::Unsupported(
            "the shares of proposals must not be negative, and must sum to at most 1",
        ))
    }
}

/// A Metropolis-Hastings transition, for building other algorithms.
///
/// It leaves prior × likelihood^`power` invariant. A proposal x′ is accepted with probability
///
/// min(1, (L′/L)^power · ∏ p(x′ₖ)/p(xₖ) · |J| · q(x | x′)/q(x′ | x)),
///
/// where the product is over the choices that both executions share, and J is the Jacobian of the
/// steps. For a move of one choice out of n, q includes the chance 1/n of picking it.
///
/// ```
/// use ppl_infer::{Execution, Kernel, handler::Runner, prelude::*};
///
/// let model = |cx: &mut Context| {
///     let mean = cx.sample(Normal::new(0.0, 10.0))?;
///     cx.observe(Normal::new(mean, 0.1), 3.0).map(|()| mean)
/// };
/// let (mut kernel, mut runner) = (Kernel::default(), Runner::new(1));
/// let mut execution = Execution::draw(&model, &mut runner)?.unwrap();
/// for _ in 0..1000 {
///     kernel.step(&model, &mut execution, &mut runner)?;
/// }
/// assert!((execution.value().unwrap() - 3.0).abs() < 0.5);
/// # Ok::<(), ppl_infer::Error>(())
/// ```
pub struct Kernel<'a> {
    /// The power of the likelihood: 1 for the posterior, 0 for the prior.
    pub power: f64,
    pub(super) tuning: Arc<Tuning>,
    pub(super) moves: Moves,
    proposals: &'a [NamedProposal<'a>],
    pub(super) set_redraw: Option<f64>,
    pub(super) spares_folds: bool,
    draft: Draft,
    scratch: Scratch,
}

/// The part of a kernel that is learnt. It never depends on the current execution.
#[derive(Clone, Default)]
pub(super) struct Tuning {
    pub redraw_share: f64,
    /// Of the moves that are not redraws.
    pub joint_share: f64,
    /// Of the joint moves.
    pub jump_share: f64,
    pub joint: Option<Arc<Joint>>,
    pub joint_step: StepSize,
    pub steps: FxHashMap<Key, StepSize>,
}

#[derive(Clone, Copy)]
pub(super) struct StepSize {
    pub size: f64,
    pub updates: u32,
}

impl Default for StepSize {
    fn default() -> Self {
        Self { size: 1.0, updates: 0 }
    }
}

/// What one step did, for a tuner to learn from.
pub(crate) struct Attempt {
    pub accepted: bool,
    pub(super) log_ratio: f64,
    pub(super) walk: Option<Walk>,
}

/// A move with a step size.
#[derive(Clone, Copy)]
pub(super) enum Walk {
    Single(Key, usize),
    Joint(usize),
}

impl Default for Kernel<'_> {
    fn default() -> Self {
        Self::with(&[], None)
    }
}

/// A copy shares what was learnt, and starts with no statistics.
impl Clone for Kernel<'_> {
    fn clone(&self) -> Self {
        let (moves, draft, scratch) = Default::default();
        Self { tuning: Arc::clone(&self.tuning), moves, draft, scratch, ..*self }
    }
}

impl<'a> Kernel<'a> {
    pub(crate) fn with(proposals: &'a [NamedProposal<'a>], set_redraw: Option<f64>) -> Self {
        let tuning =
            Arc::new(Tuning { redraw_share: set_redraw.unwrap_or(0.1), ..Tuning::default() });
        let (moves, draft, scratch) = Default::default();
        Self {
            power: 1.0,
            tuning,
            moves,
            proposals,
            set_redraw,
            spares_folds: false,
            draft,
            scratch,
        }
    }

    /// A kernel that picks only among the choices outside any fold.
    pub(crate) fn for_parameters(proposals: &'a [NamedProposal<'a>]) -> Self {
        Self { spares_folds: true, ..Self::with(proposals, Some(0.0)) }
    }

    /// How its proposals have fared.
    pub fn moves(&self) -> Moves {
        self.moves
    }

    /// Makes one proposal, and says whether `execution` took it.
    ///
    /// # Errors
    /// Reports a fault of the model.
    #[inline]
    pub fn step<T>(
        &mut self,
        model: &Model<T>,
        execution: &mut Execution<T>,
        runner: &mut Runner,
    ) -> Result<bool, Error> {
        let mut returned = None;
        let attempt =
            self.attempt(&mut keeping(model, &mut returned), &mut execution.record, runner)?;
        if attempt.accepted {
            execution.adopt(returned);
        }
        Ok(attempt.accepted)
    }

    /// Runs `execution` on to `horizon` stages. Gives its gain in log weight, or `None` if it dies.
    pub(crate) fn extend(
        &mut self,
        model: &dyn Program,
        execution: &mut Execution<Returned>,
        horizon: u64,
        runner: &mut Runner,
    ) -> Result<Option<f64>, Error> {
        let (record, mut returned) = (&mut execution.record, None);
        let gain = record.run_to(
            horizon,
            &mut |cx| model.run_into(cx, &mut returned),
            &Edit::Keep,
            &mut self.draft,
            runner,
        )?;
        execution.adopt(returned);
        Ok(gain)
    }

    pub(crate) fn attempt(
        &mut self,
        model: &mut Run,
        record: &mut Record,
        runner: &mut Runner,
    ) -> Result<Attempt, Error> {
        let Self { power, tuning, moves, proposals, spares_folds, draft, scratch, .. } = self;
        let random = &mut runner.random;
        let choices = &record.choices;
        let candidates = |outside, inside| if *spares_folds { outside } else { outside + inside };
        let count = candidates(choices.len(), record.choices_in_folds);

        // Each branch gives the edit, its log Hastings ratio, and how many edits must take effect.
        let named;
        let mut walk = None;
        let (tally, proposal) = if let Some(proposal) = pick_named(proposals, random) {
            named = propose_named(proposal, record, random)?;
            let set = named.as_ref();
            let edit = set
                .map(|set| (Edit::Set(&set.value), set.log_ratio, Some(set.value.names().len())));
            (&mut moves.named, edit)
        } else if random.flip(tuning.redraw_share) {
            (&mut moves.redraw, Some((Edit::Redraw, 0.0, None)))
        } else if let Some(joint) =
            tuning.joint.as_ref().filter(|_| random.flip(tuning.joint_share))
        {
            let (tally, terms) = if random.flip(tuning.jump_share) {
                let log_ratio = joint.jump(choices, scratch, random);
                (&mut moves.jump, log_ratio.map(|log_ratio| (log_ratio, Some(joint.dimension()))))
            } else {
                joint.walk(tuning.joint_step.size, choices, scratch, random);
                walk = Some(Walk::Joint(joint.dimension()));
                (&mut moves.walk, Some((0.0, None)))
            };
            let edit = Edit::Shift { offsets: &scratch.offsets, steps: &scratch.steps };
            (tally, terms.map(|(log_ratio, required)| (edit, log_ratio, required)))
        } else {
            let single = (count > 0).then(|| tuning.pick_single(record, count, random));
            walk = single.and_then(|(_, _, walk)| walk);
            (&mut moves.single, single.map(|(place, way, _)| (Edit::Single(place, way), 0.0, None)))
        };

        let mut attempt = Attempt { accepted: false, log_ratio: f64::NEG_INFINITY, walk };
        if let Some((edit, hastings, required)) = proposal
            && let Some(rewrite) = draft.write(model, record, &edit, runner)?
            && required.is_none_or(|required| required == rewrite.edited)
            // SMC ends once all have finished, so a paused execution must stay among the paused.
            && rewrite.is_finished == record.is_finished
        {
            attempt.log_ratio = *power * rewrite.log_weight_gain + rewrite.log_ratio + hastings;
            let (outside, inside) = draft.lengths(record);
            if matches!(edit, Edit::Single(..)) && candidates(outside, inside) != count {
                attempt.log_ratio += (count as f64 / candidates(outside, inside) as f64).ln();
            }
            attempt.accepted = runner.random.accept(attempt.log_ratio);
            if attempt.accepted {
                draft.commit(record);
            }
        }
        tally.count(attempt.accepted);
        Ok(attempt)
    }
}

#[inline]
fn pick_named<'p>(proposals: &'p [NamedProposal], random: &mut Random) -> Option<&'p Propose<'p>> {
    let mut left = 1.0;
    let picked = proposals.iter().find(|proposal| {
        let is_picked = random.flip(proposal.share / left);
        left -= proposal.share;
        is_picked
    });
    picked.map(|proposal| &*proposal.propose as _)
}

fn propose_named(
    propose: &Propose,
    record: &Record,
    random: &mut Random,
) -> Result<Option<Move<Choices>>, Error> {
    let current: Choices = record.named().map(|(name, value)| (name, value.clone())).collect();
    let Some(set) = propose(&current, random) else { return Ok(None) };
    if let Some(unknown) = set.value.names().filter(|&name| current.value(name).is_none()).min() {
        return Err(Error::unknown_name(unknown, current.names()));
    }
    let uses = record.named().filter(|&(name, _)| set.value.value(name).is_some()).count();
    if uses != set.value.names().len() {
        return Err(Error::Unsupported("a proposal sets a name that several choices share"));
    }
    Ok(Some(set))
}

impl Tuning {
    /// Picks one of the first `count` choices, and a way to move it that is as likely in reverse.
    #[inline]
    fn pick_single(
        &self,
        record: &Record,
        count: usize,
        random: &mut Random,
    ) -> (Place, Way, Option<Walk>) {
        let (place, choice) = record.nth(random.below(count));
        let dimension = choice.support.dimension();
        if choice.has_proposal || dimension == 0 {
            return (place, discrete_way(choice, random), None);
        }
        // The steps of a fold share their step sizes.
        let key = choice.address.key();
        let walk = Some(Walk::Single(key, dimension));
        match self.steps.get(&key) {
            Some(step) if random.flip(0.85) => (place, Way::Walk(step.size), walk),
            // With nothing learnt, sizes from 0.002 to 7 each get a turn.
            None if random.flip(0.6) => {
                (place, Way::Walk((2.0 - 8.0 * random.uniform()).exp()), walk)
            }
            _ => (place, Way::Prior, None),
        }
    }
}

/// Hops reach the values that the prior rarely proposes and the data may favour.
#[inline]
fn discrete_way(choice: &Choice, random: &mut Random) -> Way {
    let scales = match choice.support {
        Support::Finite { count, .. } if count > 1 => (count - 1).ilog2().clamp(1, 62),
        Support::Countable { .. } => 8,
        _ => return Way::Prior,
    };
    let is_boolean = choice.value.get::<bool>().is_some();
    if choice.has_proposal || !(is_boolean || choice.value.is_integer()) || random.flip(0.5) {
        return Way::Prior;
    }
    if is_boolean {
        return Way::Hop(1);
    }
    let reach = 1 << if scales > 1 { random.below(scales as usize) } else { 0 };
    let offset = random.below(2 * reach) as i64 - reach as i64;
    Way::Hop(if offset < 0 { offset } else { offset + 1 })
}
