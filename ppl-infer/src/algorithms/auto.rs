//! Picks an algorithm by a look at the model, and tries the next best if its result is in doubt.

use super::enumerate::Enumerate;
use super::mh::Mh;
use super::nuts::Nuts;
use super::pg::Pg;
use super::smc::Smc;
use super::temper::Tempering;
use crate::algorithm::{
    Algorithm, Attempts, Candidate, Choice, Execution, Key, Problem, Runner, Started, Survey,
    USUAL_EFFECTIVE, has_gradients,
};

/// Past this many choices, tempering costs too much, and a fold counts as a long series.
const MANY: usize = 64;
/// The effects that an enumeration may take: a few tenths of a second.
const ENUMERATION: u64 = 1 << 22;

/// The line that suits the model.
#[derive(Clone, Debug, PartialEq)]
pub struct Auto {
    /// The effective draws to reach.
    pub effective: f64,
}

impl Default for Auto {
    fn default() -> Self {
        Self { effective: USUAL_EFFECTIVE }
    }
}

impl Algorithm for Auto {
    const NAME: &'static str = "auto";

    fn keys(&mut self) -> Vec<Key<'_>> {
        vec![Key::new("effective", &mut self.effective).within(1.0, 1e7).scales()]
    }

    fn start<'a>(&self, mut problem: Problem<'a>, runner: &mut Runner) -> Started<'a> {
        problem.effective = self.effective;
        let survey = Survey::of(&problem.target(), 10_000, 1, runner)?;
        let always = |holds: fn(&Choice) -> bool| {
            survey.draws.iter().flat_map(Execution::choices).all(|(_, own)| holds(own))
        };
        let mean = |count: fn(&Execution) -> usize| {
            survey.draws.iter().map(count).sum::<usize>() / survey.draws.len().max(1)
        };
        let (choices, parameters) = (mean(Execution::count), mean(|own| own.parameters().len()));
        let has_own_moves = problem.has_own_moves() || !always(|own| !own.has_proposal);

        let mut line = Vec::new();
        if always(|own| own.support.is_listed()) {
            line.push(
                Candidate::new(Enumerate::default(), "the model is discrete, and small enough")
                    .within(ENUMERATION),
            );
        }
        let tempered = |why| self.populations(Tempering::Adaptive, 2.0, choices, why);
        let chains = |why| Candidate::new(Mh::default(), why);
        let is_smooth = !survey.structures.are_open()
            && !survey.has_modes()
            && survey.draws.iter().take(8).any(|own| has_gradients(own, &problem.target(), runner));
        if is_smooth && !has_own_moves && choices > 0 {
            line.push(Candidate::new(Nuts::default(), "the model has gradients"));
        }
        if has_own_moves {
            line.push(chains("the model has moves of its own"));
        } else if choices - parameters > MANY || survey.draws.is_empty() {
            line.extend(
                self.populations(Tempering::Off, 6.25, choices, "the model is a long series")
                    .take(2),
            );
            line.push(match parameters {
                0 => Candidate::new(
                    Pg { particles: 16, ancestors: true, ..Pg::default() },
                    "the series is too long for a filter",
                ),
                _ => chains("a filter loses the parameters of this series"),
            });
        } else if choices > MANY {
            // No search for modes is affordable here, so only a chain that starts in one reveals it.
            line.push(Candidate::new(
                Mh { chains: 12, ..Mh::default() },
                "the model has many choices",
            ));
        } else if survey.structures.are_open() || survey.has_modes() {
            line.extend(tempered("the model has several structures or modes"));
            line.push(chains("tempering was left in doubt"));
        } else {
            line.push(chains("the model has one structure and one mode"));
            line.extend(tempered("Markov chains were left in doubt"));
        }
        Ok(Box::new(Attempts::new(problem, line)))
    }
}

impl Auto {
    /// Ever larger runs of four populations, the first with `scale` particles in each for each
    /// effective draw. One passes once its evidence is known to 2.5/√`effective`, which leaves
    /// about as many lines of descent as a sixth of those draws.
    fn populations(
        &self,
        temper: Tempering,
        scale: f64,
        choices: usize,
        why: &'static str,
    ) -> impl Iterator<Item = Candidate> + use<> {
        const MOST_KEPT: usize = 1 << 23;
        let (first, error) =
            ((scale * self.effective.max(USUAL_EFFECTIVE)) as usize, 2.5 / self.effective.sqrt());
        // Short steps keep up with a structure that takes over suddenly.
        let ess = if temper == Tempering::Off { 0.5 } else { 0.7 };
        let sizes = [1, 3, 12].into_iter().map(move |growth| first * growth);
        sizes.filter(move |particles| particles * choices <= MOST_KEPT).map(move |particles| {
            Candidate::new(Smc { particles, populations: 4, temper, ess, ..Smc::default() }, why)
                .to_within(error)
        })
    }
}
