//! Holds an algorithm's answers to exact ones, with a tolerance from a stated false-alarm rate.
//!
//! Each sampler runs under `SEEDS` seeds. The mean of its estimates must be within `STUDENT_T`
//! standard errors of the exact value, which a correct sampler misses with probability 10⁻⁶. The
//! standard error must itself be small, so that a sampler cannot pass by being noisy.

use ppl_infer::Model;
use ppl_infer::prelude::*;

const SEEDS: u64 = 20;
/// The two-sided 10⁻⁶ quantile of Student's t with 19 degrees of freedom.
const STUDENT_T: f64 = 7.07;
/// The largest standard error, as a share of the quantity's posterior sd.
const PRECISION: f64 = 0.03;

pub const ENUMERATE: &[&str] =
    &["enumerate", "enumerate strategy=breadth-first", "enumerate strategy=likely-first"];
pub const REJECTION: &[&str] = &["rejection samples=1000"];
/// The samplers that take any weight.
pub const WEIGHTED: &[&str] = &[
    "importance samples=5000",
    "mh samples=5000 warmup=1000 chains=1",
    "smc particles=3000",
    "smc particles=3000 ess=1 resampling=stratified",
    "smc particles=1000 ess=1 rejuvenate=2",
    "smc particles=1000 temper=true rejuvenate=3",
    "pg particles=10 sweeps=400 chains=1 rejuvenate=3",
    "pg particles=6 sweeps=500 chains=1 ess=1 ancestors=true rejuvenate=0",
];

type Quantity<'a, T> = Box<dyn Fn(&T) -> f64 + 'a>;

/// A model with its exact answers.
pub struct Case<'a, T> {
    model: Box<Model<'a, T>>,
    expectations: Vec<(Quantity<'a, T>, f64)>,
    log_evidence: Option<f64>,
}

pub fn case<'a, T>(model: impl Fn(&mut Context) -> Result<T, Halt> + Sync + 'a) -> Case<'a, T> {
    Case { model: Box::new(model), expectations: Vec::new(), log_evidence: None }
}

impl<'a> Case<'a, f64> {
    pub fn moments(self, mean: f64, sd: f64) -> Self {
        self.expect(|&x| x, mean).expect(move |x| (x - mean).powi(2), sd * sd)
    }
}

impl<'a, T: Clone + Send + Sync + 'static> Case<'a, T> {
    pub fn expect(mut self, quantity: impl Fn(&T) -> f64 + 'a, exact: f64) -> Self {
        self.expectations.push((Box::new(quantity), exact));
        self
    }

    pub fn chances(self, histogram: impl IntoIterator<Item = (T, f64)>) -> Self
    where
        T: PartialEq,
    {
        histogram.into_iter().fold(self, |case, (value, chance)| {
            case.expect(move |result| f64::from(*result == value), chance)
        })
    }

    pub fn log_evidence(self, exact: f64) -> Self {
        Self { log_evidence: Some(exact), ..self }
    }

    /// Under every algorithm. The model must be discrete, with weights of at most one.
    pub fn holds_everywhere(&self) {
        self.holds_under(&[ENUMERATE, REJECTION, WEIGHTED].concat());
    }

    /// Under every sampler. The model's weights must be at most one.
    pub fn holds_when_sampled(&self) {
        self.holds_under(&[REJECTION, WEIGHTED].concat());
    }

    pub fn holds_under(&self, lines: &[&str]) {
        for line in lines {
            let seeds = if line.starts_with("enumerate") { 1 } else { SEEDS };
            let run = |seed| {
                infer(&*self.model, format!("{line} seed={seed} threads=1"))
                    .unwrap_or_else(|error| panic!("{line}: {error}"))
            };
            let posteriors: Vec<_> = (0..seeds).map(run).collect();
            for (index, (quantity, exact)) in self.expectations.iter().enumerate() {
                let estimates: Vec<_> =
                    posteriors.iter().map(|own| own.expectation(quantity)).collect();
                let spread =
                    |own: &Posterior<T>| own.expectation(|value| (quantity(value) - exact).powi(2));
                let sd = (posteriors.iter().map(spread).sum::<f64>() / seeds as f64).sqrt();
                assert_agrees(&estimates, *exact, sd, &format!("{line}, expectation {index}"));
            }
            let log_evidences: Option<Vec<_>> =
                posteriors.iter().map(Posterior::log_evidence).collect();
            assert_eq!(
                log_evidences.is_none(),
                ["mh", "pg", "nuts"].iter().any(|name| line.starts_with(name))
            );
            if let Some((estimates, exact)) = log_evidences.zip(self.log_evidence) {
                // It is the evidence that is unbiased, not its logarithm.
                let ratios: Vec<_> =
                    estimates.iter().map(|estimate| (estimate - exact).exp()).collect();
                assert_agrees(&ratios, 1.0, 2.0, &format!("{line}, evidence"));
            }
        }
    }
}

#[track_caller]
pub fn assert_agrees(estimates: &[f64], exact: f64, sd: f64, what: &str) {
    let count = estimates.len() as f64;
    let mean = estimates.iter().sum::<f64>() / count;
    let squares: f64 = estimates.iter().map(|estimate| (estimate - mean).powi(2)).sum();
    let error = (squares / (count - 1.0).max(1.0) / count).sqrt();
    let rounding = 1e-9 * (1.0 + exact.abs());
    assert!(
        (mean - exact).abs() <= STUDENT_T * error + rounding,
        "{what}: {mean} ± {error}, not {exact}"
    );
    assert!(error <= PRECISION * sd + rounding, "{what}: ± {error} is too noisy for an sd of {sd}");
}

#[track_caller]
pub fn assert_close(found: f64, exact: f64) {
    assert!((found - exact).abs() <= 1e-10 * (1.0 + exact.abs()), "{found} is not {exact}");
}

pub fn coin(cx: &mut Context) -> Result<bool, Halt> {
    cx.sample(Bernoulli::new(0.5))
}
