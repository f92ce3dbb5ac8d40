//! A program, or several that run side by side.
//!
//! An interleaving is taken out of the sequences before any program sees them. Each stretch of its
//! tokens becomes one token of an outer process, and is dealt to its lanes, a process each.

mod cursor;
mod discover;
mod lanes;

use serde::{Deserialize, Serialize};

use super::budget::Budget;
use super::judge::{Candidate, Judge};
use super::program::{Item, Machine, Model, Program, count};
use super::search::search;
use super::transformation::{Construct, Transformation};
pub(super) use cursor::Cursor;
use lanes::{Lanes, Race};

/// The most interleavings that lie around or beside one another.
const MAX_DEPTH: usize = 24;

#[derive(Clone, Debug)]
pub(super) enum Process {
    Program(Candidate, Box<Model>),
    Interleaving(Box<Interleaving>),
}

#[derive(Clone, Debug)]
pub(super) struct Interleaving {
    pub lanes: Lanes,
    race: Race,
    pub outer: Process,
    pub inner: Vec<Process>,
}

/// A process without its odds, which its sequences give back.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Shape {
    Program(Program),
    /// The outer process, and then that of each lane.
    Interleaving(Lanes, Vec<Shape>),
}

/// The length of a two-part description.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Bits {
    /// The bits that state the program, given the tokens' names.
    pub model: f64,
    /// The bits that steer it through the sequences that it was learned from.
    pub data: f64,
}

impl From<Candidate> for Process {
    fn from(fit: Candidate) -> Self {
        let model = Model::new(Machine::new(&fit.program), &fit.usage);
        Self::Program(fit, Box::new(model))
    }
}

impl Process {
    /// The shortest description found. An `earlier` one competes too. Looking for a plain program
    /// may take `steps`, and so may looking for an interleaving.
    pub fn learn(judge: &Judge, earlier: Option<Self>, steps: u64) -> Self {
        let (program, earlier) = match earlier {
            Some(Self::Program(fit, _)) => (Some(fit), None),
            other => (None, other),
        };
        let plain = Self::from(search(judge, program, &mut Budget(steps)));
        let interleaved = Self::interleaved(judge, 0, &mut Budget(steps));
        interleaved.into_iter().chain(earlier).fold(plain, Self::shorter)
    }

    fn interleaved(judge: &Judge, depth: usize, budget: &mut Budget) -> Option<Self> {
        let lanes = (depth < MAX_DEPTH).then(|| budget.lend(0.3, |it| discover::lanes(judge, it)));
        Self::interleave(lanes??, judge, |part| {
            let interleaved = Self::interleaved(part, depth + 1, budget);
            let plain = Self::from(budget.lend(0.4, |budget| search(part, None, budget)));
            Some(interleaved.into_iter().fold(plain, Self::shorter))
        })
    }

    /// Gives a shape its odds, if it produces all the sequences.
    pub fn fit(shape: Shape, judge: &Judge, budget: &mut Budget) -> Option<Self> {
        match shape {
            Shape::Program(program) if program.is_within(judge.alphabet) => {
                judge.summing().appraise(program, budget).map(Self::from)
            }
            Shape::Interleaving(lanes, parts) if lanes.are_within(judge.alphabet) => {
                let mut parts = parts.into_iter();
                Self::interleave(lanes, judge, |part| Self::fit(parts.next()?, part, budget))
            }
            _ => None,
        }
    }

    /// Has `explain` make the outer process, and then that of each lane.
    fn interleave(
        lanes: Lanes,
        judge: &Judge,
        mut explain: impl FnMut(&Judge) -> Option<Self>,
    ) -> Option<Self> {
        let tokens = lanes.tokens();
        if judge.vetoes.forbid(Construct::Interleaving, &tokens) {
            return None;
        }
        let (parts, race) = lanes.deal(judge.sequences.iter().map(|&sequence| (sequence, 1)));
        let vetoes = judge.vetoes.around(&tokens, lanes.stand_in());
        let mut parts = parts.iter().enumerate().map(|(index, part)| {
            let sequences: Vec<_> = part.iter().map(|(sequence, _)| &sequence[..]).collect();
            let vetoes = if index == 0 { &vetoes } else { judge.vetoes };
            explain(&Judge::new(&sequences, judge.alphabet, vetoes))
        });
        let (outer, inner) = (parts.next()??, parts.collect::<Option<_>>()?);
        Some(Self::Interleaving(Box::new(Interleaving { lanes, race, outer, inner })))
    }

    pub fn shape(&self) -> Shape {
        match self {
            Self::Program(fit, _) => Shape::Program(fit.program.clone()),
            Self::Interleaving(it) => {
                Shape::Interleaving(it.lanes.clone(), it.parts().map(Self::shape).collect())
            }
        }
    }

    fn shorter(self, other: Self) -> Self {
        let price = |it: &Self| it.total(&|fit| fit.bits, &|race| race.model_bits + race.data_bits);
        if price(&other) < price(&self) { other } else { self }
    }

    pub fn bits(&self, alphabet: usize) -> Bits {
        Bits {
            model: self.total(&|fit| fit.program.bits(alphabet), &|race| race.model_bits),
            data: self.total(&|fit| fit.data_bits, &|race| race.data_bits),
        }
    }

    /// How many of the items of its programs are `counted`.
    pub fn count(&self, counted: impl Fn(&Item) -> bool) -> usize {
        let in_program = |fit: &Candidate| {
            fit.program.rules.iter().map(|rule| count(&rule.body, &counted) as f64).sum()
        };
        self.total(&in_program, &|_| 0.0) as usize
    }

    /// Whether some of it stayed a network: of states, or of rules that call each other in a circle.
    pub fn is_tangled(&self) -> bool {
        let is_tangled = |Candidate { program, .. }: &Candidate| {
            let reached = |rule: usize| program.reached_from(&program.rules[rule].body);
            let is_in_circle = |rule| {
                reached(rule).into_iter().any(|it| it != rule && reached(it).contains(&rule))
            };
            program.states().contains(&true) || (0..program.rules.len()).any(is_in_circle)
        };
        self.total(&|fit| is_tangled(fit).into(), &|_| 0.0) > 0.0
    }

    fn total(&self, of_program: &dyn Fn(&Candidate) -> f64, of_race: &dyn Fn(&Race) -> f64) -> f64 {
        match self {
            Self::Program(fit, _) => of_program(fit),
            Self::Interleaving(it) => {
                it.parts().map(|part| part.total(of_program, of_race)).sum::<f64>()
                    + of_race(&it.race)
            }
        }
    }

    pub fn transformations(&self) -> Vec<Transformation<u32>> {
        let it = match self {
            Self::Program(fit, _) => return fit.program.transformations(),
            Self::Interleaving(it) => it,
        };
        let (mut made, tokens) = (it.outer.transformations(), it.lanes.tokens());
        for around in made.iter_mut().filter(|made| made.tokens.contains(&it.lanes.stand_in())) {
            around.tokens.extend(&tokens);
            around.tokens.sort_unstable();
            around.tokens.dedup();
        }
        made.push(Transformation { construct: Construct::Interleaving, tokens });
        made.extend(it.inner.iter().flat_map(Self::transformations));
        made
    }

    /// Runs it once, asking `choose` wherever more than one option is possible.
    pub fn generate<E>(
        &self,
        choose: &mut impl FnMut(&[f64]) -> Result<usize, E>,
        emit: &mut impl FnMut() -> Result<(), E>,
    ) -> Result<Vec<u32>, E> {
        let mut sequence = Vec::new();
        match self {
            Self::Program(_, model) => {
                model.generate(choose, |token| emit().map(|()| sequence.push(token)))?;
            }
            Self::Interleaving(it) => {
                for token in it.outer.generate(choose, emit)? {
                    if token != it.lanes.stand_in() {
                        sequence.push(token);
                        continue;
                    }
                    let dealt = it.inner.iter().map(|lane| lane.generate(choose, emit));
                    let dealt = dealt.collect::<Result<Vec<_>, _>>()?;
                    sequence.extend(it.race.run(&dealt, &mut *choose)?);
                }
            }
        }
        Ok(sequence)
    }
}

impl Interleaving {
    fn parts(&self) -> impl Iterator<Item = &Process> {
        [&self.outer].into_iter().chain(&self.inner)
    }
}
