//! Each algorithm's keys, with their defaults and limits.

use super::setting::Key;

const MOST_SAMPLES: f64 = 1e12;
const MOST_PARTICLES: f64 = 1e8;
const MOST_CHAINS: f64 = 4096.0;
const MOST_ATTEMPTS: f64 = 1e15;
const MOST_MOVES: f64 = 1e7;

macro_rules! algorithms {
    ($($settings:ident $name:literal),*) => {
        /// An inference algorithm, with its settings.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum Algorithm {
            $(#[doc = concat!("The line `", $name, "`.")] $settings($settings)),*
        }

        impl Algorithm {
            pub(super) const NAMES: &[&str] = &[$($name),*];

            /// The first word of its line.
            pub fn name(&self) -> &'static str {
                match self { $(Self::$settings(_) => $name),* }
            }

            pub(super) fn default_of(name: &str) -> Option<Self> {
                match name { $($name => Some($settings::default().into()),)* _ => None }
            }

            pub(super) fn keys(&mut self) -> Vec<Key<'_>> {
                match self { $(Self::$settings(settings) => settings.keys()),* }
            }
        }

        $(impl From<$settings> for Algorithm {
            fn from(settings: $settings) -> Self { Self::$settings(settings) }
        })*
    };
}

algorithms!(Enumerate "enumerate", Rejection "rejection", Importance "importance", Mh "mh", Smc "smc", Pg "pg");

impl Algorithm {
    /// About how many executions it runs, at the least. `None` for an enumeration.
    pub(crate) fn executions(&self) -> Option<u64> {
        Some(match self {
            Self::Enumerate(_) => return None,
            Self::Rejection(own) => own.samples,
            Self::Importance(own) => own.samples,
            Self::Mh(own) => own.samples * own.chains as u64,
            Self::Smc(own) => own.particles as u64,
            Self::Pg(own) => own.sweeps.saturating_mul((own.chains as u64) * own.particles as u64),
        })
    }
}

/// Visits every execution of a discrete model.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Enumerate {
    /// The order. By default depth-first, but likely-first under a bound or in an endless model.
    pub strategy: Option<Strategy>,
    /// Stops after this many executions, rejected ones included.
    pub executions: Option<u64>,
}

/// The order in which [`Enumerate`] visits executions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// The fastest, in the least memory.
    DepthFirst,
    /// Those with the fewest choices first.
    BreadthFirst,
    /// Those with the highest probability so far first.
    LikelyFirst,
}

impl Enumerate {
    fn keys(&mut self) -> Vec<Key<'_>> {
        vec![
            Key::new("strategy", &mut self.strategy),
            Key::new("executions", &mut self.executions).within(1.0, MOST_ATTEMPTS),
        ]
    }
}

/// Draws exact, independent samples by keeping each run with probability exp(weight − bound).
#[derive(Clone, Debug, PartialEq)]
pub struct Rejection {
    /// How many to accept.
    pub samples: u64,
    /// The largest total log weight that an execution can have.
    pub bound: f64,
    /// Stops after about this many executions, with the samples accepted so far.
    pub attempts: Option<u64>,
}

impl Default for Rejection {
    fn default() -> Self {
        Self { samples: 10_000, bound: 0.0, attempts: None }
    }
}

impl Rejection {
    fn keys(&mut self) -> Vec<Key<'_>> {
        vec![
            Key::new("samples", &mut self.samples).within(1.0, MOST_SAMPLES),
            Key::new("bound", &mut self.bound),
            Key::new("attempts", &mut self.attempts).within(1.0, MOST_ATTEMPTS),
        ]
    }
}

/// Runs the model forward, and weights each run.
#[derive(Clone, Debug, PartialEq)]
pub struct Importance {
    /// How many runs.
    pub samples: u64,
}

impl Default for Importance {
    fn default() -> Self {
        Self { samples: 100_000 }
    }
}

impl Importance {
    fn keys(&mut self) -> Vec<Key<'_>> {
        vec![Key::new("samples", &mut self.samples).within(1.0, MOST_SAMPLES)]
    }
}

/// Metropolis-Hastings, which tunes its moves during warm-up.
#[derive(Clone, Debug, PartialEq)]
pub struct Mh {
    /// Proposals after warm-up, in each chain.
    pub samples: u64,
    /// Proposals that tune each chain and are not kept. By default as many as `samples` up to
    /// 20,000, and then a tenth of them up to 100,000.
    pub warmup: Option<u64>,
    /// Independent chains.
    pub chains: usize,
    /// Keeps one draw in this many.
    pub thin: u64,
    /// The share of proposals that redraw every choice. By default it suits the model's size.
    pub redraw: Option<f64>,
    /// The most executions to try in the search for each chain's start.
    pub attempts: Option<u64>,
}

impl Default for Mh {
    fn default() -> Self {
        Self { samples: 10_000, warmup: None, chains: 4, thin: 1, redraw: None, attempts: None }
    }
}

impl Mh {
    fn keys(&mut self) -> Vec<Key<'_>> {
        vec![
            Key::new("samples", &mut self.samples).within(1.0, MOST_SAMPLES),
            Key::new("warmup", &mut self.warmup).within(0.0, MOST_SAMPLES),
            Key::new("chains", &mut self.chains).within(1.0, MOST_CHAINS),
            Key::new("thin", &mut self.thin).within(1.0, MOST_SAMPLES),
            Key::new("redraw", &mut self.redraw).within(0.0, 1.0),
            Key::new("attempts", &mut self.attempts).within(1.0, MOST_ATTEMPTS),
        ]
    }

    pub(crate) fn warmup_or_default(&self) -> u64 {
        self.warmup.unwrap_or(self.samples.min((self.samples / 10).clamp(20_000, 100_000)))
    }
}

/// Sequential Monte Carlo.
#[derive(Clone, Debug, PartialEq)]
pub struct Smc {
    /// The size of the population.
    pub particles: usize,
    /// Resamples when the effective share of particles is at or below this.
    pub ess: f64,
    /// How to resample.
    pub resampling: Resampling,
    /// MH proposals for each particle after each resampling. By default 0, or when tempering 4
    /// for each choice of the model, from 20 to 2,000.
    pub rejuvenate: Option<u64>,
    /// Whether to bring in all of the data gradually, in place of one observation after another.
    pub temper: Tempering,
    /// The share of those proposals that redraw every choice. By default it suits the model.
    pub redraw: Option<f64>,
}

/// A way to turn weights into numbers of copies. Each is unbiased.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resampling {
    /// Evenly spaced points with one random offset: the fastest, and usually the least noisy.
    Systematic,
    /// One random point in each of as many equal parts as there are particles.
    Stratified,
    /// The whole part of each expected count, and the rest multinomially.
    Residual,
    /// Independent draws.
    Multinomial,
}

/// How SMC raises the power of the likelihood from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tempering {
    /// `temper=false`: it does not, and takes the observations in order.
    Off,
    /// `temper=true`: in steps that each lower the effective share of particles to `ess`.
    Adaptive,
    /// `temper=N`: in N steps, to the powers (k / N)⁴.
    Steps(u32),
}

impl Default for Smc {
    fn default() -> Self {
        Self {
            particles: 10_000,
            ess: 0.5,
            resampling: Resampling::Systematic,
            rejuvenate: None,
            temper: Tempering::Off,
            redraw: None,
        }
    }
}

impl Smc {
    fn keys(&mut self) -> Vec<Key<'_>> {
        vec![
            Key::new("particles", &mut self.particles).within(1.0, MOST_PARTICLES),
            Key::new("ess", &mut self.ess).within(0.0, 1.0),
            Key::new("resampling", &mut self.resampling),
            Key::new("rejuvenate", &mut self.rejuvenate).within(0.0, MOST_MOVES),
            Key::new("temper", &mut self.temper).within(1.0, MOST_MOVES),
            Key::new("redraw", &mut self.redraw).within(0.0, 1.0),
        ]
    }

    /// The proposals after each resampling, for a model that makes this many `choices`. Tempering
    /// relies on them alone, and each moves one choice.
    pub(crate) fn proposals(&self, choices: usize) -> u64 {
        let tempered = (4 * choices as u64).clamp(20, 2000);
        self.rejuvenate.unwrap_or(if self.temper == Tempering::Off { 0 } else { tempered })
    }
}

/// Particle Gibbs: a chain of conditional SMC sweeps.
#[derive(Clone, Debug, PartialEq)]
pub struct Pg {
    /// The size of each sweep's population, the reference included.
    pub particles: usize,
    /// Sweeps after warm-up, in each chain.
    pub sweeps: u64,
    /// Sweeps that are not kept. By default a tenth of `sweeps`, up to 1,000.
    pub warmup: Option<u64>,
    /// Independent chains.
    pub chains: usize,
    /// Whether the reference draws a new ancestor at each resampling.
    pub ancestors: bool,
    /// Resamples when the effective share of particles is at or below this.
    pub ess: f64,
    /// MH proposals after each sweep, on the choices outside any `fold`.
    pub rejuvenate: u64,
    /// Whether each sweep gives all of its final particles, weighted, and not only the one that it
    /// keeps. The result then has no chains to diagnose.
    pub population: bool,
    /// The most executions to try in the search for each chain's start.
    pub attempts: Option<u64>,
}

impl Default for Pg {
    fn default() -> Self {
        Self {
            particles: 100,
            sweeps: 1000,
            warmup: None,
            chains: 4,
            ancestors: false,
            ess: 0.5,
            rejuvenate: 10,
            population: false,
            attempts: None,
        }
    }
}

impl Pg {
    fn keys(&mut self) -> Vec<Key<'_>> {
        vec![
            Key::new("particles", &mut self.particles).within(2.0, MOST_PARTICLES),
            Key::new("sweeps", &mut self.sweeps).within(1.0, MOST_SAMPLES),
            Key::new("warmup", &mut self.warmup).within(0.0, MOST_SAMPLES),
            Key::new("chains", &mut self.chains).within(1.0, MOST_CHAINS),
            Key::new("ancestors", &mut self.ancestors),
            Key::new("ess", &mut self.ess).within(0.0, 1.0),
            Key::new("rejuvenate", &mut self.rejuvenate).within(0.0, MOST_MOVES),
            Key::new("population", &mut self.population),
            Key::new("attempts", &mut self.attempts).within(1.0, MOST_ATTEMPTS),
        ]
    }

    pub(crate) fn warmup_or_default(&self) -> u64 {
        self.warmup.unwrap_or((self.sweeps / 10).min(1000))
    }
}
