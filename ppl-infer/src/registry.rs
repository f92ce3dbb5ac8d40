//! The algorithms that a line can name, with their types erased.

use std::any::Any;
use std::fmt::Debug;
use std::sync::{LazyLock, PoisonError, RwLock};

use dyn_clone::DynClone;
use ppl_core::handler::Runner;

use crate::algorithms::{Auto, Enumerate, Importance, Map, Mh, Nuts, Pg, Rejection, Smc, Vi};
use crate::contract::key::Key;
use crate::error::{ConfigError, nearest};
use crate::sampler::{Algorithm, Problem, Started};

static KNOWN: LazyLock<RwLock<Vec<Settings>>> = LazyLock::new(|| {
    RwLock::new(vec![
        Auto::default().into(),
        Enumerate::default().into(),
        Rejection::default().into(),
        Importance::default().into(),
        Mh::default().into(),
        Smc::default().into(),
        Pg::default().into(),
        Nuts::default().into(),
        Vi::default().into(),
        Map::default().into(),
    ])
});

/// Lets every config line of this program name the algorithm `A`: in [`infer`](crate::infer), in a
/// workbench and in saved results. It takes the place of any other of its name.
pub fn register<A: Algorithm>() {
    let mut known = KNOWN.write().unwrap_or_else(PoisonError::into_inner);
    known.retain(|other| other.name() != A::NAME);
    known.push(A::default().into());
}

/// Any [`Algorithm`].
#[derive(Clone, Debug)]
pub struct Settings(pub(crate) Box<dyn AnyAlgorithm>);

impl Settings {
    pub(crate) fn named(name: &str) -> Result<Self, ConfigError> {
        let all = KNOWN.read().unwrap_or_else(PoisonError::into_inner);
        all.iter().find(|own| own.name() == name).cloned().ok_or_else(|| {
            let known: Vec<_> = all.iter().map(Self::name).collect();
            let suggestion = nearest(name, known.iter().copied());
            ConfigError::UnknownAlgorithm { found: name.to_owned(), known, suggestion }
        })
    }

    /// The first word of its line.
    pub fn name(&self) -> &'static str {
        self.0.name()
    }

    /// Whether its result depends on its seed.
    pub fn is_random(&self) -> bool {
        self.0.is_random()
    }

    /// Its settings, if it is an `A`.
    pub fn get<A: Algorithm>(&self) -> Option<&A> {
        (&*self.0 as &dyn Any).downcast_ref()
    }

    /// Its settings to change, if it is an `A`.
    pub fn get_mut<A: Algorithm>(&mut self) -> Option<&mut A> {
        (&mut *self.0 as &mut dyn Any).downcast_mut()
    }
}

impl<A: Algorithm> From<A> for Settings {
    fn from(algorithm: A) -> Self {
        Self(Box::new(algorithm))
    }
}

impl PartialEq for Settings {
    fn eq(&self, other: &Self) -> bool {
        let texts = |own: &Self| own.clone().0.keys().iter().map(Key::text).collect::<Vec<_>>();
        self.name() == other.name() && texts(self) == texts(other)
    }
}

pub(crate) trait AnyAlgorithm: Any + Debug + DynClone + Send + Sync {
    fn name(&self) -> &'static str;
    fn is_random(&self) -> bool;
    fn replays(&self) -> bool;
    fn usual(&self) -> Settings;
    fn keys(&mut self) -> Vec<Key<'_>>;
    fn start<'a>(&self, problem: Problem<'a>, runner: &mut Runner) -> Started<'a>;
}

dyn_clone::clone_trait_object!(AnyAlgorithm);

impl<A: Algorithm> AnyAlgorithm for A {
    fn name(&self) -> &'static str {
        A::NAME
    }

    fn is_random(&self) -> bool {
        A::IS_RANDOM
    }

    fn replays(&self) -> bool {
        A::REPLAYS
    }

    fn usual(&self) -> Settings {
        A::default().into()
    }

    fn keys(&mut self) -> Vec<Key<'_>> {
        Algorithm::keys(self)
    }

    fn start<'a>(&self, problem: Problem<'a>, runner: &mut Runner) -> Started<'a> {
        Algorithm::start(self, problem, runner)
    }
}
