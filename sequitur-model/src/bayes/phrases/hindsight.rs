//! The moves that undo earlier choices, as a transition of the recognition closure.

use ppl_infer::Value;
use ppl_infer::algorithm::{
    Acceptance, Choice, Decision, Edit, Error, Execution, Moved, Request, Runner, Single, Stats,
    Stop, Target, Transition,
};
use ppl_infer::prelude::{Move, Proposal, Random, Sweep};

use super::PhraseModel;
use super::derivation::{STEP, Step, grammar_of, steps};
use super::editor::{to_forest, to_grammar};
use super::search::Rephrase;
use crate::{Grammar, TokenId};

/// A sweep makes a move for each token, up to this many.
const LONGEST_SWEEP: usize = 500_000;

impl PhraseModel {
    /// A transition for any model that calls this one's [`recognise`](Self::recognise) once. Each
    /// step is a sweep of moves that parse a stretch again, form a rule or dissolve one. The engine
    /// tests the sweep, so the model may add conditions and weights. Its other choices stay put.
    #[must_use]
    pub fn hindsight(&self) -> impl Transition + '_ {
        let (start, (tally, single)) = (self.plan.as_ref(), Default::default());
        Hindsight { model: self, start, tally, single }
    }
}

#[derive(Clone)]
struct Hindsight<'a> {
    model: &'a PhraseModel,
    /// Where a warm-up begins.
    start: Option<&'a Grammar<TokenId>>,
    tally: Acceptance,
    /// Moves a particle that has not read the whole text yet.
    single: Single,
}

impl Transition for Hindsight<'_> {
    fn step(&mut self, target: &mut Target, at: &mut Execution, runner: &mut Runner) -> Moved {
        let PhraseModel { text, prior, .. } = self.model;
        let made: Vec<_> = target.selected(at).filter_map(|(_, choice)| step_of(choice)).collect();
        if at.value().is_none() || made.is_empty() {
            return self.single.step(target, at, runner);
        }
        let sweep =
            Sweep::new(Rephrase { prior, power: 1.0 }, text.tokens.len().min(LONGEST_SWEEP));
        let forest = to_forest(text, &grammar_of(text, made));
        let Some(Move { value, log_ratio }) = sweep.propose(&forest, &mut runner.random) else {
            return Ok(false);
        };
        let log_ratio = log_ratio + propose(&to_grammar(&value), target, at, runner)?;
        Ok(self.tally.count(target.accept(at, log_ratio, &mut runner.random)))
    }

    fn warm_up(
        &mut self,
        _: f64,
        target: &mut Target,
        at: &mut Execution,
        runner: &mut Runner,
    ) -> Moved {
        let Some(start) = self.start.take() else { return self.step(target, at, runner) };
        propose(start, target, at, runner)?;
        Ok(target.commit(at))
    }

    fn report(&mut self, stats: &mut Stats) {
        stats.moves.add("hindsight", std::mem::take(&mut self.tally));
        self.single.report(stats);
    }
}

fn step_of(choice: &Choice) -> Option<Step> {
    choice.value.get().filter(|_| choice.name == Some(STEP.into())).map(Step::from_number)
}

/// Proposes the execution that reads the text as `grammar`, and gives the log of the target's ratio.
fn propose(
    grammar: &Grammar<TokenId>,
    target: &mut Target,
    at: &Execution,
    runner: &mut Runner,
) -> Result<f64, Error> {
    let of_weights = target.update(at, &mut Retell(steps(grammar).into_iter()), runner)?;
    // Some steps appear and some vanish, so all of their probabilities are counted here.
    let log_prob = |choice: &Choice| step_of(choice).map_or(0.0, |_| choice.log_prob);
    let new: f64 = target.proposed(at).into_iter().flatten().map(|it| log_prob(it.1)).sum();
    Ok(of_weights + new - at.choices().map(|it| log_prob(it.1)).sum::<f64>())
}

/// Gives the closure these steps in place of its own.
struct Retell(std::vec::IntoIter<Step>);

impl Edit for Retell {
    fn decide(&mut self, request: &Request, _: &mut Random) -> Result<Decision, Stop> {
        if request.site.distribution.name() != Some(STEP.into()) {
            return Ok(Decision::Carry);
        }
        request.replace(Value::new(self.0.next().ok_or(Stop::Reject)?.number()))
    }
}
