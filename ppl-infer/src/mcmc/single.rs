//! Moves of one choice (Wingate, Stuhlmüller and Goodman, 2011).

use ppl_core::handler::{Runner, Stop};
use ppl_core::{Move, Random, Support, Value};
use rustc_hash::FxHashMap;

use super::gibbs::Gibbs;
use super::renewal::Renewal;
use super::step_size::StepSize;
use crate::contract::rates::Acceptance;
use crate::contract::stats::Stats;
use crate::execution::edit::{At, Decision, Request};
use crate::execution::record::{Address, Choice, Execution};
use crate::transition::{Moved, Target, Transition};

/// Picks a choice, and moves it by its own proposal, a fresh draw, a step, a hop for an integer
/// or now and then a [`Gibbs`] step. Warm-up tunes the steps.
#[derive(Clone, Default)]
pub struct Single {
    pub(super) renewal: Renewal,
    /// The steps of a fold share their sizes.
    pub(super) sizes: FxHashMap<Address, StepSize>,
    tally: Acceptance,
    gibbs: Gibbs,
}

/// A way to move one choice, which is as likely to be picked in reverse.
#[derive(Clone, Copy)]
enum Way {
    Own,
    Prior,
    /// A normal step of this size in each coordinate.
    Walk(f64),
    /// Moves weight between the part of a simplex at this index and the next, by a step in their log
    /// odds. That moves one boundary, where the parts are lengths.
    Trade(usize, f64),
    /// Adds to an integer, or negates a boolean.
    Hop(i64),
}

impl Single {
    #[inline]
    pub(super) fn attempt(
        &mut self,
        learns: bool,
        target: &mut Target,
        at: &mut Execution,
        runner: &mut Runner,
    ) -> Moved {
        let Some((place, choice)) = target.pick(at, &mut runner.random) else { return Ok(false) };
        // Listing the outcomes costs a run for each, so it gets that much fewer turns.
        if let Some(count @ 3..) = Gibbs::outcomes(choice).filter(|_| place.fold.is_none())
            && runner.random.below(2 * count as usize) == 0
        {
            return self.gibbs.draw((place, choice.clone()), target, at, runner);
        }
        let way = self.way(choice, &mut runner.random);
        if Renewal::is_due(place, choice, at) {
            return self.renewal.step(choice.support, target, at, runner);
        }
        let edit = &mut At::new(place, |request, random| way.take(request, random));
        let log_ratio = target.update(at, edit, runner)? + target.log_pick_ratio(at);
        if learns && matches!(way, Way::Walk(_)) {
            let size = self.sizes.entry(choice.address).or_insert(StepSize::new(1.0));
            size.learn_under(self.renewal.attainable(), log_ratio, choice.support.dimension());
        }
        Ok(self.tally.count(target.accept(at, log_ratio, &mut runner.random)))
    }

    #[inline]
    fn way(&self, choice: &Choice, random: &mut Random) -> Way {
        let is_mixed = matches!(choice.support, Support::Mixed { .. });
        if choice.has_proposal && !(is_mixed && random.flip(0.5)) {
            return Way::Own;
        } else if choice.support.dimension() == 0 {
            return discrete_way(choice, random);
        } else if matches!(choice.support, Support::Simplex(3..)) && random.flip(0.7) {
            let size = (1.5 - 5.0 * random.uniform()).exp();
            return Way::Trade(random.below(choice.support.dimension()), size * random.normal());
        }
        match self.sizes.get(&choice.address) {
            Some(step) if random.flip(0.85) => Way::Walk(step.size),
            // With nothing learnt, sizes from 0.002 to 7 each get a turn.
            None if random.flip(0.6) => Way::Walk((2.0 - 8.0 * random.uniform()).exp()),
            _ => Way::Prior,
        }
    }
}

impl Transition for Single {
    fn step(&mut self, target: &mut Target, at: &mut Execution, runner: &mut Runner) -> Moved {
        self.attempt(false, target, at, runner)
    }

    fn warm_up(
        &mut self,
        _: f64,
        target: &mut Target,
        at: &mut Execution,
        runner: &mut Runner,
    ) -> Moved {
        self.attempt(true, target, at, runner)
    }

    fn report(&mut self, stats: &mut Stats) {
        self.renewal.report(stats);
        stats.moves.add("single", std::mem::take(&mut self.tally));
        self.gibbs.report(stats);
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
    if !(is_boolean || choice.value.is_integer()) || random.flip(0.5) {
        return Way::Prior;
    }
    if is_boolean {
        return Way::Hop(1);
    }
    let reach = 1 << if scales > 1 { random.below(scales as usize) } else { 0 };
    let offset = random.below(2 * reach) as i64 - reach as i64;
    Way::Hop(if offset < 0 { offset } else { offset + 1 })
}

impl Way {
    #[inline]
    fn take(self, request: &Request, random: &mut Random) -> Result<Decision, Stop> {
        let (distribution, (_, old)) =
            (request.site.distribution, request.old.ok_or(Stop::Reject)?);
        match self {
            Self::Own => {
                // A mass and a density have no ratio, so only a fresh draw goes between them.
                let crosses = |moved: &Move<Value>| {
                    matches!(request.support, Support::Mixed { .. })
                        && distribution.is_atom(&moved.value) != distribution.is_atom(&old.value)
                };
                let moved = distribution.propose(&old.value, random).filter(|own| !crosses(own));
                moved.map(Decision::Set).ok_or(Stop::Reject)
            }
            Self::Prior => Ok(Decision::Draw),
            Self::Walk(size) => request.shift(|_| size * random.normal()),
            Self::Trade(index, step) => {
                let mut parts: Vec<f64> = old.value.get().ok_or(Stop::Reject)?;
                let (left, right) = (parts[index], parts[index + 1]);
                let scale = (left + right) / (left * step.exp() + right);
                (parts[index], parts[index + 1]) = (left * step.exp() * scale, right * scale);
                let is_inside = [left, right, parts[index], parts[index + 1]]
                    .iter()
                    .all(|&own| own > f64::MIN_POSITIVE);
                let moved = Move { value: Value::new(parts), log_ratio: step + 2.0 * scale.ln() };
                is_inside.then_some(Decision::Set(moved)).ok_or(Stop::Reject)
            }
            Self::Hop(offset) => match old.value.get::<bool>() {
                Some(truth) => Ok(Decision::Set(Move::symmetric(Value::new(!truth)))),
                None => {
                    let value = old.value.offset_by(offset).ok_or(Stop::Reject)?;
                    let gain = distribution.score(&value).ok_or(Stop::Reject)? - old.log_prob;
                    Ok(Decision::Set(Move { value, log_ratio: -screen(gain, random)? }))
                }
            },
        }
    }
}

/// An integer may set how long the model runs, so a hop far down its prior is turned away before the
/// model sees it. This is delayed acceptance (Christen and Fox, 2005): a part of the ratio that
/// changes sign with the move is tested now, and given back to be left out of the final test.
#[inline]
fn screen(log_prior_gain: f64, random: &mut Random) -> Result<f64, Stop> {
    const FAR: f64 = 12.0;
    let excess = log_prior_gain - log_prior_gain.clamp(-FAR, FAR);
    if excess.is_nan() || random.accept(excess) { Ok(excess) } else { Err(Stop::Reject) }
}
