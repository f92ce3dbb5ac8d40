//! A model with the type of its result erased.
//!
//! Algorithms see only this, so they are compiled once, and not again for each model. Those that
//! finish many executions leave the results in a typed list, [`Results`]. Particles hold theirs as
//! a [`Returned`]. No cast here can fail, since a job has only one model.

use std::any::Any;
use std::ops::Range;

use ppl_core::handler::Runner;
use ppl_core::{Context, Halt};

use crate::forward::Block;
use crate::{Draws, Error};

/// One result of the model.
pub(crate) struct Returned(Held);

enum Held {
    /// The commonest result takes no allocation.
    Real(f64),
    Boxed(Box<dyn AnyResult>),
}

trait AnyResult: Any + Send + Sync {
    fn duplicate(&self) -> Returned;
}

impl<T: Clone + Send + Sync + 'static> AnyResult for T {
    fn duplicate(&self) -> Returned {
        Returned::new(self.clone())
    }
}

impl Returned {
    #[inline]
    fn new<T: Clone + Send + Sync + 'static>(value: T) -> Self {
        match (&value as &dyn Any).downcast_ref() {
            Some(&real) => Self(Held::Real(real)),
            None => Self(Held::Boxed(Box::new(value))),
        }
    }

    #[inline]
    pub fn typed<T: Clone + 'static>(self) -> T {
        match self.0 {
            Held::Real(real) => (&real as &dyn Any).downcast_ref::<T>().expect(OWN_TYPE).clone(),
            Held::Boxed(boxed) => *(boxed as Box<dyn Any>).downcast().expect(OWN_TYPE),
        }
    }
}

impl Clone for Returned {
    fn clone(&self) -> Self {
        match &self.0 {
            &Held::Real(real) => Self(Held::Real(real)),
            Held::Boxed(boxed) => (**boxed).duplicate(),
        }
    }
}

/// Runs the model, and keeps any result to itself.
pub(crate) type Run<'a> = dyn FnMut(&mut Context) -> Result<(), Halt> + 'a;

const OWN_TYPE: &str = "every result of an inference has its model's type";

pub(crate) trait Program: Sync {
    fn run(&self, cx: &mut Context) -> Result<Returned, Halt>;
    /// Like `run`, but leaves the result in `slot`, in the memory of any that is there.
    fn run_into(&self, cx: &mut Context, slot: &mut Option<Returned>) -> Result<(), Halt>;
    /// An empty list with room for `capacity` results.
    fn results(&self, capacity: usize) -> Results<'_>;
    /// The bytes of one result, without what it points to.
    fn result_size(&self) -> usize;
}

/// The [`Program`] of a model.
pub(crate) struct Typed<'a, M: ?Sized>(pub &'a M);

impl<T, M> Program for Typed<'_, M>
where
    T: Clone + Send + Sync + 'static,
    M: Fn(&mut Context) -> Result<T, Halt> + Sync + ?Sized,
{
    fn run(&self, cx: &mut Context) -> Result<Returned, Halt> {
        self.0(cx).map(Returned::new)
    }

    fn run_into(&self, cx: &mut Context, slot: &mut Option<Returned>) -> Result<(), Halt> {
        let value = self.0(cx)?;
        match slot {
            Some(Returned(Held::Boxed(old))) => {
                *(&mut **old as &mut dyn Any).downcast_mut().expect(OWN_TYPE) = value
            }
            _ => *slot = Some(Returned::new(value)),
        }
        Ok(())
    }

    fn results(&self, capacity: usize) -> Results<'_> {
        let list = TypedList { model: self.0, values: Vec::with_capacity(capacity) };
        Results { list: Box::new(list), len: 0 }
    }

    fn result_size(&self) -> usize {
        size_of::<T>()
    }
}

/// A list of the model's results.
pub(crate) struct Results<'a> {
    list: Box<dyn List + 'a>,
    len: usize,
}

impl Results<'_> {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Runs the model, and appends what it returns. That may be a value although it was halted.
    #[inline]
    pub fn run(&mut self, cx: &mut Context) -> Result<(), Halt> {
        self.list.run(cx)?;
        self.len += 1;
        Ok(())
    }

    /// Makes the runs of `block`, and appends the results that it keeps.
    pub fn fill(&mut self, block: &mut Block, runner: &mut Runner) -> Result<(), Error> {
        let filled;
        (self.len, filled) = self.list.fill(block, runner);
        filled
    }

    pub fn push(&mut self, value: Returned) {
        self.list.push(value);
        self.len += 1;
    }

    #[inline]
    pub fn remove(&mut self, range: Range<usize>) {
        if !range.is_empty() {
            self.len -= range.len();
            self.list.remove(range);
        }
    }

    #[inline]
    pub fn truncate(&mut self, len: usize) {
        self.remove(len..self.len);
    }

    /// Takes as many of the first results as there are `draws`, to be their values.
    pub fn take(&mut self, draws: Draws<()>) -> Batch {
        self.len -= draws.len();
        Batch { values: self.list.take(draws.len()), draws }
    }
}

trait List: Send {
    fn run(&mut self, cx: &mut Context) -> Result<(), Halt>;
    /// Also gives the new length.
    fn fill(&mut self, block: &mut Block, runner: &mut Runner) -> (usize, Result<(), Error>);
    fn push(&mut self, value: Returned);
    fn remove(&mut self, range: Range<usize>);
    fn take(&mut self, count: usize) -> Box<dyn Any + Send>;
}

struct TypedList<'a, T, M: ?Sized> {
    model: &'a M,
    values: Vec<T>,
}

impl<T, M> List for TypedList<'_, T, M>
where
    T: Clone + Send + Sync + 'static,
    M: Fn(&mut Context) -> Result<T, Halt> + Sync + ?Sized,
{
    fn run(&mut self, cx: &mut Context) -> Result<(), Halt> {
        self.values.push((self.model)(cx)?);
        Ok(())
    }

    fn fill(&mut self, block: &mut Block, runner: &mut Runner) -> (usize, Result<(), Error>) {
        let filled = block.fill(self.model, &mut self.values, runner);
        (self.values.len(), filled)
    }

    fn push(&mut self, value: Returned) {
        self.values.push(value.typed());
    }

    fn remove(&mut self, range: Range<usize>) {
        self.values.drain(range);
    }

    fn take(&mut self, count: usize) -> Box<dyn Any + Send> {
        let rest = self.values.split_off(count);
        Box::new(std::mem::replace(&mut self.values, rest))
    }
}

/// Draws on their way from an algorithm to its caller.
pub(crate) struct Batch {
    pub draws: Draws<()>,
    /// A `Vec` of the model's type.
    values: Box<dyn Any + Send>,
}

impl Batch {
    pub fn of(program: &dyn Program, mut draws: Draws<Returned>) -> Self {
        let mut results = program.results(draws.len());
        let units = std::mem::take(&mut draws.values).into_iter().map(|value| results.push(value));
        let draws = draws.with_values(units.collect());
        results.take(draws)
    }

    pub fn of_chain(mut self, chain: usize) -> Self {
        self.draws.chain = chain;
        self
    }

    pub fn typed<T: 'static>(self) -> Draws<T> {
        self.draws.with_values(*self.values.downcast().expect(OWN_TYPE))
    }
}
