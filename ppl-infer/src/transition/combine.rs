//! Transitions, and mixtures, cycles and restrictions of them.

use std::slice::Iter;

use dyn_clone::DynClone;
use ppl_core::handler::Runner;

use super::selection::Selection;
use super::target::Target;
use crate::contract::saved::Saved;
use crate::contract::stats::Stats;
use crate::error::Error;
use crate::execution::record::Execution;

/// A random move of an execution that leaves its [`Target`] invariant. Each chain gets a clone.
///
/// ```
/// use ppl_infer::algorithm::*;
/// use ppl_infer::prelude::*;
///
/// /// A normal step of one continuous choice.
/// #[derive(Clone)]
/// struct Step(f64);
///
/// impl Transition for Step {
///     fn step(&mut self, target: &mut Target, at: &mut Execution, runner: &mut Runner) -> Moved {
///         let Some((place, _)) = target.pick(at, &mut runner.random) else { return Ok(false) };
///         let mut edit = At::new(place, |choice, random| choice.shift(|_| self.0 * random.normal()));
///         let log_ratio = target.update(at, &mut edit, runner)? + target.log_pick_ratio(at);
///         Ok(target.accept(at, log_ratio, &mut runner.random))
///     }
/// }
///
/// let model = |cx: &mut Context| cx.sample(Gamma::new(3.0, 1.0));
/// let posterior = Inference::new("mh")?.transition(Step(1.0)).run(&model)?;
/// assert!((posterior.expectation(|&x| x) - 3.0).abs() < 0.1);
/// # Ok::<(), ppl_infer::Error>(())
/// ```
#[expect(clippy::missing_errors_doc, reason = "each passes on the errors of its updates")]
pub trait Transition: DynClone + Send + Sync {
    /// Moves only the choices that `target` selects, and says whether `at` has changed.
    fn step(&mut self, target: &mut Target, at: &mut Execution, runner: &mut Runner) -> Moved;

    /// A step of warm-up, which may learn and need not leave the target invariant. `progress` rises
    /// from 0 to 1, and does so again if the chain turns out to need a longer warm-up.
    fn warm_up(
        &mut self,
        _progress: f64,
        target: &mut Target,
        at: &mut Execution,
        runner: &mut Runner,
    ) -> Moved {
        self.step(target, at, runner)
    }

    /// Ends a warm-up, even one of no steps. What was learnt must not change after it.
    fn settle(&mut self, _target: &mut Target, _at: &Execution) {}

    /// Learns from particles that are spread as the target is, in place of a warm-up.
    fn fit(
        &mut self,
        _target: &mut Target,
        _population: &[&Execution],
        _runner: &mut Runner,
    ) -> Result<(), Error> {
        Ok(())
    }

    /// Adds to a checkpoint whatever in it changes after a warm-up. The rest comes back when the
    /// warm-up is done again.
    fn save(&mut self, _saved: &mut Vec<Saved>) {}

    /// Takes back what it added.
    fn restore(&mut self, _saved: &mut Iter<Saved>) -> Result<(), Error> {
        Ok(())
    }

    /// Adds to `stats` how its steps have fared since the last call, and any warnings.
    fn report(&mut self, _stats: &mut Stats) {}

    /// The same transition, on only the choices of `selection`.
    fn on(self, selection: Selection) -> On<Self>
    where
        Self: Sized,
    {
        On(self, selection)
    }

    /// This transition and then `next`, as one step.
    fn then<'a>(self, next: impl Transition + 'a) -> Cycle<'a>
    where
        Self: Sized + 'a,
    {
        Cycle(vec![(1, Box::new(self)), (1, Box::new(next))])
    }

    /// `count` steps of this transition as one.
    fn times<'a>(self, count: u64) -> Cycle<'a>
    where
        Self: Sized + 'a,
    {
        Cycle(vec![(count, Box::new(self))])
    }
}

dyn_clone::clone_trait_object!(Transition);

/// Whether a step changed its execution.
pub type Moved = Result<bool, Error>;

/// Takes a step of one of its transitions, picked by weight.
#[derive(Clone)]
pub struct Mix<'a> {
    weights: Vec<f64>,
    parts: Vec<Box<dyn Transition + 'a>>,
}

impl<'a> Mix<'a> {
    /// A mixture of one transition so far.
    pub fn of(weight: f64, transition: impl Transition + 'a) -> Self {
        Self { weights: Vec::new(), parts: Vec::new() }.or(weight, transition)
    }

    /// The same with one more. The weights need not sum to one.
    #[must_use]
    pub fn or(mut self, weight: f64, transition: impl Transition + 'a) -> Self {
        self.weights.push(weight);
        self.parts.push(Box::new(transition));
        self
    }
}

/// Takes steps of each of its transitions in turn; see [`Transition::then`] and [`Transition::times`].
#[derive(Clone)]
pub struct Cycle<'a>(Vec<(u64, Box<dyn Transition + 'a>)>);

/// A transition on some of the choices; see [`Transition::on`].
#[derive(Clone)]
pub struct On<T>(T, Selection);

/// A transition that only passes its calls on to others.
trait Combination: Clone + Send + Sync {
    /// Calls `step` on the parts that make the next step.
    fn next(&mut self, target: &mut Target, runner: &mut Runner, step: &mut Step) -> Moved;
    fn parts(&mut self) -> Vec<&mut dyn Transition>;
    fn selection(&self) -> Option<Selection> {
        None
    }
}

type Step<'a> = dyn FnMut(&mut dyn Transition, &mut Target, &mut Runner) -> Moved + 'a;

impl Combination for Mix<'_> {
    fn next(&mut self, target: &mut Target, runner: &mut Runner, step: &mut Step) -> Moved {
        let is_valid = self.weights.iter().all(|weight| (0.0..f64::INFINITY).contains(weight));
        if !is_valid || self.weights.iter().all(|&weight| weight == 0.0) {
            Err(Error::Unsupported("the weights of a `Mix` must not be negative, nor all zero"))?;
        }
        step(&mut *self.parts[runner.random.pick(&self.weights)], target, runner)
    }

    fn parts(&mut self) -> Vec<&mut dyn Transition> {
        self.parts.iter_mut().map(|part| &mut **part as _).collect()
    }
}

impl Combination for Cycle<'_> {
    fn next(&mut self, target: &mut Target, runner: &mut Runner, step: &mut Step) -> Moved {
        let mut has_moved = false;
        for (count, part) in &mut self.0 {
            for _ in 0..*count {
                has_moved |= step(&mut **part, target, runner)?;
            }
        }
        Ok(has_moved)
    }

    fn parts(&mut self) -> Vec<&mut dyn Transition> {
        self.0.iter_mut().map(|(_, part)| &mut **part as _).collect()
    }
}

impl<T: Transition + Clone> Combination for On<T> {
    fn next(&mut self, target: &mut Target, runner: &mut Runner, step: &mut Step) -> Moved {
        target.within(&self.1, |target| step(&mut self.0, target, runner))
    }

    fn parts(&mut self) -> Vec<&mut dyn Transition> {
        vec![&mut self.0]
    }

    fn selection(&self) -> Option<Selection> {
        Some(self.1.clone())
    }
}

impl Combination for Box<dyn Transition + '_> {
    #[inline]
    fn next(&mut self, target: &mut Target, runner: &mut Runner, step: &mut Step) -> Moved {
        step(&mut **self, target, runner)
    }

    fn parts(&mut self) -> Vec<&mut dyn Transition> {
        vec![&mut **self]
    }
}

fn for_each_part(
    whole: &mut impl Combination,
    target: &mut Target,
    mut visit: impl FnMut(&mut dyn Transition, &mut Target),
) {
    let selection = whole.selection();
    let mut all =
        |target: &mut Target| whole.parts().into_iter().for_each(|own| visit(own, target));
    match selection {
        Some(selection) => target.within(&selection, all),
        None => all(target),
    }
}

impl<C: Combination> Transition for C {
    #[inline]
    fn step(&mut self, target: &mut Target, at: &mut Execution, runner: &mut Runner) -> Moved {
        self.next(target, runner, &mut |part, target, runner| part.step(target, at, runner))
    }

    fn warm_up(
        &mut self,
        progress: f64,
        target: &mut Target,
        at: &mut Execution,
        runner: &mut Runner,
    ) -> Moved {
        self.next(target, runner, &mut |part, target, runner| {
            part.warm_up(progress, target, at, runner)
        })
    }

    fn settle(&mut self, target: &mut Target, at: &Execution) {
        for_each_part(self, target, |part, target| part.settle(target, at));
    }

    fn fit(
        &mut self,
        target: &mut Target,
        population: &[&Execution],
        runner: &mut Runner,
    ) -> Result<(), Error> {
        let mut fitted = Ok(());
        for_each_part(self, target, |part, target| {
            if fitted.is_ok() {
                fitted = part.fit(target, population, runner);
            }
        });
        fitted
    }

    fn save(&mut self, saved: &mut Vec<Saved>) {
        self.parts().into_iter().for_each(|part| part.save(saved));
    }

    fn restore(&mut self, saved: &mut Iter<Saved>) -> Result<(), Error> {
        self.parts().into_iter().try_for_each(|part| part.restore(saved))
    }

    fn report(&mut self, stats: &mut Stats) {
        self.parts().into_iter().for_each(|part| part.report(stats));
    }
}
