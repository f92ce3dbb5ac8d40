//! A model with the type of its result erased.
//!
//! Algorithms see only this, so they are compiled once, and not again for each model. No cast here
//! can fail, since an inference has only one model.

use std::any::Any;

use ppl_core::handler::Runner;
use ppl_core::{Context, Halt, Value};

use super::draws::Draws;
use super::forward::Forward;
use crate::error::Error;

const OWN_TYPE: &str = "every result of an inference has its model's type";

/// One result of the model, for a [`Batch`].
#[derive(Clone)]
pub struct Returned(Held);

#[derive(Clone)]
enum Held {
    /// The commonest results take no allocation.
    Primitive(Value),
    Boxed(Box<dyn AnyResult>),
}

trait AnyResult: Any + dyn_clone::DynClone + Send + Sync {}

impl<T: Clone + Send + Sync + 'static> AnyResult for T {}

dyn_clone::clone_trait_object!(AnyResult);

/// A model, whatever it returns.
pub trait Program: Sync {
    /// Runs it, and leaves its result in `slot`, in the memory of any that is there. A model that
    /// drops a halt returns too, so the result counts only if the run's outcome is `Finished`.
    ///
    /// # Errors
    /// Passes on its halt.
    fn run(&self, cx: &mut Context, slot: &mut Option<Returned>) -> Result<(), Halt>;

    /// An empty list for its results.
    fn batch(&self) -> Batch;

    /// Makes the runs of `forward`, and adds those that it keeps to `batch`. A run can take as little
    /// as a few calls do, so this loop alone is compiled for each model.
    ///
    /// # Errors
    /// Reports a fault of the model, or what `forward` refuses.
    fn fill(
        &self,
        forward: &mut Forward,
        batch: &mut Batch,
        runner: &mut Runner,
    ) -> Result<(), Error>;
}

/// The [`Program`] of a model.
pub struct Typed<'a, M: ?Sized>(pub &'a M);

impl<T, M> Program for Typed<'_, M>
where
    T: Clone + Send + Sync + 'static,
    M: Fn(&mut Context) -> Result<T, Halt> + Sync + ?Sized,
{
    fn run(&self, cx: &mut Context, slot: &mut Option<Returned>) -> Result<(), Halt> {
        let value = self.0(cx)?;
        match (Value::of_primitive(&value), &mut *slot) {
            (Some(primitive), _) => *slot = Some(Returned(Held::Primitive(primitive))),
            (None, Some(Returned(Held::Boxed(old)))) => {
                *(&mut **old as &mut dyn Any).downcast_mut().expect(OWN_TYPE) = value;
            }
            (None, _) => *slot = Some(Returned(Held::Boxed(Box::new(value)))),
        }
        Ok(())
    }

    fn batch(&self) -> Batch {
        Batch { draws: Draws::default(), values: Box::new(Vec::<T>::new()) }
    }

    fn fill(
        &self,
        forward: &mut Forward,
        batch: &mut Batch,
        runner: &mut Runner,
    ) -> Result<(), Error> {
        let values: &mut Vec<T> =
            (&mut *batch.values as &mut dyn Any).downcast_mut().expect(OWN_TYPE);
        let filled = forward.run(self.0, values, &mut batch.draws, runner);
        batch.draws.values.resize(values.len(), ());
        filled
    }
}

/// Draws on their way from an algorithm to its caller. Those of one inference must all be added in
/// the same way.
pub struct Batch {
    pub(crate) draws: Draws<()>,
    /// A `Vec` of the model's type.
    values: Box<dyn List>,
}

trait List: Any + Send {
    fn push(&mut self, value: &Returned);
}

impl<T: Clone + Send + 'static> List for Vec<T> {
    fn push(&mut self, value: &Returned) {
        let value = match &value.0 {
            Held::Primitive(value) => value.primitive(),
            Held::Boxed(boxed) => (&**boxed as &dyn Any).downcast_ref().cloned(),
        };
        self.push(value.expect(OWN_TYPE));
    }
}

impl Batch {
    /// Adds a draw, with its log weight unless all weights are equal. It has its `choices` if the
    /// problem [keeps them](crate::algorithm::Problem::keeps_choices).
    #[inline]
    pub fn add(&mut self, value: &Returned, log_weight: Option<f64>, choices: Option<Vec<Value>>) {
        self.values.push(value);
        self.draws.values.push(());
        if let Some(log_weight) = log_weight {
            self.draws.log_weights.push(log_weight);
        }
        if let Some(choices) = choices {
            self.draws.choices.push(choices);
        }
    }

    /// Marks its draws as those of Markov chain, or independent run, number `chain`.
    #[inline]
    pub fn of_chain(&mut self, chain: usize) -> &mut Self {
        self.draws.chain = chain;
        self
    }

    /// Adds the next draw of its chain, which is the last one again unless the chain `has_moved`.
    #[inline]
    pub fn add_step(
        &mut self,
        has_moved: bool,
        value: &Returned,
        choices: impl FnOnce() -> Option<Vec<Value>>,
    ) {
        match self.draws.repeats.last_mut() {
            Some(repeats) if !has_moved => *repeats += 1,
            _ => {
                self.draws.continues |= !has_moved;
                self.draws.repeats.push(1);
                self.add(value, None, choices());
            }
        }
    }

    /// How many values it holds.
    #[inline]
    pub fn len(&self) -> usize {
        self.draws.len()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.draws.is_empty()
    }

    pub(crate) fn typed<T: 'static>(self) -> Draws<T> {
        self.draws.with_values(*(self.values as Box<dyn Any>).downcast().expect(OWN_TYPE))
    }
}
