//! A modeller's own jumps between structures: involutive Metropolis-Hastings (Cusumano-Towner, Lew
//! and Mansinghka, 2020).

use std::sync::Arc;

use ppl_core::handler::{Runner, Stop};
use ppl_core::{Choices, Context, Fault, Halt, Name, Random, Support, Value};

use crate::contract::program::Typed;
use crate::contract::rates::Acceptance;
use crate::contract::stats::Stats;
use crate::error::Error;
use crate::execution::edit::{Decision, Edit, Request};
use crate::execution::record::{Choice, Execution};
use crate::transition::{Moved, Target, Transition};

type Draw<'a> = dyn Fn(&mut Context, &Choices) -> Result<(), Halt> + Send + Sync + 'a;
type Map<'a> = dyn Fn(&Choices, &Choices) -> Option<(Choices, Choices)> + Send + Sync + 'a;

/// A move of named choices that may add some and drop others: a birth or a death, a split or a merge.
/// Its ratio and its Jacobian are worked out for you, and each step checks that it reverses.
#[derive(Clone)]
pub struct Jump<'a> {
    draw: Arc<Draw<'a>>,
    map: Arc<Map<'a>>,
    tally: Acceptance,
}

impl<'a> Jump<'a> {
    /// `draw` is a small model that sees the current named choices, and makes named choices of its
    /// own. `map` takes both, and gives two sets of values: those of the model's choices that change or
    /// are born, and those that `draw` would have to make to jump back. Choices that the model then no
    /// longer makes are dropped. With `None`, the chain stays.
    pub fn new(
        draw: impl Fn(&mut Context, &Choices) -> Result<(), Halt> + Send + Sync + 'a,
        map: impl Fn(&Choices, &Choices) -> Option<(Choices, Choices)> + Send + Sync + 'a,
    ) -> Self {
        Self { draw: Arc::new(draw), map: Arc::new(map), tally: Acceptance::default() }
    }

    /// The choices of `draw` from `from`: fresh ones, or these `values`. `None` if they are impossible.
    fn run(
        &self,
        from: &Side,
        values: Option<&Choices>,
        runner: &mut Runner,
    ) -> Result<Option<Side>, Error> {
        let model = Typed(&|cx: &mut Context| (self.draw)(cx, &from.values));
        let execution = match values {
            Some(values) => Target::new(&model).make(&mut Named(values), runner)?,
            None => Target::new(&model).draw(runner)?,
        };
        if execution.iter().flat_map(Execution::choices).any(|(_, own)| own.name.is_none()) {
            return Err(Error::Unsupported("every choice of a jump's `draw` needs a name"));
        }
        execution.map(|own| Side::of(own.choices().map(|(_, own)| own))).transpose()
    }

    /// All of the model's values after the map, and those of the way back.
    fn apply(&self, [model, drawn]: [&Choices; 2]) -> Option<[Choices; 2]> {
        let (changed, back) = (self.map)(model, drawn)?;
        Some([model.iter().chain(changed.iter()).collect(), back])
    }

    /// By central differences. A value that is only copied has a row of one 1, and is left out.
    fn log_jacobian(&self, before: [&Side; 2], after: [&Side; 2]) -> Result<Option<f64>, Error> {
        let (mut inputs, mut outputs) = (Side::reals(before), Side::reals(after));
        inputs.retain(|input| {
            outputs
                .iter()
                .position(|own| own.value == input.value)
                .map(|at| outputs.remove(at))
                .is_none()
        });
        let read = |values: &[Choices; 2]| -> Option<Vec<f64>> {
            let numbers = outputs.iter().map(|own| {
                Some(numbers(values[own.side].value(own.name)?)?.into_iter().take(own.dimension))
            });
            Some(numbers.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
        };
        let mut rows = Vec::new();
        for (input, coordinate) in
            inputs.iter().flat_map(|own| (0..own.dimension).map(move |at| (own, at)))
        {
            let nudged = |step: f64| {
                let mut values = before.map(|own| own.values.clone());
                let value = input.nudged(coordinate, step)?;
                values[input.side] =
                    values[input.side].iter().chain([(input.name, value)]).collect();
                read(&self.apply([&values[0], &values[1]])?)
            };
            let Some(row) = numbers(input.value).and_then(|all| slopes(all[coordinate], nudged))
            else {
                return Ok(None);
            };
            rows.push(row);
        }
        if rows.len() != outputs.iter().map(|own| own.dimension).sum() {
            Err(Error::Unsupported(
                "a jump must give as many real numbers as it takes, those of `draw` included",
            ))?;
        }
        Ok(Some(log_determinant(rows)))
    }
}

impl Transition for Jump<'_> {
    fn step(&mut self, target: &mut Target, at: &mut Execution, runner: &mut Runner) -> Moved {
        let old = Side::of(at.choices().map(|(_, own)| own))?;
        let Some(drawn) = self.run(&old, None, runner)? else { return Ok(self.tally.count(false)) };
        let Some([values, back]) = self.apply([&old.values, &drawn.values]) else {
            return Ok(self.tally.count(false));
        };
        let log_gain = target.update(at, &mut Named(&values), runner)?;
        let Some(proposed) = target.proposed(at) else { return Ok(self.tally.count(false)) };
        let new = Side::of(proposed.map(|(_, own)| own))?;
        let Some(back) = self.run(&new, Some(&back), runner)? else {
            return Ok(self.tally.count(false));
        };
        let Some([model_again, drawn_again]) = self.apply([&new.values, &back.values]) else {
            return Ok(self.tally.count(false));
        };
        let reals = Side::reals([&old, &new]).into_iter().filter_map(|own| numbers(own.value));
        let largest = reals.flatten().fold(0.0, |most: f64, own| most.max(own.abs()));
        if let Some(name) = old
            .first_difference(&model_again, largest)
            .or(drawn.first_difference(&drawn_again, largest))
        {
            return Err(Error::Irreversible(name));
        }
        let log_jacobian =
            self.log_jacobian([&old, &drawn], [&new, &back])?.unwrap_or(f64::NEG_INFINITY);
        let log_ratio = log_gain
            + (new.log_prob - old.log_prob)
            + (back.log_prob - drawn.log_prob)
            + log_jacobian;
        Ok(self.tally.count(target.accept(at, log_ratio, &mut runner.random)))
    }

    fn report(&mut self, stats: &mut Stats) {
        stats.moves.add("own jump", std::mem::take(&mut self.tally));
    }
}

/// The named choices of the model or of `draw`, before or after a jump.
struct Side {
    values: Choices,
    supports: Vec<(Name, Support)>,
    log_prob: f64,
}

/// A continuous choice, on side 0 for the model or 1 for `draw`.
struct Real<'s> {
    side: usize,
    name: Name,
    value: &'s Value,
    dimension: usize,
}

impl Side {
    fn of<'c>(choices: impl Iterator<Item = &'c Choice>) -> Result<Self, Error> {
        let named: Vec<_> = choices.filter_map(|own| Some((own.name?, own))).collect();
        let values: Choices = named.iter().map(|(name, own)| (*name, own.value.clone())).collect();
        if values.names().len() < named.len() {
            return Err(Error::Unsupported("a jump needs each choice's name to be its own"));
        }
        let supports = named.iter().map(|(name, own)| (*name, own.support)).collect();
        Ok(Self { values, supports, log_prob: named.iter().map(|(_, own)| own.log_prob).sum() })
    }

    fn reals<'s>(sides: [&'s Self; 2]) -> Vec<Real<'s>> {
        let real = |side: usize, &(name, support): &(Name, Support)| {
            let dimension = Some(support.dimension()).filter(|&own| own > 0)?;
            Some(Real { side, name, value: sides[side].values.value(name)?, dimension })
        };
        (0..2)
            .flat_map(|side| sides[side].supports.iter().filter_map(move |own| real(side, own)))
            .collect()
    }

    /// Rounding may have moved a value by a little of the `largest` that it was mixed with.
    fn first_difference(&self, other: &Choices, largest: f64) -> Option<Name> {
        let are_close = |(left, right): (&f64, &f64)| {
            (left - right).abs() <= 1e-7 * (1.0 + left.abs()) + 1e-12 * largest
        };
        let agree = |own: &Value, other: &Value| match (numbers(own), numbers(other)) {
            (Some(own), Some(other)) => {
                own.len() == other.len() && own.iter().zip(&other).all(are_close)
            }
            _ => own == other,
        };
        let differs = |&name: &Name| {
            !self
                .values
                .value(name)
                .zip(other.value(name))
                .is_some_and(|(own, other)| agree(own, other))
        };
        self.supports.iter().map(|own| own.0).find(differs)
    }
}

impl Real<'_> {
    /// The value with one coordinate moved by `step`. The last part of a simplex gives way.
    fn nudged(&self, coordinate: usize, step: f64) -> Option<Value> {
        let mut all = numbers(self.value)?;
        all[coordinate] += step;
        all[self.dimension..].iter_mut().for_each(|last| *last -= step);
        Some(if self.value.number().is_some() { Value::new(all[0]) } else { Value::new(all) })
    }
}

/// The derivatives of `outputs` at a step of zero from `input`, over the smallest step that stands out
/// from their rounding.
fn slopes(input: f64, outputs: impl Fn(f64) -> Option<Vec<f64>>) -> Option<Vec<f64>> {
    let mut found = None;
    for share in [1e-6, 1e-4, 1e-2, 1.0, 1e2] {
        let step = share * if input == 0.0 { 1.0 } else { input.abs() };
        let Some((above, below)) = outputs(step).zip(outputs(-step)) else { break };
        let pairs = || above.iter().zip(&below);
        if pairs().any(|(above, below)| !(above - below).is_finite()) {
            break;
        }
        found = Some(pairs().map(|(above, below)| (above - below) / (2.0 * step)).collect());
        if pairs().any(|(above, below)| (above - below).abs() > 1e-11 * above.abs()) {
            break;
        }
    }
    found
}

fn numbers(value: &Value) -> Option<Vec<f64>> {
    value.number().map(|number| vec![number]).or_else(|| value.get())
}

/// Of its absolute value, by elimination with partial pivoting.
fn log_determinant(mut rows: Vec<Vec<f64>>) -> f64 {
    let mut total = 0.0;
    for column in 0..rows.len() {
        let largest = (0..rows.len())
            .max_by(|&a, &b| rows[a][column].abs().total_cmp(&rows[b][column].abs()));
        let pivot = rows.swap_remove(largest.unwrap_or(0));
        total += pivot[column].abs().ln();
        for row in &mut rows {
            let factor = row[column] / pivot[column];
            row.iter_mut().zip(&pivot).for_each(|(own, above)| *own -= factor * above);
        }
    }
    total
}

/// Gives each named choice its value, and carries the others over.
struct Named<'a>(&'a Choices);

impl Edit for Named<'_> {
    fn decide(&mut self, request: &Request, _: &mut Random) -> Result<Decision, Stop> {
        let distribution = request.site.distribution;
        // A choice that gains or loses its name would be counted on one side only.
        if request.old.is_some_and(|(_, old)| old.name.is_some() != distribution.name().is_some()) {
            return Err(Stop::Reject);
        }
        let Some(name) = distribution.name() else { return Ok(Decision::Carry) };
        let value = self
            .0
            .value(name)
            .ok_or(Fault::Unsupported("a jump's `map` gave no value for this named choice"))?;
        request.replace(distribution.adopt(name, value)?)
    }
}
